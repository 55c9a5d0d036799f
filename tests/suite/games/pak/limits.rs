//! What a mod or a setting can do to the program's output, exit status and command line.

use std::process::Stdio;

use pakstack::demo::{make_file, write_zip};

use crate::support::pak_games::create_openarena_game;

#[test]
fn check_reports_mod_without_parsing_it_when_it_exceeds_budget() {
    let shaders = "a{}".repeat(1 << 20).into_bytes();
    let shader_files = (0..3).map(|index| make_file(format!("scripts/{index}.shader"), shaders.clone()));
    let (sandbox, _) = create_openarena_game();
    write_zip(&sandbox.resolve_path("home/baseoa/shaders.pk3"), shader_files).unwrap();
    write_zip(&sandbox.resolve_path("home/baseoa/map.pk3"), [make_file("maps/a.bsp", vec![0; 65 << 20])])
        .unwrap();
    sandbox.write_zip("home/baseoa/small.pk3", &[("scripts/small.shader", "small {")]);
    let findings = sandbox.run_json_command(&["check"]);
    let list_checks = |name: &str| -> Vec<String> {
        let findings = findings.as_array().unwrap().iter();
        let findings = findings.filter(|finding| finding["mod"] == format!("home/baseoa/{name}.pk3"));
        findings.map(|finding| finding["check"].as_str().unwrap().into()).collect()
    };
    assert_eq!(list_checks("shaders"), ["parse-budget"]);
    assert_eq!(list_checks("map"), ["parse-budget"]);
    assert!(!list_checks("small").is_empty() && !list_checks("small").contains(&"parse-budget".into()));
}

#[test]
fn check_exits_with_failure_when_pipe_is_closed() {
    let (sandbox, _) = crate::support::pak_games::create_openspades_game();
    sandbox.write_file("user/a.pak", "junk");
    sandbox.expect_failure(&["check"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = sandbox.build_command(&["check"]).stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn report_prints_no_control_character_when_names_contain_them() {
    let (sandbox, _) = create_openarena_game();
    for name in ["a", "b"] {
        sandbox.write_zip(format!("home/baseoa/{name}.pk3"), &[("gfx/\u{1b}[2J\u{9b}2J\u{7f}.tga", name)]);
    }
    for arguments in [&["report"][..], &["--json", "report"]] {
        let output = sandbox.expect_success(arguments);
        assert!(output.contains("2J"), "{output}");
        assert!(
            !output.contains(|character: char| character.is_control() && !character.is_ascii_whitespace())
        );
    }
}

#[test]
fn games_set_fails_when_directory_name_would_add_engine_command() {
    let (sandbox, _) = create_openarena_game();
    for value in ["x\"+quit", "x+quit", "x;quit", "x\nquit"] {
        let message = sandbox.expect_failure(&["games", "set", &format!("fs_game={value}")]);
        assert!(message.contains("reads as commands"), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn bisect_run_enables_mods_again_when_terminal_closes() {
    let (sandbox, _) = create_openarena_game();
    for name in ["a", "b"] {
        sandbox.write_zip(format!("home/baseoa/{name}.pk3"), &[("gfx/a.tga", name)]);
    }
    sandbox.expect_failure(&[
        "bisect",
        "run",
        "--",
        "sh",
        "-c",
        "kill -HUP $PPID; kill -HUP $PPID; exec sleep 5",
    ]);
    assert_eq!(sandbox.list_file_names("home/baseoa"), ["a.pk3", "b.pk3"]);
}
