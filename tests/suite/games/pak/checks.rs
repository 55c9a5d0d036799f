//! The health checks that every pak game shares.

use std::io::{Cursor, Write};

use pakstack::model::{CheckDepth, OperatingSystem, Severity};
use zip::write::SimpleFileOptions;

use crate::support::health_fixture::{HealthFixture, expect_single_finding, read_winner};
use crate::support::{build_zip, find_winner_name};

const SIGHT: &str = "Gfx/Sight.tga";

fn build_single_entry_zip(options: SimpleFileOptions, name: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, options).unwrap();
    zip.write_all(b"mod").unwrap();
    zip.finish().unwrap().into_inner()
}

fn build_bzip2_zip(name: &str) -> Vec<u8> {
    build_single_entry_zip(
        SimpleFileOptions::default().compression_method(zip::CompressionMethod::Bzip2),
        name,
    )
}

/// Builds a pak with `a.cfg` and `b.cfg` in each irregular form, with the number of files that engines see.
fn build_irregular_paks() -> [(Vec<u8>, usize); 7] {
    let pak = build_zip(&[("a.cfg", "mod"), ("b.cfg", "mod")]);
    let overwrite_end_record = |offset: usize, bytes: &[u8]| {
        let mut pak = pak.clone();
        let start = pak.len() - 22 + offset;
        pak[start..][..bytes.len()].copy_from_slice(bytes);
        pak
    };
    [
        (overwrite_end_record(20, &[9, 0]), 2),
        (build_zip(&[("a.cfg", "mod"), ("b.cfg", "mod"), ("xPK\x06\x07-sixteen-bytes.x", "")]), 2),
        ([&pak[..], &[0; 60_000]].concat(), 2),
        ([&pak[..], &[0; 70_000]].concat(), 0),
        (overwrite_end_record(8, &[1, 0, 1, 0]), 1),
        (overwrite_end_record(8, &[1, 0]), 0),
        (overwrite_end_record(4, &[1, 0]), 0),
    ]
}

#[test]
fn scan_lists_same_files_as_engine_when_zip_is_irregular() {
    for (index, (pak, expected_count)) in build_irregular_paks().into_iter().enumerate() {
        let fixture = HealthFixture::create_quake3();
        fixture.write_file("home/baseq3/odd.pk3", pak);
        let game = crate::support::open_game(&fixture.config);
        let winners = ["a.cfg", "b.cfg"].into_iter().filter_map(|key| find_winner_name(&game.snapshot, key));
        assert_eq!(winners.count(), expected_count, "case {index}");
        assert_eq!(fixture.run_checks(CheckDepth::Quick).is_empty(), expected_count == 2, "case {index}");
    }
}

#[test]
#[ignore = "needs Debian's openarena-server"]
fn scan_agrees_with_real_engine_when_zip_is_irregular() {
    use crate::support::engine;
    for (index, (pak, expected_count)) in build_irregular_paks().into_iter().enumerate() {
        let home = crate::support::Sandbox::new();
        home.write_file("baseoa/odd.pk3", pak);
        let config = pakstack::model::GameConfig::new(&pakstack::games::quake3::KIND, "test")
            .with_setting("basegame", "baseoa")
            .with_root("home", home.resolve_path(""))
            .with_root("base", engine::OPENARENA_DIRECTORY);
        let winners = engine::query_winner_paths(&config, &["a.cfg".into(), "b.cfg".into()]);
        assert_eq!(winners.len(), expected_count, "case {index}");
    }
}

#[test]
fn check_reports_error_until_invalid_openspades_pak_is_disabled() {
    let valid_pak = build_zip(&[(SIGHT, "mod")]);
    for content in [&b""[..], b"<html>", b"Rar!\x1a\x07\x00junk", &valid_pak[..40], &build_zip::<&str>(&[])] {
        let fixture = HealthFixture::create_openspades();
        fixture.write_file("user/bad.pak", content);
        let finding = fixture.expect_finding("bad-pak", Severity::Error, &["will not start", "bad.pak"]);
        assert_eq!(fixture.sandbox.run_command(&["check"]).status.code(), Some(1));
        fixture.assert_fix_is_reversible(&finding, |_| {
            assert!(fixture.sandbox.resolve_path("game/user/bad.pak.disabled").exists())
        });
    }
}

