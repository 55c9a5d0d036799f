//! The conflict report in JSON and HTML.

use std::fs;

use serde_json::{Value, json};

use crate::support::pak_games::{CONFLICTING_PAKS, create_quake3_game};

#[test]
fn json_report_lists_candidates_and_reasons_for_each_conflict() {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    assert_eq!(
        sandbox.expect_success(&["report", "out.JSON"]),
        "Wrote a report of 2 conflicts to out.JSON\n"
    );
    let report: Value = serde_json::from_slice(&fs::read(sandbox.resolve_path("out.JSON")).unwrap()).unwrap();
    assert_eq!(report, sandbox.run_json_command(&["report"]));
    assert_eq!([&report["conflicts"][0]["key"], &report["conflicts"][1]["key"]], ["a", "b"]);
    let candidates = report["conflicts"][0]["copies"].as_array().unwrap();
    let statuses: Vec<_> =
        candidates.iter().map(|candidate| [&candidate["name"], &candidate["fate"]]).collect();
    assert_eq!(
        json!(statuses),
        json!([["z-top.pk3", "wins"], ["x-buried.pk3", "masked"], ["pak0.pk3", "masked"]])
    );
    assert_eq!(candidates[1]["reason"], sandbox.run_json_command(&["which", "a"])[0]["others"][0]["reason"]);
    assert_eq!(report["idle"][0]["kind"], "fully-masked");
}

#[test]
fn html_report_contains_no_external_reference_or_local_path() {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    let page = sandbox.expect_success(&["report"]);
    assert!(page.contains("<title>z-top.pk3 masks 2 files of pak0.pk3</title>"));
    assert!(page.contains("fully masked by z-top.pk3"));
    for external_reference in
        ["src=", "url(", "@import", "<link", "://", sandbox.resolve_path("").to_str().unwrap()]
    {
        assert!(!page.contains(external_reference), "{external_reference}");
    }
}

#[test]
fn html_report_escapes_keys_and_mod_names() {
    let key = "</script><img src=x>\"&.tga";
    let (sandbox, _) = create_quake3_game(&[("tom & 'jerry'.pk3", &[(key, "1")]), ("z.pk3", &[(key, "2")])]);
    let page = sandbox.expect_success(&["report"]);
    assert!(page.contains("&#60;/script&#62;&#60;img src=x&#62;&#34;&#38;.tga"));
    assert!(!page.contains("<img") && !page.contains("tom & "));
}

#[test]
fn report_writes_nothing_when_output_exists_is_invalid_or_is_dry_run() {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    let existing_file = sandbox.write_file("mine.html", "mine");
    assert!(sandbox.expect_failure(&["report", "mine.html"]).contains("already exists"));
    assert_eq!(fs::read(existing_file).unwrap(), b"mine");
    assert!(sandbox.expect_failure(&["report", "out.txt"]).contains(".html or .json"));
    assert!(sandbox.expect_success(&["--dry-run", "report", "new.html"]).starts_with("Would write"));
    assert_eq!(sandbox.list_file_names(""), ["base", "mine.html", "settings"]);
}
