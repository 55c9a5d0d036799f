//! Moves, pins and replacements of assets, and the counts that follow from one stack per asset.

use pakstack::Progress;
use pakstack::formats::picture::PictureFormat;
use pakstack::model::GameSnapshot;
use serde_json::json;

use crate::support::asset_fixture::{
    ASSET_NAMES, encode_image, format_marked_shader, generate_action, read_image_size, read_loaded_asset,
    write_random_mods,
};
use crate::support::health_fixture::{HealthFixture, format_shader, read_winner};
use crate::support::open_game;
use crate::support::order_fixture::{copy_without_store, list_patch_paths};

const LAMP: &str = "textures/base/lamp";
const WALL: &str = "textures/base/wall";

/// Lists the counts, each layer's statistics and each stack of the asset view.
fn describe_assets(snapshot: &GameSnapshot) -> Vec<String> {
    let content = &snapshot.get_assets().content;
    let describe_stack = |name| {
        let stack = content.list_candidates(snapshot.find_asset_key(name).unwrap()).into_iter();
        let mut rows: Vec<_> = stack
            .map(|candidate| {
                let source_name = content.get_entry(candidate.entry).get_source_name();
                format!(
                    "{:?} {} {source_name}",
                    candidate.status,
                    content.get_layer(candidate.entry.layer).id
                )
            })
            .collect();
        rows.sort();
        rows.join(", ")
    };
    let statistics =
        content.iter_layers().map(|(id, layer)| format!("{} {:?}", layer.id, content.get_statistics(id)));
    statistics.chain(ASSET_NAMES.map(describe_stack)).chain([format!("{:?}", content.counts())]).collect()
}

fn run_random_choices(seed: u64, engine: &str, renderer: &str) {
    let mut fixture = HealthFixture::create_quake3();
    fixture.config = fixture.config.with_setting("engine", engine).with_setting("renderer", renderer);
    let paths = ASSET_NAMES.map(|name| format!("{name}.tga"));
    let stock_files = paths.each_ref().map(|path| (path.as_str(), encode_image(PictureFormat::Tga, 1, 1)));
    fixture.write_zip("base/baseq3/pak1.pk3", &stock_files);
    let mut rng = fastrand::Rng::with_seed(seed);
    write_random_mods(&fixture.sandbox, "game/home/baseq3", &mut rng);
    let mut game = open_game(&fixture.config);
    let read_all = |snapshot: &GameSnapshot| ASSET_NAMES.map(|name| read_loaded_asset(snapshot, name));
    for step in 0..16 {
        let before = read_all(&game.snapshot);
        let (action, may_change) = generate_action(&fixture.sandbox, &game, &mut rng);
        // A pin is refused when the mod lacks the asset.
        game.commit_action(action, &Progress::default()).ok();
        let context =
            format!("seed {seed}, step {step}: {}", ron::to_string(&game.state.undo.last()).unwrap());
        let after = read_all(&game.snapshot);
        assert_eq!(read_all(&copy_without_store(&fixture.config).1.snapshot), after, "{context}");
        assert_eq!(
            describe_assets(&game.snapshot),
            describe_assets(&open_game(&fixture.config).snapshot),
            "{context}"
        );
        for index in (0..ASSET_NAMES.len()).filter(|&index| !may_change[index]) {
            assert_eq!(after[index], before[index], "{}, {context}", ASSET_NAMES[index]);
        }
    }
}

#[test]
fn deployed_files_match_view_after_random_choices_when_lowest_definition_wins() {
    for (seed, renderer) in [(1, "opengl1"), (2, "opengl2"), (3, "opengl1"), (4, "opengl2")] {
        run_random_choices(seed, "ioquake3", renderer);
    }
}

#[test]
fn deployed_files_match_view_after_random_choices_when_highest_definition_wins() {
    for seed in 5..8 {
        run_random_choices(seed, "quake3e", "auto");
    }
}

#[test]
fn image_order_follows_config_file_unless_setting_overrides_it() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/hd.pk3", &[("textures/base/wall.png", "hd")]);
    assert_eq!(fixture.query_winner_mod(WALL), "hd.pk3");
    for text in [
        "seta cl_renderer \"opengl1\"\n",
        "\u{feff}SET CL_Renderer opengl1\r\n",
        "echo a; cl_renderer opengl1 // b",
    ] {
        fixture.write_file("home/baseq3/q3config.cfg", text);
        assert_eq!(fixture.query_winner_mod(WALL), "pak0.pk3", "{text}");
    }
    fixture.write_file("home/baseq3/autoexec.cfg", "set cl_renderer opengl2\n// set cl_renderer opengl1\n");
    assert_eq!(fixture.query_winner_mod(WALL), "hd.pk3");
    fixture.sandbox.expect_success(&["games", "set", "renderer=opengl1"]);
    assert_eq!(fixture.query_winner_mod(WALL), "pak0.pk3");
}

