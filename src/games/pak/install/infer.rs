//! Infers which paks and loose files a download contains, including those in nested archives.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::inferred_pak::{self, InferredPak};
use super::layout::{
    self, ContentTree, DownloadLayout, get_extension, get_last_component, get_parent_directory, is_inside,
    is_pak,
};
use super::loose::{LooseFiles, is_player_config};
use super::names::{ArchiveName, sanitize_file_name};
use super::target::InstallTarget;
use super::{mismatch, mod_directory};
use crate::formats::download::{Download, DownloadEntry, DownloadFormat, check_compression_ratio};
use crate::model::Setting;
use crate::state::ChangeBuilder;
use crate::{Error, IoContext, Result};

/// The maximum number of archives nested in each other, the download included.
const MAX_NESTING_DEPTH: usize = 4;

/// What one download holds.
#[derive(Default)]
pub(super) struct DownloadContents {
    pub(crate) paks: Vec<InferredPak>,
    pub(crate) loose_files: Vec<LooseFiles>,
    /// The paths in the download of the files that are not installed.
    pub(crate) skipped_paths: Vec<String>,
    /// The files that may be a readme or a picture of a mod, each with its path in the download.
    pub(crate) attachments: Vec<(String, Rc<Download>, DownloadEntry)>,
    /// Why each rejected archive was rejected.
    pub(crate) errors: Vec<Error>,
}

/// Infers the contents of the download at `path`. Fails if there is nothing to install.
pub(super) fn infer_contents(
    path: &Path,
    target: &InstallTarget,
    change: &mut ChangeBuilder,
) -> Result<DownloadContents> {
    let download = inferred_pak::open_download(path)?;
    let packed_size = match download.get_format() {
        DownloadFormat::Directory => download.compute_unpacked_size(),
        _ => fs::metadata(path).with_path_context("read", path)?.len(),
    };
    let contents = DownloadContents::default();
    let mut visitor = DownloadVisitor {
        target,
        change,
        download_path: path.into(),
        packed_size,
        unpacked_size: 0,
        contents,
    };
    visitor.visit_download(&Rc::new(download), &ArchiveLocation::default())?;
    let contents = visitor.contents;
    if !contents.paks.is_empty() || !contents.loose_files.is_empty() {
        return Ok(contents);
    }
    let game = target.game_name;
    let extension = target.rules.extension;
    let cause = format!(
        "it holds no .{extension} file and none of {game}'s folders. If it is a pak as it stands, give its \
         name the ending .{extension} and try again."
    );
    Err(contents.errors.into_iter().next().unwrap_or_else(|| Error::new_invalid(path, cause)))
}

/// The state of a recursive traversal of one download.
struct DownloadVisitor<'a> {
    target: &'a InstallTarget<'a>,
    change: &'a mut ChangeBuilder,
    download_path: PathBuf,
    /// The size of the outermost download.
    packed_size: u64,
    /// The total uncompressed size of the archives visited so far.
    unpacked_size: u64,
    contents: DownloadContents,
}

/// The archive or directory that is being visited.
struct VisitedArchive<'a> {
    download: &'a Rc<Download>,
    name: ArchiveName,
    location: &'a ArchiveLocation,
}

/// The opened archives among the entries of one download, by path.
type NestedArchives<'a> = HashMap<&'a str, Rc<Download>>;

