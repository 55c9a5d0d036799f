//! The hooks through which a feature adds to a game's page, so that no tab depends on any feature.

pub(crate) mod bisect;
mod history;
pub(crate) mod install;
mod loadout;
pub(crate) mod order;
pub(crate) mod play;
pub(crate) mod preview;
pub(crate) mod profiles;
pub(crate) mod restore;

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Rect, Response, Ui};

use super::view::{PageView, TabId};
use crate::model::{GameSnapshot, Resolution};
use crate::resolver::{Candidate, DirectoryId, EntryRef, KeyId, LayerId};
use crate::state::InstallOutcome;

/// Creates the extensions of one page. Each hook is called on them in this order.
pub(crate) fn create_extensions() -> Vec<Box<dyn PageExtension>> {
    let mut extensions: Vec<Box<dyn PageExtension>> = vec![
        Box::<play::PlayExtension>::default(),
        Box::<profiles::ProfilesExtension>::default(),
        Box::<loadout::LoadoutExtension>::default(),
        Box::<order::OrderExtension>::default(),
        Box::<install::InstallExtension>::default(),
        Box::<bisect::BisectExtension>::default(),
        Box::<restore::RestoreExtension>::default(),
        Box::<history::HistoryExtension>::default(),
    ];
    // These precede the preview, so that a game's own `show_candidate_comparison` replaces the generic one.
    extensions.extend(super::games::create_extensions());
    extensions.push(Box::<preview::PreviewExtension>::default());
    extensions.push(Box::<super::tabs::masking::MaskingExtension>::default());
    extensions
}

/// One tab of a game's page.
#[derive(Clone, Copy)]
pub(crate) struct TabDescriptor {
    /// Identifies the tab in [`super::view::PageFocus::tab`].
    pub(crate) id: TabId,
    /// The text and accessible name of the tab's button.
    pub(crate) label: &'static str,
    /// Whether the tab precedes Mods, which makes it the initial tab.
    pub(crate) is_leading: bool,
}

/// The key that is selected in Overrides.
pub(crate) struct InspectedKey<'a> {
    /// The resolution that contains `key`: the snapshot's, or the asset view if `is_asset`.
    pub(crate) source: &'a Arc<Resolution>,
    /// Whether `key` belongs to the asset view, because it has a definition or several formats.
    pub(crate) is_asset: bool,
    /// The key's id in `source`.
    pub(crate) key: KeyId,
    /// The key's candidates, the winner first.
    pub(crate) candidates: &'a [Candidate],
}

impl<'a> InspectedKey<'a> {
    /// Finds `label` in `snapshot`. Returns the asset if other paths compete with it, and otherwise the path,
    /// as `source`, `is_asset` and `key`.
    pub(crate) fn find_label(
        snapshot: &'a GameSnapshot,
        label: &[u8],
    ) -> Option<(&'a Arc<Resolution>, bool, KeyId)> {
        let assets = snapshot.get_assets();
        let key = snapshot.find_asset_key(label)?;
        match assets.content.find_common_path(key) {
            Some(path) => Some((&snapshot.resolution, false, snapshot.content.find_key(path)?)),
            None => Some((assets, true, key)),
        }
    }

    /// Returns the name of the layer that contains `entry`.
    pub(crate) fn get_layer_name(&self, entry: EntryRef) -> &'a str {
        super::widgets::get_layer_name(&self.source.content, entry.layer)
    }
}

/// A feature of a game's page, such as profiles or one game's own tab.
///
/// Each method is a hook for one region of the page, and does nothing by default. An extension keeps its own
/// view state and reports changes through [`PageView::requests`]. Hooks run while a frame is drawn, so they do
/// I/O only in a [`super::task::BackgroundTask`].
pub(crate) trait PageExtension {
    /// Returns the extension's tab, if it has one for the game of `snapshot`.
    fn get_tab(&self, _snapshot: &GameSnapshot) -> Option<TabDescriptor> {
        None
    }

