//! My songs, and the edits of its songs, through the command line. libvorbis decodes the results.

use std::fs;

use serde_json::Value;

use super::fixture::{RATE, SONGS, STOCK, ShadowrunFixture};
use super::tones::{DecodedAudio, assert_near, encode_wav, generate_tone, get_song_path};

fn create_registered_game() -> ShadowrunFixture {
    let game = ShadowrunFixture::new();
    game.sandbox.add_game(&game.config);
    game
}

fn list_songs(game: &ShadowrunFixture) -> Vec<Value> {
    game.sandbox.run_json_command(&["soundtrack", "songs"]).as_array().unwrap().clone()
}

fn list_titles(game: &ShadowrunFixture) -> Vec<String> {
    list_songs(game).iter().map(|song| song["title"].as_str().unwrap().into()).collect()
}

fn decode_track(game: &ShadowrunFixture, track_index: usize) -> DecodedAudio {
    DecodedAudio::from_ogg(&game.read_played_songs()[track_index])
}

/// Adds "Steps": one second each of silence, 400, 500 and 600 Hz, and silence, at another rate than the game's.
fn add_steps_song(game: &ShadowrunFixture) {
    let frames =
        [0.0, 400.0, 500.0, 600.0, 0.0].map(|frequency| generate_tone(16_000, frequency, 0.2, 16_000));
    game.sandbox.write_file("Steps.wav", encode_wav(16_000, 2, frames.concat().as_flattened()));
    game.sandbox.expect_success(&["soundtrack", "add", "Steps.wav"]);
}

#[test]
fn add_reads_tags_and_skips_bad_song_when_archive_has_several() {
    let game = create_registered_game();
    let tagged = fs::read(get_song_path("mp3").with_file_name("tagged.mp3")).unwrap();
    let flac = fs::read(get_song_path("flac")).unwrap();
    let entries: [(&str, &[u8]); 5] = [
        ("Album/01 - a.mp3", &tagged),
        ("Album/02 - Rain on Chrome.flac", &flac),
        ("Album/03 - Copy.flac", &flac),
        ("Album/04 - Cut.ogg", &SONGS[3][..3000]),
        ("Album/notes.txt", b"Enjoy"),
    ];
    game.sandbox.write_zip("album.zip", &entries);
    game.sandbox.expect_success(&["--dry-run", "soundtrack", "add", "album.zip"]);
    assert!(list_songs(&game).is_empty());
    let report = game.sandbox.run_json_command(&["soundtrack", "add", "album.zip"]);
    assert_eq!(report["done"][0], "Added 2 songs to My songs");
    assert!(
        report["notes"][0].as_str().unwrap().contains("04 - Cut.ogg: this song is cut short"),
        "{report}"
    );
    assert_eq!(list_titles(&game), ["Rain on Chrome", "Noodle Bar"]);
    let song = &list_songs(&game)[1];
    assert_eq!([&song["artist"], &song["from"]], ["Zoë", "Night City"]);
    assert_eq!(song["has_cover"], true);
    assert_eq!(
        game.sandbox.run_json_command(&["soundtrack", "add", "album.zip"])["done"],
        serde_json::json!([])
    );
}

#[test]
fn add_prefers_id3v2_and_reads_wav_info() {
    let game = create_registered_game();
    let mut id3v1 = b"TAGA longer title in ID3v1".to_vec();
    id3v1.resize(128, 0);
    let tagged = fs::read(get_song_path("mp3").with_file_name("tagged.mp3")).unwrap();
    game.sandbox.write_file("a.mp3", [tagged, id3v1].concat());
    let info = b"LIST\x12\0\0\0INFOINAM\x05\0\0\0Rain\0\0";
    game.sandbox.write_file("b.wav", [&encode_wav(8000, 1, &[0.5; 800])[..], info].concat());
    game.sandbox.expect_success(&["soundtrack", "add", "a.mp3", "b.wav"]);
    assert_eq!(list_titles(&game), ["Rain", "Noodle Bar"]);
}

#[test]
fn add_splits_ress_of_any_track_count() {
    let game = create_registered_game();
    game.sandbox.write_file("five.resS", SONGS[3..8].concat());
    game.sandbox.expect_success(&["soundtrack", "add", "five.resS"]);
    assert_eq!(list_songs(&game).len(), 5);
    game.sandbox.expect_success(&["soundtrack", "set", "five 02", "sewer", "--match-loudness", "false"]);
    assert_eq!(game.list_played_indices(), [0, 1, 4]);
}

