//! The health checks for shaders, maps and engine limits.

use pakstack::demo::openarena::build_bsp;
use pakstack::model::{CheckDepth, Severity};

use crate::support::find_winner_name;
use crate::support::health_fixture::{HealthFixture, expect_single_finding, format_shader, list_messages};

const LAMP: &str = "textures/base/lamp";

/// Asserts that every finding is advice, such as that about the placeholder images of these tests.
#[track_caller]
fn assert_only_advice(fixture: &HealthFixture) {
    let findings = fixture.run_checks(CheckDepth::Quick);
    assert!(findings.iter().all(|finding| finding.is_advice), "{:#?}", list_messages(&findings));
}

#[test]
fn fix_restores_definitions_dropped_by_replacing_shader_file() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/glow.pk3", &[("scripts/base.shader", format_shader(LAMP, "glow.tga"))]);
    let finding = fixture.expect_finding(
        "dropped-shaders",
        Severity::Warning,
        &["glow.pk3", "pak0.pk3", "1 shader: textures/base/fog"],
    );
    fixture.assert_fix_is_reversible(&finding, |_| {
        assert_eq!(fixture.query_winner_mod("textures/base/fog"), "My changes");
        assert_eq!(fixture.query_winner_mod(LAMP), "glow.pk3");
    });
}

#[test]
fn check_warns_about_dropped_shader_of_mod_only_when_map_draws_it() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip(
        "home/baseq3/a.pk3",
        &[("scripts/sky.shader", format_shader("textures/a", "$whiteimage"))],
    );
    fixture.write_zip("home/baseq3/b.pk3", &[("scripts/sky.shader", "")]);
    assert!(fixture.expect_finding("dropped-shaders", Severity::Note, &["b.pk3", "textures/a"]).is_advice);
    fixture.write_zip("home/baseq3/m.pk3", &[("maps/m.bsp", build_bsp("", &["textures/a"]))]);
    let finding = fixture.expect_finding("dropped-shaders", Severity::Warning, &["b.pk3", "textures/a"]);
    fixture.assert_fix_is_reversible(&finding, |_| {});
}

#[test]
fn check_accepts_definition_moved_to_another_file() {
    let fixture = HealthFixture::create_quake3();
    let files = [
        ("scripts/base.shader", format_shader(LAMP, "glow.tga")),
        ("scripts/fog.shader", format_shader("TEXTURES/base/fog", "f")),
    ];
    fixture.write_zip("home/baseq3/glow.pk3", &files);
    assert_only_advice(&fixture);
}

#[test]
fn check_reports_line_when_shader_braces_are_unbalanced() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip(
        "home/baseq3/map.pk3",
        &[("scripts/map.shader", format_shader("a", "a.tga") + "b\n{\n\t{ map b.tga}\n}\n")],
    );
    let finding = fixture.expect_finding(
        "shader-braces",
        Severity::Warning,
        &["scripts/map.shader", "`b` has no closing brace"],
    );
    assert_eq!((finding.line, finding.fix.is_some()), (Some(7), false));
}

#[test]
fn fix_selects_valid_candidate_when_shader_file_is_malformed() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/glow.pk3", &[("scripts/base.shader", "lamp {")]);
    let finding =
        fixture.expect_finding("shader-braces", Severity::Warning, &["glow.pk3", "ignores every shader"]);
    fixture.assert_fix_is_reversible(&finding, |game| {
        assert_eq!(find_winner_name(&game.snapshot, "scripts/base.shader").unwrap(), "pak0.pk3")
    });
}

fn add_map(fixture: &HealthFixture, name: &str, shaders: &str) {
    let files = [
        (&*format!("maps/{name}.bsp"), build_bsp("", &[])),
        (&*format!("scripts/{name}.shader"), shaders.into()),
    ];
    fixture.write_zip(&format!("home/baseq3/{name}.pk3"), &files);
}

#[test]
fn check_reports_shader_in_two_maps_only_when_definitions_differ() {
    let fixture = HealthFixture::create_quake3();
    add_map(&fixture, "a", &format_shader("textures/water", "blue.tga"));
    add_map(&fixture, "b", "// copied\r\ntextures/Water { {\r\n  map  BLUE.tga // still\r\n} }");
    assert_only_advice(&fixture);
    add_map(&fixture, "c", &format_shader("textures/water", "green.tga"));
    fixture.expect_finding(
        "shader-in-two-maps",
        Severity::Warning,
        &["c.pk3 defines textures/water", "a.pk3"],
    );
}

