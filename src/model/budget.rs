//! Limits how many bytes of one mod are parsed, so that a small archive cannot exhaust memory or time.

use std::io::Read;

use foldhash::HashMap;

use super::{Finding, Resolution, Severity};
use crate::resolver::{Entry, EntryRef, Layer};
use crate::{Error, IoContext, Result};

/// The limit on the total uncompressed size of one layer's files of one kind.
///
/// A layer that exceeds a budget has none of those files parsed. The listing alone decides, so the result
/// needs no I/O and does not depend on which files were requested.
pub(crate) struct ParseBudget {
    /// Names the files in messages.
    description: &'static str,
    /// The lower-case extensions of the files.
    extensions: &'static [&'static str],
    /// The limit for a layer of any size.
    minimum_bytes: u64,
    /// A larger layer's limit, as a multiple of its size on disk.
    size_multiplier: u64,
}

impl ParseBudget {
    /// Parsed text stays in memory, at about twenty times its size.
    const TEXT: Self = Self {
        description: "scripts",
        extensions: &["shader", "mtr", "arena", "bot", "skin", "menu", "as", "particle", "trail"],
        minimum_bytes: 8 << 20,
        size_multiplier: 0,
    };
    /// Binary files are parsed one at a time, so their budget bounds the time of decompression.
    const BINARY: Self = Self {
        description: "maps and models",
        extensions: &["bsp", "aas", "md3", "mdr", "iqm", "kv6"],
        minimum_bytes: 64 << 20,
        size_multiplier: 40,
    };
    const ALL: [Self; 2] = [Self::TEXT, Self::BINARY];

    fn applies_to(&self, key: &[u8]) -> bool {
        let extension = key.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        self.extensions.iter().any(|candidate| extension.eq_ignore_ascii_case(candidate.as_bytes()))
    }

    /// Returns a description of the overrun if the files of `layer` exceed this budget.
    fn find_overrun(&self, layer: &Layer) -> Option<String> {
        let limit = self.minimum_bytes.max(layer.size_bytes.saturating_mul(self.size_multiplier));
        // Most layers are smaller than the limit, which spares the comparison of their extensions.
        if sum_sizes(layer.entries.iter()) <= limit {
            return None;
        }
        let total_bytes = sum_sizes(layer.entries.iter().filter(|entry| self.applies_to(entry.get_key())));
        (total_bytes > limit).then(|| {
            format!(
                "its {} unpack to {}, and Pakstack reads at most {} of them",
                self.description,
                indicatif::BinaryBytes(total_bytes),
                indicatif::BinaryBytes(limit)
            )
        })
    }

    /// Removes those of the `entries` of `layer` that belong to a budget which it exceeds.
    pub(crate) fn retain_entries(layer: &Layer, entries: &mut Vec<Entry<'_>>) {
        for budget in Self::ALL {
            if !entries.is_empty() && budget.find_overrun(layer).is_some() {
                entries.retain(|entry| !budget.applies_to(entry.get_key()));
            }
        }
    }

    /// Returns one finding for each budget that `layer` exceeds.
    pub(crate) fn check_layer(layer: &Layer) -> impl Iterator<Item = Finding> {
        Self::ALL.into_iter().filter_map(|budget| budget.find_overrun(layer)).map(|overrun| {
            let message =
                format!("{} was not fully checked: {overrun}. The game may fail on it.", layer.name);
            Finding::new("parse-budget", Severity::Warning, message).with_layer(layer)
        })
    }
}

fn sum_sizes<'a>(entries: impl Iterator<Item = Entry<'a>>) -> u64 {
    entries.fold(0, |sum, entry| sum.saturating_add(entry.get_size()))
}

impl Resolution {
    /// Like [`Self::read_entries`], but passes each entry's whole content to `parse`. An entry whose layer
    /// exceeds its [`ParseBudget`] is not read, and `parse` receives an error.
    pub(crate) fn parse_entries<T: Send>(
        &self,
        entries: impl IntoIterator<Item = EntryRef>,
        parse: impl Fn(EntryRef, Result<Vec<u8>>) -> T + Sync,
    ) -> Vec<T> {
        let entries: Vec<EntryRef> = entries.into_iter().collect();
        let get_budget_key = |entry: EntryRef| {
            let key = self.content.get_entry(entry).get_key();
            Some((entry.layer, ParseBudget::ALL.iter().position(|budget| budget.applies_to(key))?))
        };
        let mut overruns = HashMap::default();
        for (layer, budget_index) in entries.iter().copied().filter_map(get_budget_key) {
            overruns.entry((layer, budget_index)).or_insert_with(|| {
                ParseBudget::ALL[budget_index].find_overrun(self.content.get_layer(layer))
            });
        }
        self.read_entries(entries, |entry, reader| {
            let path = &self.get_entry_layer(entry).path;
            if let Some(Some(overrun)) = get_budget_key(entry).and_then(|key| overruns.get(&key)) {
                return parse(entry, Err(Error::new_invalid(path, format!("{overrun}."))));
            }
            // The budget counts listed sizes, so reading stops there. The extra byte triggers the CRC check.
            let limit = self.content.get_entry(entry).get_size().saturating_add(1);
            let mut bytes = Vec::new();
            let result = reader.and_then(|reader| {
                reader.take(limit).read_to_end(&mut bytes).with_path_context("read", path)
            });
            parse(entry, result.map(|_| bytes))
        })
    }

    /// Reads the whole content of `entry`, unless its layer exceeds its [`ParseBudget`].
    pub fn parse_entry(&self, entry: EntryRef) -> Result<Vec<u8>> {
        self.parse_entries([entry], |_, bytes| bytes).pop().unwrap_or_else(|| Ok(Vec::new()))
    }
}
