//! Exports the winning songs as an installable pack.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;

use super::song::Song;
use super::{Shadowrun, TRACK_NOUN};
use crate::formats::audio::rewrite_vorbis_headers;
use crate::formats::download::find_portability_error;
use crate::model::GameSnapshot;
use crate::resolver::LayerOrigin;
use crate::{Error, IoContext, Progress, Result};

#[derive(Clone, Copy, PartialEq)]
enum ExportFormat {
    /// The songs in record order, without gaps: one Ogg file, or the resS that Shadow-Tune reads.
    Concatenated,
    /// Ogg files that are named after their tracks.
    Zip,
    /// The same files as in a zip.
    Directory,
}

/// The songs that an export contains.
#[derive(Clone, Debug, PartialEq)]
pub enum ExportScope {
    /// What the game plays: every track in a resS, and otherwise the replaced tracks.
    Playing,
    /// The original of every track.
    Originals,
    /// The song that this track plays.
    Track(String),
    /// The original of this track.
    OriginalTrack(String),
}

/// A validated export that is not written yet.
pub struct SoundtrackExport<'a> {
    output_path: &'a Path,
    format: ExportFormat,
    songs: Vec<(String, Song)>,
}

impl<'a> SoundtrackExport<'a> {
    /// Prepares an export of `scope` to `output_path`, whose extension selects the format: `.resS`, `.zip`,
    /// `.ogg` for one track, or otherwise a directory. Fails if the path exists and is not an empty directory.
    pub fn new(snapshot: &GameSnapshot, scope: &ExportScope, output_path: &'a Path) -> Result<Self> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        if output_path.symlink_metadata().is_ok()
            && !output_path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
        {
            return Err(Error::AlreadyExists { path: output_path.into() });
        }
        let only_index = match scope {
            ExportScope::Track(name) | ExportScope::OriginalTrack(name) => Some(game.find_track(name)?),
            ExportScope::Playing | ExportScope::Originals => None,
        };
        let extension = output_path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match (extension.as_str(), only_index) {
            ("ress", None) | ("ogg", Some(_)) => ExportFormat::Concatenated,
            ("ress", Some(_)) => {
                return Err(Error::new_invalid(
                    output_path,
                    "a .resS holds every track. Use a name that ends in .ogg.",
                ));
            }
            ("ogg", None) => {
                return Err(Error::new_invalid(
                    output_path,
                    "an .ogg holds one track. Choose a track, or another name.",
                ));
            }
            ("zip", _) => ExportFormat::Zip,
            _ => ExportFormat::Directory,
        };
        let mut songs = Vec::new();
        for (track_index, track) in game.get_tracks().iter().enumerate() {
            let (layer, song) = game.get_winning_song(snapshot, track_index)?;
            let is_included = match scope {
                ExportScope::Playing => {
                    format == ExportFormat::Concatenated || layer.origin != LayerOrigin::Stock
                }
                _ => only_index.is_none_or(|index| index == track_index),
            };
            if is_included {
                let is_original = matches!(scope, ExportScope::Originals | ExportScope::OriginalTrack(_));
                let song = if is_original { game.get_original_song(track_index).clone() } else { song };
                songs.push((build_file_name(&track.name), song));
            }
        }
        if songs.is_empty() {
            return Err(Error::new_refused(
                "No track is replaced, so there are no songs to export. A name that ends in .resS exports the whole soundtrack.",
            ));
        }
        Ok(Self { output_path, format, songs })
    }

    /// Returns the message that reports a finished export.
    pub(crate) fn format_summary(&self) -> String {
        format!("Exported {} to {}", TRACK_NOUN.format_count(self.songs.len()), self.output_path.display())
    }

    /// Writes the pack to a temporary path and renames it, so that a failure leaves no partial output.
    pub fn write(&self, progress: &Progress) -> Result<()> {
        let output_path = self.output_path;
        progress.begin_stage("Exporting", self.songs.iter().map(|(_, song)| song.get_size()).sum());
        let parent = output_path.parent().filter(|parent| parent != &Path::new("")).unwrap_or(Path::new("."));
        let temporary_directory = fs::create_dir_all(parent)
            .and_then(|()| tempfile::tempdir_in(parent))
            .with_path_context("write", output_path)?;
        let temporary_path = temporary_directory.path().join("pack");
        let create_file = |path: &Path| File::create(path).with_path_context("write", output_path);
        match self.format {
            ExportFormat::Concatenated => {
                let mut file = create_file(&temporary_path)?;
                for (_, song) in &self.songs {
                    write_titled_song(song, &mut file, output_path, progress)?;
                }
            }
            ExportFormat::Zip => {
                let mut zip = zip::ZipWriter::new(create_file(&temporary_path)?);
                let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
                for (name, song) in &self.songs {
                    zip.start_file(name, options)
                        .map_err(io::Error::from)
                        .with_path_context("write", output_path)?;
                    write_titled_song(song, &mut zip, output_path, progress)?;
                }
                zip.finish().map_err(io::Error::from).with_path_context("write", output_path)?;
            }
            ExportFormat::Directory => {
                fs::create_dir(&temporary_path).with_path_context("write", output_path)?;
                for (name, song) in &self.songs {
                    write_titled_song(
                        song,
                        &mut create_file(&temporary_path.join(name))?,
                        output_path,
                        progress,
                    )?;
                }
            }
        }
        if output_path.is_dir() {
            fs::remove_dir(output_path).with_path_context("write", output_path)?;
        }
        if output_path.symlink_metadata().is_ok() {
            return Err(Error::AlreadyExists { path: output_path.into() });
        }
        fs::rename(temporary_path, output_path).with_path_context("write", output_path)
    }
}

/// Copies `song` to `writer`. An untagged stream gets the song's title, which its new file name would lose.
fn write_titled_song(
    song: &Song,
    writer: &mut dyn Write,
    output_path: &Path,
    progress: &Progress,
) -> Result<()> {
    let Some(title) = song.get_title().filter(|_| song.to_sound().read_title().is_none()) else {
        return song.copy_to(writer, output_path, progress).map(drop);
    };
    let mut stream = Vec::new();
    song.copy_to(&mut stream, output_path, progress)?;
    let stream = rewrite_vorbis_headers(&stream, 1.0, Some(&title)).unwrap_or(stream);
    writer.write_all(&stream).with_path_context("write", output_path)
}

/// Returns a portable file name for `track_name`. Matching ignores punctuation, so it still matches the
/// track.
fn build_file_name(track_name: &str) -> String {
    let name = format!("{track_name}.ogg");
    match find_portability_error(&name) {
        None => name,
        Some(_) => {
            format!("_{}.ogg", track_name.replace(|character: char| !character.is_alphanumeric(), "_"))
        }
    }
}