#[test]
fn fix_repacks_7z_with_pak_extension() {
    let fixture = HealthFixture::create_openspades();
    let mut archive = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    archive.push_archive_entry(sevenz_rust2::ArchiveEntry::new_file(SIGHT), Some(&b"mod"[..])).unwrap();
    fixture.write_file("user/dot.pak", archive.finish().unwrap().into_inner());
    let finding = fixture.expect_finding("bad-pak", Severity::Error, &["dot.pak is a 7z file"]);
    fixture.assert_fix_is_reversible(&finding, |game| assert_eq!(read_winner(game, SIGHT), b"mod"));
}

#[test]
fn check_warns_when_quake3_pak_is_invalid() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_file("home/baseq3/bad.pk3", "<html>");
    fixture.expect_finding("bad-pak", Severity::Warning, &["bad.pk3", "skips it"]);
    fixture.sandbox.expect_success(&["check"]);
}

#[test]
fn check_warns_when_central_directory_is_corrupt() {
    let fixture = HealthFixture::create_openspades();
    let mut pak = build_zip(&[(SIGHT, "mod"), ("Gfx/Other.tga", "mod")]);
    let second_record_offset = pak.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    pak[second_record_offset] = 0;
    fixture.write_file("user/half.pak", pak);
    fixture.assert_fix_is_reversible(
        &fixture.expect_finding("damaged-pak", Severity::Warning, &["half.pak", "first 1"]),
        |_| {},
    );
}

#[test]
fn check_reports_unreadable_entry_as_error_only_when_it_wins() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_file("user/a.pak", build_bzip2_zip(SIGHT));
    let finding = fixture.expect_finding("unreadable-entry", Severity::Error, &[SIGHT, "a.pak", "bzip2"]);
    fixture.assert_fix_is_reversible(&finding, |game| assert_eq!(read_winner(game, SIGHT), b"mod"));

    fixture.write_zip("user/b.pak", &[(SIGHT, "higher")]);
    fixture.expect_finding("unreadable-entry", Severity::Note, &["a.pak"]);
}

#[test]
fn only_deep_check_reports_crc_mismatch_and_zip64_header() {
    let mut bad_crc_pak = build_zip(&[(SIGHT, "mod")]);
    bad_crc_pak[30 + SIGHT.len()] ^= 1;
    // Local sizes of 0xFFFFFFFF refer to a Zip64 extra field, which the central directory need not have.
    let mut zip64 = build_zip(&[(SIGHT, "mod")]);
    zip64[18..26].fill(0xFF);
    for (pak, cause) in [(bad_crc_pak, "checksum"), (zip64, "Zip64")] {
        let fixture = HealthFixture::create_openspades();
        fixture.write_file("user/a.pak", pak);
        fixture.assert_no_findings();
        let finding = expect_single_finding(
            fixture.run_checks(CheckDepth::Deep),
            "corrupt-entry",
            Severity::Error,
            &[SIGHT, "a.pak", cause],
        );
        assert_eq!(fixture.sandbox.run_command(&["check", "--deep"]).status.code(), Some(1));
        fixture
            .assert_fix_is_reversible(&finding, |game| assert_eq!(read_winner(game, SIGHT), b"stock sight"));
    }
}

#[test]
fn fix_installs_unmounted_pak() {
    for (path, expected_reason) in
        [("Official Mods/dot.pak", "subfolder"), ("dot.PAK", "lower case"), ("dot.ZIP", "lower case")]
    {
        let fixture = HealthFixture::create_openspades();
        fixture.write_zip(&format!("user/{path}"), &[(SIGHT, "mod")]);
        let finding = fixture.expect_finding("unmounted-pak", Severity::Warning, &[path, expected_reason]);
        fixture.assert_fix_is_reversible(&finding, |game| assert_eq!(read_winner(game, SIGHT), b"mod"));
    }
    for path in ["home/baseq3/maps/wall.pk3", "home/wall.pk3"] {
        let fixture = HealthFixture::create_quake3();
        fixture.write_zip(path, &[("textures/base/wall.tga", "mod")]);
        let finding = fixture.expect_finding("unmounted-pak", Severity::Warning, &["wall.pk3"]);
        fixture.assert_fix_is_reversible(&finding, |game| {
            assert_eq!(read_winner(game, "textures/base/wall.tga"), b"mod")
        });
    }
}

