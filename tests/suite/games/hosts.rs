//! Mock computers on which games are detected.

use std::path::Path;
use std::process::Command;

use pakstack::manager::GameLibrary;
use pakstack::model::{GameConfig, Host, OperatingSystem};

use crate::support::Sandbox;

/// Formats the name of `config` and its roots, sorted by role and relative to `sandbox`.
pub fn describe_config(sandbox: &Sandbox, config: &GameConfig) -> String {
    let mut roots = config.roots.clone();
    roots.sort_by_key(|root| root.role.clone());
    let format_relative_path = |path: &Path| {
        path.strip_prefix(sandbox.resolve_path("")).unwrap().to_string_lossy().replace('\\', "/")
    };
    let roots: Vec<String> =
        roots.iter().map(|root| format!("{}={}", root.role, format_relative_path(&root.path))).collect();
    format!("{}: {}", config.name, roots.join(", "))
}

/// Describes each game that is detected on `host`, whose file system is `sandbox`.
pub fn describe_detected_games(sandbox: &Sandbox, host: Host) -> Vec<String> {
    sandbox.write_file("home/.profile", "");
    let library = GameLibrary::open_directory(&sandbox.resolve_path("settings"), Some(host)).unwrap();
    library.detect_games().iter().map(|config| describe_config(sandbox, config)).collect()
}

/// Asserts that exactly the games `expected` are detected on a computer that has the empty `files`.
#[track_caller]
pub fn assert_detects(os: OperatingSystem, files: &[&str], expected: &[&str]) {
    let sandbox = Sandbox::new();
    for file in files {
        sandbox.write_file(file, "");
    }
    assert_eq!(describe_detected_games(&sandbox, Host::from_root(os, &sandbox.resolve_path(""))), expected);
}

/// Registers the app `id` in the directory `name` of `library`, which belongs to the Steam at `steam`.
pub fn write_steam_app(sandbox: &Sandbox, steam: &str, library: &str, id: u32, name: &str) {
    let library_path = sandbox.resolve_path(library).to_string_lossy().replace('\\', "/");
    let libraries = format!("\"libraryfolders\" {{ \"0\" {{ \"path\" \"{library_path}\" }} }}");
    sandbox.write_file(format!("{steam}/steamapps/libraryfolders.vdf"), libraries);
    let manifest = format!("\"AppState\" {{ \"appid\" \"{id}\" \"installdir\" \"{name}\" }}");
    sandbox.write_file(format!("{library}/steamapps/appmanifest_{id}.acf"), manifest);
}

/// Creates an executable shell script at `path` that runs `commands`.
pub fn create_script(sandbox: &Sandbox, path: &str, commands: &str) {
    let script = sandbox.write_file(format!("{path}.text"), format!("#!/bin/sh\n{commands}\n"));
    // `install` writes the executable in a child process. A write descriptor of this process could leak
    // into another test's fork and make execution fail with `ETXTBSY`.
    let status = Command::new("install").arg("-m755").arg(&script).arg(sandbox.resolve_path(path)).status();
    assert!(status.unwrap().success());
    std::fs::remove_file(script).unwrap();
}
