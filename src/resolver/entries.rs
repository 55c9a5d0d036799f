//! The entries of one layer. They are packed, because a large installation has a million of them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bstr::{BStr, BString, ByteSlice, Finder};

use super::derived::DefinitionContent;
use super::{ResolutionReason, key};

/// An entry to add to [`Entries`].
#[derive(Clone, Copy, Default)]
pub struct NewEntry<'a> {
    /// The key, with segments separated by `/`.
    pub key: &'a [u8],
    /// The name inside the layer, if it differs from `key`.
    pub source_name: Option<&'a [u8]>,
    /// The size of the content in bytes.
    pub size: u64,
    /// The content's CRC-32. If `None`, it is computed once another candidate has the same size.
    pub crc: Option<u32>,
    /// Whether the entry loses to every non-fallback entry, regardless of the layer order.
    pub is_fallback: bool,
    /// Whether the entry answers only a request with exactly this spelling.
    pub is_exact: bool,
    /// Why the game never uses the entry, if it does not.
    pub exclusion_reason: Option<ResolutionReason>,
}

impl<'a> NewEntry<'a> {
    /// Creates an entry without flags.
    pub fn new(key: &'a (impl AsRef<[u8]> + ?Sized), size: u64, crc: Option<u32>) -> Self {
        Self { key: key.as_ref(), size, crc, ..Self::default() }
    }

    /// Creates an entry with the size and CRC of `content`.
    pub fn from_content(key: &'a (impl AsRef<[u8]> + ?Sized), content: &[u8]) -> Self {
        Self::new(key, content.len() as u64, Some(crc32fast::hash(content)))
    }
}

/// The entries of one layer, in the layer's own order.
///
/// The keys share one buffer, and each entry has a 13-byte record. A value is immutable once its scan ends,
/// apart from lazily computed CRCs, so rescans and threads share it through an `Arc`.
#[derive(Default)]
pub struct Entries {
    pub(super) keys: Vec<u8>,
    records: Vec<EntryRecord>,
    // Few entries have these properties, so they are stored by entry index outside the records.
    source_names: BTreeMap<u32, BString>,
    exclusion_reasons: BTreeMap<u32, ResolutionReason>,
    lazy_crcs: BTreeMap<u32, OnceLock<u32>>,
    overflow_sizes: BTreeMap<u32, u64>,
    /// The entries from which [`Self::derive_from`] copied these.
    pub(super) parent: Option<Arc<Self>>,
    /// The content of the last entries, which are definitions.
    pub(super) definitions: Vec<DefinitionContent>,
}

#[repr(Rust, packed)]
struct EntryRecord {
    /// The size in bytes, or [`SIZE_OVERFLOW`] if it is in `overflow_sizes`.
    size: u32,
    /// The end offset of the key in `keys`. The key starts at the previous record's `key_end`.
    key_end: u32,
    crc: u32,
    flags: u8,
}

const SIZE_OVERFLOW: u32 = u32::MAX;

const HAS_CRC: u8 = 1;
const FALLBACK: u8 = 2;
const EXACT: u8 = 4;
const EXCLUDED: u8 = 8;

impl Entries {
    /// Creates an empty list with capacity for `entry_count` entries and `key_bytes` bytes of keys.
    pub(crate) fn with_capacity(entry_count: usize, key_bytes: usize) -> Self {
        Self {
            keys: Vec::with_capacity(key_bytes),
            records: Vec::with_capacity(entry_count),
            ..Self::default()
        }
    }

    /// Appends `entry`.
    pub(crate) fn push(&mut self, entry: NewEntry<'_>) {
        let index = self.records.len() as u32;
        let key = &entry.key[..entry.key.len().min(u32::MAX as usize - self.keys.len())];
        if let Some(source_name) = entry.source_name {
            self.source_names.insert(index, source_name.into());
        }
        if let Some(reason) = entry.exclusion_reason {
            self.exclusion_reasons.insert(index, reason);
        }
        if entry.crc.is_none() {
            self.lazy_crcs.insert(index, OnceLock::new());
        }
        let size = entry.size.try_into().unwrap_or(SIZE_OVERFLOW);
        if size == SIZE_OVERFLOW {
            self.overflow_sizes.insert(index, entry.size);
        }
        let flags = [
            (HAS_CRC, entry.crc.is_some()),
            (FALLBACK, entry.is_fallback),
            (EXACT, entry.is_exact),
            (EXCLUDED, entry.exclusion_reason.is_some()),
        ];
        self.keys.extend_from_slice(key);
        self.records.push(EntryRecord {
            size,
            key_end: self.keys.len() as u32,
            crc: entry.crc.unwrap_or_default(),
            flags: flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum(),
        });
    }

