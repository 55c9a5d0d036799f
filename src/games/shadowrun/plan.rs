//! Plans the edit that points each track at its winning song, and appends the songs that the resS lacks.

use std::fs::File;

use super::Shadowrun;
use super::song::Song;
use super::soundtrack::{
    AppendedSong, DeploymentManifest, SoundtrackScan, Track, TrackRecord, VerifiedPointer,
};
use crate::deploy::in_place::{IndexRecord, Splice, SpliceEdit};
use crate::deploy::{Plan, PlanOperation};
use crate::formats::unity::StreamPointer;
use crate::model::GameSnapshot;
use crate::state::Profiles;
use crate::state::versioned;
use crate::{Error, Progress, Result};

/// The song to which a track must point.
enum TrackTarget {
    /// A song in the baseline part of the resS.
    Existing(StreamPointer),
    /// A song that is, or must be, appended to the resS.
    Appended(Song),
}

/// The resS and the track pointers after a plan.
struct RessLayout {
    retained_length: u64,
    total_length: u64,
    appended: Vec<AppendedSong>,
    /// The songs of the last elements of `appended`, which are not written yet.
    pending_songs: Vec<Song>,
    pointers: Vec<StreamPointer>,
}

/// Returns the operations that make each track play its winner in `snapshot`.
pub(crate) fn build_plan<'a>(
    game: &'a Shadowrun,
    snapshot: &GameSnapshot,
    progress: &'a Progress,
) -> Result<Plan<'a>> {
    let soundtrack = &game.soundtrack;
    let targets = (0..soundtrack.tracks.len())
        .map(|track_index| compute_track_target(game, snapshot, track_index))
        .collect::<Result<Vec<_>>>()?;
    let layout = choose_layout(game, snapshot, &targets)?;
    let has_target_pointers =
        soundtrack.tracks.iter().map(|track| track.current_pointer).eq(layout.pointers.iter().copied());
    let is_up_to_date = has_target_pointers
        && layout.retained_length == soundtrack.ress_length
        && layout.pending_songs.is_empty();
    if is_up_to_date && !soundtrack.is_externally_modified {
        return Ok(Vec::new());
    }
    let mut plan = versioned::plan_save(&soundtrack.manifest_path, &layout.build_manifest(soundtrack))?;
    if !is_up_to_date {
        // A baseline pointer past the end of the resS would refer to the wrong song after an append.
        if let Some(track) = soundtrack
            .tracks
            .iter()
            .find(|track| track.baseline.pointer.to_range().end > soundtrack.ress_length)
        {
            let cause = format!("it is too short to hold {}. {}", track.name, super::VERIFY_FILES_HINT);
            return Err(Error::new_invalid(&soundtrack.ress_path, cause));
        }
        plan.push(PlanOperation::InPlace(layout.into_edit(soundtrack, progress)));
    }
    Ok(plan)
}

fn compute_track_target(
    game: &Shadowrun,
    snapshot: &GameSnapshot,
    track_index: usize,
) -> Result<TrackTarget> {
    let baseline = game.soundtrack.tracks[track_index].baseline.pointer;
    let (_, song) = game.get_winning_song(snapshot, track_index)?;
    if song.file == game.soundtrack.ress_path {
        return StreamPointer::from_range(&song.range)
            .map(TrackTarget::Existing)
            .ok_or_else(|| create_size_limit_error(&game.soundtrack));
    }
    // Most complete soundtracks contain some unchanged songs, which need not be appended.
    let is_unchanged =
        song.get_size() == u64::from(baseline.size) && song.crc == game.get_baseline_crc(track_index);
    Ok(if is_unchanged { TrackTarget::Existing(baseline) } else { TrackTarget::Appended(song) })
}

/// Extends the resS for `targets`, or first truncates it to its baseline if compaction is required.
fn choose_layout(game: &Shadowrun, snapshot: &GameSnapshot, targets: &[TrackTarget]) -> Result<RessLayout> {
    let soundtrack = &game.soundtrack;
    let is_intact = |appended: &AppendedSong| {
        Song::new(&soundtrack.ress_path, appended.location.pointer.to_range(), Some(appended.crc))
            .compute_crc()
            .is_some()
    };
    let is_referenced = |appended: &AppendedSong| {
        soundtrack.tracks.iter().any(|track| track.current_pointer == appended.location.pointer)
    };

    // An appended song is verified by its CRC before it is reused or truncated. If one has changed, it is no
    // longer known to be Pakstack's, and all existing bytes are retained.
    let extended_layout = RessLayout::new(soundtrack, soundtrack.ress_length, &soundtrack.appended, targets);
    match extended_layout.ok().filter(|layout| !layout.is_compaction_required(game, snapshot)) {
        Some(layout) => {
            let is_reactivated = |appended: &&AppendedSong| {
                !is_referenced(appended) && layout.pointers.contains(&appended.location.pointer)
            };
            if soundtrack.appended.iter().filter(is_reactivated).all(is_intact) {
                return Ok(layout);
            }
        }
        None if soundtrack.appended.iter().all(is_intact) => {
            return RessLayout::new(soundtrack, soundtrack.get_baseline_length(), &[], targets);
        }
        None => {}
    }
    RessLayout::new(soundtrack, soundtrack.ress_length, &[], targets)
}

