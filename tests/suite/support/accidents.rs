//! Random accidents between the actions of a [`RandomSequence`]. No byte that Pakstack did not write may be
//! lost, no accident may block a change, and a reported success must be true.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use fastrand::Rng;
use pakstack::Progress;
use pakstack::deploy::Disk;
use pakstack::manager::{Action, CommitReport};
use pakstack::model::{GameConfig, GameSnapshot};
use pakstack::resolver::{EntryRef, LayerOrigin};

use super::order_fixture::read_winner_contents;
use super::random_sequence::{RandomSequence, is_refusal};
use super::{build_zip, open_game, read_file_tree};

/// The content and modification time of each file in a directory.
pub type DirectoryCopy = BTreeMap<PathBuf, (Vec<u8>, SystemTime)>;

/// Reads every file below `directory`, the store included.
pub fn copy_directory(directory: &Path) -> DirectoryCopy {
    let entries =
        walkdir::WalkDir::new(directory).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let read_file = |entry: walkdir::DirEntry| {
        let content = (fs::read(entry.path()).unwrap(), entry.metadata().unwrap().modified().unwrap());
        (entry.into_path(), content)
    };
    entries.map(read_file).collect()
}

/// Replaces `directory` with its earlier `copy`.
pub fn revert_directory(directory: &Path, copy: &DirectoryCopy) {
    fs::remove_dir_all(directory).ok();
    for path in copy.keys() {
        revert_file(path, copy);
    }
}

fn revert_file(path: &Path, copy: &DirectoryCopy) {
    let (content, modified) = &copy[path];
    pakstack::demo::write_file(path, content).unwrap();
    File::options().write(true).open(path).unwrap().set_modified(*modified).unwrap();
}

/// Sets or clears the write permission of `path`.
pub fn set_read_only(path: &Path, is_read_only: bool) {
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(path, permissions).unwrap();
}

/// Returns a disk whose operations all fail from the one at `operation_index` on.
pub fn create_crashing_disk(operation_index: usize) -> Disk {
    let counter = AtomicUsize::new(0);
    Disk::with_hook(move |_| {
        if counter.fetch_add(1, Relaxed) < operation_index {
            Ok(())
        } else {
            Err(std::io::Error::other("crash"))
        }
    })
}

fn read_stock_contents(snapshot: &GameSnapshot) -> BTreeMap<String, Vec<u8>> {
    let mut contents = BTreeMap::new();
    for (id, layer) in snapshot.content.iter_layers().filter(|(_, layer)| layer.origin == LayerOrigin::Stock)
    {
        for (entry, index) in layer.entries.iter().zip(0..) {
            let content = snapshot.read_entry(EntryRef { layer: id, index }, u64::MAX).unwrap();
            contents.insert(entry.get_key().to_string(), content);
        }
    }
    contents
}

struct AccidentRun<'a> {
    sequence: &'a RandomSequence<'a>,
    rng: Rng,
    store_directory: PathBuf,
    /// The content of each file that Pakstack did not write, and that no accident has destroyed.
    foreign_contents: Vec<Vec<u8>>,
    store_copies: Vec<DirectoryCopy>,
    /// Whether a restore can still return to the initial winners.
    is_reversible: bool,
}

/// Runs `step_count` accidents on the restored game of `sequence`, each followed by a random action.
pub fn run_accidents(sequence: &RandomSequence<'_>, seed: u64, step_count: usize) {
    let snapshot = open_game(sequence.config).snapshot;
    let initial_winners = read_winner_contents(&snapshot);
    let initial_stock = read_stock_contents(&snapshot);
    let files = sequence
        .config
        .roots
        .iter()
        .filter(|root| root.path.exists())
        .flat_map(|root| read_file_tree(&root.path));
    // An assets file is edited in place, so only the stock contents verify it.
    let files = files.filter(|(path, _)| path.extension().is_none_or(|extension| extension != "assets"));
    let mut run = AccidentRun {
        sequence,
        rng: Rng::with_seed(seed),
        store_directory: snapshot.store.directory().into(),
        foreign_contents: files.map(|(_, content)| content).collect(),
        store_copies: Vec::new(),
        is_reversible: true,
    };
    for step in 0..step_count {
        run.store_copies.push(copy_directory(&run.store_directory));
        // The accidents that lose information come last, so that the first restores can be verified exactly.
        run.run_step(1000 + step, step >= step_count / 3);
        if step % 6 == 5 {
            let report = run.commit_action(sequence.config, Action::Restore).unwrap();
            let snapshot = open_game(sequence.config).snapshot;
            if !report.is_incomplete {
                assert!(
                    read_stock_contents(&snapshot) == initial_stock,
                    "the stock files differ after {report:?}"
                );
                assert!(
                    !run.is_reversible || read_winner_contents(&snapshot) == initial_winners,
                    "{report:?}"
                );
                assert!(
                    snapshot.game.layers().iter().all(|layer| !layer.name.contains("pakstack-")),
                    "{report:?}"
                );
                (sequence.verify_deployment)(&open_game(sequence.config));
            }
            run.commit_action(sequence.config, Action::Undo);
        }
        assert!(run.list_lost_contents().is_empty(), "step {step} lost a file");
    }
}

