//! Sets the user's title, favourite mark, tags and note of a mod or a map.

use crate::model::{GameSnapshot, Intent};
use crate::resolver::Layer;
use crate::state::{Annotation, ChangeBuilder, Edit, ModFingerprint};
use crate::{Error, Result};

const MAX_NAME_LENGTH: usize = 200;
const MAX_NOTE_LENGTH: usize = 10_000;

/// Replaces one annotation.
pub(crate) struct Annotate {
    /// The key under which it is stored.
    pub(crate) key: String,
    /// The name of the mod or map in the history.
    pub(crate) subject: String,
    /// The key of the annotation that this one was derived from. It is removed if it differs from `key`.
    pub(crate) previous_key: Option<String>,
    /// The new content.
    pub(crate) annotation: Annotation,
}

impl Annotate {
    /// Starts from `current`, which is the stored key and the annotation of `layer`, if it has one.
    pub(crate) fn from_layer(layer: &Layer, current: Option<(&str, &Annotation)>) -> Self {
        let annotation = current.map_or_default(|(_, annotation)| annotation.clone());
        Self {
            key: layer.id.to_string(),
            subject: layer.name.clone(),
            previous_key: current.map(|(key, _)| key.into()),
            annotation: Annotation { fingerprint: Some(ModFingerprint::from_layer(layer)), ..annotation },
        }
    }

    /// Sets the favourite mark under `key`, for a subject that has no other annotation.
    pub(crate) fn from_favourite(key: String, subject: &str, is_favourite: bool) -> Self {
        let annotation = Annotation { is_favourite, ..Annotation::default() };
        Self { key, subject: subject.into(), previous_key: None, annotation }
    }

    fn format_label(&self, before: &Annotation, after: &Annotation) -> String {
        let subject = &self.subject;
        if before.is_favourite != after.is_favourite {
            let (verb, preposition) = if after.is_favourite { ("Added", "to") } else { ("Removed", "from") };
            return format!("{verb} {subject} {preposition} the favourites");
        }
        let field = if before.title != after.title {
            "title"
        } else if before.tags != after.tags {
            "tags"
        } else {
            "note"
        };
        format!("Changed the {field} of {subject}")
    }
}

impl Intent for Annotate {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let normalize_name = |name: &String| name.split_whitespace().collect::<Vec<_>>().join(" ");
        let after = Annotation {
            title: normalize_name(&self.annotation.title),
            tags: self.annotation.tags.iter().map(normalize_name).filter(|tag| !tag.is_empty()).collect(),
            note: self.annotation.note.trim().into(),
            ..self.annotation.clone()
        };
        let has_long_name =
            after.tags.iter().chain([&after.title]).any(|name| name.chars().count() > MAX_NAME_LENGTH);
        if has_long_name || after.note.chars().count() > MAX_NOTE_LENGTH {
            return Err(Error::new_refused(format!(
                "A title or tag has at most {MAX_NAME_LENGTH} characters, and a note {MAX_NOTE_LENGTH}. Shorten it."
            )));
        }

        let annotations = &snapshot.profiles.annotations;
        let previous_key = self.previous_key.as_ref().unwrap_or(&self.key);
        let previous = annotations.get(previous_key).cloned().unwrap_or_default();
        if after == (Annotation { fingerprint: after.fingerprint, ..previous.clone() }) {
            return Ok(());
        }
        change.set_label(self.format_label(&previous, &after));
        let mut set_annotation = |key: &String, after| {
            change.push_edit(Edit::Annotate {
                key: key.clone(),
                before: annotations.get(key).cloned(),
                after,
            });
        };
        if *previous_key != self.key {
            set_annotation(previous_key, None);
        }
        set_annotation(&self.key, Some(after).filter(|annotation| !annotation.is_empty()));
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}
