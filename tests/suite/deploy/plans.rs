//! Plans with dependent operations, with a fault at each file operation and at each recovery operation.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pakstack::deploy::{Disk, FileStamp, Plan, PlanOperation, StoreLock};
use tempfile::TempDir;

use super::fault_injection::Fault;

/// Two temporary directories. `home/` contains the store, and on Linux `away/` is on another file system.
struct DriveFixture([TempDir; 2]);

impl DriveFixture {
    fn from_files(files: &[&str]) -> Self {
        // Syncs are much faster on tmpfs.
        let home = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new());
        let drives = Self([home.unwrap(), TempDir::new().unwrap()]);
        for name in files {
            pakstack::demo::write_file(&drives.resolve_path(name), name).unwrap();
        }
        drives
    }

    fn resolve_path(&self, name: &str) -> PathBuf {
        self.0[usize::from(name.starts_with("away"))].path().join(name)
    }

    fn build_move(&self, from: &str, to: &str) -> PlanOperation<'static> {
        PlanOperation::Move { from: self.resolve_path(from), to: self.resolve_path(to) }
    }

    fn build_delete(&self, name: &str) -> PlanOperation<'static> {
        PlanOperation::Delete {
            path: self.resolve_path(name),
            stamp: FileStamp::from_path(&self.resolve_path(name)).unwrap(),
        }
    }

    fn build_prune(&self, name: &str) -> PlanOperation<'static> {
        PlanOperation::Prune { directory: self.resolve_path(name) }
    }

    fn acquire_lock(&self, disk: &Disk) -> pakstack::Result<StoreLock> {
        StoreLock::acquire(&self.resolve_path("home/.pakstack"), disk)
    }

    fn apply_plans(&self, build_plans: PlanFactory, disk: &Disk) -> bool {
        let run_transaction = |lock: StoreLock| {
            lock.run_transaction(|transaction| {
                build_plans(self).into_iter().try_for_each(|plan| transaction.apply_plan(plan))
            })
        };
        self.acquire_lock(disk).and_then(run_transaction).is_ok()
    }

    /// Maps each directory and file, including temporary ones, to its content, which is a file's initial
    /// path.
    fn read_entries(&self) -> BTreeMap<PathBuf, String> {
        let list_drive_entries = |drive: &TempDir| {
            let entries = walkdir::WalkDir::new(drive).min_depth(2).into_iter().map(Result::unwrap);
            let describe_entry = |path: &Path| {
                (path.strip_prefix(drive).unwrap().into(), fs::read_to_string(path).unwrap_or_default())
            };
            entries.map(|entry| describe_entry(entry.path())).collect::<Vec<(PathBuf, String)>>()
        };
        let is_lock = |path: &Path| Path::new("home/.pakstack/lock").starts_with(path);
        self.0.iter().flat_map(list_drive_entries).filter(|(path, _)| !is_lock(path)).collect()
    }
}

type PlanFactory = fn(&DriveFixture) -> Vec<Plan<'static>>;

/// Asserts that the plans apply completely or not at all at every fault point. `expected_entries` lists each
/// path and its content after success; a directory's content is empty.
fn assert_atomic_under_faults(files: &[&str], build_plans: PlanFactory, expected_entries: &[(&str, &str)]) {
    let drives = DriveFixture::from_files(files);
    let mut rng = fastrand::Rng::with_seed(4);
    let old_entries = drives.read_entries();
    let (_, operation_count) =
        Fault::Error.inject_fault(usize::MAX, &mut rng, |disk| drives.apply_plans(build_plans, &disk));
    let new_entries = drives.read_entries();
    assert_eq!(
        new_entries,
        expected_entries.iter().map(|&(name, content)| (name.into(), content.into())).collect()
    );

    for (fault, fault_index) in Fault::iter_fault_points(operation_count) {
        for recovery_fault_index in 0.. {
            let drives = DriveFixture::from_files(files);
            let (succeeded, _) =
                fault.inject_fault(fault_index, &mut rng, |disk| drives.apply_plans(build_plans, &disk));
            let (_, recovery_operation_count) =
                fault.inject_fault(recovery_fault_index, &mut rng, |disk| drives.acquire_lock(&disk).is_ok());
            drives.acquire_lock(&Disk::default()).unwrap();
            let actual_entries = drives.read_entries();
            assert!(
                actual_entries == new_entries || (actual_entries == old_entries && !succeeded),
                "{fault:?} at {fault_index}, then at {recovery_fault_index}: {actual_entries:?}"
            );
            if recovery_fault_index >= recovery_operation_count {
                break;
            }
        }
    }
}

