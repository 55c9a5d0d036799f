//! Converts panics to errors, so that a bug is reported and its transaction is rolled back.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

/// Runs `operation`, and returns an error with the panic's message if it panics. The panic hook still runs.
pub(super) fn catch_panic<T>(operation: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(operation)).unwrap_or_else(|payload| {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap_or("unknown cause");
        Err(Error::new_refused(format!("Pakstack had an internal error ({message}). Please report it.")))
    })
}
