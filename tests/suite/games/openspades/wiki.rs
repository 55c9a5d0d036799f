//! `rules=wiki`: the examples of OpenSpades' "Resource loading order" page.

use crate::support::pak_games::build_openspades_config;
use crate::support::{Sandbox, find_winner_name, open_game};

const TEXTURE: &str = "Textures/SomeTexture.png";

#[test]
fn wiki_rules_search_locations_in_documented_order() {
    let order = [
        "user/Textures/SomeTexture.png",
        "global/Textures/SomeTexture.png",
        "global/CupcakesGunMod.pak",
        "global/CupcakesGunMod2.pak",
        "global/pak020-NewerDefaultAssets.pak",
        "global/pak010-OlderDefaultAssets.pak",
        "user/Textures/SomeTexture.png.weak",
        "global/Weak.zip",
    ];
    let sandbox = Sandbox::new();
    for path in order {
        match path {
            "global/Weak.zip" => sandbox.write_zip(path, &[("Textures/SomeTexture.png.weak", path)]),
            _ if path.ends_with(".pak") => sandbox.write_zip(path, &[(TEXTURE, path)]),
            _ => sandbox.write_file(path, path),
        };
    }
    sandbox.add_game(&build_openspades_config(&sandbox).with_setting("rules", "wiki"));
    for path in order {
        assert_eq!(sandbox.expect_success(&["cat", TEXTURE]), path);
        std::fs::remove_file(sandbox.resolve_path(path)).unwrap();
    }
    sandbox.expect_failure(&["cat", TEXTURE]);
}

#[test]
fn wiki_and_engine_rules_select_different_winners_in_documented_cases() {
    for (wiki_winner, engine_winner) in [
        ("global/CupcakesGunMod.pak", "global/CupcakesGunMod2.pak"),
        ("user/apple.pak", "user/zebra.pak"),
        ("user/Mod.pak", "user/pak40000-top.pak"),
        ("user/pak010x.pak", "user/zebra.pak"),
        ("user/same.pak", "global/same.pak"),
    ] {
        let sandbox = Sandbox::new();
        for path in [wiki_winner, engine_winner] {
            sandbox.write_zip(path, &[(TEXTURE, path)]);
        }
        for (rules, expected) in [("wiki", wiki_winner), ("engine", engine_winner)] {
            let snapshot =
                open_game(&build_openspades_config(&sandbox).with_setting("rules", rules)).snapshot;
            let winner = snapshot.lookup_key(TEXTURE)[0];
            assert_eq!(snapshot.get_entry_layer(winner.entry).id.as_str(), expected, "{rules}");
        }
    }
}

#[test]
fn wiki_rules_prefer_pak_with_higher_index() {
    let sandbox = Sandbox::new();
    for name in ["pak010-0.14.0-patch.pak", "pak011-0.14.1-patch.pak"] {
        sandbox.write_zip(format!("global/{name}"), &[(TEXTURE, name)]);
    }
    assert_eq!(
        find_winner_name(
            &open_game(&build_openspades_config(&sandbox).with_setting("rules", "wiki")).snapshot,
            TEXTURE
        )
        .unwrap(),
        "pak011-0.14.1-patch.pak"
    );
}

#[test]
fn disable_renames_only_requested_pak_when_wiki_view_is_active() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c"] {
        sandbox.write_zip(format!("user/{name}.pak"), &[(TEXTURE, name)]);
    }
    sandbox.add_game(&build_openspades_config(&sandbox).with_setting("rules", "wiki"));
    assert!(
        String::from_utf8_lossy(&sandbox.run_command(&["status"]).stderr).contains("rules=wiki is a view")
    );
    sandbox.expect_success(&["disable", "a.pak"]);
    assert_eq!(sandbox.list_file_names("user"), ["a.pak.disabled", "b.pak", "c.pak"]);
    assert_eq!(sandbox.expect_success(&["cat", TEXTURE]), "b");
}
