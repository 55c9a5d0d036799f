//! The search box, menus and column headings above the mod list.

use std::collections::BTreeSet;

use eframe::egui::{Align, Ui};

use super::catalogue::{CardSource, ModCard};
use super::query::{ModFilter, ModQuery, ModSortOrder};
use super::row::ModColumns;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets::{self, RowCells, VirtualList};
use crate::model::{Setting, SettingType};

pub(super) fn show_filters(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    cards: &CardSource<'_>,
    query: &mut ModQuery,
) {
    widgets::show_search_box(ui, &mut query.text, "Search mods");
    widgets::show_menu(ui, "Show", query.filter.get_label(), |ui| {
        for filter in ModFilter::ALL {
            if widgets::show_menu_item(ui, filter.get_label(), query.filter == filter) {
                query.filter = filter;
            }
        }
    });
    show_choice_menu(ui, "Any content", &mut query.category, || {
        cards.iter_cards().flat_map(ModCard::iter_categories).collect()
    });
    if query.tag.is_some()
        || view.snapshot.profiles.annotations.values().any(|annotation| !annotation.tags.is_empty())
    {
        show_choice_menu(ui, "Any tag", &mut query.tag, || {
            cards.iter_cards().flat_map(ModCard::iter_tags).collect()
        });
    }
    show_directory_menu(ui, view);
}

/// Shows a menu that sets `choice` to one of the result of `list_choices`, or to `None` with `default_label`.
fn show_choice_menu<'a>(
    ui: &mut Ui,
    default_label: &str,
    choice: &mut Option<String>,
    list_choices: impl FnOnce() -> BTreeSet<&'a String>,
) {
    let text = choice.clone().unwrap_or_else(|| default_label.into());
    widgets::show_menu(ui, default_label, &text, |ui| {
        for value in [None].into_iter().chain(list_choices().into_iter().map(Some)) {
            if widgets::show_menu_item(
                ui,
                value.map_or(default_label, String::as_str),
                choice.as_ref() == value,
            ) {
                *choice = value.cloned();
            }
        }
    });
}

/// Returns the setting that selects the game's active mod directory, which is its first `DirectoryName`.
fn find_directory_setting(view: &PageView<'_>) -> Option<&'static Setting> {
    view.snapshot.kind.settings.iter().find(|setting| matches!(setting.values, SettingType::DirectoryName))
}

/// Makes `directory` the active mod directory. The empty name selects the base game.
pub(super) fn select_directory(view: &mut PageView<'_>, directory: &str) {
    let Some(setting) = find_directory_setting(view) else { return };
    let mut options = view.snapshot.get_profile().play.clone();
    // The profile's own value would hide a change to the game's.
    if options.settings.insert(setting.key.into(), directory.into()).is_some() {
        let profile = view.snapshot.profiles.name.clone();
        view.submit_intent(crate::intents::profile::SetPlayOptions { profile, options });
    } else {
        view.requests
            .push(PageRequest::SaveConfig(view.saved_config.clone().with_setting(setting.key, directory)));
    }
}

fn show_directory_menu(ui: &mut Ui, view: &mut PageView<'_>) {
    let Some(setting) = find_directory_setting(view) else { return };
    let profile_directory = view.snapshot.get_profile().play.settings.get(setting.key);
    let selected_directory =
        profile_directory.map_or_else(|| setting.read_value(view.saved_config), String::as_str);
    let directories = view.snapshot.game.suggest_setting_values(setting.key);
    if directories.is_empty() {
        return;
    }
    let text = format!("Playing: {}", format_directory_name(selected_directory));
    widgets::show_menu(ui, setting.label, &text, |ui| {
        for directory in [""].into_iter().chain(directories.iter().map(String::as_str)) {
            if widgets::show_menu_item(ui, format_directory_name(directory), directory == selected_directory)
            {
                select_directory(view, directory);
            }
        }
    });
}

fn format_directory_name(directory: &str) -> &str {
    if directory.is_empty() { "base game" } else { directory }
}

pub(super) fn show_view_menu(ui: &mut Ui, is_compact: &mut bool, sort: &mut ModSortOrder) {
    widgets::show_menu(ui, "View", "View", |ui| {
        for (label, value) in [("Cards", false), ("Compact list", true)] {
            if widgets::show_menu_item(ui, label, *is_compact == value) {
                *is_compact = value;
            }
        }
        ui.separator();
        for order in ModSortOrder::ALL {
            if widgets::show_menu_item(ui, order.get_label(), *sort == order) {
                *sort = order;
            }
        }
    });
}

pub(super) fn show_list_header(ui: &mut Ui, view: &PageView<'_>, sort: &mut ModSortOrder) {
    let mut cells = VirtualList::allocate_header(ui);
    let ModColumns { drag_handle, name, note, bar, status, size, .. } =
        ModColumns::allocate_cells(&mut cells, view.snapshot);
    if let Some((cell, heading)) = note.zip(view.snapshot.game.info().note_heading) {
        RowCells::show_column_heading(ui, cell, heading, Align::Min);
    }
    let keys_heading = format!("{}{}", view.noun.plural[..1].to_uppercase(), &view.noun.plural[1..]);
    let by_name = match *sort {
        ModSortOrder::Priority => ("Highest priority first", ModSortOrder::Name),
        ModSortOrder::Name => ("By name", ModSortOrder::Priority),
        _ => ("Back to priority order", ModSortOrder::Priority),
    };
    let by_keys = match *sort {
        ModSortOrder::WinCount => (format!("{keys_heading}, most won first"), ModSortOrder::MaskedCount),
        ModSortOrder::MaskedCount => (format!("{keys_heading}, most masked first"), ModSortOrder::Priority),
        _ => (keys_heading, ModSortOrder::WinCount),
    };
    let by_size = if *sort == ModSortOrder::Size {
        ("Largest first", ModSortOrder::Priority)
    } else {
        ("Size", ModSortOrder::Size)
    };
    for (cell, (text, next_sort), align) in [
        (drag_handle.union(name), by_name, Align::Min),
        (bar.union(status), (by_keys.0.as_str(), by_keys.1), Align::Min),
        (size.with_min_x(size.left() - 20.0), by_size, Align::Max),
    ] {
        if cell.width() > 20.0 && RowCells::show_sort_button(ui, cell, text, next_sort.get_label(), align) {
            *sort = next_sort;
        }
    }
}
