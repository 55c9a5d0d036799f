//! Compares the definitions and images that Debian's OpenArena client loads with the asset view.

use std::process::{Command, Stdio};

use pakstack::Progress;
use pakstack::formats::picture::PictureFormat;
use pakstack::intents::ReplaceKeys;
use pakstack::manager::OpenGame;

use crate::support::asset_fixture::{
    ASSET_NAMES, LoadedAsset, encode_image, format_marked_shader, generate_action, read_loaded_asset,
    write_random_mods,
};
use crate::support::order_fixture::{build_game_config, build_pin_intent};
use crate::support::{Sandbox, commit_intent, open_game};

/// Opens OpenArena with a home path in `sandbox`, whose `autoexec.cfg` is `config_text`.
fn open_openarena(sandbox: &Sandbox, config_text: &str) -> OpenGame {
    sandbox.write_file("game/home/baseoa/autoexec.cfg", config_text);
    let config = build_game_config(sandbox, "quake3", &["home"]).with_root("base", "/usr/lib/openarena");
    open_game(&config.with_setting("basegame", "baseoa"))
}

/// Starts the client on a virtual display without networking, and returns its log with the list of images.
fn run_client(sandbox: &Sandbox) -> String {
    let variables = "net_enabled=0 s_initsound=0 r_mode=0 r_fullscreen=0 r_picmip=0 com_introplayed=1";
    let mut client = Command::new("xvfb-run");
    client.args(["--auto-servernum", "timeout", "60", "/usr/games/openarena"]);
    for (name, value) in variables.split(' ').filter_map(|variable| variable.split_once('=')) {
        client.args(["+set", name, value]);
    }
    client.args(["+set", "fs_homepath"]).arg(sandbox.resolve_path("game/home")).args(["+imagelist", "+quit"]);
    let output = client.env("HOME", sandbox.resolve_path("game")).stdin(Stdio::null()).output();
    let output = output.expect("xvfb is installed");
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(log.contains("total images"), "{log}");
    log
}

/// Finds in `log` the warning of the definition of `name`, and its row in the list of images.
fn parse_loaded_asset(log: &str, name: &str) -> LoadedAsset {
    let parse_marker = |line: &str| {
        let (marker, rest) = line.split_once("unknown blend mode 'mark_")?.1.split_once('\'')?;
        rest.contains(&format!("'{name}'")).then(|| marker.into())
    };
    let parse_size = |line: &str| {
        let path = line.rsplit(' ').next()?;
        let (width, rest) = line.split_once(':')?.1.split_once('x')?;
        let size = (width.trim().parse().ok()?, rest.split_whitespace().next()?.parse().ok()?);
        (path.split('.').next() == Some(name)).then_some(size)
    };
    LoadedAsset { marker: log.lines().find_map(parse_marker), image_size: log.lines().find_map(parse_size) }
}

#[track_caller]
fn assert_client_loads_winners(sandbox: &Sandbox, game: &OpenGame) -> String {
    let log = run_client(sandbox);
    for name in ASSET_NAMES {
        let history = ron::to_string(&game.state.undo).unwrap();
        assert_eq!(
            parse_loaded_asset(&log, name),
            read_loaded_asset(&game.snapshot, name),
            "{name}: {history}"
        );
    }
    log
}

fn run_random_choices(renderer: &str, seeds: [u64; 2]) {
    for seed in seeds {
        let sandbox = Sandbox::new();
        let mut rng = fastrand::Rng::with_seed(seed);
        write_random_mods(&sandbox, "game/home/baseoa", &mut rng);
        let mut game = open_openarena(&sandbox, &format!("seta cl_renderer \"{renderer}\"\n"));
        let log = assert_client_loads_winners(&sandbox, &game);
        assert!(log.contains(&format!("renderer_{renderer}")), "{log}");
        for _ in 0..6 {
            for _ in 0..3 {
                let (action, _) = generate_action(&sandbox, &game, &mut rng);
                // A pin is refused when the mod lacks the asset.
                game.commit_action(action, &Progress::default()).ok();
            }
            assert_client_loads_winners(&sandbox, &game);
        }
        assert!(game.state.undo.len() > 3);
    }
}

#[test]
#[ignore = "needs the openarena, xvfb and xauth packages"]
fn client_loads_winners_after_random_choices_with_opengl1() {
    run_random_choices("opengl1", [1, 2]);
}

#[test]
#[ignore = "needs the openarena, xvfb and xauth packages"]
fn client_loads_winners_after_random_choices_with_opengl2() {
    run_random_choices("opengl2", [3, 4]);
}

#[test]
#[ignore = "needs the openarena, xvfb and xauth packages"]
fn client_loads_winners_when_mod_has_mtr_and_dds_files() {
    let sandbox = Sandbox::new();
    let [cursor, switch, ..] = ASSET_NAMES;
    let format_script = |marker| format_marked_shader(cursor, "$whiteimage", marker).into_bytes();
    let files = [
        ("scripts/x.shader", format_script("shader")),
        ("scripts/x.mtr", format_script("mtr")),
        (&format!("{switch}.dds"), encode_image(PictureFormat::Dds, 8, 64)),
    ];
    sandbox.write_zip("game/home/baseoa/x.pk3", &files);
    let font = "menu/art/font1_prop";
    let files = [
        ("scripts/y.shader", format_script("other")),
        (&format!("{font}.jpg"), encode_image(PictureFormat::Jpeg, 4, 64)),
    ];
    sandbox.write_zip("game/home/baseoa/y.pk3", &files);
    let mut game = open_openarena(&sandbox, "set r_ext_compressed_textures 1\n");
    let log = assert_client_loads_winners(&sandbox, &game);
    assert_eq!(parse_loaded_asset(&log, cursor).marker.unwrap(), "mtr");
    assert_eq!(parse_loaded_asset(&log, switch).image_size, Some((8, 64)));

    commit_intent(&mut game, build_pin_intent(cursor, "y"));
    commit_intent(&mut game, build_pin_intent(font, "y"));
    let file = sandbox.write_file("mine.png", encode_image(PictureFormat::Png, 16, 64));
    commit_intent(&mut game, ReplaceKeys(vec![(format!("{switch}.tga"), file)]));
    let log = assert_client_loads_winners(&sandbox, &game);
    assert_eq!(parse_loaded_asset(&log, cursor).marker.unwrap(), "other");
    assert_eq!(parse_loaded_asset(&log, switch).image_size, Some((16, 64)));
    // The menu requests this image with the extension of the stock file.
    assert_eq!(parse_loaded_asset(&log, font).image_size, Some((4, 64)));
}
