//! `ContentSet`: any sequence of incremental updates equals a rebuild, and both equal a naive model.

use std::collections::BTreeMap;
use std::sync::Arc;

use pakstack::resolver::{
    Availability, ContentSet, Entries, KeyCounts, KeyRules, KeyStatus, Layer, LayerInput, LayerOrigin,
    LayerState, LayerStatistics, ModId, NewEntry, ResolutionReason,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const KEYS: [&str; 8] = ["a", "A", "b", "gfx/c", "GFX\\C", "gfx/deep/d", "gfx/readme", "e/f"];
const RULES: KeyRules =
    KeyRules { is_folded: true, last_duplicate_wins: true, is_non_content: |key| key.ends_with(b"readme") };

/// For each entry: an index into [`KEYS`], one of three content bytes, and whether it is a fallback.
type EntrySpecs = Vec<(usize, u8, bool)>;

#[derive(Clone, Debug)]
enum Change {
    Toggle(usize),
    Move(usize, usize),
    Add(usize, EntrySpecs),
    Rewrite(usize, EntrySpecs),
    Remove(usize),
    Exclude(usize),
    Pin(usize, usize),
    Unpin(usize),
}

fn generate_changes() -> impl Strategy<Value = Vec<Change>> {
    let generate_files = || vec((0..KEYS.len(), 0..3_u8, prop::bool::weighted(0.15)), 0..7);
    let position = 0..100_usize;
    let key = 0..KEYS.len();
    let change = prop_oneof![
        5 => position.clone().prop_map(Change::Toggle),
        2 => (position.clone(), position.clone()).prop_map(|(from, to)| Change::Move(from, to)),
        3 => (position.clone(), generate_files()).prop_map(|(index, files)| Change::Add(index, files)),
        1 => (position.clone(), generate_files()).prop_map(|(index, files)| Change::Rewrite(index, files)),
        1 => position.clone().prop_map(Change::Remove),
        1 => position.clone().prop_map(Change::Exclude),
        1 => (key.clone(), position).prop_map(|(key, index)| Change::Pin(key, index)),
        1 => key.prop_map(Change::Unpin),
    ];
    vec(change, 1..40)
}

#[derive(Default)]
struct Model {
    layers: Vec<(Arc<Layer>, LayerState)>,
    pins: BTreeMap<String, ModId>,
    added_layer_count: usize,
}

fn fold_key(key: &[u8]) -> String {
    String::from_utf8_lossy(key).to_lowercase().replace('\\', "/")
}

fn build_layer(id: ModId, files: &EntrySpecs) -> Arc<Layer> {
    let build_entry = |&(key, content, is_fallback): &(usize, u8, bool)| NewEntry {
        is_fallback,
        ..NewEntry::from_content(KEYS[key], &[content])
    };
    let origin = if files.len().is_multiple_of(3) { LayerOrigin::Stock } else { LayerOrigin::Mod };
    Arc::new(Layer::new(id, "", origin, "".into(), Arc::new(files.iter().map(build_entry).collect())))
}

impl Model {
    fn apply_change(&mut self, change: &Change) {
        let count = self.layers.len();
        match *change {
            Change::Add(index, ref files) => {
                self.added_layer_count += 1;
                let state = LayerState { enabled: true, availability: Availability::Usable };
                self.layers.insert(
                    index % (count + 1),
                    (build_layer(ModId::new(self.added_layer_count.to_string()), files), state),
                );
            }
            Change::Unpin(key) => drop(self.pins.remove(&fold_key(KEYS[key].as_bytes()))),
            _ if count == 0 => {}
            Change::Toggle(index) => self.layers[index % count].1.enabled ^= true,
            Change::Move(from, to) => {
                let moved = self.layers.remove(from % count);
                self.layers.insert(to % count, moved);
            }
            Change::Rewrite(index, ref files) => {
                self.layers[index % count].0 = build_layer(self.layers[index % count].0.id.clone(), files)
            }
            Change::Remove(index) => drop(self.layers.remove(index % count)),
            Change::Exclude(index) => {
                self.layers[index % count].1.availability =
                    Availability::Unused(ResolutionReason::DUPLICATE_PAK)
            }
            Change::Pin(key, index) => drop(
                self.pins.insert(fold_key(KEYS[key].as_bytes()), self.layers[index % count].0.id.clone()),
            ),
        }
    }

    fn update_content_set(&self, content_set: &mut ContentSet) {
        let inputs: Vec<_> =
            self.layers.iter().map(|(layer, state)| LayerInput { layer, state: *state }).collect();
        content_set.update_layers(&inputs, self.pins.iter().map(|(key, id)| (key.as_bytes(), id)));
    }

    /// Maps each key to its winning layer, the winning entry's index, and whether the key is a conflict.
    fn compute_winners(&self) -> BTreeMap<String, (ModId, usize, bool)> {
        let active = self.layers.iter().rev().filter(|(_, state)| state.is_active());
        let entries: Vec<_> =
            active.flat_map(|(layer, _)| layer.entries.iter().map(move |entry| (layer, entry))).collect();
        let find_winner = |key: String| {
            let iter_candidates = || entries.iter().filter(|(_, entry)| fold_key(entry.get_key()) == key);
            // `max_by_key` returns the last of equal elements, and `entries` is in ascending precedence.
            let (layer, entry) = iter_candidates().max_by_key(|(layer, entry)| {
                (self.pins.get(&key) == Some(&layer.id), !entry.is_fallback())
            })?;
            let has_conflict = iter_candidates().any(|(other, candidate)| {
                other.id != layer.id
                    && [other, layer].iter().any(|layer| layer.origin != LayerOrigin::Stock)
                    && candidate.get_crc() != entry.get_crc()
            });
            let winner = (layer.id.clone(), entry.index(), has_conflict && !key.ends_with("readme"));
            Some((key, winner))
        };
        KEYS.iter().filter_map(|key| find_winner(fold_key(key.as_bytes()))).collect()
    }
}

fn collect_winners(content_set: &ContentSet) -> BTreeMap<String, (ModId, usize, bool)> {
    let describe_winner = |(key, winner): (_, pakstack::resolver::EntryRef)| {
        assert_eq!(content_set.list_candidates(key)[0].entry, winner);
        assert_eq!(content_set.find_key(content_set.get_key_text(key)), Some(key));
        (
            fold_key(content_set.get_key_text(key)),
            (
                content_set.get_layer(winner.layer).id.clone(),
                winner.index as usize,
                content_set.get_key_status(key) == KeyStatus::Conflict,
            ),
        )
    };
    content_set.iter_winners().map(describe_winner).collect()
}

type DirectoryStatistics = BTreeMap<String, (KeyCounts, BTreeMap<ModId, u32>)>;

fn collect_statistics(content_set: &ContentSet) -> (KeyCounts, Vec<LayerStatistics>, DirectoryStatistics) {
    let directories = content_set
        .tree()
        .unwrap()
        .directories()
        .iter()
        .filter(|directory| directory.counts.key_count > 0)
        .map(|directory| {
            let wins = directory
                .win_counts
                .iter()
                .map(|(&layer, &wins)| (content_set.get_layer(layer).id.clone(), wins));
            (fold_key(&directory.path), (directory.counts, wins.collect()))
        });
    (
        content_set.counts(),
        content_set.order().iter().map(|&id| content_set.get_statistics(id)).collect(),
        directories.collect(),
    )
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn update_layers_equals_rebuild_for_any_change_sequence(changes in generate_changes()) {
        let mut model = Model::default();
let mut content_set = ContentSet::new(RULES);
        content_set.build_tree();
        for change in &changes {
            model.apply_change(change);
            model.update_content_set(&mut content_set);
            let mut rebuilt = ContentSet::new(RULES);
            model.update_content_set(&mut rebuilt);
            rebuilt.build_tree();
            prop_assert_eq!(collect_winners(&content_set), model.compute_winners());
            prop_assert_eq!(collect_winners(&rebuilt), model.compute_winners());
            prop_assert_eq!(collect_statistics(&content_set), collect_statistics(&rebuilt));
        }
    }
}

/// 250,000 keys contain about seven pairs with the same 32-bit hash.
#[test]
fn update_layers_keeps_keys_distinct_when_hashes_collide() {
    let keys: Vec<String> = (0..250_000).map(|number| format!("{number:x}")).collect();
    let entries: Arc<_> = Arc::new(keys.iter().map(|key| NewEntry::new(key, 1, Some(1))).collect());
    let state = LayerState { enabled: true, availability: Availability::Usable };
    let build_input = |id| {
        (Arc::new(Layer::new(ModId::new(id), id, LayerOrigin::Mod, "".into(), Arc::clone(&entries))), state)
    };
    let mut content_set = ContentSet::new(RULES);
    Model { layers: ["a", "b"].map(build_input).into(), ..Model::default() }
        .update_content_set(&mut content_set);
    assert_eq!(
        content_set.counts(),
        KeyCounts { key_count: 250_000, conflict_count: 0, identical_count: 250_000 }
    );
}

#[test]
fn entries_preserve_sizes_of_four_gigabytes_and_more() {
    let sizes = [0, u64::from(u32::MAX) - 1, u32::MAX.into(), 1 << 32, u64::MAX];
    let entries: Entries = sizes.iter().map(|&size| NewEntry::new("a", size, None)).collect();
    assert!(entries.iter().map(|entry| entry.get_size()).eq(sizes));
}

#[test]
fn match_search_terms_rejects_term_spanning_two_keys() {
    let entries: Entries =
        ["xAb", "cab", "", "a", "b\\C", "cb/ca"].map(|key| NewEntry::new(key, 0, None)).into_iter().collect();
    let find_matches = |words: &[&str]| {
        let words: Vec<_> = words.iter().map(bstr::Finder::new).collect();
        entries
            .match_search_terms(&words)
            .enumerate()
            .filter_map(|(index, is_match)| is_match.then_some(index))
            .collect::<Vec<_>>()
    };
    assert_eq!(find_matches(&["ab"]), [0, 1]);
    assert_eq!(find_matches(&["bc"]), [0; 0]);
    assert_eq!(find_matches(&["b/c"]), [4, 5]);
    assert_eq!(find_matches(&["b", "ca"]), [1, 5]);
    assert_eq!(find_matches(&[]).len(), 6);
}
