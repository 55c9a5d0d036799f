//! Determines from an installation's executables which engine the player runs.

use std::env::consts::ARCH;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::titles::{EngineBuild, Title};
use crate::games::idtech3::EngineSpec;
use crate::games::idtech3::engines::{IOQUAKE3, IOQUAKE3_2026};
use crate::get_file_name;
use crate::model::{Host, OperatingSystem, list_children};

/// The architecture suffixes of executables, grouped by the [`ARCH`] that they name.
const ARCHITECTURES: &[(&str, &[&str])] = &[
    ("x86_64", &["x86_64", "x64", "amd64"]),
    ("x86", &["x86", "i386", "i686"]),
    ("aarch64", &["aarch64", "arm64"]),
    ("arm", &["arm", "armv7l", "armhf"]),
    ("powerpc64", &["ppc64", "ppc64le"]),
];
/// The number of bytes of an executable that are searched for text. Every known engine is smaller.
const MAX_EXECUTABLE_BYTES: u64 = 32 << 20;
/// The engine that the launch scripts of Debian's game packages start.
const DEBIAN_ENGINE_PATH: &str = "/usr/lib/ioquake3/ioquake3";

/// An executable of a known engine.
pub(super) struct EngineExecutable {
    pub(super) path: PathBuf,
    pub(super) build: &'static EngineBuild,
    /// The rules of this version of `build`.
    pub(super) spec: &'static EngineSpec,
    /// Whether the host runs it without Wine or Proton.
    pub(super) is_native: bool,
    pub(super) is_server: bool,
}

/// The parts of an executable's file name, `STEM[.ARCHITECTURE][.exe|.app]`.
pub(super) struct ExecutableName {
    /// In lower case.
    pub(super) stem: String,
    /// The [`ARCH`] that the suffix names.
    pub(super) architecture: Option<&'static str>,
    is_for_windows: bool,
    is_bundle: bool,
}

impl ExecutableName {
    pub(super) fn parse(path: &Path) -> Self {
        let file_name = get_file_name(path).to_lowercase();
        let name = file_name.trim_suffix(".exe").trim_suffix(".app");
        let suffix_match = name.rsplit_once('.').and_then(|(stem, suffix)| {
            Some((stem, ARCHITECTURES.iter().find(|(_, suffixes)| suffixes.contains(&suffix))?.0))
        });
        Self {
            stem: suffix_match.map_or(name, |(stem, _)| stem).into(),
            architecture: suffix_match.map(|(_, architecture)| architecture),
            is_for_windows: file_name.ends_with(".exe"),
            is_bundle: file_name.ends_with(".app"),
        }
    }

    pub(super) fn is_native(&self, os: OperatingSystem) -> bool {
        match os {
            OperatingSystem::Windows => self.is_for_windows,
            OperatingSystem::MacOs => !self.is_for_windows,
            OperatingSystem::Linux => !self.is_for_windows && !self.is_bundle,
        }
    }
}

/// Lists the engines of `title` that can run the installation at `base_path`, the preferred one first: those in
/// that directory, then the clients on the `PATH`, then those for another operating system.
pub(super) fn list_executables(
    title: &'static Title,
    base_path: Option<&Path>,
    host: &Host,
) -> Vec<EngineExecutable> {
    let local_paths = base_path.into_iter().flat_map(list_children);
    let mut executables = identify_executables(title, local_paths, host.os);
    let client_names = title.builds.iter().flat_map(|build| build.get_executables()[0]);
    let suffix = if host.os == OperatingSystem::Windows { ".exe" } else { "" };
    let system_paths = client_names.filter_map(|name| {
        let mut paths =
            host.program_directories.iter().map(|directory| directory.join(format!("{name}{suffix}")));
        paths.find(|path| path.is_file())
    });
    executables.extend(identify_executables(title, system_paths, host.os));
    executables.sort_by_key(|executable| !executable.is_native);
    executables
}

/// Returns those of `paths` that are engines of `title`: clients before servers, then in the order of its builds.
pub(super) fn identify_executables(
    title: &'static Title,
    paths: impl Iterator<Item = PathBuf>,
    os: OperatingSystem,
) -> Vec<EngineExecutable> {
    let identify_path = |path: PathBuf| {
        let path = resolve_bundle(title, path)?;
        let name = ExecutableName::parse(&path);
        let is_in_bundle = path.parent().is_some_and(|parent| parent.ends_with("Contents/MacOS"));
        let is_native = name.is_native(os) && (!is_in_bundle || os == OperatingSystem::MacOs);
        title.builds.iter().enumerate().find_map(|(build_index, build)| {
            let [clients, servers] = build.get_executables();
            let name_index = clients.iter().chain(servers).position(|&other| other == name.stem)?;
            if path.is_dir() {
                return None;
            }
            let spec = build.identify_executable.map_or(Some(build.spec), |identify| identify(&path))?;
            let is_server = name_index >= clients.len();
            let is_foreign_architecture = name.architecture.is_some_and(|architecture| architecture != ARCH);
            let sort_key = (is_server, build_index, is_foreign_architecture, name_index);
            Some((sort_key, EngineExecutable { path: path.clone(), build, spec, is_native, is_server }))
        })
    };
    let mut executables: Vec<_> = paths.filter_map(identify_path).collect();
    executables.sort_by_key(|&(sort_key, _)| sort_key);
    executables.into_iter().map(|(_, executable)| executable).collect()
}

/// Returns the client of `title` inside `path` if that is a macOS application, and otherwise `path`.
fn resolve_bundle(title: &Title, path: PathBuf) -> Option<PathBuf> {
    if !ExecutableName::parse(&path).is_bundle {
        return Some(path);
    }
    list_children(&path.join("Contents/MacOS")).find(|path| {
        let stem = ExecutableName::parse(path).stem;
        title.builds.iter().any(|build| build.get_executables()[0].contains(&stem.as_str()))
    })
}

/// Returns the rules of the executable at `path`, or `None` if it predates ioquake3's present search order.
///
/// Old and current engines share the names `quake3` and `openarena`. Only the current ones know pk3dirs.
pub(super) fn identify_ioquake3(path: &Path) -> Option<&'static EngineSpec> {
    let name = ExecutableName::parse(path);
    let mut content = read_executable(path);
    if content.starts_with(b"#!") && content.contains_str("/usr/lib/ioquake3") {
        content = read_executable(DEBIAN_ENGINE_PATH.as_ref());
    }
    let is_engine = content.contains_str("fs_homepath");
    let is_launcher = !is_engine && name.architecture.is_none() && !name.is_for_windows;
    if !(name.stem.starts_with("ioq") || is_launcher || content.contains_str(".pk3dir")) {
        return None;
    }
    let current_marker = if name.is_for_windows { "fs_homedatapath" } else { "setrlimit" };
    Some(if is_engine && !content.contains_str(current_marker) { &IOQUAKE3 } else { &IOQUAKE3_2026 })
}

/// Reads the start of the file at `path`. An unreadable file is treated as empty.
fn read_executable(path: &Path) -> Vec<u8> {
    let mut content = Vec::new();
    if path.is_file() {
        File::open(path).and_then(|file| file.take(MAX_EXECUTABLE_BYTES).read_to_end(&mut content)).ok();
    }
    content
}

/// Finds the child of `directory` that is called `name` in any letter case.
pub(super) fn find_child(directory: &Path, name: &str) -> Option<PathBuf> {
    let path = directory.join(name);
    if path.exists() {
        return Some(path);
    }
    list_children(directory).find(|path| get_file_name(path).eq_ignore_ascii_case(name))
}
