//! Installs a download as a pack. The download is a complete resS, or songs named after tracks.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::download::{DownloadFile, list_download_files};
use super::library::SONG_NOUN;
use super::originals::BACKUP_EXTENSIONS;
use super::pack::{self, PackIndex, SongRecord, get_numbered_path};
use super::{RESS_FILE_NAME, Shadowrun, format_pack_id, names};
use crate::deploy::write_with_background_sync;

use crate::formats::audio::ogg::{OggError, OggStream};
use crate::formats::audio::{CONVERSION_STEPS, Sound};
use crate::model::GameSnapshot;
use crate::state::{
    AlternativeSelection, ChangeBuilder, DownloadAlternative, InstallAction, InstallOutcome, InstalledMod,
    SongDetails,
};
use crate::text::get_file_name;
use crate::{Error, IoContext, Progress, Result};

/// Records in `change` the installation of `download`. `selection` applies if it has several resS files.
pub(crate) fn install_download(
    game: &Shadowrun,
    snapshot: &GameSnapshot,
    download: &Path,
    selection: &AlternativeSelection,
    change: &mut ChangeBuilder,
) -> Result<InstallOutcome> {
    let name = get_file_name(download);
    let files = list_download_files(download, change)?;
    let staged = change.stage_path(&name)?;
    fs::create_dir(&staged.path).with_path_context("create", &staged.path)?;

    let importer = PackImporter { game, snapshot, directory: &staged.path, progress: &change.progress };
    let (mut ress_files, songs): (Vec<&DownloadFile>, Vec<_>) = files.iter().partition(|file| file.is_ress());
    if ress_files.len() > 1 {
        // A directory in which another patcher has run also contains that patcher's backup.
        ress_files.retain(|file| !BACKUP_EXTENSIONS.contains(&file.get_extension().as_str()));
    }
    let mut index = match ress_files[..] {
        [] => importer.import_named_songs(download, songs)?,
        [ress] => importer.import_ress(ress)?,
        _ => {
            let create_alternative =
                |(index, file): (usize, &&DownloadFile)| DownloadAlternative::new(&file.name, index == 0);
            let alternatives: Vec<_> = ress_files.iter().enumerate().map(create_alternative).collect();
            let Some(selected_indices) = selection.select_indices(&alternatives) else {
                return Ok(InstallOutcome::SelectionRequired(alternatives));
            };
            let [selected_index] = selected_indices[..] else {
                return Err(Error::new_invalid(
                    download,
                    "each of its soundtracks replaces every track. Choose just one.",
                ));
            };
            importer.import_ress(ress_files[selected_index])?
        }
    };
    index.name.clone_from(&name);
    index.write_index(&staged.path.join(pack::INDEX_FILE_NAME))?;

    // Most complete soundtracks are named like the game's resS. The parent directory's name keeps one from
    // being installed as an update of another.
    let directory_name = match download.parent() {
        Some(parent) if name.eq_ignore_ascii_case(RESS_FILE_NAME) => {
            format!("{} - {name}", get_file_name(parent))
        }
        _ => name.clone(),
    };
    let destination = pack::get_packs_directory(&game.info.home_directory).join(&directory_name);
    let action = InstallAction::from_update(destination.exists());
    change.install_staged(&staged, &destination)?;
    change.enable_installed_mod(snapshot, format_pack_id(&directory_name));
    if !index.unassigned.is_empty() {
        let names: Vec<_> = index.unassigned.values().map(String::as_str).collect();
        change.notes.push(format!(
            "{} matched no track: {}. Assign in the Soundtrack tab, or with `pakstack soundtrack assign`.",
            SONG_NOUN.format_count(names.len()),
            names.join(", "),
        ));
    }
    Ok(change.finish_install([InstalledMod::new(format_pack_id(&directory_name), name, action)]))
}

struct PackImporter<'a> {
    game: &'a Shadowrun,
    snapshot: &'a GameSnapshot,
    /// The staged directory of the new pack.
    directory: &'a Path,
    progress: &'a Progress,
}

/// A song to convert to the format of one track.
struct ConversionJob {
    track_index: usize,
    sound: Sound,
    source: Option<String>,
}

