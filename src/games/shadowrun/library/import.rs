//! Copies songs into the library from files, directories, archives, resS files and other Shadowrun games.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat};
use rayon::prelude::*;

use super::{
    AUDIO_FILE_NAME, COVER_FILE_NAME, LibrarySong, METADATA_FILE_NAME, SONG_NOUN, SongMetadata,
    compute_song_id, describe_songs, get_library_directory,
};
use crate::deploy::write_with_background_sync;
use crate::formats::audio::{CONVERSION_STEPS, SongAnalysis, Sound, SoundDecoder};
use crate::formats::picture::PictureFormat;
use crate::games::shadowrun::download::{DownloadFile, list_download_files};
use crate::games::shadowrun::originals::{BACKUP_EXTENSIONS, OriginalSongs};
use crate::games::shadowrun::roles::{self, TrackLabel};
use crate::games::shadowrun::song::verify_single_song;
use crate::games::shadowrun::soundtrack::SoundtrackScan;
use crate::games::shadowrun::{Shadowrun, Song, detect, names};
use crate::model::{GameSnapshot, Intent};
use crate::state::{ChangeBuilder, SongEdit};
use crate::text::get_file_name;
use crate::{Error, IoContext, Progress, Result};

/// The width and height of a stored cover, in pixels.
const COVER_SIZE: u32 = 96;
/// The stems of the pictures that serve as the cover of the songs beside them.
const COVER_STEMS: [&str; 3] = ["cover", "folder", "front"];

/// Adds the songs at each path to the library. A song that cannot be read is reported and skipped.
pub struct AddSongs(pub Vec<PathBuf>);

impl Intent for AddSongs {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let songs = import_songs(game, &self.0, change)?;
        let (known_songs, new_songs): (Vec<_>, Vec<_>) =
            songs.iter().partition(|song| game.get_library_song(&song.id).is_some());
        if !known_songs.is_empty() && songs.len() > 1 {
            change.notes.push(format!("Already in My songs: {}.", describe_songs(&known_songs)));
        }
        change.set_label(format!("Added {} to My songs", describe_songs(&new_songs)));
        Ok(())
    }
}

/// A song that is not in the library yet.
struct SourceSong {
    sound: Sound,
    file_name: String,
    /// The title if the tags have none.
    default_title: String,
    /// The collection if the tags have no album.
    default_collection: Option<String>,
    track_name: Option<String>,
    cover_path: Option<PathBuf>,
}

/// Records in `change` the addition of the songs at `paths`. Returns the distinct songs, including those that
/// the library already has. Fails only if there is none; otherwise each error becomes a note.
pub(crate) fn import_songs(
    game: &Shadowrun,
    paths: &[PathBuf],
    change: &mut ChangeBuilder,
) -> Result<Vec<LibrarySong>> {
    let mut errors = Vec::new();
    let mut jobs = Vec::new();
    for path in paths {
        match list_source_songs(game, path, change) {
            Ok(sources) => {
                for source in sources {
                    jobs.push((change.stage_path(&source.file_name)?, source));
                }
            }
            Err(error) => errors.push(error),
        }
    }
    let progress = change.progress.clone();
    let label = format!("Listening to {}", SONG_NOUN.format_count(jobs.len()));
    progress.begin_stage(label, jobs.len() as u64 * CONVERSION_STEPS);
    let results: Vec<_> = (jobs.par_iter().with_max_len(1))
        .map(|(staged, source)| stage_song(game, source, &staged.path, &progress))
        .collect();
    progress.advance(0)?;

    let mut songs = Vec::new();
    let mut seen_ids = HashSet::new();
    for ((staged, _), result) in jobs.iter().zip(results) {
        match result {
            Ok(song) if !seen_ids.insert(song.id.clone()) => {}
            Ok(song) => {
                if game.get_library_song(&song.id).is_none() {
                    change.install_staged(
                        staged,
                        &get_library_directory(&game.info.home_directory).join(&song.id),
                    )?;
                }
                songs.push(song);
            }
            Err(error) => errors.push(error),
        }
    }
    if songs.is_empty() && !errors.is_empty() {
        return Err(errors.swap_remove(0));
    }
    change.notes.extend(errors.iter().map(|error| format!("Skipped {error}")));
    Ok(songs)
}

/// Copies `source` into the new `directory` and analyses it, unless the library has the same content.
fn stage_song(
    game: &Shadowrun,
    source: &SourceSong,
    directory: &Path,
    progress: &Progress,
) -> Result<LibrarySong> {
    progress.advance(0)?;
    verify_single_song(&source.sound)?;
    let tags = SoundDecoder::open(&source.sound)?.tags;
    let audio_path = directory.join(AUDIO_FILE_NAME);
    let file = fs::create_dir(directory).and_then(|()| File::create(&audio_path));
    write_with_background_sync(&mut file.with_path_context("create", &audio_path)?, &audio_path, |file| {
        std::io::copy(&mut source.sound.open()?, file).map(drop).with_path_context("write", &audio_path)
    })?;
    let id = compute_song_id(&audio_path)?;
    if let Some(song) = game.get_library_song(&id) {
        return progress.advance(CONVERSION_STEPS).map(|()| song.clone());
    }
    let copy = Sound::from_file(&audio_path).with_name(source.sound.get_path());
    let analysis = SongAnalysis::from_sound(&copy, progress, CONVERSION_STEPS)?;
    let cover = tags.cover.map(Vec::from).or_else(|| fs::read(source.cover_path.as_ref()?).ok());
    let metadata = SongMetadata {
        title: tags.title.unwrap_or_else(|| source.default_title.clone()),
        artist: tags.artist,
        collection: match &source.track_name {
            Some(_) => source.default_collection.clone(),
            None => tags.album.or_else(|| source.default_collection.clone()),
        },
        file_name: source.file_name.clone(),
        track_name: source.track_name.clone(),
        has_cover: cover.is_some_and(|cover| write_cover(&cover, &directory.join(COVER_FILE_NAME)).is_some()),
        analysis,
        edit: SongEdit::default(),
    };
    metadata.write(&directory.join(METADATA_FILE_NAME))?;
    Ok(LibrarySong { id, metadata, directory: directory.into() })
}