#[test]
fn check_does_not_warn_about_disabled_archived_or_mounted_paks() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/Mods/zerospades.pak", &[(SIGHT, "mod")]);
    fixture.write_zip("user/off.pak.disabled", &[(SIGHT, "mod")]);
    fixture.assert_no_findings();
    fixture.write_zip("user/old mods/dot.pak", &[(SIGHT, "mod")]);
    fixture.expect_finding("unmounted-pak", Severity::Note, &["dot.pak"]);

    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/LOUD.PK3", &[("sound/a.cfg", "mod")]);
    fixture.assert_no_findings();

    let fixture = HealthFixture::create_tremulous_newfs();
    fixture.write_zip("home/trem13/downloads/map.pk3", &[("sound/a.cfg", "mod")]);
    fixture.assert_no_findings();
}

#[test]
fn fix_keeps_unmounted_pak_when_duplicate_is_installed() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/dot.pak", &[(SIGHT, "mod")]);
    let duplicate_path = fixture.write_zip("user/spare/dot.pak", &[(SIGHT, "mod")]);
    assert!(
        String::from_utf8_lossy(&fixture.sandbox.run_command(&["check", "--fix"]).stderr)
            .contains("installed already")
    );
    assert!(duplicate_path.exists());
}

#[test]
fn fix_strips_wrapper_directories() {
    for wrapper in ["Dot/", "Dot v2/Resources/", "./"] {
        let fixture = HealthFixture::create_openspades();
        fixture.write_zip("user/dot.pak", &[("readme.txt", "hello"), (&format!("{wrapper}{SIGHT}"), "mod")]);
        let finding = fixture.expect_finding("wrapper-folder", Severity::Warning, &["dot.pak", wrapper]);
        fixture.assert_fix_is_reversible(&finding, |game| {
            assert_eq!(find_winner_name(&game.snapshot, SIGHT).unwrap(), "dot.pak")
        });
    }
    let fixture = HealthFixture::create_openspades();
    fixture.write_file("user/Dot/Gfx/Sight.tga", "mod");
    let finding = fixture.expect_finding("wrapper-folder", Severity::Warning, &["folder Dot"]);
    fixture.assert_fix_is_reversible(&finding, |game| {
        assert_eq!(find_winner_name(&game.snapshot, SIGHT).unwrap(), "Dot.pak")
    });
}

#[test]
fn fix_unpacks_nested_pak() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/download.zip", &[("Dot/dot.pak", build_zip(&[(SIGHT, "mod")]))]);
    let finding = fixture.expect_finding("nested-pak", Severity::Warning, &["download.zip", "dot.pak"]);
    fixture.assert_fix_is_reversible(&finding, |game| {
        assert_eq!(find_winner_name(&game.snapshot, SIGHT).unwrap(), "dot.pak")
    });
}

#[test]
fn check_reports_no_wrapper_when_pak_has_top_level_content() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/dot.pak", &[("Extras/Gfx/Sight.tga", "other"), (SIGHT, "mod")]);
    fixture.write_file("user/Screenshots/shot0001.png", "");
    fixture.assert_no_findings();
}

#[test]
fn fix_renames_loose_file_when_case_differs() {
    if OperatingSystem::CURRENT != OperatingSystem::Linux {
        return;
    }
    let mut fixture = HealthFixture::create_openspades();
    fixture.write_file("user/gfx/sight.TGA", "mine");
    let finding = fixture.expect_finding("wrong-case", Severity::Warning, &["gfx/sight.TGA", SIGHT]);
    fixture.assert_fix_is_reversible(&finding, |game| assert_eq!(read_winner(game, SIGHT), b"mine"));

    fixture.config = fixture.config.with_setting("platform", "windows");
    fixture.assert_no_findings();
}

#[test]
fn check_fix_applies_all_fixes_unless_dry_run() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_file("user/bad.pak", "junk");
    fixture.write_zip("user/dot.pak", &[("Dot/Gfx/Sight.tga", "mod")]);
    assert_eq!(fixture.sandbox.run_command(&["check", "--fix", "--dry-run"]).status.code(), Some(1));
    assert_eq!(fixture.run_checks(CheckDepth::Quick).len(), 2);
    assert_eq!(fixture.sandbox.expect_success(&["check", "--fix"]), "No problems found.\n");
}
