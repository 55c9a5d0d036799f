//! The editor of the previewed server's pure list: a checksum field and one checkbox per pk3.

use eframe::egui::{Label, RichText, ScrollArea, TextWrapMode, Ui};
use foldhash::HashSet;

use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::pure::{ListablePak, PureList};
use crate::gui::task::MemoizedValue;
use crate::gui::theme::get_palette;
use crate::gui::widgets;
use crate::text::CountNoun;

const MENU_WIDTH: f32 = 420.0;
const PK3_NOUN: CountNoun = CountNoun::new("pk3", "pk3s");

/// The state of the menu that edits the `pure_list` preview setting.
#[derive(Default)]
pub(crate) struct PureListEditor {
    listable_paks: MemoizedValue<u64, Vec<ListablePak>>,
    /// The field's text and its parse error, while the text is invalid.
    invalid_input: Option<(String, String)>,
    search_text: String,
}

/// Formats the pure list of the stock paks of `game`.
pub(crate) fn format_stock_list(game: &IdTech3Game) -> String {
    PureList::from_paks(ListablePak::list_paks(game).iter().filter(|pak| pak.is_stock)).to_string()
}

impl PureListEditor {
    /// Shows the menu for the list `text`, and returns the new text if the user changed it.
    pub(crate) fn show_menu(
        &mut self,
        ui: &mut Ui,
        game: &IdTech3Game,
        revision: u64,
        text: &str,
    ) -> Option<String> {
        let list = PureList::parse(text).unwrap_or_default();
        let label = format!("{} listed", PK3_NOUN.format_count(list.checksums.len()));
        let menu_result = widgets::show_menu(ui, "The server's pk3s", &label, |ui| {
            ui.set_width(MENU_WIDTH);
            let field_list = self.show_checksum_field(ui, text);
            let checkbox_list = self.show_pak_checkboxes(ui, game, revision, list);
            if checkbox_list.is_some() {
                self.invalid_input = None;
            }
            field_list.or(checkbox_list.map(|list| list.to_string()))
        });
        if menu_result.is_none() {
            self.invalid_input = None;
        }
        menu_result.flatten()
    }

    fn show_checksum_field(&mut self, ui: &mut Ui, text: &str) -> Option<String> {
        let mut input = self.invalid_input.as_ref().map_or(text, |(input, _)| input).to_owned();
        widgets::show_hint(ui, "Paste the server's sv_paks, or tick its pk3s.");
        let field =
            widgets::show_text_field(ui, &mut input, "The server's checksums", "Checksums", MENU_WIDTH);
        widgets::select_text_on_focus(ui, &field, &input);
        let is_edited = field.changed();
        if is_edited {
            self.invalid_input = PureList::parse(&input).err().map(|expected| (input.clone(), expected));
        }
        if let Some((_, expected)) = &self.invalid_input {
            let warning_text =
                RichText::new(format!("⚠ The list must be {expected}.")).color(get_palette(ui).warning);
            ui.add(Label::new(warning_text).wrap());
        }
        (is_edited && self.invalid_input.is_none()).then_some(input)
    }

    fn show_pak_checkboxes(
        &mut self,
        ui: &mut Ui,
        game: &IdTech3Game,
        revision: u64,
        list: PureList,
    ) -> Option<PureList> {
        let paks = self.listable_paks.get_or_compute(revision, || ListablePak::list_paks(game));
        let listed_checksums: HashSet<i32> = list.checksums.iter().copied().collect();
        let missing_count = listed_checksums.len()
            - paks.iter().filter(|pak| listed_checksums.contains(&pak.checksum)).count();
        if missing_count > 0 {
            widgets::show_hint(
                ui,
                &format!("Listed, but not installed: {}.", PK3_NOUN.format_count(missing_count)),
            );
        } else if listed_checksums.is_empty() {
            widgets::show_hint(ui, "The shipped engines take a server that lists nothing for an unpure one.");
        }

        let mut edited_list = None;
        ui.horizontal(|ui| {
            for (label, includes_stock, includes_mods) in
                [("All", true, true), ("Stock only", true, false), ("None", false, false)]
            {
                if ui.button(label).clicked() {
                    edited_list = Some(PureList::from_paks(
                        paks.iter().filter(|pak| if pak.is_stock { includes_stock } else { includes_mods }),
                    ));
                }
            }
            widgets::show_text_field(
                ui,
                &mut self.search_text,
                "Find a pk3",
                "Find a pk3",
                ui.available_width(),
            );
        });
        let query = self.search_text.to_lowercase();
        let matching_paks: Vec<&ListablePak> =
            paks.iter().filter(|pak| pak.id.as_str().to_lowercase().contains(&query)).collect();
        let height = (ui.ctx().content_rect().height() - 330.0).clamp(120.0, 340.0);
        let area =
            ScrollArea::vertical().min_scrolled_height(height).max_height(height).auto_shrink([false, true]);
        area.show_rows(ui, ui.spacing().interact_size.y, matching_paks.len(), |ui, visible_rows| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
            for pak in &matching_paks[visible_rows] {
                let mut is_listed = listed_checksums.contains(&pak.checksum);
                if widgets::show_checkbox(ui, &mut is_listed, pak.id.as_str())
                    .on_hover_text(pak.checksum.to_string())
                    .changed()
                {
                    edited_list = Some(list.toggle_checksum(pak.checksum, paks));
                }
            }
        });
        edited_list
    }
}
