//! The content, name, location and limits of the patch pak.

use std::fs;

use pakstack::Progress;
use pakstack::intents::{MoveTarget, ReplaceKeys, UnpinKey};
use pakstack::manager::Action;
use pakstack::model::GameSnapshot;
use pakstack::resolver::ModId;

use crate::support::order_fixture::{
    KEY, build_game_config, build_move_intent, build_pin_intent, copy_without_store, create_three_mod_game,
    expect_refusal, list_layer_names, list_patch_paths, read_deployed_text, write_pak,
};
use crate::support::{
    Sandbox, build_zip, commit_action, commit_intent, find_winner_name, open_game, read_file_tree,
};

fn get_single_patch_path(sandbox: &Sandbox) -> std::path::PathBuf {
    let patches = list_patch_paths(sandbox);
    assert_eq!(patches.len(), 1, "{patches:?}");
    sandbox.resolve_path("game").join(&patches[0])
}

fn list_check_ids(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.run_json_command(&["check"]);
    let findings = report.get("findings").unwrap_or(&report).as_array().unwrap();
    findings.iter().map(|finding| finding["check"].as_str().unwrap().into()).collect()
}

#[test]
fn patch_contains_only_changed_winners_as_raw_copies() {
    let (sandbox, config) = create_three_mod_game();
    let texture = "rust ".repeat(2000);
    let entries = [(KEY, texture.as_str()), ("same.tga", "same"), ("only/a.tga", "a")];
    let source = sandbox.resolve_path("game/home/baseq3/a.pk3");
    pakstack::demo::write_zip(&source, entries.map(|(key, text)| pakstack::demo::make_file(key, text)))
        .unwrap();
    sandbox.write_zip("game/home/baseq3/b.pk3", &[("same.tga", "same")]);
    let before = read_file_tree(&sandbox.resolve_path("game"));
    let mut game = open_game(&config);
    commit_intent(&mut game, build_move_intent("a", MoveTarget::Top));

    let read_raw_entry = |path| {
        let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
        let count = zip.len();
        let mut entry = zip.by_index_raw(0).unwrap();
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut entry, &mut bytes).unwrap();
        (count, entry.comment().to_owned(), bytes)
    };
    assert_eq!(
        read_raw_entry(get_single_patch_path(&sandbox)),
        (1, "home/baseq3/a.pk3".into(), read_raw_entry(source).2)
    );
    assert_eq!(read_deployed_text(&game, KEY), texture);
    assert_eq!(
        list_layer_names(&open_game(&config).snapshot),
        ["a.pk3", "c.pk3", "b.pk3", "pak0.pk3"],
        "the patch pak must not be a layer"
    );
    let mut after = read_file_tree(&sandbox.resolve_path("game"));
    after.retain(|path, _| !path.to_string_lossy().contains("pakstack-"));
    assert_eq!(after, before, "the player's paks are untouched");
}

#[test]
fn patch_is_absent_when_winners_match_engine_order() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/baseq3/alone.pk3", &["alone.tga"]);
    let mut game = open_game(&config);
    commit_intent(&mut game, build_move_intent("alone", MoveTarget::Top));
    commit_intent(&mut game, build_pin_intent(KEY, "c"));
    assert_eq!(list_patch_paths(&sandbox), [""; 0]);
}

#[test]
fn undo_redo_and_restore_create_and_remove_patch_with_its_directory() {
    let sandbox = Sandbox::new();
    write_pak(&sandbox, "base/baseq3/pak0.pk3", &[KEY]);
    write_pak(&sandbox, "base/baseq3/zz.pk3", &[KEY]);
    let mut game = open_game(&build_game_config(&sandbox, "quake3", &["home", "base"]));
    commit_intent(&mut game, build_move_intent("zz", MoveTarget::Bottom));
    for (action, expected) in [(Action::Undo, "zz"), (Action::Redo, "pak0"), (Action::Restore, "zz")] {
        commit_action(&mut game, action);
        assert_eq!(read_deployed_text(&game, KEY), format!("{expected}.pk3"));
        assert_eq!(sandbox.resolve_path("game/home/baseq3").exists(), expected == "pak0");
    }
}

#[test]
fn patch_name_is_determined_by_content() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    let names = ["a", "b", "a"].map(|name| {
        commit_intent(&mut game, build_pin_intent(KEY, name));
        get_single_patch_path(&sandbox)
    });
    assert!(names[0] != names[1] && names[0] == names[2], "{names:?}");
    assert_eq!(commit_action(&mut game, Action::Sync).operations, [""; 0]);
}

