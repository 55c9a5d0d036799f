//! Finding an installation, choosing its rules, and listing its mods.

use pakstack::Progress;
use pakstack::demo::DemoLibrary;
use pakstack::games::tremulous;
use pakstack::manager::identify_game;
use pakstack::model::{Host, OperatingSystem};

use super::fixture::{KEY, TremulousFixture, VMS_GPP};
use crate::support::{Sandbox, open_game};

#[test]
fn scan_selects_rules_from_installation_unless_set() {
    for (directory, file, rules) in [
        ("base/base_1.4", KEY, "wiki rules, because it has a base_1.4 folder"),
        ("home/trem13", KEY, "newfs rules, because it has a trem13 folder"),
        ("home", "fscache.dat", "newfs rules, because it has an fscache.dat"),
        ("home/base_old", KEY, "classic-client rules, because"),
    ] {
        let install = TremulousFixture::new("auto", &["base/gpp"]).with_pak(directory, &[file]);
        install.sandbox.add_game(&install.config);
        assert!(install.sandbox.expect_success(&["status"]).contains(rules), "{rules}");
        install.sandbox.expect_success(&["games", "set", "rules=classic-server"]);
        assert!(install.sandbox.expect_success(&["status"]).contains("classic-server rules, as set"));
        assert_eq!(
            install.sandbox.expect_success(&["check"]).contains("looks like"),
            !rules.starts_with("classic")
        );
    }
}

#[test]
fn detect_finds_game_on_every_system() {
    for (os, home, base) in [
        (OperatingSystem::Linux, "home/.tremulous", "usr/share/games/tremulous"),
        (OperatingSystem::Windows, "home/AppData/Roaming/Tremulous", "Program Files (x86)/Tremulous"),
        (
            OperatingSystem::MacOs,
            "home/Library/Application Support/Tremulous",
            "Applications/Tremulous.app/Contents/MacOS",
        ),
    ] {
        let sandbox = Sandbox::new();
        let host = Host::from_root(os, &sandbox.resolve_path(""));
        assert_eq!((tremulous::KIND.detect)(&host), []);
        sandbox.write_file(format!("{home}/trem13/autogen.cfg"), "");
        sandbox.write_file(format!("{base}/gpp/default.cfg"), "");
        let [config] = &(tremulous::KIND.detect)(&host)[..] else { panic!("{os:?}") };
        assert_eq!(
            [config.get_root("home").unwrap(), config.get_root("base").unwrap()],
            [home, base].map(|path| sandbox.resolve_path(path))
        );
        assert_eq!(crate::support::read_setting(config, "rules"), "newfs");
    }
}

#[test]
fn recognize_accepts_any_game_directory_and_rejects_other_games() {
    let sandbox = Sandbox::new();
    for pak in ["game/base/data-1.1.0.pk3", "game/siege/a.pk3", "other/base/assets0.pk3"] {
        sandbox.write_zip(pak, &[(KEY, "")]);
    }
    for (directory, fs_game) in [("game", ""), ("game/base", ""), ("game/siege", "siege")] {
        let config = identify_game(&sandbox.resolve_path(directory), None, None).unwrap();
        assert_eq!(
            (config.kind.as_str(), crate::support::read_setting(&config, "fs_game")),
            ("tremulous", fs_game)
        );
        assert_eq!(config.get_root("base").unwrap(), sandbox.resolve_path("game"));
    }
    assert_eq!(identify_game(&sandbox.resolve_path("other"), None, None).unwrap().kind, "quake3");
}

#[test]
fn scan_locks_default_content_but_not_its_copy() {
    let locations = ["base/gpp/vms-gpp1.pk3", "home/gpp/vms-gpp1.pk3", "home/gpp/copy.pk3"];
    let install = locations.iter().fold(TremulousFixture::new("newfs", &[]), |install, location| {
        install.with_default(location, VMS_GPP)
    });
    let snapshot = install.scan_snapshot();
    assert_eq!(
        locations
            .map(|location| snapshot.content.get_layer(snapshot.find_layer(location).unwrap()).is_locked()),
        [true, false, false]
    );
}

#[test]
fn fix_disables_false_default_only_when_original_remains() {
    let install = TremulousFixture::new("classic-client", &["home/gpp/vms-gpp1.pk3"]);
    install.sandbox.add_game(&install.config);
    install.sandbox.expect_success(&["check", "--fix"]);
    assert_eq!(install.sandbox.list_file_names("home/gpp"), ["vms-gpp1.pk3"]);
    let install = install.with_default("base/gpp/vms-gpp1.pk3", VMS_GPP);
    install.sandbox.expect_success(&["check", "--fix"]);
    assert_eq!(install.sandbox.list_file_names("home/gpp"), ["vms-gpp1.pk3.disabled"]);
}

#[test]
fn mods_lists_category_and_checksum() {
    let install = TremulousFixture::new("wiki", &[]).with_default("base/gpp/vms-gpp1.pk3", VMS_GPP);
    install.sandbox.add_game(&install.config);
    let listed = install.sandbox.expect_success(&["mods"]);
    assert!(listed.contains("Default content") && listed.contains("-1154612609"), "{listed}");
}

#[test]
fn demo_contains_every_category() {
    let demo = DemoLibrary::generate(None, &Progress::default()).unwrap();
    let snapshot = open_game(&demo.library.select_game(Some("Tremulous")).unwrap()).snapshot;
    let mut groups: Vec<&str> =
        snapshot.game.layers().iter().filter_map(|layer| layer.group.as_deref()).collect();
    groups.dedup();
    let versioned =
        ["base_1.10", "base_1.9", "base_1.3", "gpp", "base"].map(|name| format!("Base folder: {name}"));
    assert_eq!(groups[..3], ["Current mod: siege", "basemod", "Default content"]);
    assert_eq!(groups[3..8], versioned);
    assert_eq!(groups[8..], ["Inactive mod folders"]);
    assert!(snapshot.content.get_layer(snapshot.find_layer("map-atcs-1.1.0.pk3").unwrap()).is_locked());
}
