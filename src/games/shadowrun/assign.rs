//! The intents that make tracks play library songs or silence, and that edit those songs.

use std::path::Path;

use super::edit::SongEditUpdate;
use super::library::{self, METADATA_FILE_NAME, SongMetadata};
use super::render::{RenderRequest, render_tracks};
use super::{Shadowrun, format_track_key};
use crate::formats::audio::OggVorbisEncoder;
use crate::intents::add_replacement;
use crate::model::{GameSnapshot, Intent};
use crate::state::{ChangeBuilder, Conversion, SongDetails, StagedPath};
use crate::{Error, IoContext, Result};

const SILENCE_TITLE: &str = "Silence";
const SILENCE_SECONDS: usize = 3;

/// Makes tracks play a library song, whatever they played before.
#[derive(Default)]
pub struct SetSong {
    /// Any name that [`Shadowrun::find_library_song`] accepts, or the path of a song to add to the library.
    pub song: String,
    /// Any names that [`Shadowrun::find_tracks`] accepts.
    pub tracks: Vec<String>,
    /// The differences from the song's own edit, for these tracks only.
    pub update: SongEditUpdate,
}

impl Intent for SetSong {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let track_indices = game.find_tracks(&self.tracks)?;
        let path = Path::new(&self.song);
        let songs = if path.is_file() && game.get_library_song(&self.song).is_none() {
            library::import_songs(game, &[path.into()], change)?
        } else {
            vec![game.find_library_song(&self.song)?.clone()]
        };
        let [song] = &songs[..] else {
            return Err(Error::new_invalid(path, "it holds several songs. Add it, and then choose one."));
        };
        let edit = self.update.apply_to(song.metadata.edit, song)?;
        let requests: Vec<_> =
            track_indices.iter().map(|&track_index| RenderRequest { track_index, song, edit }).collect();
        change.set_label(format!(
            "Replaced {} with {}",
            game.describe_tracks(&track_indices),
            song.metadata.title
        ));
        render_tracks(game, snapshot, &requests, change)
    }
}

/// Changes the edit of a library song, and renders the tracks that have that edit again from the source.
pub struct EditSong {
    /// Any name that [`Shadowrun::find_library_song`] accepts.
    pub song: String,
    /// A track that plays the song. If its edit is not the song's own, only that edit changes.
    pub track: Option<String>,
    /// The fields to change.
    pub update: SongEditUpdate,
}

impl Intent for EditSong {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let song = game.find_library_song(&self.song)?;
        let find_track_edit = |track_index: usize| {
            let details = game.get_winning_song(snapshot, track_index).ok()?.1.details;
            (details.library_id.as_ref() == Some(&song.id)).then_some(details.edit)
        };
        let track_index = self.track.as_ref().map(|name| game.find_track(name)).transpose()?;
        let previous_edit = track_index.and_then(find_track_edit).unwrap_or(song.metadata.edit);
        let edit = self.update.apply_to(previous_edit, song)?;
        if previous_edit == song.metadata.edit && edit != previous_edit {
            let staged = change.stage_path(METADATA_FILE_NAME)?;
            SongMetadata { edit, ..song.metadata.clone() }.write(&staged.path)?;
            let directory = library::get_library_directory(&game.info.home_directory).join(&song.id);
            change.install_staged(&staged, &directory.join(METADATA_FILE_NAME))?;
        }
        let requests: Vec<_> = (0..game.get_tracks().len())
            .filter(|&track_index| find_track_edit(track_index) == Some(previous_edit))
            .map(|track_index| RenderRequest { track_index, song, edit })
            .collect();
        change.set_label(format!("Edited {}", song.metadata.title));
        render_tracks(game, snapshot, &requests, change)
    }
}

/// Makes tracks play silence. Each is any name that [`Shadowrun::find_tracks`] accepts.
pub struct SilenceTracks(pub Vec<String>);

impl Intent for SilenceTracks {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let track_indices = game.find_tracks(&self.0)?;
        // Silence has no loudness to match, so it counts as matched.
        let details = SongDetails {
            title: Some(SILENCE_TITLE.into()),
            loudness_matched: true,
            ..SongDetails::default()
        };
        let mut files: Vec<(u32, StagedPath)> = Vec::new();
        for &track_index in &track_indices {
            let rate = game.create_converter(track_index).get_target_format().rate;
            let (_, staged) = match files.iter().position(|(other_rate, _)| *other_rate == rate) {
                Some(index) => &files[index],
                None => &*files.push_mut((rate, stage_silence(rate, change)?)),
            };
            let key = format_track_key(&game.get_tracks()[track_index].name);
            let conversion = Conversion { note: None, song: Some(details.clone()) };
            add_replacement(snapshot, change, &key, staged, SILENCE_TITLE.into(), conversion)?;
        }
        change.set_label(format!("Silenced {}", game.describe_tracks(&track_indices)));
        Ok(())
    }
}

fn stage_silence(rate: u32, change: &mut ChangeBuilder) -> Result<StagedPath> {
    let mut encoder = OggVorbisEncoder::new(rate, SILENCE_TITLE)?;
    encoder.write_frames(&vec![[0.0; 2]; SILENCE_SECONDS * rate as usize])?;
    let staged = change.stage_path(SILENCE_TITLE)?;
    std::fs::write(&staged.path, encoder.finish()?).with_path_context("write", &staged.path)?;
    Ok(staged)
}
