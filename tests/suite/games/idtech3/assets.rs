//! Asset resolution: shader definitions, and images and sounds that exist in several formats.

use serde_json::Value;

use crate::support::health_fixture::{HealthFixture, format_shader};

const LAMP: &str = "textures/base/lamp";

#[test]
fn shader_resolves_to_lowest_pk3_when_file_names_differ() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip(
        "home/baseq3/zzz.pk3",
        &[("scripts/zzz.shader", format_shader("Textures/Base/Lamp", "glow.tga"))],
    );
    assert_eq!(fixture.describe_winner(LAMP), "pak0.pk3 | scripts/base.shader, line 1 | lowest-pk3");
    assert!(fixture.sandbox.expect_success(&["which", LAMP]).contains("lowest pk3"));
}

#[test]
fn shader_file_replaces_lower_file_when_names_match() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/glow.pk3", &[("SCRIPTS/Base.shader", format_shader(LAMP, "glow.tga"))]);
    assert_eq!(fixture.describe_winner(LAMP), "glow.pk3 | SCRIPTS/Base.shader, line 1 | replaced-file");
    let fog = fixture.query_key("textures/base/fog");
    assert_eq!((&fog["winner"], &fog["others"][0]["reason"]["rule"]), (&Value::Null, &"dropped".into()));

    fixture.sandbox.expect_success(&["disable", "glow.pk3"]);
    assert_eq!(fixture.query_key(LAMP)["others"][0]["fate"], "off");
}

#[test]
fn shader_resolves_to_first_definition_of_last_file_within_pk3() {
    let fixture = HealthFixture::create_quake3();
    let duplicate_definitions = format_shader("x", "1.tga") + &format_shader("x", "2.tga");
    fixture.write_zip(
        "home/baseq3/a.pk3",
        &[("scripts/z.shader", &format_shader("x", "0.tga")), ("scripts/a.shader", &duplicate_definitions)],
    );
    assert_eq!(fixture.describe_winner("x"), "a.pk3 | scripts/a.shader, line 1 | first-entry");
    assert_eq!(fixture.query_key("x")["others"][1]["reason"]["rule"], "later-file");
}

#[test]
fn shader_is_undefined_when_file_is_unlisted_or_malformed() {
    let fixture = HealthFixture::create_quake3();
    let files = [
        ("scripts/sub/a.shader", format_shader("one-down", "a")),
        ("scripts/sub/sub/b.shader", format_shader("two-down", "a")),
        ("scripts/c.shader", format_shader("before-fault", "a") + "}"),
    ];
    fixture.write_zip("home/baseq3/a.pk3", &files);
    fixture.write_file("home/baseq3/scripts/sub/d.shader", format_shader("loose-down", "a"));
    assert_eq!(fixture.query_winner_mod("one-down"), "a.pk3");
    for (name, rule) in [
        ("two-down", "unlisted-shader-file"),
        ("loose-down", "unlisted-shader-file"),
        ("before-fault", "braces"),
    ] {
        assert_eq!(fixture.query_key(name)["others"][0]["reason"]["rule"], rule);
        assert_eq!(fixture.sandbox.run_command(&["which", name]).status.code(), Some(1));
    }
}

#[test]
fn pin_of_shader_file_keeps_its_definition_above_other_files() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/m.pk3", &[("scripts/m.shader", format_shader(LAMP, "m.tga"))]);
    fixture.write_zip("home/baseq3/z.pk3", &[("scripts/base.shader", format_shader(LAMP, "z.tga"))]);
    fixture.sandbox.expect_success(&["disable", "z.pk3"]);
    assert_eq!(fixture.query_winner_mod(LAMP), "pak0.pk3");
    fixture.sandbox.expect_success(&["enable", "z.pk3"]);
    fixture.sandbox.expect_success(&["pin", "scripts/base.shader", "pak0.pk3"]);
    assert_eq!(fixture.describe_winner(LAMP), "pak0.pk3 | scripts/base.shader, line 1 | pinned");
}

#[test]
fn move_selects_definition_when_file_names_differ() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/a.pk3", &[("scripts/a.shader", format_shader("x", "a.tga"))]);
    fixture.write_zip("home/baseq3/b.pk3", &[("scripts/b.shader", format_shader("x", "b.tga"))]);
    fixture.sandbox.expect_success(&["move", "b.pk3", "--top"]);
    assert_eq!(fixture.query_winner_mod("x"), "b.pk3");
}

#[test]
fn media_lookup_searches_all_paks_before_next_extension() {
    let fixture = HealthFixture::create_quake3();
    fixture.sandbox.expect_success(&["games", "set", "renderer=opengl1"]);
    fixture
        .write_zip("home/baseq3/hd.pk3", &[("textures/base/wall.png", "hd"), ("sound/world/wind.ogg", "hd")]);
    assert_eq!(
        fixture.describe_winner("textures/base/wall"),
        "pak0.pk3 | textures/base/wall.tga | extension"
    );
    assert_eq!(fixture.describe_winner("sound/world/wind"), "pak0.pk3 | sound/world/wind.wav | extension");

    let png = fixture.query_key("textures/base/wall.png");
    assert_eq!(png["winner"]["mod"], "hd.pk3");
    assert_eq!(png["hidden"][0]["others"][0]["fate"], "masked");
    assert!(fixture.sandbox.expect_success(&["which", "textures/base/wall.png"]).contains("masked"));

    let jpg = fixture.query_key("textures/base/wall.jpg");
    assert_eq!((&jpg["winner"], &jpg["hidden"][0]["winner"]["mod"]), (&Value::Null, &"pak0.pk3".into()));
}

