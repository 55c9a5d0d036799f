//! A hash table from key text to key id. It stores only hashes; the text stays in the layers.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use super::{EntryRef, KeyId, LayerId, compute_min_chunk_len, key};

/// The number of shards. One thread fills each shard, which is small enough to stay in its cache.
const SHARD_COUNT: usize = 8;

type HashedKey = (u32, KeyId);

/// An entry whose hash equals that of `existing_key`. Unless the hashes collide, it has the same key.
pub(super) struct HashMatch {
    pub(crate) existing_key: KeyId,
    pub(crate) entry: EntryRef,
}

#[derive(Clone)]
pub(super) struct KeyTable(Vec<HashTable<HashedKey>>);

/// Returns the shard of `hash`, from bits that the shard's own table does not use.
fn compute_shard_index(hash: u32) -> usize {
    (hash >> 22) as usize % SHARD_COUNT
}

impl KeyTable {
    pub(crate) fn new() -> Self {
        Self(vec![HashTable::new(); SHARD_COUNT])
    }

    pub(crate) fn find_key(&self, hash: u32, is_match: impl Fn(KeyId) -> bool) -> Option<KeyId> {
        self.0[compute_shard_index(hash)]
            .find(key::widen_hash(hash), |&(other, key)| other == hash && is_match(key))
            .map(|&(_, key)| key)
    }

    pub(crate) fn insert_key(&mut self, hash: u32, key: KeyId) {
        self.0[compute_shard_index(hash)].insert_unique(key::widen_hash(hash), (hash, key), rehash_key);
    }

    pub(crate) fn remove_key(&mut self, hash: u32, key: KeyId) {
        if let Ok(entry) =
            self.0[compute_shard_index(hash)].find_entry(key::widen_hash(hash), |&(_, other)| other == key)
        {
            entry.remove();
        }
    }

    /// Inserts a key for each new hash. The entries of `hashes` are numbered consecutively from `first_key`.
    /// Returns the entries whose hash was present: one list per shard, sorted by existing key.
    pub(crate) fn insert_hashes(
        &mut self,
        first_key: u32,
        hashes: &[(LayerId, Vec<u32>)],
    ) -> Vec<Vec<HashMatch>> {
        let entry_count = hashes.iter().map(|(_, hashes)| hashes.len()).sum();
        let fill_shard = |(shard_index, shard): (usize, &mut HashTable<HashedKey>)| {
            // Some hashes are duplicates, and reserving for all of them can double the table.
            shard.reserve(entry_count / SHARD_COUNT * 7 / 8, rehash_key);
            let mut hash_matches = Vec::new();
            let mut indices = Vec::new();
            let mut layer_first_key = first_key;
            for &(layer, ref hashes) in hashes {
                for &index in collect_shard_indices(shard_index, hashes, &mut indices) {
                    let hash = hashes[index as usize];
                    let entry = EntryRef { layer, index };
                    match shard.entry(key::widen_hash(hash), |&(other, _)| other == hash, rehash_key) {
                        Entry::Occupied(occupied) => {
                            hash_matches.push(HashMatch { existing_key: occupied.get().1, entry })
                        }
                        Entry::Vacant(vacant) => {
                            vacant.insert((hash, KeyId(layer_first_key + index)));
                        }
                    }
                }
                layer_first_key += hashes.len() as u32;
            }
            hash_matches.sort_unstable_by_key(|hash_match| hash_match.existing_key);
            hash_matches
        };
        self.0
            .par_iter_mut()
            .enumerate()
            .with_min_len(compute_min_chunk_len(entry_count))
            .map(fill_shard)
            .collect()
    }
}

/// Returns the indices of the `hashes` that belong to `shard`, using `indices` as a buffer. The loop is
/// branchless, because the comparison is unpredictable.
fn collect_shard_indices<'a>(shard: usize, hashes: &[u32], indices: &'a mut Vec<u32>) -> &'a [u32] {
    indices.resize(hashes.len(), 0);
    let mut match_count = 0;
    for (hash_index, &hash) in hashes.iter().enumerate() {
        indices[match_count] = hash_index as u32;
        match_count += usize::from(compute_shard_index(hash) == shard);
    }
    &indices[..match_count]
}

fn rehash_key(&(hash, _): &HashedKey) -> u64 {
    key::widen_hash(hash)
}
