//! The state that a tab or extension reads, and the requests through which it changes a game.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::BString;

use crate::manager::{Action, GameSession, SessionMessage};
use crate::model::{CheckDepth, Finding, GameConfig, GameSnapshot, Intent};
use crate::resolver::{KeyId, LayerId, ModId};
use crate::text::CountNoun;

/// The identity of a tab, independent of its label. An extension declares a constant for its own tab, as in
/// `const TAB_ID: TabId = TabId("soundtrack")`. The default value matches no tab, and selects the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TabId(pub &'static str);

impl TabId {
    /// The mod list.
    pub(crate) const MODS: Self = Self("mods");
    /// The grid of maps.
    pub(crate) const MAPS: Self = Self("maps");
    /// The slots and their alternatives.
    pub(crate) const LOADOUT: Self = Self("loadout");
    /// The tree of keys.
    pub(crate) const OVERRIDES: Self = Self("overrides");
    /// The diagram of which mods mask which.
    pub(crate) const MASKING: Self = Self("masking");
    /// The list of findings.
    pub(crate) const HEALTH: Self = Self("health");
}

/// A request from a tab or extension, which is handled after the frame is drawn.
pub(crate) enum PageRequest {
    /// Submits an action to the session.
    RunAction(Action),
    /// Saves the game's config and rescans with it.
    SaveConfig(GameConfig),
    /// Shows the game with these settings. They are not saved, and no plan uses them.
    SetPreviewSettings(Vec<(String, String)>),
    /// Runs the health checks.
    RunChecks(CheckDepth),
    /// Scans the game again, or retries opening it.
    Rescan,
    /// Shows a message in a banner or the status bar.
    ShowMessage(SessionMessage),
    /// Opens the game's settings form.
    OpenSettings,
    /// Opens the About dialog.
    OpenAbout,
    /// Opens a directory in the file manager.
    OpenDirectory(PathBuf),
    /// Selects a file in the file manager, or its nearest existing ancestor.
    RevealFile(PathBuf),
}

/// The conditions that a key must meet to appear in Overrides.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KeyFilter {
    /// The search text.
    pub(crate) text: String,
    /// Keeps only the keys that have a conflict.
    pub(crate) conflicts_only: bool,
    /// Excludes the keys that only stock layers provide.
    pub(crate) exclude_stock: bool,
    /// Keeps only the keys that this mod provides.
    pub(crate) layer: Option<ModId>,
    /// Keeps only the keys for which `layer` masks this mod or is masked by it.
    pub(crate) conflicting_layer: Option<ModId>,
    /// Keeps only these keys of the snapshot's content set.
    pub(crate) keys: Option<Arc<Vec<KeyId>>>,
}

/// The active tab and selection of a page. Any tab or extension may change it to navigate.
#[derive(Default)]
pub(crate) struct PageFocus {
    /// The active tab.
    pub(crate) tab: TabId,
    /// The selected mods.
    pub(crate) mods: BTreeSet<ModId>,
    /// The selected mod that has the keyboard cursor.
    pub(crate) current_mod: Option<ModId>,
    /// The key that is selected in Overrides.
    pub(crate) key: Option<BString>,
    /// The path of the directory that is selected in Overrides, instead of `key`.
    pub(crate) directory: Option<BString>,
    /// The filter of the Overrides tree.
    pub(crate) filter: KeyFilter,
    /// Incremented whenever an extension's badges in the tree change.
    pub(crate) badge_version: u64,
    /// Makes the active tab scroll to its selection. The tab resets it.
    pub(crate) scroll_to_selection: bool,
    /// Downloads that the install extension takes and installs like dropped files.
    pub(crate) install_queue: Vec<PathBuf>,
    /// Extra arguments that the play extension takes and launches the game with.
    pub(crate) launch_arguments: Option<Vec<std::ffi::OsString>>,
}

