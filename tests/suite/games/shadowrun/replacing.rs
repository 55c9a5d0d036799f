use std::fs::{self, File};

use pakstack::demo::shadowrun::write_game;
use pakstack::formats::unity::{StreamPointer, write_assets};
use pakstack::games::shadowrun::{MatchLoudness, RestoreOriginalMusic, UseOriginalSongs, format_track_key};
use pakstack::intents::RevertKeys;
use pakstack::manager::Action;

use super::fixture::{
    RATE, SONGS, STOCK, ShadowrunFixture, TRACKS, build_enable_action, build_replace_file_action, get_songs,
};
use super::tones::{DecodedAudio, assert_near, encode_ogg, generate_tone, get_song_path};

#[test]
fn replace_appends_compatible_ogg_and_rewrites_only_pointer() {
    let game = ShadowrunFixture::new();
    let [assets, ress] = game.read_files();
    game.commit_action(game.build_replace_action(1, 5));
    let [new_assets, new_ress] = game.read_files();
    assert_eq!(game.list_played_indices(), [0, 5, 2]);
    assert!(new_ress == [&ress[..], &SONGS[5]].concat());
    let changed: Vec<_> = (0..assets.len()).filter(|&index| assets[index] != new_assets[index]).collect();
    assert!(assets.len() == new_assets.len() && changed[changed.len() - 1] - changed[0] < 8);

    game.commit_intent(RevertKeys(vec![format_track_key(TRACKS[1])]));
    assert!(game.read_files() == [assets, ress]);
    game.commit_action(Action::Undo);
    assert_eq!((game.list_played_indices(), game.list_check_ids()), ([0, 5, 2], vec![]));
}

#[test]
fn replace_matches_rate_and_loudness_unless_disabled() {
    for (setting, level) in [("1", 0.2), ("0", 0.4)] {
        let mut game = ShadowrunFixture::new();
        game.config = game.config.with_setting("match_loudness", setting);
        game.commit_action(build_replace_file_action(0, &get_song_path("m4a")));
        let decoded = DecodedAudio::from_ogg(&game.read_played_songs()[0]);
        assert_eq!((decoded.rate, decoded.channels[0].len()), (RATE, 16_000));
        assert_near(decoded.measure_level(1, 660.0), level, "level");
    }
}

#[test]
fn replace_matches_loudness_of_compatible_ogg_only_on_request() {
    let game = ShadowrunFixture::new();
    let loud = encode_ogg(RATE, &generate_tone(RATE, 400.0, 0.8, 16_000));
    game.commit_action(build_replace_file_action(0, &game.sandbox.write_file("loud.ogg", &loud)));
    assert!(game.read_played_songs()[0] == loud);
    game.commit_intent(MatchLoudness { track: "hub exterior".into() });
    assert_near(DecodedAudio::from_ogg(&game.read_played_songs()[0]).measure_level(0, 400.0), 0.2, "level");
    assert!(game.commit_intent(MatchLoudness { track: TRACKS[0].into() }).summaries.is_empty());
}

#[test]
fn enable_only_rewrites_pointers_and_restore_is_exact() {
    let game = ShadowrunFixture::new();
    let stock = game.read_files();
    game.commit_action(game.build_ress_install_action("pack.resS", [3, 1, 4]));
    let [_, with_pack] = game.read_files();
    assert!(
        with_pack == [&stock[1][..], &SONGS[3], &SONGS[4]].concat(),
        "an unchanged track is not appended"
    );
    for (enabled, plays) in [(false, STOCK), (true, [3, 1, 4]), (false, STOCK)] {
        game.commit_action(build_enable_action("pack", enabled));
        assert_eq!(game.list_played_indices(), plays);
        assert!(game.read_files()[1] == with_pack);
    }
    assert_eq!(game.list_check_ids(), ["spare-music"]);
    game.commit_action(Action::Restore);
    assert!(game.read_files() == stock);
    assert_eq!(game.sandbox.list_file_names("game/SRHK_Data"), ["resources.assets", "resources.assets.resS"]);
}

#[test]
fn revert_restores_original_tracks_and_keeps_packs() {
    let game = ShadowrunFixture::new();
    let stock = game.read_files();
    game.commit_action(game.build_ress_install_action("pack.resS", [3, 4, 5]));
    game.commit_action(game.build_replace_action(0, 6));
    game.commit_intent(UseOriginalSongs(vec![TRACKS[0].into()]));
    assert_eq!(game.list_played_indices(), [0, 4, 5]);
    game.commit_intent(RestoreOriginalMusic);
    assert!(game.read_files() == stock);
    game.commit_action(build_enable_action("pack", true));
    assert_eq!(game.list_played_indices(), [3, 4, 5]);
}