    /// Shows the content of the extension's tab.
    fn show_tab(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Shows the inspector beside the extension's tab.
    fn show_tab_inspector(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Adds controls to the tab bar, laid out from right to left.
    fn show_header_controls(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Adds items to the game's menu.
    fn extend_game_menu(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Runs below the tab bar on every frame of every tab, for banners, dialogs, shortcuts and task results.
    fn update_frame(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Returns whether the extension consumed the dropped `paths`. The active tab's extension is called first.
    fn handle_dropped_files(&mut self, _view: &mut PageView<'_>, _paths: &[PathBuf]) -> bool {
        false
    }

    /// Receives the outcome of each download of a committed install, even while the page is hidden.
    fn handle_install_outcomes(&mut self, _outcomes: &[(PathBuf, InstallOutcome)]) {}

    /// Adds controls above the mod list, laid out from right to left.
    fn extend_mods_toolbar(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Extends the `row` of `layer` while the mod list is in priority order. `drag_handle` is an empty cell at
    /// the row's left edge.
    fn extend_mod_row(
        &mut self,
        _ui: &mut Ui,
        _view: &mut PageView<'_>,
        _layer: LayerId,
        _row: &Response,
        _drag_handle: Rect,
    ) {
    }

    /// Adds the main button for `layer`, directly below the inspector's title.
    fn show_primary_mod_action(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>, _layer: LayerId) {}

    /// Adds buttons for the selected mods at the bottom of the inspector.
    fn show_mod_buttons(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Adds items to the menu of the `selected` mods.
    fn extend_mod_menu(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>, _selected: &[LayerId]) {}

    /// Adds sections to the inspector of `layer`.
    fn inspect_mod(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>, _layer: LayerId) {}

    /// Adds controls above the Overrides tree, laid out from right to left.
    fn extend_overrides_toolbar(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Shows content between the Overrides toolbar and the tree.
    fn show_tree_header(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>) {}

    /// Returns a short label for the tree row of `directory`, such as "3 changes".
    fn get_directory_badge(&self, _snapshot: &GameSnapshot, _directory: DirectoryId) -> Option<String> {
        None
    }

    /// Returns a short label for the tree row of `key`, such as "changed".
    fn get_key_badge(&self, _snapshot: &GameSnapshot, _key: KeyId) -> Option<&'static str> {
        None
    }

    /// Adds controls to the card of `candidate`, laid out from right to left.
    fn show_candidate_actions(
        &mut self,
        _ui: &mut Ui,
        _view: &mut PageView<'_>,
        _inspected: &InspectedKey<'_>,
        _candidate: Candidate,
    ) {
    }

    /// Adds sections to the inspector of a key, below its candidates.
    fn inspect_key(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>, _inspected: &InspectedKey<'_>) {}

    /// Shows the content of the key's candidates. Returning `true` skips this hook of later extensions.
    fn show_candidate_comparison(
        &mut self,
        _ui: &mut Ui,
        _view: &mut PageView<'_>,
        _inspected: &InspectedKey<'_>,
    ) -> bool {
        false
    }

    /// Adds buttons for the key, both below its candidates and in its context menu.
    fn show_key_actions(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>, _inspected: &InspectedKey<'_>) {}

    /// Adds items to the key's menu only.
    fn extend_key_menu(&mut self, _ui: &mut Ui, _view: &mut PageView<'_>, _inspected: &InspectedKey<'_>) {}

    /// Returns a status bar summary that replaces the key and conflict counts.
    fn format_status_summary(&self, _snapshot: &GameSnapshot) -> Option<String> {
        None
    }

    /// Returns a sidebar subtitle that replaces the mod count.
    fn format_sidebar_subtitle(&self, _snapshot: &GameSnapshot) -> Option<String> {
        None
    }
}

/// The extensions of one page, in calling order.
pub(crate) type PageExtensions = [Box<dyn PageExtension>];
