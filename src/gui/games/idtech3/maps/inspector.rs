//! The inspector of the Maps tab: the setup of a match, and what the map needs.

use eframe::egui::Ui;

use super::MapsExtension;
use crate::analysis::thumbnail::ThumbnailSource;
use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::library::{LibraryMap, MapStatus, MatchSetup};
use crate::gui::theme::get_palette;
use crate::gui::view::PageView;
use crate::gui::widgets::{self, Thumbnail};
use crate::intents::{Annotate, SetEnabled};
use crate::text::CountNoun;

const ASSET_NOUN: CountNoun = CountNoun::new("asset", "assets");
const BOT_NOUN: CountNoun = CountNoun::new("bot", "bots");
/// The number of mods that each list of dependencies shows.
const MAX_LISTED_MOD_COUNT: usize = 4;

impl MapsExtension {
    pub(super) fn show_map_details(&mut self, ui: &mut Ui, view: &mut PageView<'_>, map: &LibraryMap) {
        let snapshot = view.snapshot;
        let layer = snapshot.get_entry_layer(map.entry);
        let source = map.picture.map(ThumbnailSource::Entry);
        Thumbnail { snapshot, source: source.as_ref(), title: map.get_title(), is_dimmed: false }
            .show_banner(ui);
        let author = map.author.as_ref().map_or_default(|author| format!("by {author} · "));
        widgets::show_title(ui, map.get_title(), &format!("{author}{} · from {}", map.name, layer.name));

        widgets::show_section_heading(ui, "Play");
        if let Some(game) = snapshot.downcast_source() {
            ui.horizontal_wrapped(|ui| self.show_setup_menus(ui, game, map));
        }
        ui.horizontal_wrapped(|ui| {
            if widgets::show_primary_button(ui, "▶ Play this map").clicked() {
                self.play_map(ui, view, map);
            }
            let is_favourite = map.is_favourite(snapshot);
            if widgets::show_favourite_button(ui, is_favourite) {
                view.submit_intent(Annotate::from_favourite(
                    map.get_annotation_key(),
                    map.get_title(),
                    !is_favourite,
                ));
            }
        });
        if map.find_disabled_layer(snapshot).is_some() {
            widgets::show_hint(ui, "Its mod is off. Playing turns it on.");
        }

        widgets::show_section_heading(ui, "Needs");
        match self.statuses.find_status(map) {
            Some(Ok(status)) => show_dependencies(ui, view, status),
            Some(Err(message)) => widgets::show_error(ui, message),
            None => widgets::show_hint(ui, "Reading the map…"),
        }
        ui.horizontal_wrapped(|ui| {
            if ui.button("Show its assets").clicked() {
                view.focus.show_key(snapshot.content.get_entry(map.entry).get_key());
            }
            if ui.button("Show its mod").clicked() {
                view.focus.show_mod(&layer.id);
            }
        });
    }

    fn show_setup_menus(&mut self, ui: &mut Ui, game: &IdTech3Game, map: &LibraryMap) {
        let setup = self.build_setup(map);
        let current_type = setup.find_game_type(game, map).ok().flatten();
        if let Some(current_type) = current_type {
            widgets::show_menu(ui, "Game type", current_type.label, |ui| {
                let game_types = game.engine.spec.match_rules.game_types.iter();
                for game_type in
                    game_types.filter(|other| map.game_types.is_empty() || map.game_types.contains(other))
                {
                    if widgets::show_menu_item(ui, game_type.label, game_type == current_type) {
                        self.setup.game_type = Some(game_type.id.into());
                    }
                }
            });
        }
        if !map.has_bots {
            ui.weak("No bot support");
            return;
        }
        let bot_count = setup.get_bot_count(map, current_type);
        widgets::show_menu(ui, "Bots", &BOT_NOUN.format_count(bot_count), |ui| {
            for count in 0..=MatchSetup::MAX_BOT_COUNT {
                if widgets::show_menu_item(ui, &BOT_NOUN.format_count(count), count == bot_count) {
                    self.setup.bot_count = Some(count);
                }
            }
        });
        widgets::show_menu(ui, "Skill", &format!("Skill {}", setup.skill), |ui| {
            for skill in 1..=MatchSetup::MAX_SKILL {
                if widgets::show_menu_item(ui, &format!("Skill {skill}"), skill == setup.skill) {
                    self.setup.skill = skill;
                }
            }
        });
    }
}

fn show_dependencies(ui: &mut Ui, view: &mut PageView<'_>, status: &MapStatus) {
    let colours = get_palette(ui);
    let show_count = |ui: &mut Ui, title: &str, subtitle: &str, count: usize, colour| {
        widgets::show_card(ui, None, None, |ui| {
            widgets::show_two_line_label(ui, title, subtitle, |ui| {
                ui.colored_label(colour, ASSET_NOUN.format_count(count));
            });
        });
    };
    match status.missing_count {
        0 => show_count(ui, "Nothing is missing", "", status.asset_count, colours.success),
        count => show_count(ui, "Missing", "surfaces will be blank, or sounds silent", count, colours.error),
    }
    let content = &view.snapshot.content;
    for (name, &count) in status.missing_by_provider.iter().take(MAX_LISTED_MOD_COUNT) {
        let is_disabled = |id| !content.get_layer_state(id).enabled;
        let Some((_, layer)) =
            content.iter_layers().find(|&(id, layer)| layer.name == *name && is_disabled(id))
        else {
            continue;
        };
        widgets::show_card(ui, None, None, |ui| {
            widgets::show_two_line_label(ui, name, &format!("is off, and has {count} of them"), |ui| {
                if ui.button("Turn on").accessible_name(format!("Turn on {name}")).clicked() {
                    view.submit_intent(SetEnabled::from_mod(&layer.id, true));
                }
            });
        });
    }
    for (name, &count) in status.borrowed_by_provider.iter().take(MAX_LISTED_MOD_COUNT) {
        show_count(
            ui,
            &format!("Borrows from {name}"),
            "players without it will miss these",
            count,
            colours.warning,
        );
    }
    for (name, &count) in status.overridden_by_mod.iter().take(MAX_LISTED_MOD_COUNT) {
        show_count(ui, &format!("Changed by {name}"), "", count, colours.warning);
    }
}
