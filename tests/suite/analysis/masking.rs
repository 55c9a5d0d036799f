//! Masking pairs, toggle previews and redundant mods.

use std::collections::BTreeSet;
use std::sync::Arc;

use pakstack::analysis::masking::{MaskingPair, SankeyLayout, TogglePreview};
use pakstack::intents::SetEnabled;
use pakstack::model::{GameConfig, GameSnapshot};
use pakstack::resolver::{
    Availability, ContentSet, KeyRules, Layer, LayerInput, LayerOrigin, LayerState, ModId, NewEntry,
};
use serde_json::json;

use crate::support::pak_games::{CONFLICTING_PAKS, PakSpec, create_quake3_game};
use crate::support::{Sandbox, commit_intent, open_game, read_file_tree};

#[test]
fn masking_lists_pairs_by_descending_key_count() {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    assert_eq!(
        sandbox.run_json_command(&["masking"])["masking"],
        json!([
            {"winner": "base/baseq3/z-top.pk3", "masked": "base/baseq3/pak0.pk3", "keys": 2},
            {"winner": "base/baseq3/z-top.pk3", "masked": "base/baseq3/x-buried.pk3", "keys": 1},
        ])
    );
    assert_eq!(
        sandbox.expect_success(&["masking", "x-buried"]),
        "z-top.pk3  masks 1 file  of x-buried.pk3\n\nx-buried.pk3  fully masked by z-top.pk3\n"
    );
}

#[test]
fn masking_ignores_identical_copies_readmes_and_duplicate_entries() {
    let (sandbox, _) = create_quake3_game(&[
        ("x.pk3", &[("same", "1"), ("readme.txt", "x"), ("twice", "1"), ("twice", "2"), ("own", "")]),
        ("y.pk3", &[("same", "1"), ("readme.txt", "y"), ("twice", "3")]),
    ]);
    let report = sandbox.run_json_command(&["masking"]);
    assert_eq!(report["masking"].as_array().unwrap().len(), 1);
    assert_eq!((&report["masking"][0]["keys"], &report["idle"]), (&json!(1), &json!([])));
}

#[test]
fn masking_reports_duplicate_mods_regardless_of_entry_order() {
    let (sandbox, _) = create_quake3_game(&[
        ("v-part.pk3", &[("a", "1")]),
        ("w-copy.pk3", &[("B", "2"), ("a", "1")]),
        ("x-kept.pk3", &[("a", "1"), ("b", "2")]),
        ("y-copy.pk3.disabled", &[("a", "1"), ("b", "2")]),
        ("z-swapped.pk3.disabled", &[("a", "2"), ("b", "1")]),
    ]);
    let idle = sandbox.run_json_command(&["masking"])["idle"].as_array().unwrap().clone();
    let lines: Vec<_> = idle.iter().map(|idle| [&idle["name"], &idle["text"]]).collect();
    assert_eq!(
        json!(lines),
        json!([
            ["y-copy.pk3", "duplicate of x-kept.pk3"],
            ["w-copy.pk3", "duplicate of x-kept.pk3"],
            ["v-part.pk3", "has only identical copies of what is in x-kept.pk3"],
        ])
    );
}

#[test]
fn forecast_reports_replaced_added_and_lost_keys_without_writing() {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    let before = read_file_tree(&sandbox.resolve_path(""));
    assert_eq!(
        sandbox.run_json_command(&["forecast", "y-off"])["summary"],
        json!(["Replaces 1 file of pak0.pk3", "Adds 1 file", "Loses 1 file to z-top.pk3"])
    );
    assert_eq!(
        sandbox.run_json_command(&["forecast", "z-top"])["summary"],
        json!(["Brings back 1 file of x-buried.pk3", "Brings back 1 file of pak0.pk3", "Takes away 1 file"])
    );
    assert!(
        sandbox.expect_success(&["forecast", "x-buried"]).contains("Changes nothing that the game loads")
    );
    assert!(sandbox.expect_failure(&["forecast", "pak0"]).contains("part of the game"));
    assert_eq!(read_file_tree(&sandbox.resolve_path("")), before);
}

