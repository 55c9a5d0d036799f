//! `mods/__BUILT-IN/` follows the winners, and nothing of anyone else's is lost in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use pakstack::Progress;
use pakstack::deploy::FileStamp;
use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::manager::Action;
use pakstack::model::GameSnapshot;
use pakstack::state::Edit;

use super::fixture::{
    CAVE, PackBuilder, YuukiFixture, format_entity, read_flattened_pack, read_winners, set_enabled,
};
use crate::support::{commit_action, commit_intent, find_winner_name, read_file_tree};

/// Masks a key of most kinds, and adds some of its own.
fn build_colored_pack(colour: &str) -> PackBuilder {
    PackBuilder::default()
        .with_media(DefinitionKind::Image, "ART", colour)
        .with_media(DefinitionKind::Music, colour, colour)
        .with_definitions(
            DefinitionKind::Entity,
            &(format_entity("RAT", "2", colour.len() as i32) + &format_entity(colour, "1", 1)),
        )
        .with_land("a.lnd", &CAVE.replace("Cave", colour))
}

fn create_three_mods() -> YuukiFixture {
    let wrapped = build_colored_pack("green").with_file_names(|name| format!("inner/{name}"));
    YuukiFixture::new(&[
        ("red", build_colored_pack("red")),
        ("blue.zip", build_colored_pack("blue")),
        ("green.zip", wrapped),
    ])
}

#[test]
fn scan_leaves_detected_mods_disabled() {
    let setup = create_three_mods();
    let mut game = setup.open_game();
    commit_action(&mut game, Action::Sync);
    assert_eq!(find_winner_name(&game.snapshot, "entities/rat").unwrap(), "__BUILT-IN");
    assert_eq!(setup.sandbox.list_file_names("game/mods"), ["blue.zip", "green.zip", "red"]);
    assert!(!setup.sandbox.resolve_path("game/.pakstack").exists());
}

#[test]
fn enable_masks_earlier_mod_and_disable_unmasks_it() {
    let setup = create_three_mods();
    let mut game = setup.open_game();
    let steps = [
        ("red", true, "red"),
        ("blue.zip", true, "blue.zip"),
        ("red", true, "blue.zip"),
        ("red", false, "blue.zip"),
        ("red", true, "red"),
        ("red", false, "blue.zip"),
        ("blue.zip", false, "__BUILT-IN"),
    ];
    for (name, enabled, expected) in steps {
        set_enabled(&mut game, name, enabled);
        assert_eq!(find_winner_name(&game.snapshot, "Entities/Rat").unwrap(), expected, "{name} {enabled}");
    }
    assert!(!setup.get_output_directory().exists());
}

#[test]
fn output_matches_winners_after_random_actions() {
    let setup = create_three_mods();
    let (before, mut game) = (read_file_tree(&setup.sandbox.resolve_path("game")), setup.open_game());
    let mut random = fastrand::Rng::with_seed(4);
    set_enabled(&mut game, "red", true);
    for _ in 0..30 {
        let name = ["red", "blue.zip", "green.zip"][random.usize(..3)];
        match random.u8(..5) {
            0 if !game.state.undo.is_empty() => commit_action(&mut game, Action::Undo),
            1 => commit_intent(
                &mut game,
                move |snapshot: &GameSnapshot, change: &mut pakstack::state::ChangeBuilder| {
                    let (key, after) = (
                        "images/ART".to_owned(),
                        snapshot.content.get_layer(snapshot.find_layer(name)?).id.clone(),
                    );
                    change.push_edit(Edit::Pin {
                        before: snapshot.get_profile().pins.get(&key).cloned(),
                        key,
                        after: Some(after),
                    });
                    Ok(())
                },
            ),
            _ => set_enabled(&mut game, name, random.bool()),
        };
        match game.snapshot.get_profile().enabled_overrides.is_empty() {
            true => assert!(!setup.get_output_directory().exists()),
            false => {
                assert_eq!(read_flattened_pack(&setup.get_output_directory()), read_winners(&game.snapshot))
            }
        }
    }
    commit_action(&mut game, Action::Restore);
    assert_eq!(read_file_tree(&setup.sandbox.resolve_path("game")), before);
}