impl DownloadVisitor<'_> {
    fn visit_download(&mut self, download: &Rc<Download>, location: &ArchiveLocation) -> Result<()> {
        let target = self.target;
        let is_directory = download.get_format() == DownloadFormat::Directory;
        if !is_directory {
            self.unpacked_size = self.unpacked_size.saturating_add(download.compute_unpacked_size());
            check_compression_ratio(&self.download_path, self.packed_size, self.unpacked_size)?;
        }
        let archive = VisitedArchive { download, name: ArchiveName::parse(download, target.rules), location };
        let entries: Vec<&DownloadEntry> = download.entries().iter().collect();
        let directory_name = if is_directory { &archive.name.file_name } else { "" };
        let mut layout = layout::detect_layout(&entries, directory_name, true, target);
        if let Some(cause) = mismatch::find_mismatch(download, &archive.name.file_name, &layout, target) {
            self.contents.errors.push(Error::new_invalid(download.display_path(), cause));
            return Ok(());
        }
        if archive.name.has_pak_extension && is_whole_pak(&layout, target) {
            let tree = ContentTree { wrapper_directory: "", missing_prefix: String::new(), files: entries };
            self.add_tree(&archive, tree, true);
            return Ok(());
        }

        let pak_entries: Vec<_> = entries.iter().copied().filter(|entry| is_pak(&entry.path)).collect();
        let mut nested = self.open_archives(&archive, &pak_entries)?;
        let has_code =
            |entry: &DownloadEntry| nested.get(&*entry.path).is_some_and(|pak| inferred_pak::has_code(pak));
        let top_name = if is_directory { directory_name } else { &archive.name.stem };
        let mod_directories = mod_directory::find_mod_directories(download, top_name, has_code, target);
        let mut other_entries = entries;
        for directory in &mod_directories {
            let files = other_entries.extract_if(.., |entry| is_inside(&entry.path, directory)).collect();
            self.add_mod_directory(&archive, directory, files, &nested)?;
        }
        if !mod_directories.is_empty() {
            layout = layout::detect_layout(&other_entries, "", false, target);
        }

        let is_only_tree = layout.trees.len() == 1 && layout.archives.is_empty();
        for tree in layout.trees {
            self.add_tree(&archive, tree, is_only_tree);
        }
        self.add_unassigned_files(&archive, layout.unassigned_files);
        let other_archives: Vec<_> =
            layout.archives.iter().copied().filter(|entry| !is_pak(&entry.path)).collect();
        nested.extend(self.open_archives(&archive, &other_archives)?);
        for entry in layout.archives {
            let location = archive.locate_directory(get_parent_directory(&entry.path), target);
            self.visit_nested_archive(&archive, entry, location, &nested)?;
        }
        Ok(())
    }

    /// Opens the archives `entries`. A corrupt one fails the download only if it is a pak in an archive, where
    /// it is part of one mod.
    fn open_archives<'e>(
        &mut self,
        archive: &VisitedArchive,
        entries: &[&'e DownloadEntry],
    ) -> Result<NestedArchives<'e>> {
        let mut nested = NestedArchives::new();
        if entries.is_empty() {
            return Ok(nested);
        }
        if archive.location.nesting_depth + 1 == MAX_NESTING_DEPTH {
            let cause =
                format!("it has archives more than {MAX_NESTING_DEPTH} deep. Unpack it yourself first.");
            return Err(Error::new_invalid(&self.download_path, cause));
        }
        let download = archive.download;
        let directory = self.change.allocate_temporary_path()?;
        let files = download.materialize_entries(entries, &directory, &self.change.progress)?;
        for (entry, file) in entries.iter().zip(files) {
            match Download::open_with_display_path(&file, &download.display_path().join(&entry.path)) {
                Ok(inner) => drop(nested.insert(&entry.path, Rc::new(inner))),
                Err(error) if is_pak(&entry.path) && !self.download_path.is_dir() => return Err(error),
                Err(error) => self.contents.errors.push(error),
            }
        }
        Ok(nested)
    }

    /// Visits the archive `entry`, which is in the directory at `directory_location`.
    fn visit_nested_archive(
        &mut self,
        archive: &VisitedArchive,
        entry: &DownloadEntry,
        directory_location: ArchiveLocation,
        nested: &NestedArchives,
    ) -> Result<()> {
        let Some(inner) = nested.get(&*entry.path) else { return Ok(()) };
        let location = ArchiveLocation {
            label: archive.location.format_label(&entry.path),
            nesting_depth: archive.location.nesting_depth + 1,
            ..directory_location
        };
        self.visit_download(inner, &location)
    }

    fn add_mod_directory(
        &mut self,
        archive: &VisitedArchive,
        directory: &str,
        mut files: Vec<&DownloadEntry>,
        nested: &NestedArchives,
    ) -> Result<()> {
        let mut location = archive.locate_directory(directory, self.target);
        let name = location.parent_directories.last().map_or_default(|name| sanitize_file_name(name));
        let name = self
            .target
            .find_game_directory(&name)
            .unwrap_or_else(|| name.replace(Setting::is_command_separator, "_"));
        location.game_directory = Some(name.clone());
        let is_own_pak = |entry: &mut &DownloadEntry| {
            is_pak(&entry.path) && get_parent_directory(&entry.path) == directory
        };
        for entry in files.extract_if(.., is_own_pak).collect::<Vec<_>>() {
            self.visit_nested_archive(archive, entry, location.clone(), nested)?;
        }
        let (files, tools) = mod_directory::partition_tools(directory, files, self.target);
        self.skip_files(archive, &tools);
        self.add_attachments(archive, directory, &files);
        self.add_loose_files(archive, directory, location.game_directory, name, &files);
        Ok(())
    }

    fn add_tree(&mut self, archive: &VisitedArchive, mut tree: ContentTree, is_only_tree: bool) {
        let VisitedArchive { download, name, .. } = archive;
        let wrapper = tree.wrapper_directory;
        let mut location = archive.locate_directory(wrapper, self.target);
        if wrapper.is_empty() && download.get_format() != DownloadFormat::Directory {
            // The pak's own name is not one of its parent directories.
            location.clone_from(archive.location);
        }
        let stem = name.derive_pak_stem(wrapper, is_only_tree);
        let mut repack_reasons = inferred_pak::list_repack_reasons(download, &tree, name, self.target.rules);
        if !name.has_pak_extension {
            self.add_attachments(archive, wrapper, &tree.files);
            let is_config = |entry: &&DownloadEntry| {
                self.target.is_top_level_file(&entry.path) && is_player_config(&tree.get_engine_path(entry))
            };
            let (configs, files): (Vec<_>, Vec<_>) = tree.files.iter().copied().partition(is_config);
            tree.files = files;
            repack_reasons
                .extend(configs.first().map(|entry| format!("{} must stay outside", entry.get_file_name())));
            self.add_loose_files(archive, wrapper, location.game_directory.clone(), stem.clone(), &configs);
            if !repack_reasons.is_empty() {
                let programs: Vec<_> =
                    tree.files.extract_if(.., |entry| layout::is_program(&entry.path)).collect();
                self.skip_files(archive, &programs);
            }
            if !configs.is_empty() && tree.files.iter().all(|entry| layout::is_non_content(&entry.path)) {
                return;
            }
        }
        self.contents.paks.push(InferredPak {
            label: if location.label.is_empty() { name.file_name.clone() } else { location.label },
            stem,
            keeps_zip_extension: name.is_plain_zip
                && repack_reasons.is_empty()
                && self.target.rules.mounts_zip_files,
            parent_directories: location.parent_directories,
            game_directory: location.game_directory,
            files: tree.files.iter().map(|&entry| (entry.clone(), tree.get_engine_path(entry))).collect(),
            repack_reasons,
            source: Rc::clone(download),
        });
    }

    /// Installs the configuration files among `files` that lie in a game directory, and skips the others.
    fn add_unassigned_files(&mut self, archive: &VisitedArchive, mut files: Vec<&DownloadEntry>) {
        let target = self.target;
        let is_config = |entry: &mut &DownloadEntry| {
            let directory_name = get_last_component(get_parent_directory(&entry.path));
            target.is_top_level_file(&entry.path) && target.find_game_directory(directory_name).is_some()
        };
        let mut configs: Vec<_> = files.extract_if(.., is_config).collect();
        configs.sort_by_key(|entry| get_parent_directory(&entry.path));
        for configs in configs.chunk_by(|a, b| get_parent_directory(&a.path) == get_parent_directory(&b.path))
        {
            let directory = get_parent_directory(&configs[0].path);
            let game_directory = target.find_game_directory(get_last_component(directory));
            self.add_loose_files(archive, directory, game_directory, archive.name.stem.clone(), configs);
        }
        self.skip_files(archive, &files);
        let to_attachment = |entry: &DownloadEntry| archive.create_attachment(entry);
        self.contents.attachments.extend(files.into_iter().map(to_attachment));
    }

    fn add_loose_files(
        &mut self,
        archive: &VisitedArchive,
        directory: &str,
        game_directory: Option<String>,
        name: String,
        files: &[&DownloadEntry],
    ) {
        if files.is_empty() {
            return;
        }
        let get_relative_path =
            |entry: &DownloadEntry| entry.path[directory.len()..].trim_start_matches('/').into();
        self.contents.loose_files.push(LooseFiles {
            label: archive.location.format_label(directory),
            name,
            game_directory,
            files: files.iter().map(|&entry| (entry.clone(), get_relative_path(entry))).collect(),
            source: Rc::clone(archive.download),
        });
    }

    /// Offers those of the installed `files` as attachments that are documents or directly in `root`.
    fn add_attachments(&mut self, archive: &VisitedArchive, root: &str, files: &[&DownloadEntry]) {
        let files = files
            .iter()
            .filter(|entry| get_parent_directory(&entry.path) == root || layout::is_non_content(&entry.path));
        self.contents.attachments.extend(files.map(|entry| archive.create_attachment(entry)));
    }

    fn skip_files(&mut self, archive: &VisitedArchive, files: &[&DownloadEntry]) {
        self.contents
            .skipped_paths
            .extend(files.iter().map(|entry| archive.location.format_label(&entry.path)));
    }
}

