//! Tracks unsynced file operations, so that a simulated power failure can discard or tear them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pakstack::deploy::DiskOperation;

enum DirectoryChange {
    Created(PathBuf),
    Renamed { from: PathBuf, to: PathBuf },
    Removed(PathBuf, Vec<u8>, std::time::SystemTime),
    DirectoryRemoved(PathBuf),
}

#[derive(Default)]
pub struct UnsyncedChanges {
    /// Each change to a directory entry, with the directories that must be synced to make it durable.
    directory_changes: Vec<(DirectoryChange, Vec<PathBuf>)>,
    /// The content at the last sync of each file that has unsynced writes.
    synced_contents: BTreeMap<PathBuf, Vec<u8>>,
}

impl UnsyncedChanges {
    /// Records `operation`. Must be called before the operation executes.
    pub fn record_operation(&mut self, operation: DiskOperation<'_>) {
        let (change, paths) = match operation {
            DiskOperation::Write(path) => {
                self.synced_contents.entry(path.into()).or_insert_with(|| fs::read(path).unwrap_or_default());
                return;
            }
            DiskOperation::SyncFile(path) => {
                self.synced_contents.remove(path);
                return;
            }
            DiskOperation::SyncDirectory(directory) => {
                for (_, directories) in &mut self.directory_changes {
                    directories.retain(|other| other != directory);
                }
                self.directory_changes.retain(|(_, directories)| !directories.is_empty());
                return;
            }
            DiskOperation::Create(path) | DiskOperation::CreateDirectory(path) => {
                (DirectoryChange::Created(path.into()), vec![path])
            }
            DiskOperation::RemoveDirectory(path) => {
                (DirectoryChange::DirectoryRemoved(path.into()), vec![path])
            }
            DiskOperation::Remove(path) => {
                let Ok(bytes) = fs::read(path) else { return };
                (
                    DirectoryChange::Removed(
                        path.into(),
                        bytes,
                        path.metadata().unwrap().modified().unwrap(),
                    ),
                    vec![path],
                )
            }
            DiskOperation::Rename { from, to } => {
                if let Some(synced) = self.synced_contents.remove(from) {
                    self.synced_contents.insert(to.into(), synced);
                }
                (DirectoryChange::Renamed { from: from.into(), to: to.into() }, vec![from, to])
            }
        };
        self.directory_changes
            .push((change, paths.into_iter().filter_map(Path::parent).map(Path::to_path_buf).collect()));
    }

    /// Keeps, discards or tears each unsynced write at random.
    pub fn simulate_power_failure(self, rng: &mut fastrand::Rng) {
        for (path, synced) in self.synced_contents {
            let Ok(written) = fs::read(&path) else { continue };
            let tear_sectors = |rng: &mut fastrand::Rng| {
                let mut bytes = written.clone();
                for (index, sector) in bytes.chunks_mut(512).enumerate().filter(|_| rng.bool()) {
                    for (offset, byte) in sector.iter_mut().enumerate() {
                        *byte = synced.get(index * 512 + offset).copied().unwrap_or(0);
                    }
                }
                bytes
            };
            let bytes = match rng.u8(..4) {
                0 => continue,
                1 => synced.clone(),
                2 => written[..rng.usize(synced.len().min(written.len())..=written.len())].to_vec(),
                _ => tear_sectors(rng),
            };
            fs::write(path, bytes).unwrap();
        }
        for (change, _) in self.directory_changes.into_iter().rev().filter(|_| rng.bool()) {
            match change {
                DirectoryChange::Created(path) => {
                    drop(fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)))
                }
                // If the source path has been reused, the renamed file is lost.
                DirectoryChange::Renamed { from, to } if from.exists() => drop(fs::remove_file(to)),
                DirectoryChange::Renamed { from, to } => drop(fs::rename(to, from)),
                DirectoryChange::Removed(path, bytes, modified)
                    if !path.exists() && fs::write(&path, &bytes).is_ok() =>
                {
                    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
                }
                DirectoryChange::Removed(..) => {}
                DirectoryChange::DirectoryRemoved(path) => drop(fs::create_dir(path)),
            }
        }
    }
}
