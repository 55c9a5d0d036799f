//! Open games: commits, history, launching and background work. Both front ends build on this module.

mod action;
pub mod bisect;
mod commit;
mod download_check;
mod executor;
mod findings;
mod history;
pub mod launch;
mod open_game;
mod panic;
mod pending;
mod restore;
mod restore_preview;
mod restored_profile;
pub mod running;
pub(crate) mod runs;
mod session;
mod settings;
pub(crate) mod timeline;
mod vanilla;
mod watch;
mod worker;

pub use action::{Action, CommitReport};
pub(crate) use commit::RunningGameEvent;
pub use findings::{FixFindings, IgnoreFindings};
pub use open_game::{GameHistory, OpenGame};
pub(crate) use restore_preview::RestorePreview;
pub use session::GameSession;
pub use session::SessionMessage;
pub use settings::{GameLibrary, identify_game};
pub(crate) use worker::SessionStatus;
