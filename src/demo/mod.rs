//! Generates a small installation of each game, with mods and conflicts. They are real files, which the
//! ordinary scans open.

mod asobo;
mod downloads;
pub mod openarena;
mod openspades;
pub mod sample_media;
pub mod shadowrun;
pub mod tremulous;
mod yuuki;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

pub(crate) use self::downloads::list_downloads;
use self::sample_media::{Colour, TexturePattern};
use crate::cache::Cache;
use crate::manager::{Action, GameLibrary, OpenGame};
use crate::model::{GameConfig, GameSnapshot};
use crate::state::{AlternativeSelection, ChangeBuilder};
use crate::{IoContext, Progress, Result};

/// Writes one game and its sample files, and returns its config.
type GameGenerator = fn(&DemoDirectories) -> Result<GameConfig>;

const GAME_GENERATORS: &[GameGenerator] = &[
    openspades::generate_game,
    tremulous::generate_game,
    openarena::generate_game,
    yuuki::generate_game,
    shadowrun::generate_game,
    asobo::generate_game,
];

/// The output directories of the generators.
pub(crate) struct DemoDirectories {
    /// The parent of each game's directory.
    pub(crate) games: PathBuf,
    /// The directory for sample songs, images and downloads.
    pub(crate) samples: PathBuf,
}

/// A library of generated games. Dropping it deletes its directory, if that is temporary.
pub struct DemoLibrary {
    /// The generated games.
    pub library: GameLibrary,
    /// The sample files and directories, sorted.
    pub(crate) samples: Vec<PathBuf>,
    _temporary_directory: Option<TempDir>,
}

impl DemoLibrary {
    /// Generates the games in `directory`, or in a temporary directory. A library that has games is reused.
    pub fn generate(directory: Option<&Path>, progress: &Progress) -> Result<Self> {
        let create_temporary_directory =
            || TempDir::with_prefix("pakstack-demo-").with_path_context("create", std::env::temp_dir());
        let temporary_directory = directory.is_none().then(create_temporary_directory).transpose()?;
        let mut library = GameLibrary::open_directory(
            directory.or(temporary_directory.as_ref().map(TempDir::path)).unwrap_or(Path::new(".")),
            None,
        )?;
        let directories = DemoDirectories {
            games: library.directory().join("Games"),
            samples: library.directory().join("Things to try"),
        };
        if library.games.is_empty() {
            if directories.games.exists() {
                return Err(crate::Error::AlreadyExists { path: directories.games });
            }
            downloads::generate_downloads(&directories.samples)?;
            progress.begin_stage("Making the demo games", GAME_GENERATORS.len() as u64);
            let games = GAME_GENERATORS
                .par_iter()
                .map(|generate| progress.advance(1).and_then(|()| generate(&directories)));
            for config in games.collect::<Result<Vec<_>>>()? {
                library.save_game(config, None)?;
            }
        }
        let mut samples: Vec<PathBuf> = directories
            .samples
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        samples.sort();
        Ok(Self { library, samples, _temporary_directory: temporary_directory })
    }
}

/// Installs each of `downloads` in the game `config`, as one undo step each.
fn install_downloads(config: &GameConfig, downloads: &[PathBuf]) -> Result<()> {
    let build_action = |path: PathBuf| {
        Action::from_intent(move |snapshot: &GameSnapshot, change: &mut ChangeBuilder| {
            snapshot.game.install_download(snapshot, &path, &AlternativeSelection::All, change).map(drop)
        })
    };
    let actions: Vec<Action> = downloads.iter().cloned().map(build_action).collect();
    let progress = Progress::default();
    OpenGame::open(config.clone(), Cache::default(), &progress)?.commit_actions(&actions, &progress)?;
    Ok(())
}

/// A file's path and content.
pub(crate) type DemoFile = (String, Vec<u8>);

/// Pairs `path` with `content`.
pub fn make_file(path: impl Into<String>, content: impl Into<Vec<u8>>) -> DemoFile {
    (path.into(), content.into())
}

/// Generates a square image of `size` pixels, in the format that the extension of `path` names.
fn make_image_file(path: &str, pattern: TexturePattern, colour: Colour, size: u32) -> DemoFile {
    make_file(path, sample_media::generate_image(path, pattern, colour, size))
}

/// Writes `content` to `path`, and creates its parent directories.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, content))
        .with_path_context("write", path)
}

/// Writes `entries` as a zip archive to `path`, and creates its parent directories.
pub fn write_zip(path: &Path, entries: impl IntoIterator<Item = DemoFile>) -> Result<()> {
    write_file(path, [])?;
    let write_archive = |file: File| -> io::Result<()> {
        let mut zip = zip::ZipWriter::new(io::BufWriter::new(file));
        for (name, content) in entries {
            zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
            zip.write_all(&content)?;
        }
        zip.finish()?.flush()
    };
    File::create(path).and_then(write_archive).with_path_context("write", path)
}
