//! The selection of the engine, and the command line that each engine receives.
#![cfg(target_os = "linux")]

use pakstack::games::quake3;
use pakstack::model::GameConfig;

use crate::games::hosts::{create_script, write_steam_app};
use crate::support::Sandbox;

/// Creates a game in which `a.cfg` is in a pk3 and in a loose file beside it.
fn create_game(base_game: &str, executables: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_zip(format!("base/{base_game}/assets0.pk3"), &[("a.cfg", "archive")]);
    sandbox.write_file(format!("base/{base_game}/a.cfg"), "loose");
    for name in executables {
        create_script(&sandbox, &format!("base/{name}"), "");
    }
    let config = GameConfig::new(&quake3::KIND, "Game").with_setting("basegame", base_game);
    sandbox.add_game(
        &config
            .with_root("home", sandbox.resolve_path("home"))
            .with_root("base", sandbox.resolve_path("base")),
    );
    sandbox
}

fn get_remark(sandbox: &Sandbox) -> String {
    sandbox.run_json_command(&["status"])["remark"].as_str().unwrap().into()
}

/// Returns the command of Play without the sandbox's path, for a user whose home directory is `user`.
fn get_launch_command(sandbox: &Sandbox) -> String {
    let mut command = sandbox.build_command(&["--dry-run", "launch"]);
    command.env_clear().env("HOME", sandbox.resolve_path("user")).env("PATH", sandbox.resolve_path("bin"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().nth(1).unwrap().trim().replace(sandbox.resolve_path("").to_str().unwrap(), "")
}

#[test]
fn scan_and_launch_follow_detected_executable() {
    for (base_game, executable, engine_name, winner, arguments) in [
        ("baseq3", "ioquake3.x86_64", "ioquake3", "loose", " +set com_basegame baseq3"),
        ("baseoa", "quake3e.x64", "Quake3e", "archive", " +set fs_basegame baseoa"),
        ("baseq3", "quake3e.ded.x64", "Quake3e", "archive", " +set fs_basegame baseq3"),
        ("baseoa", "openarena.x86_64", "OpenArena 0.8.8", "archive", " +set com_basegame baseoa"),
        ("baseq3", "quake3.x86", "id's original engine", "archive", ""),
        ("base", "openjk.x86_64", "OpenJK,", "archive", ""),
        ("base", "openjk_sp.x86_64", "OpenJK single player", "archive", ""),
        ("etmain", "etl.x86_64", "ET: Legacy", "loose", ""),
        ("q3ut4", "Quake3-UrT.x86_64", "Urban Terror 4", "archive", ""),
    ] {
        let sandbox = create_game(base_game, &[executable]);
        let remark = get_remark(&sandbox);
        assert!(remark.contains(engine_name) && remark.contains(executable), "{remark}");
        assert_eq!(sandbox.expect_success(&["cat", "a.cfg"]), winner, "{executable}");
        assert_eq!(
            get_launch_command(&sandbox),
            format!("base/{executable} +set fs_basepath base +set fs_homepath home{arguments}")
        );
    }
}

#[test]
fn scan_follows_ioquake3_when_openarena_executable_knows_pk3dirs() {
    let sandbox = create_game("baseoa", &[]);
    create_script(&sandbox, "base/openarena.x86_64", "# fs_homepath .pk3dir");
    assert_eq!(sandbox.expect_success(&["cat", "a.cfg"]), "loose");
}

#[test]
fn scan_and_launch_agree_when_several_engines_are_installed() {
    let sandbox = create_game("baseq3", &["ioquake3.x86_64", "quake3e.x64"]);
    assert!(get_remark(&sandbox).contains("To play with ioquake3.x86_64 instead"));
    for (setting, executable, winner) in
        [("engine=auto", "quake3e.x64", "archive"), ("engine=ioquake3", "ioquake3.x86_64", "loose")]
    {
        sandbox.expect_success(&["games", "set", setting]);
        assert!(get_launch_command(&sandbox).starts_with(&format!("base/{executable} ")));
        assert_eq!(sandbox.expect_success(&["cat", "a.cfg"]), winner);
    }
    sandbox.expect_success(&[
        "games",
        "set",
        "engine=auto",
        "command=gamemoderun ioquake3.x86_64 +set r_mode 3",
    ]);
    assert_eq!(sandbox.expect_success(&["cat", "a.cfg"]), "loose");
}

#[test]
fn status_says_guess_when_engine_is_unrecognized() {
    assert!(get_remark(&create_game("basewop", &["wop.x86_64"])).contains("a guess"));
    assert!(get_remark(&create_game("base", &["jamp.exe"])).contains("a guess"));
    let sandbox = create_game("baseq3", &["quake3e.x64"]);
    sandbox.expect_success(&["games", "set", "command=cnq3"]);
    assert!(get_remark(&sandbox).contains("a guess"));
}

#[test]
fn launch_joins_base_games_on_quake3e() {
    let sandbox = create_game("baseq3", &["quake3e.x64"]);
    sandbox.expect_success(&["games", "set", "fs_basegame=middle", "fs_game=mod"]);
    assert!(get_launch_command(&sandbox).contains("+set fs_basegame baseq3/middle +set fs_game mod"));
}

#[test]
fn launch_passes_home_directories_separately_when_game_was_added_with_one() {
    let sandbox = create_game("baseq3", &["ioquake3.x86_64"]);
    sandbox.write_file("user/.config/Quake3/baseq3/autoexec.cfg", "");
    let config = sandbox.open_library().games[0].clone();
    let config = config.with_root("home", sandbox.resolve_path("user/.local/share/Quake3"));
    sandbox.open_library().save_game(config, Some("Game")).unwrap();
    let expected = "+set fs_basepath base +set fs_homedatapath user/.local/share/Quake3 +set fs_homeconfigpath \
                    user/.config/Quake3 +set fs_homestatepath user/.local/state/Quake3 +set com_basegame";
    assert!(get_launch_command(&sandbox).contains(expected), "{}", get_launch_command(&sandbox));
}

#[test]
fn launch_leaves_home_path_to_standalone_game_when_it_is_unknown() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("rally/baseq3r/assets0.pk3", &[("default.cfg", "")]);
    let client = format!("rally/q3rally.{}", std::env::consts::ARCH);
    create_script(&sandbox, &client, "");
    sandbox.expect_success(&["games", "add", "quake3", "rally"]);
    assert!(
        get_launch_command(&sandbox)
            .starts_with(&format!("{client} +set fs_basepath rally +set com_basegame"))
    );
}

#[test]
fn launch_uses_flatpak_steam_when_game_is_in_its_second_library() {
    let sandbox = Sandbox::new();
    let steam = "user/.var/app/com.valvesoftware.Steam/.local/share/Steam";
    write_steam_app(&sandbox, steam, "library", 2200, "Quake3");
    sandbox.write_zip("library/steamapps/common/Quake3/baseq3/pak0.pk3", &[("default.cfg", "")]);
    sandbox.write_file("library/steamapps/common/Quake3/quake3.exe", "");
    create_script(&sandbox, "bin/flatpak", "");
    sandbox.expect_success(&["games", "add", "quake3", "library/steamapps/common/Quake3"]);
    assert!(
        get_launch_command(&sandbox).starts_with("bin/flatpak run com.valvesoftware.Steam -applaunch 2200 ")
    );
}

#[test]
fn launch_omits_base_path_when_it_is_inside_flatpak() {
    let sandbox = Sandbox::new();
    let files = sandbox.resolve_path("flatpak/app/org.ioquake3.ioquake3/current/active/files");
    sandbox.write_file(files.join("bin/ioquake3"), "");
    create_script(&sandbox, "bin/flatpak", "");
    let config = GameConfig::new(&quake3::KIND, "Game").with_root("base", files);
    sandbox.add_game(&config.with_root("home", sandbox.resolve_path("data")));
    assert!(
        get_launch_command(&sandbox)
            .starts_with("bin/flatpak run org.ioquake3.ioquake3 +set fs_homepath data ")
    );
}

#[test]
fn launch_overrides_sv_pure_only_when_winner_is_outside_pk3s() {
    let sandbox = create_game("baseq3", &["ioquake3.x86_64"]);
    for path in ["games.log", "screenshots/shot0000.jpg", "demos/a.dm_68"] {
        sandbox.write_file(format!("home/baseq3/{path}"), "");
    }
    assert!(!get_launch_command(&sandbox).contains("sv_pure"));
    sandbox.write_file("home/baseq3/textures/wall.tga", "");
    assert!(get_launch_command(&sandbox).ends_with("+set sv_pure 0"));
    assert!(
        sandbox
            .expect_success(&["--dry-run", "launch"])
            .contains("because textures/wall.tga is not in a pk3")
    );
}

#[test]
fn launch_disables_downloads_only_when_patch_holds_stock_files() {
    let sandbox = create_game("baseq3", &["quake3e.x64"]);
    for (path, content) in
        [("base/baseq3/pak0.pk3", "stock"), ("home/baseq3/x.pk3", "x"), ("home/baseq3/y.pk3", "y")]
    {
        sandbox.write_zip(path, &[("b.cfg", content)]);
    }
    sandbox.expect_success(&["pin", "b.cfg", "x.pk3"]);
    assert!(!get_launch_command(&sandbox).contains("sv_allowDownload"));
    sandbox.expect_success(&["pin", "b.cfg", "pak0.pk3"]);
    assert!(get_launch_command(&sandbox).ends_with("+set sv_allowDownload 0"));
    assert!(sandbox.expect_success(&["check"]).contains("set sv_allowDownload to 0"));
}
