//! The content that a pack provides for one key.

use super::files::PackFile;
use super::kind::DefinitionKind;
use super::land::Land;
use super::problem::SourceLocation;
use super::record::DefinitionRecord;

/// One image, sound, record or land of a pack, with its key and source location.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The key, as [`DefinitionKind::format_key`] spells it.
    pub key: String,
    /// The file and line that contain the definition.
    pub(crate) location: SourceLocation,
    /// The parsed content.
    pub body: DefinitionBody,
}

/// The parsed content of a [`Definition`].
#[derive(Clone, Debug)]
pub enum DefinitionBody {
    /// An image, a sound or music.
    Media {
        /// The kind of media.
        kind: DefinitionKind,
        /// The name by which the game requests the file.
        index: String,
        /// The file in the pack.
        file: PackFile,
    },
    /// An action, entity, portal, tile or item.
    Record(DefinitionRecord),
    /// A land.
    Land(Land),
}

impl Definition {
    /// Creates a definition whose key is derived from `body`.
    pub(crate) fn new(location: SourceLocation, body: DefinitionBody) -> Self {
        let key = match &body {
            DefinitionBody::Media { kind, index, .. } => kind.format_key(index),
            DefinitionBody::Record(record) => record.compute_key(),
            DefinitionBody::Land(land) => land.compute_key(),
        };
        Self { key, location, body }
    }

    /// Returns the normalized text of a record or land, or `None` for media.
    pub fn format_text(&self) -> Option<String> {
        match &self.body {
            DefinitionBody::Media { .. } => None,
            DefinitionBody::Record(record) => Some(record.format_line()),
            DefinitionBody::Land(land) => Some(land.format_file()),
        }
    }

    /// Returns the body if it is a record.
    pub(crate) fn as_record(&self) -> Option<&DefinitionRecord> {
        if let DefinitionBody::Record(record) = &self.body { Some(record) } else { None }
    }

    /// Returns the body if it is a land.
    pub(crate) fn as_land(&self) -> Option<&Land> {
        if let DefinitionBody::Land(land) = &self.body { Some(land) } else { None }
    }

    /// Lists the keys that this definition references, each with the location of the reference.
    pub(crate) fn list_references(&self) -> Vec<(String, SourceLocation)> {
        match &self.body {
            DefinitionBody::Media { .. } => Vec::new(),
            DefinitionBody::Record(record) => {
                record.list_references().into_iter().map(|key| (key, self.location.clone())).collect()
            }
            DefinitionBody::Land(land) => land
                .list_references()
                .into_iter()
                .map(|(key, line)| (key, SourceLocation::new(&self.location.file, line)))
                .collect(),
        }
    }
}
