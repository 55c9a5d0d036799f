//! The Soundtrack tab, as a player uses it.

use std::fs;

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::kittest::Queryable;

use super::album::{create_hong_kong, write_album};
use super::fixture::{RATE, SONGS, STOCK, ShadowrunFixture, get_songs};
use super::tones::{DecodedAudio, assert_near, encode_ogg, generate_tone, get_song_path};
use crate::support::window::{WindowHarness, find_row};

fn open_window(game: &ShadowrunFixture) -> WindowHarness {
    game.sandbox.add_game(&game.config);
    WindowHarness::open(game.sandbox.open_library())
}

fn submit_path(window: &mut WindowHarness, path: &std::path::Path, button: &str) {
    window.replace_text("Path", path.to_str().unwrap());
    window.click_control(button);
}

#[track_caller]
fn wait_for_row(window: &mut WindowHarness, name: &str) {
    window.wait_until(name, |harness| find_row(harness, name).is_some());
    window.wait_until_idle();
}

#[test]
fn click_replaces_track_and_restore_is_exact() {
    let game = ShadowrunFixture::new();
    let (stock, mut window) = (game.read_files(), open_window(&game));
    assert_eq!(
        window.list_row_names(),
        [
            "All of Combat",
            "Combat-Int1, plays Original",
            "All of Hub",
            "Hub-Exterior, plays Original",
            "All of Other",
            "Sewer, plays Original"
        ]
    );
    window.click_row("Sewer");
    window.click_control("Replace…");
    submit_path(&mut window, &get_song_path("flac"), "Replace");
    wait_for_row(&mut window, "Sewer, plays tone");
    assert!(
        window.has_text("dB to match") && window.has_text("3 tracks · 1 replaced"),
        "{:?}",
        window.list_accessible_names()
    );

    let decoded = DecodedAudio::from_ogg(&game.read_played_songs()[2]);
    assert_eq!((decoded.rate, decoded.channels[0].len()), (RATE, 16_000));
    assert_near(decoded.measure_level(0, 440.0), 0.2, "left");
    assert_near(decoded.measure_level(1, 660.0), 0.2, "right");

    window.click_control("Original music");
    window.wait_until_idle();
    assert!(game.read_files() == stock);
}

fn get_row_centre(window: &WindowHarness, prefix: &str) -> Pos2 {
    find_row(&window.0, prefix).unwrap().rect().center()
}

fn drag_pointer(window: &mut WindowHarness, from: Pos2, to: Pos2) {
    let build_button_event = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let moves = [from.lerp(to, 0.5), to].map(Event::PointerMoved);
    for event in [
        &[Event::PointerMoved(from), build_button_event(from, true)][..],
        &moves,
        &[build_button_event(to, false)],
    ]
    .concat()
    {
        window.0.input_mut().events.push(event);
        window.0.step();
    }
    window.wait_until_idle();
}

#[test]
fn dropped_album_fills_47_track_game_within_three_clicks() {
    let game = create_hong_kong();
    let stock = game.read_files();
    let mut window = WindowHarness::open(game.sandbox.open_library());
    window.drop_files(&[&write_album(&game)]);
    window.wait_for_text("Added 15 songs");
    window.click_control("Fill from my songs…");
    window.wait_for_text("Combat-Boss, would play Song");
    assert!(game.read_files() == stock);
    window.click_control("Use these songs");
    window.wait_for_text("47 tracks · 44 replaced");
    window.wait_until_idle();
    assert_eq!(game.read_played_songs().iter().filter(|song| !stock[1].starts_with(song)).count(), 44);

    window.press_key(Modifiers::COMMAND, Key::Z);
    window.wait_until_idle();
    assert!(game.read_files() == stock && window.has_text("Use Song A"));
}

