//! The inspector of a finding or of a group of findings.

use eframe::egui::{Align, Label, Layout, RichText, Ui};

use super::outline::{FindingGroup, GroupedFindings};
use crate::gui::theme::GAP;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets;
use crate::manager::{Action, FixFindings, IgnoreFindings};
use crate::model::{Finding, Severity};

/// The number of details that the list starts with.
const DETAIL_PAGE_SIZE: usize = 12;

/// Shows `finding` with `extra_count` details beyond the first page, and increases that count on request.
pub(super) fn show_finding(ui: &mut Ui, view: &mut PageView<'_>, finding: &Finding, extra_count: &mut usize) {
    let (heading, description) = match finding.severity {
        _ if finding.is_advice => ("Advice", "For the mod's author. You are unlikely to notice it."),
        Severity::Error => ("Error", "This will break the game."),
        Severity::Warning => ("Warning", "Something will not work as meant."),
        Severity::Note => ("Note", "Worth knowing."),
    };
    widgets::show_title(ui, heading, description);
    ui.add_space(GAP);
    ui.add(Label::new(&finding.message).wrap().selectable(true));
    ui.add_space(GAP);
    ui.with_layout(Layout::left_to_right(Align::Min).with_main_wrap(true), |ui| {
        show_fix_button(ui, view, finding);
        if ui.button(if finding.is_ignored { "Stop ignoring" } else { "Ignore" }).clicked() {
            view.submit_intent(IgnoreFindings {
                ids: vec![finding.id.clone()],
                ignored: !finding.is_ignored,
            });
        }
        if let Some(id) = &finding.layer
            && ui.button("Show the mod").clicked()
        {
            view.focus.show_mod(id);
        }
        if let Some(key) = &finding.key
            && ui.button("Show in Overrides").clicked()
        {
            view.focus.show_key(key);
        }
        if let Some(file) = &finding.file
            && ui.button("Show in folder").clicked()
        {
            view.requests.push(PageRequest::RevealFile(file.clone()));
        }
    });
    if !finding.details.is_empty() {
        widgets::show_section_heading(ui, "Details");
        for detail in finding.details.iter().take(DETAIL_PAGE_SIZE + *extra_count) {
            show_small_text(ui, detail);
        }
        if widgets::show_more_link(ui, finding.details.len().saturating_sub(DETAIL_PAGE_SIZE + *extra_count))
        {
            *extra_count += 4 * DETAIL_PAGE_SIZE;
        }
    }
    if let Some(location) = finding.format_location() {
        widgets::show_section_heading(ui, "Where");
        show_small_text(ui, &location);
    }
}

/// Shows the actions that apply to all findings of `grouped`.
pub(super) fn show_group(ui: &mut Ui, view: &mut PageView<'_>, grouped: &GroupedFindings) {
    let description = match grouped.group {
        FindingGroup::Mod(_) => &grouped.summary,
        FindingGroup::Advice => "Flaws that you are unlikely to notice while playing.",
        FindingGroup::Ignored => "These are left out of every count.",
    };
    widgets::show_title(ui, &grouped.title, description);
    ui.add_space(GAP);
    ui.with_layout(Layout::left_to_right(Align::Min).with_main_wrap(true), |ui| {
        let fixable_findings = grouped.findings.iter().filter(|finding| finding.is_fixable());
        if fixable_findings.clone().next().is_some()
            && widgets::show_primary_button(ui, "Fix these").clicked()
        {
            view.submit_intent(FixFindings::new(fixable_findings));
        }
        let ignored = grouped.group != FindingGroup::Ignored;
        if ui.button(if ignored { "Ignore these" } else { "Stop ignoring these" }).clicked() {
            let ids = grouped.findings.iter().map(|finding| finding.id.clone()).collect();
            view.submit_intent(IgnoreFindings { ids, ignored });
        }
        if let FindingGroup::Mod(Some(id)) = &grouped.group
            && ui.button("Show the mod").clicked()
        {
            view.focus.show_mod(id);
        }
    });
}

fn show_small_text(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small()).wrap().selectable(true));
}

/// Shows the button of the fix of `finding`, if it has one.
pub(crate) fn show_fix_button(ui: &mut Ui, view: &mut PageView<'_>, finding: &Finding) {
    if let Some(fix) = &finding.fix
        && widgets::show_primary_button(ui, &fix.label).clicked()
    {
        view.requests.push(PageRequest::RunAction(Action::Apply(fix.intent.clone())));
    }
}
