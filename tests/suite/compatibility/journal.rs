//! Recovery from stored journals. Recovery treats a line that does not parse as a torn write, so a renamed
//! variant or field would skip a rollback without an error. Never edit the samples to make a test pass.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, UNIX_EPOCH};

use super::read_sample;
use crate::support::Sandbox;

/// The `modified` value of the samples' file stamps.
const MODIFICATION_TIME: Duration = Duration::from_secs(1_700_000_000);

/// Creates the files as they are after every record of `interrupted.journal`, and installs `journal`.
fn create_interrupted_game(journal: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_zip("user/a.pak", &[("key", "a")]);
    sandbox.expect_success(&["games", "add", "openspades", "--root", "user=user"]);
    for (path, content) in [
        (&b"files/displaced"[..], "old"),
        (b"files/created/caf\xe9", "new"),
        (b"files/unused-scratch", "scratch"),
        (b"files/data", "headNEWTAIL"),
        (b"files/index", "..\x03\x03\x03\x03\x03\x03\x03\x03"),
        (b"files/tail-backup", "tail"),
    ] {
        let path = sandbox.write_file(OsStr::from_bytes(path), content);
        File::open(path).unwrap().set_modified(UNIX_EPOCH + MODIFICATION_TIME).unwrap();
    }
    fs::create_dir(sandbox.resolve_path("files/pruned")).unwrap();
    // The samples' paths are relative to the sandbox, which is the binary's working directory.
    sandbox.write_file("user/.pakstack/journal", journal);
    sandbox
}

#[test]
fn sync_rolls_back_every_record_when_journal_is_uncommitted() {
    let sandbox = create_interrupted_game(&read_sample("interrupted.journal"));
    sandbox.expect_success(&["sync"]);
    assert_eq!(sandbox.list_file_names("files"), ["data", "empty", "index", "original"]);
    assert_eq!(fs::read(sandbox.resolve_path("files/original")).unwrap(), b"old");
    assert_eq!(fs::read(sandbox.resolve_path("files/data")).unwrap(), b"headtail");
    assert_eq!(fs::read(sandbox.resolve_path("files/index")).unwrap(), b"..\x01\x01\x01\x01\x01\x01\x01\x01");
    assert!(!sandbox.resolve_path("user/.pakstack/journal").exists());
}

#[test]
fn sync_keeps_changes_and_removes_backups_when_journal_is_committed() {
    let sandbox = create_interrupted_game(&read_sample("committed.journal"));
    sandbox.expect_success(&["sync"]);
    assert_eq!(sandbox.list_file_names("files"), ["created", "data", "index", "unused-scratch"]);
    assert_eq!(sandbox.list_file_names("files/created").len(), 1);
    assert_eq!(fs::read(sandbox.resolve_path("files/data")).unwrap(), b"headNEWTAIL");
    assert!(!sandbox.resolve_path("user/.pakstack/journal").exists());
}
