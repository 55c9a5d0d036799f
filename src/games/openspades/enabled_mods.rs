//! ZeroSpades' `EnabledMods.txt`, which lists the enabled mods of `Mods`, the lowest first.
//!
//! The game's own screen edits the same file, so the file decides each mod's state and rank. A copy in the store
//! holds the text from before Pakstack's first change, which is the default order and the target of a restore.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bstr::{BStr, BString, ByteSlice};
use foldhash::{HashMap, HashSet};

use crate::deploy::{FileStamp, Plan, PlanOperation};
use crate::state::Store;
use crate::{Error, IoContext, Result};

pub(super) const FILE_NAME: &str = "EnabledMods.txt";
const BACKUP_FILE_NAME: &str = "EnabledMods.original.txt";
/// The size limit of the list, which is far more than the names of all mods that the game could load.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// One version of the list.
struct ListFile {
    path: PathBuf,
    /// `None` if the file does not exist.
    stamp: Option<FileStamp>,
    text: BString,
    /// The index of each name's last line.
    line_indices: HashMap<BString, usize>,
}

impl ListFile {
    fn read_file(path: PathBuf) -> Result<Self> {
        let stamp = FileStamp::from_path(&path);
        if stamp.is_some_and(|stamp| stamp.size > MAX_FILE_BYTES) {
            return Err(Error::new_invalid(
                &path,
                "it is over 1 MiB, so it is no list of mods. Move it away.",
            ));
        }
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            result => result.with_path_context("read", &path)?,
        };
        let line_indices = iter_names(&text).map(BString::from).zip(0..).collect();
        Ok(Self { path, stamp, text: text.into(), line_indices })
    }

    /// Returns the listed ones of `names`, the lowest first.
    fn list_enabled_names<'a>(&self, names: &HashSet<&'a BStr>) -> Vec<&'a BStr> {
        let mut names: Vec<&BStr> =
            names.iter().copied().filter(|name| self.line_indices.contains_key(*name)).collect();
        names.sort_by_key(|name| self.line_indices[*name]);
        names
    }
}

/// Iterates over the names in `text`. As in the game, only trailing carriage returns are trimmed.
fn iter_names(text: &[u8]) -> impl Iterator<Item = &BStr> {
    let lines = text.split_str("\n").map(|line| line.trim_end_with(|character| character == '\r'));
    lines.filter(|line| !line.is_empty()).map(ByteSlice::as_bstr)
}

/// The list as one scan found it.
pub(super) struct EnabledMods {
    current: ListFile,
    backup: ListFile,
}

impl EnabledMods {
    /// Reads the list in `user_directory`, and its backup.
    pub(super) fn read_list(user_directory: &Path) -> Result<Self> {
        Ok(Self {
            current: ListFile::read_file(user_directory.join(FILE_NAME))?,
            backup: ListFile::read_file(user_directory.join(Store::DIRECTORY_NAME).join(BACKUP_FILE_NAME))?,
        })
    }

    fn get_original(&self) -> &ListFile {
        if self.backup.stamp.is_some() { &self.backup } else { &self.current }
    }

    /// Finds the index of the mod `name` in the list.
    pub(super) fn find_index(&self, name: &BStr) -> Option<usize> {
        self.current.line_indices.get(name).copied()
    }

    /// Finds the index that the mod `name` had before Pakstack first changed the list.
    pub(super) fn find_original_index(&self, name: &BStr) -> Option<usize> {
        self.get_original().line_indices.get(name).copied()
    }

    /// Returns whether a line differs from `name` only by a byte-order mark, white space or letter case.
    pub(super) fn has_similar_line(&self, name: &BStr) -> bool {
        iter_names(&self.current.text)
            .any(|line| line.trim_prefix("\u{feff}".as_bytes()).trim().eq_ignore_ascii_case(name))
    }

    /// Plans the operations that make the list enable exactly `enabled_names`, the lowest first, among
    /// `known_names`. The lines of other names are kept, because their mods may return.
    pub(super) fn plan_update(&self, enabled_names: &[&BStr], known_names: &HashSet<&BStr>) -> Plan<'static> {
        let Self { current, backup } = self;
        if current.list_enabled_names(known_names) == enabled_names {
            return Vec::new();
        }
        let write_list =
            |text: Vec<u8>| PlanOperation::write_bytes(current.path.clone(), current.stamp, text);
        if let Some(backup_stamp) = backup.stamp
            && backup.list_enabled_names(known_names) == enabled_names
        {
            // An empty backup records that there was no list.
            let restore_operation = match current.stamp {
                Some(stamp) if backup.text.is_empty() => {
                    PlanOperation::Delete { path: current.path.clone(), stamp }
                }
                _ => write_list(backup.text.to_vec()),
            };
            return vec![
                restore_operation,
                PlanOperation::Delete { path: backup.path.clone(), stamp: backup_stamp },
            ];
        }

        let mut remaining_names = enabled_names.iter().copied();
        let update_line = |name| if known_names.contains(name) { remaining_names.next() } else { Some(name) };
        let mut names: Vec<&BStr> = iter_names(&current.text).filter_map(update_line).collect();
        names.extend(remaining_names);
        let text = names.iter().flat_map(|name| name.iter().chain(b"\n")).copied().collect();
        let mut plan = vec![write_list(text)];
        if backup.stamp.is_none() {
            plan.push(PlanOperation::write_bytes(backup.path.clone(), None, current.text.clone()));
        }
        plan
    }

    /// Iterates over the names in the current list.
    pub(super) fn iter_listed_names(&self) -> impl Iterator<Item = &BStr> {
        iter_names(&self.current.text)
    }
}
