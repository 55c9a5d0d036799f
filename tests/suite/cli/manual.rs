//! Checks that the documentation matches the program.

use std::path::Path;

use crate::support::Sandbox;

#[test]
fn manual_markdown_equals_command_reference() {
    let remedy = "run `cargo run -- manual --markdown > docs/commands.md`";
    assert!(
        Sandbox::new().expect_success(&["manual", "--markdown"]) == include_str!("../../../docs/commands.md"),
        "{remedy}"
    );
}

#[test]
fn readme_links_to_every_docs_page() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").read_dir().unwrap();
    for page in docs.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
        assert!(include_str!("../../../README.md").contains(&format!("(docs/{page})")), "{page}");
    }
}
