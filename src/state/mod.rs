//! The user's choices for one game, and the history that undoes them.
//!
//! The state is saved in `.pakstack/` by the transaction that changes the game, so the two stay consistent.

mod annotation;
pub mod bisect;
mod change_builder;
mod compaction;
mod conversion;
pub(crate) mod disabled_name;
mod download_record;
mod edit;
mod install_outcome;
mod profile;
mod provenance;
mod retention;
mod store;
pub(crate) mod versioned;

use serde::{Deserialize, Serialize};

pub use annotation::Annotation;
pub(crate) use annotation::{Annotations, ModFingerprint};
pub use change_builder::ChangeBuilder;
pub(crate) use change_builder::StagedPath;
pub use conversion::{Conversion, SongDetails, SongEdit};
pub use download_record::{DownloadRecords, ModRecord, StoredAttachments, StoredDownload};
pub use edit::Relocation;
pub use edit::{Edit, HistoryStep};
pub use install_outcome::*;
pub use profile::Replacement;
pub use profile::{OrderOverride, OrderPosition, PlayOptions, Profile, Profiles};
pub use provenance::{Provenance, RestoreRecord};
pub(crate) use retention::StoreUsage;
pub use retention::compute_digest;
pub(crate) use store::RootedPath;
pub use store::Store;

use versioned::VersionedFile;

/// The content of a game's `state.ron`.
///
/// It holds everything that a scan cannot derive from the game's files: the profiles, the origins of moved
/// files, the undo history and any bisection.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GameState {
    /// Every profile, the active one included.
    pub(crate) profiles: Profiles,
    /// The origins of the files that Pakstack has moved.
    #[serde(rename = "ledger")]
    pub provenance: Provenance,
    /// The steps that can be undone, oldest first.
    pub(crate) undo: Vec<HistoryStep>,
    /// The steps that can be redone, most recently undone last.
    pub(crate) redo: Vec<HistoryStep>,
    /// The bisection that is in progress, or that ended with no change since.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "search")]
    pub(crate) bisect: Option<bisect::BisectState>,
}

impl VersionedFile for GameState {
    /// Version 2 adds fields and variants that a reader of version 1 would drop. Each new field has a default,
    /// so version 1 loads unchanged, and the next save writes it as version 2.
    const VERSION: u32 = 2;
    const RECOVER_IF_MISSING: bool = true;
}
