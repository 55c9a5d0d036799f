//! Enforces the import rules of `docs/architecture.md` on the source text.

use std::fs;
use std::path::Path;

/// The files that every module may import, and the items that the crate root re-exports from them.
const TOP_LEVEL: &[&str] =
    &["cache", "error", "progress", "text", "Error", "IoContext", "Progress", "Result", "get_file_name"];
const CORE: &[&str] = &["model", "state", "deploy", "resolver", "render", "formats"];
const REGISTRY: &[&str] = &["games::GAME_KINDS", "games::find_game_kind"];
const MAX_LINE_COUNT: usize = 400;

/// Returns the path prefixes that `module` may import, besides [`TOP_LEVEL`].
fn list_allowed_imports(module: &[&str]) -> Vec<String> {
    let own_module = module.iter().take(if module.first() == Some(&"games") { 2 } else { 1 });
    let front_end = [CORE, REGISTRY, &["intents", "analysis", "manager", "demo"]].concat();
    let imports = match module {
        // The crate root and the registry only declare their submodules.
        [] | ["games"] => return vec![String::new()],
        ["render", ..] => vec!["formats"],
        ["state", ..] => vec!["deploy", "resolver"],
        ["model" | "intents", ..] => CORE.to_vec(),
        ["analysis", ..] | ["games", "pak", ..] => [CORE, &["intents"]].concat(),
        ["games", ..] => [CORE, &["intents", "games::pak", "games::idtech3"]].concat(),
        ["manager", ..] => [CORE, REGISTRY, &["intents", "analysis"]].concat(),
        ["cli" | "gui", "games", ..] | ["demo", ..] => [&front_end[..], &["games"]].concat(),
        // With no subcommand, the command line opens the window.
        ["cli"] => [&front_end[..], &["gui"]].concat(),
        ["cli" | "gui", ..] => front_end,
        _ => Vec::new(),
    };
    let own_module = own_module.copied().collect::<Vec<_>>().join("::");
    imports.into_iter().map(String::from).chain([own_module]).collect()
}

/// Expands the path or `use` tree at the start of `text` into `paths`, and returns the text after it.
fn expand_path_tree<'a>(prefix: &str, text: &'a str, paths: &mut Vec<String>) -> &'a str {
    let text = text.trim_start();
    let length = text.find(|c: char| !(c.is_alphanumeric() || "_:".contains(c))).unwrap_or(text.len());
    let path = format!("{prefix}{}", &text[..length]);
    let mut rest = &text[length..];
    if !(path.ends_with("::") && rest.starts_with('{')) {
        if length > 0 {
            paths.push(path);
        }
        return rest;
    }
    while rest.starts_with(['{', ',']) {
        rest = expand_path_tree(&path, &rest[1..], paths);
        rest = &rest[rest.find([',', '}']).unwrap()..];
    }
    &rest[1..]
}

/// Lists the paths, relative to the crate root, that `code` in `module` names through `crate` or `super`.
fn list_imports(module: &[&str], code: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let test_module_offset = code.find("mod tests {").unwrap_or(code.len());
    for (offset, keyword) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if code[..offset].ends_with("::") {
            continue;
        }
        let mut parent = if keyword == "crate::" { Vec::new() } else { module.to_vec() };
        let mut text = code[offset..].trim_prefix("crate::");
        if offset > test_module_offset {
            text = text.trim_prefix("super::");
        }
        while let Some(rest) = text.strip_prefix("super::") {
            parent.pop();
            text = rest;
        }
        let prefix: String = parent.iter().map(|name| format!("::{name}")).collect();
        expand_path_tree(&format!("{prefix}::"), text, &mut paths);
    }
    paths.iter().map(|path| path.trim_prefix("::").into()).collect()
}

/// Returns each import and downcast in `source` that the rules forbid to `module`.
fn find_violations(module: &[&str], source: &str) -> Vec<String> {
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    let allowed_imports = list_allowed_imports(module);
    let is_allowed = |path: &str| {
        allowed_imports.iter().map(String::as_str).chain(TOP_LEVEL.iter().copied()).any(|prefix| {
            prefix.is_empty()
                || path.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        })
    };
    let mut violations = list_imports(module, &code);
    violations.retain(|path| !is_allowed(path));
    let may_downcast = matches!(module, ["model" | "games" | "demo", ..] | ["cli" | "gui", "games", ..]);
    if !may_downcast && code.contains("downcast_source") {
        violations.push("downcast_source".into());
    }
    violations
}

/// Reads every file of the library, and returns its path below `src/` without the extension, and its text.
fn read_source_files() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let name =
                path.strip_prefix(&root).unwrap().with_extension("").to_string_lossy().replace('\\', "/");
            files.push((name, fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(files.iter().any(|(name, _)| name == "games/mod"));
    files
}

#[test]
fn modules_import_only_allowed_modules() {
    let mut violations = Vec::new();
    for (name, source) in read_source_files() {
        let module: Vec<&str> =
            name.split('/').filter(|part| !["mod", "lib", "main"].contains(part)).collect();
        violations.extend(find_violations(&module, &source).iter().map(|path| format!("{name}.rs: {path}")));
    }
    assert!(violations.is_empty(), "{violations:#?}");
}

#[test]
fn find_violations_reports_forbidden_paths_in_any_syntax() {
    let source = "use crate::{Error, games::{pak::Pak, yuuki::{self, KIND as K}}};\n\
                  use super::super::shadowrun::Song;\nuse super::scan;\nlet game = crate::manager::open();";
    assert_eq!(
        find_violations(&["games", "asobo", "plan"], source),
        ["games::yuuki::self", "games::yuuki::KIND", "manager::open", "games::shadowrun::Song"]
    );
    assert_eq!(find_violations(&["gui", "tabs"], "snapshot.downcast_source::<G>()"), ["downcast_source"]);
}

#[test]
fn source_files_stay_below_line_limit_without_unit_tests() {
    let mut files = read_source_files();
    files.retain(|(_, source)| {
        source.lines().take_while(|line| *line != "mod tests {").count() > MAX_LINE_COUNT
    });
    let names: Vec<&String> = files.iter().map(|(name, _)| name).collect();
    assert!(names.is_empty(), "Split these files by job: {names:#?}");
}
