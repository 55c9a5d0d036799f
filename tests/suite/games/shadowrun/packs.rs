use std::fs;

use pakstack::Progress;
use pakstack::demo::shadowrun::write_game;
use pakstack::games::shadowrun::{AssignSong, ExportScope, SoundtrackExport};
use pakstack::manager::Action;

use super::fixture::{
    RATE, SONGS, STOCK, ShadowrunFixture, build_enable_action, build_install_action, get_songs,
};
use super::tones::{DecodedAudio, assert_near, get_song_path};
use crate::support::find_winner_name;

#[test]
fn disable_unmasks_lower_pack_below_newest() {
    let game = ShadowrunFixture::new();
    game.commit_action(game.build_ress_install_action("whole.resS", [3, 4, 5]));
    game.commit_action(build_install_action(&game.sandbox.write_zip("one.zip", &[("Sewer.ogg", &SONGS[6])])));
    assert_eq!(game.list_played_indices(), [3, 4, 6]);
    assert_eq!(find_winner_name(&game.open_game().snapshot, "music/hongkong-sewer").unwrap(), "one.zip");
    game.commit_action(build_enable_action("one.zip", false));
    assert_eq!(game.list_played_indices(), [3, 4, 5]);
}

#[test]
fn install_updates_pack_unless_it_has_stock_file_name() {
    let game = ShadowrunFixture::new();
    game.commit_action(game.build_ress_install_action("v1/pack.resS", [3, 4, 5]));
    assert_eq!(
        game.commit_action(game.build_ress_install_action("v2/pack.resS", [6, 4, 5])).summaries,
        ["Updated pack.resS"]
    );
    assert_eq!((game.list_played_indices(), game.open_game().snapshot.game.layers().len()), ([6, 4, 5], 2));
    game.commit_action(game.build_ress_install_action("CalFree/resources.assets.resS", [3, 3, 3]));
    game.commit_action(game.build_ress_install_action("Synth/resources.assets.resS", [4, 4, 4]));
    assert_eq!((game.list_played_indices(), game.open_game().snapshot.game.layers().len()), ([4, 4, 4], 4));
}

#[test]
fn install_gives_same_result_for_directory_and_zip() {
    let flac = fs::read(get_song_path("flac")).unwrap();
    let entries: [(&str, &[u8]); 5] = [
        ("Pack/01 - hub exterior.OGG", &SONGS[3]),
        ("Pack/music/COMBAT_INT1", &flac),
        ("Pack/readme.txt", b"Enjoy"),
        ("Pack/Sewer.txt", b"Not a song"),
        ("__MACOSX/Pack/._Sewer.ogg", b"fork"),
    ];
    let (zipped, loose) = (ShadowrunFixture::new(), ShadowrunFixture::new());
    zipped.commit_action(build_install_action(&zipped.sandbox.write_zip("pack.zip", &entries)));
    for (name, content) in entries {
        loose.sandbox.write_file(format!("pack/{name}"), content);
    }
    assert!(loose.commit_action(build_install_action(&loose.sandbox.resolve_path("pack"))).notes.is_empty());
    let plays = zipped.read_played_songs();
    assert!(plays == loose.read_played_songs() && plays[0] == SONGS[3] && plays[2] == SONGS[2]);
    assert_near(DecodedAudio::from_ogg(&plays[1]).measure_level(0, 440.0), 0.2, "converted");
}

#[test]
fn install_keeps_unmatched_song_for_assignment() {
    let game = ShadowrunFixture::new();
    let stock = game.read_files();
    let download =
        game.sandbox.write_zip("pack.zip", &[("a/Bonus.ogg", &SONGS[3]), ("a/Sewer.ogg", &SONGS[4])]);
    assert!(game.commit_action(build_install_action(&download)).notes[0].contains("a/Bonus.ogg"));
    assert_eq!((game.list_played_indices(), game.list_check_ids()), ([0, 1, 4], vec!["unassigned-song"]));
    let assign =
        |song: &str, track: &str| AssignSong { pack: "pack".into(), song: song.into(), track: track.into() };
    game.commit_intent(assign("Bonus.ogg", "sewer"));
    assert_eq!(game.list_played_indices(), [0, 1, 3]);
    game.commit_intent(assign("Sewer.ogg", "Hub-Exterior"));
    assert_eq!((game.list_played_indices(), game.list_check_ids()), ([4, 1, 3], vec![]));
    game.commit_action(Action::Undo);
    assert_eq!(game.list_played_indices(), [0, 1, 3]);
    game.commit_action(Action::Restore);
    assert!(game.read_files() == stock);
}