#[test]
fn sync_rewrites_only_changed_files() {
    let rat = PackBuilder::default().with_definitions(DefinitionKind::Entity, &format_entity("Rat", "1", 99));
    let setup = YuukiFixture::new(&[("red", build_colored_pack("red")), ("rat", rat)]);
    let mut game = setup.open_game();
    set_enabled(&mut game, "red", true);
    let operations = set_enabled(&mut game, "rat", true).operations;
    let inside: Vec<_> = operations.iter().filter(|operation| operation.contains("__BUILT-IN")).collect();
    assert!(
        !inside.is_empty() && inside.iter().all(|operation| operation.ends_with("entities.def")),
        "{inside:?}"
    );
    assert_eq!(commit_action(&mut game, Action::Sync).operations, [""; 0]);
}

#[test]
fn sync_deploys_edit_to_mod() {
    let setup = create_three_mods();
    let mut game = setup.open_game();
    set_enabled(&mut game, "red", true);
    setup.sandbox.write_file("game/mods/red/images/ART.bin", "crimson");
    assert!(setup.list_check_ids().contains(&"out-of-date"));
    commit_action(&mut game, Action::Sync);
    assert_eq!(read_flattened_pack(&setup.get_output_directory())["images/ART"], b"crimson");

    fs::remove_dir_all(setup.sandbox.resolve_path("game/mods/red")).unwrap();
    commit_action(&mut game, Action::Sync);
    assert!(!setup.get_output_directory().exists());
}

#[test]
fn sync_keeps_output_ownership_when_game_is_copied() {
    let setup = create_three_mods();
    set_enabled(&mut setup.open_game(), "red", true);
    let stamps = || -> BTreeMap<PathBuf, _> {
        read_file_tree(&setup.get_output_directory())
            .into_keys()
            .map(|name| (name.clone(), FileStamp::from_path(&setup.get_output_directory().join(name))))
            .collect()
    };
    let before = stamps();
    read_file_tree(&setup.get_output_directory())
        .iter()
        .for_each(|(name, bytes)| fs::write(setup.get_output_directory().join(name), bytes).unwrap());
    assert_ne!(stamps(), before);
    set_enabled(&mut setup.open_game(), "red", false);
    assert!(!setup.get_output_directory().exists() && !setup.list_check_ids().contains(&"set-aside"));
}

#[test]
fn sync_never_overwrites_foreign_output_directory() {
    let external =
        PackBuilder::new_base().with_definitions(DefinitionKind::Entity, &format_entity("Wolf", "1", 1));
    let setup = YuukiFixture::new(&[("red", build_colored_pack("red")), ("__BUILT-IN", external)]);
    let before = read_file_tree(&setup.get_output_directory());
    assert_eq!(find_winner_name(&setup.open_game().snapshot, "entities/wolf").unwrap(), "__BUILT-IN");
    assert!(setup.sandbox.expect_failure(&["enable", "red"]).contains("Pakstack did not write this"));
    setup.sandbox.expect_success(&["restore"]);
    setup.sandbox.expect_success(&["check", "--fix"]);
    assert_eq!(read_file_tree(&setup.get_output_directory()), before);

    let fix = setup.list_findings().remove(0).fix.unwrap();
    setup.open_game().commit_action(Action::Apply(fix.intent), &Progress::default()).unwrap();
    setup.sandbox.expect_success(&["enable", "red"]);
    assert_eq!(read_file_tree(&setup.sandbox.resolve_path("game/mods/My built-in")), before);

    // The flattened pack stands where theirs belongs, and the same restore must remove it first.
    let modded = read_file_tree(&setup.sandbox.resolve_path("game"));
    setup.sandbox.expect_success(&["restore"]);
    assert_eq!(setup.sandbox.list_file_names("game/mods"), ["__BUILT-IN", "red"]);
    assert_eq!(read_file_tree(&setup.get_output_directory()), before);
    setup.sandbox.expect_success(&["undo"]);
    assert_eq!(read_file_tree(&setup.sandbox.resolve_path("game")), modded);
    setup.sandbox.expect_success(&["redo"]);
    assert_eq!(read_file_tree(&setup.get_output_directory()), before);
    assert!(setup.sandbox.list_file_names("game/.pakstack").iter().all(|name| !name.ends_with(".old")));
}

