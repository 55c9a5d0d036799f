//! Applies plans atomically: after an error or a power failure, either all of them take effect or none does.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

use super::cross_device::{copy_with_metadata, plan_directory_move};
use super::disk::is_same_device;
use super::journal::{self, DirtyDirectories, Journal, JournalRecord};
use super::journal_header::JournalHeader;
use super::renames::{RenameBatch, RenameOperation, RenamePrecondition};
use super::{ContentWriter, Disk, FileStamp, Plan, PlanOperation, in_place};
use crate::{Error, IoContext, Result};

/// How often, and at what interval, a held lock is tried again. Most transactions end within that time.
const LOCK_RETRY_COUNT: usize = 25;
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// Returns whether `store_directory` has a running transaction, or an interrupted one that the next
/// [`StoreLock`] will recover.
pub(crate) fn has_pending_journal(store_directory: &Path) -> bool {
    journal::get_journal_path(store_directory).exists()
}

/// The exclusive lock for writing to one game. The operating system releases it if the process dies.
pub struct StoreLock {
    store_directory: PathBuf,
    journal_header: JournalHeader,
    disk: Disk,
    /// Whether acquiring the lock recovered an interrupted transaction.
    pub(crate) recovered: bool,
    file: File,
}

impl Drop for StoreLock {
    /// Unlocks explicitly, because a child process shares the descriptor between `fork` and `exec`.
    fn drop(&mut self) {
        self.file.unlock().ok();
    }
}

impl StoreLock {
    /// Locks `store_directory`, creating it if necessary, and recovers any interrupted transaction.
    pub fn acquire(store_directory: &Path, disk: &Disk) -> Result<Self> {
        Self::acquire_with_roots(store_directory, &[], disk)
    }

    /// Like [`Self::acquire`], for a game with these `roots` as (role, path). The journal is relative to them,
    /// so that it can be recovered after the game has moved.
    pub(crate) fn acquire_with_roots(
        store_directory: &Path,
        roots: &[(String, PathBuf)],
        disk: &Disk,
    ) -> Result<Self> {
        if !store_directory.is_dir() {
            fs::create_dir_all(store_directory).with_path_context("create", store_directory)?;
            store_directory.parent().map_or(Ok(()), |parent| disk.sync_directory(parent))?;
        }
        let path = store_directory.join("lock");
        let file = File::options()
            .append(true)
            .create(true)
            .read(true)
            .open(&path)
            .with_path_context("write", &path)?;
        let mut lock_result = file.try_lock();
        for _ in 0..LOCK_RETRY_COUNT {
            if matches!(lock_result, Err(TryLockError::WouldBlock)) {
                std::thread::sleep(LOCK_RETRY_INTERVAL);
                lock_result = file.try_lock();
            }
        }
        match lock_result {
            Err(TryLockError::WouldBlock) => {
                return Err(Error::Locked {
                    path: store_directory.parent().unwrap_or(store_directory).into(),
                });
            }
            locked => locked.map_err(io::Error::from).with_path_context("lock", &path)?,
        }
        // The previous holder may have removed the store, and a lock on a deleted file excludes nobody.
        let is_current =
            || io::Result::Ok(Handle::from_file(file.try_clone()?)? == Handle::from_path(&path)?);
        if !path.exists() || !is_current().with_path_context("lock", &path)? {
            return Self::acquire_with_roots(store_directory, roots, disk);
        }
        let journal_header = JournalHeader::new(store_directory, roots);
        let recovered = journal::recover_journal(disk, store_directory, &journal_header)?;
        Ok(Self {
            store_directory: store_directory.into(),
            journal_header,
            disk: disk.clone(),
            recovered,
            file,
        })
    }

    /// Releases the lock, and removes the store if it contains only the lock file.
    pub fn remove_empty_store(self) {
        if fs::read_dir(&self.store_directory).is_ok_and(|entries| entries.count() == 1) {
            fs::remove_file(self.store_directory.join("lock"))
                .and_then(|()| fs::remove_dir(&self.store_directory))
                .ok();
        }
    }

    /// Runs `action`. The plans that it applies are committed if it succeeds, and rolled back otherwise.
    pub fn run_transaction<T>(&self, action: impl FnOnce(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
        let mut transaction = Transaction { lock: self, journal: None };
        let result = action(&mut transaction).and_then(|value| transaction.commit().map(|()| value));
        match (result, transaction.journal) {
            (Err(error), Some(journal)) => {
                match journal::finalize_journal(&self.disk, &self.store_directory, &journal.lines) {
                    Ok(()) => Err(error),
                    Err(rollback_error) => Err(Error::new_refused(format!(
                        "{error} Putting things back failed too: {rollback_error} Nothing is lost; the next change or sync puts them back."
                    ))),
                }
            }
            (result, _) => result,
        }
    }
}

/// An open transaction, created by [`StoreLock::run_transaction`].
///
/// Each plan takes effect when it is applied, so a later plan can depend on an earlier one. Replaced files
/// are kept as backups until the commit, and the journal records how to restore them.
pub struct Transaction<'l> {
    lock: &'l StoreLock,
    journal: Option<Journal>,
}

