//! Finds each track's original song in a game that another patcher may have modified.

use std::path::{Path, PathBuf};

use super::names;
use super::song::Song;
use super::soundtrack::{SoundtrackScan, VerifiedPointer};
use crate::deploy::FileStamp;
use crate::formats::audio::Sound;
use crate::formats::audio::ogg::OggStream;

/// The extensions that Shadow-Tune and the Hong Kong Music Replacer append to their backups of the resS.
pub(crate) const BACKUP_EXTENSIONS: [&str; 2] = ["bak", "original"];

/// The original songs that another patcher replaced.
pub(crate) struct OriginalSongs {
    /// For each track, its original if that differs from its baseline song.
    pub(crate) replaced_originals: Vec<Option<Song>>,
    /// Backups that could not be read as this game's soundtrack.
    pub(crate) unusable_backups: Vec<PathBuf>,
    cache_key: OriginalsCacheKey,
}

/// Every input of [`OriginalSongs::from_scan`].
#[derive(PartialEq)]
struct OriginalsCacheKey {
    ress_path: PathBuf,
    baselines: Vec<(String, VerifiedPointer)>,
    /// Oldest first, because a later backup may contain the other patcher's mod.
    backups: Vec<(FileStamp, PathBuf)>,
}

impl OriginalsCacheKey {
    fn from_scan(soundtrack: &SoundtrackScan) -> Self {
        let read_stamp = |path: PathBuf| Some((FileStamp::from_metadata(&path.metadata().ok()?), path));
        let backups =
            BACKUP_EXTENSIONS.iter().map(|extension| soundtrack.ress_path.with_added_extension(extension));
        let mut backups: Vec<_> = backups.filter_map(read_stamp).collect();
        backups.sort_by_key(|(stamp, _)| stamp.modified);
        let baselines = soundtrack.tracks.iter().map(|track| (track.name.clone(), track.baseline)).collect();
        Self { ress_path: soundtrack.ress_path.clone(), baselines, backups }
    }
}

impl OriginalSongs {
    pub(crate) fn from_scan(soundtrack: &SoundtrackScan) -> Self {
        let cache_key = OriginalsCacheKey::from_scan(soundtrack);
        let mut unusable_backups = Vec::new();
        let mut replaced_originals = None;
        for (_, backup) in &cache_key.backups {
            match find_originals_in_backup(soundtrack, backup) {
                None => unusable_backups.push(backup.clone()),
                Some(songs) if songs.iter().any(Option::is_some) => {
                    replaced_originals = Some(songs);
                    break;
                }
                Some(_) => {}
            }
        }
        let replaced_originals = replaced_originals.or_else(|| find_originals_in_ress(soundtrack));
        Self {
            replaced_originals: replaced_originals.unwrap_or_else(|| vec![None; soundtrack.tracks.len()]),
            unusable_backups,
            cache_key,
        }
    }

    pub(crate) fn is_valid_for(&self, soundtrack: &SoundtrackScan) -> bool {
        self.cache_key == OriginalsCacheKey::from_scan(soundtrack)
    }
}

fn find_originals_in_backup(soundtrack: &SoundtrackScan, backup: &Path) -> Option<Vec<Option<Song>>> {
    let mut streams = Sound::from_file(backup).list_ogg_streams().ok()?.ok()?;
    // The backup may include songs that Pakstack had appended.
    streams.truncate(soundtrack.tracks.len());
    let mut songs = vec![None; soundtrack.tracks.len()];
    for (track_index, OggStream { range, crc, .. }) in
        names::match_tracks_by_position(&soundtrack.tracks, streams.len())?.into_iter().zip(streams)
    {
        let original = Song::new(backup, range, Some(crc));
        let baseline = Song::new(
            &soundtrack.ress_path,
            soundtrack.tracks[track_index].baseline.pointer.to_range(),
            None,
        );
        let is_same = baseline.get_size() == original.get_size() && baseline.compute_crc() == original.crc;
        songs[track_index] = (!is_same).then_some(original);
    }
    Some(songs)
}

/// Finds the originals at the start of the resS. They remain there after a patcher that appends, which
/// includes Pakstack itself if its store was deleted.
fn find_originals_in_ress(soundtrack: &SoundtrackScan) -> Option<Vec<Option<Song>>> {
    let baseline_ranges = soundtrack.tracks.iter().map(|track| track.baseline.pointer.to_range());
    let used_length: u64 = baseline_ranges.clone().map(|range| range.end - range.start).sum();
    if used_length >= baseline_ranges.clone().map(|range| range.end).max()? {
        return None;
    }
    let streams = Sound::from_file_range(&soundtrack.ress_path, 0..soundtrack.get_baseline_length())
        .list_ogg_streams()
        .ok()?
        .ok()?;
    let (originals, appended_streams) = streams.split_at_checked(soundtrack.tracks.len())?;
    let mut replaced_originals = Vec::new();
    for (range, original) in baseline_ranges.zip(originals) {
        if range == original.range {
            replaced_originals.push(None);
        } else if appended_streams.iter().any(|stream| stream.range == range) {
            let song = Song::new(&soundtrack.ress_path, original.range.clone(), Some(original.crc));
            replaced_originals.push(Some(song));
        } else {
            return None;
        }
    }
    Some(replaced_originals)
}