#[test]
fn patch_name_outranks_other_paks_up_to_length_limit() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/baseq3/~~~~~~zzz.pk3", &[KEY]);
    sandbox.write_file("game/home/baseq3/~~~~~~~z.pk3dir/gfx/a.tga", "folder");
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    assert_eq!(read_deployed_text(&game, KEY), "a.pk3");

    write_pak(&sandbox, &format!("home/baseq3/{}.pk3", "~".repeat(30)), &["gfx/b.tga"]);
    let replace = ReplaceKeys(vec![("gfx/b.tga".into(), sandbox.write_file("mine", "mine"))]);
    commit_action(&mut game, Action::Sync);
    assert!(expect_refusal(&sandbox, &mut game, replace).contains("its name sorts later"));
}

#[test]
fn restore_keeps_patch_when_downloaded_from_server() {
    let (server, server_config) = create_three_mod_game();
    let (sandbox, config) = create_three_mod_game();
    commit_intent(&mut open_game(&server_config), build_pin_intent(KEY, "b"));
    let download = sandbox.write_file(
        format!("game/{}", list_patch_paths(&server)[0]),
        fs::read(get_single_patch_path(&server)).unwrap(),
    );
    let mut game = open_game(&config);
    assert!(find_winner_name(&game.snapshot, KEY).unwrap().contains("pakstack-"));
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    assert_eq!(read_deployed_text(&game, KEY), "a.pk3");
    commit_action(&mut game, Action::Restore);
    assert_eq!(get_single_patch_path(&sandbox), download);
}

#[test]
fn commit_rebuilds_patch_when_check_reports_it_stale() {
    // A valid TGA of one pixel, because `check --fix` disables a mod whose image the engine cannot decode.
    const UPDATED_IMAGE: &str = "\0\0\x02\0\0\0\0\0\0\0\0\0\x01\0\x01\0\x18\0two";
    for command in [&["sync"][..], &["disable", "b"], &["check", "--fix"]] {
        let (sandbox, config) = create_three_mod_game();
        sandbox.expect_success(&["pin", KEY, "a"]);
        assert!(!list_check_ids(&sandbox).contains(&"out-of-date".into()));
        sandbox.write_zip("game/home/baseq3/a.pk3", &[(KEY, UPDATED_IMAGE)]);
        let stale_path = get_single_patch_path(&sandbox);
        assert!(list_check_ids(&sandbox).contains(&"out-of-date".into()));
        assert_eq!(get_single_patch_path(&sandbox), stale_path, "`check` must not write");
        sandbox.run_command(command);
        assert_ne!(get_single_patch_path(&sandbox), stale_path, "{command:?}");
        assert_eq!(read_deployed_text(&open_game(&config), KEY), UPDATED_IMAGE);
    }
}

#[test]
fn sync_rebuilds_patch_and_preserves_edit_when_patch_changed_externally() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    let path = get_single_patch_path(&sandbox);
    let edited_bytes = build_zip(&[(KEY, "my work")]);
    let external_changes: [&dyn Fn() -> std::io::Result<()>; 3] =
        [&|| fs::remove_file(&path), &|| fs::rename(&path, path.with_added_extension("disabled")), &|| {
            fs::write(&path, &edited_bytes)
        }];
    for apply_external_change in external_changes {
        apply_external_change().unwrap();
        commit_action(&mut game, Action::Sync);
        assert_eq!(
            (get_single_patch_path(&sandbox), read_deployed_text(&game, KEY)),
            (path.clone(), "a.pk3".into())
        );
    }
    let preserved_files = read_file_tree(&sandbox.resolve_path("game/home/.pakstack/kept"));
    assert_eq!(preserved_files.into_values().collect::<Vec<_>>(), [edited_bytes]);
}

#[test]
fn pin_creates_one_patch_per_game_directory() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/cpma/x.pk3", &["hud.cfg"]);
    write_pak(&sandbox, "home/cpma/y.pk3", &["hud.cfg"]);
    let mut game = open_game(&config.clone().with_setting("fs_game", "cpma"));
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    commit_intent(&mut game, build_pin_intent("hud.cfg", "x"));
    let list_patch_directories =
        || list_patch_paths(&sandbox).iter().map(|path| path.split('/').nth(1).unwrap().into()).collect();
    assert_eq!(
        (list_patch_directories(), read_deployed_text(&game, "hud.cfg")),
        (vec!["baseq3".to_owned(), "cpma".into()], "x.pk3".into())
    );

    let mut game = open_game(&config);
    commit_action(&mut game, Action::Sync);
    assert_eq!(
        (list_patch_directories(), read_deployed_text(&game, KEY)),
        (vec!["baseq3".to_owned(), "cpma".into()], "a.pk3".into())
    );
}

