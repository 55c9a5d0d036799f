use std::path::PathBuf;

use pakstack::games::shadowrun::KIND;
use pakstack::model::{Host, OperatingSystem};

use crate::support::Sandbox;

fn detect_games(sandbox: &Sandbox, os: OperatingSystem) -> Vec<(String, PathBuf)> {
    let games = (KIND.detect)(&Host::from_root(os, &sandbox.resolve_path("")));
    let mut games: Vec<_> =
        games.iter().map(|game| (game.name.clone(), game.get_directory().unwrap().into())).collect();
    games.sort();
    games
}

#[test]
fn detect_finds_layout_of_each_store_and_system() {
    let (returns, dragonfall, hong_kong) =
        ("Shadowrun Returns", "Shadowrun: Dragonfall", "Shadowrun: Hong Kong");
    let cases = [
        (
            OperatingSystem::Linux,
            "home/.local/share/Steam/steamapps/common/Shadowrun Returns",
            "Shadowrun_Data",
            returns,
        ),
        (
            OperatingSystem::Linux,
            "run/media/deck/SD/steamapps/common/Shadowrun Hong Kong",
            "SRHK_Data",
            hong_kong,
        ),
        (
            OperatingSystem::Linux,
            "home/GOG Games/Shadowrun Dragonfall Director's Cut",
            "game/Dragonfall_Data",
            dragonfall,
        ),
        (
            OperatingSystem::Linux,
            "home/.wine64/drive_c/GOG Games/Shadowrun Hong Kong",
            "SRHK_Data",
            hong_kong,
        ),
        (
            OperatingSystem::Windows,
            "Program Files (x86)/GOG Galaxy/Games/Shadowrun Returns",
            "Shadowrun_Data",
            returns,
        ),
        (
            OperatingSystem::MacOs,
            "Applications/Shadowrun Hong Kong.app",
            "Contents/Resources/game/SRHK.app/Contents/Data",
            hong_kong,
        ),
        (
            OperatingSystem::MacOs,
            "home/Library/Application Support/Steam/steamapps/common/Shadowrun Hong Kong",
            "SRHK.app/Contents/Data",
            hong_kong,
        ),
    ];
    for (os, directory, data, name) in cases {
        let sandbox = Sandbox::new();
        let assets = sandbox.write_file(format!("{directory}/{data}/resources.assets"), "");
        sandbox.write_file(
            sandbox
                .resolve_path(directory)
                .with_file_name("Another Game")
                .join("Other_Data/resources.assets"),
            "",
        );
        assert_eq!(detect_games(&sandbox, os), [(name.into(), sandbox.resolve_path(directory))]);
        for chosen in assets.ancestors().take(2) {
            assert_eq!((KIND.recognize)(chosen, &Host::new_empty()).unwrap().name, name);
        }
    }
}

#[test]
fn detect_searches_second_steam_library_when_first_has_stale_manifest() {
    let sandbox = Sandbox::new();
    let (steam, library) = (sandbox.resolve_path("home/.local/share/Steam"), sandbox.resolve_path("disk2"));
    let libraries =
        format!(r#""libraryfolders" {{ "0" {{ "path" {steam:?} }} "1" {{ "path" {library:?} }} }}"#);
    sandbox.write_file(steam.join("steamapps/libraryfolders.vdf"), libraries);
    for library in [&steam, &library] {
        let manifest = r#""AppState" { "appid" "346940" "installdir" "HK" }"#;
        sandbox.write_file(library.join("steamapps/appmanifest_346940.acf"), manifest);
    }
    sandbox.write_file("disk2/steamapps/common/HK/SRHK_Data/resources.assets", "");
    assert_eq!(
        detect_games(&sandbox, OperatingSystem::Linux),
        [("Shadowrun: Hong Kong".into(), library.join("steamapps/common/HK"))]
    );
}