#[test]
fn install_finds_ress_in_zip_and_converts_incompatible_streams() {
    let game = ShadowrunFixture::new();
    let ress =
        [&SONGS[3][..], &fs::read(get_song_path("opus")).unwrap(), &fs::read(get_song_path("ogg")).unwrap()]
            .concat();
    game.commit_action(build_install_action(
        &game.sandbox.write_zip("mod.zip", &[("readme.txt", &b"Hi"[..]), ("Data/music.bin", &ress)]),
    ));
    let plays = game.read_played_songs();
    assert!(plays[0] == SONGS[3]);
    assert_eq!([1, 2].map(|track| DecodedAudio::from_ogg(&plays[track]).rate), [RATE; 2]);
}

#[test]
fn install_refuses_invalid_pack_without_side_effects() {
    let game = ShadowrunFixture::new();
    let (sandbox, whole) = (&game.sandbox, get_songs([3, 4, 5]).concat());
    for (download, cause) in [
        (sandbox.write_file("short.resS", SONGS[3..5].concat()), "it holds 2 tracks, but Hong Kong has 3"),
        (sandbox.write_file("one.resS", &SONGS[3]), "it holds 1 track,"),
        (sandbox.write_file("cut.resS", &whole[..whole.len() - 1]), "stream 3 is cut short"),
        (sandbox.write_file("empty.resS", ""), "not a soundtrack"),
        (sandbox.write_file("page.zip", "<html>"), "web page"),
        (sandbox.write_file("stray.ogg", &SONGS[3]), "not named after a track"),
        (
            sandbox.write_zip("cut.zip", &[("Sewer.ogg", &SONGS[3][..3000])]),
            "Sewer.ogg: this song is cut short",
        ),
        (sandbox.write_zip("skin.pk3", &[("models/gun.md3", "IDP3")]), "another game"),
    ] {
        let message = game.get_refusal_message(build_install_action(&download));
        assert!(message.contains(cause) && message.contains(download.to_str().unwrap()), "{message}");
    }
    let download = sandbox.write_zip("two.zip", &[("a.resS", &whole), ("b.resS", &whole)]);
    sandbox.add_game(&game.config);
    let message = sandbox.expect_failure(&["install", download.to_str().unwrap()]);
    assert!(message.contains("a.resS, b.resS") && message.contains(download.to_str().unwrap()), "{message}");
    assert_eq!(game.open_game().snapshot.game.layers().len(), 1);
}

#[test]
fn install_maps_47_streams_when_game_has_extra_tracks() {
    let game = ShadowrunFixture::new();
    let stock = include_str!("../../../../assets/shadowrun/hong-kong.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    let mut names: Vec<&str> = stock.map(|line| line.split_whitespace().last().unwrap()).collect();
    names.insert(5, "Berlin-Haven");
    names.push("Seattle-Bar07");
    let tracks: Vec<_> = names.iter().map(|name| (name.to_string(), SONGS[0].clone())).collect();
    write_game(&game.data, 0, &tracks).unwrap();

    let mut pack: Vec<_> = (0..47).map(|stream| SONGS[1 + stream % 8].clone()).collect();
    game.commit_action(build_install_action(&game.sandbox.write_file("calfree.resS", pack.concat())));
    pack.insert(5, SONGS[0].clone());
    pack.push(SONGS[0].clone());
    assert!(game.read_played_songs() == pack);
}

#[test]
fn export_round_trips_in_every_format() {
    let game = ShadowrunFixture::new();
    let export = |name: &str| {
        let to = game.sandbox.resolve_path(name);
        SoundtrackExport::new(&game.open_game().snapshot, &ExportScope::Playing, &to)
            .and_then(|export| export.write(&Progress::default()))
            .map(|()| to.clone())
    };
    assert!(export("none.zip").unwrap_err().to_string().contains("No track is replaced"));
    game.commit_action(game.build_replace_action(2, 3));
    game.commit_action(game.build_replace_action(0, 4));
    for name in ["out/pack.resS", "pack.ZIP", "pack"] {
        let other = ShadowrunFixture::new();
        other.commit_action(build_install_action(&export(name).unwrap()));
        assert_eq!(other.list_played_indices(), [4, 1, 3], "{name}");
        assert!(export(name).unwrap_err().to_string().contains("already exists"));
    }
    assert!(fs::read(game.sandbox.resolve_path("out/pack.resS")).unwrap() == get_songs([4, 1, 3]).concat());
    assert_eq!(game.sandbox.list_file_names("pack"), ["HongKong-Hub-Exterior.ogg", "HongKong-Sewer.ogg"]);
}

#[test]
fn scan_loads_other_packs_when_one_is_damaged() {
    let game = ShadowrunFixture::new();
    game.commit_action(game.build_ress_install_action("pack.resS", [3, 4, 5]));
    fs::write(game.data.join(".pakstack/mods/pack.resS/0"), "").unwrap();
    assert!(game.list_check_ids().contains(&"faulty-mod"));
    game.commit_action(Action::Sync);
    assert_eq!(game.list_played_indices(), STOCK);
    game.commit_action(game.build_replace_action(0, 6));
    assert_eq!(game.list_played_indices(), [6, 1, 2]);
}
