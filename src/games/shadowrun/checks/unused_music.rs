//! Reports the bytes of the resS to which no track points.

use indicatif::DecimalBytes;

use crate::games::shadowrun::Shadowrun;
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_unused_music(game: &Shadowrun, _: &GameSnapshot) -> Vec<Finding> {
    let soundtrack = &game.soundtrack;
    let used_length =
        soundtrack.tracks.iter().map(|track| track.baseline.pointer.to_range().end).max().unwrap_or(0);
    let notes = [
        (
            game.count_unused_bytes(),
            "spare-music",
            "of music that is switched off, so that switching back is instant. Restoring removes it.",
        ),
        (
            soundtrack.get_baseline_length().saturating_sub(used_length),
            "unknown-bytes",
            "that no track uses. Pakstack cannot show that they are its own, so it leaves them.",
        ),
    ];
    let create_finding = |(bytes, check, description)| {
        Finding::new(check, Severity::Note, format!("The resS holds {} {description}", DecimalBytes(bytes)))
            .with_file(&soundtrack.ress_path, None)
    };
    notes.into_iter().filter(|(bytes, ..)| *bytes > 0).map(create_finding).collect()
}
