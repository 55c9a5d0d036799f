//! A dry run reports the operations of the real commit, and writes nothing.

use std::collections::BTreeSet;
use std::fs;

use pakstack::Progress;
use pakstack::manager::CommitReport;
use pakstack::state::compute_digest;

use crate::support::game_fixture::{GameFixture, build_action_sequence};
use crate::support::pak_games::build_openspades_config;
use crate::support::{Sandbox, commit_action, open_game};

/// Returns the operations of `report` without the random part of each file name in `kept/`.
fn normalize_operations(report: &CommitReport) -> BTreeSet<String> {
    let strip_random_part = |operation: &String| match operation.split_once("kept") {
        Some((before, after)) => format!("{before}{}", &after[9..]),
        None => operation.clone(),
    };
    report.operations.iter().map(strip_random_part).collect()
}

#[test]
fn dry_run_matches_commit_for_every_action_in_every_game() {
    for fixture in GameFixture::create_for_each_game() {
        for (name, action) in build_action_sequence(&fixture) {
            let context = format!("{}: {name}", fixture.config.name);
            let before = compute_digest(&fixture.get_game_directory());
            let dry_run_report =
                open_game(&fixture.config).simulate_action(&action, &Progress::default()).unwrap();
            assert_eq!(compute_digest(&fixture.get_game_directory()), before, "{context}");
            let commit_report = commit_action(&mut open_game(&fixture.config), action);
            assert_eq!(
                (&dry_run_report.summaries, &dry_run_report.notes),
                (&commit_report.summaries, &commit_report.notes),
                "{context}"
            );
            assert_eq!(
                normalize_operations(&dry_run_report),
                normalize_operations(&commit_report),
                "{context}"
            );
        }
    }
}

fn create_game() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_zip("user/a.pak", &[("Gfx/a.png", "a")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    sandbox
}

#[test]
fn dry_run_install_reports_patch_when_pin_requires_it() {
    let sandbox = create_game();
    sandbox.expect_success(&["pin", "gfx/a.png", "a.pak"]);
    sandbox.write_zip("z.pak", &[("Gfx/a.png", "z")]);
    let dry_run_report = sandbox.expect_success(&["--dry-run", "install", "z.pak"]);
    assert_eq!(sandbox.list_file_names("user"), ["a.pak"]);
    sandbox.expect_success(&["install", "z.pak"]);
    let patch = sandbox.list_file_names("user").into_iter().find(|name| name.contains("pakstack")).unwrap();
    assert!(dry_run_report.contains(&patch), "{dry_run_report}");
}

#[test]
fn dry_run_undo_accounts_for_external_changes() {
    let sandbox = create_game();
    sandbox.write_zip("z.pak", &[("Gfx/a.png", "z")]);
    sandbox.expect_success(&["install", "z.pak"]);
    let simulate_undo = || sandbox.run_json_command(&["--dry-run", "undo"]);
    fs::rename(sandbox.resolve_path("user/z.pak"), sandbox.resolve_path("user/z.pak.disabled")).unwrap();
    assert!(simulate_undo()["operations"][0].as_str().unwrap().contains("z.pak.disabled to"));
    fs::remove_file(sandbox.resolve_path("user/z.pak.disabled")).unwrap();
    assert!(simulate_undo()["notes"][0].as_str().unwrap().contains("z.pak is no longer there"));

    sandbox.expect_success(&["remove", "a.pak"]);
    sandbox.write_zip("user/a.pak", &[("Gfx/a.png", "another")]);
    assert_eq!(simulate_undo(), sandbox.run_json_command(&["undo"]));
}
