//! Installs packs into the store's library, which the game does not read.

use std::path::Path;

use super::files::{self, MANIFEST_FILE_NAME};
use super::pack::ContentPack;
use super::scan::format_mod_id;
use super::{BUILT_IN_PACK_ID, Yuuki};

use crate::formats::download::{Download, DownloadEntry, DownloadFormat, find_portability_error};
use crate::model::GameSnapshot;
use crate::resolver::LayerOrigin;
use crate::state::{
    AlternativeSelection, ChangeBuilder, DownloadAlternative, Edit, InstallAction, InstallOutcome,
    InstalledMod,
};
use crate::text::{CountNoun, get_file_name};
use crate::{Error, IoContext, Result};

const ARCHIVE_EXTENSIONS: [&str; 3] = [".zip", ".7z", ".rar"];

/// One pack in a download.
struct DownloadedPack<'a> {
    download: &'a Download,
    /// The pack's directory inside `download`.
    root: &'a str,
    /// Whether `download` contains no other pack. The pack then takes the download's name.
    is_only_pack: bool,
}

/// Records in `change` the installation of the packs at `path`. `selection` applies if there are several.
pub(crate) fn install_download(
    game: &Yuuki,
    snapshot: &GameSnapshot,
    path: &Path,
    selection: &AlternativeSelection,
    change: &mut ChangeBuilder,
) -> Result<InstallOutcome> {
    let download = Download::open(path)?;
    let mut packs = find_packs(&download);
    let nested_archives =
        if packs.is_empty() { open_nested_archives(&download, change)? } else { Vec::new() };
    packs.extend(nested_archives.iter().flat_map(find_packs));
    let selected_indices = match packs.len() {
        0 => {
            return Err(Error::new_invalid(
                path,
                format!("it has no {MANIFEST_FILE_NAME}, so it is not a Yuuki pack."),
            ));
        }
        1 => vec![0],
        _ => {
            let create_alternative = |(index, pack): (usize, &DownloadedPack)| {
                DownloadAlternative::new(pack.format_label(path), index == 0)
            };
            let alternatives: Vec<_> = packs.iter().enumerate().map(create_alternative).collect();
            let Some(indices) = selection.select_indices(&alternatives) else {
                return Ok(InstallOutcome::SelectionRequired(alternatives));
            };
            indices
        }
    };
    let mut mods: Vec<_> = packs.iter().map(|pack| (pack.format_label(path), None)).collect();
    for &index in &selected_indices {
        let pack = &packs[index];
        let has_duplicate_name = selected_indices.iter().any(|&other_index| {
            other_index != index && packs[other_index].derive_name() == pack.derive_name()
        });
        let name =
            if has_duplicate_name { pack.format_label(path).replace('/', " ") } else { pack.derive_name() };
        mods[index].1 = Some(install_pack(game, snapshot, pack, &name, change)?);
    }
    // A pack's own images and definitions are in its subdirectories, or have other extensions.
    let is_attachment = |entry: &&DownloadEntry| {
        let mut inner_paths = packs.iter().filter_map(|pack| entry.path.strip_prefix(pack.root));
        !nested_archives.is_empty()
            || inner_paths.all(|inner| !inner.contains('/') && !inner.contains(".def"))
    };
    let files = download.entries().iter().filter(is_attachment).map(|entry| (&*entry.path, &download, entry));
    change.stage_download_record(snapshot, path, &mods, files)?;
    Ok(change.finish_install(mods.into_iter().filter_map(|(_, installed)| installed)))
}

fn find_packs(download: &Download) -> Vec<DownloadedPack<'_>> {
    let roots = files::find_pack_roots(download.entries().iter().map(|entry| entry.path.as_str()));
    roots.iter().map(|root| DownloadedPack { download, root, is_only_pack: roots.len() == 1 }).collect()
}

fn open_nested_archives(download: &Download, change: &mut ChangeBuilder) -> Result<Vec<Download>> {
    let is_archive =
        |path: &str| ARCHIVE_EXTENSIONS.iter().any(|extension| path.to_lowercase().ends_with(extension));
    let entries: Vec<_> = download.entries().iter().filter(|entry| is_archive(&entry.path)).collect();
    let directory = change.allocate_temporary_path()?;
    std::fs::create_dir(&directory).with_path_context("create", &directory)?;
    let files = download.materialize_entries(&entries, &directory, &change.progress)?;
    let display_paths = entries.iter().map(|entry| download.display_path().join(&entry.path));
    files
        .iter()
        .zip(display_paths)
        .map(|(file, display_path)| Download::open_with_display_path(file, &display_path))
        .collect()
}

