//! A `Disk` that fails at a chosen file operation.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use pakstack::deploy::Disk;

use super::power_failure::UnsyncedChanges;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// One operation fails.
    Error,
    /// The process terminates, so the operation and all later ones fail.
    Crash,
    /// A crash that also discards or tears unsynced writes.
    PowerFailure,
}

impl Fault {
    /// Yields every fault with every index in `0..=operation_count`. The last index follows the last
    /// operation.
    pub fn iter_fault_points(operation_count: usize) -> impl Iterator<Item = (Self, usize)> {
        let kinds = [Self::Error, Self::Crash, Self::PowerFailure].into_iter();
        kinds.flat_map(move |fault| (0..=operation_count).map(move |fault_index| (fault, fault_index)))
    }

    /// Calls `run_with_disk` with a disk that has this fault at operation `fault_index`. Returns its result
    /// and the number of attempted operations.
    pub fn inject_fault(
        self,
        fault_index: usize,
        rng: &mut fastrand::Rng,
        run_with_disk: impl FnOnce(Disk) -> bool,
    ) -> (bool, usize) {
        let counter = Arc::new(AtomicUsize::new(0));
        let unsynced = Arc::new(Mutex::new(UnsyncedChanges::default()));
        let hook_counter = counter.clone();
        let hook_changes = unsynced.clone();
        let succeeded = run_with_disk(Disk::with_hook(move |operation| {
            let index = hook_counter.fetch_add(1, Relaxed);
            if index == fault_index || (index > fault_index && self != Self::Error) {
                return Err(io::Error::other("injected fault"));
            }
            hook_changes.lock().unwrap().record_operation(operation);
            Ok(())
        }));
        if self == Self::PowerFailure {
            std::mem::take(&mut *unsynced.lock().unwrap()).simulate_power_failure(rng);
        }
        (succeeded, counter.load(Relaxed))
    }
}
