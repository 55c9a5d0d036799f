//! Downloads for the titles whose base game is not `baseq3`.

use crate::support::{Sandbox, build_zip};

#[test]
fn install_puts_pak_in_base_game_when_download_names_its_directory() {
    for (base_game, stock_pak, download_directory) in [
        ("base", "assets0.pk3", "Saber Pack/GameData/base/"),
        ("base", "assets0.pk3", "GameData/Base/"),
        ("etmain", "pak0.pk3", "etmain/"),
        ("etmain", "pak0.pk3", ""),
        ("q3ut4", "zUrT43_001.pk3", "UrbanTerror/q3ut4/"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write_zip(format!("game/{base_game}/{stock_pak}"), &[("default.cfg", "")]);
        sandbox.expect_success(&["games", "add", "quake3", "game"]);
        let pak_path = format!("{download_directory}zz_map.pk3");
        sandbox.write_zip("download.zip", &[(&*pak_path, build_zip(&[("textures/a.tga", "mod")]))]);
        sandbox.expect_success(&["install", "download.zip"]);
        assert_eq!(sandbox.list_file_names("game"), [base_game], "{pak_path}");
        assert_eq!(sandbox.list_file_names(&format!("game/{base_game}")), [stock_pak, "zz_map.pk3"]);
        assert_eq!(sandbox.expect_success(&["cat", "textures/a.tga"]), "mod");
    }
}

#[test]
fn install_packs_loose_jedi_files_below_game_data() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("game/base/assets0.pk3", &[("default.cfg", "")]);
    sandbox.expect_success(&["games", "add", "quake3", "game"]);
    let files = [("GameData/base/ext_data/sabers/a.sab", "saber"), ("GameData/base/shaders/a.shader", "")];
    sandbox.write_zip("saber.zip", &files);
    sandbox.expect_success(&["install", "saber.zip"]);
    assert_eq!(sandbox.expect_success(&["cat", "ext_data/sabers/a.sab"]), "saber");
}