#[test]
fn check_warns_when_lower_pk3_masks_shader() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/glow.pk3", &[("scripts/glow.shader", format_shader(LAMP, "glow.tga"))]);
    fixture.expect_finding(
        "overruled-shader",
        Severity::Warning,
        &["glow.pk3", LAMP, "scripts/base.shader in pak0.pk3"],
    );

    let fixture = HealthFixture::create_tremulous_newfs();
    fixture.write_zip(
        "home/trem13/a.pk3",
        &[("scripts/base.shader", format_shader(LAMP, "a.tga") + &format_shader("other", "a.tga"))],
    );
    fixture.write_zip("home/trem13/b.pk3", &[("scripts/base.shader", format_shader(LAMP, "b.tga"))]);
    assert_only_advice(&fixture);
}

#[test]
fn check_warns_when_file_is_masked_by_extension() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_file("home/baseq3/q3config.cfg", "seta cl_renderer opengl1");
    fixture
        .write_zip("home/baseq3/hd.pk3", &[("textures/base/wall.png", "hd"), ("sound/world/wind.ogg", "hd")]);
    fixture.expect_finding(
        "masked-by-extension",
        Severity::Warning,
        &["hd.pk3", "wall.png", "wind.ogg", "pak0.pk3"],
    );

    let referencing_shader = format_shader("textures/hd/wall", "textures/base/wall.png");
    fixture.write_zip(
        "home/baseq3/hd.pk3",
        &[("textures/base/wall.png", "hd"), ("scripts/hd.shader", &referencing_shader)],
    );
    assert_only_advice(&fixture);
}

#[test]
fn check_reports_each_engine_limit_as_pk3_count_grows() {
    let fixture = HealthFixture::create_quake3();
    let add_paks = |numbers: std::ops::Range<u32>| {
        for number in numbers {
            fixture.write_zip(&format!("home/baseq3/map{number:04}.pk3"), &[("a.cfg", "")]);
        }
    };
    add_paks(1..317);
    fixture.assert_no_findings();
    add_paks(317..1019);
    let findings = fixture.run_checks(CheckDepth::Quick);
    assert_eq!(findings.len(), 1, "{:?}", list_messages(&findings));
    expect_single_finding(findings, "pure-list-overflow", Severity::Warning, &["1,019"]);
    add_paks(1019..1020);
    fixture.expect_finding("too-many-pk3s", Severity::Error, &["1,020"]);
    add_paks(1020..4096);
    fixture.expect_finding("too-many-pk3s", Severity::Error, &["4,096", "open files"]);
    add_paks(4096..4097);
    fixture.expect_finding("too-many-pk3s", Severity::Error, &["One folder has 4,096"]);
}

#[test]
fn check_warns_when_shader_file_count_exceeds_limit() {
    let fixture = HealthFixture::create_quake3();
    let names: Vec<String> = (0..4095).map(|number| format!("scripts/{number}.shader")).collect();
    let files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "")).collect();
    fixture.write_zip("home/baseq3/many.pk3", &files[1..]);
    fixture.assert_no_findings();
    fixture.write_zip("home/baseq3/many.pk3", &files);
    fixture.expect_finding("too-many-shader-files", Severity::Warning, &["other 1"]);
}

#[test]
fn check_warns_when_entry_names_exceed_zone_memory() {
    let fixture = HealthFixture::create_quake3();
    let names: Vec<String> = (0..400).map(|number| format!("textures/{number:x<64000}")).collect();
    fixture
        .write_zip("home/baseq3/long.pk3", &names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    fixture.expect_finding("zone-memory", Severity::Warning, &["com_zoneMegs 64"]);
}

#[test]
fn check_reports_missing_assets_and_unreadable_maps() {
    let fixture = HealthFixture::create_quake3();
    let maps = [
        ("maps/fine.bsp", build_bsp("", &[LAMP])),
        ("maps/holes.bsp", build_bsp("", &["textures/gone"])),
        ("maps/junk.bsp", vec![1]),
    ];
    fixture.write_zip("home/baseq3/maps.pk3", &maps);
    expect_single_finding(
        fixture.run_checks(CheckDepth::Quick),
        "map-lacks-assets",
        Severity::Warning,
        &["holes.bsp", "textures/gone"],
    );
    expect_single_finding(
        fixture.run_checks(CheckDepth::Quick),
        "unreadable-map",
        Severity::Error,
        &["junk.bsp", "not a Quake 3 map"],
    );
}