impl DownloadedPack<'_> {
    /// Returns whether the archive is readable in place, and is therefore copied without unpacking.
    fn is_stored_verbatim(&self) -> bool {
        self.is_only_pack
            && self.download.get_format() == DownloadFormat::Zip
            && self.download.find_unsupported_compression().is_none()
    }

    fn derive_name(&self) -> String {
        let display_path = self.download.display_path();
        let name = if !self.is_only_pack {
            Path::new(self.root).file_name()
        } else if self.download.get_format() == DownloadFormat::Directory || self.is_stored_verbatim() {
            display_path.file_name()
        } else {
            display_path.file_stem()
        };
        get_file_name(Path::new(name.unwrap_or_default()))
    }

    /// Returns the pack's path relative to `download_path`, including any nested archive.
    fn format_label(&self, download_path: &Path) -> String {
        let archive = self
            .download
            .display_path()
            .strip_prefix(download_path)
            .unwrap_or(download_path)
            .to_string_lossy();
        format!("{archive}/{}", if self.is_only_pack { "" } else { self.root }).trim_matches('/').into()
    }
}

/// Installs or updates `pack` as `name`.
fn install_pack(
    game: &Yuuki,
    snapshot: &GameSnapshot,
    pack: &DownloadedPack,
    name: &str,
    change: &mut ChangeBuilder,
) -> Result<InstalledMod> {
    let DownloadedPack { download, root, .. } = *pack;
    if let Some(reason) = find_portability_error(name) {
        return Err(Error::new_invalid(
            download.display_path(),
            format!("{name:?} {reason}. Rename it, then try again."),
        ));
    }
    let name = name.replace(BUILT_IN_PACK_ID, "BUILT-IN");
    let normalize_name = |name: &str| name.to_lowercase().trim_end_matches(".zip").to_owned();
    let same_name_layers = game.layers.iter().filter(|layer| {
        layer.origin == LayerOrigin::Mod && normalize_name(&layer.name) == normalize_name(&name)
    });
    let previous_layer = same_name_layers.min_by_key(|layer| layer.id != format_mod_id(&name));
    // An update keeps the old name, to which the profiles refer.
    let name = previous_layer.map_or(&name, |layer| &layer.name);
    if let Some(layer) =
        previous_layer.filter(|layer| layer.path.canonicalize().ok() == download.path().canonicalize().ok())
    {
        change.enable_installed_mod(snapshot, layer.id.clone());
        change.notes.push(format!("{name} is installed already."));
        return Ok(InstalledMod::new(layer.id.clone(), name, InstallAction::Enabled));
    }

    let staged = change.stage_path(name)?;
    if pack.is_stored_verbatim() {
        download.verify_checksums(&change.progress)?;
        download.copy_archive(&staged.path)?;
    } else {
        download.unpack_with_paths(&staged.path, |entry| entry.path.strip_prefix(root), &change.progress)?;
    }
    let staged_pack = ContentPack::read(&staged.path).map_err(|error| match error {
        Error::Invalid { cause, .. } => Error::new_invalid(download.display_path(), cause),
        error => error,
    })?;
    if !staged_pack.problems.is_empty() {
        let count = CountNoun::new("mistake", "mistakes").format_count(staged_pack.problems.len());
        change.notes.push(format!("{name} has {count}. Health and `check` give each one's line."));
    }

    let destination = game.directories.get_library_directory().join(name);
    if let Some(previous_layer) = previous_layer.filter(|layer| layer.path != destination) {
        let rooted_path = snapshot.store.to_rooted_path(&previous_layer.path)?;
        let mut relocations = change.step.edits.iter().filter_map(Edit::as_relocation);
        let is_relocated = relocations.any(|relocation| relocation.from == rooted_path);
        if !is_relocated {
            change.move_to_store(&previous_layer.path)?;
        }
    }
    change.install_staged(&staged, &destination)?;
    change.enable_installed_mod(snapshot, format_mod_id(name));
    Ok(InstalledMod::new(format_mod_id(name), name, InstallAction::from_update(previous_layer.is_some())))
}