#[test]
fn which_omits_assets_when_path_has_single_candidate() {
    assert_eq!(HealthFixture::create_quake3().query_key("textures/base/wall.tga").get("hidden"), None);
}

#[test]
fn resolve_masks_same_named_image_unless_shader_references_it() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip(
        "home/baseq3/a.pk3",
        &[("scripts/a.shader", format_shader("textures/own", "textures/own.tga"))],
    );
    fixture.write_zip("home/baseq3/hd.pk3", &[("textures/base/lamp.tga", "hd"), ("textures/own.jpg", "hd")]);
    assert_eq!(fixture.describe_winner(LAMP), "pak0.pk3 | scripts/base.shader, line 1 | definition");
    assert_eq!(fixture.describe_winner("textures/own"), "hd.pk3 | textures/own.jpg | -");
    assert_eq!(fixture.query_key("textures/own")["others"][0]["fate"], "used");
}

#[test]
fn newfs_ranks_definitions_by_pak_and_reads_same_named_files() {
    let fixture = HealthFixture::create_tremulous_newfs();
    fixture.write_zip(
        "home/trem13/a.pk3",
        &[("scripts/s.shader", format_shader("x", "a") + &format_shader("only-a", "a"))],
    );
    fixture.write_zip("home/trem13/b.pk3", &[("scripts/s.shader", format_shader("x", "b") + "stray")]);
    assert_eq!([fixture.query_winner_mod("x"), fixture.query_winner_mod("only-a")], ["b.pk3", "a.pk3"]);
}

#[test]
fn newfs_ranks_media_by_pak_then_extension_then_root() {
    let fixture = HealthFixture::create_tremulous_newfs();
    fixture.write_zip("base/trem13/a.pk3", &[("one.png", "a"), ("two.png", "a")]);
    fixture.write_zip("home/trem13/a.pk3", &[("one.tga", "home")]);
    fixture.write_zip("base/trem13/b.pk3", &[("two.bmp", "b")]);
    assert_eq!(fixture.describe_winner("one"), "a.pk3 | one.png | extension");
    assert_eq!(fixture.query_winner_mod("two"), "b.pk3");
}

#[test]
fn newfs_image_in_higher_directory_masks_only_unprivileged_shader() {
    let mut fixture = HealthFixture::create_tremulous_newfs();
    fixture.write_zip("home/gpp/a.pk3", &[("scripts/a.shader", format_shader("ordinary", "a"))]);
    fixture.write_zip("home/trem13/a.pk3", &[("scripts/b.shader", format_shader("same-folder", "a"))]);
    fixture.write_zip("home/basemod/c.pk3", &[("scripts/c.shader", format_shader("privileged", "a"))]);
    fixture.write_zip("home/trem13/z.pk3", &[("ordinary.tga", "z"), ("same-folder.tga", "z")]);
    fixture.write_zip("home/mod/m.pk3", &[("privileged.tga", "m")]);
    fixture.config = fixture.config.with_setting("fs_game", "mod");
    fixture.sandbox.expect_success(&["games", "set", "fs_game=mod"]);
    assert_eq!(fixture.describe_winner("ordinary"), "z.pk3 | ordinary.tga | game-folder");
    assert_eq!(fixture.describe_winner("same-folder"), "a.pk3 | scripts/b.shader, line 1 | definition");
    assert_eq!(fixture.describe_winner("privileged"), "c.pk3 | scripts/c.shader, line 1 | privileged-shader");
}

#[test]
fn resolve_assets_counts_conflicts_and_reads_masked_candidates() {
    let fixture = HealthFixture::create_quake3();
    let shaders = format!(
        "{LAMP} {{ cull none // both sides\n }}\n{}",
        format_shader("textures/base/fog", "$WHITEIMAGE")
    );
    fixture.write_zip(
        "home/baseq3/hd.pk3",
        &[("scripts/hd.shader", &*shaders), ("textures/base/wall.png", "hd wall")],
    );
    let assets = fixture.resolve_assets();
    let counts = assets.content.counts();
    assert_eq!((counts.key_count, counts.conflict_count, counts.identical_count), (8, 2, 1));

    let read_masked_candidate = |key| {
        assets
            .read_entry(assets.content.list_candidates(assets.content.find_key(key).unwrap())[1].entry, 1000)
            .unwrap()
    };
    assert_eq!(read_masked_candidate("textures/base/lamp"), b"textures/base/lamp\n{\n\tcull none\n}\n");
    assert_eq!(read_masked_candidate("textures/base/wall"), b"stock wall");
}