/// An operation that the journal can roll back. Each [`PlanOperation`] is lowered to these.
enum PrimitiveOperation<'a> {
    Rename(RenameOperation),
    InPlace { edit: in_place::SpliceEdit<'a>, tail_backup_path: PathBuf },
}

/// The lowered form of one plan.
#[derive(Default)]
struct OperationBatch<'a> {
    /// The temporary path, target path and content of each new file.
    new_files: Vec<(PathBuf, PathBuf, ContentWriter<'a>)>,
    primitives: Vec<PrimitiveOperation<'a>>,
    cleanup_records: Vec<JournalRecord>,
    /// The directories that the plan prunes. No temporary file may be created in them.
    pruned_directories: HashSet<PathBuf>,
}

impl OperationBatch<'_> {
    fn push_rename(&mut self, from: PathBuf, to: PathBuf, condition: RenamePrecondition) {
        self.primitives.push(PrimitiveOperation::Rename(RenameOperation { from, to, condition }));
    }

    /// Returns the current path of the file that the queued renames will move to `path`.
    fn find_rename_source<'p>(&'p self, path: &'p Path) -> &'p Path {
        self.primitives.iter().rev().fold(path, |path, primitive| match primitive {
            PrimitiveOperation::Rename(RenameOperation { from, to, .. }) if to == path => from,
            _ => path,
        })
    }
}

