//! The layer that holds the user's own replacements.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::{LayerReader, LayerSource, Resolution};
use crate::formats::conversion::{MAX_INPUT_BYTES, MediaFormat};
use crate::formats::copy_file_contents;
use crate::resolver::{Layer, LayerOrigin, ModId, NewEntry, ResolutionReason};
use crate::state::{Replacement, Store};
use crate::{Error, IoContext, Progress, Result};

/// The id and name of the layer of replacements.
pub(crate) const REPLACEMENT_LAYER_NAME: &str = "My changes";

const MISSING_FILE: ResolutionReason =
    ResolutionReason::new("missing-replacement", "its file is missing from Pakstack's folder");

/// The layer of replacements, with the key and stored file of each of its entries.
#[derive(Clone)]
pub(super) struct ReplacementLayer {
    pub(super) layer: Arc<Layer>,
    pub(super) files: Vec<(String, Replacement)>,
    /// The keys whose stored file is missing or truncated. Their entries are unused.
    dormant_keys: BTreeSet<String>,
}

impl ReplacementLayer {
    pub(super) fn new(replacements: &BTreeMap<String, Replacement>, store: &Store) -> Self {
        let files: Vec<_> = replacements.clone().into_iter().collect();
        let dormant_keys = find_dormant_keys(&files, store);
        let entries = files.iter().map(|(key, replacement)| NewEntry {
            exclusion_reason: dormant_keys.contains(key).then_some(MISSING_FILE),
            ..NewEntry::new(key, replacement.size, Some(replacement.crc))
        });
        let entries = entries.collect();
        let mut layer = Layer::new(
            ModId::new(REPLACEMENT_LAYER_NAME),
            REPLACEMENT_LAYER_NAME,
            LayerOrigin::Replacements,
            store.directory().join(Store::RETAINED_DIRECTORY),
            Arc::new(entries),
        );
        layer.size_bytes = replacements.values().map(|replacement| replacement.size).sum();
        layer.fault = dormant_keys.first().map(|key| {
            let count_suffix = match dormant_keys.len() - 1 {
                0 => String::new(),
                other_count => format!(" (and {other_count} more)"),
            };
            format!("the file that replaces {key}{count_suffix} is missing, so it has no effect. Replace it again, or revert it")
        });
        Self { layer: Arc::new(layer), files, dormant_keys }
    }

    /// Returns whether a stored file has disappeared or returned since the layer was built.
    pub(super) fn is_stale(&self, store: &Store) -> bool {
        find_dormant_keys(&self.files, store) != self.dormant_keys
    }

    pub(super) fn is_built_from(&self, replacements: &BTreeMap<String, Replacement>) -> bool {
        self.files.iter().map(|(key, replacement)| (key, replacement)).eq(replacements)
    }
}

fn find_dormant_keys(files: &[(String, Replacement)], store: &Store) -> BTreeSet<String> {
    let is_complete = |replacement: &Replacement| {
        let path = store.resolve_content_path(&replacement.rooted_path);
        path.is_ok_and(|path| path.metadata().is_ok_and(|metadata| metadata.len() >= replacement.size))
    };
    files.iter().filter(|(_, replacement)| !is_complete(replacement)).map(|(key, _)| key.clone()).collect()
}

pub(super) struct ReplacementReader<'a> {
    pub(super) source: &'a dyn LayerSource,
    pub(super) store: &'a Store,
    pub(super) files: &'a [(String, Replacement)],
}

impl LayerReader for ReplacementReader<'_> {
    fn open_entry(&mut self, index: usize) -> Result<Box<dyn Read + '_>> {
        let (key, replacement) = self
            .files
            .get(index)
            .ok_or_else(|| Error::ChangedOnDisk { path: self.store.get_state_path() })?;
        let path = self.store.resolve_content_path(&replacement.rooted_path)?;
        let file = File::open(&path).and_then(|file| self.source.open_replacement(key, file));
        Ok(Box::new(file.with_path_context("read", path)?))
    }
}

impl Resolution {
    /// Writes `input` to `output` in the picture or sound format that the extension of `key` names, and returns
    /// a note about any conversion. A file for any other key is copied.
    pub(crate) fn convert_media(
        &self,
        key: &str,
        input: &Path,
        output: &Path,
        progress: &Progress,
    ) -> Result<Option<String>> {
        let mut entries = self.lookup_key(key).into_iter().map(|candidate| candidate.entry);
        let Some(format) = MediaFormat::from_path(key.as_bytes()) else {
            return copy_file_contents(input, output).map(|_| None);
        };
        let original_entry = entries.find(|&entry| self.find_replacement(entry).is_none());
        let original = original_entry.and_then(|entry| self.read_entry(entry, MAX_INPUT_BYTES).ok());
        let mut header = Vec::new();
        File::open(input)
            .and_then(|file| file.take(64).read_to_end(&mut header))
            .with_path_context("read", input)?;
        // Despite its extension, a key whose own content is neither a picture nor a sound accepts any data.
        if !MediaFormat::is_media(&header)
            && original.as_deref().is_some_and(|bytes| !MediaFormat::is_media(bytes))
        {
            return copy_file_contents(input, output).map(|_| None);
        }
        format.convert_file(input, output, original.as_deref(), progress)
    }
}
