//! The asset dependencies of maps.

use pakstack::demo::openarena::build_bsp;

use crate::support::Sandbox;
use crate::support::health_fixture::{HealthFixture, format_shader};

impl HealthFixture {
    /// Returns each dependency of `map` as its JSON fields `supply`, `kind` and `name`, joined by spaces.
    fn list_map_dependencies(&self, map: &str) -> Vec<String> {
        let assets = self.sandbox.run_json_command(&["map", map])[0]["assets"].take();
        let format_row = |dependency: &serde_json::Value| {
            ["supply", "kind", "name"].map(|field| dependency[field].as_str().unwrap()).join(" ")
        };
        assets.as_array().unwrap().iter().map(format_row).collect()
    }
}

/// Builds an MD3 model with one surface that uses `shader`.
fn build_md3(shader: &str) -> Vec<u8> {
    let mut bytes = vec![0; 108 + 108 + 68];
    bytes[..4].copy_from_slice(b"IDP3");
    for (offset, value) in [(84, 1), (100, 108), (108 + 76, 1), (108 + 92, 108), (108 + 104, 176)] {
        bytes[offset] = value;
    }
    bytes[216..][..shader.len()].copy_from_slice(shader.as_bytes());
    bytes
}

#[test]
fn map_classifies_dependencies_as_stock_own_borrowed_or_missing() {
    let fixture = HealthFixture::create_quake3();
    let entities = r#"
        { "classname" "worldspawn" "music" "music\intro.wav music/loop" }
        { "classname" "target_speaker" "noise" "sound/world/wind" }
        { "classname" "target_speaker" "noise" "*falling1.wav" }
        { "classname" "func_door" "model" "*1" "model2" "models/door.md3" }
        { "classname" "misc_model" "model" "models/baked.md3" }
    "#;
    let surfaces = [
        "noshader",
        "textures/base/lamp",
        "textures/a/sky",
        "textures/b/rock",
        "textures/a/gone",
        "TEXTURES/a/sky",
    ];
    let files = [
        ("maps/a.bsp", build_bsp(entities, &surfaces)),
        ("scripts/a.shader", "textures/a/sky { { animMap 2 textures/a/1.tga textures/a/2.tga } }".into()),
        ("textures/a/1.jpg", vec![]),
        ("music/intro.ogg", vec![]),
        ("models/door.md3", build_md3("models/door.tga")),
    ];
    fixture.write_zip("home/baseq3/a.pk3", &files);
    fixture.write_zip("home/baseq3/b.pk3", &[("textures/b/rock.jpg", ""), ("models/door.jpg", "")]);
    let expected = [
        "missing shader textures/a/gone",
        "missing image textures/a/2.tga",
        "missing sound music/loop",
        "borrowed shader models/door.tga",
        "borrowed shader textures/b/rock",
        "own shader textures/a/sky",
        "own image textures/a/1.tga",
        "own model models/door.md3",
        r"own sound music\intro.wav",
        "stock shader textures/base/lamp",
        "stock image textures/base/wall.tga",
        "stock sound sound/world/wind",
    ];
    for name in ["a", "a.bsp", "maps/A.bsp", "a.pk3"] {
        assert_eq!(fixture.list_map_dependencies(name), expected);
    }
    assert_eq!(fixture.sandbox.run_command(&["map", "a"]).status.code(), Some(1));
}

#[test]
fn map_keeps_dependency_source_when_local_mod_overrides_asset() {
    let fixture = HealthFixture::create_quake3();
    let files = [
        ("maps/m.bsp", build_bsp("", &["textures/base/wall", "textures/water"])),
        ("scripts/m.shader", format_shader("textures/water", "$lightmap").into()),
    ];
    fixture.write_zip("home/baseq3/m.pk3", &files);
    fixture.write_zip(
        "home/baseq3/a.pk3",
        &[("textures/base/wall.tga", "hd"), ("scripts/a.shader", &format_shader("textures/water", "x"))],
    );
    assert_eq!(
        fixture.list_map_dependencies("m"),
        ["own shader textures/water", "stock shader textures/base/wall"]
    );
    assert_eq!(fixture.sandbox.expect_success(&["map", "m"]).matches("overridden by a.pk3").count(), 2);
}

#[test]
fn map_reports_own_assets_and_disabled_provider_when_paks_are_disabled() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip(
        "home/baseq3/m.pk3.disabled",
        &[("maps/m.bsp", build_bsp("", &["own", "lent"])), ("own.tga", vec![])],
    );
    fixture.write_zip("home/baseq3/lender.pk3.disabled", &[("lent.tga", "")]);
    assert_eq!(fixture.list_map_dependencies("m"), ["missing shader lent", "own shader own"]);
    assert!(
        String::from_utf8_lossy(&fixture.sandbox.run_command(&["map", "m"]).stdout)
            .contains("lender.pk3 has it")
    );
}

#[test]
fn map_succeeds_when_missing_shader_is_unused_by_surfaces() {
    let fixture = HealthFixture::create_quake3();
    let mut map = build_bsp("", &["textures/base/wall", "textures/common/clip"]);
    // Lump 13 becomes one surface that uses shader 0.
    map[8 + 13 * 8 + 4] = 104;
    map.extend([0; 104]);
    fixture.write_zip("home/baseq3/m.pk3", &[("maps/m.bsp", map)]);
    assert!(fixture.sandbox.expect_success(&["map", "m"]).contains("never drawn"));
}

#[test]
fn map_fails_when_map_is_truncated_missing_or_unsupported() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/m.pk3", &[("maps/m.bsp", &build_bsp("", &["a"])[..150])]);
    assert!(fixture.sandbox.expect_failure(&["map", "m"]).contains("maps/m.bsp: it is cut short"));
    assert!(fixture.sandbox.expect_failure(&["map", "nowhere"]).contains("no map called nowhere"));
    assert!(
        HealthFixture::create_openspades().sandbox.expect_failure(&["map", "m"]).contains("no Quake 3 maps")
    );
}

#[test]
#[ignore = "needs Debian's openarena-server"]
fn map_reports_no_borrowed_assets_for_real_openarena() {
    let sandbox = Sandbox::new();
    sandbox.expect_success(&[
        "games",
        "add",
        "quake3",
        "--name",
        "oa",
        "--root",
        "base=/usr/lib/openarena-server",
        "--set",
        "basegame=baseoa",
    ]);
    let maps = sandbox.run_json_command(&["map", "pak1-maps.pk3"]);
    let assets = maps.as_array().unwrap().iter().flat_map(|map| map["assets"].as_array().unwrap());
    let (stock, other): (Vec<_>, Vec<_>) = assets.partition(|dependency| dependency["supply"] == "stock");
    assert!(stock.len() > 1000 && other.len() < stock.len() / 50, "{other:#?}");
    assert!(other.iter().all(|dependency| dependency["supply"] == "missing"));
}