#[test]
fn move_makes_image_win_over_other_mods_definition_when_mod_is_already_highest() {
    let fixture = HealthFixture::create_quake3();
    let shaders = format_marked_shader("gfx/digit", "gfx/neon.tga", "neon")
        + &format_marked_shader("gfx/other", "-", "neon");
    fixture.write_zip("home/baseq3/neon.pk3", &[("scripts/neon.shader", shaders)]);
    fixture.write_zip("home/baseq3/zhud.pk3", &[("gfx/digit.tga", encode_image(PictureFormat::Tga, 4, 4))]);
    let query_status = || {
        let mods = fixture.sandbox.run_json_command(&["mods"]);
        mods.as_array().unwrap().iter().find(|row| row["name"] == "zhud.pk3").unwrap()["status"].clone()
    };
    assert_eq!(query_status(), "fully masked");
    assert_eq!(list_patch_paths(&fixture.sandbox), [""; 0]);

    fixture.sandbox.expect_success(&["move", "zhud", "--above", "neon"]);
    assert_eq!(query_status(), "1 won");
    assert_eq!(fixture.describe_winner("gfx/digit"), "zhud.pk3 | gfx/digit.tga | moved");
    let (_sandbox, deployed) = copy_without_store(&fixture.config);
    assert_eq!(read_loaded_asset(&deployed.snapshot, "gfx/digit").image_size, Some((4, 4)));
    assert_eq!(read_loaded_asset(&deployed.snapshot, "gfx/other").marker.unwrap(), "neon");
    fixture.sandbox.expect_success(&["move", "zhud", "--reset"]);
    assert_eq!(list_patch_paths(&fixture.sandbox), [""; 0]);
}

#[test]
fn move_keeps_stock_definition_when_mod_has_only_its_editor_image() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/hd.pk3", &[("textures/base/fog.tga", "preview")]);
    fixture.sandbox.expect_success(&["move", "hd", "--top"]);
    assert_eq!(fixture.query_winner_mod("textures/base/fog"), "pak0.pk3");
    fixture.sandbox.expect_success(&["pin", "textures/base/fog", "hd"]);
    assert_eq!(fixture.query_winner_mod("textures/base/fog"), "hd.pk3");
}

#[test]
fn reports_agree_when_definition_masks_stock_image() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/map.pk3", &[("scripts/map.shader", format_shader(WALL, "moss.tga"))]);
    let run = |args: &[&str]| fixture.sandbox.run_json_command(args);
    assert_eq!(
        run(&["masking"])["masking"],
        json!([{"winner": "home/baseq3/map.pk3", "masked": "base/baseq3/pak0.pk3", "keys": 1}])
    );
    assert_eq!(run(&["status"])["conflicts"], 1);
    assert_eq!(run(&["conflicts", "*.tga"])[0]["key"], WALL);
    assert_eq!(
        run(&["forecast", "map"])["changes"],
        json!([{"key": WALL, "before": "home/baseq3/map.pk3", "after": "base/baseq3/pak0.pk3"}])
    );
    let text = fixture.sandbox.expect_success(&["which", "textures/base/wall.tga"]);
    assert_eq!(text.lines().filter(|line| line.starts_with("  wins")).count(), 1, "{text}");
    assert!(text.contains("masked  base/baseq3/pak0.pk3"), "{text}");
    assert_eq!(fixture.sandbox.expect_success(&["cat", "textures/base/wall.tga"]), "stock wall");
}

#[test]
fn conflict_count_excludes_stock_overridden_by_stock() {
    let fixture = HealthFixture::create_quake3();
    let files = [
        ("default.cfg", "update"),
        ("scripts/base.shader", &format_shader(LAMP, "new.tga")),
        ("textures/base/wall.png", "new"),
    ];
    fixture.write_zip("base/baseq3/pak1.pk3", &files);
    assert_eq!(fixture.sandbox.run_json_command(&["status"])["conflicts"], 0);
    assert_eq!(fixture.sandbox.run_json_command(&["conflicts"]), json!([]));
    assert_eq!(fixture.sandbox.run_json_command(&["masking"])["masking"], json!([]));
    fixture.sandbox.expect_success(&["pin", "default.cfg", "pak0"]);
    assert_eq!(list_patch_paths(&fixture.sandbox).len(), 1);
}

#[test]
fn pin_is_refused_when_loose_file_in_other_format_outranks_patch() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_file("home/baseq3/textures/base/wall.png", "loose");
    assert!(fixture.sandbox.expect_failure(&["pin", WALL, "pak0"]).contains("cannot be made to load"));
}

