//! Background threads and caches for work that does I/O or takes longer than a frame.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use eframe::egui::{Context, Id};

use crate::Progress;

/// One job on its own thread. Dropping the task cancels the job.
///
/// A job that panics has no result. Its message is queued in the egui context, from which the window takes it
/// with [`take_panic_messages`].
pub(crate) struct BackgroundTask<T> {
    /// The progress that the job reports.
    pub(crate) progress: Progress,
    receiver: Receiver<T>,
}

impl<T: Send + 'static> BackgroundTask<T> {
    /// Starts `job`, and repaints `context` when it ends.
    pub(crate) fn spawn(context: &Context, job: impl FnOnce(&Progress) -> T + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let progress = Progress::default();
        let job_progress = progress.clone();
        let context = context.clone();
        std::thread::spawn(move || {
            let needs_repaint = match panic::catch_unwind(AssertUnwindSafe(|| job(&job_progress))) {
                Ok(result) => sender.send(result).is_ok(),
                Err(payload) => {
                    queue_panic_message(&context, &*payload);
                    true
                }
            };
            // Disconnects before the repaint, so that the next frame sees that the job has ended.
            drop(sender);
            if needs_repaint {
                context.request_repaint();
            }
        });
        Self { progress, receiver }
    }

    /// Returns the result of the task in `slot`, once. Empties `slot` when the job has returned or panicked.
    pub(crate) fn take_result(slot: &mut Option<Self>) -> Option<T> {
        match slot.as_ref()?.receiver.try_recv() {
            Err(TryRecvError::Empty) => None,
            result => {
                *slot = None;
                result.ok()
            }
        }
    }
}

impl<T> Drop for BackgroundTask<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// The messages of panicked jobs that the window has not shown yet.
#[derive(Clone, Default)]
struct PanicMessages(Vec<String>);

fn queue_panic_message(context: &Context, payload: &(dyn Any + Send)) {
    let formatted_cause = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted_cause.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
    let message = format!("A background task failed because of a bug in Pakstack: {cause}");
    context.data_mut(|data| data.get_temp_mut_or_default::<PanicMessages>(Id::NULL).0.push(message));
}

/// Returns one message for each job of `context` that has panicked since the previous call.
pub(crate) fn take_panic_messages(context: &Context) -> Vec<String> {
    context.data_mut(|data| data.remove_temp::<PanicMessages>(Id::NULL)).unwrap_or_default().0
}

/// A value that is computed in the background, and again whenever its key changes.
pub(crate) struct AsyncValue<K, T> {
    requested_key: Option<K>,
    task: Option<BackgroundTask<T>>,
    value: Option<T>,
    /// Incremented whenever the value changes.
    pub(crate) generation: u64,
}

impl<K, T> Default for AsyncValue<K, T> {
    fn default() -> Self {
        Self { requested_key: None, task: None, value: None, generation: 0 }
    }
}

impl<K: PartialEq, T: Send + 'static> AsyncValue<K, T> {
    /// Requests the value for `key`, and polls its task. Calls `create_job` only if `key` has changed. If the
    /// job panics, there is no value until `key` changes again.
    pub(crate) fn request_value<J>(
        &mut self,
        context: &Context,
        key: K,
        create_job: impl FnOnce() -> J,
    ) -> &mut Self
    where
        J: FnOnce(&Progress) -> T + Send + 'static,
    {
        if self.requested_key.as_ref() != Some(&key) {
            self.requested_key = Some(key);
            self.task = Some(BackgroundTask::spawn(context, create_job()));
        } else if self.task.is_some() {
            let result = BackgroundTask::take_result(&mut self.task);
            if self.task.is_none() {
                self.value = result;
                self.generation += 1;
            }
        }
        self
    }

    /// Returns the value for the most recently requested key, if it is ready.
    pub(crate) fn get_current(&self) -> Option<&T> {
        if self.task.is_some() { None } else { self.value.as_ref() }
    }

    /// Returns the newest value, even while the next one is computed, so that a view does not flicker.
    pub(crate) fn get_latest_value(&self) -> Option<&T> {
        self.value.as_ref()
    }

    /// Returns the progress of the running job.
    pub(crate) fn get_progress(&self) -> Option<&Progress> {
        self.task.as_ref().map(|task| &task.progress)
    }

    /// Returns whether the job for the most recently requested key panicked.
    pub(crate) fn has_failed(&self) -> bool {
        self.requested_key.is_some() && self.task.is_none() && self.value.is_none()
    }
}

/// A value that is computed on the calling thread, and cached until its key changes.
pub(crate) struct MemoizedValue<K, T>(Option<(K, T)>);

impl<K, T> Default for MemoizedValue<K, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, T> MemoizedValue<K, T> {
    /// Returns the value for `key`. Calls `compute` only if `key` differs from the cached key.
    pub(crate) fn get_or_compute(&mut self, key: K, compute: impl FnOnce() -> T) -> &T {
        self.0.take_if(|(cached_key, _)| *cached_key != key);
        &self.0.get_or_insert_with(|| (key, compute())).1
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    fn wait_until(mut condition: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !condition() {
            assert!(Instant::now() < deadline, "timeout while waiting for the background task");
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn take_result_empties_slot_and_queues_message_when_job_panics() {
        let context = Context::default();
        let mut slot = Some(BackgroundTask::spawn(&context, |_| assert_eq!(1, 2, "injected fault")));
        wait_until(|| {
            assert_eq!(BackgroundTask::take_result(&mut slot), None);
            slot.is_none()
        });
        let messages = take_panic_messages(&context);
        assert_eq!(messages.len(), 1);
        assert!(messages[0].contains("injected fault"), "{messages:?}");
        assert!(take_panic_messages(&context).is_empty());
    }

    #[test]
    fn request_value_discards_stale_value_when_job_panics() {
        let context = Context::default();
        let mut quotient = AsyncValue::default();
        let mut request_quotient = |divisor: u32| {
            wait_until(|| {
                let create_job = || move |_: &Progress| 6 / divisor;
                quotient.request_value(&context, divisor, create_job).get_progress().is_none()
            });
            (quotient.get_latest_value().copied(), quotient.has_failed())
        };
        assert_eq!(request_quotient(2), (Some(3), false));
        assert_eq!(request_quotient(0), (None, true));
        assert_eq!(request_quotient(3), (Some(2), false));
    }

    #[test]
    fn get_or_compute_reuses_value_when_key_is_unchanged() {
        let mut value = MemoizedValue::default();
        assert_eq!(*value.get_or_compute(1, || "first"), "first");
        assert_eq!(*value.get_or_compute(1, || "second"), "first");
        assert_eq!(*value.get_or_compute(2, || "third"), "third");
    }
}