/// Returns whether a file with the pak extension and this `layout` is installed unchanged, including the paths
/// that the game does not know.
fn is_whole_pak(layout: &DownloadLayout, target: &InstallTarget) -> bool {
    let extensions: HashSet<_> = layout.archives.iter().map(|entry| get_extension(&entry.path)).collect();
    match layout.trees.first() {
        Some(tree) if tree.has_correct_paths() => !extensions.contains(target.rules.extension),
        // Configuration files are executed by any path, so their directory is not a wrapper.
        Some(tree) => {
            let is_config = |entry: &&DownloadEntry| target.is_top_level_file(&entry.path);
            tree.missing_prefix.is_empty()
                && tree.files.iter().all(|entry| is_config(entry) || layout::is_non_content(&entry.path))
        }
        None => extensions.is_empty(),
    }
}

/// The position of an archive or directory within the outermost download.
#[derive(Clone, Default)]
struct ArchiveLocation {
    label: String,
    /// The directories and archives that enclose it, outermost first.
    parent_directories: Vec<String>,
    /// The innermost game directory that encloses it.
    game_directory: Option<String>,
    nesting_depth: usize,
}

impl ArchiveLocation {
    fn format_label(&self, path: &str) -> String {
        [&self.label, path].join("/").trim_matches('/').into()
    }
}

impl VisitedArchive<'_> {
    /// Returns the location of this archive's `directory`.
    fn locate_directory(&self, directory: &str, target: &InstallTarget) -> ArchiveLocation {
        let names: Vec<&str> =
            [&*self.name.stem].into_iter().chain(directory.split_terminator('/')).collect();
        let game_directory = names.iter().rev().find_map(|name| target.find_game_directory(name));
        let mut location = self.location.clone();
        location.label = self.location.format_label(directory);
        location.parent_directories.extend(names.into_iter().map(String::from));
        location.game_directory = game_directory.or(location.game_directory);
        location
    }

    fn create_attachment(&self, entry: &DownloadEntry) -> (String, Rc<Download>, DownloadEntry) {
        (self.location.format_label(&entry.path), Rc::clone(self.download), entry.clone())
    }
}
