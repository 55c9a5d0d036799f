//! Finds the user's annotation of a mod, even after the mod was updated or renamed.

use super::VersionedName;
use crate::model::Resolution;
use crate::resolver::{Layer, ModId};
use crate::state::{Annotation, Annotations, ModFingerprint};

/// The annotations of one game, with those whose mod no longer exists.
pub(crate) struct AnnotationIndex<'a> {
    annotations: &'a Annotations,
    /// The key, the series name and the annotation of each missing mod.
    orphans: Vec<(&'a str, String, &'a Annotation)>,
}

impl<'a> AnnotationIndex<'a> {
    /// Indexes the annotations of `resolution`.
    pub(crate) fn new(resolution: &'a Resolution) -> Self {
        let annotations = &resolution.profiles.annotations;
        let orphans = annotations.iter().filter(|(key, annotation)| {
            annotation.fingerprint.is_some()
                && resolution.content.find_layer_id(&ModId::new(key.as_str())).is_none()
        });
        let orphans = orphans.map(|(key, annotation)| (key.as_str(), get_series(key), annotation));
        Self { annotations, orphans: orphans.collect() }
    }

    /// Returns the annotation of `layer` with the key under which it is stored. A layer without one inherits
    /// that of a missing mod that it replaced, that had the same content, or that was another version of it.
    pub(crate) fn find_annotation(
        &self,
        layer: &Layer,
        previous_ids: &[ModId],
    ) -> Option<(&'a str, &'a Annotation)> {
        if let Some((key, annotation)) = self.annotations.get_key_value(layer.id.as_str()) {
            return Some((key, annotation));
        }
        if self.orphans.is_empty() {
            return None;
        }
        let series = get_series(layer.id.as_str());
        let orphan = self.orphans.iter().find(|(key, orphan_series, annotation)| {
            *orphan_series == series
                || previous_ids.iter().any(|id| id.as_str() == *key)
                || annotation
                    .fingerprint
                    .is_some_and(|fingerprint: ModFingerprint| fingerprint.matches_layer(layer))
        });
        orphan.map(|&(key, _, annotation)| (key, annotation))
    }
}

fn get_series(mod_id: &str) -> String {
    VersionedName::parse(mod_id.rsplit('/').next().unwrap_or(mod_id)).series
}
