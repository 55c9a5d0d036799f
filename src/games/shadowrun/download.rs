//! Lists and classifies the files of a download, which is a song, a resS, a directory or an archive.

use std::path::{Path, PathBuf};

use super::library::compute_song_id;
use super::{Shadowrun, detect, names};
use crate::Result;
use crate::formats::audio::{Sound, SoundDecoder};
use crate::formats::download::{Download, DownloadEntry, DownloadFormat};
use crate::state::ChangeBuilder;
use crate::text::get_file_name;

/// The extensions of songs, including those in formats that are refused by name.
const SONG_EXTENSIONS: [&str; 13] =
    ["aac", "aif", "aiff", "ape", "flac", "m4a", "mp3", "oga", "ogg", "opus", "wav", "wma", "wv"];
/// The extensions of the files that accompany songs. Probing might find false MP3 packets in them.
const NON_SONG_EXTENSIONS: [&str; 7] = ["cue", "jpeg", "jpg", "log", "m3u", "pdf", "png"];

fn get_extension(name: &str) -> String {
    name.rsplit('.').next().unwrap_or_default().to_lowercase()
}

/// One file of a download.
pub(super) struct DownloadFile {
    pub(super) path: PathBuf,
    /// The path that messages show.
    pub(super) display_path: PathBuf,
    pub(super) name: String,
}

impl DownloadFile {
    fn from_path(download: &Path) -> Self {
        Self { path: download.into(), display_path: download.into(), name: get_file_name(download) }
    }

    pub(super) fn to_sound(&self) -> Sound {
        Sound::from_file(&self.path).with_name(&self.display_path)
    }

    pub(super) fn get_extension(&self) -> String {
        get_extension(&self.name)
    }

    /// Returns whether the file decodes or has a song's extension, so that a corrupt song is refused, not
    /// skipped.
    pub(super) fn is_song(&self) -> bool {
        let extension = self.get_extension();
        SONG_EXTENSIONS.contains(&extension.as_str())
            || !NON_SONG_EXTENSIONS.contains(&extension.as_str())
                && SoundDecoder::open(&self.to_sound()).is_ok()
    }

    pub(super) fn is_ress(&self) -> bool {
        self.get_extension() == "ress" || self.count_ogg_streams() > 1
    }

    fn count_ogg_streams(&self) -> usize {
        self.to_sound().list_ogg_streams().ok().and_then(Result::ok).map_or(0, |streams| streams.len())
    }
}

/// Lists the files of `download` by path. An archive is unpacked into a temporary directory of `change`.
pub(super) fn list_download_files(download: &Path, change: &mut ChangeBuilder) -> Result<Vec<DownloadFile>> {
    let Some(format) = DownloadFormat::detect_format(download)? else {
        let file = DownloadFile::from_path(download);
        if download.is_file() && (file.is_song() || file.get_extension() == "ress") {
            return Ok(vec![file]);
        }
        // Opening fails with an error that names the actual file type.
        return Download::open(download).map(|_| Vec::new());
    };
    let listing = Download::open(download)?;
    let mut entries: Vec<_> = listing.entries().iter().collect();
    entries.sort_by_key(|entry| &entry.path);
    let paths = match format {
        DownloadFormat::Directory => entries.iter().map(|entry| download.join(&entry.path)).collect(),
        _ => listing.materialize_entries(&entries, &change.allocate_temporary_path()?, &change.progress)?,
    };
    let create_file = |(entry, path): (&&DownloadEntry, PathBuf)| DownloadFile {
        path,
        display_path: download.join(&entry.path),
        name: entry.path.clone(),
    };
    Ok(entries.iter().zip(paths).map(create_file).collect())
}

/// What a dropped path contains.
pub(crate) enum DownloadKind {
    /// One song, with the id that it has in the library.
    Song(String),
    /// Music that was made for this game's tracks, which is installed as a mod.
    Pack,
    /// Any other songs, which are added to the library.
    Collection,
}

impl Shadowrun {
    /// Classifies `path`. A directory or archive is a pack if it has a resS, or if at least half of its songs
    /// are named after tracks.
    pub(crate) fn classify_download(&self, path: &Path) -> DownloadKind {
        if detect::find_source_game(path).is_some() {
            return DownloadKind::Collection;
        }
        let is_pack = if let Ok(download) = Download::open(path) {
            let mut songs: Vec<&str> = download.entries().iter().map(|entry| entry.path.as_str()).collect();
            let has_ress = songs.iter().any(|name| get_extension(name) == "ress");
            songs.retain(|name| SONG_EXTENSIONS.contains(&get_extension(name).as_str()));
            let match_count = names::match_songs(&self.list_track_names(), &songs).iter().flatten().count();
            has_ress || 2 * match_count >= songs.len()
        } else {
            let file = DownloadFile::from_path(path);
            if !file.is_ress() {
                return compute_song_id(path).map_or(DownloadKind::Collection, DownloadKind::Song);
            }
            names::match_tracks_by_position(self.get_tracks(), file.count_ogg_streams()).is_some()
        };
        if is_pack { DownloadKind::Pack } else { DownloadKind::Collection }
    }
}
