//! Pure and semipure servers.

use pakstack::games::idtech3::pure::PureList;

use super::fixture::{KEY, TremulousFixture, format_library_name};
use crate::support::read_file_tree;

const SHIPPED: [(&str, &str); 4] =
    [("quake3", "baseq3"), ("classic-client", "gpp"), ("classic-server", "gpp"), ("newfs", "gpp")];

#[test]
fn pure_server_allows_only_listed_pk3s_in_list_order() {
    for (rules, directory) in SHIPPED {
        let [a, b, c, loose] =
            ["/a.pk3", "/b.pk3", "/c.pk3", ""].map(|name| format!("home/{directory}{name}"));
        let install = TremulousFixture::new(rules, &[&a, &b, &c, &loose]).with_server("1", &[&a, &b]);
        assert_eq!(
            install.describe_stack(),
            [a + " pure-list", b, loose + " !pure-unpacked", c + " !not-listed"],
            "{rules}"
        );
    }
}

#[test]
fn pure_server_exempts_loose_files_per_engine() {
    let files = ["a.CFG", "a.menu", "a.dat", "a.game", "demos/a.dm_68", "a.lua", KEY];
    for ((rules, directory), excepted) in SHIPPED.into_iter().zip([5, 6, 6, 3]) {
        let install = TremulousFixture::new(rules, &[]).with_pak(&format!("home/{directory}"), &files);
        let snapshot = install.with_setting("pure", "pure").with_setting("pure_list", "1").scan_snapshot();
        let usable: Vec<_> = files
            .into_iter()
            .filter(|file| crate::support::find_winner_name(&snapshot, file).is_some())
            .collect();
        assert_eq!(usable, files[..excepted], "{rules}");
    }
}

#[test]
fn pure_server_prefers_listed_pk3_and_drops_pk3dirs_in_quake3() {
    let locations = ["home/baseq3", "home/baseq3/z.pk3dir", "base/baseq3/a.pk3"];
    let install = locations.iter().fold(TremulousFixture::new("quake3", &[]), |install, location| {
        install.with_pak(location, &["a.cfg"])
    });
    let expected = ["base/baseq3/a.pk3 pure-list", "home/baseq3", "home/baseq3/z.pk3dir !pure-pk3dir"];
    assert_eq!(install.with_server("pure", &["a.pk3"]).describe_key_stack("a.cfg"), expected);
}

#[test]
fn semipure_server_prefers_listed_pk3s_and_excludes_nothing() {
    let install =
        TremulousFixture::new("newfs", &["home/other/a.pk3", "home/basemod"]).with_server("2", &["a.pk3"]);
    assert_eq!(install.describe_stack(), ["home/other/a.pk3 pure-list", "home/basemod"]);
    let install = install.with_setting("fs_read_inactive_mods", "0");
    assert_eq!(install.describe_stack(), ["home/basemod", "home/other/a.pk3 !inactive-folder"]);
}

#[test]
fn shipped_engines_treat_server_as_unpure_when_list_is_empty() {
    for (rules, directory) in SHIPPED {
        let location = format!("home/{directory}/a.pk3");
        assert_eq!(
            TremulousFixture::new(rules, &[&location]).with_setting("pure", "pure").describe_stack(),
            [location]
        );
    }
}

#[test]
fn classic_pure_server_excludes_only_client_libraries() {
    let (game, ui) = (format_library_name("game"), format_library_name("ui"));
    let install = TremulousFixture::new("classic-client", &[])
        .with_pak("home/gpp", &[&game, &ui])
        .with_setting("libraries", "on");
    let install = install.with_setting("pure", "pure").with_setting("pure_list", "1");
    assert_eq!(install.describe_key_stack("vm/game.qvm"), [format!("home/gpp/{game}")]);
    assert_eq!(install.describe_key_stack("vm/ui.qvm"), [format!("home/gpp/{ui} !pure-unpacked")]);
}

#[test]
fn pure_list_parses_console_output() {
    let pasted = [
        "12 -5",
        "\u{feff}12,\r\n-5,\r\n",
        "12\u{a0}4294967291 ",
        "\"sv_paks\" is:\"12 -5 ^7\" default:\"^7\"",
        "sv_paks             12 -5",
        "\\sv_pakNames\\a b\\sv_paks\\12 -5",
    ];
    for text in pasted {
        assert_eq!(PureList::parse(text).unwrap().checksums, [12, -5], "{text}");
    }
}

#[test]
fn validate_refuses_malformed_setting_with_cause() {
    let install = TremulousFixture::new("wiki", &[]);
    install.sandbox.add_game(&install.config);
    for (setting, cause) in [
        ("pure_list=12 pak0.pk3", "`pak0.pk3` is not one"),
        ("pure_list=4294967296", "`4294967296` is not one"),
        ("pure_list=1 2 sv_pakNames a", "not 1 for 2"),
        ("pure=3", "unpure, semipure, pure"),
        ("profile=1.x", "1.1, gpp, 1.3"),
    ] {
        assert!(install.sandbox.expect_failure(&["games", "set", setting]).contains(cause), "{setting}");
    }
}

#[test]
fn view_settings_never_change_plan() {
    let view = ["pure=pure", "pure_list=1", "menu=on", "libraries=on", "profile=1.1", "map=m"];
    for rules in ["wiki", "newfs", "classic-client", "classic-server"] {
        let written = |settings: &[&str]| {
            let install =
                TremulousFixture::new(rules, &["home/gpp/a.pk3", "home/gpp/b.pk3", "home/gpp/c.pk3"]);
            install.sandbox.add_game(&install.config);
            install.sandbox.expect_success(&["pin", KEY, "a.pk3"]);
            install.sandbox.expect_success(&[&["games", "set"], settings].concat());
            install.sandbox.expect_success(&["disable", "c.pk3"]);
            install.sandbox.expect_success(&["sync"]);
            ["home", "base"].map(|root| read_file_tree(&install.sandbox.resolve_path(root)))
        };
        assert_eq!(written(&view), written(&["menu=0"]), "{rules}");
    }
}
