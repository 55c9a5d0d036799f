//! Keeps the readmes and pictures of a download in the store, where the mods' details find them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use crate::formats::download::{Download, DownloadEntry};
use crate::model::GameSnapshot;
use crate::state::{
    ChangeBuilder, InstallAction, InstalledMod, StagedPath, StoredAttachments, StoredDownload, versioned,
};
use crate::{Error, IoContext, Result, get_file_name};

const MAX_README_BYTES: u64 = 1 << 20;
const MAX_PICTURE_BYTES: u64 = 16 << 20;
const MAX_PICTURES_PER_MOD: usize = 8;

/// The directories whose images are a mod's material, and not pictures of it.
const ARTWORK_DIRECTORIES: &[&str] = &["textures", "models", "source", "sources"];

/// A readme or a picture in a download.
struct Attachment<'a> {
    /// The lower-case path in the download.
    path: String,
    source: &'a Download,
    entry: &'a DownloadEntry,
    is_picture: bool,
}

impl<'a> Attachment<'a> {
    fn from_entry(path: &str, source: &'a Download, entry: &'a DownloadEntry) -> Option<Self> {
        let path = path.to_lowercase();
        let name = path.rsplit('/').next()?;
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_artwork = path.split('/').any(|directory| ARTWORK_DIRECTORIES.contains(&directory));
        let is_picture = ["png", "jpg", "jpeg", "bmp", "tga"].contains(&extension) && !is_artwork;
        let is_legal_text = ["licen", "copying", "gpl"].iter().any(|word| stem.contains(word));
        let is_readme =
            ["txt", "md", "nfo", "1st"].contains(&extension) && !is_legal_text || name == "readme";
        let is_kept =
            is_picture && entry.size <= MAX_PICTURE_BYTES || is_readme && entry.size <= MAX_README_BYTES;
        is_kept.then_some(Self { path, source, entry, is_picture })
    }

    fn get_stem(&self) -> &str {
        get_stem(&self.path)
    }
}

fn get_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Yields `path` and then its parent directories, ending with the empty string.
fn iter_ancestors(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.rmatch_indices('/').map(|(end, _)| &path[..end])).chain([""])
}

/// Returns, for each of the lower-case `mod_paths`, the indices of its `attachments`, the most specific first.
/// An attachment belongs to the mods that it is named after, or else to those in its nearest directory that
/// has any.
fn assign_attachments(mod_paths: &[String], attachments: &[Attachment]) -> Vec<Vec<usize>> {
    let mod_directories: HashSet<&str> = mod_paths.iter().flat_map(|path| iter_ancestors(path)).collect();
    let mod_stems: HashSet<&str> = mod_paths.iter().map(|path| get_stem(path)).collect();
    let mut indices_by_stem: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut indices_by_directory: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut indices: Vec<usize> = (0..attachments.len()).collect();
    indices.sort_by_cached_key(|&index| {
        let attachment = &attachments[index];
        (
            !attachment.get_stem().replace([' ', '_'], "").contains("readme"),
            attachment.path.matches('/').count(),
        )
    });
    for index in indices {
        let attachment = &attachments[index];
        if mod_stems.contains(attachment.get_stem()) {
            indices_by_stem.entry(attachment.get_stem()).or_default().push(index);
        } else if let Some(directory) =
            iter_ancestors(&attachment.path).find(|path| mod_directories.contains(path))
        {
            indices_by_directory.entry(directory).or_default().push(index);
        }
    }
    let list_indices = |path: &String| {
        let shared = iter_ancestors(path).filter_map(|directory| indices_by_directory.get(directory));
        let mut seen_indices = HashSet::new();
        let indices = indices_by_stem.get(get_stem(path)).into_iter().chain(shared).flatten().copied();
        indices.filter(|&index| seen_indices.insert(index)).collect()
    };
    mod_paths.iter().map(list_indices).collect()
}

