//! Deployment manifests from before the field `replaces_original` existed.

use std::fs;
use std::path::PathBuf;

use pakstack::games::asobo;
use pakstack::model::{GameConfig, RootRole};

use super::reference_format::{BigFileSpec, build_text};
use crate::support::{Sandbox, read_file_tree};

const MERGED_BIGFILE: &str = "DATAS/VEH.DPC";
const REPLACED_FILE: &str = "GameTsc/Weather.tsc";
const FILE_IN_STOCK_DIRECTORY: &str = "GameTsc/Added.tsc";
const FILE_IN_CREATED_DIRECTORY: &str = "GameTsc/Extra/Added.tsc";
const MANIFEST: &str = ".pakstack/written.ron";

/// A game with the enabled mod `a.zip`, whose manifest records lack `replaces_original`.
struct LegacyInstallation {
    sandbox: Sandbox,
}

impl LegacyInstallation {
    fn new() -> Self {
        let installation = Self { sandbox: Sandbox::new() };
        let sandbox = &installation.sandbox;
        let build_bigfile = |content| {
            BigFileSpec::from_blocks([vec![build_text("tune", content), build_text("shared", "dust")]])
                .to_bytes()
        };
        sandbox.write_file(format!("FUEL/{MERGED_BIGFILE}"), build_bigfile("slow"));
        sandbox.write_file(format!("FUEL/{REPLACED_FILE}"), "calm");
        let config = GameConfig::new(&asobo::KIND, "FUEL");
        sandbox.add_game(&config.with_root(RootRole::DIRECTORY.name, sandbox.resolve_path("FUEL")));
        let mod_files = [
            (MERGED_BIGFILE, build_bigfile("fast")),
            (REPLACED_FILE, "storm".into()),
            (FILE_IN_STOCK_DIRECTORY, "added".into()),
            (FILE_IN_CREATED_DIRECTORY, "nested".into()),
        ];
        sandbox.expect_success(&["install", sandbox.write_zip("a.zip", &mod_files).to_str().unwrap()]);

        let manifest = installation.read_manifest();
        assert_eq!(manifest.matches("replaces_original: true,").count(), 2);
        assert_eq!(manifest.matches("replaces_original: false,").count(), 2);
        let lines: Vec<_> = manifest.lines().filter(|line| !line.contains("replaces_original")).collect();
        fs::write(installation.resolve_path(MANIFEST), lines.join("\n")).unwrap();
        installation
    }

    fn resolve_path(&self, relative_path: &str) -> PathBuf {
        self.sandbox.resolve_path("FUEL").join(relative_path)
    }

    fn read_file(&self, relative_path: &str) -> Option<Vec<u8>> {
        fs::read(self.resolve_path(relative_path)).ok()
    }

    fn read_manifest(&self) -> String {
        fs::read_to_string(self.resolve_path(MANIFEST)).unwrap()
    }
}

#[test]
fn commands_keep_written_files_when_legacy_manifest_has_no_originals() {
    for arguments in [&["sync"][..], &["disable", "a.zip"], &["remove", "a.zip"], &["restore"]] {
        let installation = LegacyInstallation::new();
        let paths = [MERGED_BIGFILE, REPLACED_FILE, FILE_IN_STOCK_DIRECTORY];
        let expected_contents = paths.map(|path| installation.read_file(path));
        fs::remove_dir_all(installation.resolve_path(".pakstack/originals")).unwrap();

        let report = installation.sandbox.run_json_command(arguments);
        assert!(report["notes"].to_string().contains("Verify the game's files"), "{arguments:?}: {report}");
        // The command may have saved the manifest, which must not turn an unknown value into `false`.
        assert!(!installation.read_manifest().contains("replaces_original"), "{arguments:?}");
        installation.sandbox.expect_success(&["sync"]);
        assert!(paths.map(|path| installation.read_file(path)) == expected_contents, "{arguments:?}");
    }
}

#[test]
fn disable_restores_originals_and_removes_only_provably_added_files_when_manifest_is_legacy() {
    let installation = LegacyInstallation::new();
    installation.sandbox.expect_success(&["disable", "a.zip"]);

    assert_eq!(installation.read_file(REPLACED_FILE).unwrap(), b"calm");
    assert_eq!(installation.read_file(FILE_IN_STOCK_DIRECTORY).unwrap(), b"added");
    assert!(!installation.resolve_path("GameTsc/Extra").exists());
    let retained_files = read_file_tree(&installation.resolve_path(".pakstack/kept"));
    assert!(retained_files.values().any(|content| content == b"nested"));
}

#[test]
fn sync_records_file_as_added_when_user_deletes_legacy_file() {
    let installation = LegacyInstallation::new();
    fs::remove_file(installation.resolve_path(FILE_IN_STOCK_DIRECTORY)).unwrap();
    installation.sandbox.expect_success(&["sync"]);
    assert_eq!(installation.read_file(FILE_IN_STOCK_DIRECTORY).unwrap(), b"added");

    installation.sandbox.expect_success(&["disable", "a.zip"]);
    assert_eq!(installation.read_file(FILE_IN_STOCK_DIRECTORY), None);
}
