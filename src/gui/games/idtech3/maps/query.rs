//! The search, filters and sort order of the map grid.

use eframe::egui::Ui;

use crate::games::idtech3::library::{GameType, LibraryMap};
use crate::gui::widgets;
use crate::model::GameSnapshot;
use crate::resolver::LayerOrigin;

const ANY_GAME_TYPE_LABEL: &str = "Any game type";

#[derive(Clone, Default, PartialEq)]
pub(super) struct MapQuery {
    text: String,
    game_type: Option<&'static GameType>,
    requires_bots: bool,
    requires_favourite: bool,
    sort: MapSortOrder,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum MapSortOrder {
    #[default]
    Title,
    Name,
    /// By the name of the map's mod, with the game's own maps last.
    Mod,
}

impl MapSortOrder {
    fn get_label(self) -> &'static str {
        match self {
            Self::Title => "By title",
            Self::Name => "By file name",
            Self::Mod => "By mod",
        }
    }
}

impl MapQuery {
    pub(super) fn from_text(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Returns the indices of the matching ones of `maps`, which are sorted by title.
    pub(super) fn list_matches(&self, snapshot: &GameSnapshot, maps: &[LibraryMap]) -> Vec<usize> {
        let text = self.text.to_lowercase();
        let matches_text = |map: &LibraryMap| {
            let mod_name = &snapshot.get_entry_layer(map.entry).name;
            let fields = [map.get_title(), &map.name, mod_name, map.author.as_deref().unwrap_or_default()];
            let fields = fields.join("\n").to_lowercase();
            text.split_whitespace().all(|word| fields.contains(word))
        };
        let mut indices: Vec<usize> = (0..maps.len()).collect();
        indices.retain(|&index| {
            let map = &maps[index];
            (map.has_bots || !self.requires_bots)
                && self.game_type.is_none_or(|game_type| map.game_types.contains(&game_type))
                && (!self.requires_favourite || map.is_favourite(snapshot))
                && (text.is_empty() || matches_text(map))
        });
        match self.sort {
            MapSortOrder::Title => {}
            MapSortOrder::Name => indices.sort_by_cached_key(|&index| maps[index].name.to_lowercase()),
            MapSortOrder::Mod => indices.sort_by_cached_key(|&index| {
                let layer = snapshot.get_entry_layer(maps[index].entry);
                (layer.origin == LayerOrigin::Stock, layer.name.to_lowercase())
            }),
        }
        indices
    }

    /// Shows the controls. The menu of game types lists those of `maps`.
    pub(super) fn show_toolbar(&mut self, ui: &mut Ui, maps: &[LibraryMap]) {
        let show_filters = |ui: &mut Ui, query: &mut Self| {
            widgets::show_search_box(ui, &mut query.text, "Search maps");
            if maps.iter().any(|map| !map.game_types.is_empty()) {
                query.show_game_type_menu(ui, maps);
            }
            if query.requires_bots || maps.iter().any(|map| map.has_bots) {
                widgets::show_toggle(ui, &mut query.requires_bots, "With bots");
            }
            widgets::show_toggle(ui, &mut query.requires_favourite, "Favourites");
        };
        widgets::show_toolbar(ui, self, show_filters, |ui, query| {
            widgets::show_menu(ui, "Sort maps", query.sort.get_label(), |ui| {
                for order in [MapSortOrder::Title, MapSortOrder::Name, MapSortOrder::Mod] {
                    if widgets::show_menu_item(ui, order.get_label(), query.sort == order) {
                        query.sort = order;
                    }
                }
            });
        });
    }

    fn show_game_type_menu(&mut self, ui: &mut Ui, maps: &[LibraryMap]) {
        let get_label =
            |game_type: Option<&GameType>| game_type.map_or(ANY_GAME_TYPE_LABEL, |game_type| game_type.label);
        widgets::show_menu(ui, ANY_GAME_TYPE_LABEL, get_label(self.game_type), |ui| {
            let game_types: std::collections::BTreeSet<_> =
                maps.iter().flat_map(|map| &map.game_types).copied().collect();
            for game_type in [None].into_iter().chain(game_types.into_iter().map(Some)) {
                if widgets::show_menu_item(ui, get_label(game_type), self.game_type == game_type) {
                    self.game_type = game_type;
                }
            }
        });
    }
}
