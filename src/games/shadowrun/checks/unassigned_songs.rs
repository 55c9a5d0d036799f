//! Finds the songs of enabled packs that matched no track.

use crate::games::shadowrun::{Shadowrun, UnassignedSong};
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_unassigned_songs(game: &Shadowrun, snapshot: &GameSnapshot) -> Vec<Finding> {
    let songs = game.iter_unassigned_songs().filter(|(pack, _)| snapshot.get_profile().is_enabled(pack));
    let create_finding = |(pack, song): (_, &UnassignedSong)| {
        let message = format!("{} matches no track, so it is never played. Assign it to one.", song.name);
        Finding::new("unassigned-song", Severity::Note, message).with_layer(pack)
    };
    songs.map(create_finding).collect()
}
