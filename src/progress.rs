//! Progress reporting and cancellation for long operations.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Result};

/// The progress and cancellation flag of one job. The job updates it, and a front end displays and cancels
/// it. Clones share their state.
#[derive(Clone, Default)]
pub struct Progress(Arc<ProgressState>);

#[derive(Default)]
struct ProgressState {
    label: Mutex<String>,
    completed: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

/// The values of a [`Progress`] at one moment.
pub struct ProgressSnapshot {
    /// The description of the current stage.
    pub label: String,
    /// The number of completed units.
    pub(crate) completed: u64,
    /// The number of units in the stage, or zero if that is unknown.
    pub(crate) total: u64,
}

impl Progress {
    /// Starts a stage of `total` units.
    pub(crate) fn begin_stage(&self, label: impl Into<String>, total: u64) {
        self.set_label(label);
        self.0.completed.store(0, Relaxed);
        self.0.total.store(total, Relaxed);
    }

    /// Changes the label of the stage without resetting its count.
    pub(crate) fn set_label(&self, label: impl Into<String>) {
        *self.0.label.lock().unwrap_or_else(PoisonError::into_inner) = label.into();
    }

    /// Adds `units` to the completed count. Returns [`Error::Cancelled`] after [`Self::cancel`].
    pub(crate) fn advance(&self, units: u64) -> Result<()> {
        self.0.completed.fetch_add(units, Relaxed);
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Makes every later [`Self::advance`] fail.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Returns whether [`Self::cancel`] has been called.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// Returns the current values.
    pub fn get_snapshot(&self) -> ProgressSnapshot {
        ProgressSnapshot {
            label: self.0.label.lock().unwrap_or_else(PoisonError::into_inner).clone(),
            completed: self.0.completed.load(Relaxed),
            total: self.0.total.load(Relaxed),
        }
    }
}
