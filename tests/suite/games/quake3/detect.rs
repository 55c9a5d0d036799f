//! Detection of each title on each operating system.

use pakstack::manager::identify_game;
use pakstack::model::Host;
use pakstack::model::OperatingSystem::{Linux, MacOs, Windows};

use crate::games::hosts::{assert_detects, describe_config, describe_detected_games, write_steam_app};
use crate::support::{Sandbox, read_setting};

/// The name, the directory, a stock pak, and the home paths on Linux, Windows and macOS of each title.
const TITLES: [(&str, &str, &str, [&str; 3]); 4] = [
    (
        "Jedi Academy",
        "Jedi Academy/GameData",
        "base/assets0.pk3",
        [".local/share/openjk", "Documents/My Games/OpenJK", "OpenJK"],
    ),
    (
        "Jedi Outcast",
        "Jedi Outcast/GameData",
        "base/assets0.pk3",
        [".local/share/openjo", "Documents/My Games/OpenJO", "OpenJO"],
    ),
    ("Enemy Territory", "ETLegacy", "etmain/pak0.pk3", [".etlegacy", "Documents/ETLegacy", "etlegacy"]),
    ("Urban Terror", "UrbanTerror43", "q3ut4/zUrT43_001.pk3", [".q3a", "", "Quake3"]),
];

#[test]
fn detect_finds_every_title_on_every_operating_system() {
    for (name, directory, pak, [linux_home, windows_home, macos_home]) in TITLES {
        let macos_home = format!("Library/Application Support/{macos_home}");
        for (os, parent, home) in [
            (Linux, "opt", linux_home),
            (Windows, "GOG Games", windows_home),
            (MacOs, "Applications", &macos_home),
        ] {
            let home = if home.is_empty() { String::new() } else { format!(", home=home/{home}") };
            let expected = format!("{name}: base={parent}/{directory}{home}");
            assert_detects(os, &[&format!("{parent}/{directory}/{pak}")], &[&expected]);
        }
    }
}

#[test]
fn detect_omits_home_path_until_steam_game_has_another_engine() {
    for (name, id, directory, files, engine, home) in [
        ("Quake 3", 2200, "Quake 3 Arena", ["baseq3/pak0.pk3", "quake3.exe"], "ioquake3.x86_64", ".q3a"),
        (
            "Jedi Academy",
            6020,
            "Jedi Academy/GameData",
            ["base/assets0.pk3", "jamp.exe"],
            "openjk.x86_64",
            ".local/share/openjk",
        ),
        (
            "Jedi Outcast",
            6030,
            "Jedi Outcast/GameData",
            ["base/assets0.pk3", "jk2sp.exe"],
            "openjo_sp.x86_64",
            ".local/share/openjo",
        ),
        (
            "Enemy Territory",
            1_873_030,
            "Wolfenstein Enemy Territory",
            ["etmain/pak0.pk3", "ET.exe"],
            "etl.x86_64",
            ".etlegacy",
        ),
    ] {
        let sandbox = Sandbox::new();
        write_steam_app(
            &sandbox,
            "home/.local/share/Steam",
            "library",
            id,
            directory.trim_end_matches("/GameData"),
        );
        let base = format!("library/steamapps/common/{directory}");
        for file in files {
            sandbox.write_file(format!("{base}/{file}"), "");
        }
        let detect_games =
            || describe_detected_games(&sandbox, Host::from_root(Linux, &sandbox.resolve_path("")));
        assert_eq!(detect_games(), [format!("{name}: base={base}")]);
        sandbox.write_file(format!("{base}/{engine}"), "");
        assert_eq!(detect_games(), [format!("{name}: base={base}, home=home/{home}")]);
    }
}

#[test]
fn detect_finds_both_titles_when_they_share_home_path() {
    assert_detects(
        Linux,
        &["home/UrbanTerror43/q3ut4/zUrT43_001.pk3", "home/.q3a/baseq3/a.pk3"],
        &["Urban Terror: base=home/UrbanTerror43, home=home/.q3a", "Quake 3: home=home/.q3a"],
    );
}

#[test]
fn detect_finds_flatpak_with_sandboxed_home_path() {
    let files = "var/lib/flatpak/app/org.ioquake3.ioquake3/current/active/files";
    let home = "home/.var/app/org.ioquake3.ioquake3";
    let expected = format!(
        "Quake 3 (Flatpak): base={files}, config={home}/config/Quake3, home={home}/data/Quake3, \
         state={home}/.local/state/Quake3"
    );
    assert_detects(Linux, &[&format!("{files}/bin/ioquake3")], &[&expected]);
    let files = "var/lib/flatpak/app/com.etlegacy.ETLegacy/current/active/files";
    let expected = format!(
        "Enemy Territory (Flatpak): base={files}/extra, home=home/.var/app/com.etlegacy.ETLegacy/.etlegacy"
    );
    assert_detects(Linux, &[&format!("{files}/extra/etmain/pak0.pk3")], &[&expected]);
}

#[test]
fn detect_uses_xdg_config_home_when_it_is_not_the_default() {
    let sandbox = Sandbox::new();
    for file in ["opt/quake3/baseq3/pak0.pk3", "home/.q3a/baseq3/a.pk3", "etc/Quake3/baseq3/autoexec.cfg"] {
        sandbox.write_file(file, "");
    }
    let mut host = Host::from_root(Linux, &sandbox.resolve_path(""));
    host.config_directory = sandbox.resolve_path("etc");
    assert_eq!(
        describe_detected_games(&sandbox, host),
        [
            "Quake 3: base=opt/quake3, config=etc/Quake3, home=home/.local/share/Quake3, state=home/.local/state/Quake3"
        ]
    );
}

#[test]
fn identify_finds_home_path_of_standalone_game() {
    let sandbox = Sandbox::new();
    for file in
        ["rally/baseq3r/assets0.pk3", "home/.q3rally/baseq3r/q3config.cfg", "home/.q3a/baseq3/q3config.cfg"]
    {
        sandbox.write_file(file, "");
    }
    let host = Host::from_root(Linux, &sandbox.resolve_path(""));
    let config = identify_game(&sandbox.resolve_path("rally"), None, Some(&host)).unwrap();
    assert_eq!(describe_config(&sandbox, &config), "rally: base=rally, home=home/.q3rally");
}

#[test]
fn identify_tells_jedi_titles_apart_from_any_directory() {
    for (last_pak, name) in [("assets3.pk3", "Jedi Academy"), ("assets5.pk3", "Jedi Outcast")] {
        let sandbox = Sandbox::new();
        for pak in ["assets0.pk3", last_pak] {
            sandbox.write_file(format!("game/GameData/base/{pak}"), "");
        }
        for directory in ["game", "game/GameData", "game/GameData/base"] {
            let config = identify_game(&sandbox.resolve_path(directory), None, None).unwrap();
            assert_eq!(describe_config(&sandbox, &config), format!("{name}: base=game/GameData"));
            assert_eq!(read_setting(&config, "fs_game"), "");
        }
    }
}
