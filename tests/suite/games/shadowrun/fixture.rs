//! A small game, read back the way Shadow-Tune reads it, without any of the product's code.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pakstack::Progress;
use pakstack::analysis::run_health_checks;
use pakstack::demo::shadowrun::write_game;
use pakstack::games::shadowrun::{ASSETS_FILE_NAME, KIND, RESS_FILE_NAME, format_track_key};
use pakstack::intents::{ReplaceKeys, SetEnabled};
use pakstack::manager::{Action, CommitReport, OpenGame};
use pakstack::model::{CheckDepth, GameConfig, GameSnapshot, Intent};
use pakstack::resolver::ModId;
use pakstack::state::ChangeBuilder;

use super::tones::{encode_ogg, generate_tone};
use super::unity::find_clips_by_pattern;
use crate::support::{Sandbox, commit_action, commit_intent, open_game};

pub const TRACKS: [&str; 3] = ["HongKong-Hub-Exterior", "HongKong-Combat-Int1", "HongKong-Sewer"];
pub const RATE: u32 = 32_000;

/// Songs that fit the game, each different, at a fifth of full scale.
pub static SONGS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    (0..9)
        .map(|song| {
            encode_ogg(RATE, &generate_tone(RATE, 400.0 + 40.0 * song as f32, 0.2, 14_000 + 700 * song))
        })
        .collect()
});

pub fn get_songs(numbers: [usize; 3]) -> Vec<Vec<u8>> {
    numbers.map(|number| SONGS[number].clone()).into()
}

pub const STOCK: [usize; 3] = [0, 1, 2];

pub struct ShadowrunFixture {
    pub sandbox: Sandbox,
    pub config: GameConfig,
    pub data: PathBuf,
    pub assets: PathBuf,
    pub ress: PathBuf,
}

impl ShadowrunFixture {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        let data = sandbox.resolve_path("game/SRHK_Data");
        let config = GameConfig::new(&KIND, "Hong Kong").with_root("game", sandbox.resolve_path("game"));
        let fixture = Self {
            sandbox,
            config,
            assets: data.join(ASSETS_FILE_NAME),
            ress: data.join(RESS_FILE_NAME),
            data,
        };
        fixture.write_files(64, STOCK);
        fixture
    }

    /// Rewrites both files, as Steam does.
    pub fn write_files(&self, filler: u32, numbers: [usize; 3]) {
        let tracks: Vec<_> = TRACKS.map(String::from).into_iter().zip(get_songs(numbers)).collect();
        write_game(&self.data, filler, &tracks).unwrap();
    }

    pub fn open_game(&self) -> OpenGame {
        open_game(&self.config)
    }

    pub fn read_files(&self) -> [Vec<u8>; 2] {
        [&self.assets, &self.ress].map(|path| fs::read(path).unwrap())
    }

    pub fn read_played_songs(&self) -> Vec<Vec<u8>> {
        read_played_songs_in(&self.data)
    }

    /// Returns the index in [`SONGS`] of the song that each track plays.
    #[track_caller]
    pub fn list_played_indices(&self) -> [usize; 3] {
        let number =
            |song: &Vec<u8>| SONGS.iter().position(|known| known == song).expect("a track is broken");
        self.read_played_songs().iter().map(number).collect::<Vec<_>>().try_into().unwrap()
    }

    pub fn commit_action(&self, action: Action) -> CommitReport {
        commit_action(&mut self.open_game(), action)
    }

    pub fn commit_intent(&self, intent: impl Intent + 'static) -> CommitReport {
        commit_intent(&mut self.open_game(), intent)
    }

    /// Returns the error message of an action that must fail and change nothing.
    #[track_caller]
    pub fn get_refusal_message(&self, action: Action) -> String {
        let before = self.read_files();
        let message = self.open_game().commit_action(action, &Progress::default()).unwrap_err().to_string();
        assert!(self.read_files() == before, "{message}");
        message
    }

    pub fn build_replace_action(&self, track: usize, song: usize) -> Action {
        build_replace_file_action(track, &self.sandbox.write_file(format!("song{song}.ogg"), &SONGS[song]))
    }

    pub fn build_ress_install_action(&self, name: &str, numbers: [usize; 3]) -> Action {
        build_install_action(&self.sandbox.write_file(name, get_songs(numbers).concat()))
    }

    pub fn list_check_ids(&self) -> Vec<&'static str> {
        let findings =
            run_health_checks(&self.open_game().snapshot, CheckDepth::Deep, &Progress::default()).unwrap();
        findings.iter().map(|finding| finding.check).collect()
    }
}

pub fn read_played_songs_in(data: &Path) -> Vec<Vec<u8>> {
    let [assets, ress] = [ASSETS_FILE_NAME, RESS_FILE_NAME].map(|name| fs::read(data.join(name)).unwrap());
    let word = |index: usize| u32::from_le_bytes(assets[index..index + 4].try_into().unwrap()) as usize;
    let song = |(_, index): (String, usize)| {
        ress.get(word(index + 4)..word(index + 4) + word(index)).unwrap_or_default().into()
    };
    find_clips_by_pattern(&assets).into_iter().map(song).collect()
}

pub fn build_replace_file_action(track: usize, file: &Path) -> Action {
    Action::from_intent(ReplaceKeys(vec![(format_track_key(TRACKS[track]), file.into())]))
}

pub fn build_install_action(download: &Path) -> Action {
    let download = download.to_owned();
    Action::from_intent(move |snapshot: &GameSnapshot, change: &mut ChangeBuilder| {
        snapshot
            .game
            .install_download(snapshot, &download, &pakstack::state::AlternativeSelection::Prompt, change)
            .map(drop)
    })
}

pub fn build_enable_action(name: &str, enabled: bool) -> Action {
    Action::from_intent(SetEnabled::from_mod(&ModId::new(name), enabled))
}
