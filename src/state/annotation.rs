//! What the user has noted about a mod or a map. Annotations belong to a game, and not to one profile.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::resolver::Layer;

/// Annotations by key: the id of a mod, or `map:NAME`.
pub(crate) type Annotations = BTreeMap<String, Annotation>;

/// The user's own title, favourite mark, tags and note.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotation {
    /// The title that replaces the derived one, unless it is empty.
    pub(crate) title: String,
    /// Whether the user marked it as a favourite.
    #[serde(rename = "favourite")]
    pub(crate) is_favourite: bool,
    /// The tags.
    pub(crate) tags: BTreeSet<String>,
    /// Free text.
    pub(crate) note: String,
    /// Identifies the mod after a rename. A map has none.
    pub(crate) fingerprint: Option<ModFingerprint>,
}

impl Annotation {
    /// Returns whether the annotation has nothing that the user entered.
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self { fingerprint: self.fingerprint, ..Self::default() }
    }
}

/// The size of a mod, and a hash of the keys and sizes of its entries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModFingerprint(u64, u32);

impl ModFingerprint {
    /// Computes the fingerprint of `layer`, without I/O.
    pub(crate) fn from_layer(layer: &Layer) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        for entry in layer.entries.iter() {
            hasher.update(entry.get_key());
            hasher.update(&entry.get_size().to_le_bytes());
        }
        Self(layer.size_bytes, hasher.finalize())
    }

    /// Returns whether `layer` has this fingerprint.
    pub(crate) fn matches_layer(self, layer: &Layer) -> bool {
        self.0 == layer.size_bytes && self == Self::from_layer(layer)
    }
}