#[test]
fn patch_is_refused_when_loose_file_outranks_every_game_directory() {
    let (sandbox, config) = create_three_mod_game();
    sandbox.write_file("game/home/baseq3/gfx/a.tga", "loose");
    let mut game = open_game(&config);
    let replace = ReplaceKeys(vec![(KEY.into(), sandbox.write_file("mine", "mine"))]);
    for message in [
        expect_refusal(&sandbox, &mut game, build_pin_intent(KEY, "a")),
        expect_refusal(&sandbox, &mut game, build_move_intent("a", MoveTarget::Top)),
        expect_refusal(&sandbox, &mut game, replace),
        sandbox.expect_failure(&["--dry-run", "pin", KEY, "a"]),
    ] {
        assert!(message.contains(KEY) && message.contains("loose files outrank"), "{message}");
    }
    commit_intent(&mut game, build_move_intent("a", MoveTarget::Above(ModId::new("c"))));
    assert_eq!(read_deployed_text(&game, KEY), "loose");

    let mut game = open_game(&config.with_setting("fs_game", "mine"));
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    assert_eq!(read_deployed_text(&game, KEY), "a.pk3");
}

#[test]
fn loose_file_wins_without_blocking_commits_when_added_after_pin() {
    let (sandbox, config) = create_three_mod_game();
    sandbox.expect_success(&["pin", KEY, "a"]);
    let loose_path = sandbox.write_file("game/home/baseq3/gfx/a.tga", "loose");
    assert_eq!(sandbox.run_json_command(&["which", KEY])[0]["winner"]["reason"]["rule"], "loose");
    assert!(list_check_ids(&sandbox).contains(&"overruled".into()));
    sandbox.expect_success(&["move", "c", "--bottom"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "loose");

    sandbox.expect_success(&["disable", "a"]);
    let enable_output = sandbox.run_command(&["enable", "a"]);
    assert!(
        enable_output.status.success()
            && String::from_utf8_lossy(&enable_output.stderr).contains("cannot be made to load")
    );
    fs::remove_file(loose_path).unwrap();
    sandbox.expect_success(&["sync"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "a.pk3");
}

#[test]
fn pin_wins_when_loose_file_has_identical_content() {
    let (sandbox, _) = create_three_mod_game();
    sandbox.write_file("game/home/baseq3/gfx/a.tga", sandbox.expect_success(&["cat", KEY, "--from", "a"]));
    sandbox.expect_success(&["pin", KEY, "a"]);
    assert_eq!(sandbox.run_json_command(&["which", KEY])[0]["winner"]["mod"], "a.pk3");
}

#[test]
fn patch_copies_entries_from_loose_files_and_pk3dirs() {
    let (sandbox, config) = create_three_mod_game();
    sandbox.write_file("game/base/baseq3/gfx/a.tga", "loose in the base path");
    sandbox.write_file("game/home/baseq3/0.pk3dir/gfx/a.tga", "in a pk3dir");
    let mut game = open_game(&config);
    for (layer, expected) in [("base/baseq3", "loose in the base path"), ("0.pk3dir", "in a pk3dir")] {
        commit_intent(&mut game, build_pin_intent(KEY, layer));
        assert_eq!(read_deployed_text(&game, KEY), expected);
    }
}

#[test]
fn patch_is_refused_when_key_is_autoexec() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/baseq3/d.pk3", &["autoexec.cfg"]);
    let mut game = open_game(&config);
    let build_replace_intent =
        || ReplaceKeys(vec![("autoexec.cfg".into(), sandbox.write_file("mine.cfg", "mine"))]);
    assert!(
        expect_refusal(&sandbox, &mut game, build_replace_intent())
            .contains("never loads this file from a pk3")
    );

    sandbox.write_file("game/home/baseq3/x.pk3dir/autoexec.cfg", "x");
    sandbox.write_file("game/home/baseq3/y.pk3dir/autoexec.cfg", "yy");
    assert!(
        expect_refusal(&sandbox, &mut game, build_replace_intent())
            .contains("never loads this file from a pk3")
    );
    assert!(
        expect_refusal(&sandbox, &mut game, build_move_intent("x", MoveTarget::Top))
            .contains("never loads this file from a pk3")
    );
}

#[test]
fn pin_is_refused_when_pure_list_sets_order() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    let get_checksum =
        |name| game.snapshot.content.get_layer(game.snapshot.find_layer(name).unwrap()).note.clone().unwrap();
    let pure_list = ["b", "a", "pak0"].map(get_checksum).join(" ");
    let mut game = open_game(&config.with_setting("pure", "pure").with_setting("pure_list", pure_list));
    assert_eq!(find_winner_name(&game.snapshot, KEY).unwrap(), "b.pk3");
    assert!(
        expect_refusal(&sandbox, &mut game, build_pin_intent(KEY, "pak0"))
            .contains("a pure server sets the order")
    );
    commit_intent(&mut game, UnpinKey(KEY.into()));
}

