//! Arguments that name several things, or a part of a name.

use crate::support::pak_games::{CONFLICTING_PAKS, build_openspades_config, create_quake3_game};

#[test]
fn game_option_accepts_substring_only_when_it_is_unambiguous() {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    sandbox.write_zip("global/pak002-Base.pak", &[("a", "stock")]);
    sandbox.write_zip("user/a.pak", &[("a", "mod")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    assert_eq!(sandbox.expect_success(&["--game", "UAK", "cat", "a"]), "top");
    assert!(sandbox.expect_failure(&["--game", "a", "cat", "a"]).contains("The games are"));
}

#[test]
fn extract_writes_each_file_once_when_patterns_overlap() {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    sandbox.expect_success(&["extract", "own", "ow*", "b", "--to", "output"]);
    assert_eq!(sandbox.list_file_names("output"), ["b", "own"]);
}