#[test]
fn transaction_is_atomic_when_later_plan_reuses_pruned_directory_name() {
    assert_atomic_under_faults(
        &["home/out/deep/made", "home/parked/own"],
        |drives| {
            let removal_plan = vec![
                drives.build_delete("home/out/deep/made"),
                drives.build_prune("home/out/deep"),
                drives.build_prune("home/out"),
            ];
            vec![
                removal_plan,
                vec![drives.build_prune("home/parked"), drives.build_move("home/parked", "home/out")],
            ]
        },
        &[("home/out", ""), ("home/out/own", "home/parked/own")],
    );
}

#[test]
fn transaction_is_atomic_when_directory_replaces_previous_version() {
    assert_atomic_under_faults(
        &["home/mod/old", "home/staged/new"],
        |drives| {
            let swap_plan = vec![
                drives.build_move("home/mod", "home/kept"),
                drives.build_move("home/arrived", "home/mod"),
            ];
            vec![vec![drives.build_move("home/staged", "home/arrived")], swap_plan]
        },
        &[
            ("home/kept", ""),
            ("home/kept/old", "home/mod/old"),
            ("home/mod", ""),
            ("home/mod/new", "home/staged/new"),
        ],
    );
}

#[test]
fn transaction_is_atomic_when_file_moves_across_drives_via_intermediate_name() {
    assert_atomic_under_faults(
        &["away/mods/a"],
        |drives| {
            vec![vec![
                drives.build_move("away/mods/a", "away/b"),
                drives.build_move("away/b", "home/mods/a"),
                drives.build_prune("away/mods"),
            ]]
        },
        &[("home/mods", ""), ("home/mods/a", "away/mods/a")],
    );
}

#[test]
fn lock_stays_exclusive_when_previous_holder_removes_store() {
    let drives = DriveFixture::from_files(&[]);
    let first = drives.acquire_lock(&Disk::default()).unwrap();
    std::thread::scope(|scope| {
        let second = scope.spawn(|| drives.acquire_lock(&Disk::default()));
        std::thread::sleep(std::time::Duration::from_millis(50));
        first.remove_empty_store();
        // Under heavy load, the second acquisition may time out.
        let second = second.join().unwrap();
        assert!(second.is_err() || drives.acquire_lock(&Disk::default()).is_err());
    });
}

#[cfg(unix)]
#[test]
fn lock_stays_exclusive_when_lock_file_is_recreated() {
    let drives = DriveFixture::from_files(&[]);
    let first = drives.acquire_lock(&Disk::default()).unwrap();
    std::thread::scope(|scope| {
        let second = scope.spawn(|| drives.acquire_lock(&Disk::default()));
        std::thread::sleep(std::time::Duration::from_millis(50));
        fs::remove_file(drives.resolve_path("home/.pakstack/lock")).unwrap();
        let third = drives.acquire_lock(&Disk::default());
        drop(first);
        assert!(second.join().unwrap().is_err() || third.is_err());
    });
}

#[cfg(target_os = "linux")]
#[test]
fn cross_drive_move_preserves_file_metadata_and_moves_directory() {
    use std::os::unix::fs::PermissionsExt;

    let drives = DriveFixture::from_files(&["home/mods/a"]);
    let from = drives.resolve_path("home/mods/a");
    let to = drives.resolve_path("away/a");
    assert!(drives.apply_plans(
        |drives| vec![vec![
            drives.build_move("home/mods", "away/mods"),
            drives.build_move("away/mods", "home/moved")
        ]],
        &Disk::default()
    ));
    assert!(!drives.resolve_path("home/mods").exists() && !drives.resolve_path("away/mods").exists());
    fs::rename(drives.resolve_path("home/moved"), drives.resolve_path("home/mods")).unwrap();

    fs::set_permissions(&from, fs::Permissions::from_mode(0o750)).unwrap();
    fs::File::open(&from)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30))
        .unwrap();
    let stamp = FileStamp::from_path(&from);
    assert!(
        drives.apply_plans(|drives| vec![vec![drives.build_move("home/mods/a", "away/a")]], &Disk::default())
    );
    assert_eq!((FileStamp::from_path(&from), FileStamp::from_path(&to)), (None, stamp));
    assert_eq!(to.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}
