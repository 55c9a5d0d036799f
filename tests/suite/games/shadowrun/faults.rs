//! Every kind of write to the two large files, stopped at every file operation.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use pakstack::Progress;
use pakstack::deploy::{Disk, DiskOperation, StoreLock};
use pakstack::manager::Action;

use super::fixture::{SONGS, ShadowrunFixture, build_enable_action, read_played_songs_in};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// One operation fails, and the program carries on.
    Error,
    /// The program dies, and the system writes out all that it was given.
    Kill,
    /// The power fails, and what was not synced is lost.
    Drop,
    /// The power fails, and what was not synced is half written.
    Tear,
}

/// Runs `work` on a disk that fails at operation `index`. Returns whether that operation was reached.
fn inject_fault(game: &ShadowrunFixture, fault: Fault, index: usize, work: impl FnOnce(Disk)) -> bool {
    let (count, data) = (Arc::new(AtomicUsize::new(0)), game.data.clone());
    let synced = [game.assets.clone(), game.ress.clone()].into_iter().zip(game.read_files());
    let synced = Arc::new(Mutex::new(synced.collect::<HashMap<PathBuf, Vec<u8>>>()));
    let (counter, durable) = (count.clone(), synced.clone());
    work(Disk::with_hook(move |op| {
        let number = counter.fetch_add(1, Relaxed);
        if number == index || (number > index && fault != Fault::Error) {
            return Err(io::Error::other("injected"));
        }
        if let DiskOperation::SyncFile(path) = op
            && let Some(bytes) = durable.lock().unwrap().get_mut(path)
        {
            assert!(
                read_played_songs_in(&data).iter().all(|song| SONGS.contains(song)),
                "unplayable at {op:?}"
            );
            *bytes = fs::read(path).unwrap();
        }
        Ok(())
    }));
    for (path, old) in synced.lock().unwrap().iter() {
        let mut new = fs::read(path).unwrap();
        match fault {
            Fault::Drop => new.clone_from(old),
            // A record lies within one sector, so only appended bytes can tear.
            Fault::Tear => new.iter_mut().skip(old.len()).step_by(3).for_each(|byte| *byte = 0),
            Fault::Error | Fault::Kill => {}
        }
        fs::write(path, new).unwrap();
    }
    game.list_played_indices();
    count.load(Relaxed) > index
}

/// `scenario` prepares a game and returns the action to interrupt.
fn assert_survives_faults(scenario: fn(&mut ShadowrunFixture) -> Action, faults: &[Fault], stride: usize) {
    let stage = || {
        let mut game = ShadowrunFixture::new();
        let action = scenario(&mut game);
        (game, action)
    };
    let (model, action) = stage();
    let (stock, old) = (ShadowrunFixture::new().read_files(), model.read_files());
    model.commit_action(action);
    let new = model.read_files();
    assert!(old != new);
    for (offset, &fault) in faults.iter().enumerate() {
        for index in (offset % stride..).step_by(stride) {
            let (game, action) = stage();
            let mut succeeded = false;
            let reached = inject_fault(&game, fault, index, |disk| {
                let mut open = game.open_game();
                open.disk = disk;
                succeeded = open.commit_action(action, &Progress::default()).is_ok();
            });
            // The recovery is interrupted too, one operation later each time, until it completes.
            let recover = |disk| drop(StoreLock::acquire(&game.data.join(".pakstack"), &disk));
            (0..).find(|&index| !inject_fault(&game, fault, index, recover));

            assert!(game.read_files() == *if succeeded { &new } else { &old }, "{fault:?} at {index}");
            assert!(game.commit_action(Action::Sync).operations.is_empty(), "{fault:?} at {index}");
            game.commit_action(Action::Restore);
            assert!(game.read_files() == stock, "{fault:?} at {index}");
            if !reached {
                println!("{fault:?}: {index} fault points");
                break;
            }
        }
    }
}

const SCENARIOS: [fn(&mut ShadowrunFixture) -> Action; 4] = [
    |game| game.build_ress_install_action("pack.resS", [3, 4, 5]),
    |game| {
        game.commit_action(game.build_ress_install_action("pack.resS", [3, 4, 5]));
        build_enable_action("pack", false)
    },
    |game| {
        game.commit_action(game.build_ress_install_action("pack.resS", [3, 4, 5]));
        Action::Restore
    },
    |game| {
        game.config = game.config.clone().with_setting("spare_mb", "0");
        game.commit_action(game.build_ress_install_action("pack.resS", [3, 4, 2]));
        game.build_replace_action(0, 6)
    },
];

#[test]
fn compaction_leaves_old_or_new_music_when_interrupted() {
    assert_survives_faults(SCENARIOS[3], &[Fault::Error, Fault::Kill, Fault::Drop, Fault::Tear], 9);
}

#[test]
#[ignore = "tries about a thousand fault points, which takes a minute"]
fn commit_survives_every_fault_at_every_operation() {
    for scenario in SCENARIOS {
        assert_survives_faults(scenario, &[Fault::Error, Fault::Kill, Fault::Drop, Fault::Tear], 1);
    }
}

#[test]
fn recovery_keeps_files_that_steam_wrote_after_crash() {
    let updated = ShadowrunFixture::new();
    updated.write_files(64, [0, 1, 3]);
    for index in (0..).step_by(3) {
        let game = ShadowrunFixture::new();
        let reached = inject_fault(&game, Fault::Kill, index, |disk| {
            let mut open = game.open_game();
            open.disk = disk;
            open.commit_action(game.build_replace_action(0, 8), &Progress::default()).ok();
        });
        game.write_files(64, [0, 1, 3]);
        game.commit_action(Action::Restore);
        assert!(game.read_files() == updated.read_files(), "killed at {index}");
        if !reached {
            break;
        }
    }
}
