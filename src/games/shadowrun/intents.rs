//! The intents that apply only to a soundtrack.

use super::pack::{self, PackIndex, SongRecord, get_numbered_path};
use super::render::{RenderRequest, render_tracks};
use super::song::SongConverter;
use super::{Shadowrun, get_prepatched_layer_id};
use crate::error::Hint;
use crate::formats::audio::{CONVERSION_STEPS, Sound};
use crate::intents::add_replacement;
use crate::model::{GameSnapshot, Intent};
use crate::resolver::{EntryRef, KeyId, LayerOrigin};
use crate::state::{ChangeBuilder, Edit, Profile, Profiles, SongEdit};
use crate::{Error, IoContext, Result};

/// Converts a track's winning song to the loudness of its original, and stores the result as a replacement.
pub struct MatchLoudness {
    /// Any name that [`Shadowrun::find_track`] accepts.
    pub track: String,
}

impl Intent for MatchLoudness {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let track_index = game.find_track(&self.track)?;
        let name = &game.get_tracks()[track_index].name;
        let (layer, song) = game.get_winning_song(snapshot, track_index)?;
        if layer.origin == LayerOrigin::Stock {
            return Err(Error::new_refused(format!(
                "{name} plays its original, so there is nothing to match. Replace it first."
            )));
        }
        if song.details.loudness_matched {
            return Ok(());
        }
        let source = song.source.clone().unwrap_or_else(|| layer.name.clone());
        change.set_label(format!("Matched the loudness of {source}"));
        if let Some(library_song) = song.details.library_id.as_ref().and_then(|id| game.get_library_song(id))
        {
            let edit = SongEdit { match_loudness: Some(true), ..song.details.edit };
            return render_tracks(
                game,
                snapshot,
                &[RenderRequest { track_index, song: library_song, edit }],
                change,
            );
        }
        let staged = change.stage_path(&source)?;
        change.progress.begin_stage(format!("Matching {source}"), CONVERSION_STEPS);
        let converter = SongConverter { match_loudness: true, ..game.create_converter(track_index) };
        let conversion =
            converter.convert_song(&song.to_sound().with_name(&source), &staged.path, &change.progress)?;
        add_replacement(snapshot, change, &super::format_track_key(name), &staged, source, conversion)
    }
}

/// Assigns a pack's unassigned song to a track. If the pack does not win that track, the song also becomes
/// its replacement, so that it is heard.
pub struct AssignSong {
    /// The id or name of the pack.
    pub pack: String,
    /// The song's path in the download, or its file name.
    pub song: String,
    /// Any name that [`Shadowrun::find_track`] accepts.
    pub track: String,
}

impl Intent for AssignSong {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let track_index = game.find_track(&self.track)?;
        let pack = snapshot.find_layer(&self.pack)?;
        let layer = snapshot.content.get_layer(pack);
        let mut index = PackIndex::read(&layer.path).unwrap_or_default();
        let source = self.song.rsplit('/').next().unwrap_or_default();
        let find_number = |predicate: &dyn Fn(&str) -> bool| {
            index.unassigned.iter().find(|(_, name)| predicate(name)).map(|(number, _)| *number)
        };
        let number = find_number(&|name| name == self.song)
            .or_else(|| find_number(&|name| name.rsplit('/').next() == Some(source)));
        let number = number.ok_or_else(|| {
            Error::new_refused(format!("{} has no unassigned song called {}.", layer.name, self.song))
                .with_hint(Hint::ListTracks)
        })?;

