//! The health checks for OpenSpades scripts, sounds and weapons.

use std::time::{Duration, SystemTime};

use pakstack::demo::sample_media;
use pakstack::formats::audio::{Sound, SoundDecoder};
use pakstack::model::{OperatingSystem, Severity};

use crate::support::find_winner_name;
use crate::support::health_fixture::{HealthFixture, SMG_MODEL, SMG_SCRIPT, SMG_VIEW, read_winner};

const FIRE_SOUND: &str = "Sounds/Weapons/SMG/Fire.opus";

#[test]
fn check_reports_error_when_main_script_is_missing() {
    let fixture = HealthFixture::create_openspades();
    let base_pak = fixture.sandbox.resolve_path("game/global/pak002-Base.pak");
    std::fs::rename(&base_pak, base_pak.with_extension("pak.disabled")).unwrap();
    fixture.assert_fix_is_reversible(
        &fixture.expect_finding("no-main-script", Severity::Error, &["Scripts/Main.as", "is off"]),
        |_| {},
    );

    std::fs::remove_file(base_pak.with_extension("pak.disabled")).unwrap();
    assert!(fixture.expect_finding("no-main-script", Severity::Error, &["Reinstall"]).fix.is_none());
}

#[test]
fn check_warns_when_package_info_is_not_loose() {
    let fixture = HealthFixture::create_openspades();
    std::fs::remove_file(fixture.sandbox.resolve_path("game/global/PackageInfo.json")).unwrap();
    fixture.write_zip("user/info.pak", &[("PackageInfo.json", "{}")]);
    fixture.expect_finding("no-package-info", Severity::Warning, &["PackageInfo.json"]);
}

#[test]
fn fix_converts_wav_when_engine_requests_opus() {
    let wav = sample_media::generate_sound(440.0, 0.1, 0.0);
    for is_loose in [false, true] {
        let fixture = HealthFixture::create_openspades();
        if is_loose {
            fixture.write_file("user/Sounds/Weapons/SMG/Fire.wav", &wav);
        } else {
            fixture.write_zip("user/old.pak", &[("Sounds/Weapons/SMG/Fire.wav", &wav)]);
        }
        let finding = fixture.expect_finding("wrong-extension", Severity::Warning, &["Fire.wav", FIRE_SOUND]);
        fixture.assert_fix_is_reversible(&finding, |game| {
            let mut decoder =
                SoundDecoder::open(&Sound::from_bytes("fire", read_winner(game, FIRE_SOUND))).unwrap();
            assert!(decoder.format.codec.eq_ignore_ascii_case("opus") && decoder.format.channels == 1);
            let mut frames: Vec<[f32; 2]> = Vec::new();
            while let Some(block) = decoder.read_block().unwrap() {
                frames.extend(block);
            }
            assert!(frames.len().abs_diff(4800) < 960, "{} frames", frames.len());
            let zero_crossing_count =
                frames[..2400].windows(2).filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0).count();
            assert!(
                zero_crossing_count.abs_diff(22) <= 2,
                "440 Hz for 50 ms crossed {zero_crossing_count} times"
            );
        });
    }
}

#[test]
fn check_accepts_wav_when_script_references_it() {
    let fixture = HealthFixture::create_openspades();
    let script = "a.RegisterSound(\"Sounds/Weapons/SMG/Fire.wav\");";
    fixture.write_zip("user/smg.pak", &[(SMG_VIEW, script), ("Sounds/Weapons/SMG/Fire.wav", "sound")]);
    fixture.assert_no_findings();
}

#[test]
fn fix_moves_models_when_directory_follows_wiki_layout() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/smg.pak", &[("Models/SMG/Weapon.kv6", "mod")]);
    let finding =
        fixture.expect_finding("wrong-folder", Severity::Warning, &["Models/SMG/Weapon.kv6", SMG_MODEL]);
    fixture.assert_fix_is_reversible(&finding, |game| assert_eq!(read_winner(game, SMG_MODEL), b"mod"));
}

#[test]
fn check_reports_error_with_line_when_include_is_missing() {
    let fixture = HealthFixture::create_openspades();
    fixture
        .write_zip("user/smg.pak", &[(SMG_VIEW, "\u{feff}/* one\r\ntwo */\r\n#include \"../Gone.as\"\r\n")]);
    let finding =
        fixture.expect_finding("missing-include", Severity::Error, &["smg.pak", "Scripts/Skin/Gone.as"]);
    assert_eq!(finding.line, Some(3));
    fixture.assert_fix_is_reversible(&finding, |game| {
        assert_eq!(read_winner(game, SMG_VIEW), SMG_SCRIPT.as_bytes())
    });
}

