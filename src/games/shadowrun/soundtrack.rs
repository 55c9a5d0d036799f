//! Reads the assets file and the resS, and separates Pakstack's changes from the baseline that preceded them.
//!
//! The deployment manifest records what Pakstack wrote. Steam or another patcher may have changed the files
//! since, so each of its records is used only if its fingerprint still matches.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::song::StreamSignature;
use super::{ASSETS_FILE_NAME, RESS_FILE_NAME};
use crate::formats::audio::Sound;
use crate::formats::unity::{AssetsFile, StreamPointer};
use crate::state::Store;
use crate::state::versioned::{self, VersionedFile};
use crate::{Error, IoContext, Result};

/// A byte range of the resS, with the fingerprint of the song that is expected there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct VerifiedPointer {
    #[serde(rename = "at")]
    pub(crate) pointer: StreamPointer,
    #[serde(rename = "seal")]
    pub(crate) fingerprint: u32,
}

/// A song that Pakstack appended to the resS.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AppendedSong {
    #[serde(rename = "song")]
    pub(crate) location: VerifiedPointer,
    pub(crate) crc: u32,
}

/// The content of `soundtrack.ron`. It is empty while the game's files equal their baseline.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct DeploymentManifest {
    /// Keyed by track name, because a game update moves the records.
    pub(crate) tracks: BTreeMap<String, TrackRecord>,
    /// Contiguous songs, the last of which ends the resS.
    pub(crate) appended: Vec<AppendedSong>,
}

/// One track's pointers after the last deployment.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct TrackRecord {
    #[serde(rename = "found")]
    pub(crate) baseline: VerifiedPointer,
    #[serde(rename = "playing")]
    pub(crate) current_pointer: StreamPointer,
}

impl VersionedFile for DeploymentManifest {
    const VERSION: u32 = 1;
    const RECOVER_IF_MISSING: bool = true;
    /// Nothing in the game's files distinguishes Pakstack's songs from those of another patcher.
    const IS_MIRRORED: bool = true;
}

/// One streamed audio clip of the game.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    /// The clip's name, made unique without regard to case.
    pub(crate) name: String,
    /// The byte offset of its pointer in the assets file.
    pub(super) record_offset: u64,
    /// The pointer that the assets file currently contains.
    pub(super) current_pointer: StreamPointer,
    /// The pointer before Pakstack changed it.
    pub(super) baseline: VerifiedPointer,
}

/// The verified state of the game's two music files.
pub(crate) struct SoundtrackScan {
    pub(crate) assets_path: PathBuf,
    pub(crate) ress_path: PathBuf,
    pub(crate) manifest_path: PathBuf,
    pub(crate) ress_length: u64,
    pub(crate) tracks: Vec<Track>,
    /// The verified appended songs at the end of the resS. No other bytes may be truncated.
    pub(crate) appended: Vec<AppendedSong>,
    /// Whether another program has changed the files so that they no longer match the manifest.
    pub(crate) is_externally_modified: bool,
    /// The indices of the tracks that do not point at an Ogg Vorbis stream.
    pub(crate) silent_tracks: Vec<usize>,
}

impl SoundtrackScan {
    /// Reads the music files and the deployment manifest in `data_directory`.
    pub(crate) fn from_data_directory(data_directory: &Path) -> Result<Self> {
        let manifest_path = data_directory.join(Store::DIRECTORY_NAME).join("soundtrack.ron");
        // A backup that describes the files exactly shows that the manifest is stale.
        if let Some(backup) = versioned::load_differing_backup::<DeploymentManifest>(&manifest_path)
            && !backup.tracks.is_empty()
            && let scan = Self::from_manifest(data_directory, manifest_path.clone(), &backup)?
            && !scan.is_externally_modified
        {
            return Ok(scan);
        }
        let manifest = versioned::load_file(&manifest_path)?.value;
        Self::from_manifest(data_directory, manifest_path, &manifest)
    }