impl PackImporter<'_> {
    /// Copies `ress` into the pack as file 0, and converts the streams whose format the game cannot play.
    fn import_ress(&self, ress: &DownloadFile) -> Result<PackIndex> {
        let create_error = |cause: String| Error::new_invalid(&ress.display_path, cause);
        let copy_path = get_numbered_path(self.directory, 0);
        self.progress.begin_stage(format!("Reading {}", ress.name), 0);
        // `fs::copy` would also copy the read-only flag.
        let write_copy = || {
            let mut file = fs::File::create(&copy_path).with_path_context("create", &copy_path)?;
            write_with_background_sync(&mut file, &copy_path, |file| {
                let copy_result =
                    fs::File::open(&ress.path).and_then(|mut input| std::io::copy(&mut input, file));
                copy_result.map(drop).with_path_context("copy", &ress.display_path)
            })
        };
        if ress.path.metadata().with_path_context("read", &ress.display_path)?.len() > u32::MAX.into() {
            return Err(create_error(
                "it is larger than 4 GB, which the game's 32-bit offsets cannot reach.".into(),
            ));
        }
        let (streams, copy_result) = rayon::join(|| ress.to_sound().list_ogg_streams(), write_copy);
        let streams = streams?.map_err(|error| match error {
            OggError::NotOgg => {
                create_error("this is not a soundtrack of Ogg streams. Download it again.".into())
            }
            error => create_error(format!("{error}. Download it again.")),
        })?;
        let track_indices = names::match_tracks_by_position(self.game.get_tracks(), streams.len())
            .ok_or_else(|| {
                create_error(format!(
                    "it holds {}, but {} has {}. Check that it was made for this game.",
                    super::TRACK_NOUN.format_count(streams.len()),
                    self.snapshot.config.name,
                    self.game.get_tracks().len(),
                ))
            })?;
        copy_result?;
        self.progress.advance(0)?;

        let mut index = PackIndex::default();
        let mut conversion_jobs = Vec::new();
        for (track_index, OggStream { range, vorbis, crc, .. }) in track_indices.into_iter().zip(streams) {
            let converter = self.game.create_converter(track_index);
            let name = &self.game.get_tracks()[track_index].name;
            if vorbis.is_some()
                && (vorbis == Some(converter.get_target_format())
                    || vorbis == converter.original.read_vorbis_format())
            {
                let title = Sound::from_file_range(&copy_path, range.clone()).read_title();
                let record = SongRecord {
                    file_number: 0,
                    offset: range.start,
                    size: range.end - range.start,
                    crc,
                    source: None,
                    note: None,
                    details: Some(SongDetails { title, ..SongDetails::default() }),
                };
                index.songs.insert(name.clone(), record);
            } else {
                conversion_jobs.push(ConversionJob {
                    track_index,
                    sound: Sound::from_file_range(&copy_path, range).with_name(ress.display_path.join(name)),
                    source: None,
                });
            }
        }
        self.convert_songs(&conversion_jobs, &mut index)?;
        Ok(index)
    }

    /// Converts each of `songs` that is named after a track, and copies the others as unassigned songs.
    fn import_named_songs(&self, download: &Path, mut songs: Vec<&DownloadFile>) -> Result<PackIndex> {
        songs.retain(|file| file.is_song());
        let track_names: Vec<_> = self.game.get_tracks().iter().map(|track| track.name.as_str()).collect();
        let matches = names::match_songs(
            &track_names,
            &songs.iter().map(|file| file.name.as_str()).collect::<Vec<_>>(),
        );
        match (&songs[..], &matches[..]) {
            ([], _) => {
                let cause = "it holds no songs and no .resS, so it is not a music pack. It may be meant for another game.";
                return Err(Error::new_invalid(download, cause));
            }
            ([song], [None]) if song.path == download => {
                let cause = "it is not named after a track. Choose a track to replace with it instead.";
                return Err(Error::new_invalid(download, cause));
            }
            _ => {}
        }
        let mut index = PackIndex::default();
        let mut jobs = Vec::new();
        for (song, track_index) in songs.into_iter().zip(matches) {
            if let Some(track_index) = track_index {
                let source = song.name.rsplit('/').next().map(String::from);
                jobs.push(ConversionJob { track_index, sound: song.to_sound(), source });
            } else {
                let number = index.find_unused_number();
                let mut reader = song.to_sound().open()?;
                fs::File::create(get_numbered_path(self.directory, number))
                    .and_then(|mut output| std::io::copy(&mut reader, &mut output))
                    .with_path_context("copy", &song.display_path)?;
                index.unassigned.insert(number, song.name.clone());
            }
        }
        self.convert_songs(&jobs, &mut index)?;
        Ok(index)
    }

    fn convert_songs(&self, jobs: &[ConversionJob], index: &mut PackIndex) -> Result<()> {
        let first_number = index.find_unused_number().max(1);
        let started_count = AtomicUsize::new(0);
        self.progress.begin_stage("Converting", jobs.len() as u64 * CONVERSION_STEPS);
        let run_job = |(job_index, job): (usize, &ConversionJob)| {
            self.progress.set_label(format!(
                "Converting {} of {}",
                started_count.fetch_add(1, Relaxed) + 1,
                jobs.len()
            ));
            let number = first_number + job_index;
            let converter = self.game.create_converter(job.track_index);
            let output = get_numbered_path(self.directory, number);
            let conversion = converter.copy_or_convert_song(&job.sound, &output, self.progress)?;
            Ok((
                self.game.get_tracks()[job.track_index].name.clone(),
                SongRecord::from_file(&output, number, job.source.clone(), conversion)?,
            ))
        };
        index.songs.extend(jobs.par_iter().enumerate().map(run_job).collect::<Result<Vec<_>>>()?);
        Ok(())
    }
}
