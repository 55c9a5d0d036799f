//! The stored form of an installed pack: a directory of numbered files and their index.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::song::Song;
use crate::formats::checksum::compute_crc;
use crate::state::versioned::{self, VersionedFile};
use crate::state::{Conversion, SongDetails, Store};
use crate::{IoContext, Result};

pub(crate) const INDEX_FILE_NAME: &str = "pack.ron";

pub(crate) fn get_packs_directory(data_directory: &Path) -> PathBuf {
    data_directory.join(Store::DIRECTORY_NAME).join("mods")
}

pub(crate) fn get_numbered_path(pack_directory: &Path, number: usize) -> PathBuf {
    pack_directory.join(number.to_string())
}

/// The content of a pack's `pack.ron`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PackIndex {
    /// The name of the download.
    pub(crate) name: String,
    /// The assigned songs, by track name.
    pub(crate) songs: BTreeMap<String, SongRecord>,
    /// The download path of each song that matched no track, by file number. These files are not converted.
    pub(crate) unassigned: BTreeMap<usize, String>,
}

impl VersionedFile for PackIndex {
    const VERSION: u32 = 2;
}

/// The byte range of one song in a numbered file, with the other fields of its [`Song`].
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SongRecord {
    #[serde(rename = "file")]
    pub(crate) file_number: usize,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) crc: u32,
    pub(crate) source: Option<String>,
    pub(crate) note: Option<String>,
    /// `None` in an index of version 1.
    #[serde(default)]
    pub(crate) details: Option<SongDetails>,
}

impl SongRecord {
    /// Creates the record of a song that is the whole file at `path`, to be stored as `file_number`.
    pub(crate) fn from_file(
        path: &Path,
        file_number: usize,
        source: Option<String>,
        Conversion { note, song: details }: Conversion,
    ) -> Result<Self> {
        let size = path.metadata().with_path_context("read", path)?.len();
        let crc = std::fs::File::open(path).and_then(compute_crc).with_path_context("read", path)?;
        Ok(Self { file_number, offset: 0, size, crc, source, note, details })
    }

    pub(crate) fn to_song(&self, pack_directory: &Path) -> Song {
        let range = self.offset..self.offset.saturating_add(self.size);
        let song = Song::new(&get_numbered_path(pack_directory, self.file_number), range, Some(self.crc));
        song.with_provenance(self.source.clone(), self.note.clone(), self.details.clone())
    }
}

impl PackIndex {
    /// Reads the index in `pack_directory`. Returns `None` if it, or a file that it lists, is missing or
    /// corrupt.
    pub(crate) fn read(pack_directory: &Path) -> Option<Self> {
        let index: Self = versioned::load_file(&pack_directory.join(INDEX_FILE_NAME)).ok()?.value;
        let is_complete = |song: Song| song.file.metadata().is_ok_and(|file| file.len() >= song.range.end);
        (!index.name.is_empty()
            && index.songs.values().all(|record| is_complete(record.to_song(pack_directory))))
        .then_some(index)
    }

    pub(crate) fn write_index(&self, path: &Path) -> Result<()> {
        std::fs::write(path, versioned::to_text(path, self)?).with_path_context("write", path)
    }

    pub(crate) fn find_unused_number(&self) -> usize {
        let used_numbers =
            self.songs.values().map(|record| record.file_number).chain(self.unassigned.keys().copied());
        used_numbers.max().map_or(0, |last| last.saturating_add(1))
    }
}
