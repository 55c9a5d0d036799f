//! Game detection on each operating system, and identification of a game from a path.

use pakstack::manager::identify_game;
use pakstack::model::OperatingSystem;

use crate::games::hosts::{assert_detects, describe_config};
use crate::support::{Sandbox, read_setting};

#[test]
fn detect_finds_openspades_on_every_operating_system() {
    assert_detects(
        OperatingSystem::Linux,
        &[
            "usr/share/games/openspades/Resources/pak002-Base.pak",
            "home/snap/openspades/current/.local/share/openspades/Resources/x",
        ],
        &[
            "OpenSpades: global=usr/share/games/openspades/Resources, user=home/.local/share/openspades/Resources",
            "OpenSpades (snap): user=home/snap/openspades/current/.local/share/openspades/Resources",
        ],
    );
    let app = "var/lib/flatpak/app/jp.yvt.OpenSpades/current/active/files";
    let user = "home/.var/app/jp.yvt.OpenSpades/.local/share/openspades/Resources";
    let flatpak = format!(
        "OpenSpades (Flatpak): extra={app}/extra/Resources, global={app}/share/games/openspades/Resources, user={user}"
    );
    assert_detects(OperatingSystem::Linux, &[&format!("{app}/bin/openspades")], &[&flatpak]);
    assert_detects(
        OperatingSystem::Windows,
        &["Games/OpenSpades-0.1.3/Resources/pak002-Base.pak"],
        &[
            "OpenSpades: global=Games/OpenSpades-0.1.3/Resources, user=home/AppData/Roaming/OpenSpades/Resources",
        ],
    );
    assert_detects(
        OperatingSystem::Windows,
        &["Games/OpenSpades/Resources/pak002-Base.pak", "Games/OpenSpades/UserResources/a.pak"],
        &["OpenSpades: global=Games/OpenSpades/Resources, user=Games/OpenSpades/UserResources"],
    );
    assert_detects(
        OperatingSystem::MacOs,
        &["Applications/OpenSpades.app/Contents/Resources/pak002-Base.pak"],
        &[
            "OpenSpades: global=Applications/OpenSpades.app/Contents/Resources, user=home/Library/Application Support/OpenSpades/Resources",
        ],
    );
}

#[test]
fn detect_finds_quake_games_with_engine_home_path() {
    let quake3_pak = "opt/quake3/baseq3/pak0.pk3";
    assert_detects(OperatingSystem::Linux, &[quake3_pak], &["Quake 3: base=opt/quake3, home=home/.q3a"]);
    assert_detects(
        OperatingSystem::Linux,
        &[quake3_pak, "home/.q3a/baseq3/a.pk3", "home/.config/Quake3/q3config.cfg"],
        &[
            "Quake 3: base=opt/quake3, config=home/.config/Quake3, home=home/.local/share/Quake3, state=home/.local/state/Quake3",
        ],
    );
    assert_detects(
        OperatingSystem::Windows,
        &["Games/openarena-0.8.8/baseoa/pak0.pk3"],
        &["OpenArena: base=Games/openarena-0.8.8, home=home/AppData/Roaming/OpenArena"],
    );
    // Debian's engine package installs this directory even without the game data.
    assert_detects(OperatingSystem::Linux, &["usr/lib/quake3/base/baseq3/vm/cgame.so"], &[]);
}

#[test]
fn identify_returns_same_game_for_any_path_inside_installation() {
    let sandbox = Sandbox::new();
    for file in [
        "oa/baseoa/pak0.pk3",
        "oa/ctf/a.pk3",
        "oa/openarena.exe",
        "os/Resources/pak002-Base.pak",
        "os/Resources/Gfx/a.png",
        "else/a.txt",
    ] {
        sandbox.write_file(file, "");
    }
    let identify_directory = |directory: &str| identify_game(&sandbox.resolve_path(directory), None, None);
    for directory in ["oa", "oa/baseoa", "oa/baseoa/pak0.pk3", "oa/openarena.exe", "oa/ctf"] {
        let config = identify_directory(directory).unwrap();
        assert_eq!(describe_config(&sandbox, &config), "OpenArena: base=oa");
        assert_eq!(read_setting(&config, "fs_game"), if directory == "oa/ctf" { "ctf" } else { "" });
    }
    for directory in ["os", "os/Resources", "os/Resources/Gfx"] {
        assert_eq!(
            describe_config(&sandbox, &identify_directory(directory).unwrap()),
            "OpenSpades: global=os/Resources"
        );
    }
    assert!(identify_directory("else").unwrap_err().to_string().contains("does not look like"));
}
