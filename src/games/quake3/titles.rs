//! The games that are known by name, and the engines that run each of them.

use std::path::Path;

use super::executables::{self, identify_ioquake3};
use super::home::HomeParent::{Data, Documents, User};
use super::home::HomePath;
use super::install;
use crate::games::idtech3::EngineSpec;
use crate::games::idtech3::engines::{
    CLASSIC, ENEMY_TERRITORY, ETLEGACY, ID_QUAKE3, IOQUAKE3, OPENJK, OPENJK_SINGLE_PLAYER, QUAKE3E,
    URBAN_TERROR,
};
use crate::games::pak::PakInstallRules;

/// One game, with everything that is needed to find it.
pub(super) struct Title {
    pub(super) name: &'static str,
    pub(super) base_game: &'static str,
    /// Returns whether a root belongs to this title, given that it has `base_game`.
    pub(super) is_root: fn(&Path) -> bool,
    /// The directories of Linux packages, relative to the file system's root.
    pub(super) package_paths: &'static [&'static str],
    /// The lower-case words that identify the name of an installation's directory or of a Flatpak.
    pub(super) keywords: &'static [&'static str],
    pub(super) steam_app_id: Option<u32>,
    pub(super) install_rules: &'static PakInstallRules,
    /// The engines, the preferred one first.
    pub(super) builds: &'static [EngineBuild],
    /// The index in `builds` of the engine that is assumed if no executable is found.
    pub(super) default_build_index: usize,
}

/// One engine as it is distributed for one title.
pub(super) struct EngineBuild {
    pub(super) spec: &'static EngineSpec,
    /// Replaces the client and server names of `spec`.
    pub(super) executables: Option<[&'static [&'static str]; 2]>,
    /// Returns the rules of an executable that has one of this build's names, or `None` if it is another
    /// engine. Without this function, every such executable follows `spec`.
    pub(super) identify_executable: Option<fn(&Path) -> Option<&'static EngineSpec>>,
    /// `None` if it is unknown, or if the engine has none.
    pub(super) home: Option<HomePath>,
    /// Whether Steam and GOG ship it.
    pub(super) is_retail: bool,
    /// Whether `spec` describes only a relative of this engine.
    pub(super) is_approximate: bool,
}

impl EngineBuild {
    const fn new(spec: &'static EngineSpec, home: Option<HomePath>) -> Self {
        Self {
            spec,
            executables: None,
            identify_executable: None,
            home,
            is_retail: false,
            is_approximate: false,
        }
    }

    /// Creates a retail build whose source was not compared with `spec`.
    const fn new_approximate(spec: &'static EngineSpec, executables: [&'static [&'static str]; 2]) -> Self {
        Self {
            executables: Some(executables),
            is_retail: true,
            is_approximate: true,
            ..Self::new(spec, None)
        }
    }

    /// Returns the names of the clients and of the dedicated servers.
    pub(super) fn get_executables(&self) -> [&'static [&'static str]; 2] {
        self.executables.unwrap_or([self.spec.launch.executables, self.spec.launch.server_executables])
    }
}

const ID_HOME: HomePath = HomePath { linux: (User, ".q3a"), windows: None, macos: "Quake3", xdg_name: None };
const IOQUAKE3_HOME: HomePath =
    HomePath { windows: Some((Data, "Quake3")), xdg_name: Some("Quake3"), ..ID_HOME };
const OPENARENA_HOME: HomePath = HomePath {
    linux: (User, ".openarena"),
    windows: Some((Data, "OpenArena")),
    macos: "OpenArena",
    xdg_name: Some("OpenArena"),
};
const OPENJK_HOME: HomePath = HomePath {
    linux: (Data, "openjk"),
    windows: Some((Documents, "My Games/OpenJK")),
    macos: "OpenJK",
    xdg_name: None,
};
const OPENJO_HOME: HomePath = HomePath {
    linux: (Data, "openjo"),
    windows: Some((Documents, "My Games/OpenJO")),
    macos: "OpenJO",
    xdg_name: None,
};
const ETLEGACY_HOME: HomePath = HomePath {
    linux: (User, ".etlegacy"),
    windows: Some((Documents, "ETLegacy")),
    macos: "etlegacy",
    xdg_name: None,
};

const IOQUAKE3_BUILD: EngineBuild =
    EngineBuild { identify_executable: Some(identify_ioquake3), ..EngineBuild::new(&IOQUAKE3, None) };
const CLASSIC_BUILD: EngineBuild = EngineBuild {
    identify_executable: Some(|path| identify_ioquake3(path).is_none().then_some(&CLASSIC)),
    ..EngineBuild::new(&CLASSIC, None)
};

/// Any other game. Its name, base game and home path come from its files.
pub(super) static STANDALONE: Title = Title {
    name: "",
    base_game: "",
    is_root: |_| true,
    package_paths: &[],
    keywords: &[],
    steam_app_id: None,
    install_rules: &install::INSTALL_RULES,
    builds: &[EngineBuild::new(&QUAKE3E, None), IOQUAKE3_BUILD, CLASSIC_BUILD],
    default_build_index: 1,
};

