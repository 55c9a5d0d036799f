//! The registry of supported games.

pub mod asobo;
pub mod idtech3;
pub mod openspades;
pub mod pak;
pub mod quake3;
pub mod shadowrun;
pub mod tremulous;
pub mod yuuki;

use crate::model::GameKind;
use crate::{Error, Result};

/// Every supported kind of game, in the order in which they try to recognize a directory.
pub(crate) static GAME_KINDS: &[&GameKind] = &[
    &openspades::KIND,
    // Tremulous precedes Quake 3, which would recognize it as a stand-alone game on its engine.
    &tremulous::KIND,
    &quake3::KIND,
    &yuuki::KIND,
    &shadowrun::KIND,
    &asobo::KIND,
];

/// Finds the kind of game with this `id`, in any letter case.
pub fn find_game_kind(id: &str) -> Result<&'static GameKind> {
    GAME_KINDS.iter().copied().find(|kind| kind.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
        let known_ids: Vec<_> = GAME_KINDS.iter().map(|kind| kind.id).collect();
        Error::new_refused(format!(
            "There is no kind of game called `{id}`. Use one of: {}.",
            known_ids.join(", ")
        ))
    })
}
