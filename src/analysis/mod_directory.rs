//! Recognizes the layers that load only when their own mod directory is played.

use crate::resolver::{Availability, ContentSet, LayerId};

/// The rule by which a game excludes the layers of such a directory.
const INACTIVE_DIRECTORY_RULE: &str = "inactive-folder";

/// Returns the name of the mod directory of the layer `id`, if the game does not search that directory.
pub(crate) fn find_inactive_directory(content: &ContentSet, id: LayerId) -> Option<&str> {
    let layer = content.get_layer(id);
    match layer.availability {
        Availability::Unused(reason) if reason.rule == INACTIVE_DIRECTORY_RULE => {
            layer.id.as_str().split('/').nth(1)
        }
        _ => None,
    }
}