#[test]
fn compaction_drops_disabled_songs_above_size_limit() {
    let mut game = ShadowrunFixture::new();
    game.commit_action(game.build_replace_action(0, 3));
    game.commit_action(game.build_replace_action(2, 4));
    game.commit_action(game.build_replace_action(0, 5));
    assert!(game.read_files()[1] == [0, 1, 2, 3, 4, 5].map(|song| SONGS[song].clone()).concat());
    game.config = game.config.with_setting("spare_mb", "0");
    game.commit_action(game.build_replace_action(0, 6));
    assert_eq!(game.list_played_indices(), [6, 1, 4]);
    assert!(game.read_files()[1] == [0, 1, 2, 6, 4].map(|song| SONGS[song].clone()).concat());
}

#[test]
fn replace_refuses_invalid_song_before_writing() {
    let game = ShadowrunFixture::new();
    let whole = &SONGS[3];
    for (content, cause) in [
        (whole[..whole.len() - 9].to_vec(), "cut short"),
        (get_songs(STOCK).concat(), "Install it as a pack"),
        (b"not music".to_vec(), "not a song"),
    ] {
        let message = game
            .get_refusal_message(build_replace_file_action(0, &game.sandbox.write_file("bad.ogg", content)));
        assert!(message.contains("bad.ogg") && message.contains(cause), "{message}");
    }
}

#[test]
fn replace_refuses_locked_file_before_writing() {
    let game = ShadowrunFixture::new();
    for path in [&game.assets, &game.ress] {
        let provider = File::open(path).unwrap();
        provider.lock_shared().unwrap();
        let message = game.get_refusal_message(game.build_replace_action(0, 3));
        assert!(message.contains(path.to_str().unwrap()) && message.contains("Close the game"), "{message}");
        provider.unlock().unwrap();
    }
    assert!(game.open_game().snapshot.get_profile().replacements.is_empty());
}

#[test]
#[cfg_attr(not(unix), ignore = "needs sparse files")]
fn replace_refuses_offset_above_32_bits_before_writing() {
    let game = ShadowrunFixture::new();
    let (assets, len) = (fs::read(&game.assets).unwrap(), u64::from(u32::MAX) - 100);
    File::options().write(true).open(&game.ress).unwrap().set_len(len).unwrap();
    let message = game
        .open_game()
        .commit_action(game.build_replace_action(0, 3), &Default::default())
        .unwrap_err()
        .to_string();
    assert!(message.contains("32-bit"), "{message}");
    assert!(game.ress.metadata().unwrap().len() == len && fs::read(&game.assets).unwrap() == assets);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs sparse files")]
fn scan_finds_records_beyond_two_gigabytes() {
    let game = ShadowrunFixture::new();
    game.write_files(2_002_700_000, STOCK);
    game.commit_action(game.build_replace_action(2, 3));
    assert!(game.open_game().snapshot.game.find_external_change().is_none());
    assert!(fs::read(&game.ress).unwrap().ends_with(&SONGS[3]));
}

#[test]
fn scan_reads_version_1_manifest_and_pack() {
    const RECEIPT: &str = r#"(version: 1, content: (
        tracks: {"Hub": (found: (at: (size: 5849, offset: 0), seal: 4103475074), playing: (size: 5849, offset: 5849))},
        appended: [(song: (at: (size: 5849, offset: 5849), seal: 4103475074), crc: 1932766171)],
    ))"#;
    const PACK: &str = r#"(version: 1, content: (
        name: "old.zip",
        songs: {"Hub": (file: 1, offset: 0, size: 5849, crc: 1932766171, source: Some("hub.ogg"), note: None)},
        unassigned: {0: "bonus.mp3"},
    ))"#;
    let (game, tone) = (ShadowrunFixture::new(), fs::read(get_song_path("ogg")).unwrap());
    write_game(&game.data, 0, &[("Hub".into(), tone.clone())]).unwrap();
    let stock = game.read_files();
    let moved_on = StreamPointer { size: 5849, offset: 5849 };
    write_assets(&mut File::create(&game.assets).unwrap(), 0, &[("Hub", moved_on)]).unwrap();
    fs::write(&game.ress, tone.repeat(2)).unwrap();
    for (name, content) in [
        ("soundtrack.ron", RECEIPT.as_bytes()),
        ("mods/old.zip/pack.ron", PACK.as_bytes()),
        ("mods/old.zip/1", &tone),
    ] {
        game.sandbox.write_file(game.data.join(".pakstack").join(name), content);
    }
    game.commit_action(build_enable_action("old.zip", true));
    assert!(game.list_check_ids().contains(&"unassigned-song"));
    game.commit_intent(RestoreOriginalMusic);
    assert!(game.read_files() == stock);
}