#[test]
fn pin_is_refused_when_engine_cannot_read_entry() {
    let (sandbox, config) = create_three_mod_game();
    let mut bytes = build_zip(&[(KEY, "bzip2")]);
    let directory = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    // Method 12 is bzip2. Both the local header and the central directory record it.
    bytes[8] = 12;
    bytes[directory + 10] = 12;
    sandbox.write_file("game/home/baseq3/a.pk3", bytes);
    assert!(
        expect_refusal(&sandbox, &mut open_game(&config), build_pin_intent(KEY, "a"))
            .contains("the game cannot read")
    );
}

#[test]
fn patch_is_refused_when_entry_count_exceeds_zip_limit() {
    let sandbox = Sandbox::new();
    for prefix in ["x", "y"] {
        let keys: Vec<String> = (0..32_768).map(|number| format!("{prefix}{number}")).collect();
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
        write_pak(&sandbox, &format!("home/baseq3/a{prefix}.pk3"), &keys);
        write_pak(&sandbox, &format!("home/baseq3/b{prefix}.pk3"), &keys);
    }
    let mut game = open_game(&build_game_config(&sandbox, "quake3", &["home"]));
    let intent = pakstack::intents::MoveMods {
        mods: vec![ModId::new("ax"), ModId::new("ay")],
        target: MoveTarget::Top,
    };
    let message =
        game.commit_action(Action::from_intent(intent), &Progress::default()).unwrap_err().to_string();
    assert!(message.contains("65,536 files") && message.contains("at most 65,534"), "{message}");
    assert_eq!(list_patch_paths(&sandbox), [""; 0]);
}

#[cfg(unix)]
#[test]
fn patch_is_refused_when_size_exceeds_zip_limit() {
    let (sandbox, _) = create_three_mod_game();
    // The file is sparse, so it uses no disk space.
    fs::File::create(sandbox.write_file("game/base/baseq3/gfx/a.tga", ""))
        .unwrap()
        .set_len(5_000_000_000)
        .unwrap();
    assert!(sandbox.expect_failure(&["pin", KEY, "base/baseq3"]).contains("1 file and 5.00 GB"));
}

#[test]
fn pin_of_shader_file_changes_winning_definition() {
    let (sandbox, config) = create_three_mod_game();
    for (name, file) in [("a", "walls"), ("b", "walls"), ("c", "other")] {
        let shader = format!("textures/wall\n{{\n  {{ map {name}.tga }}\n}}\n");
        sandbox.write_zip(
            format!("game/home/baseq3/{name}.pk3"),
            &[(&format!("scripts/{file}.shader"), shader)],
        );
    }
    let read_wall_definition = |snapshot: &GameSnapshot| {
        let assets = snapshot.get_assets();
        let (_, entry) = assets
            .content
            .iter_winners()
            .find(|&(key, _)| assets.content.get_key_text(key).ends_with(b"wall"))
            .unwrap();
        String::from_utf8(assets.read_entry(entry, 999).unwrap()).unwrap()
    };
    let mut game = open_game(&config);
    assert!(read_wall_definition(&game.snapshot).contains("b.tga"));
    commit_intent(&mut game, build_pin_intent("scripts/walls.shader", "a"));
    assert!(read_wall_definition(&game.snapshot).contains("a.tga"));
    assert_eq!(
        read_wall_definition(&copy_without_store(&config).1.snapshot),
        read_wall_definition(&game.snapshot)
    );
}

#[test]
fn dry_run_reports_patch_without_writing() {
    let (sandbox, _) = create_three_mod_game();
    assert!(sandbox.expect_success(&["--dry-run", "move", "a", "--top"]).contains("~~~pakstack-"));
    assert!(list_patch_paths(&sandbox).is_empty() && !sandbox.resolve_path("game/home/.pakstack").exists());
}
