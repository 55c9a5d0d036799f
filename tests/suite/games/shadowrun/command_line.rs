use std::fs;

use super::fixture::{SONGS, STOCK, ShadowrunFixture, get_songs};
use super::tones::get_song_path;

fn create_registered_game() -> ShadowrunFixture {
    let game = ShadowrunFixture::new();
    game.sandbox.expect_success(&["games", "add", "shadowrun", "game", "--name", "hk"]);
    game
}

#[test]
fn commands_replace_list_export_and_revert_track() {
    let game = create_registered_game();
    let (sandbox, stock) = (&game.sandbox, game.read_files());
    let (key, mp3) = ("music/HongKong-Sewer", get_song_path("mp3"));
    sandbox.expect_success(&["--dry-run", "replace", key, mp3.to_str().unwrap()]);
    assert!(game.read_files() == stock);
    sandbox.expect_success(&["replace", key, mp3.to_str().unwrap()]);
    assert!(sandbox.run_command(&["cat", key]).stdout == game.read_played_songs()[2]);

    let row = &sandbox.run_json_command(&["soundtrack"])["tracks"][2];
    assert_eq!([&row["key"], &row["plays"], &row["song"]], [key, "My changes", "tone.mp3"]);
    assert_eq!(row["seconds"], 0.5);
    assert!(row["note"].as_str().unwrap().starts_with("turned down 5."), "{row}");

    assert_eq!(
        sandbox.expect_success(&["soundtrack", "export", "--to", "mine.resS"]),
        "Exported 3 tracks to mine.resS\n"
    );
    assert!(fs::read(sandbox.resolve_path("mine.resS")).unwrap() == game.read_played_songs().concat());
    sandbox.expect_success(&["revert", key]);
    assert!(game.read_files() == stock);
}

#[test]
fn restore_is_exact_when_settings_are_deleted() {
    let game = create_registered_game();
    let stock = game.read_files();
    game.commit_action(game.build_ress_install_action("pack.resS", [3, 4, 5]));
    game.commit_action(game.build_replace_action(0, 6));
    fs::remove_dir_all(game.sandbox.resolve_path("settings")).unwrap();
    game.sandbox.expect_success(&["games", "add", "shadowrun", "game", "--name", "again"]);
    game.sandbox.expect_success(&["restore"]);
    assert!(game.read_files() == stock);
}

#[test]
fn status_reports_external_change_without_overwriting() {
    let game = create_registered_game();
    game.sandbox.write_file("song.ogg", &SONGS[3]);
    game.sandbox.expect_success(&["replace", "music/HongKong-Sewer", "song.ogg"]);
    game.write_files(64, STOCK);
    let warning = String::from_utf8(game.sandbox.run_command(&["status"]).stderr).unwrap();
    assert!(warning.contains("Steam or another patcher") && warning.contains("pakstack sync"), "{warning}");
    assert!(game.read_played_songs() == get_songs(STOCK));
    for (command, numbers) in [("sync", [0, 1, 3]), ("restore", [0, 1, 2])] {
        game.write_files(64, STOCK);
        let message = String::from_utf8(game.sandbox.run_command(&[command]).stderr).unwrap();
        assert!(
            message.contains("Steam or another patcher") && !message.contains("pakstack sync"),
            "{message}"
        );
        assert_eq!(game.list_played_indices(), numbers);
    }
}

#[test]
fn add_game_refuses_newer_unity_version() {
    let game = create_registered_game();
    let header = [&[0, 0, 17, 0, 0].map(u32::to_be_bytes).concat()[..], b"2017.4.1f1\0"].concat();
    fs::write(&game.assets, header).unwrap();
    assert!(game.sandbox.expect_failure(&["status"]).contains("Unity 2017.4.1f1"));
}

#[test]
#[cfg(unix)]
fn launch_starts_executable_beside_data_directory() {
    use std::os::unix::fs::PermissionsExt;
    let game = create_registered_game();
    let program = game.sandbox.write_file("game/SRHK", "");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let command = game.sandbox.expect_success(&["--dry-run", "launch"]);
    assert!(command.contains(program.to_str().unwrap()), "{command}");
}

#[test]
fn track_lookup_accepts_short_name() {
    let game = create_registered_game();
    game.sandbox.write_file("song.ogg", &SONGS[3]);
    game.sandbox.expect_success(&["replace", "sewer", "song.ogg"]);
    assert_eq!(game.list_played_indices(), [0, 1, 3]);
    assert!(game.sandbox.run_command(&["cat", "HongKong-Sewer"]).stdout == SONGS[3]);
    game.sandbox.expect_failure(&["replace", "music/HongKong-Combat-Int2", "song.ogg"]);
    game.sandbox.expect_success(&["revert", "music/Sewer"]);
    assert_eq!(game.list_played_indices(), STOCK);
}