#[test]
fn library_survives_undo_of_assignment_and_restore() {
    let game = create_registered_game();
    let stock = game.read_files();
    add_steps_song(&game);
    for command in ["undo", "restore"] {
        game.sandbox.expect_success(&["soundtrack", "set", "steps", "combat", "sewer"]);
        game.sandbox.expect_success(&[command]);
        assert!(game.read_files() == stock);
        assert_eq!(list_titles(&game), ["Steps"], "{command}");
    }
    game.sandbox.expect_success(&["soundtrack", "remove", "Steps"]);
    assert!(list_songs(&game).is_empty());
    game.sandbox.expect_success(&["undo"]);
    assert_eq!(list_titles(&game), ["Steps"]);
}

#[test]
fn set_cuts_at_exact_trim_points() {
    let game = create_registered_game();
    add_steps_song(&game);
    game.sandbox.expect_success(&["soundtrack", "set", "Steps", "sewer", "--start", "2", "--end", "0:03"]);
    let decoded = decode_track(&game, 2);
    assert_eq!(decoded.channels[0].len(), RATE as usize);
    assert_near(decoded.measure_level(0, 500.0), 0.2, "the tone between the trim points, in phase");
    for (arguments, cause) in [
        (["--start", "5"], "earlier start"),
        (["--end", "9"], "only 0:05 long"),
        (["--crossfade", "3"], "at most 2.5 s"),
    ] {
        let message =
            game.sandbox.expect_failure(&[&["soundtrack", "set", "Steps", "sewer"], &arguments[..]].concat());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn set_loops_without_click_when_cut_falls_on_opposite_peaks() {
    let game = create_registered_game();
    game.sandbox.write_file(
        "Hum.wav",
        encode_wav(44_100, 2, generate_tone(44_100, 50.0, 0.5, 132_300).as_flattened()),
    );
    for (crossfade, frame_count) in [("0", 64_320), ("0.505", 48_160)] {
        let edit =
            ["--start", "0.505", "--end", "2.515", "--crossfade", crossfade, "--match-loudness", "false"];
        game.sandbox.expect_success(&[&["soundtrack", "set", "Hum.wav", "sewer"], &edit[..]].concat());
        let samples = &decode_track(&game, 2).channels[0];
        assert_eq!(samples.len(), frame_count);
        // The tone itself changes by up to 0.005 per sample, and a plain cut would jump by 1.
        let looped = samples.repeat(2);
        let max_step = looped.array_windows().map(|[a, b]| (a - b).abs()).fold(0.0, f32::max);
        assert!(max_step < 0.02, "crossfade {crossfade}: {max_step}");
    }
}

#[test]
fn edit_renders_from_source_so_that_reverting_is_lossless() {
    let game = create_registered_game();
    add_steps_song(&game);
    game.sandbox.expect_success(&["soundtrack", "set", "Steps", "hub", "sewer"]);
    let unedited_songs = game.read_played_songs();
    game.sandbox.expect_success(&["soundtrack", "edit", "Steps", "--trim-silence", "--volume", "-6"]);
    game.sandbox.expect_success(&["soundtrack", "set", "Steps", "combat"]);
    for track_index in 0..3 {
        let decoded = decode_track(&game, track_index);
        assert!(decoded.channels[0].len().abs_diff(3 * RATE as usize) < 64, "{}", decoded.channels[0].len());
        assert_near(decoded.measure_peak(), 0.1, "6 dB below the original");
    }
    game.sandbox.expect_success(&[
        "soundtrack",
        "edit",
        "Steps",
        "--start",
        "0",
        "--end",
        "5",
        "--volume",
        "0",
    ]);
    let samples = &decode_track(&game, 2).channels[0];
    let unedited_samples = &DecodedAudio::from_ogg(&unedited_songs[2]).channels[0];
    let gain = samples[48_020] / unedited_samples[48_020];
    assert!((0.9..1.1).contains(&gain) && samples.len() == unedited_samples.len(), "{gain}");
    assert!(samples.iter().zip(unedited_samples).all(|(a, b)| (a - gain * b).abs() < 1e-4));
}

#[test]
fn assignment_is_heard_when_track_was_replaced_or_reverted() {
    let game = create_registered_game();
    let entries = [("Sewer.ogg", &SONGS[3]), ("Bonus.ogg", &SONGS[4]), ("Extra.ogg", &SONGS[5])];
    game.sandbox.write_zip("pack.zip", &entries);
    game.sandbox.expect_success(&["install", "pack.zip"]);
    game.commit_action(game.build_replace_action(0, 6));
    game.sandbox.expect_success(&["soundtrack", "original", "sewer"]);
    game.sandbox.expect_success(&["soundtrack", "assign", "pack.zip", "Bonus.ogg", "sewer"]);
    game.sandbox.expect_success(&["soundtrack", "assign", "pack.zip", "Extra.ogg", "hub exterior"]);
    assert_eq!(game.list_played_indices(), [5, 1, 4]);

    game.sandbox.expect_success(&["soundtrack", "original", "sewer", "hub"]);
    assert_eq!(game.list_played_indices(), STOCK);
    game.sandbox.expect_success(&["soundtrack", "silence", "sewer", "combat"]);
    assert_eq!([1, 2].map(|track_index| decode_track(&game, track_index).measure_peak()), [0.0; 2]);
    assert!(game.list_check_ids().iter().all(|id| !id.ends_with("-track")));
}

#[test]
fn export_writes_originals_and_single_tracks_as_named_oggs() {
    let game = create_registered_game();
    game.commit_action(game.build_replace_action(2, 3));
    game.sandbox.expect_success(&["soundtrack", "export", "--originals", "--to", "all"]);
    game.sandbox.expect_success(&["soundtrack", "export", "sewer", "--to", "one.ogg"]);
    game.sandbox.expect_success(&["extract", "music/HongKong-Sewer", "--to", "extracted"]);
    assert_eq!(game.sandbox.list_file_names("all").len(), 3);
    for (path, song) in
        [("all/HongKong-Sewer.ogg", 2), ("one.ogg", 3), ("extracted/music/HongKong-Sewer.ogg", 3)]
    {
        assert!(fs::read(game.sandbox.resolve_path(path)).unwrap() == SONGS[song], "{path}");
    }
}

#[test]
fn export_keeps_titles_when_pack_is_installed_elsewhere() {
    let game = create_registered_game();
    add_steps_song(&game);
    game.sandbox.expect_success(&["soundtrack", "set", "Steps", "sewer"]);
    // This Ogg has no tags, and the rate of the other game's first track.
    let untagged = fs::read(get_song_path("ogg")).unwrap();
    let tracks = [("Hub".to_owned(), untagged.clone()), ("Sewer".to_owned(), SONGS[2].clone())];
    pakstack::demo::shadowrun::write_game(
        &game.data,
        0,
        &[tracks[0].clone(), ("HongKong-Sewer".into(), SONGS[2].clone())],
    )
    .unwrap();
    game.sandbox.write_file("07 - Dead Drop.ogg", untagged);
    game.sandbox.expect_success(&["replace", "Hub", "07 - Dead Drop.ogg"]);
    for name in ["mine.zip", "mine.resS"] {
        game.sandbox.expect_success(&["soundtrack", "export", "--to", name]);
        let other = create_registered_game();
        pakstack::demo::shadowrun::write_game(&other.data, 0, &tracks).unwrap();
        other.sandbox.expect_success(&["install", game.sandbox.resolve_path(name).to_str().unwrap()]);
        let listing = other.sandbox.run_json_command(&["soundtrack"]);
        assert_eq!([0, 1].map(|index| &listing["tracks"][index]["title"]), ["Dead Drop", "Steps"], "{name}");
    }
}

#[test]
fn loudness_flag_comes_from_note_only_when_details_are_missing() {
    let game = create_registered_game();
    game.sandbox.expect_success(&["replace", "sewer", get_song_path("flac").to_str().unwrap()]);
    let state_path = game.data.join(".pakstack/state.ron");
    let state = fs::read_to_string(&state_path).unwrap();
    // Renaming the field makes the parser ignore it, as if version 0.1.0 had written the replacement.
    let legacy_state = state.replace("song: Some", "ignored: Some");
    for (text, expected) in [
        (state.replace(" to match", ""), true),
        (legacy_state.replace(" to match", ""), false),
        (legacy_state, true),
    ] {
        fs::write(&state_path, text).unwrap();
        let track = &game.sandbox.run_json_command(&["soundtrack"])["tracks"][2];
        assert_eq!((&track["song"], &track["loudness_matched"]), (&"tone.flac".into(), &expected.into()));
    }
}