    /// Returns the number of entries.
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    /// Returns whether there are no entries.
    pub(crate) fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Returns the entry at `index`.
    pub(crate) fn get(&self, index: usize) -> Option<Entry<'_>> {
        self.records.get(index).map(|record| Entry { entries: self, record, index: index as u32 })
    }

    pub(super) fn get_entry(&self, index: u32) -> Entry<'_> {
        Entry { entries: self, record: &self.records[index as usize], index }
    }

    /// Iterates over the entries in index order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entry<'_>> + DoubleEndedIterator {
        (0..self.records.len() as u32).map(|index| self.get_entry(index))
    }

    /// Yields, for each entry, whether its folded key contains all of `terms`.
    pub fn match_search_terms<'a>(&'a self, terms: &'a [Finder<'_>]) -> impl Iterator<Item = bool> {
        // The keys are contiguous, so one search skips every key that lacks a term.
        let text = if terms.is_empty() { Vec::new() } else { key::fold_key(&self.keys) };
        let mut match_offsets = vec![None; terms.len()];
        self.iter().map(Entry::get_key_range).map(move |Range { start, end }| {
            terms.iter().zip(&mut match_offsets).all(|(term, match_offset)| {
                match_offset.take_if(|offset| *offset < start);
                let offset = *match_offset.get_or_insert_with(|| {
                    term.find(&text[start..]).map_or(text.len(), |offset| start + offset)
                });
                offset + term.needle().len() <= end
            })
        })
    }

    /// Returns the hash of each key. Folding the whole buffer is much faster than folding each key.
    pub(super) fn compute_key_hashes(&self) -> Vec<u32> {
        let text = key::fold_key(&self.keys);
        self.iter().map(|entry| key::hash_folded_key(&text[entry.get_key_range()])).collect()
    }

    pub(super) fn has_exclusions(&self) -> bool {
        !self.exclusion_reasons.is_empty()
    }
}

/// Compares by identity: a rescan that finds no change reuses the same value.
impl PartialEq for Entries {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'a> FromIterator<NewEntry<'a>> for Entries {
    fn from_iter<I: IntoIterator<Item = NewEntry<'a>>>(entries: I) -> Self {
        let mut collected = Self::default();
        for entry in entries {
            collected.push(entry);
        }
        collected
    }
}

/// A view of one entry of [`Entries`]. [`NewEntry`] describes its properties.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub(super) entries: &'a Entries,
    record: &'a EntryRecord,
    index: u32,
}

impl<'a> Entry<'a> {
    fn has_flag(self, flag: u8) -> bool {
        self.record.flags & flag != 0
    }

    /// Returns the index of the entry in its layer.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// Returns the key as this layer spells it.
    pub fn get_key(self) -> &'a BStr {
        self.entries.keys[self.get_key_range()].as_bstr()
    }

    fn get_key_range(self) -> Range<usize> {
        let start = self
            .index()
            .checked_sub(1)
            .map_or(0, |previous_index| self.entries.records[previous_index].key_end);
        start as usize..self.record.key_end as usize
    }

    /// Returns the name inside the layer, which defaults to the key.
    pub fn get_source_name(self) -> &'a BStr {
        if let Some(definition) = self.get_definition() {
            return definition.source_name.as_bstr();
        }
        if let Some(parent_entry) = self.get_parent_entry() {
            return parent_entry.get_source_name();
        }
        self.entries
            .source_names
            .get(&self.index)
            .map_or_else(|| self.get_key(), |source_name| source_name.as_bstr())
    }

    /// Returns the size of the content in bytes.
    pub fn get_size(self) -> u64 {
        match self.record.size {
            SIZE_OVERFLOW => self.entries.overflow_sizes[&self.index],
            size => size.into(),
        }
    }

    /// Returns the content's CRC-32, if it was scanned or has been cached.
    pub fn get_crc(self) -> Option<u32> {
        if self.has_flag(HAS_CRC) {
            Some(self.record.crc)
        } else if let Some(parent_entry) = self.get_parent_entry() {
            parent_entry.get_crc()
        } else {
            self.entries.lazy_crcs.get(&self.index)?.get().copied()
        }
    }

    /// Caches a `crc` that the scan omitted. Every owner of the [`Entries`] sees it.
    pub(crate) fn cache_crc(self, crc: u32) {
        if let Some(cell) = self.entries.lazy_crcs.get(&self.index) {
            cell.get_or_init(|| crc);
        }
    }

    /// See [`NewEntry::is_fallback`].
    pub fn is_fallback(self) -> bool {
        self.has_flag(FALLBACK)
    }

    /// See [`NewEntry::is_exact`].
    pub(crate) fn is_exact(self) -> bool {
        self.has_flag(EXACT)
    }

    /// See [`NewEntry::exclusion_reason`].
    pub(crate) fn get_exclusion_reason(self) -> Option<ResolutionReason> {
        if self.has_flag(EXCLUDED) { self.entries.exclusion_reasons.get(&self.index).copied() } else { None }
    }

    /// Returns whether `other` has the same size and CRC. An unknown CRC matches nothing.
    pub(crate) fn is_identical_to(self, other: Entry<'_>) -> bool {
        self.get_size() == other.get_size() && self.get_crc().is_some_and(|crc| other.get_crc() == Some(crc))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn get_size_returns_full_size_when_it_exceeds_32_bits() {
        let sizes = [0, u64::from(u32::MAX), 1 << 40];
        let entries: Entries = sizes.iter().map(|&size| NewEntry::new("key", size, None)).collect();
        assert_eq!(entries.iter().map(Entry::get_size).collect::<Vec<_>>(), sizes);
    }

    #[test]
    fn match_search_terms_rejects_term_when_it_spans_two_keys() {
        let entries: Entries = ["xa", "bx", "x/AB"].iter().map(|key| NewEntry::new(*key, 0, None)).collect();
        let terms = [Finder::new("ab")];
        assert_eq!(entries.match_search_terms(&terms).collect::<Vec<_>>(), [false, false, true]);
    }

    #[test]
    fn is_identical_to_is_false_until_crcs_are_cached() {
        let entries: Entries = ["a", "b"].iter().map(|key| NewEntry::new(*key, 3, None)).collect();
        let [first, second] = [0, 1].map(|index| entries.get_entry(index));
        assert!(!first.is_identical_to(second));
        first.cache_crc(7);
        second.cache_crc(7);
        assert!(first.is_identical_to(second));
    }
}
