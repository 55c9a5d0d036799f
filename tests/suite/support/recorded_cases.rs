//! Replays the lookups in `tests/cases/` that were recorded from real engines.

use pakstack::model::{GameConfig, GameSnapshot, OperatingSystem};
use serde_json::Value;

use crate::support::Sandbox;

/// Writes the roots of `case` and adds them to `config`. The content of each file is its own location.
pub fn create_case_game(case: &Value, mut config: GameConfig) -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    for (role, files) in case["roots"].as_object().unwrap() {
        std::fs::create_dir_all(sandbox.resolve_path(role)).unwrap();
        config = config.with_root(role, sandbox.resolve_path(role));
        for (path, entries) in files.as_object().unwrap() {
            let file_path = format!("{role}/{path}");
            let Some(entries) = entries.as_array() else {
                sandbox.write_file(&file_path, &file_path);
                continue;
            };
            let names = entries.iter().map(|name| name.as_str().unwrap()).enumerate();
            sandbox.write_zip(
                &file_path,
                &names.map(|(index, name)| (name, format!("{file_path}/{name}#{index}"))).collect::<Vec<_>>(),
            );
        }
    }
    (sandbox, config)
}

/// Asserts that the winner of `request` has the content of the location `expected`.
pub fn assert_winner(snapshot: &GameSnapshot, case: &Value, request: &Value, expected: &Value) {
    let candidates = snapshot.lookup_key(request.as_str().unwrap());
    let winner = candidates.first().filter(|winner| winner.is_usable());
    let actual =
        winner.map(|winner| String::from_utf8(snapshot.read_entry(winner.entry, 1000).unwrap()).unwrap());
    let index = expected["index"].as_u64().or(expected["entry_index"].as_u64());
    let actual =
        actual.map(|text| if index.is_some() { text } else { text.split('#').next().unwrap().into() });
    let expected = expected.as_object().map(|winner| {
        let parts: Vec<&str> =
            ["root", "container", "entry"].iter().filter_map(|part| winner[*part].as_str()).collect();
        parts.join("/") + &index.map(|index| format!("#{index}")).unwrap_or_default()
    });
    assert_eq!(actual, expected, "{}: {request}", case["name"]);
}

/// Parses the cases in `json`. Those that need a case-sensitive file system are kept on Linux only.
pub fn parse_cases(json: &str) -> Vec<Value> {
    let cases = serde_json::from_str::<Value>(json).unwrap()["cases"].as_array().unwrap().clone();
    let needs_linux = |case: &Value| {
        case["needs_case_sensitive_disk"] == true || case["depends_on"].to_string().contains("disk")
    };
    cases
        .into_iter()
        .filter(|case| OperatingSystem::CURRENT == OperatingSystem::Linux || !needs_linux(case))
        .collect()
}
