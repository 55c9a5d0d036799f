//! The checks that judge images, sounds, maps, shaders and code as the engine does.

mod real_client;

use pakstack::demo::openarena::build_bsp;
use pakstack::demo::tremulous::force_crc;
use pakstack::model::{CheckDepth, Finding, Severity};

use crate::support::health_fixture::{HealthFixture, format_shader, list_messages};

const WALL: &str = "textures/demo/wall";
/// A pak whose only entry has this CRC has the checksum of Quake 3's `pak6.pk3`.
const RETAIL_PAK_CRC: u32 = 0x1113_513C;

/// Builds a TGA header for one pixel, followed by `data`.
fn build_tga(color_map_type: u8, image_type: u8, pixel_bits: u8, data: &[u8]) -> Vec<u8> {
    [&[0, color_map_type, image_type, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, pixel_bits, 0], data].concat()
}

/// Builds the start of a JPEG image with `component_count` channels, after one application segment.
fn build_jpeg_header(component_count: u8) -> Vec<u8> {
    vec![0xFF, 0xD8, 0xFF, 0xE0, 0, 4, 0xFF, 0xC0, 0xFF, 0xC2, 0, 17, 8, 0, 1, 0, 1, component_count]
}

fn build_wav(encoding: u8, channel_count: u8, sample_bits: u8) -> Vec<u8> {
    let format = [encoding, 0, channel_count, 0, 0x22, 0x56, 0, 0, 0, 0, 0, 0, 0, 0, sample_bits, 0];
    [b"RIFF\0\0\0\0WAVEJUNK\x01\0\0\0\0\0fmt \x10\0\0\0", &format[..], b"data\0\0\0\0"].concat()
}

/// Builds the header of an AAS file of version 4 for `map`.
fn build_aas(map: &[u8]) -> Vec<u8> {
    let words = map.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let checksum = pakstack::games::idtech3::checksum::compute_from_crcs(words);
    [*b"EAAS", 4_i32.to_le_bytes(), checksum.to_le_bytes()].concat()
}

/// Creates a game with a map that draws [`WALL`], and with `files` in the same pak.
fn create_game_with_map(files: &[(&str, Vec<u8>)]) -> HealthFixture {
    let fixture = HealthFixture::create_quake3();
    fixture
        .write_zip("home/baseq3/demo.pk3", &[&[("maps/demo.bsp", build_bsp("", &[WALL]))], files].concat());
    fixture
}

fn create_game_with_shader(body: &str) -> HealthFixture {
    create_game_with_map(&[("scripts/demo.shader", format!("{WALL}\n{{\n{body}\n}}\n").into())])
}

fn list_problems(fixture: &HealthFixture) -> Vec<Finding> {
    fixture.run_checks(CheckDepth::Quick).into_iter().filter(|finding| !finding.is_advice).collect()
}

#[test]
fn check_reports_error_when_engine_rejects_map_version() {
    let fixture = HealthFixture::create_quake3();
    let mut map = build_bsp("", &[]);
    map[4] = 47;
    fixture.write_zip("home/baseq3/live.pk3", &[("maps/live.bsp", map)]);
    fixture.expect_finding(
        "unreadable-map",
        Severity::Error,
        &["live.bsp", "IBSP version 47", "IBSP version 46"],
    );
}

#[test]
fn check_reports_image_when_engine_cannot_decode_it() {
    let cases = [
        ("tga", build_tga(1, 1, 8, &[0; 9]), Severity::Error, "colour-mapped"),
        ("tga", build_tga(0, 11, 8, &[0; 2]), Severity::Error, "compressed grey"),
        ("tga", build_tga(0, 2, 16, &[0; 2]), Severity::Error, "bits per pixel"),
        ("tga", build_tga(0, 2, 24, &[0; 2]), Severity::Error, "cut short"),
        ("tga", build_tga(0, 10, 32, &[0x80, 1]), Severity::Error, "cut short"),
        ("jpg", build_jpeg_header(4), Severity::Warning, "CMYK"),
        ("jpg", b"\x89PNG\r\n\x1a\n".into(), Severity::Warning, "a PNG image"),
        ("png", build_jpeg_header(3), Severity::Warning, "a JPEG image"),
    ];
    for (extension, image, severity, cause) in cases {
        let path = format!("{WALL}.{extension}");
        create_game_with_map(&[(&path, image)]).expect_finding(
            "undecodable-image",
            severity,
            &[&path, cause],
        );
    }
}

#[test]
fn check_accepts_image_when_engine_decodes_it() {
    let cases = [
        ("tga", build_tga(0, 2, 24, &[0; 3])),
        ("tga", build_tga(0, 3, 8, &[0])),
        ("tga", build_tga(0, 10, 32, &[0x80, 1, 2, 3, 4])),
        ("jpg", build_jpeg_header(1)),
        ("jpg", build_jpeg_header(3)),
    ];
    for (extension, image) in cases {
        create_game_with_map(&[(&format!("{WALL}.{extension}"), image)]).assert_no_findings();
    }
}