#[test]
fn proposal_applies_adjustments_when_confirmed() {
    let game = create_hong_kong();
    let mut window = WindowHarness::open(game.sandbox.open_library());
    window.drop_files(&[&write_album(&game)]);
    window.wait_for_text("Added 15 songs");
    window.click_row("All of Generic");
    window.click_control("Fill from my songs…");
    window.wait_for_text("3 tracks from 2 songs");
    window.click_row("Combat-Generic-WrapUp");
    window.click_control("Use Song A");
    window.click_row("Combat-Generic-Int1");
    window.click_control("Leave as it is");
    window.click_control("Use these songs");
    wait_for_row(&mut window, "Combat-Generic-WrapUp, plays Song A (last 0:01)");
    assert!(
        window.has_text("Combat-Generic-Int1, plays Original") && window.has_text("47 tracks · 2 replaced")
    );
}

#[test]
fn drop_replaces_row_under_pointer_and_song_survives_undo() {
    let game = ShadowrunFixture::new();
    let loud = encode_ogg(RATE, &generate_tone(RATE, 400.0, 0.8, 16_000));
    let mut window = open_window(&game);
    window.click_row("Sewer");
    let position = get_row_centre(&window, "Hub-Exterior");
    window.0.event(Event::PointerMoved(position));
    window.0.run_steps(2);
    window.drop_files(&[&game.sandbox.write_file("loud.bin", &loud)]);
    wait_for_row(&mut window, "Hub-Exterior, plays tone");
    assert!(game.read_played_songs()[2] == SONGS[2]);
    assert_near(DecodedAudio::from_ogg(&game.read_played_songs()[0]).measure_level(0, 400.0), 0.2, "matched");
    window.press_key(Modifiers::COMMAND, Key::Z);
    window.wait_until_idle();
    assert_eq!(game.list_played_indices(), STOCK);
    drop(window);
    assert!(WindowHarness::open(game.sandbox.open_library()).has_text("Use tone"));
}

#[test]
fn drag_assigns_song_to_heading_and_handle_trims_it() {
    let game = ShadowrunFixture::new();
    let mut window = open_window(&game);
    let frames = generate_tone(RATE, 400.0, 0.5, 2 * RATE as usize);
    window.drop_files(&[&game
        .sandbox
        .write_file("Hum.wav", super::tones::encode_wav(RATE, 2, frames.as_flattened()))]);
    window.wait_for_text("Use Hum");
    window.wait_until_idle();
    let card = window.0.get_by_label("Use Hum").rect().center();
    let heading = get_row_centre(&window, "All of Hub");
    drag_pointer(&mut window, card, heading);
    wait_for_row(&mut window, "Hub-Exterior, plays Hum");

    window.click_row("Hub-Exterior");
    let count_frames = || DecodedAudio::from_ogg(&game.read_played_songs()[0]).channels[0].len();
    let [start, end] =
        ["Start of the song", "End of the song"].map(|name| window.0.get_by_label(name).rect().center());
    drag_pointer(&mut window, start, start.lerp(end, 0.25));
    let trimmed_frame_count = count_frames();
    assert!(trimmed_frame_count.abs_diff(48_000) < 200, "{trimmed_frame_count}");
    window.click_control("End of the song");
    window.press_key(Modifiers::NONE, Key::ArrowLeft);
    window.wait_until_idle();
    window.click_control("Crossfade");
    window.click_control("Crossfade 0.5 s");
    window.wait_until_idle();
    assert_eq!(count_frames(), trimmed_frame_count - 3200 - 16_000);

    window.click_control("Silence");
    wait_for_row(&mut window, "Hub-Exterior, plays Silence");
    window.click_control("Original music for the selection");
    window.wait_until_idle();
    assert_eq!(game.list_played_indices(), STOCK);
}

#[test]
fn click_matches_loudness_when_replacement_is_unconverted() {
    let game = ShadowrunFixture::new();
    let loud =
        game.sandbox.write_file("loud.ogg", encode_ogg(RATE, &generate_tone(RATE, 400.0, 0.8, 16_000)));
    game.commit_action(super::fixture::build_replace_file_action(0, &loud));
    let mut window = open_window(&game);
    window.click_row("Hub-Exterior");
    window.click_control("Match loudness");
    window.wait_until_idle();
    assert_near(DecodedAudio::from_ogg(&game.read_played_songs()[0]).measure_level(0, 400.0), 0.2, "matched");
    assert!(!window.has_text("Match loudness"));
}

