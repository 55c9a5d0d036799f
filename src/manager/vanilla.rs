//! Playing without mods, through a temporary profile that names the profile to return to.
//!
//! The launching process holds a lock until the game ends. Any commit that finds the temporary profile active
//! and the lock free returns to the user's profile first, so a crash of either program loses nothing.

use std::fs::{self, File};
use std::path::PathBuf;

use crate::intents::profile::generate_unique_name;
use crate::model::GameSnapshot;
use crate::state::{Edit, Profile};
use crate::{Error, IoContext, Result};

/// Keeps the temporary profile active until it is dropped.
pub(super) struct VanillaLock {
    _file: File,
}

impl VanillaLock {
    fn get_path(snapshot: &GameSnapshot) -> PathBuf {
        snapshot.store.directory().join("vanilla-lock")
    }

    pub(super) fn acquire(snapshot: &GameSnapshot) -> Result<Self> {
        let path = Self::get_path(snapshot);
        let open_locked = || {
            fs::create_dir_all(snapshot.store.directory())?;
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            file.lock_shared().map(|()| Self { _file: file })
        };
        open_locked().with_path_context("lock", &path)
    }
}

/// Returns whether the temporary profile is active, and no process holds the [`VanillaLock`].
pub(super) fn is_restore_due(snapshot: &GameSnapshot) -> bool {
    let is_locked = |file: File| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    snapshot.get_profile().return_to.is_some()
        && !File::open(VanillaLock::get_path(snapshot)).is_ok_and(is_locked)
}

/// Fails if the temporary profile is active, because a change to it would be lost.
pub(super) fn refuse_while_active(snapshot: &GameSnapshot) -> Result<()> {
    match snapshot.get_profile().return_to {
        Some(_) => Err(Error::new_refused("The game is running without mods. Close it, then try again.")),
        None => Ok(()),
    }
}

/// Returns the edits that switch to a temporary profile with no mods and no mod directory.
pub(super) fn build_start_edits(snapshot: &GameSnapshot) -> [Edit; 2] {
    let previous_name = snapshot.profiles.name.clone();
    let mut profile = Profile { return_to: Some(previous_name.clone()), ..Profile::default() };
    for layer in snapshot.game.layers().iter().filter(|layer| !layer.is_locked()) {
        profile.set_enabled(
            &layer.id,
            Some(layer),
            !layer.is_read() && snapshot.get_profile().is_enabled(layer),
        );
    }
    for setting in snapshot.kind.iter_profile_settings().filter(|setting| !setting.view_only) {
        profile.play.settings.insert(setting.key.into(), setting.default.into());
    }
    let name = generate_unique_name(&snapshot.profiles, "Without mods");
    [
        Edit::Profile { name: name.clone(), before: None, after: Some(profile) },
        Edit::Activate { before: previous_name, after: name },
    ]
}

/// Returns the edits that return to the user's profile, or `None` if that is not due. See [`is_restore_due`].
pub(super) fn build_end_edits(snapshot: &GameSnapshot) -> Option<[Edit; 2]> {
    let profile = snapshot.get_profile();
    let name = snapshot.profiles.name.clone();
    let previous_name = profile.return_to.clone()?;
    is_restore_due(snapshot).then(|| {
        [
            Edit::Activate { before: name.clone(), after: previous_name },
            Edit::Profile { name, before: Some(profile.clone()), after: None },
        ]
    })
}