#[test]
fn fix_updates_script_when_it_references_obsolete_wav() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip(
        "user/smg.pak",
        &[(SMG_VIEW, "a.RegisterSound\n  (\"Sounds/Weapons/SMG/Fire.wav\");"), (SMG_MODEL, "mod")],
    );
    let finding =
        fixture.expect_finding("dangling-reference", Severity::Error, &["smg.pak", "Fire.wav", ".opus"]);
    fixture.assert_fix_is_reversible(&finding, |game| {
        assert!(String::from_utf8(read_winner(game, SMG_VIEW)).unwrap().contains(FIRE_SOUND));
        assert_eq!(read_winner(game, SMG_MODEL), b"mod");
    });
}

#[test]
fn fix_provides_referenced_file_when_disabled_or_in_wrong_case() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/smg.pak", &[(SMG_VIEW, "string scope = \"Gfx/Scope.png\";")]);
    assert!(
        fixture.expect_finding("dangling-reference", Severity::Warning, &["Gfx/Scope.png"]).fix.is_none()
    );

    fixture.write_zip("user/scopes.pak.disabled", &[("Gfx/Scope.png", "packed")]);
    let finding = fixture.expect_finding("dangling-reference", Severity::Warning, &["scopes.pak has it"]);
    fixture
        .assert_fix_is_reversible(&finding, |game| assert_eq!(read_winner(game, "Gfx/Scope.png"), b"packed"));

    if OperatingSystem::CURRENT == OperatingSystem::Linux {
        fixture.write_file("user/gfx/scope.png", "loose");
        let finding = fixture.expect_finding("dangling-reference", Severity::Warning, &["capitals"]);
        fixture.assert_fix_is_reversible(&finding, |game| {
            assert_eq!(read_winner(game, "Gfx/Scope.png"), b"loose")
        });
    }
}

#[test]
fn check_ignores_comments_concatenated_strings_and_unused_scripts() {
    let fixture = HealthFixture::create_openspades();
    let script = r#"
        #include "../../Main.as"
        // r.RegisterModel("Models/Gone.kv6");
        /* #include "Gone.as" */
        print("a \" quote // and no comment"); r.RegisterImage("Gfx/" + name + "/Icon.png");
        link("https://example.org/shot.png");
    "#;
    fixture.write_zip("user/b.pak", &[(SMG_VIEW, script), ("Scripts/Unused.as", "#include \"Gone.as\"")]);
    fixture.write_zip("user/a.pak", &[(SMG_VIEW, "#include \"Gone.as\"")]);
    fixture.assert_no_findings();
}

#[test]
fn fix_selects_script_mod_when_weapon_mixes_two_mods() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/ak.pak", &[(SMG_VIEW, &*format!("// AK\n{SMG_SCRIPT}")), (SMG_MODEL, "ak")]);
    fixture.write_zip("user/casings.pak", &[("Models/Weapons/SMG/Casing.kv6", "brass")]);
    fixture.assert_no_findings();

    fixture.write_zip("user/chrome.pak", &[(SMG_MODEL, "chrome")]);
    let finding = fixture.expect_finding("mixed-weapon", Severity::Warning, &["SMG", "ak.pak", "chrome.pak"]);
    fixture.assert_fix_is_reversible(&finding, |game| {
        assert_eq!(find_winner_name(&game.snapshot, SMG_MODEL).unwrap(), "ak.pak")
    });
}

#[test]
fn fix_pins_models_to_mod_of_pinned_script() {
    // A name before `pak` ranks below the stock paks, where a mod still outranks their placeholders.
    for [chosen_name, other_name] in
        [["user/x-kar.pak", "user/y-m14.pak"], ["global/a-kar.pak", "global/b-m14.pak"]]
    {
        const MAGAZINE: &str = "Models/Weapons/SMG/Magazine.kv6";
        let fixture = HealthFixture::create_openspades();
        fixture.write_zip(
            "global/pak010-BaseSkin.pak",
            &[("Models/Weapons/SMG/Magazine.kv6.weak", "placeholder")],
        );
        for name in [chosen_name, other_name] {
            let script = format!("r.RegisterModel(\"{MAGAZINE}\"); // {name}");
            fixture.write_zip(name, &[(SMG_VIEW, &*script), (MAGAZINE, name)]);
        }
        fixture.sandbox.expect_success(&["pin", SMG_VIEW, chosen_name]);
        let finding =
            fixture.expect_finding("mixed-weapon", Severity::Warning, &["kar.pak, but", MAGAZINE, "m14.pak"]);
        fixture.assert_fix_is_reversible(&finding, |_| {
            assert_eq!(fixture.sandbox.expect_success(&["cat", MAGAZINE]), chosen_name);
        });
    }
}

