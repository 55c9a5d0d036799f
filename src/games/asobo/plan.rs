//! Plans the file operations that deploy the winners. Only files whose inputs have changed are rebuilt.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flate2::CrcWriter;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::manifest::{
    DeployedFile, DeploymentManifest, FileStatus, ORIGINALS_DIRECTORY, TrackedFile, UNVERIFIED_BACKUP,
    compute_file_crc,
};
use super::scan::is_bigfile;
use super::{Asobo, SourceFile, fold_case, iter_ancestor_directories, read_replacement};
use crate::deploy::{FileStamp, OutputMark, Plan, PlanOperation, SUPERSEDED_BACKUP};
use crate::formats::bigfile::{BigFile, BigFileObject, NameHash, ObjectEdit, RewritePlan};
use crate::model::GameSnapshot;
use crate::resolver::{EntryRef, LayerOrigin};
use crate::state::versioned;
use crate::state::{RootedPath, Store};
use crate::{Error, IoContext, Progress, Result};

/// The inputs from which one game file is built.
enum BuildInput<'a> {
    Copy(PathBuf),
    Merge(&'a BigFile, Vec<MergeInput<'a>>),
}

enum MergeInput<'a> {
    ModObject(&'a BigFile, &'a BigFileObject),
    Replacement(NameHash, PathBuf),
}

/// A file that the resolution requires in the game.
struct TargetFile<'a> {
    input: BuildInput<'a>,
    /// A digest of all its inputs, which is compared with [`DeployedFile::input_digest`].
    digest: Sha256,
}

pub(crate) fn build_plan<'a>(
    game: &'a Asobo,
    snapshot: &'a GameSnapshot,
    progress: &'a Progress,
) -> Result<Plan<'a>> {
    let mut target_files = compute_target_files(game, snapshot)?;
    let deployment = &game.deployment;
    let superseded_directory =
        snapshot.store.resolve_path(&RootedPath::generate_store_path(SUPERSEDED_BACKUP))?;
    let unverified_directory =
        snapshot.store.resolve_path(&RootedPath::generate_store_path(UNVERIFIED_BACKUP))?;
    let mut builder = PlanBuilder {
        game,
        snapshot,
        progress,
        plan: Vec::new(),
        superseded_directory,
        unverified_directory,
        emptied_store_directories: BTreeSet::new(),
        manifest: Rc::new(deployment.manifest.clone().into()),
    };
    let directories = target_files.keys().flat_map(|relative_path| iter_ancestor_directories(relative_path));
    let required_directories: BTreeSet<String> = directories.map(str::to_owned).collect();

    for (relative_path, tracked_file) in &deployment.tracked_files {
        builder.plan_file_update(relative_path, tracked_file, target_files.remove(relative_path))?;
    }
    for (relative_path, file) in target_files {
        let status = FileStamp::from_path(&game.root.join(&relative_path))
            .map_or(FileStatus::Missing, FileStatus::Unmanaged);
        builder.plan_file_update(
            &relative_path,
            &TrackedFile { status, original_stamp: None },
            Some(file),
        )?;
    }

    let PlanBuilder { mut plan, manifest, emptied_store_directories, .. } = builder;
    let store_directories = emptied_store_directories.iter().rev();
    plan.extend(
        store_directories
            .map(|directory| PlanOperation::Prune { directory: game.get_store_directory().join(directory) }),
    );
    let obsolete_directories = deployment
        .manifest
        .created_directories
        .difference(&required_directories)
        .collect::<Vec<_>>()
        .into_iter()
        .rev();
    plan.extend(
        obsolete_directories.map(|directory| PlanOperation::Prune { directory: game.root.join(directory) }),
    );
    manifest.borrow_mut().created_directories = required_directories
        .into_iter()
        .filter(|directory| {
            deployment.manifest.created_directories.contains(directory) || !game.root.join(directory).exists()
        })
        .collect();
    if !plan.is_empty() || deployment.load_warning.is_some() || *manifest.borrow() != deployment.manifest {
        plan.extend(versioned::plan_deferred_save(&deployment.get_manifest_path(), move || manifest.take())?);
    }
    Ok(plan)
}

