//! Oversized and malformed input is refused with a reason, under a memory limit.

use std::fs;
use std::process::{Command, Output};

use pakstack::formats::bigfile::BigFile;

use crate::support::game_fixture::GameFixture;
use crate::support::pak_games::build_openspades_config;
use crate::support::{Sandbox, build_zip, read_file_tree};

/// Runs `command` with a 200 MB data limit. Returns its exit code and its combined stdout and stderr.
fn run_with_memory_limit(command: &Command) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "ulimit -d 200000; exec \"$@\"", "sh"])
        .arg(command.get_program())
        .args(command.get_args());
    // Each thread's stack and heap count toward the limit.
    let Output { status, stdout, stderr } = shell.env("RAYON_NUM_THREADS", "2").output().unwrap();
    (status.code(), String::from_utf8_lossy(&[stdout, stderr].concat()).into())
}

fn create_game() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_zip("global/pak002-Base.pak", &[("Scripts/Main.as", "")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    sandbox
}

/// Builds a zip whose only entry, `name`, declares an uncompressed size of 4 GB.
fn build_zip_bomb(name: &str) -> Vec<u8> {
    let mut zip = build_zip(&[(name, "x")]);
    let record_offset = zip.windows(4).position(|signature| signature == b"PK\x01\x02").unwrap();
    for size_offset in [22, record_offset + 24] {
        zip[size_offset..size_offset + 4].copy_from_slice(&0xF000_0000_u32.to_le_bytes());
    }
    zip
}

#[test]
fn install_fails_without_writing_when_download_exceeds_limit() {
    let sandbox = create_game();
    let nested = (0..8).fold(build_zip(&[("Gfx/a.png", "a")]), |inner, _| build_zip(&[("inner.zip", inner)]));
    let downloads = [
        (build_zip_bomb("Gfx/a.png"), "bomb"),
        (nested, "more than 4 deep"),
        (build_zip(&[(&format!("Gfx/{}.png", "long/".repeat(300)), "a")]), "longer than"),
    ];
    for (download, reason) in downloads {
        let (exit_code, output) = run_with_memory_limit(
            &sandbox.build_command(&["install", sandbox.write_file("mod.zip", download).to_str().unwrap()]),
        );
        assert!(exit_code == Some(1) && output.contains(reason), "{output}");
        assert!(!sandbox.resolve_path("user").exists() || sandbox.list_file_names("user").is_empty());
    }
}

#[test]
fn status_and_check_complete_when_paks_have_false_sizes_or_deep_paths() {
    let sandbox = create_game();
    sandbox.write_file("user/bomb.pak", build_zip_bomb("Scripts/Main.as"));
    sandbox.write_zip("user/deep.pak", &[(&format!("{}a.png", "a/".repeat(30_000)), "a")]);
    let mut overcounted_zip = build_zip(&[("Gfx/a.png", "a")]);
    let counts_offset = overcounted_zip.len() - 14;
    overcounted_zip[counts_offset..counts_offset + 4].copy_from_slice(&[0xFE, 0xFF, 0xFE, 0xFF]);
    sandbox.write_file("user/many.pak", overcounted_zip);

    let (exit_code, output) = run_with_memory_limit(&sandbox.build_command(&["status"]));
    assert!(exit_code == Some(0) && output.contains("3 of 3 mods on"), "{output}");
    let (exit_code, output) = run_with_memory_limit(&sandbox.build_command(&["check", "--deep"]));
    assert!(exit_code == Some(1) && output.contains("bomb.pak"), "{output}");
}

#[test]
fn bigfile_list_fails_when_header_declares_billions_of_objects() {
    let fixture = GameFixture::create_for_each_game().find(|fixture| fixture.config.kind == "asobo").unwrap();
    let files = read_file_tree(&fixture.get_game_directory())
        .into_keys()
        .map(|file| fixture.get_game_directory().join(file));
    let file = files.into_iter().find(|file| BigFile::read_version(file).is_ok()).unwrap();
    let mut bytes = fs::read(&file).unwrap();
    bytes[0x120..0x12C].fill(0xF0);
    fs::write(&file, bytes).unwrap();
    let (exit_code, output) = run_with_memory_limit(&fixture.build_command(&[
        "bigfile".into(),
        "list".into(),
        file.to_str().unwrap().into(),
    ]));
    assert!(exit_code == Some(1) && output.contains(file.to_str().unwrap()), "{output}");
}

#[cfg(target_os = "linux")]
#[test]
fn install_keeps_mods_distinct_when_names_differ_only_in_non_utf8_bytes() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new();
    let build_path = |name: &[u8]| std::path::PathBuf::from(std::ffi::OsStr::from_bytes(name));
    sandbox.write_zip("user/a.pak", &[("Gfx/a.png", "a")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    for name in [b"b\xe9.pak", b"b\xe8.pak"] {
        let download = sandbox.write_zip(build_path(name), &[("Gfx/a.png", name)]);
        assert!(sandbox.build_command(&["install"]).arg(download).output().unwrap().status.success());
    }
    assert_eq!(sandbox.list_file_names("user"), ["a.pak", "b%E8.pak", "b%E9.pak"]);

    // These two file names map to the same mod id.
    for name in [&b"user/z\xe9.pak"[..], b"user/z\\xE9.pak"] {
        sandbox.write_zip(build_path(name), &[("Gfx/z.png", name)]);
    }
    assert_eq!(sandbox.run_json_command(&["status"])["keys"], 2);
}