impl RessLayout {
    /// Lays out `targets` after the first `retained_length` bytes, which end with `retained_songs`.
    fn new(
        soundtrack: &SoundtrackScan,
        retained_length: u64,
        retained_songs: &[AppendedSong],
        targets: &[TrackTarget],
    ) -> Result<Self> {
        let mut layout = Self {
            retained_length,
            total_length: retained_length,
            appended: retained_songs.into(),
            pending_songs: Vec::new(),
            pointers: Vec::new(),
        };
        for target in targets {
            let pointer = match target {
                TrackTarget::Existing(pointer) => *pointer,
                TrackTarget::Appended(song) => layout.allocate_song(song, soundtrack)?,
            };
            layout.pointers.push(pointer);
        }
        Ok(layout)
    }

    /// Returns the pointer of `song`, and appends it unless an identical song is already appended.
    fn allocate_song(&mut self, song: &Song, soundtrack: &SoundtrackScan) -> Result<StreamPointer> {
        if let Some(appended) = self.appended.iter().find(|appended| appended.matches_song(song)) {
            return Ok(appended.location.pointer);
        }
        let new_pointer = StreamPointer::from_range(
            &(self.total_length..self.total_length.saturating_add(song.get_size())),
        )
        .ok_or_else(|| create_size_limit_error(soundtrack))?;
        let (signature, crc) = song.read_signature().zip(song.crc).ok_or_else(|| {
            Error::new_invalid(
                &song.file,
                "this music is missing or cut short. Install it again, or turn it off.",
            )
        })?;
        self.total_length = new_pointer.to_range().end;
        self.appended.push(AppendedSong {
            location: VerifiedPointer { pointer: new_pointer, fingerprint: signature.fingerprint },
            crc,
        });
        self.pending_songs.push(song.clone());
        Ok(new_pointer)
    }

    /// Returns whether the unused appended songs must be removed. They are retained up to the size limit, so
    /// that enabling them again is instant, while any appended song is in use or a pack still contains one.
    fn is_compaction_required(&self, game: &Shadowrun, snapshot: &GameSnapshot) -> bool {
        let (active_songs, unused_songs): (Vec<&AppendedSong>, Vec<_>) =
            self.appended.iter().partition(|appended| self.pointers.contains(&appended.location.pointer));

        let is_reusable =
            |appended: &&AppendedSong| game.iter_pack_songs().any(|song| appended.matches_song(song));
        let should_retain = || {
            !active_songs.is_empty()
                || (snapshot.profiles.name != Profiles::ORIGINAL && unused_songs.iter().any(is_reusable))
        };
        let unused_bytes: u64 =
            unused_songs.iter().map(|appended| u64::from(appended.location.pointer.size)).sum();
        !unused_songs.is_empty() && (unused_bytes > game.settings.max_unused_bytes || !should_retain())
    }

    fn build_manifest(&self, soundtrack: &SoundtrackScan) -> DeploymentManifest {
        let iter_tracks = || soundtrack.tracks.iter().zip(&self.pointers);
        if self.appended.is_empty()
            && iter_tracks().all(|(track, pointer)| track.baseline.pointer == *pointer)
        {
            return DeploymentManifest::default();
        }
        let create_track_record = |(track, &pointer): (&Track, _)| {
            (track.name.clone(), TrackRecord { baseline: track.baseline, current_pointer: pointer })
        };
        DeploymentManifest {
            tracks: iter_tracks().map(create_track_record).collect(),
            appended: self.appended.clone(),
        }
    }

    fn into_edit<'a>(self, soundtrack: &'a SoundtrackScan, progress: &'a Progress) -> SpliceEdit<'a> {
        let create_record = |(track, new): (&Track, &StreamPointer)| IndexRecord {
            position: track.record_offset,
            old: track.current_pointer.to_bytes(),
            interim: track.baseline.pointer.to_bytes(),
            new: new.to_bytes(),
        };
        let appended_length = self.total_length - self.retained_length;
        let splice = Splice {
            data_path: soundtrack.ress_path.clone(),
            expected_length: soundtrack.ress_length,
            retained_length: self.retained_length,
            appended_length,
            index_path: soundtrack.assets_path.clone(),
            records: soundtrack.tracks.iter().zip(&self.pointers).map(create_record).collect(),
        };
        let write_songs = move |file: &mut File| {
            progress.begin_stage("Adding music to the game", appended_length);
            for song in &self.pending_songs {
                song.copy_to(file, &soundtrack.ress_path, progress)?;
            }
            Ok(())
        };
        SpliceEdit { splice, content: Box::new(write_songs) }
    }
}

impl AppendedSong {
    fn matches_song(&self, song: &Song) -> bool {
        u64::from(self.location.pointer.size) == song.get_size() && Some(self.crc) == song.crc
    }
}

fn create_size_limit_error(soundtrack: &SoundtrackScan) -> Error {
    Error::new_invalid(
        &soundtrack.ress_path,
        "this music would take it past 4 GB, which the game's 32-bit offsets cannot reach. Use fewer or shorter songs.",
    )
}
