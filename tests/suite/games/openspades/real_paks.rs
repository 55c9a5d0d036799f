//! Resolution of the real OpenSpades paks in `../shared`.

use pakstack::intents::SetEnabled;
use pakstack::resolver::ModId;

use crate::support::pak_games::build_openspades_config;
use crate::support::{Sandbox, commit_intent, find_winner_name, get_shared_path, open_game};

#[test]
#[ignore = "needs ../shared"]
fn lookup_prefers_free_pak_over_stock_weak_placeholder() {
    let data_directory = get_shared_path("games/openspades/data");
    let sandbox = Sandbox::new();
    sandbox.write_file(
        "user/pak001-Free.pak",
        std::fs::read(data_directory.join("community/pak001-Free.pak")).unwrap(),
    );
    let mut game = open_game(
        &build_openspades_config(&sandbox)
            .with_root("global", data_directory.join("stock-0.1.3-assets-only")),
    );
    let model = "Models/Weapons/SMG/Weapon.kv6";
    assert_eq!(find_winner_name(&game.snapshot, model).unwrap(), "pak001-Free.pak");
    commit_intent(&mut game, SetEnabled::from_mod(&ModId::new("pak001-Free.pak"), false));
    let placeholder = game.snapshot.lookup_key(model)[0].entry;
    assert_eq!(game.snapshot.content.get_entry(placeholder).get_source_name(), format!("{model}.weak"));
    assert_eq!(game.snapshot.read_entry(placeholder, 1000).unwrap().len(), 90);
}