/// The known titles. A root with the base games of several belongs to the last.
pub(super) static TITLES: &[Title] = &[
    Title {
        name: "Urban Terror",
        base_game: "q3ut4",
        package_paths: &["usr/share/games/urbanterror", "usr/share/urbanterror", "usr/lib/urbanterror"],
        keywords: &["urbanterror", "urban terror", "urban-terror"],
        install_rules: &install::URBAN_TERROR_RULES,
        builds: &[EngineBuild::new(&URBAN_TERROR, Some(ID_HOME))],
        default_build_index: 0,
        ..STANDALONE
    },
    Title {
        name: "OpenArena",
        base_game: "baseoa",
        package_paths: &[
            "usr/lib/openarena",
            "usr/share/openarena",
            "usr/lib/openarena-server",
            "usr/share/games/openarena",
        ],
        keywords: &["openarena"],
        builds: &[
            EngineBuild::new(&QUAKE3E, Some(ID_HOME)),
            EngineBuild {
                executables: Some([&["openarena", "ioquake3"], &["oa_ded", "ioq3ded"]]),
                home: Some(OPENARENA_HOME),
                ..IOQUAKE3_BUILD
            },
            EngineBuild { home: Some(HomePath { xdg_name: None, ..OPENARENA_HOME }), ..CLASSIC_BUILD },
        ],
        ..STANDALONE
    },
    Title {
        name: "Quake 3",
        base_game: "baseq3",
        package_paths: &["usr/lib/quake3/base", "usr/share/games/quake3", "usr/share/quake3"],
        keywords: &["quake3", "quake 3", "quake iii"],
        steam_app_id: Some(2200),
        builds: &[
            EngineBuild::new(&QUAKE3E, Some(ID_HOME)),
            EngineBuild { home: Some(IOQUAKE3_HOME), ..IOQUAKE3_BUILD },
            EngineBuild {
                identify_executable: Some(|path| identify_ioquake3(path).is_none().then_some(&ID_QUAKE3)),
                is_retail: true,
                ..EngineBuild::new(&ID_QUAKE3, Some(ID_HOME))
            },
        ],
        ..STANDALONE
    },
    Title {
        name: "Jedi Academy",
        base_game: "base",
        is_root: |root| has_jedi_assets(root) && !is_jedi_outcast(root),
        package_paths: &["usr/share/games/jedi-academy", "usr/lib/openjk-academy", "usr/share/openjk"],
        keywords: &["jedi academy", "jediacademy", "jedi-academy", "jedi_academy", "openjk"],
        steam_app_id: Some(6020),
        install_rules: &install::JEDI_KNIGHT_RULES,
        builds: &[
            EngineBuild::new(&OPENJK, Some(OPENJK_HOME)),
            EngineBuild::new(&OPENJK_SINGLE_PLAYER, Some(OPENJK_HOME)),
            EngineBuild::new_approximate(&OPENJK, [&["jamp"], &["jampded"]]),
            EngineBuild::new_approximate(&OPENJK_SINGLE_PLAYER, [&["jasp"], &[]]),
        ],
        default_build_index: 0,
    },
    Title {
        name: "Jedi Outcast",
        base_game: "base",
        is_root: |root| has_jedi_assets(root) && is_jedi_outcast(root),
        package_paths: &["usr/share/games/jedi-outcast", "usr/lib/openjk-outcast"],
        keywords: &["outcast", "jedi knight ii", "openjo"],
        steam_app_id: Some(6030),
        install_rules: &install::JEDI_KNIGHT_RULES,
        builds: &[
            EngineBuild {
                executables: Some([&["openjo_sp"], &[]]),
                ..EngineBuild::new(&OPENJK_SINGLE_PLAYER, Some(OPENJO_HOME))
            },
            EngineBuild::new_approximate(&OPENJK_SINGLE_PLAYER, [&["jk2sp"], &[]]),
            EngineBuild::new_approximate(&OPENJK, [&["jk2mp"], &["jk2ded"]]),
        ],
        default_build_index: 0,
    },
    Title {
        name: "Enemy Territory",
        base_game: "etmain",
        package_paths: &["usr/share/etlegacy", "usr/lib/etlegacy", "usr/share/games/etlegacy"],
        keywords: &["etlegacy", "et legacy", "enemy territory", "enemy-territory"],
        steam_app_id: Some(1_873_030),
        install_rules: &install::ENEMY_TERRITORY_RULES,
        builds: &[
            EngineBuild::new(&ETLEGACY, Some(ETLEGACY_HOME)),
            EngineBuild::new_approximate(&ENEMY_TERRITORY, [&["et"], &["etded"]]),
        ],
        default_build_index: 0,
        ..STANDALONE
    },
];

/// Many games have a `base` directory, so the Jedi Knight games are identified by their first stock pak.
fn has_jedi_assets(root: &Path) -> bool {
    executables::find_child(root, "base")
        .is_some_and(|base| executables::find_child(&base, "assets0.pk3").is_some())
}

/// Jedi Outcast ships `assets5.pk3` and no `assets3.pk3`; its executables and directory name are evidence too.
fn is_jedi_outcast(root: &Path) -> bool {
    let has_pak = |name| executables::find_child(&root.join("base"), name).is_some();
    let has_name = |directory: &Path| crate::get_file_name(directory).to_lowercase().contains("outcast");
    !has_pak("assets3.pk3")
        && (has_pak("assets5.pk3")
            || root.join("jk2sp.exe").is_file()
            || root.ancestors().take(3).any(has_name))
}