        let staged_song = change.stage_path(source)?;
        let staged_index = change.stage_path(pack::INDEX_FILE_NAME)?;
        let file_number = index.find_unused_number();
        change.progress.begin_stage(format!("Converting {source}"), CONVERSION_STEPS);
        let sound = Sound::from_file(get_numbered_path(&layer.path, number)).with_name(&self.song);
        let conversion = game.create_converter(track_index).copy_or_convert_song(
            &sound,
            &staged_song.path,
            &change.progress,
        )?;
        let name = &game.get_tracks()[track_index].name;
        index.unassigned.remove(&number);
        let previous_record = index.songs.insert(
            name.clone(),
            SongRecord::from_file(&staged_song.path, file_number, Some(source.into()), conversion.clone())?,
        );
        // The track's previous song becomes unassigned, unless it is a stream of a resS, which has no source.
        index
            .unassigned
            .extend(previous_record.and_then(|record| Some((record.file_number, record.source?))));
        index.write_index(&staged_index.path)?;
        let is_masked = |key| {
            let is_higher =
                |winner: EntryRef| snapshot.content.get_rank(winner.layer) < snapshot.content.get_rank(pack);
            snapshot.content.get_pinned_layer(key).is_some()
                || snapshot.content.get_winner(key).is_some_and(is_higher)
        };
        if !snapshot.get_profile().is_enabled(layer)
            || game.find_track_key(snapshot, track_index).is_some_and(is_masked)
        {
            let staged_copy = change.stage_path(source)?;
            std::fs::copy(&staged_song.path, &staged_copy.path)
                .with_path_context("write", &staged_copy.path)?;
            add_replacement(
                snapshot,
                change,
                &super::format_track_key(name),
                &staged_copy,
                source.into(),
                conversion,
            )?;
        }
        change.set_label(format!("Assigned {source} to {name}"));
        change.install_staged(&staged_song, &get_numbered_path(&layer.path, file_number))?;
        change.install_staged(&staged_index, &layer.path.join(pack::INDEX_FILE_NAME))
    }
}

/// Makes tracks play their originals, by removing each replacement and, if a pack provides the track, pinning
/// stock. Each is any name that [`Shadowrun::find_tracks`] accepts.
pub struct UseOriginalSongs(pub Vec<String>);

impl Intent for UseOriginalSongs {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let mut track_indices = game.find_tracks(&self.0)?;
        track_indices.retain(|&track_index| game.is_replaced(snapshot, track_index));
        for key in track_indices.iter().filter_map(|&track_index| game.find_track_key(snapshot, track_index))
        {
            revert_key(snapshot, key, change);
        }
        change.set_label(format!("Original music for {}", game.describe_tracks(&track_indices)));
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

fn revert_key(snapshot: &GameSnapshot, key: KeyId, change: &mut ChangeBuilder) {
    let key_text = snapshot.content.get_key_text(key).to_string();
    let matches_key = |other: &&String| other.eq_ignore_ascii_case(&key_text);
    if let Some((key, replacement)) =
        snapshot.get_profile().replacements.iter().find(|(key, _)| matches_key(key))
    {
        change.push_edit(Edit::Replace { key: key.clone(), before: Some(replacement.clone()), after: None });
    }
    let is_provided_by_pack = snapshot.content.list_candidates(key).iter().any(|candidate| {
        candidate.is_usable() && snapshot.get_entry_layer(candidate.entry).origin == LayerOrigin::Mod
    });
    let pin = snapshot.get_profile().pins.iter().find(|(key, _)| matches_key(key));
    if is_provided_by_pack || pin.is_some() {
        let key = pin.map_or(&key_text, |(key, _)| key).clone();
        let before = pin.map(|(_, id)| id.clone());
        change.push_edit(Edit::Pin {
            key,
            before,
            after: is_provided_by_pack.then(super::get_stock_layer_id),
        });
    }
}

/// Activates a profile in which every track plays its original. Unlike `restore`, it leaves packs installed,
/// and it also disables the songs of another patcher.
pub struct RestoreOriginalMusic;

impl Intent for RestoreOriginalMusic {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut original = Profile::default();
        if let Some(prepatched_layer) = snapshot.content.find_layer_id(&get_prepatched_layer_id()) {
            original.set_enabled(
                &get_prepatched_layer_id(),
                Some(snapshot.content.get_layer(prepatched_layer)),
                false,
            );
        }
        if snapshot.profiles.name != Profiles::ORIGINAL || *snapshot.get_profile() != original {
            change.set_label("Restored the original music");
            change.activate_original_profile(&snapshot.profiles, original);
        }
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}
