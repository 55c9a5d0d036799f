//! Bundles, missing mods, and the settings of a profile.

use std::fs;

use pakstack::manager::Action;
use pakstack::model::GameConfig;

use crate::support::game_fixture::GameFixture;
use crate::support::order_fixture::{
    KEY, build_game_config, create_three_mod_game, list_layer_names, read_deployed_text,
    read_winner_contents, write_pak,
};
use crate::support::{Sandbox, build_zip, commit_action, engine, open_game, read_file_tree};

fn run_commands(sandbox: &Sandbox, commands: &[&str]) {
    for command in commands {
        sandbox.expect_success(&command.split(' ').collect::<Vec<_>>());
    }
}

/// Creates Quake 3 with only the stock pak of [`create_three_mod_game`].
fn create_stock_game() -> (Sandbox, GameConfig) {
    let (sandbox, config) = create_three_mod_game();
    fs::remove_dir_all(sandbox.resolve_path("game/home")).unwrap();
    (sandbox, config)
}

/// Exports the active profile of `sender` to `duel.zip` in `recipient`, and returns the notes.
fn send_bundle(sender: &Sandbox, recipient: &Sandbox) -> String {
    let path = recipient.resolve_path("duel.zip");
    sender.run_json_command(&["profile", "export", "--with-mods", "--to", path.to_str().unwrap()])["notes"]
        .to_string()
}

fn list_bundle_entries(sandbox: &Sandbox) -> Vec<String> {
    let download = pakstack::formats::download::Download::open(&sandbox.resolve_path("duel.zip")).unwrap();
    download.entries().iter().map(|entry| entry.path.clone()).collect()
}

#[test]
fn import_reproduces_winners_in_one_undo_step_when_recipient_has_no_mods() {
    let (sender, sender_config) = create_three_mod_game();
    sender.write_file("mine.cfg", "mine");
    run_commands(&sender, &["move c --bottom", "disable b", "pin gfx/ b", "replace default.cfg mine.cfg"]);
    let (recipient, config) = create_stock_game();
    send_bundle(&sender, &recipient);
    let original_files = read_file_tree(&recipient.resolve_path("game"));

    let dry_run = recipient.run_json_command(&["--dry-run", "profile", "import", "duel.zip", "--switch"]);
    assert_eq!(read_file_tree(&recipient.resolve_path("game")), original_files);
    let report = recipient.run_json_command(&["profile", "import", "duel.zip", "--switch"]);
    assert_eq!(report["notes"][0], "Added: b.pk3, a.pk3, c.pk3.");
    assert_eq!(dry_run["notes"], report["notes"]);
    let game = open_game(&config);
    assert_eq!(read_deployed_text(&game, KEY), "b.pk3");
    assert_eq!(
        read_winner_contents(&game.snapshot),
        read_winner_contents(&open_game(&sender_config).snapshot)
    );
    assert_eq!(game.state.undo.len(), 1);
    let imported_files = read_file_tree(&recipient.resolve_path("game"));
    recipient.expect_success(&["undo"]);
    assert_eq!(read_file_tree(&recipient.resolve_path("game")), original_files);
    recipient.expect_success(&["redo"]);
    assert_eq!(read_file_tree(&recipient.resolve_path("game")), imported_files);
}