#[test]
fn drop_matches_songs_by_name_and_click_assigns_rest() {
    let mut game = ShadowrunFixture::new();
    game.config = game.config.with_setting("match_loudness", "0");
    let (sandbox, mut window) = (&game.sandbox, open_window(&game));
    let pack = sandbox.write_zip("pack.zip", &[("Bonus.ogg", &SONGS[5]), ("Hub Exterior.ogg", &SONGS[6])]);
    let unmatched_song =
        pakstack::formats::audio::rewrite_vorbis_headers(&SONGS[4], 1.0, Some("Stray")).unwrap();
    window.drop_files(&[
        &sandbox.write_file("1 sewer.ogg", &SONGS[3]),
        &sandbox.write_file("x.ogg", &unmatched_song),
        &pack,
    ]);
    window.wait_for_text("Use Bonus");
    wait_for_row(&mut window, "Sewer, plays tone");
    for (track, song) in [("Hub-Exterior", "Stray"), ("Combat-Int1", "Bonus")] {
        window.click_row(track);
        window.click_control(&format!("Use {song}"));
        window.wait_until_idle();
    }
    assert!(game.read_played_songs() == [&unmatched_song[..], &SONGS[5], &SONGS[3]]);
}

#[test]
fn import_and_export_round_trip_and_explain_invalid_pack() {
    let game = ShadowrunFixture::new();
    let (sandbox, mut window) = (&game.sandbox, open_window(&game));
    for (name, songs, result) in [
        ("short.resS", SONGS[..2].concat(), "it holds 2 tracks"),
        ("whole.resS", SONGS[3..6].concat(), "Sewer, plays tone"),
    ] {
        window.click_control("Add music");
        window.click_control("Install a pack…");
        submit_path(&mut window, &sandbox.write_file(name, songs), "Install");
        window.wait_for_text(result);
    }
    window.click_row("All of Combat");
    window.press_key(Modifiers::NONE, Key::ArrowDown);
    window.press_key(Modifiers::NONE, Key::Delete);
    for (name, summary) in [("mine.resS", "Exported 3 tracks"), ("x.zip", "Exported 2 tracks")] {
        window.click_control("Export");
        window.click_control("Whole soundtrack…");
        submit_path(&mut window, &sandbox.resolve_path(name), "Export");
        window.wait_for_text(summary);
    }
    assert!(fs::read(sandbox.resolve_path("mine.resS")).unwrap() == get_songs([3, 1, 5]).concat());
    assert!(fs::read(sandbox.resolve_path("x.zip")).unwrap().starts_with(b"PK"));
}

#[test]
fn external_change_is_overwritten_only_on_request() {
    let game = ShadowrunFixture::new();
    game.commit_action(game.build_replace_action(0, 3));
    game.write_files(64, STOCK);
    let mut window = open_window(&game);
    window.wait_for_text("Steam or another patcher");
    assert_eq!(game.list_played_indices(), STOCK);
    window.click_control("Apply again");
    window.wait_until_idle();
    assert_eq!(game.list_played_indices(), [3, 1, 2]);
    assert!(!window.has_text("Steam or another patcher"));
}

#[test]
fn playback_ends_or_reports_error_and_search_still_works() {
    let game = ShadowrunFixture::new();
    pakstack::demo::shadowrun::write_game(
        &game.data,
        0,
        &[("Quiet".into(), encode_ogg(RATE, &[[0.0; 2]; 3000]))],
    )
    .unwrap();
    let mut window = open_window(&game);
    window.click_control("Play Quiet");
    // With a sound device the silence runs out, and without one the editor says so.
    window.wait_for_text("Play the music of Quiet");
    window.type_text("Search 1 track", "loud");
    assert!(window.list_row_names().is_empty());
    window.click_control("Clear the search");
    assert_eq!(window.list_row_names(), ["All of Other", "Quiet, plays Original"]);
}