impl Transaction<'_> {
    /// Journals and applies the operations of `plan`.
    pub fn apply_plan(&mut self, plan: Plan<'_>) -> Result<()> {
        let mut operations = Plan::new();
        for operation in plan {
            if let PlanOperation::Move { from, to } = &operation
                && !from.is_file()
                && !is_same_device(from, to)
            {
                // An earlier operation may create the source, which must exist before it can be listed.
                self.apply_operations(std::mem::take(&mut operations))?;
                if from.is_dir() {
                    self.apply_operations(plan_directory_move(from, to)?)?;
                    continue;
                }
            }
            operations.push(operation);
        }
        self.apply_operations(operations)
    }

    fn apply_operations(&mut self, plan: Plan<'_>) -> Result<()> {
        let pruned_directories = plan.iter().filter_map(|operation| {
            if let PlanOperation::Prune { directory } = operation { Some(directory.clone()) } else { None }
        });
        let mut batch =
            OperationBatch { pruned_directories: pruned_directories.collect(), ..OperationBatch::default() };
        for operation in plan {
            self.lower_operation(operation, &mut batch)?;
        }
        let mut records: Vec<_> =
            batch.new_files.iter().map(|(path, ..)| JournalRecord::TemporaryFile(path.clone())).collect();
        records.extend(batch.cleanup_records);
        self.append_records(&records)?;
        self.write_new_files(batch.new_files)?;

        let mut renames = Vec::new();
        for primitive in batch.primitives {
            match primitive {
                PrimitiveOperation::Rename(rename) => renames.push(rename),
                PrimitiveOperation::InPlace { edit, tail_backup_path } => {
                    self.apply_renames(std::mem::take(&mut renames))?;
                    self.append_records(&[JournalRecord::InPlace(edit.prepare_undo(tail_backup_path)?)])?;
                    edit.apply_splice(&self.lock.disk)?;
                }
            }
        }
        self.apply_renames(renames)
    }

    /// Syncs the file or directory `staged_path`, which was written outside a plan, so that a plan can move
    /// it.
    pub(crate) fn sync_staged_path(&mut self, staged_path: &Path) -> Result<()> {
        for entry in walkdir::WalkDir::new(staged_path).contents_first(true) {
            let entry = entry.map_err(io::Error::from).with_path_context("read", staged_path)?;
            if entry.file_type().is_dir() {
                self.lock.disk.sync_directory(entry.path())?;
            } else {
                // Windows syncs only a file that is open for writing.
                let file = File::options().read(true).write(cfg!(windows)).open(entry.path());
                self.lock.disk.sync_file(entry.path(), &file.with_path_context("write", entry.path())?)?;
            }
        }
        staged_path
            .ancestors()
            .skip(1)
            .take(2)
            .try_for_each(|directory| self.lock.disk.sync_directory(directory))
    }

    fn commit(&mut self) -> Result<()> {
        if self.journal.is_some() {
            self.append_records(&[JournalRecord::Commit])?;
        }
        if let Some(Journal { lines, .. }) = self.journal.take() {
            // The commit is durable. If cleanup fails, the journal remains and the next lock repeats it.
            journal::finalize_journal(&self.lock.disk, &self.lock.store_directory, &lines).ok();
        }
        Ok(())
    }

    fn lower_operation<'a>(
        &self,
        operation: PlanOperation<'a>,
        batch: &mut OperationBatch<'a>,
    ) -> Result<()> {
        match operation {
            PlanOperation::Move { from, to } if is_same_device(&from, &to) => {
                batch.push_rename(from, to, RenamePrecondition::Exists)
            }
            PlanOperation::Move { from, to } => {
                let source = batch.find_rename_source(&from).to_path_buf();
                let stamp = FileStamp::from_path(&source)
                    .ok_or_else(|| Error::ChangedOnDisk { path: from.clone() })?;
                let content = Box::new(move |file: &mut File| {
                    copy_with_metadata(&source, file).with_path_context("copy", &source)
                });
                self.lower_operation(PlanOperation::Write { path: to, replaces: None, content }, batch)?;
                self.lower_operation(PlanOperation::Delete { path: from, stamp }, batch)?;
            }
            PlanOperation::Write { path, replaces, content } => {
                if let Some(stamp) = replaces {
                    self.lower_operation(PlanOperation::Delete { path: path.clone(), stamp }, batch)?;
                }
                let temporary_path = self.generate_temporary_path(&path, "new", batch);
                batch.new_files.push((temporary_path.clone(), path.clone(), content));
                batch.push_rename(temporary_path, path, RenamePrecondition::Exists);
            }
            PlanOperation::Delete { path, stamp } => {
                let backup_path = self.generate_temporary_path(&path, "old", batch);
                batch.cleanup_records.push(JournalRecord::BackupFile(backup_path.clone()));
                batch.push_rename(path, backup_path, RenamePrecondition::MatchesStamp(stamp));
            }
            PlanOperation::Prune { directory } => {
                // The rename frees the directory's name immediately, for a later plan.
                let backup_path = self.generate_temporary_path(&directory, "old", batch);
                batch.cleanup_records.push(JournalRecord::Prune(backup_path.clone()));
                batch.push_rename(directory, backup_path, RenamePrecondition::Empty);
            }
            PlanOperation::InPlace(edit) => {
                // The truncated bytes are copied to a backup file, so that a rollback can restore them.
                let tail_backup_path = self.generate_temporary_path(&edit.splice.data_path, "old", batch);
                if let Some(content) = edit.build_tail_backup_writer() {
                    batch.new_files.push((tail_backup_path.clone(), edit.splice.data_path.clone(), content));
                    batch.cleanup_records.push(JournalRecord::BackupFile(tail_backup_path.clone()));
                }
                batch.primitives.push(PrimitiveOperation::InPlace { edit, tail_backup_path });
            }
        }
        Ok(())
    }

    /// Returns an unused path on the device of `target`: in the store if possible, where the game does not
    /// look, and otherwise beside `target`.
    fn generate_temporary_path(&self, target: &Path, extension: &str, batch: &OperationBatch<'_>) -> PathBuf {
        let name = format!(".pakstack-{:016x}.{extension}", fastrand::u64(..));
        let store_path = self.lock.store_directory.join(&name);
        match target
            .ancestors()
            .skip(1)
            .find(|directory| directory.is_dir() && !batch.pruned_directories.contains(*directory))
        {
            Some(directory) if !is_same_device(target, &store_path) => directory.join(name),
            _ => store_path,
        }
    }

    fn write_new_files(&self, files: Vec<(PathBuf, PathBuf, ContentWriter<'_>)>) -> Result<()> {
        let disk = &self.lock.disk;
        let mut directories = DirtyDirectories::default();
        for (temporary_path, target, content) in files {
            let mut file = disk.create_file(&temporary_path).with_path_context("write", &target)?;
            disk.write_file(&temporary_path, || content(&mut file))?;
            disk.sync_file(&temporary_path, &file)?;
            directories.mark_dirty(&temporary_path);
        }
        directories.sync_all(disk)
    }

    fn apply_renames(&mut self, renames: Vec<RenameOperation>) -> Result<()> {
        let mut rename_batch = RenameBatch::default();
        for rename in renames {
            if rename_batch.needs_flush_before(&rename) {
                self.apply_rename_batch(std::mem::take(&mut rename_batch))?;
            }
            rename_batch.add_rename(rename)?;
        }
        self.apply_rename_batch(rename_batch)
    }

    fn apply_rename_batch(&mut self, rename_batch: RenameBatch) -> Result<()> {
        self.append_records(&rename_batch.records)?;
        rename_batch.apply_renames(&self.lock.disk)
    }

    fn append_records(&mut self, records: &[JournalRecord]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let StoreLock { disk, store_directory, journal_header, .. } = self.lock;
        let journal = match &mut self.journal {
            Some(journal) => journal,
            None => {
                journal::recover_journal(disk, store_directory, journal_header)?;
                self.journal.insert(Journal::create(disk, store_directory, journal_header.clone())?)
            }
        };
        journal.append_records(disk, records)
    }
}