impl AccidentRun<'_> {
    fn run_step(&mut self, step: usize, may_lose_information: bool) {
        let config = self.sequence.config;
        let Some(action) = self.sequence.generate_action(&open_game(config).snapshot, &mut self.rng, step)
        else {
            return;
        };
        let accident_index = self.rng.usize(..if may_lose_information { 9 } else { 3 });
        println!("step {step}: accident {accident_index}");
        match accident_index {
            0 => self.commit_while_read_only(action.clone()),
            1 => self.move_game_during_commit(action.clone()),
            3 | 4 => self.download_pak_again(step),
            5.. => self.damage_store(),
            _ => {}
        }
        self.commit_action(config, action);
        let report = self.commit_action(config, Action::Sync).unwrap();
        // A file that cannot be deployed has a note in every report.
        if report.notes.is_empty() {
            (self.sequence.verify_deployment)(&open_game(config));
        }
    }

    /// Returns `None` if `action` is refused, and panics on any other error.
    fn commit_action(&self, config: &GameConfig, action: Action) -> Option<CommitReport> {
        let result = open_game(config).commit_action(action, &Progress::default());
        println!("{:?}", result.as_ref().map(|report| (&report.summaries, &report.notes)));
        result.inspect_err(|error| assert!(is_refusal(error), "{error}")).ok()
    }

    fn list_lost_contents(&self) -> Vec<Vec<u8>> {
        let files: DirectoryCopy =
            self.sequence.config.roots.iter().flat_map(|root| copy_directory(&root.path)).collect();
        let is_lost = |content: &&Vec<u8>| !files.values().any(|(other, _)| other.starts_with(content));
        self.foreign_contents.iter().filter(is_lost).cloned().collect()
    }

    /// Commits `action` while one file or its directory is read-only. It may fail, but then changes nothing.
    fn commit_while_read_only(&mut self, action: Action) {
        let root = &self.sequence.config.roots[0].path;
        let before = read_file_tree(root);
        let Some(file) = self.rng.choice(before.keys()).map(|path| root.join(path)) else { return };
        let path = if self.rng.bool() { &file } else { file.parent().unwrap() };
        set_read_only(path, true);
        let result = open_game(self.sequence.config).commit_action(action, &Progress::default());
        assert!(result.is_ok() || read_file_tree(root) == before, "{result:?}");
        let paths = walkdir::WalkDir::new(root).into_iter().flatten().map(walkdir::DirEntry::into_path);
        for path in paths {
            set_read_only(&path, false);
        }
    }

    /// Interrupts `action`, then recovers with every root at another path.
    fn move_game_during_commit(&mut self, action: Action) {
        let config = self.sequence.config;
        let mut game = open_game(config);
        game.disk = create_crashing_disk(self.rng.usize(..60));
        game.commit_action(action, &Progress::default()).ok();
        let mut moved_config = config.clone();
        for root in moved_config.roots.iter_mut().filter(|root| root.path.exists()) {
            let moved_path = root.path.with_added_extension("moved");
            fs::rename(std::mem::replace(&mut root.path, moved_path), &root.path).unwrap();
        }
        self.commit_action(&moved_config, Action::Sync).unwrap();
        for (moved_root, root) in
            moved_config.roots.iter().zip(&config.roots).filter(|(root, _)| root.path.exists())
        {
            fs::rename(&moved_root.path, &root.path).unwrap();
        }
    }

    /// Writes another version of a pak that was disabled or removed, as a server's download does.
    fn download_pak_again(&mut self, step: usize) {
        let snapshot = open_game(self.sequence.config).snapshot;
        let directories =
            snapshot.game.layers().iter().filter(|layer| !layer.is_locked()).filter_map(|layer| {
                let extension = Path::new(&layer.name)
                    .extension()
                    .filter(|&extension| extension == "pk3" || extension == "pak")?;
                Some((layer.path.parent()?, extension))
            });
        let paths = directories.flat_map(|(directory, extension)| {
            ["a", "Zed", "_x", "pak9", "pak10", "zzzz"]
                .map(|stem| directory.join(stem).with_extension(extension))
        });
        let missing_paths: Vec<PathBuf> = paths.filter(|path| !path.exists()).collect();
        if let Some(path) = self.rng.choice(missing_paths) {
            let content =
                build_zip(&[(self.sequence.keys[0].as_str(), format!("echo loaded download {step}\n"))]);
            fs::write(path, &content).unwrap();
            self.foreign_contents.push(content);
            self.is_reversible = false;
        }
    }

    /// Deletes one file of the store, or reverts one file or the whole store to an earlier copy.
    fn damage_store(&mut self) {
        let copy = self.rng.choice(&self.store_copies).unwrap();
        let current_paths: Vec<PathBuf> = copy_directory(&self.store_directory).into_keys().collect();
        match (self.rng.u8(..5), self.rng.choice(copy.keys()), self.rng.choice(&current_paths)) {
            (0 | 1, _, Some(path)) => {
                println!("deleting {path:?}");
                fs::remove_file(path).unwrap();
            }
            (2 | 3, Some(path), _) => {
                println!("reverting {path:?}");
                revert_file(path, copy);
            }
            _ => revert_directory(&self.store_directory, copy),
        }
        let lost_contents = self.list_lost_contents();
        self.foreign_contents.retain(|content| !lost_contents.contains(content));
        self.is_reversible = false;
    }
}
