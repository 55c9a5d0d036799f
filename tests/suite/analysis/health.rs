//! Health checks on complete installations.

use pakstack::demo::openarena::build_bsp;
use pakstack::model::{CheckDepth, GameConfig};
use pakstack::{Progress, analysis, games};

use crate::support::health_fixture::{HealthFixture, list_messages};
use crate::support::{Sandbox, open_game, read_file_tree};

#[test]
fn check_reports_nothing_for_healthy_installations() {
    for fixture in [
        HealthFixture::create_openspades(),
        HealthFixture::create_quake3(),
        HealthFixture::create_tremulous_newfs(),
    ] {
        assert_eq!(list_messages(&fixture.run_checks(CheckDepth::Deep)), [""; 0]);
        assert_eq!(fixture.sandbox.expect_success(&["check"]), "No problems found.\n");
    }
}

#[test]
#[ignore = "needs Debian's openarena-server"]
fn check_reports_nothing_for_real_openarena() {
    let home = Sandbox::new();
    for fs_game in ["", "missionpack"] {
        let config = GameConfig::new(&games::quake3::KIND, "test")
            .with_setting("basegame", "baseoa")
            .with_setting("fs_game", fs_game);
        let config =
            config.with_root("home", home.resolve_path("")).with_root("base", "/usr/lib/openarena-server");
        assert_eq!(
            list_messages(
                &analysis::run_health_checks(
                    &open_game(&config).snapshot,
                    CheckDepth::Deep,
                    &Progress::default()
                )
                .unwrap()
            ),
            [""; 0]
        );
    }
}

#[test]
fn check_reports_expected_findings_for_demo_games() {
    let sandbox = Sandbox::new();
    let list_check_ids = |game| {
        let findings = sandbox.run_json_command(&["--demo", "--game", game, "check"]);
        findings
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["check"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(list_check_ids("OpenSpades"), ["wrong-extension", "models-without-scripts"]);
    assert_eq!(
        list_check_ids("OpenArena"),
        [
            "masked-by-extension",
            "masked-by-extension",
            "overruled-shader",
            "shader-in-two-maps",
            "map-lacks-assets"
        ]
    );
}

#[test]
fn check_hides_finding_until_ignore_is_reverted() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/a.pk3", &[("maps/a.bsp", "junk")]);
    let sandbox = &fixture.sandbox;
    let get_exit_code = || sandbox.run_command(&["check", "--strict"]).status.code();
    let id = sandbox.run_json_command(&["check"])[0]["id"].as_str().unwrap().to_owned();
    assert!(sandbox.expect_failure(&["check", "--ignore", "unknown"]).contains("No finding has the id"));
    sandbox.expect_success(&["check", "--ignore", &id, "--dry-run"]);
    assert_eq!(get_exit_code(), Some(1));

    for revert_args in [&["undo"][..], &["check", "--unignore", &id]] {
        sandbox.expect_success(&["check", "--ignore", &id]);
        assert!(!sandbox.expect_success(&["check", "--strict"]).contains("a.bsp"));
        assert!(sandbox.expect_success(&["check", "--all"]).contains("(ignored)"));
        sandbox.expect_success(revert_args);
        assert_eq!(get_exit_code(), Some(1));
    }
}

#[test]
fn check_reports_only_findings_of_file_and_installs_nothing() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/other.pk3", &[("maps/other.bsp", "junk")]);
    let sandbox = &fixture.sandbox;
    let files_before = read_file_tree(&sandbox.resolve_path("game"));
    let check_map = |map: Vec<u8>| {
        let path = sandbox.write_zip("downloads/new.pk3", &[("maps/new.bsp", map)]);
        let path = path.to_str().unwrap();
        let findings = sandbox.run_json_command(&["check", path]);
        let checks: Vec<_> =
            findings.as_array().unwrap().iter().map(|finding| finding["check"].clone()).collect();
        let get_exit_code = |args: &[&str]| sandbox.run_command(args).status.code().unwrap();
        (checks, get_exit_code(&["check", path]), get_exit_code(&["check", path, "--strict"]))
    };
    assert_eq!(check_map(build_bsp("", &["textures/base/lamp"])), (vec![], 0, 0));
    assert_eq!(check_map(build_bsp("", &["textures/gone"])), (vec!["map-lacks-assets".into()], 0, 1));
    assert_eq!(check_map(b"junk".into()), (vec!["unreadable-map".into()], 1, 1));
    assert_eq!(read_file_tree(&sandbox.resolve_path("game")), files_before);
    assert!(sandbox.expect_failure(&["check", "absent.pk3"]).contains("absent.pk3"));
}

#[test]
fn check_fix_repairs_every_mod_in_one_undo_step() {
    let fixture = HealthFixture::create_quake3();
    for name in ["a", "b", "c"] {
        fixture.write_zip(
            &format!("home/baseq3/{name}.pk3"),
            &[(&*format!("Wrapper/maps/{name}.bsp"), build_bsp("", &[]))],
        );
    }
    let files_before = read_file_tree(&fixture.sandbox.resolve_path("game"));
    assert_eq!(fixture.sandbox.expect_success(&["check", "--fix"]), "No problems found.\n");
    fixture.sandbox.expect_success(&["undo"]);
    assert_eq!(read_file_tree(&fixture.sandbox.resolve_path("game")), files_before);
}
