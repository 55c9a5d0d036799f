//! The song library: unconverted copies of the user's songs, from which tracks are rendered.
//!
//! Each song is a directory in the store's library, named after the size and CRC of its audio file.

mod import;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use import::AddSongs;
pub(super) use import::import_songs;

use super::Shadowrun;
use super::roles::{TrackLabel, TrackRole};
use crate::deploy::DryRunOverlay;
use crate::formats::audio::{SongAnalysis, Sound};
use crate::formats::checksum::compute_size_and_crc;
use crate::model::{GameSnapshot, Intent};
use crate::state::versioned::{self, VersionedFile};
use crate::state::{ChangeBuilder, SongEdit, Store};
use crate::text::CountNoun;
use crate::{Error, IoContext, Result};

/// The word for the library's items.
pub(crate) const SONG_NOUN: CountNoun = CountNoun::new("song", "songs");
pub(super) const METADATA_FILE_NAME: &str = "song.ron";
const AUDIO_FILE_NAME: &str = "audio";
const COVER_FILE_NAME: &str = "cover.png";

/// The content of a library song's `song.ron`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SongMetadata {
    pub(crate) title: String,
    pub(crate) artist: Option<String>,
    /// The album, game, archive or directory that the song came from.
    pub(crate) collection: Option<String>,
    /// The name of the file that was added.
    pub(crate) file_name: String,
    /// The track that the song is in the Shadowrun game that it came from.
    pub(crate) track_name: Option<String>,
    pub(crate) has_cover: bool,
    pub(crate) analysis: SongAnalysis,
    /// The edit with which the song is assigned by default.
    pub(crate) edit: SongEdit,
}

impl VersionedFile for SongMetadata {
    const VERSION: u32 = 1;
}

impl SongMetadata {
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, versioned::to_text(path, self)?).with_path_context("write", path)
    }
}

/// One song of the library.
#[derive(Clone)]
pub(crate) struct LibrarySong {
    pub(crate) id: String,
    pub(crate) metadata: SongMetadata,
    /// The directory from which its files are read, which is a staged one until the song is committed.
    directory: PathBuf,
}

impl LibrarySong {
    /// Returns the unedited source.
    pub(crate) fn to_sound(&self) -> Sound {
        Sound::from_file(self.directory.join(AUDIO_FILE_NAME)).with_name(&self.metadata.file_name)
    }

    /// Returns the path of the cover thumbnail, if the song has one.
    pub(crate) fn get_cover_path(&self) -> Option<PathBuf> {
        self.metadata.has_cover.then(|| self.directory.join(COVER_FILE_NAME))
    }

    /// Returns the song's role in the Shadowrun game that it came from.
    pub(crate) fn get_role(&self) -> Option<TrackRole> {
        Some(TrackLabel::from_name(self.metadata.track_name.as_ref()?, "").role)
    }
}

pub(super) fn get_library_directory(data_directory: &Path) -> PathBuf {
    data_directory.join(Store::DIRECTORY_NAME).join(Store::LIBRARY_DIRECTORY)
}

/// Returns the id that the file at `path` has as a library song.
pub(crate) fn compute_song_id(path: &Path) -> Result<String> {
    compute_size_and_crc(path).map(|(size, crc)| format!("{crc:08x}{size:x}"))
}

/// Lists the songs by collection and file name. A damaged song is omitted, so adding it again repairs it.
pub(super) fn scan_library(data_directory: &Path, overlay: &DryRunOverlay) -> Result<Vec<LibrarySong>> {
    let mut songs = Vec::new();
    for entry in overlay.list_directory(&get_library_directory(data_directory))? {
        if let Ok(loaded) = versioned::load_file::<SongMetadata>(&entry.content_path.join(METADATA_FILE_NAME))
            && !loaded.value.title.is_empty()
            && entry.content_path.join(AUDIO_FILE_NAME).is_file()
        {
            let id = entry.get_name().to_string();
            songs.push(LibrarySong { id, metadata: loaded.value, directory: entry.content_path });
        }
    }
    songs.sort_by_cached_key(|LibrarySong { id, metadata, .. }| {
        (metadata.collection.clone(), metadata.file_name.to_lowercase(), id.clone())
    });
    Ok(songs)
}

impl Shadowrun {
    /// Returns the library's songs, sorted by collection.
    pub(crate) fn get_library(&self) -> &[LibrarySong] {
        &self.library
    }

    /// Returns the library song with `id`.
    pub(crate) fn get_library_song(&self, id: &str) -> Option<&LibrarySong> {
        self.library.iter().find(|song| song.id == id)
    }

    /// Finds a library song by its id, file name, title, or a part of its title that no other song has.
    pub(crate) fn find_library_song(&self, name: &str) -> Result<&LibrarySong> {
        let folded_name = name.to_lowercase();
        let predicates: [&dyn Fn(&LibrarySong) -> bool; 4] = [
            &|song| song.id == name,
            &|song| song.metadata.file_name.to_lowercase() == folded_name,
            &|song| {
                let stem = Path::new(&song.metadata.file_name).file_stem().unwrap_or_default();
                song.metadata.title.to_lowercase() == folded_name || stem.eq_ignore_ascii_case(name)
            },
            &|song| !name.is_empty() && song.metadata.title.to_lowercase().contains(&folded_name),
        ];
        for predicate in predicates {
            match self.library.iter().filter(|song| predicate(song)).collect::<Vec<_>>()[..] {
                [] => {}
                [song] => return Ok(song),
                [first, second, ..] => {
                    return Err(Error::new_refused(format!(
                        "Several songs match {name}. Use an id, such as {} for {} or {} for {}.",
                        first.id, first.metadata.file_name, second.id, second.metadata.file_name
                    )));
                }
            }
        }
        Err(Error::new_refused(format!("There is no song called {name} in My songs. Add it first.")))
    }

    /// Describes `song` by its role in another game, or by the tercile of its intensity in the library.
    pub(crate) fn describe_song_mood(&self, song: &LibrarySong) -> String {
        if let Some(role) = song.get_role().filter(|role| *role != TrackRole::Other) {
            return role.as_str().trim_suffix('s').to_lowercase();
        }
        let intensity = song.metadata.analysis.intensity;
        let rank = self.library.iter().filter(|other| other.metadata.analysis.intensity < intensity).count();
        ["calm", "medium", "intense"][((6 * rank + 3) / (2 * self.library.len().max(1))).min(2)].into()
    }
}

/// Removes songs from the library. The tracks that play them are unchanged.
pub struct RemoveSongs(pub Vec<String>);

impl Intent for RemoveSongs {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let mut songs = self.0.iter().map(|name| game.find_library_song(name)).collect::<Result<Vec<_>>>()?;
        songs.sort_by_key(|song| &song.id);
        songs.dedup_by_key(|song| &song.id);
        for song in &songs {
            change.move_to_store(&get_library_directory(&game.info.home_directory).join(&song.id))?;
        }
        change.set_label(format!("Removed {} from My songs", describe_songs(&songs)));
        Ok(())
    }
}

/// Returns the title of the only element of `songs`, or else their count.
fn describe_songs(songs: &[&LibrarySong]) -> String {
    match songs {
        [song] => song.metadata.title.clone(),
        _ => SONG_NOUN.format_count(songs.len()),
    }
}
