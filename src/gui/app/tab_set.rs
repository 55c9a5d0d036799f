//! The tabs and extensions of one page, and the dispatch of input and drawing to the active tab.

use std::path::PathBuf;

use eframe::egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::commands::AppCommand;
use crate::gui::extensions::{self, PageExtension, TabDescriptor};
use crate::gui::tabs::health::HealthTab;
use crate::gui::tabs::mods::ModsTab;
use crate::gui::tabs::overrides::OverridesTab;
use crate::gui::view::{PageFocus, PageView, TabId};
use crate::gui::{theme, widgets};
use crate::model::GameSnapshot;

const BUILT_IN_TABS: [TabDescriptor; 3] = [
    TabDescriptor { id: TabId::MODS, label: "Mods", is_leading: false },
    TabDescriptor { id: TabId::OVERRIDES, label: "Overrides", is_leading: false },
    TabDescriptor { id: TabId::HEALTH, label: "Health", is_leading: false },
];

pub(super) struct TabSet {
    pub(super) extensions: Vec<Box<dyn PageExtension>>,
    mods: ModsTab,
    overrides: OverridesTab,
    health: HealthTab,
}

impl TabSet {
    pub(super) fn new() -> Self {
        Self {
            extensions: extensions::create_extensions(),
            mods: ModsTab::default(),
            overrides: OverridesTab::default(),
            health: HealthTab::default(),
        }
    }

    /// Lists the tabs for the game of `snapshot`, from left to right.
    pub(super) fn list_tabs(&self, snapshot: &GameSnapshot) -> Vec<TabDescriptor> {
        let mut tabs = Vec::from(BUILT_IN_TABS);
        tabs.extend(self.extensions.iter().filter_map(|extension| extension.get_tab(snapshot)));
        tabs.sort_by_key(|tab| match tab.id {
            _ if tab.is_leading => 0,
            TabId::MODS => 1,
            TabId::MAPS => 2,
            TabId::LOADOUT => 3,
            TabId::OVERRIDES | TabId::MASKING => 4,
            TabId::HEALTH => 6,
            _ => 5,
        });
        tabs
    }

    /// Returns whether the active tab is waiting for the results of a key search, or for mod metadata.
    pub(super) fn is_searching(&self, focus: &PageFocus) -> bool {
        (focus.tab == TabId::OVERRIDES && self.overrides.is_searching(&focus.filter))
            || (focus.tab == TabId::MODS && self.mods.is_loading())
    }

    fn find_active_extension(&mut self, view: &PageView<'_>) -> Option<&mut Box<dyn PageExtension>> {
        self.extensions
            .iter_mut()
            .find(|extension| extension.get_tab(view.snapshot).is_some_and(|tab| tab.id == view.focus.tab))
    }

    /// Handles the shortcuts of the game's menu and of `tabs`, and dropped files.
    pub(super) fn handle_input(&mut self, ui: &Ui, view: &mut PageView<'_>, tabs: &[TabDescriptor]) {
        for command in AppCommand::GAME_MENU {
            if command.is_pressed(ui) {
                view.requests.extend(command.create_request(view));
            }
        }
        for (tab, key) in tabs.iter().zip([Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6])
        {
            if widgets::consume_shortcut(ui, &KeyboardShortcut::new(Modifiers::COMMAND, key)) {
                view.focus.tab = tab.id;
            }
        }
        let dropped_paths: Vec<PathBuf> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        if !dropped_paths.is_empty() {
            self.dispatch_dropped_files(view, &dropped_paths);
        }
    }

    fn dispatch_dropped_files(&mut self, view: &mut PageView<'_>, paths: &[PathBuf]) {
        if let Some(extension) = self.find_active_extension(view)
            && extension.handle_dropped_files(view, paths)
        {
            return;
        }
        for extension in &mut self.extensions {
            if extension.handle_dropped_files(view, paths) {
                return;
            }
        }
    }

    pub(super) fn show_active_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        ui.spacing_mut().item_spacing.y = theme::GAP;
        match view.focus.tab {
            TabId::MODS => self.mods.show_tab(ui, view, &mut self.extensions),
            TabId::OVERRIDES => self.overrides.show_tree(ui, view, &mut self.extensions),
            TabId::HEALTH => self.health.show_tab(ui, view),
            _ => {
                if let Some(extension) = self.find_active_extension(view) {
                    extension.show_tab(ui, view);
                }
            }
        }
    }

    pub(super) fn show_inspector(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        match view.focus.tab {
            TabId::MODS => self.mods.show_inspector(ui, view, &mut self.extensions),
            TabId::OVERRIDES => self.overrides.show_inspector(ui, view, &mut self.extensions),
            TabId::HEALTH => self.health.show_inspector(ui, view),
            _ => {
                if let Some(extension) = self.find_active_extension(view) {
                    extension.show_tab_inspector(ui, view);
                }
            }
        }
    }
}