#[test]
fn check_gives_only_advice_when_nothing_loads_broken_content() {
    let fixture = HealthFixture::create_quake3();
    let files = [
        ("textures/unused.tga", build_tga(1, 1, 8, &[0; 9])),
        ("scripts/unused.shader", b"textures/other\n{\n{\nmap gone.tga\nblendfunk add\n}\n}".into()),
    ];
    fixture.write_zip("home/baseq3/unused.pk3", &files);
    let findings = fixture.run_checks(CheckDepth::Quick);
    let checks: Vec<_> = findings.iter().map(|finding| (finding.check, finding.is_advice)).collect();
    assert_eq!(checks, [("shader-error", true), ("shader-lacks-image", true), ("undecodable-image", true)]);
}

#[test]
fn check_reports_replaced_sound_only_when_engine_cannot_decode_it() {
    let fixture = HealthFixture::create_quake3();
    let write_sound = |sound| fixture.write_zip("home/baseq3/wind.pk3", &[("sound/world/wind.wav", sound)]);
    write_sound(build_wav(1, 2, 16));
    fixture.assert_no_findings();
    for (sound, cause) in
        [(build_wav(3, 1, 32), "PCM"), (build_wav(1, 6, 16), "channels"), (b"ID3".repeat(9), "not a WAV")]
    {
        write_sound(sound);
        fixture.expect_finding("undecodable-sound", Severity::Warning, &["wind.wav", cause]);
    }
}

#[test]
fn check_reports_line_when_engine_discards_shader() {
    let cases = [
        ("{\nmap $whiteimage\nblendfunk add\n}", 5, "`blendfunk` is not a keyword"),
        ("cull none twice", 3, "`twice` is not a keyword"),
        ("{\nmap\n}", 4, "`map` lacks a value"),
        ("fogparms (1 1 1) 64", 3, "parentheses"),
        ("{ tcMod scroll 1 1 }", 3, "`tcMod` reads the brace"),
    ];
    for (body, line, cause) in cases {
        let finding =
            create_game_with_shader(body).expect_finding("shader-error", Severity::Warning, &[WALL, cause]);
        assert_eq!(finding.line, Some(line), "{body}");
    }
}

#[test]
fn check_accepts_shader_when_engine_parses_it() {
    let body = "qer_trans 0.5\nQ3MAP_SUN 1 1 1 9 0 0\nsurfaceparm fog//a comment\nfogParms ( 1 1 1 ) 64 0 0\n\
                deformVertexes wave 9 sin 0 1 0 1\n{ map $lightmap\nblendFunc GL_DST_COLOR GL_ZERO\n\
                rgbGen const ( 1 1 1 )\ntcMod turb 0 1 0 1\nstage diffuseMap\n}";
    for text in [body.to_owned(), body.replace('\n', "\r\n"), body.to_uppercase()] {
        assert_eq!(list_messages(&create_game_with_shader(&text).run_checks(CheckDepth::Quick)), [""; 0]);
    }
}

#[test]
fn check_reports_one_warning_when_shader_of_map_lacks_image() {
    let fixture = create_game_with_shader("{\nmap textures/gone.tga\n}");
    let problems = list_problems(&fixture);
    assert_eq!(list_messages(&problems), ["maps/demo.bsp in demo.pk3 lacks textures/gone.tga."]);
    assert_eq!(
        problems[0].details,
        [format!("textures/gone.tga, for {WALL} in scripts/demo.shader, line 4")]
    );
    assert_eq!(fixture.expect_finding("shader-lacks-image", Severity::Note, &["gone.tga"]).line, Some(4));
}

#[test]
fn fix_enables_mod_that_provides_missing_texture() {
    let fixture = create_game_with_map(&[]);
    fixture.write_zip(
        "home/baseq3/walls.pk3.disabled",
        &[("scripts/walls.shader", format_shader(WALL, "$whiteimage"))],
    );
    let finding = fixture.expect_finding("map-lacks-assets", Severity::Warning, &[WALL]);
    fixture.assert_fix_is_reversible(&finding, |_| assert_eq!(fixture.query_winner_mod(WALL), "walls.pk3"));
}

