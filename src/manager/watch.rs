//! Detects external changes to a game's directories.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{Config, DebounceEventResult, DebouncedEventBatch, Debouncer, new_debouncer_opt};

const DEBOUNCE_TIMEOUT: Duration = Duration::from_millis(200);

/// A watched path, its mode and its creation time. A watch follows the inode, so a recreated directory needs
/// a new one.
type WatchTarget = (PathBuf, RecursiveMode, Option<SystemTime>);

/// Calls a callback, debounced, when files change in a set of directories.
pub(super) struct DirectoryWatcher {
    debouncer: notify::Result<Debouncer<RecommendedWatcher>>,
    targets: Vec<WatchTarget>,
    filter: Arc<Mutex<PathFilter>>,
    /// Whether a watch has failed, so that every target must be watched again.
    has_failed: Arc<AtomicBool>,
}

#[derive(Default)]
struct PathFilter {
    directories: Vec<PathBuf>,
    /// The nearest existing ancestors of the missing `directories`. Most events in them are unrelated.
    fallback_ancestors: Vec<PathBuf>,
}

impl PathFilter {
    fn matches_path(&self, path: &Path) -> bool {
        let is_in_fallback_ancestor =
            self.fallback_ancestors.iter().any(|directory| path.parent() == Some(directory));
        let is_related = |directory: &PathBuf| directory.starts_with(path) || path.starts_with(directory);
        !is_ignored_path(path) && (!is_in_fallback_ancestor || self.directories.iter().any(is_related))
    }
}

impl DirectoryWatcher {
    pub(crate) fn new(on_change: impl Fn() + Send + 'static) -> Self {
        // The mask excludes access events, through which each scan would trigger the next.
        let notify_config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let config = Config::default().with_timeout(DEBOUNCE_TIMEOUT).with_notify_config(notify_config);
        let filter = Arc::<Mutex<PathFilter>>::default();
        let shared_filter = filter.clone();
        let matches_path = move |path: &Path| {
            shared_filter.lock().unwrap_or_else(PoisonError::into_inner).matches_path(path)
        };
        let has_failed = Arc::<AtomicBool>::default();
        let shared_has_failed = has_failed.clone();
        let debouncer = new_debouncer_opt(config, move |batch: DebounceEventResult| match batch {
            Ok(DebouncedEventBatch::Events(events))
                if !events.iter().any(|event| matches_path(&event.path)) => {}
            batch => {
                shared_has_failed.fetch_or(batch.is_err(), Relaxed);
                on_change();
            }
        });
        Self { debouncer, targets: Vec::new(), filter, has_failed }
    }

    /// Replaces the watched set with `directories`. Returns a warning for the user if a watch fails; the
    /// next call then tries again.
    pub(crate) fn watch_directories(&mut self, directories: &[PathBuf]) -> Option<String> {
        let format_message = |error: &notify::Error| {
            format!(
                "The game's folders cannot be watched ({error}), so changes made outside take a few seconds to appear."
            )
        };
        let watcher = match &mut self.debouncer {
            Ok(debouncer) => debouncer.watcher(),
            Err(error) => return Some(format_message(error)),
        };
        // For a missing directory, watch its nearest existing ancestor.
        let find_watch_target = |directory: &PathBuf| {
            let existing = directory.ancestors().find(|directory| directory.is_dir())?;
            Some((
                existing.into(),
                if existing == directory { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive },
                existing.metadata().and_then(|metadata| metadata.created()).ok(),
            ))
        };
        let mut targets: Vec<WatchTarget> = directories.iter().filter_map(find_watch_target).collect();
        // A recursive watch follows only the links that exist when it is added.
        let links = directories.iter().flat_map(|directory| list_directory_links(directory));
        targets.extend(links.filter_map(|link| find_watch_target(&link)));
        let fallback_ancestors = targets.iter().filter(|&&(_, mode, _)| mode == RecursiveMode::NonRecursive);
        let fallback_ancestors = fallback_ancestors.map(|(directory, ..)| directory.clone()).collect();
        *self.filter.lock().unwrap_or_else(PoisonError::into_inner) =
            PathFilter { directories: directories.to_vec(), fallback_ancestors };
        // A second watch on a directory replaces the first, so the recursive ones must come last.
        targets.sort_by_key(|&(_, mode, _)| mode == RecursiveMode::Recursive);
        let has_failed = self.has_failed.swap(false, Relaxed);
        if targets == self.targets && !has_failed {
            return None;
        }
        for (directory, ..) in std::mem::replace(&mut self.targets, targets) {
            // This fails for a deleted directory, which has no watch any more.
            watcher.unwatch(&directory).ok();
        }
        let mut warning = None;
        for (directory, mode, _) in &self.targets {
            if let Err(error) = watcher.watch(directory, *mode) {
                warning.get_or_insert_with(|| format_message(&error));
            }
        }
        self.has_failed.fetch_or(warning.is_some(), Relaxed);
        warning
    }
}

/// Lists the links to directories in `directory` and in its subdirectories, where mods are.
fn list_directory_links(directory: &Path) -> Vec<PathBuf> {
    let entries =
        walkdir::WalkDir::new(directory).min_depth(1).max_depth(2).follow_links(true).into_iter().flatten();
    let links = entries.filter(|entry| entry.path_is_symlink() && entry.file_type().is_dir());
    links.map(walkdir::DirEntry::into_path).collect()
}

/// Returns whether `path` is the lock file or a log, whose changes never affect a scan.
fn is_ignored_path(path: &Path) -> bool {
    path.ends_with(".pakstack/lock") || path.extension().is_some_and(|extension| extension == "log")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_path_rejects_sibling_when_ancestor_is_watched() {
        let filter = PathFilter {
            directories: vec!["/home/.game/base".into()],
            fallback_ancestors: vec!["/home".into()],
        };
        assert!(filter.matches_path(Path::new("/home/.game")));
        assert!(filter.matches_path(Path::new("/home/.game/base/a.pk3")));
        assert!(!filter.matches_path(Path::new("/home/notes.txt")));
        assert!(!filter.matches_path(Path::new("/home/.game/base/console.log")));
    }
}