#[test]
fn check_reports_note_when_models_use_stock_script() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/chrome.pak", &[(SMG_MODEL, "chrome")]);
    fixture.expect_finding("models-without-scripts", Severity::Note, &["chrome.pak", "SMG"]);
}

/// Creates a game whose log records a compile error in the script `section`, with `zero.pak` mounted.
fn create_game_with_compile_error(section: &str) -> HealthFixture {
    let fixture = HealthFixture::create_openspades();
    let pak = fixture.write_zip("user/zero.pak", &[(SMG_VIEW, "void f() { zero(); }")]);
    let crc = crc32fast::hash(&std::fs::read(pak).unwrap());
    let lines = [
        "[Main.cpp:592] Pak registered: pak002-Base.pak: 00000000".into(),
        format!("[Main.cpp:592] Pak registered: zero.pak: {crc:08x}"),
        format!("[ScriptManager.cpp:44] {section} (1, 1) : INFO : Compiling void f()\n"),
        format!("[ScriptManager.cpp:44] {section} (7, 12) : ERR  : No matching signatures to 'zero()'\n"),
    ];
    let log = fixture.write_file(
        "user/SystemMessages.log",
        lines.map(|line| format!("2026/05/01 12:00:00 {line}\r\n")).concat(),
    );
    let modification_time = SystemTime::now() - Duration::from_secs(60);
    std::fs::File::options().write(true).open(log).unwrap().set_modified(modification_time).unwrap();
    fixture
}

#[test]
fn check_attributes_compile_error_to_mod() {
    let fixture = create_game_with_compile_error("/Skin/SMG/View.as");
    let finding =
        fixture.expect_finding("failed-script", Severity::Error, &["zero.pak", SMG_VIEW, "line 7", "zero()"]);
    fixture.assert_fix_is_reversible(&finding, |game| {
        assert_eq!(find_winner_name(&game.snapshot, SMG_VIEW).unwrap(), "pak002-Base.pak")
    });
}

#[test]
fn check_omits_compile_error_when_mod_is_updated_masked_or_deleted() {
    let fixture = create_game_with_compile_error("/Skin/SMG/View.as");
    let higher_pak = fixture.write_zip("user/zz.pak", &[(SMG_VIEW, "// fine")]);
    fixture.assert_no_findings();
    std::fs::remove_file(higher_pak).unwrap();
    let updated_pak = fixture.write_zip("user/zero.pak", &[(SMG_VIEW, "// mended")]);
    fixture.assert_no_findings();
    std::fs::remove_file(updated_pak).unwrap();
    fixture.assert_no_findings();
}

#[test]
fn check_reports_stock_script_error_while_enabled_paks_are_unchanged() {
    let fixture = create_game_with_compile_error("/Skin/Skin.as");
    let base_pak = std::fs::File::options()
        .write(true)
        .open(fixture.sandbox.resolve_path("game/global/pak002-Base.pak"));
    base_pak.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    fixture.expect_finding("failed-script", Severity::Error, &["Scripts/Skin/Skin.as", "A mod has probably"]);
    fixture.sandbox.expect_success(&["disable", "zero.pak"]);
    fixture.assert_no_findings();
}

#[test]
fn check_reports_no_mixed_weapon_when_pak_replaces_placeholders() {
    let fixture = HealthFixture::create_openspades();
    fixture
        .write_zip("global/pak010-BaseSkin.pak", &[("Models/Weapons/SMG/Magazine.kv6.weak", "placeholder")]);
    fixture.write_zip("user/pak001-Free.pak", &[("Models/Weapons/SMG/Magazine.kv6", "free")]);
    fixture.write_zip("user/ak.pak", &[(SMG_VIEW, "r.RegisterModel(\"Models/Weapons/SMG/Magazine.kv6\");")]);
    fixture.assert_no_findings();
}
