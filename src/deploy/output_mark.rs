//! A checksum in the modification time of a generated file.
//!
//! It identifies the file as Pakstack's output when the manifest is missing or stale, and changes no byte of
//! the content. An edit, a download, and a file system with coarse times all drop it.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::time::{Duration, UNIX_EPOCH};

use super::FileStamp;

/// The seconds of a marked time: 1990 to 1994, before any supported game.
const MARKED_SECONDS: Range<u64> = 631_152_000..788_918_400;
/// The time resolution of NTFS, in nanoseconds.
const TIME_RESOLUTION: u32 = 100;

/// What a generated file's path held before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputMark {
    /// No file.
    Added,
    /// A file of the game.
    Replacement,
}

impl OutputMark {
    /// Marks the complete `file`. `name` binds the mark to one path, so that a copy elsewhere has none.
    pub(crate) fn write_to_file(self, file: &File, name: &[u8]) -> io::Result<()> {
        let seconds = fastrand::u64(MARKED_SECONDS);
        file.set_modified(UNIX_EPOCH + self.compute_time(seconds, file.metadata()?.len(), name))
    }

    /// Returns the mark of the file `name` that has `stamp`.
    pub(crate) fn from_stamp(stamp: FileStamp, name: &[u8]) -> Option<Self> {
        let time = Duration::from_nanos(stamp.modified);
        if !MARKED_SECONDS.contains(&time.as_secs()) {
            return None;
        }
        let marks = [Self::Added, Self::Replacement];
        marks.into_iter().find(|mark| mark.compute_time(time.as_secs(), stamp.size, name) == time)
    }

    fn compute_time(self, seconds: u64, size: u64, name: &[u8]) -> Duration {
        let checksum = crc32fast::hash(&[&seconds.to_le_bytes(), &size.to_le_bytes(), name].concat());
        // The fraction is never zero, which is the value of every coarse time.
        let tick_count = checksum % 4_999_999 * 2 + 1 + self as u32;
        Duration::new(seconds, tick_count * TIME_RESOLUTION)
    }
}
