//! Entries that give the files of a layer other keys, and add the definitions that those files contain.

use std::borrow::Cow;
use std::sync::Arc;

use bstr::{BStr, BString, ByteSlice, Finder};

use super::{ContentSet, Entries, Entry, KeyId, NewEntry, fold_key};

/// An entry that is a part of a file, such as one shader.
pub(super) struct DefinitionContent {
    file_index: u32,
    pub(super) source_name: BString,
    text: Box<[u8]>,
}

impl Entries {
    /// Copies the entries of `parent`, each at the same index, under the key that `map_key` returns.
    pub(crate) fn derive_from(parent: &Arc<Self>, map_key: impl Fn(&[u8]) -> Cow<'_, [u8]>) -> Self {
        let mut entries = Self::with_capacity(parent.len(), parent.keys.len());
        for entry in parent.iter() {
            entries.push(NewEntry {
                is_fallback: entry.is_fallback(),
                is_exact: entry.is_exact(),
                exclusion_reason: entry.get_exclusion_reason(),
                ..NewEntry::new(&map_key(entry.get_key()), entry.get_size(), entry.get_crc())
            });
        }
        entries.parent = Some(parent.clone());
        entries
    }

    /// Appends the definition `text`, which starts at `line` of the entry `file_index`.
    pub(crate) fn push_definition(&mut self, key: &[u8], file_index: u32, line: usize, text: &[u8]) {
        let source_name = format!("{}, line {line}", self.get_entry(file_index).get_source_name()).into();
        // Engines ignore letter case, so definitions that differ only in case are identical.
        self.push(NewEntry::from_content(key, &text.to_ascii_lowercase()));
        self.definitions.push(DefinitionContent { file_index, source_name, text: text.into() });
    }

    /// Returns whether [`Self::derive_from`] created these entries from `parent`.
    pub(crate) fn is_derived_from(&self, parent: &Arc<Self>) -> bool {
        self.parent.as_ref().is_some_and(|own_parent| Arc::ptr_eq(own_parent, parent))
    }

    /// Returns the number of entries that are not definitions. They come first.
    pub(crate) fn get_file_count(&self) -> usize {
        self.len() - self.definitions.len()
    }

    /// Like [`Self::match_search_terms`], but matches the whole path of a derived entry.
    pub fn match_path_terms<'a>(&'a self, terms: &'a [Finder<'_>]) -> impl Iterator<Item = bool> {
        let definitions = (self.get_file_count()..self.len()).map(|index| {
            let key = fold_key(self.get_entry(index as u32).get_key());
            terms.iter().all(|term| term.find(&key).is_some())
        });
        self.parent.as_deref().unwrap_or(self).match_search_terms(terms).chain(definitions)
    }
}

impl<'a> Entry<'a> {
    pub(super) fn get_parent_entry(self) -> Option<Self> {
        self.entries.parent.as_ref()?.get(self.index())
    }

    pub(super) fn get_definition(self) -> Option<&'a DefinitionContent> {
        self.entries.definitions.get(self.index().checked_sub(self.entries.get_file_count())?)
    }

    /// Returns the content of a definition, or `None` for a file.
    pub(crate) fn get_definition_text(self) -> Option<&'a [u8]> {
        Some(&self.get_definition()?.text)
    }

    /// Returns the index of the file that contains a definition, or a file's own index.
    pub(crate) fn get_file_index(self) -> u32 {
        self.get_definition().map_or(self.index() as u32, |definition| definition.file_index)
    }

    /// Returns the key of a file before any derivation, or `None` for a definition.
    pub(crate) fn get_path(self) -> Option<&'a BStr> {
        self.get_definition().is_none().then(|| self.get_parent_entry().unwrap_or(self).get_key().as_bstr())
    }
}

impl ContentSet {
    /// Returns the path of `key`, unless it has a definition or files in several formats.
    pub(crate) fn find_common_path(&self, key: KeyId) -> Option<&BStr> {
        let path = self.get_entry(self.get_first_entry(key)?).get_path()?;
        let is_same_path = |other: &BStr| self.rules.is_same_key(path, other);
        self.iter_key_entries(key)
            .all(|entry| self.get_entry(entry).get_path().is_some_and(is_same_path))
            .then_some(path)
    }

    /// Returns the text by which users know `key`: its common path, or else the asset's name.
    pub fn get_key_label(&self, key: KeyId) -> &BStr {
        self.find_common_path(key).unwrap_or_else(|| self.get_key_text(key))
    }
}