#[test]
fn scan_detects_replaced_output_directory() {
    let setup = create_three_mods();
    setup.sandbox.expect_success(&["enable", "red"]);
    fs::remove_dir_all(setup.get_output_directory()).unwrap();
    PackBuilder::new_base().write_pack(&setup.get_output_directory());
    let before = read_file_tree(&setup.get_output_directory());
    setup.sandbox.expect_failure(&["sync"]);
    setup.sandbox.expect_success(&["disable", "red"]);
    assert_eq!(read_file_tree(&setup.get_output_directory()), before);
}

#[test]
fn sync_retains_files_edited_in_output_directory() {
    let setup = create_three_mods();
    setup.sandbox.expect_success(&["enable", "red"]);
    setup.sandbox.write_file("game/mods/__BUILT-IN/tiles.def", "mine");
    setup.sandbox.write_file("game/mods/__BUILT-IN/notes/todo.txt", "also mine");
    assert!(setup.list_check_ids().contains(&"edited-output"));
    setup.sandbox.expect_success(&["disable", "red"]);
    assert!(!setup.get_output_directory().exists());
    setup.sandbox.expect_success(&["restore"]);
    assert!(setup.sandbox.expect_success(&["status"]).contains("13 B of kept files"));
    let retained = read_file_tree(&setup.sandbox.resolve_path("game/.pakstack/kept"));
    assert_eq!(retained.into_values().collect::<Vec<_>>(), [b"also mine".as_slice(), b"mine"]);
    assert!(setup.list_check_ids().contains(&"set-aside"));
}

#[test]
fn flatten_adapts_lands_to_winning_portals_and_tiles() {
    let pack = PackBuilder::default()
        .with_definitions(DefinitionKind::Portal, "\"DOOR\",\"ART\"\n")
        .with_land("a.lnd", &CAVE.replacen("#...#", "#.?.#", 1));
    let setup = YuukiFixture::new(&[("pack", pack)]);
    set_enabled(&mut setup.open_game(), "pack", true);
    let lands = read_flattened_pack(&setup.get_output_directory());
    assert_eq!(lands["lands/Cave"], CAVE.replacen("#...#", "#. .#", 1).replace("door", "DOOR").as_bytes());
    assert!(String::from_utf8_lossy(&lands["lands/Home"]).contains(";DOOR;"));
}

#[test]
fn flatten_never_uses_names_as_paths() {
    let index = "\"../../up\",\"a\"\n\"CON\",\"a\"\n\"con\",\"b\"\n\"画\",\"a\"\n\"書\",\"b\"\n";
    let pack = PackBuilder::default()
        .with_definitions(DefinitionKind::Image, index)
        .with_file("images/a", "a")
        .with_file("images/b", "b");
    let setup = YuukiFixture::new(&[("pack", pack)]);
    let mut game = setup.open_game();
    set_enabled(&mut game, "pack", true);
    assert_eq!(read_flattened_pack(&setup.get_output_directory()), read_winners(&game.snapshot));
    assert_eq!(setup.sandbox.list_file_names("game/mods"), ["__BUILT-IN", "pack"]);

    setup.sandbox.expect_success(&["extract", "--to", "out"]);
    assert_eq!(read_file_tree(&setup.sandbox.resolve_path("out")).len(), read_winners(&game.snapshot).len());
    assert_eq!(setup.sandbox.list_file_names("out/tiles"), ["#", "%2E"]);
}
