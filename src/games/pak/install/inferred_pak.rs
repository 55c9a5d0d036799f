//! A set of files in a download that becomes one pak.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use super::PakInstallRules;
use super::layout::{ContentTree, is_non_content};
use super::names::ArchiveName;
use crate::formats::download::{Download, DownloadEntry, DownloadFormat};
use crate::{Progress, Result};

/// The files, name and destination of one pak.
pub(super) struct InferredPak {
    /// Its path in the download, which names it among the alternatives.
    pub(crate) label: String,
    /// Its file name without the extension.
    pub(crate) stem: String,
    /// Whether it is an unchanged zip that the engine mounts under that extension.
    pub(crate) keeps_zip_extension: bool,
    /// The directories and archives that enclose it, outermost first.
    pub(crate) parent_directories: Vec<String>,
    /// The game directory that the download names for it.
    pub(crate) game_directory: Option<String>,
    /// Each entry with its path in the pak.
    pub(crate) files: Vec<(DownloadEntry, Vec<u8>)>,
    /// Why `source` must be repacked. Empty if it can be copied unchanged.
    pub(crate) repack_reasons: Vec<String>,
    pub(crate) source: Rc<Download>,
}

impl InferredPak {
    /// Returns the lower-case paths of its content files.
    pub(crate) fn collect_keys(&self) -> HashSet<Vec<u8>> {
        let content = self.files.iter().filter(|(entry, _)| !is_non_content(&entry.path));
        content.map(|(_, path)| path.to_ascii_lowercase()).collect()
    }

    pub(crate) fn write_pak(&self, to: &Path, progress: &Progress) -> Result<()> {
        if self.repack_reasons.is_empty() {
            self.source.verify_checksums(progress)?;
            return self.source.copy_archive(to);
        }
        let files: Vec<_> = self.files.iter().map(|(entry, path)| (entry, path.clone())).collect();
        self.source.repack_entries(&files, to, progress)
    }
}

/// Opens the archive or directory at `path`. A compiled map opens as a directory of it and its bot file.
pub(super) fn open_download(path: &Path) -> Result<Download> {
    let mut signature = [0; 4];
    let is_map = path.is_file()
        && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bsp"))
        && File::open(path).and_then(|mut file| file.read_exact(&mut signature)).is_ok()
        && signature.ends_with(b"BSP");
    if !is_map {
        return Download::open(path);
    }
    let bot_file = ["aas", "AAS"]
        .map(|extension| path.with_extension(extension))
        .into_iter()
        .find(|file| file.is_file());
    Download::from_files(path, [path.into()].into_iter().chain(bot_file).collect())
}

/// Returns whether `pak` contains game code.
pub(super) fn has_code(pak: &Download) -> bool {
    let mut paths = pak.entries().iter().map(|entry| entry.path.to_ascii_lowercase());
    paths.any(|path| path.starts_with("vm/") && path.ends_with(".qvm"))
}

/// Returns why the engine cannot load `tree` from an unchanged copy of `download`.
pub(super) fn list_repack_reasons(
    download: &Download,
    tree: &ContentTree,
    name: &ArchiveName,
    rules: &PakInstallRules,
) -> Vec<String> {
    let keep_metadata_files = name.has_pak_extension && rules.preserves_checksums;
    let format = download.get_format();
    let normalization = download.normalizations();
    let is_partial = tree.files.len() < download.entries().len();
    let reasons = [
        (format != DownloadFormat::Zip).then(|| format!("it was a {format}, and the game reads only zips")),
        download.find_unsupported_compression().map(|method| format!("the game cannot read {method}")),
        download.is_zip64().then(|| "the game cannot read Zip64".into()),
        (!tree.wrapper_directory.is_empty())
            .then(|| format!("its files were inside the folder {}", tree.wrapper_directory)),
        (!tree.missing_prefix.is_empty()).then(|| format!("its files belong in {}", tree.missing_prefix)),
        (is_partial && tree.wrapper_directory.is_empty())
            .then(|| "it shared its archive with other mods".into()),
        normalization.removed_redundant_separators.then(|| "its paths had `./` or `//` in them".into()),
        (normalization.removed_apple_double_files && !keep_metadata_files)
            .then(|| "it held macOS's hidden copies".into()),
    ];
    reasons.into_iter().flatten().collect()
}
