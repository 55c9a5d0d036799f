//! Debian's ioquake3 server, from the `openarena-server` package, as the oracle for which files load.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use pakstack::model::{GameConfig, GameSnapshot};

use crate::support::read_setting;

pub const OPENARENA_DIRECTORY: &str = "/usr/lib/openarena-server";

/// Starts the engine on the roots of `config` with networking disabled, runs `commands` in its console, and
/// returns its log. The command files and the engine's config file are then removed from the home path.
pub fn run_console_commands(config: &GameConfig, commands: &[String]) -> String {
    let top_directory = [read_setting(config, "fs_game"), read_setting(config, "basegame")]
        .into_iter()
        .find(|name| !name.is_empty());
    let directory = config.get_root("home").unwrap().join(top_directory.unwrap());
    std::fs::create_dir_all(&directory).unwrap();
    // The command buffer is limited to 128 kB, so each file ends by executing the next.
    let mut temporary_files = vec![directory.join("q3config_server.cfg")];
    for (index, chunk) in commands.chunks(300).enumerate() {
        temporary_files.push(directory.join(format!("ask{index}.cfg")));
        std::fs::write(
            &temporary_files[index + 1],
            format!("{}\nexec ask{}.cfg\n", chunk.join("\n"), index + 1),
        )
        .unwrap();
    }
    let mut engine = Command::new("/usr/lib/ioquake3/ioq3ded");
    engine.args([
        "+set",
        "dedicated",
        "1",
        "+set",
        "net_enabled",
        "0",
        "+set",
        "com_basegame",
        read_setting(config, "basegame"),
    ]);
    for root in &config.roots {
        engine.args(["+set", &format!("fs_{}path", root.role)]).arg(&root.path);
    }
    for key in ["fs_game", "fs_basegame"].into_iter().filter(|key| !read_setting(config, key).is_empty()) {
        engine.args(["+set", key, read_setting(config, key)]);
    }
    let output = engine
        .args(["+exec", "ask0.cfg", "+quit"])
        .stdin(Stdio::null())
        .output()
        .expect("openarena-server is installed");
    for file in temporary_files {
        std::fs::remove_file(file).ok();
    }
    String::from_utf8_lossy(&output.stderr).into()
}

/// Maps each of `paths` that the engine finds to the pak or directory that provides it.
pub fn query_winner_paths(config: &GameConfig, paths: &[String]) -> BTreeMap<String, PathBuf> {
    let output = run_console_commands(
        config,
        &paths.iter().map(|path| format!("which \"{path}\"")).collect::<Vec<_>>(),
    );
    let response_lines =
        output.lines().filter(|line| line.starts_with("File \"") || line.starts_with("File not found"));
    assert_eq!(response_lines.clone().count(), paths.len(), "{output}");
    let winner_paths = response_lines.filter_map(|line| {
        let parts: Vec<&str> = line.split('"').collect();
        Some(((*parts.get(1)?).into(), (*parts.get(3)?).into()))
    });
    winner_paths.collect()
}

/// Computes from `snapshot` the expected result of [`query_winner_paths`].
pub fn compute_expected_paths(snapshot: &GameSnapshot, paths: &[String]) -> BTreeMap<String, PathBuf> {
    let resolve_path = |path: &String| {
        let candidates = snapshot.lookup_key(path);
        candidates
            .first()
            .filter(|winner| winner.is_usable())
            .map(|winner| (path.clone(), snapshot.get_entry_layer(winner.entry).path.clone()))
    };
    paths.iter().filter_map(resolve_path).collect()
}
