//! The read-only part of the game contract.

use std::any::Any;
use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use super::{LoadCondition, Resolution};
use crate::Result;
use crate::formats::checksum::compute_crc;
use crate::resolver::{Candidate, ContentSet, Entry, EntryRef, KeyRules, Layer, ResolutionReason};

/// An ordered list of layers, with access to their content.
///
/// This is all that a [`Resolution`] needs, so every read-only view works on any source. Each game is a
/// source.
pub trait LayerSource: Any + Send + Sync {
    /// Returns every layer, enabled or not, highest first in the engine's own order. Layer ids are unique.
    fn layers(&self) -> &[Arc<Layer>];

    /// Returns the rules that decide when two spellings are the same key.
    fn key_rules(&self) -> KeyRules;

    /// Opens `layer`, which is one of [`Self::layers`], for reading.
    fn open_layer<'a>(&'a self, layer: &'a Layer) -> Result<Box<dyn LayerReader + 'a>>;

    /// Returns why the engine ranks `above` over `below`. The default suits an engine without an order.
    fn explain_order(&self, _above: &Layer, below: &Layer) -> ResolutionReason {
        if below.is_locked() { ResolutionReason::MOD_OVER_STOCK } else { ResolutionReason::MOVED }
    }

    /// Returns the candidates that answer `request` in exactly that spelling, the winner first.
    fn lookup_key(&self, content: &ContentSet, request: &[u8]) -> Vec<Candidate> {
        content.find_key(request).map_or_default(|key| content.list_candidates(key))
    }

    /// Lists the keys of the slot `name` when `layer` is pinned to it, or returns `None` for an unknown slot.
    /// A listed key that `layer` lacks comes from stock content. The result is cached until the entries of
    /// `layer` change, so this may read content.
    fn list_slot_keys(&self, _name: &str, _layer: &Layer) -> Option<Vec<Vec<u8>>> {
        None
    }

    /// Returns the condition under which `winner` loads, if it loads only when Play starts the game.
    fn find_load_condition(&self, _resolution: &Resolution, _winner: EntryRef) -> Option<LoadCondition> {
        None
    }

    /// Reads `entry` as a file in a format that previews recognize. Fails above `limit` bytes.
    fn read_preview(&self, resolution: &Resolution, entry: EntryRef, limit: u64) -> Result<Vec<u8>> {
        resolution.read_entry(entry, limit)
    }

    /// Returns the path of `entry` relative to the output directory of `extract`.
    fn get_extraction_path(&self, entry: Entry<'_>) -> String {
        crate::text::escape_invalid_utf8(entry.get_key())
    }

    /// Seeks `file` past any header that [`super::Game::convert_replacement`] wrote for `key`.
    fn open_replacement(&self, _key: &str, file: File) -> io::Result<File> {
        Ok(file)
    }
}

/// An open layer. Opening may parse an archive's directory, so callers read many entries through one reader.
pub trait LayerReader {
    /// Opens the content of the layer's entry at `index`.
    fn open_entry(&mut self, index: usize) -> Result<Box<dyn Read + '_>>;

    /// Computes the CRC that distinguishes the entry at `index` from others of its size. Returns `None` if
    /// the entry cannot be read.
    fn compute_entry_crc(&mut self, index: usize) -> Option<u32> {
        compute_crc(self.open_entry(index).ok()?).ok()
    }
}
