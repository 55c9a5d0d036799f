//! One source of entries, as a scan found it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entries, ResolutionReason};

/// The persistent id of a layer, `ROLE/relative/path`. Disabling a mod does not change it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ModId(Arc<str>);

impl ModId {
    /// Wraps the text `id`.
    pub fn new(id: impl Into<Arc<str>>) -> Self {
        Self(id.into())
    }

    /// Returns the id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ModId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Where a layer's content comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LayerOrigin {
    /// The game's own content.
    Stock,
    /// The unpacked files of one directory.
    Loose,
    /// The user's replacements of single keys.
    #[serde(rename = "my-changes")]
    Replacements,
    /// An installed mod.
    Mod,
}

/// What decides whether a layer is enabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EnableMode {
    /// The layer is always enabled.
    Locked,
    /// The game's files decide, and the profile follows them.
    OnDisk {
        /// The state that the scan found.
        enabled: bool,
    },
    /// The game's files decide, and Pakstack cannot rename them.
    Fixed {
        /// The state that the scan found.
        enabled: bool,
        /// Why the mod cannot be renamed, such as "its folder is read-only".
        reason: &'static str,
    },
    /// The profile decides. Enabling the layer moves it to the top.
    InProfile {
        /// The state in a profile that has no override for the layer.
        enabled_by_default: bool,
    },
}

/// The position of a mod in a list that the game keeps and edits itself, the lowest mod first.
///
/// Such mods outrank all others. Their state and order are deployed by writing the list, and the profile follows
/// the list when it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ModListEntry {
    /// Its index in the list, or `None` if it is disabled.
    pub(crate) index: Option<usize>,
    /// Its index before Pakstack first changed the list.
    pub(crate) original_index: Option<usize>,
}

/// Whether the game would use a layer that is enabled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Availability {
    /// The game uses every entry.
    #[default]
    Usable,
    /// The game uses only some keys.
    Restricted(KeyRestriction),
    /// The game uses no entry, for this reason.
    Unused(ResolutionReason),
}

/// Limits a layer to some keys, as a pure server limits loose files.
#[derive(Clone, Copy, Debug)]
pub struct KeyRestriction {
    /// Returns whether the game may load a key from the layer.
    pub(crate) allows_key: fn(&[u8]) -> bool,
    /// Why the other keys are unused. Restrictions with equal reasons are equal.
    pub(crate) reason: ResolutionReason,
}

impl PartialEq for KeyRestriction {
    fn eq(&self, other: &Self) -> bool {
        self.reason == other.reason
    }
}

/// One source of entries: a pak, a directory of loose files, a mod, or the user's replacements.
///
/// A scan creates its layers and never changes them. The rank and the enabled state depend on the profile, so
/// a [`super::ContentSet`] holds those.
#[derive(Clone, PartialEq)]
pub struct Layer {
    /// The persistent id, by which profiles refer to the layer.
    pub id: ModId,
    /// The file or directory name that the user sees.
    pub name: String,
    /// Where the content comes from.
    pub origin: LayerOrigin,
    /// What decides whether the layer is enabled.
    pub(crate) enable_mode: EnableMode,
    /// Its position in the game's own list of mods, if that list controls it.
    pub(crate) list_entry: Option<ModListEntry>,
    /// The current path of the file or directory.
    pub path: PathBuf,
    /// The size on disk.
    pub(crate) size_bytes: u64,
    /// The entries. A rescan reuses this `Arc` when the files are unchanged, which skips indexing.
    pub entries: Arc<Entries>,
    /// Whether the game would use the layer when it is enabled.
    pub(crate) availability: Availability,
    /// The layers that the game mounts instead of this one while any of them is enabled.
    pub(crate) superseded_by: Vec<ModId>,
    /// A short description of why the layer is invalid, such as "a 7z file, not a pak".
    pub(crate) fault: Option<String>,
    /// The heading under which the layer is listed.
    pub group: Option<Arc<str>>,
    /// A short text shown beside the name, such as a checksum.
    pub note: Option<String>,
}

impl Layer {
    /// Sets [`Self::list_entry`] to `index` and `original_index`.
    pub(crate) fn with_list_entry(self, index: Option<usize>, original_index: Option<usize>) -> Self {
        Self { list_entry: Some(ModListEntry { index, original_index }), ..self }
    }

    /// Creates a usable layer. A mod is controlled by the profile and disabled by default. Any other `origin`
    /// is locked.
    pub fn new(
        id: ModId,
        name: impl Into<String>,
        origin: LayerOrigin,
        path: PathBuf,
        entries: Arc<Entries>,
    ) -> Self {
        Self {
            id,
            name: name.into(),
            origin,
            enable_mode: if origin == LayerOrigin::Mod {
                EnableMode::InProfile { enabled_by_default: false }
            } else {
                EnableMode::Locked
            },
            path,
            list_entry: None,
            size_bytes: 0,
            entries,
            availability: Availability::Usable,
            superseded_by: Vec::new(),
            fault: None,
            group: None,
            note: None,
        }
    }

    /// Returns whether the layer cannot be toggled.
    pub fn is_locked(&self) -> bool {
        matches!(self.enable_mode, EnableMode::Locked | EnableMode::Fixed { .. })
    }

    /// Returns why Pakstack cannot rename the mod, if it cannot.
    pub(crate) fn get_rename_restriction(&self) -> Option<&'static str> {
        if let EnableMode::Fixed { reason, .. } = self.enable_mode { Some(reason) } else { None }
    }
}