impl ChangeBuilder {
    /// Stages the record of `download`, unless it would say nothing. `mods` has the path in the download of
    /// each mod, with its result if it was installed. `files` has the path, archive and entry of each file that
    /// may be a readme or a picture.
    pub(crate) fn stage_download_record<'a>(
        &mut self,
        snapshot: &GameSnapshot,
        download: &Path,
        mods: &[(String, Option<InstalledMod>)],
        files: impl Iterator<Item = (&'a str, &'a Download, &'a DownloadEntry)>,
    ) -> Result<()> {
        let mut actions = mods.iter().filter_map(|(_, installed)| Some(installed.as_ref()?.action));
        if !actions.any(|action| matches!(action, InstallAction::Installed | InstallAction::Updated)) {
            return Ok(());
        }
        let attachments: Vec<_> =
            files.filter_map(|(path, source, entry)| Attachment::from_entry(path, source, entry)).collect();
        let mod_paths: Vec<String> = mods.iter().map(|(path, _)| path.to_lowercase()).collect();
        let mut record = StoredDownload { name: get_file_name(download), ..StoredDownload::default() };
        let mut file_names = BTreeMap::new();
        for ((_, installed), indices) in mods.iter().zip(assign_attachments(&mod_paths, &attachments)) {
            let Some(installed) = installed else { continue };
            let (pictures, readmes): (Vec<usize>, Vec<_>) =
                indices.iter().partition(|&&index| attachments[index].is_picture);
            let mut keep_file = |&index: &usize| {
                let name = attachments[index].entry.get_file_name();
                let name = name[name.ceil_char_boundary(name.len().saturating_sub(60))..]
                    .replace(|character: char| !character.is_alphanumeric() && character != '.', "_");
                file_names.entry(index).or_insert(format!("{index}-{name}")).clone()
            };
            let readme = readmes.first().map(&mut keep_file);
            let pictures = pictures.iter().take(MAX_PICTURES_PER_MOD).map(keep_file).collect();
            record.mods.insert(installed.id.clone(), StoredAttachments { readme, pictures });
        }
        if file_names.is_empty() && record.mods.len() < 2 {
            return Ok(());
        }

        let staged = self.stage_record_directory(&record)?;
        let mut files: Vec<_> = file_names.iter().map(|(&index, name)| (&attachments[index], name)).collect();
        files.sort_by_key(|(attachment, _)| attachment.source.path());
        for files in files.chunk_by(|(a, _), (b, _)| a.source.path() == b.source.path()) {
            let targets = files.iter().map(|(attachment, name)| (attachment.entry, staged.path.join(name)));
            match files[0].0.source.unpack_entries(targets.collect(), &self.progress) {
                Err(error @ Error::Invalid { .. }) => {
                    self.notes.push(format!("Its readme and pictures were not kept. {error}"));
                    return Ok(());
                }
                result => result?,
            }
        }
        self.install_record_directory(snapshot, &staged)
    }

    /// Stages a directory that holds only the file of `record`.
    pub(super) fn stage_record_directory(&mut self, record: &StoredDownload) -> Result<StagedPath> {
        let staged = self.stage_path(StoredDownload::PARENT_DIRECTORY)?;
        let path = staged.path.join(StoredDownload::FILE_NAME);
        let text = versioned::to_text(&path, record)?;
        fs::create_dir(&staged.path)
            .and_then(|()| fs::write(&path, text))
            .with_path_context("write", &path)?;
        Ok(staged)
    }

    /// Records the move of `staged` into the store's directory of records, as the newest.
    pub(super) fn install_record_directory(
        &mut self,
        snapshot: &GameSnapshot,
        staged: &StagedPath,
    ) -> Result<()> {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let directory = snapshot.store.directory().join(StoredDownload::PARENT_DIRECTORY);
        self.install_staged(staged, &directory.join(format!("{time:014x}-{:04x}", fastrand::u16(..))))
    }
}