#[test]
fn pin_overrides_definition_when_engine_reads_every_shader_file() {
    let fixture = HealthFixture::create_tremulous_newfs();
    for name in ["a", "b"] {
        let text = format_marked_shader("x", "-", name) + &format_marked_shader("y", "-", name);
        fixture.write_zip(&format!("home/trem13/{name}.pk3"), &[("scripts/s.shader", text)]);
    }
    fixture.sandbox.expect_success(&["pin", "x", "a"]);
    let (_sandbox, deployed) = copy_without_store(&fixture.config);
    assert_eq!(
        ["x", "y"].map(|name| read_loaded_asset(&deployed.snapshot, name).marker.unwrap()),
        ["a", "b"]
    );
}

#[test]
fn pin_error_omits_shaders_when_game_has_none() {
    let message =
        HealthFixture::create_openspades().sandbox.expect_failure(&["pin", "nothing", "pak002-Base"]);
    assert!(message.contains("nothing called nothing") && !message.contains("shader"), "{message}");
}

/// Returns a stereo WAV file of 32-bit floating-point samples, which Quake engines cannot play.
fn build_float_wav() -> Vec<u8> {
    let samples = (0..8000).flat_map(|index| ((index / 2) as f32 / 9.0).sin().to_le_bytes());
    let format = [16_u32, 3 | 2 << 16, 22_050, 22_050 * 8, 8 | 32 << 16].map(u32::to_le_bytes);
    let header = [
        &b"RIFF"[..],
        &32_036_u32.to_le_bytes(),
        b"WAVEfmt ",
        format.as_flattened(),
        b"data",
        &32_000_u32.to_le_bytes(),
    ];
    header.concat().into_iter().chain(samples).collect()
}

#[test]
fn replace_converts_file_to_format_of_key() {
    let fixture = HealthFixture::create_quake3();
    let formats = [
        ("a.tga", PictureFormat::Tga),
        ("b.jpg", PictureFormat::Jpeg),
        ("c.pcx", PictureFormat::Pcx),
        ("d.dds", PictureFormat::Dds),
        ("e.bmp", PictureFormat::Bmp),
    ];
    let mut files = formats.map(|(key, format)| (key, encode_image(format, 2, 2))).to_vec();
    let sounds: [(&str, usize, &[u8]); 3] =
        [("f.wav", 20, &[1, 0]), ("g.ogg", 28, b"\x01vorbis"), ("h.opus", 28, b"OpusHead")];
    files.extend(sounds.map(|(key, ..)| (key, build_float_wav())));
    fixture.write_zip("base/baseq3/pak1.pk3", &files);
    fixture.sandbox.write_file("mine.png", encode_image(PictureFormat::Png, 8, 4));
    fixture.sandbox.write_file("mine.wav", build_float_wav());
    let replace_and_read = |key, file| {
        fixture.sandbox.expect_success(&["replace", key, file]);
        let (_sandbox, deployed) = copy_without_store(&fixture.config);
        read_winner(&deployed, key)
    };
    for (key, format) in formats {
        let bytes = replace_and_read(key, "mine.png");
        assert_eq!((PictureFormat::detect_format(&bytes), read_image_size(&bytes)), (Some(format), (8, 4)));
    }
    for (key, offset, signature) in sounds {
        assert!(replace_and_read(key, "mine.wav")[offset..].starts_with(signature), "{key}");
    }
    fixture.sandbox.write_file("notes.txt", "text");
    assert!(fixture.sandbox.expect_failure(&["replace", "a.tga", "notes.txt"]).contains("not a picture"));
    assert!(fixture.sandbox.expect_failure(&["replace", "f.wav", "mine.png"]).contains("needs a sound"));
}

#[test]
fn sync_converts_replacement_when_it_was_stored_in_another_format() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("base/baseq3/pak1.pk3", &[("gfx/a.raw", "stock"), ("gfx/a.tga", "stock")]);
    fixture.sandbox.write_file("mine.png", encode_image(PictureFormat::Png, 8, 4));
    fixture.sandbox.expect_success(&["replace", "gfx/a.raw", "mine.png"]);
    let state_path = "game/home/.pakstack/state.ron";
    let state = std::fs::read_to_string(fixture.sandbox.resolve_path(state_path)).unwrap();
    fixture.sandbox.write_file(state_path, state.replace("gfx/a.raw", "gfx/a.tga"));
    fixture.sandbox.expect_success(&["sync"]);
    let (_sandbox, deployed) = copy_without_store(&fixture.config);
    assert_eq!(PictureFormat::detect_format(&read_winner(&deployed, "gfx/a.tga")), Some(PictureFormat::Tga));
}