#[test]
fn predict_won_keys_ranks_mod_above_other_mods_but_below_replacements() {
    let build_layer = |name: &str, origin, keys: &[&str]| {
        let entries = keys.iter().map(|key| NewEntry::from_content(*key, name.as_bytes())).collect();
        Arc::new(Layer::new(ModId::new(name), name, origin, name.into(), Arc::new(entries)))
    };
    let replacements = build_layer("mine", LayerOrigin::Replacements, &["a"]);
    let [high, low] = ["high", "low"].map(|name| build_layer(name, LayerOrigin::Mod, &["a", "b"]));
    let build_input = |(layer, enabled)| LayerInput {
        layer,
        state: LayerState { enabled, availability: Availability::Usable },
    };
    let mut content = ContentSet::new(KeyRules::EXACT);
    content.update_layers(&[(&replacements, true), (&high, true), (&low, false)].map(build_input), []);
    let won_keys: Vec<_> = content.predict_won_keys(content.find_layer_id(&low.id).unwrap()).collect();
    assert_eq!(won_keys, [content.find_key("b").unwrap()]);
}

/// Creates `pak_count` paks of six entries each, from few enough keys and contents that conflicts are
/// common.
fn create_random_game(seed: u64, pak_count: usize) -> (Sandbox, GameConfig) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let keys: Vec<String> = (0..pak_count * 2).map(|key| format!("file{key}")).collect();
    let names: Vec<String> = (0..pak_count).map(|pak| format!("mod{pak}.pk3")).collect();
    let mut generate_entry = || (keys[rng.usize(..keys.len())].as_str(), ["1", "2", "3"][rng.usize(..3)]);
    let files: Vec<Vec<_>> = names.iter().map(|_| (0..6).map(|_| generate_entry()).collect()).collect();
    create_quake3_game(
        &names.iter().zip(&files).map(|(name, files)| (&name[..], &files[..])).collect::<Vec<PakSpec<'_>>>(),
    )
}

#[test]
fn toggle_preview_lists_exactly_the_keys_whose_content_changes() {
    let (_sandbox, config) = create_random_game(7, 6);
    let mut game = open_game(&config);
    let mut rng = fastrand::Rng::with_seed(1);
    let read_winners = |snapshot: &GameSnapshot| -> BTreeSet<_> {
        let read_winner = |(key, winner)| {
            (snapshot.content.get_key_text(key).to_string(), snapshot.read_entry(winner, 9).unwrap())
        };
        snapshot.content.iter_winners().map(read_winner).collect()
    };
    for _ in 0..12 {
        let layer = game.snapshot.find_layer(&format!("mod{}", rng.usize(..6))).unwrap();
        let preview = TogglePreview::from_layer(&game.snapshot, layer).unwrap();
        let before = read_winners(&game.snapshot);
        let predicted_keys: BTreeSet<_> = preview
            .changes
            .iter()
            .map(|change| game.snapshot.content.get_key_text(change.key).to_string())
            .collect();
        let intent = SetEnabled::from_mod(&game.snapshot.content.get_layer(layer).id, preview.enabled);
        commit_intent(&mut game, intent);
        let changed_keys =
            before.symmetric_difference(&read_winners(&game.snapshot)).map(|(key, _)| key.clone()).collect();
        assert_eq!(predicted_keys, changed_keys);
    }
}

#[test]
fn sankey_layout_fits_height_and_preserves_totals_with_300_mods() {
    let (_sandbox, config) = create_random_game(3, 300);
    let snapshot = open_game(&config).snapshot;
    let content = &snapshot.content;
    let pairs = MaskingPair::find_all(content);
    assert!(pairs.len() > 300);
    let layout = SankeyLayout::new(content, &pairs, 300.0, 20.0);
    let total: u32 = pairs.iter().map(|pair| pair.key_count).sum();
    assert_eq!(layout.links.iter().map(|link| link.key_count).sum::<u32>(), total);
    assert!(layout.height <= 300.01);
    for column in [&layout.winners, &layout.masked] {
        assert_eq!(column.iter().map(|node| node.key_count).sum::<u32>(), total);
        assert!(column.windows(2).all(|pair| pair[1].span.start - pair[0].span.end >= 19.99));
        assert!(column.last().unwrap().name.ends_with("more mods"));
    }
}