#[test]
fn map_succeeds_when_only_music_and_placeholder_are_absent() {
    let fixture = HealthFixture::create_quake3();
    let map = build_bsp(r#"{ "classname" "worldspawn" "music" "music/gone.wav" }"#, &["textures/NULL"]);
    fixture.write_zip("home/baseq3/quiet.pk3", &[("maps/quiet.bsp", map)]);
    assert!(!fixture.sandbox.expect_success(&["map", "quiet"]).contains("NULL"));
    assert!(fixture.expect_finding("map-lacks-assets", Severity::Note, &["music/gone.wav"]).is_advice);
}

#[test]
fn check_reports_skin_when_its_texture_is_missing() {
    let fixture = HealthFixture::create_quake3();
    let skin = "tag_head,\r\nh_head,models/players/kim/face.tga\r\nh_hair,textures/base/wall\r\n";
    fixture.write_zip("home/baseq3/kim.pk3", &[("models/players/kim/head_default.skin", skin)]);
    let finding = fixture.expect_finding("model-lacks-assets", Severity::Warning, &["kim/face.tga"]);
    assert_eq!(finding.details.len(), 1);
}

#[test]
fn fix_pins_matching_aas_when_map_comes_from_another_pak() {
    let fixture = HealthFixture::create_quake3();
    let [new_map, old_map] = ["{  }", "{      }"].map(|entities| build_bsp(entities, &[]));
    fixture.write_zip("home/baseq3/a.pk3", &[("maps/m.aas", build_aas(&new_map)), ("maps/m.bsp", new_map)]);
    fixture.assert_no_findings();
    fixture.write_zip("home/baseq3/b.pk3", &[("maps/m.aas", build_aas(&old_map))]);
    let finding =
        fixture.expect_finding("mismatched-aas", Severity::Warning, &["m.bsp of a.pk3", "m.aas in b.pk3"]);
    fixture
        .assert_fix_is_reversible(&finding, |_| assert_eq!(fixture.query_winner_mod("maps/m.aas"), "a.pk3"));
}

fn create_openarena() -> HealthFixture {
    let mut fixture = HealthFixture::create_quake3();
    fixture.config = fixture.config.with_setting("basegame", "baseoa");
    fixture.write_zip("base/baseoa/pak0.pk3", &[("vm/cgame.qvm", "client"), ("vm/qagame.qvm", "server")]);
    fixture
}

#[test]
fn check_reports_error_when_other_game_contains_quake3_pak() {
    let fixture = create_openarena();
    fixture.write_zip("home/baseoa/pak6.pk3", &[("a.cfg", force_crc(b"id".into(), RETAIL_PAK_CRC))]);
    let finding = fixture.expect_finding("foreign-pak", Severity::Error, &["pak6.pk3", "will not start"]);
    fixture.assert_fix_is_reversible(&finding, |_| {});
}

#[test]
fn check_grades_game_code_by_its_version_string() {
    let fixture = create_openarena();
    let write_code = |modules: &[&str], version: &str| {
        let files: Vec<_> = modules.iter().map(|&module| (module, format!("code\0{version}\0"))).collect();
        fixture.write_zip("home/baseoa/zcode.pk3", &files);
    };
    write_code(&["vm/cgame.qvm"], "baseoa-1");
    fixture.expect_finding("game-code", Severity::Note, &["zcode.pk3 replaces game code"]);
    write_code(&["vm/cgame.qvm", "vm/qagame.qvm"], "baseq3-1");
    fixture.expect_finding("foreign-code", Severity::Warning, &["OpenArena", "Quake 3"]);
    write_code(&["vm/cgame.qvm"], "baseq3-1");
    fixture.expect_finding("foreign-code", Severity::Error, &["no map will start"]);
}

#[test]
fn check_reports_arena_file_only_when_brace_is_missing() {
    let fixture = HealthFixture::create_quake3();
    let arena = "// Maps\r\n{\r\nmap \"a\"\r\nlongname \"A { B\"\r\n}\r\n";
    fixture.write_zip("home/baseq3/a.pk3", &[("scripts/a.arena", format!("\u{FEFF}{arena}"))]);
    fixture.assert_no_findings();
    fixture.write_zip("home/baseq3/a.pk3", &[("scripts/a.arena", format!("{arena}map \"b\"\n}}"))]);
    assert_eq!(fixture.expect_finding("bad-arena", Severity::Warning, &["a.arena", "brace"]).line, Some(6));
}

#[test]
fn check_reports_path_only_when_it_exceeds_engine_buffer() {
    for (directory, extension, content) in
        [("maps/", ".bsp", build_bsp("", &[])), ("scripts/", ".shader", Vec::new())]
    {
        let fixture = HealthFixture::create_quake3();
        let write_pak = |length: usize| {
            let path = format!("{directory:x<width$}{extension}", width = length - extension.len());
            fixture.write_zip("home/baseq3/long.pk3", &[(&*path, &content)]);
        };
        write_pak(63);
        fixture.assert_no_findings();
        write_pak(64);
        fixture.expect_finding("long-path", Severity::Error, &[extension, "63 bytes"]);
    }
}