#[test]
fn import_skips_renamed_copy_and_keeps_different_mod_when_names_collide() {
    let (sender, _) = create_three_mod_game();
    let (recipient, config) = create_stock_game();
    recipient.write_file(
        "game/home/baseq3/copy.pk3",
        fs::read(sender.resolve_path("game/home/baseq3/a.pk3")).unwrap(),
    );
    let own_mod = recipient.write_zip("game/home/baseq3/c.pk3", &[(KEY, "my own")]);
    let own_bytes = fs::read(&own_mod).unwrap();
    send_bundle(&sender, &recipient);
    for _ in 0..2 {
        recipient.expect_success(&["profile", "import", "duel.zip"]);
        let expected = ["b.pk3.disabled", "c-2.pk3.disabled", "c.pk3", "copy.pk3"];
        assert_eq!(recipient.list_file_names("game/home/baseq3"), expected);
    }
    assert_eq!(fs::read(&own_mod).unwrap(), own_bytes);
    recipient.expect_success(&["profile", "switch", "Default 2"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "c.pk3");
}

#[test]
fn export_omits_stock_files_programs_and_arguments() {
    let (sender, _) = create_three_mod_game();
    let stock_bytes = fs::read(sender.resolve_path("game/base/baseq3/pak0.pk3")).unwrap();
    sender.write_file("game/home/baseq3/backup.pk3", stock_bytes);
    write_pak(&sender, "home/baseq3/native.pk3", &["cgamex86.DLL"]);
    run_commands(&sender, &["disable a b", "profile set --arguments +secret"]);
    let notes = send_bundle(&sender, &sender);
    assert!(
        notes.contains("backup.pk3: it holds the game's own") && notes.contains("cgamex86.DLL"),
        "{notes}"
    );
    assert_eq!(list_bundle_entries(&sender), ["pakstack-profile.ron", "files/home/baseq3/c.pk3"]);
    assert!(!sender.expect_success(&["profile", "export"]).contains("secret"));
    let unrelated_path = sender.write_zip("other.zip", &[("a", "a")]);
    let arguments = ["profile", "export", "--with-mods", "--to", unrelated_path.to_str().unwrap()];
    assert!(sender.expect_failure(&arguments).contains("already exists"));
}

#[test]
fn import_writes_only_safe_mods_when_bundle_lists_other_files() {
    let (sandbox, _) = create_stock_game();
    let pak = build_zip(&[(KEY, "fine")]);
    let native_pak = build_zip(&[("uix86_64.so", "")]);
    let mods: [(&str, &[u8]); 5] = [
        ("home/baseq3/autoexec.cfg", &pak),
        ("home/baseq3/cgamex86_64.so", &pak),
        ("home/.pakstack/a.pk3", &pak),
        ("home/baseq3/native.pk3", &native_pak),
        ("home/baseq3/fine.pk3", &pak),
    ];
    let listed: String = mods.iter().map(|(id, _)| format!("(id: {id:?}, on: true),")).collect();
    let write_bundle = |field: &str| {
        let manifest = format!(r#"(version: 2, game: "quake3", name: "X", {field} mods: [{listed}])"#);
        let names = mods.map(|(id, _)| format!("Wrapper/files/{id}"));
        let mut entries: Vec<_> =
            names.iter().zip(mods).map(|(name, (_, bytes))| (name.as_str(), bytes)).collect();
        entries.push(("Wrapper/pakstack-profile.ron", manifest.as_bytes()));
        sandbox.write_zip("duel.zip", &entries);
    };
    for (field, expected_message) in [
        (r#"arguments: "+quit","#, "`arguments`"),
        (r#"settings: {"command": "sh"},"#, "`command`"),
        (r#"settings: {"fs_game": "../x"},"#, "`fs_game`"),
        (r#"settings: {"fs_game": "x\n+quit"},"#, "`fs_game`"),
    ] {
        write_bundle(field);
        let message = sandbox.expect_failure(&["profile", "import", "duel.zip"]);
        assert!(message.contains(expected_message), "{message}");
    }
    write_bundle("");
    sandbox.expect_success(&["profile", "import", "duel.zip", "--switch"]);
    assert_eq!(sandbox.list_file_names("game/home/baseq3"), ["fine.pk3"]);
    sandbox.write_zip("duel.zip", &[("pakstack-profile.ron", ""), ("files/../../a.pk3", "")]);
    assert!(sandbox.expect_failure(&["profile", "import", "duel.zip"]).contains("escape"));
}

#[test]
fn import_reproduces_winners_after_mods_are_removed_in_every_game() {
    for sender in GameFixture::create_for_each_game() {
        let recipient = sender.create_copy();
        let run_command = |fixture: &GameFixture, arguments: &[&str]| {
            let arguments: Vec<String> = arguments.iter().map(ToString::to_string).collect();
            let output = fixture.build_command(&arguments).output().unwrap();
            assert!(output.status.success(), "{}: {output:?}", fixture.config.name);
        };
        let bundle_path = sender.resolve_path("all.zip");
        let bundle_path = bundle_path.to_str().unwrap();
        run_command(&sender, &["profile", "export", "--with-mods", "--to", bundle_path]);
        let mut game = open_game(&recipient.config);
        let removable = pakstack::manager::bisect::list_candidate_mods(&game.snapshot)
            .filter(|layer| layer.origin == pakstack::resolver::LayerOrigin::Mod);
        let ids = removable.map(|layer| layer.id.clone()).collect();
        commit_action(&mut game, Action::from_intent(pakstack::intents::RemoveMods(ids)));
        run_command(&recipient, &["profile", "import", bundle_path, "--switch"]);
        let [expected, actual] =
            [&sender, &recipient].map(|fixture| read_winner_contents(&open_game(&fixture.config).snapshot));
        let different_keys: Vec<_> = expected
            .keys()
            .chain(actual.keys())
            .filter(|key| expected.get(*key) != actual.get(*key))
            .collect();
        assert!(different_keys.is_empty(), "{}: {different_keys:?}", sender.config.name);
    }
}

#[test]
fn install_restores_position_and_pins_when_mod_was_missing_from_imported_list() {
    let (sender, _) = create_three_mod_game();
    run_commands(&sender, &["move c --bottom", "move a --top", "pin gfx/a.tga c"]);
    let (recipient, config) = create_stock_game();
    recipient.write_file("list.ron", sender.expect_success(&["profile", "export"]));
    run_commands(&recipient, &["profile import list.ron --switch --name Duel"]);
    assert!(
        recipient
            .expect_success(&["profile", "show"])
            .contains("Missing: a.pk3\nMissing: b.pk3\nMissing: c.pk3")
    );

    for (name, new_name) in [("b", "b"), ("c", "renamed"), ("a", "a")] {
        let bytes = fs::read(sender.resolve_path(format!("game/home/baseq3/{name}.pk3"))).unwrap();
        recipient.write_file(format!("{new_name}.pk3"), bytes);
    }
    run_commands(&recipient, &["install b.pk3", "profile switch Default", "install renamed.pk3"]);
    run_commands(&recipient, &["profile switch Duel", "install a.pk3"]);
    let game = open_game(&config);
    assert_eq!(list_layer_names(&game.snapshot), ["a.pk3", "b.pk3", "pak0.pk3", "renamed.pk3"]);
    assert_eq!(read_deployed_text(&game, KEY), "c.pk3");
    recipient.expect_success(&["undo"]);
    assert!(recipient.expect_success(&["profile", "show"]).contains("Missing: a.pk3"));
    recipient.expect_success(&["profile", "forget", "a.pk3"]);
    assert!(!recipient.expect_success(&["profile", "show"]).contains("Missing"));
}

#[test]
fn switch_changes_mod_directory_when_profile_sets_it() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/osp/osp.pk3", &[KEY, "only/osp.tga"]);
    run_commands(&sandbox, &["profile copy Default Online", "profile set fs_game=osp --profile Online"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "c.pk3");
    run_commands(&sandbox, &["profile switch Online", "pin only/osp.tga osp"]);
    assert!(sandbox.expect_success(&["which", KEY]).lines().take(2).any(|line| line.contains("osp.pk3")));
    assert!(sandbox.expect_failure(&["profile", "set", "command=sh"]).contains("fs_game, pure"));
    run_commands(&sandbox, &["profile set --unset fs_game"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "c.pk3");
}

#[test]
#[ignore = "needs the openarena-server package"]
fn engine_loads_same_bytes_in_both_installations_after_bundle_import() {
    let create_game = || {
        let sandbox = Sandbox::new();
        let stock_scripts =
            (0..6).map(|number| (format!("s/{number}.cfg"), format!("echo loaded {number} stock\n")));
        let entries =
            stock_scripts.chain([("default.cfg".into(), "\n".into())]).map(|(key, text)| (key, text.into()));
        pakstack::demo::write_zip(&sandbox.resolve_path("game/base/baseoa/pak0.pk3"), entries).unwrap();
        let config =
            build_game_config(&sandbox, "quake3", &["home", "base"]).with_setting("basegame", "baseoa");
        sandbox.add_game(&config);
        (sandbox, config)
    };
    let write_mod = |sandbox: &Sandbox, path: &str, origin: &str, numbers: &[u8]| {
        let entries = numbers
            .iter()
            .map(|number| (format!("s/{number}.cfg"), format!("echo loaded {number} {origin}\n").into()));
        pakstack::demo::write_zip(&sandbox.resolve_path("game").join(path), entries).unwrap();
    };
    let (sender, sender_config) = create_game();
    write_mod(&sender, "base/baseoa/x.pk3", "x", &[0, 1, 2, 3]);
    write_mod(&sender, "home/baseoa/y.pk3", "y", &[0, 1, 2]);
    write_mod(&sender, "home/duel/z.pk3", "z", &[3]);
    sender.write_file("game/home/baseoa/d.pk3dir/s/4.cfg", "echo loaded 4 directory\n");
    sender.write_file("mine.cfg", "echo loaded 2 mine\n");
    run_commands(
        &sender,
        &["profile set fs_game=duel", "move y --bottom", "pin s/1.cfg y", "replace s/2.cfg mine.cfg"],
    );
    let (recipient, recipient_config) = create_game();
    write_mod(&recipient, "home/baseoa/x.pk3", "different", &[0, 5]);
    send_bundle(&sender, &recipient);
    recipient.expect_success(&["profile", "import", "duel.zip", "--switch"]);

    let commands: Vec<String> = (0..6).map(|number| format!("exec s/{number}.cfg")).collect();
    for (sandbox, config) in [(&sender, sender_config), (&recipient, recipient_config)] {
        assert!(sandbox.expect_success(&["profile", "show"]).contains("fs_game=duel"));
        let output = engine::run_console_commands(&config.with_setting("fs_game", "duel"), &commands);
        let loaded: Vec<_> = output.lines().filter_map(|line| line.trim().strip_prefix("loaded ")).collect();
        assert_eq!(loaded, ["0 x", "1 y", "2 mine", "3 z", "4 directory", "5 stock"], "{output}");
    }
}