impl PageFocus {
    /// Selects the mod `id` in the Mods tab.
    pub(crate) fn show_mod(&mut self, id: &ModId) {
        self.tab = TabId::MODS;
        self.mods = [id.clone()].into();
        self.current_mod = Some(id.clone());
        self.scroll_to_selection = true;
    }

    /// Selects `key` in the Overrides tab, and clears the filter.
    pub(crate) fn show_key(&mut self, key: impl AsRef<[u8]>) {
        self.tab = TabId::OVERRIDES;
        self.key = Some(key.as_ref().into());
        self.directory = None;
        self.filter = KeyFilter::default();
        self.scroll_to_selection = true;
    }

    /// Filters Overrides to the keys of `layer`, or to its conflicts with `conflicting_layer`.
    pub(crate) fn show_layer_keys(&mut self, layer: &ModId, conflicting_layer: Option<&ModId>) {
        self.tab = TabId::OVERRIDES;
        self.key = None;
        self.directory = None;
        self.filter = KeyFilter {
            conflicts_only: conflicting_layer.is_some(),
            layer: Some(layer.clone()),
            conflicting_layer: conflicting_layer.cloned(),
            ..KeyFilter::default()
        };
    }
}

/// The context that every tab and extension of one game receives for one frame.
///
/// The game's state is read-only here. A view navigates by changing `focus`, and changes anything else by
/// pushing to `requests`.
pub(crate) struct PageView<'a> {
    /// The displayed snapshot. A background task should drop its clone soon, because an edit copies the
    /// content set while a clone exists.
    pub(crate) snapshot: &'a Arc<GameSnapshot>,
    /// The session, for its revision, asset view, findings and status.
    pub(crate) session: &'a GameSession,
    /// The saved config. `snapshot.config` also includes `preview_settings`.
    pub(crate) saved_config: &'a GameConfig,
    /// The unsaved settings from [`PageRequest::SetPreviewSettings`].
    pub(crate) preview_settings: &'a [(String, String)],
    /// The game's word for its keys.
    pub(crate) noun: CountNoun,
    /// The demo's sample downloads. Empty outside the demo.
    pub(crate) samples: &'a [PathBuf],
    /// The active tab and selection.
    pub(crate) focus: &'a mut PageFocus,
    /// The requests of this frame.
    pub(crate) requests: &'a mut Vec<PageRequest>,
}

impl<'a> PageView<'a> {
    /// Queues `intent` for the session.
    pub(crate) fn submit_intent(&mut self, intent: impl Intent + 'static) {
        self.requests.push(PageRequest::RunAction(Action::from_intent(intent)));
    }

    /// Queues `message` for display.
    pub(crate) fn show_message(&mut self, message: SessionMessage) {
        self.requests.push(PageRequest::ShowMessage(message));
    }

    /// Shows `error` as a failure, followed by its hint if it has one.
    pub(crate) fn show_error(&mut self, error: &crate::Error) {
        self.show_message(SessionMessage::Failure(error.to_string()));
        if let Some(hint) = error.get_hint() {
            self.show_message(SessionMessage::Hint(hint));
        }
    }

    /// Shows the summary or the error of a finished background task.
    pub(crate) fn show_result(&mut self, result: crate::Result<String>) {
        match result {
            Ok(summary) => self.show_message(SessionMessage::Success(summary)),
            Err(error) => self.show_error(&error),
        }
    }

    /// Returns the findings of the latest health check that the user does not ignore.
    pub(crate) fn get_findings(&self) -> &'a [Finding] {
        let findings = self.session.findings.as_deref().map_or(&[][..], Vec::as_slice);
        &findings[..findings.partition_point(|finding| !finding.is_ignored)]
    }

    /// Lists the selected mods in descending order of precedence.
    pub(crate) fn list_selected_mods(&self) -> Vec<LayerId> {
        let mut selected: Vec<LayerId> =
            self.focus.mods.iter().filter_map(|id| self.snapshot.content.find_layer_id(id)).collect();
        selected.sort_by_key(|&id| self.snapshot.content.get_rank(id));
        selected
    }
}