/// Returns the required files by relative path, in the letter case that the paths have on disk.
fn compute_target_files<'a>(
    game: &'a Asobo,
    snapshot: &'a GameSnapshot,
) -> Result<BTreeMap<String, TargetFile<'a>>> {
    let mut layers: Vec<_> =
        snapshot.content.iter_layers().filter(|(_, layer)| layer.origin != LayerOrigin::Stock).collect();
    // Sorting by id keeps the digests unchanged when mods without conflicts are reordered.
    layers.sort_by_key(|(_, layer)| &layer.id);
    let mut target_files = BTreeMap::new();
    let mut case_map = PathCaseMap::from_game(game);
    for (id, layer) in layers {
        let tree = game.find_tree(layer).ok();
        for (&key, index) in snapshot.content.get_layer_keys(id).iter().zip(0..) {
            let entry = EntryRef { layer: id, index };
            if snapshot.content.get_winner(key) != Some(entry) {
                continue;
            }
            let key = snapshot.content.get_entry(entry).get_key().to_string();
            let (path, object, input_fingerprint) = match (snapshot.find_replacement(entry), tree) {
                (Some(replacement), _) => (
                    snapshot.store.resolve_content_path(&replacement.rooted_path)?,
                    None,
                    format!("{} {}", replacement.size, replacement.crc),
                ),
                (None, Some(tree)) => {
                    let (SourceFile { path, stamp, .. }, object) = tree.locate_entry(index as usize);
                    (path.clone(), object, format!("{} {} {}", layer.id, stamp.size, stamp.modified))
                }
                (None, None) => continue,
            };
            let file = if let Some((source, stock, name)) = game.locate_object(&key) {
                let file = target_files.entry(source.relative_path.clone()).or_insert_with(|| TargetFile {
                    input: BuildInput::Merge(stock, Vec::new()),
                    digest: Sha256::new_with_prefix(source.stamp.size.to_le_bytes()),
                });
                if let BuildInput::Merge(_, parts) = &mut file.input {
                    parts.push(object.map_or(MergeInput::Replacement(name, path), |(file, object)| {
                        MergeInput::ModObject(file, object)
                    }));
                }
                file
            } else if iter_ancestor_directories(&key).next_back().is_some_and(is_bigfile) {
                // A replaced object is not deployed while the game lacks its BigFile.
                continue;
            } else {
                target_files
                    .entry(case_map.canonicalize_case(&key))
                    .or_insert(TargetFile { input: BuildInput::Copy(path), digest: Sha256::new() })
            };
            file.digest.update(format!("{} {input_fingerprint}\n", fold_case(&key)));
        }
    }
    Ok(target_files)
}

/// The existing letter case of each file and directory, by lower-case path. The games ignore case, but
/// Linux file systems do not.
struct PathCaseMap(HashMap<String, String>);

impl PathCaseMap {
    fn from_game(game: &Asobo) -> Self {
        let paths = game
            .get_stock_tree()
            .sources
            .iter()
            .map(|source| &source.relative_path)
            .chain(game.deployment.tracked_files.keys());
        let paths_and_ancestors =
            paths.flat_map(|path| iter_ancestor_directories(path).chain([path.as_str()]));
        Self(paths_and_ancestors.map(|path| (fold_case(path), path.to_owned())).collect())
    }

    fn canonicalize_case(&mut self, path: &str) -> String {
        path.split('/').fold(String::new(), |parent, part| {
            let path = if parent.is_empty() { part.to_owned() } else { format!("{parent}/{part}") };
            self.0.entry(fold_case(&path)).or_insert(path).clone()
        })
    }
}

struct PlanBuilder<'a> {
    game: &'a Asobo,
    snapshot: &'a GameSnapshot,
    progress: &'a Progress,
    plan: Plan<'a>,
    /// The destination of originals that a game update has superseded.
    superseded_directory: PathBuf,
    /// The destination of removed files whose manifest record is missing or incomplete.
    unverified_directory: PathBuf,
    /// The store's subdirectories from which originals are moved back.
    emptied_store_directories: BTreeSet<String>,
    /// The new manifest. Each write operation inserts its record when it runs.
    manifest: Rc<RefCell<DeploymentManifest>>,
}