    fn from_manifest(
        data_directory: &Path,
        manifest_path: PathBuf,
        manifest: &DeploymentManifest,
    ) -> Result<Self> {
        let assets_path = data_directory.join(ASSETS_FILE_NAME);
        let ress_path = data_directory.join(RESS_FILE_NAME);
        let clips = AssetsFile::open(
            File::open(&assets_path).with_path_context("open", &assets_path)?,
            &assets_path,
        )?
        .list_streamed_ogg_clips()?;
        if clips.is_empty() {
            return Err(Error::new_invalid(
                assets_path,
                "it lists no streamed Ogg music. Check that this is a Shadowrun game.",
            ));
        }
        let mut file = File::open(&ress_path).with_path_context("open", &ress_path)?;
        let ress_length = file.metadata().with_path_context("read", &ress_path)?.len();

        let mut read_signature =
            |pointer: StreamPointer| StreamSignature::read(&mut file, &pointer.to_range());
        let mut is_intact = |song: &VerifiedPointer| {
            read_signature(song.pointer).is_some_and(|signature| signature.fingerprint == song.fingerprint)
        };
        let names = deduplicate_names(clips.iter().map(|(clip, _)| clip.name.as_str()));
        let records: Vec<Option<&TrackRecord>> = names.iter().map(|name| manifest.tracks.get(name)).collect();
        let recorded_baselines: Vec<_> = records
            .iter()
            .map(|record| record.map(|record| record.baseline).filter(&mut is_intact))
            .collect();
        let intact_songs: Vec<_> =
            manifest.appended.iter().copied().filter(|appended| is_intact(&appended.location)).collect();

        let mut verify_pointer = |pointer: StreamPointer| {
            read_signature(pointer)
                .filter(|signature| signature.vorbis.is_some())
                .map(|signature| VerifiedPointer { pointer, fingerprint: signature.fingerprint })
        };
        let playable_pointers: Vec<Option<VerifiedPointer>> =
            clips.iter().map(|&(_, current_pointer)| verify_pointer(current_pointer)).collect();
        let is_managed =
            |song: &VerifiedPointer| intact_songs.iter().any(|appended| appended.location == *song);
        // A track that points at an appended song, or at no song, takes its baseline from the manifest.
        let inferred_baselines =
            playable_pointers.iter().zip(&recorded_baselines).map(|(&current, &recorded)| match current {
                // Only one stream starts at an offset, so another size there is left over from another resS.
                Some(song) if recorded.is_some_and(|other| other.pointer.offset == song.pointer.offset) => {
                    recorded
                }
                Some(pointer) if !is_managed(&pointer) => current,
                _ => recorded.or(current),
            });
        // If a track has no baseline, the resS has been replaced and no pointer is reliable. A resS with exactly
        // one stream per track still gives every baseline by position.
        let infer_by_position = || {
            let streams = Sound::from_file(&ress_path)
                .list_ogg_streams()
                .ok()?
                .ok()
                .filter(|streams| streams.len() == clips.len())?;
            streams.iter().map(|stream| verify_pointer(StreamPointer::from_range(&stream.range)?)).collect()
        };
        let baselines: Option<Vec<VerifiedPointer>> =
            inferred_baselines.clone().collect::<Option<_>>().or_else(infer_by_position);
        let baselines = baselines.unwrap_or_else(|| {
            let read_unverified = |&(_, pointer): &(_, StreamPointer)| VerifiedPointer {
                pointer,
                fingerprint: read_signature(pointer).map_or(0, |signature| signature.fingerprint),
            };
            inferred_baselines
                .zip(clips.iter().map(read_unverified))
                .map(|(baseline, unverified_baseline)| baseline.unwrap_or(unverified_baseline))
                .collect()
        });

        let tracks: Vec<Track> = (names.iter().zip(&clips).zip(baselines))
            .map(|((name, (clip, current_pointer)), baseline)| Track {
                name: name.clone(),
                record_offset: clip.size_field_offset,
                current_pointer: *current_pointer,
                baseline,
            })
            .collect();
        let baseline_end =
            tracks.iter().map(|track| track.baseline.pointer.to_range().end).max().unwrap_or(0);
        let appended = find_managed_tail(intact_songs, baseline_end, ress_length);
        let matches_manifest = |(track, record): (&Track, &Option<&TrackRecord>)| {
            record.is_some_and(|record| {
                record.baseline == track.baseline && record.current_pointer == track.current_pointer
            })
        };
        let is_externally_modified = if manifest.tracks.is_empty() {
            tracks.iter().any(|track| track.current_pointer != track.baseline.pointer)
        } else {
            appended != manifest.appended || !tracks.iter().zip(&records).all(matches_manifest)
        };
        let silent_tracks = (0..tracks.len()).filter(|&index| playable_pointers[index].is_none()).collect();
        Ok(Self {
            assets_path,
            ress_path,
            manifest_path,
            ress_length,
            tracks,
            appended,
            is_externally_modified,
            silent_tracks,
        })
    }

    /// Returns the length of the resS without the appended songs.
    pub(crate) fn get_baseline_length(&self) -> u64 {
        self.appended.first().map_or(self.ress_length, |first| first.location.pointer.offset.into())
    }
}

/// Returns the longest contiguous suffix of `songs` that ends at `end` and starts at or after `min_offset`.
fn find_managed_tail(mut songs: Vec<AppendedSong>, min_offset: u64, mut end: u64) -> Vec<AppendedSong> {
    let mut start_index = songs.len();
    for song in songs.iter().rev() {
        let range = song.location.pointer.to_range();
        if range.end != end || range.start < min_offset {
            break;
        }
        end = range.start;
        start_index -= 1;
    }
    songs.split_off(start_index)
}

/// Makes `names` non-empty, free of path separators and unique without regard to case.
fn deduplicate_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut used_names = HashSet::new();
    let make_unique = |(index, name): (usize, &str)| {
        let mut name = name.replace(['/', '\\'], "-");
        while name.is_empty() || !used_names.insert(name.to_lowercase()) {
            name = format!("{name}#{}", index + 1);
        }
        name
    };
    names.enumerate().map(make_unique).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_song(range: std::ops::Range<u64>) -> AppendedSong {
        let pointer = StreamPointer::from_range(&range).unwrap();
        AppendedSong { location: VerifiedPointer { pointer, fingerprint: 0 }, crc: 0 }
    }

    #[test]
    fn find_managed_tail_stops_at_gap_or_min_offset() {
        let songs = vec![create_song(10..15), create_song(20..30), create_song(30..40)];
        assert_eq!(find_managed_tail(songs.clone(), 0, 40), songs[1..]);
        assert_eq!(find_managed_tail(songs.clone(), 21, 40), songs[2..]);
    }

    #[test]
    fn find_managed_tail_returns_nothing_when_other_bytes_follow() {
        assert!(find_managed_tail(vec![create_song(20..30)], 0, 31).is_empty());
    }

    #[test]
    fn deduplicate_names_appends_number_when_name_is_repeated_or_empty() {
        assert_eq!(deduplicate_names(["Hub", "hub", "", "a/b"].into_iter()), ["Hub", "hub#2", "#3", "a-b"]);
    }
}
