//! A temporary directory in which tests create files and run the `pakstack` binary.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use pakstack::Progress;
use pakstack::games::find_game_kind;
use pakstack::manager::{Action, CommitReport, GameLibrary, OpenGame};
use pakstack::model::{GameConfig, Intent, Resolution};
use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn resolve_path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write_file(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.resolve_path(relative);
        pakstack::demo::write_file(&path, content).unwrap();
        path
    }

    pub fn write_zip<C: AsRef<[u8]>>(&self, relative: impl AsRef<Path>, entries: &[(&str, C)]) -> PathBuf {
        self.write_file(relative, build_zip(entries))
    }

    /// Returns the sorted entry names of the directory `relative`, without `.pakstack`.
    pub fn list_file_names(&self, relative: &str) -> Vec<String> {
        let entries = fs::read_dir(self.resolve_path(relative)).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into()).collect();
        names.retain(|name| name != ".pakstack");
        names.sort();
        names
    }

    /// Saves `config` in the settings file that [`Self::run_command`] uses.
    pub fn add_game(&self, config: &GameConfig) {
        self.open_library().save_game(config.clone(), None).unwrap();
    }

    pub fn open_library(&self) -> GameLibrary {
        GameLibrary::open_directory(&self.resolve_path("settings"), None).unwrap()
    }

    pub fn build_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pakstack"));
        command
            .current_dir(self.resolve_path(""))
            .arg("--data-dir")
            .arg(self.resolve_path("settings"))
            .args(args);
        command
    }

    pub fn run_command(&self, args: &[&str]) -> Output {
        self.build_command(args).output().unwrap()
    }

    /// Asserts that the command succeeds, and returns its standard output.
    #[track_caller]
    pub fn expect_success(&self, args: &[&str]) -> String {
        let output = self.run_command(args);
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Asserts that the command exits with code 1, and returns its standard error.
    #[track_caller]
    pub fn expect_failure(&self, args: &[&str]) -> String {
        let output = self.run_command(args);
        assert_eq!(output.status.code(), Some(1), "{args:?}: {output:?}");
        String::from_utf8_lossy(&output.stderr).into()
    }

    /// Runs the command with `--json` and parses its standard output, for any exit code.
    #[track_caller]
    pub fn run_json_command(&self, args: &[&str]) -> Value {
        let output = self.run_command(&[&["--json"], args].concat());
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{args:?}: {output:?}"))
    }
}

/// Builds an uncompressed zip of `entries`. Duplicate and invalid names are written unchanged.
pub fn build_zip<C: AsRef<[u8]>>(entries: &[(&str, C)]) -> Vec<u8> {
    let mut body = Vec::new();
    let mut directory = Vec::new();
    for (name, content) in entries {
        let content = content.as_ref();
        let size = (content.len() as u32).to_le_bytes();
        let crc = crc32fast::hash(content).to_le_bytes();
        let lengths = (name.len() as u32).to_le_bytes();
        let common_header = [&[10, 0, 0, 0, 0, 0, 0, 0, 33, 0], &crc[..], &size, &size, &lengths].concat();
        let offset = (body.len() as u32).to_le_bytes();
        directory
            .write_all(&[b"PK\x01\x02\n\0", &common_header[..], &[0; 10], &offset, name.as_bytes()].concat())
            .unwrap();
        body.write_all(&[b"PK\x03\x04", &common_header[..], name.as_bytes(), content].concat()).unwrap();
    }
    let count = (entries.len() as u16).to_le_bytes();
    let [length, start] = [&directory, &body].map(|part| (part.len() as u32).to_le_bytes());
    [&body[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, &length, &start, &[0, 0]].concat()
}

/// Reads every file below `directory` except `.pakstack`, keyed by relative path.
pub fn read_file_tree(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries =
        walkdir::WalkDir::new(directory).into_iter().filter_entry(|entry| entry.file_name() != ".pakstack");
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().strip_prefix(directory).unwrap().into(), fs::read(file.path()).unwrap()))
        .collect()
}

/// Returns the value of the setting `key` in `config`, or its default.
#[track_caller]
pub fn read_setting<'a>(config: &'a GameConfig, key: &str) -> &'a str {
    find_game_kind(&config.kind).unwrap().find_setting(key).unwrap().read_value(config)
}

#[track_caller]
pub fn open_game(config: &GameConfig) -> OpenGame {
    OpenGame::open(config.clone(), pakstack::cache::Cache::default(), &Progress::default()).unwrap()
}

#[track_caller]
pub fn commit_action(game: &mut OpenGame, action: Action) -> CommitReport {
    game.commit_action(action, &Progress::default()).unwrap()
}

#[track_caller]
pub fn commit_intent(game: &mut OpenGame, intent: impl Intent + 'static) -> CommitReport {
    commit_action(game, Action::from_intent(intent))
}

/// Returns the name of the layer that wins `request`, or `None` if no candidate is usable.
pub fn find_winner_name(snapshot: &Resolution, request: &str) -> Option<String> {
    let candidates = snapshot.lookup_key(request);
    candidates
        .first()
        .filter(|winner| winner.is_usable())
        .map(|winner| snapshot.get_entry_layer(winner.entry).name.clone())
}
