//! Tremulous: four variants of Quake 3's file system, each an [`EngineSpec`] with its own mounting functions.

mod assets;
mod checks;
mod classic;
mod defaults;
mod detect;
mod install;
mod libraries;
mod newfs;
mod precedence;
mod scan;
pub(crate) mod settings;
mod version;
mod wiki;

pub(crate) use defaults::DEFAULT_CONTENT;
pub(crate) use version::EngineVersion;

use super::idtech3::{self, Engine, EngineSpec, IdTech3Game, Mount};
use crate::model::{GameKind, RootRole};
use crate::text::CountNoun;
use scan::TremulousHook;

/// The registry entry for Tremulous.
pub static KIND: GameKind = GameKind {
    id: "tremulous",
    title: "Tremulous",
    key_noun: CountNoun::FILE,
    roles: &[RootRole { name: "home", label: "Home path" }, RootRole { name: "base", label: "Base path" }],
    settings: settings::SETTINGS,
    mod_format: &idtech3::MOD_FORMAT,
    detect: detect::detect_installations,
    recognize: detect::recognize_directory,
    scan: |context| IdTech3Game::scan_installation(context, scan::create_engine, None),
};

/// The root roles of every variant, in search order.
const ROOTS: &[&str] = &["home", "base"];
/// The game directory that the newer variants always search directly below the mod.
const BASEMOD: &str = "basemod";
/// The file in which the engine saves its variables.
const SETTINGS_FILE: &str = "autogen.cfg";

/// One file system variant: its static rules, and the functions that depend on the installation.
struct FileSystemVariant {
    spec: EngineSpec,
    /// The game directories that `fs_game` cannot name.
    reserved_directories: &'static [&'static str],
    /// Lists the search directories, highest first. The caller removes empty and repeated names.
    list_search_directories: fn(&TremulousHook) -> Vec<String>,
    classify_mount: fn(&TremulousHook, &Engine, &mut Mount),
    resolve_module: libraries::ModuleResolver,
}

impl FileSystemVariant {
    fn is_reserved_directory(&self, name: &str) -> bool {
        self.reserved_directories.iter().any(|reserved_name| reserved_name.eq_ignore_ascii_case(name))
    }
}

static VARIANTS: [&FileSystemVariant; 4] =
    [&wiki::VARIANT, &newfs::VARIANT, &classic::CLIENT, &classic::SERVER];