impl<'a> PlanBuilder<'a> {
    fn plan_file_update(
        &mut self,
        relative_path: &str,
        tracked_file: &TrackedFile,
        target: Option<TargetFile<'a>>,
    ) -> Result<()> {
        let deployment = &self.game.deployment;
        let path = self.game.root.join(relative_path);
        let original = deployment.get_original_path(relative_path);
        // Paths from the manifest and from imported profiles are untrusted, and must stay inside the root.
        self.snapshot.store.to_rooted_path(&path)?;
        if fold_case(relative_path).starts_with(Store::DIRECTORY_NAME) {
            return Err(Error::new_invalid(
                path,
                "a mod cannot write to Pakstack's own folder. Turn it off.",
            ));
        }
        if deployment.is_original_missing(relative_path) {
            // The file may be the game's only copy. Its record stays, so that it is never used as an original.
            return Ok(());
        }
        let target = target.map(|file| (file.input, crate::text::encode_hex(&file.digest.finalize()[..12])));
        let deployed_file = deployment.manifest.files.get(relative_path);
        if matches!(tracked_file.status, FileStatus::Managed(_))
            && target.as_ref().map(|(_, digest)| digest) == deployed_file.map(|file| &file.input_digest)
        {
            return Ok(());
        }
        self.manifest.borrow_mut().files.remove(relative_path);
        let replaced_original = deployment.get_replaces_original(relative_path);
        let is_recovered = deployed_file.is_some_and(|file| file.input_digest.is_empty());
        match (tracked_file.status, tracked_file.original_stamp) {
            (FileStatus::Managed(stamp), _) if replaced_original.is_some() && !is_recovered => {
                self.plan.push(PlanOperation::Delete { path: path.clone(), stamp })
            }
            // A managed file without `replaces_original` is in a directory that a plan created. A game update
            // may have put a stock file there since, so it is retained too.
            (FileStatus::Managed(_) | FileStatus::Unverified(_), _) => self.plan.push(PlanOperation::Move {
                from: path.clone(),
                to: self.unverified_directory.join(relative_path),
            }),
            (FileStatus::Unmanaged(current_stamp), Some(original_stamp)) => {
                self.plan_original_removal(relative_path, original_stamp, current_stamp)?
            }
            _ => {}
        }
        let is_unmanaged = matches!(tracked_file.status, FileStatus::Unmanaged(_));
        if let Some((input, digest)) = target {
            if is_unmanaged {
                if !path.symlink_metadata().with_path_context("read", &path)?.is_file() {
                    return Err(Error::new_invalid(
                        path,
                        "a mod changes this, but it is a link or a folder. Put a file there.",
                    ));
                }
                self.plan.push(PlanOperation::Move { from: path.clone(), to: original });
            }
            let replaces_original =
                is_unmanaged || tracked_file.original_stamp.is_some() || replaced_original == Some(true);
            self.plan_file_write(relative_path, path, input, digest, replaces_original);
        } else if tracked_file.original_stamp.is_some() {
            if !is_unmanaged {
                self.plan.push(PlanOperation::Move { from: original, to: path });
            }
            let backup_path = format!("{ORIGINALS_DIRECTORY}/{relative_path}");
            self.emptied_store_directories.extend(iter_ancestor_directories(&backup_path).map(str::to_owned));
        }
        Ok(())
    }

    /// Plans removing the stored original of a file that was overwritten externally, so that it is never
    /// restored over the newer file.
    fn plan_original_removal(
        &mut self,
        relative_path: &str,
        original_stamp: FileStamp,
        current_stamp: FileStamp,
    ) -> Result<()> {
        let original = self.game.deployment.get_original_path(relative_path);
        if original_stamp.size == current_stamp.size
            && compute_file_crc(&original)? == compute_file_crc(&self.game.root.join(relative_path))?
        {
            // The game's own file was restored externally, so the stored copy is redundant.
            self.plan.push(PlanOperation::Delete { path: original, stamp: original_stamp });
        } else {
            self.plan.push(PlanOperation::Move {
                from: original,
                to: self.superseded_directory.join(relative_path),
            });
        }
        Ok(())
    }

    fn plan_file_write(
        &mut self,
        relative_path: &str,
        path: PathBuf,
        input: BuildInput<'a>,
        digest: String,
        replaces_original: bool,
    ) {
        let relative_path = relative_path.to_owned();
        let target = path.clone();
        let manifest = self.manifest.clone();
        let progress = self.progress;
        let content = move |file: &mut File| {
            let mut writer = CrcWriter::new(&*file);
            input.write_output(&mut writer, &target, progress)?;
            let mark = if replaces_original { OutputMark::Replacement } else { OutputMark::Added };
            mark.write_to_file(file, relative_path.as_bytes()).with_path_context("write", &target)?;
            let deployed_file = DeployedFile {
                stamp: FileStamp::from_metadata(&file.metadata().with_path_context("read", &target)?),
                crc: writer.crc().sum(),
                input_digest: digest,
                replaces_original: Some(replaces_original),
            };
            manifest.borrow_mut().files.insert(relative_path, deployed_file);
            Ok(())
        };
        self.plan.push(PlanOperation::Write { path, replaces: None, content: Box::new(content) });
    }
}

impl BuildInput<'_> {
    fn write_output(self, writer: &mut CrcWriter<&File>, target: &Path, progress: &Progress) -> Result<()> {
        match self {
            Self::Copy(source) => {
                progress.advance(0)?;
                io::copy(&mut File::open(&source).with_path_context("read", &source)?, writer)
                    .map(drop)
                    .with_path_context("write", target)
            }
            Self::Merge(stock, parts) => {
                let edits = parts.into_iter().map(|part| match part {
                    MergeInput::ModObject(file, object) => Ok(ObjectEdit::from_object(file, object)),
                    MergeInput::Replacement(name, path) => {
                        Ok(ObjectEdit::new(name, 0, read_replacement(&path, stock.get_version())?))
                    }
                });
                let edits = edits.collect::<Result<Vec<_>>>()?;
                let rewrite = RewritePlan::from_edits(stock, &edits)?;
                rewrite.write_file(writer, target, progress)?;
                rewrite.verify_output(writer.get_ref(), target, progress)
            }
        }
    }
}
