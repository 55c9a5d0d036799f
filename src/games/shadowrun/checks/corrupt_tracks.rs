//! Reads every track completely, and finds those that are not one valid Ogg stream.

use rayon::prelude::*;

use crate::games::shadowrun::{Shadowrun, Song, Track, VERIFY_FILES_HINT, format_track_key};
use crate::model::{Finding, Severity};
use crate::{Progress, Result};

pub(super) fn check_corrupt_tracks(game: &Shadowrun, progress: &Progress) -> Result<Vec<Finding>> {
    let soundtrack = &game.soundtrack;
    progress.begin_stage("Reading every track", soundtrack.tracks.len() as u64);
    let check_track = |(track_index, track): (usize, &Track)| {
        progress.advance(1)?;
        let streams = Song::new(&soundtrack.ress_path, track.current_pointer.to_range(), None)
            .to_sound()
            .list_ogg_streams()?;
        if soundtrack.silent_tracks.contains(&track_index) || streams.is_ok_and(|streams| streams.len() == 1)
        {
            return Ok(None);
        }
        let message = format!("The music of {} is damaged or cut short. {VERIFY_FILES_HINT}", track.name);
        Ok(Some(
            Finding::new("damaged-track", Severity::Error, message)
                .with_key(format_track_key(&track.name))
                .with_file(&soundtrack.ress_path, None),
        ))
    };
    soundtrack.tracks.par_iter().enumerate().map(check_track).filter_map(Result::transpose).collect()
}
