//! The findings that depend on the engine or the title.

use pakstack::model::{CheckDepth, Severity};

use crate::support::Sandbox;
use crate::support::health_fixture::HealthFixture;
use crate::support::order_fixture::build_game_config;

fn create_jedi_academy(engine: &str) -> HealthFixture {
    let sandbox = Sandbox::new();
    sandbox.write_zip("game/base/base/assets0.pk3", &[("ext_data/npcs/kyle.npc", "Kyle { }")]);
    let config = build_game_config(&sandbox, "quake3", &["home", "base"]).with_setting("engine", engine);
    HealthFixture { sandbox, config }
}

#[test]
fn check_names_largest_mods_when_npc_files_overflow_buffer() {
    let mut fixture = create_jedi_academy("openjk");
    fixture.write_zip("home/base/small.pk3", &[("ext_data/NPCs/small.npc", "x".repeat(100 << 10))]);
    fixture.assert_no_findings();
    fixture.write_zip("home/base/large.pk3", &[("ext_data/npcs/large.npc", "x".repeat(156 << 10))]);
    let fragments = ["Multiplayer will stop", "large.pk3 (156.00 KiB) and small.pk3 (100.00 KiB)"];
    let finding = fixture.expect_finding("joined-files-too-large", Severity::Error, &fragments);
    fixture.assert_fix_is_reversible(&finding, |_| {
        assert!(fixture.sandbox.resolve_path("game/home/base/small.pk3").exists())
    });
    fixture.config = fixture.config.with_setting("engine", "openjk-sp");
    fixture.expect_finding("joined-files-too-large", Severity::Warning, &fragments);
}

#[test]
fn check_ignores_comments_of_earlier_saber_files_but_not_of_vehicle_files() {
    let fixture = create_jedi_academy("openjk");
    let text = format!("a {{ }} /* {} */", "x".repeat(600 << 10));
    fixture.write_zip(
        "home/base/sabers.pk3",
        &[("ext_data/sabers/a.sab", &text), ("ext_data/sabers/b.sab", &text)],
    );
    fixture.assert_no_findings();
    fixture.write_zip(
        "home/base/bikes.pk3",
        &[("ext_data/vehicles/a.veh", &text), ("ext_data/vehicles/b.veh", &text)],
    );
    fixture.expect_finding("joined-files-too-large", Severity::Error, &["*.veh", "bikes.pk3"]);
}

#[test]
fn check_reports_dropped_stock_file_when_names_overflow_list() {
    let fixture = create_jedi_academy("openjk");
    // Each name takes 20 bytes, and the stock name 9.
    let names: Vec<String> = (0..102).map(|index| format!("ext_data/npcs/{index:015}.npc")).collect();
    let files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "")).collect();
    fixture.write_zip("home/base/crowd.pk3", &files[1..]);
    fixture.assert_no_findings();
    fixture.write_zip("home/base/crowd.pk3", &files);
    fixture.expect_finding(
        "too-many-joined-files",
        Severity::Error,
        &["102 of these 103", "kyle.npc", "crowd.pk3"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn check_renames_base_game_when_its_case_differs() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("game/BASEQ3/PAK0.PK3", &[("default.cfg", "stock")]);
    let config = pakstack::manager::identify_game(&sandbox.resolve_path("game"), None, None).unwrap();
    let fixture = HealthFixture { sandbox, config };
    let finding = fixture.expect_finding("folder-case", Severity::Error, &["BASEQ3", "baseq3"]);
    fixture.assert_fix_is_reversible(&finding, |_| {
        assert_eq!(fixture.sandbox.list_file_names("game"), ["baseq3"])
    });
}

#[cfg(target_os = "linux")]
#[test]
fn check_applies_descriptor_limit_only_to_engines_that_have_it() {
    let fixture = HealthFixture::create_quake3();
    for index in 0..1020 {
        fixture.write_zip(&format!("home/baseq3/{index}.pk3"), &[(&*format!("{index}.cfg"), "")]);
    }
    for (executable, content, expected) in [
        ("ioquake3.x86_64", "fs_homepath", true),
        ("ioquake3.x86_64", "fs_homepath setrlimit", false),
        ("quake3e.x64", "", false),
    ] {
        fixture.write_file(&format!("base/{executable}"), content);
        let findings = fixture.run_checks(CheckDepth::Quick);
        assert_eq!(findings.iter().any(|finding| finding.check == "too-many-pk3s"), expected, "{content}");
    }
}

#[test]
fn check_reports_home_mods_when_engine_has_no_home_path() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_file("base/quake3.exe", "");
    fixture.assert_no_findings();
    fixture.write_zip("home/baseq3/map.pk3", &[("a.cfg", "")]);
    fixture.expect_finding("unused-home", Severity::Warning, &["only when you press Play"]);
}
