//! Finds tracks whose pointer does not refer to an Ogg Vorbis stream.

use crate::games::shadowrun::{
    RestoreOriginalMusic, Shadowrun, TRACK_NOUN, Track, VERIFY_FILES_HINT, format_track_key,
};
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_silent_tracks(game: &Shadowrun, _: &GameSnapshot) -> Vec<Finding> {
    let ress_path = &game.soundtrack.ress_path;
    let tracks = game.soundtrack.silent_tracks.iter().map(|&index| &game.get_tracks()[index]);
    let (repairable_tracks, lost_tracks): (Vec<&Track>, Vec<_>) =
        tracks.partition(|track| track.baseline.pointer != track.current_pointer);
    let create_finding =
        |message| Finding::new("silent-track", Severity::Error, message).with_file(ress_path, None);
    let mut findings = Vec::new();
    if !repairable_tracks.is_empty() {
        let message = format!(
            "The game cannot play {}, because another program changed only one of its two music files. \
             Shadow-Tune's -restore does that when its backup has Pakstack's music. \
             Going back to the original music repairs it, and so does `pakstack restore`.",
            TRACK_NOUN.format_count(repairable_tracks.len())
        );
        findings.push(create_finding(message).with_fix("Original music", RestoreOriginalMusic));
    }
    for Track { name, .. } in lost_tracks {
        let message =
            format!("{name} points at no Ogg Vorbis music, so the game cannot play it. {VERIFY_FILES_HINT}");
        findings.push(create_finding(message).with_key(format_track_key(name)));
    }
    findings
}
