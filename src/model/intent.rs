//! A user's request, independent of the front end that made it.

use super::GameSnapshot;
use crate::Result;
use crate::state::ChangeBuilder;

/// A request to change a game, such as enabling a mod or installing a download.
///
/// The window, the command line and the fixes of findings all submit intents. An intent never writes to the
/// game: it reads a snapshot and records reversible edits, which the manager commits in one transaction.
/// Every intent therefore gets undo and dry runs without further code.
pub trait Intent: Send + Sync {
    /// Records in `change` the edits that satisfy the request. No edits means that nothing has to change.
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()>;

    /// Returns whether [`Self::build_change`] does no I/O, so that the window can apply it in the same frame.
    fn is_instant(&self) -> bool {
        false
    }
}

impl<F: Fn(&GameSnapshot, &mut ChangeBuilder) -> Result<()> + Send + Sync> Intent for F {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        self(snapshot, change)
    }
}
