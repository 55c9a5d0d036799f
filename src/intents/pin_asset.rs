//! Pins of assets. An asset has at most one pin, by its name or by one of its paths.

use crate::model::{GameSnapshot, KeyGroup};
use crate::resolver::{LayerId, ModId};
use crate::state::{ChangeBuilder, Edit};
use crate::{Error, Result};

/// Returns whether the paths or names `a` and `b` denote one asset.
fn is_same_asset(snapshot: &GameSnapshot, a: &str, b: &str) -> bool {
    let find_key = |request: &str| {
        let resolver = snapshot.game.as_asset_resolver();
        resolver
            .and_then(|resolver| resolver.find_asset_keys(request).into_iter().next())
            .unwrap_or_else(|| request.into())
    };
    snapshot.content.rules().is_same_key(find_key(a).as_bytes(), find_key(b).as_bytes())
}

/// Iterates over the pins of the asset that `key` denotes.
pub(crate) fn iter_asset_pins<'a>(
    snapshot: &'a GameSnapshot,
    key: &'a str,
) -> impl Iterator<Item = (&'a String, &'a ModId)> {
    let pins = snapshot.get_profile().pins.iter();
    pins.filter(move |(other, _)| KeyGroup::parse(other).is_none() && is_same_asset(snapshot, other, key))
}

/// Records the removal of every pin of the asset `key`, except the one stored as `retained_key`.
pub(super) fn remove_asset_pins(
    snapshot: &GameSnapshot,
    key: &str,
    retained_key: Option<&str>,
    change: &mut ChangeBuilder,
) {
    for (other, id) in
        iter_asset_pins(snapshot, key).filter(|(other, _)| Some(other.as_str()) != retained_key)
    {
        change.push_edit(Edit::Pin { key: other.clone(), before: Some(id.clone()), after: None });
    }
}

/// Fails if no patch can make the game load the asset `key` from `layer`.
pub(super) fn validate_asset_pin(snapshot: &GameSnapshot, key: &str, layer: LayerId) -> Result<()> {
    let resolver = snapshot.game.as_asset_resolver();
    match resolver.and_then(|resolver| resolver.find_pin_obstacle(snapshot, key.as_bytes(), layer)) {
        Some(reason) => Err(Error::new_refused(format!(
            "The game cannot be made to load {key} from {}: {reason}. Turn off or remove the copy that wins instead.",
            snapshot.content.get_layer(layer).name
        ))),
        None => Ok(()),
    }
}