/// Writes a square thumbnail of the encoded `picture` to `path`. Returns `None` if that fails.
fn write_cover(picture: &[u8], path: &Path) -> Option<()> {
    let pixels = DynamicImage::from(PictureFormat::detect_format(picture)?.decode(picture).ok()?);
    let side = pixels.width().min(pixels.height());
    let square = pixels.crop_imm((pixels.width() - side) / 2, (pixels.height() - side) / 2, side, side);
    square.thumbnail_exact(COVER_SIZE, COVER_SIZE).save_with_format(path, ImageFormat::Png).ok()
}

fn list_source_songs(game: &Shadowrun, path: &Path, change: &mut ChangeBuilder) -> Result<Vec<SourceSong>> {
    if let Some(data_directory) = detect::find_source_game(path) {
        return list_game_songs(&data_directory);
    }
    let files = list_download_files(path, change)?;
    let mut songs = Vec::new();
    for file in &files {
        if BACKUP_EXTENSIONS.contains(&file.get_extension().as_str()) && file.path != path {
            continue;
        }
        if file.is_ress() {
            songs.extend(list_ress_songs(game, file)?);
        } else if file.is_song() {
            let is_cover = |other: &&DownloadFile| {
                let stem = other.display_path.file_stem().unwrap_or_default();
                other.display_path.parent() == file.display_path.parent()
                    && COVER_STEMS.iter().any(|name| stem.eq_ignore_ascii_case(name))
            };
            let file_name = get_file_name(&file.display_path);
            let parent_name = file.display_path.parent().map(get_file_name);
            songs.push(SourceSong {
                sound: file.to_sound(),
                default_title: names::format_song_title(&file_name),
                file_name,
                default_collection: if file.path == path { None } else { parent_name },
                track_name: None,
                cover_path: files.iter().find(is_cover).map(|cover| cover.path.clone()),
            });
        }
    }
    if songs.is_empty() {
        return Err(Error::new_invalid(
            path,
            "it holds no songs. Use MP3, FLAC, WAV, AIFF, M4A, Opus or Ogg.",
        ));
    }
    Ok(songs)
}

/// Lists the original songs of the game in `data_directory`, whatever it currently plays.
fn list_game_songs(data_directory: &Path) -> Result<Vec<SourceSong>> {
    let soundtrack = SoundtrackScan::from_data_directory(data_directory)?;
    let originals = OriginalSongs::from_scan(&soundtrack).replaced_originals;
    let sounds = soundtrack.tracks.iter().zip(originals).map(|(track, original)| {
        let baseline = Song::new(&soundtrack.ress_path, track.baseline.pointer.to_range(), None);
        original.unwrap_or(baseline).to_sound()
    });
    let track_names: Vec<&str> = soundtrack.tracks.iter().map(|track| track.name.as_str()).collect();
    Ok(describe_streams(sounds, &track_names, &detect::get_game_title(data_directory)))
}

/// Lists the streams of `ress`. They get track names if their count is that of `game` or of Hong Kong.
fn list_ress_songs(game: &Shadowrun, ress: &DownloadFile) -> Result<Vec<SourceSong>> {
    let streams = ress.to_sound().list_ogg_streams()?;
    let streams = streams
        .map_err(|error| Error::new_invalid(&ress.display_path, format!("{error}. Download it again.")))?;
    let track_names = [game.list_track_names(), names::list_hong_kong_tracks()]
        .into_iter()
        .find(|track_names| track_names.len() == streams.len());
    let sounds = streams.into_iter().map(|stream| Sound::from_file_range(&ress.path, stream.range));
    let collection = ress.display_path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(describe_streams(sounds, &track_names.unwrap_or_default(), &collection))
}

/// Names each of `sounds` after its element of `track_names`, or else after its position in `collection`.
fn describe_streams(
    sounds: impl Iterator<Item = Sound>,
    track_names: &[&str],
    collection: &str,
) -> Vec<SourceSong> {
    let labels = roles::classify_tracks(track_names);
    let describe_stream = |(index, sound): (usize, Sound)| {
        let track_name = track_names.get(index).map(|name| (*name).to_owned());
        let numbered_name = format!("{collection} {:02}", index + 1);
        let file_name = format!("{}.ogg", track_name.as_ref().unwrap_or(&numbered_name));
        SourceSong {
            sound: sound.with_name(Path::new(collection).join(&file_name)),
            file_name,
            default_title: labels.get(index).map_or(numbered_name, TrackLabel::format_full_title),
            default_collection: Some(collection.into()),
            track_name,
            cover_path: None,
        }
    };
    sounds.enumerate().map(describe_stream).collect()
}
