//! Installs a download as a mod that contains only its differences from the stock files.
//!
//! A mod's BigFile is reduced at installation, while the stock file is still the author's baseline. Otherwise
//! the mod would revert, after a game update, the objects that it never changed.

use std::fs::{self, File};
use std::path::Path;

use super::layout::InstallLayout;
use super::manifest::compute_file_crc;
use super::scan::{self, CHANGES_SUFFIX, ListedFile, is_bigfile};
use super::{Asobo, mods};
use crate::formats::bigfile::{BigFile, LoadDepth, ObjectEdit, RewritePlan};
use crate::formats::copy_file_contents;
use crate::formats::download::{Download, DownloadFormat, find_portability_error};
use crate::model::{GameSnapshot, ModFormat};
use crate::state::{
    AlternativeSelection, ChangeBuilder, DownloadAlternative, InstallAction, InstallOutcome, InstalledMod,
};
use crate::text::CountNoun;
use crate::{Error, IoContext, Result, get_file_name};

pub(crate) static MOD_FORMAT: ModFormat = ModFormat {
    title: "an Asobo game",
    is_zip_based: false,
    extensions: &["dpc", "dgc", "dps", "d36", "dp3", "drv", "dxb", "dpp"],
    file_names: &[],
};

pub(crate) fn install_download(
    game: &Asobo,
    snapshot: &GameSnapshot,
    download: &Path,
    selection: &AlternativeSelection,
    change: &mut ChangeBuilder,
) -> Result<InstallOutcome> {
    let absolute = download.canonicalize().with_path_context("open", download)?;
    let name = get_file_name(if download.file_name().is_some() { download } else { &absolute });
    if let Some(reason) = find_portability_error(&name) {
        return Err(Error::new_invalid(download, format!("its name {reason}. Rename it, then try again.")));
    }
    let archive = if is_single_file(game, download, &name)? { None } else { Some(Download::open(download)?) };
    let paths: Vec<&str> = match &archive {
        Some(archive) => archive.entries().iter().map(|entry| &*entry.path).collect(),
        None => vec![&name],
    };
    let layout = InstallLayout::from_paths(&paths, game.get_stock_tree());
    if layout.mappings_by_wrapper.is_empty() {
        return Err(Error::new_invalid(download, describe_layout_error(game, download, &paths)));
    }
    let alternatives = list_alternatives(&layout);
    let has_conflict = alternatives.iter().any(|alternative| !alternative.suggested);
    let selection = if has_conflict { selection } else { &AlternativeSelection::All };
    let Some(selected_indices) = selection.select_indices(&alternatives) else {
        return Ok(InstallOutcome::SelectionRequired(alternatives));
    };
    change.notes.extend(format_unmapped_note(&name, &layout.unmapped_paths));

    let staged = change.stage_path(&name)?;
    let target_paths = map_target_paths(game, &paths, &layout, &selected_indices);
    if let Some(archive) = &archive {
        archive.unpack_with_paths(&staged.path, |entry| target_paths[&*entry.path], &change.progress)?;
    } else {
        let destination = staged.path.join(target_paths[&*name].unwrap_or(&name));
        destination.parent().map_or(Ok(()), fs::create_dir_all).with_path_context("create", &destination)?;
        copy_file_contents(download, &destination)?;
    }
    for file in scan::list_files(&staged.path) {
        reduce_to_delta(game, &file, change).map_err(|error| match error {
            Error::Invalid { path, cause } if path.starts_with(&staged.path) => {
                Error::new_invalid(download, format!("{}: {cause}", file.relative_path))
            }
            other => other,
        })?;
    }
    if scan::list_files(&staged.path).is_empty() {
        change.notes.push(format!(
            "{name} changes nothing: its files are the same as the game's. If it was copied in by hand, put \
             the game's own files back and install it again."
        ));
    }

    let previous_layer = game
        .layers
        .iter()
        .find(|layer| layer.id.as_str().eq_ignore_ascii_case(mods::format_mod_id(&name).as_str()));
    let name = previous_layer.map_or(&*name, |layer| &layer.name);
    change.install_staged(&staged, &game.get_store_directory().join(mods::MODS_DIRECTORY).join(name))?;
    change.enable_installed_mod(snapshot, mods::format_mod_id(name));
    let action = InstallAction::from_update(previous_layer.is_some());
    let installed = InstalledMod::new(mods::format_mod_id(name), name, action);
    if let Some(archive) = &archive {
        let entries = archive.entries().iter().filter(|entry| target_paths[&*entry.path].is_none());
        let files = entries.map(|entry| (&*entry.path, archive, entry));
        change.stage_download_record(
            snapshot,
            download,
            &[(String::new(), Some(installed.clone()))],
            files,
        )?;
    }
    Ok(change.finish_install([installed]))
}

/// Returns whether `download` is one game file called `name`, as opposed to an archive or a directory.
fn is_single_file(game: &Asobo, download: &Path, name: &str) -> Result<bool> {
    if DownloadFormat::detect_format(download)?.is_some() {
        return Ok(false);
    }
    let mut stock_names =
        game.get_stock_tree().sources.iter().filter_map(|source| source.relative_path.rsplit('/').next());
    Ok(is_bigfile(name) || stock_names.any(|stock_name| stock_name.eq_ignore_ascii_case(name)))
}

/// Returns one alternative for each wrapper directory. All are suggested if none of them conflict.
fn list_alternatives(layout: &InstallLayout) -> Vec<DownloadAlternative> {
    let create_alternative = |(directory, suggested): (&&str, bool)| {
        let name = if directory.is_empty() { "top level" } else { directory.trim_end_matches('/') };
        DownloadAlternative::new(name, suggested)
    };
    layout.mappings_by_wrapper.keys().zip(layout.compute_compatibility()).map(create_alternative).collect()
}

/// Maps each of the download's `paths` to its path in the game, or to `None` if it is not installed.
fn map_target_paths<'a>(
    game: &'a Asobo,
    paths: &[&'a str],
    layout: &'a InstallLayout,
    selected_indices: &[usize],
) -> foldhash::HashMap<&'a str, Option<&'a str>> {
    let mut target_paths = vec![None; paths.len()];
    let mapping_groups: Vec<_> = layout.mappings_by_wrapper.values().collect();
    for (path_index, target_path) in selected_indices.iter().flat_map(|&index| mapping_groups[index]) {
        // The stock file's letter case makes the key's text independent of the winner.
        let stock_file = game.get_stock_tree().find_source(target_path);
        target_paths[*path_index] = Some(stock_file.map_or(target_path, |file| &file.relative_path).as_str());
    }
    paths.iter().copied().zip(target_paths).collect()
}

fn format_unmapped_note(name: &str, unmapped_paths: &[&str]) -> Option<String> {
    let (first_path, other_paths) = unmapped_paths.split_first()?;
    let overflow_suffix = match other_paths.len() {
        0 => String::new(),
        count => format!(" and {} more", CountNoun::FILE.format_count(count)),
    };
    Some(format!("Left out of {name}, having no place in the game: {first_path}{overflow_suffix}."))
}

fn describe_layout_error(game: &Asobo, download: &Path, paths: &[&str]) -> String {
    let first_stock_bigfile = game.get_stock_tree().iter_bigfiles().next();
    let example = first_stock_bigfile.map_or("DATAS/SHARED.DPC", |(source, _)| &source.relative_path);
    let unsupported_version = BigFile::read_version(download).ok().filter(|&incoming| {
        game.get_stock_tree().iter_bigfiles().all(|(_, file)| file.get_version() != incoming)
    });
    match unsupported_version {
        Some(incoming) => {
            format!("it was made for version {}, which is not this game's.", incoming.format_with_title())
        }
        None if paths.iter().any(is_bigfile) => format!(
            "its BigFiles do not match exactly one of this game's by name, so it may be for another game. \
             If not, put them in folders like the game's own, as in {example}, and install that."
        ),
        None => format!(
            "nothing in it matches this game's files or folders, so it seems to be for another game. \
             A mod mirrors the game's tree, as in {example}."
        ),
    }
}

/// Removes `file` if it equals the stock file, and reduces a BigFile to the objects that differ.
fn reduce_to_delta(game: &Asobo, file: &ListedFile, change: &mut ChangeBuilder) -> Result<()> {
    let ListedFile { relative_path, path, stamp } = file;
    let remove = || fs::remove_file(path).with_path_context("remove", path);
    if !is_bigfile(relative_path) {
        return match game.get_stock_tree().find_source(relative_path) {
            Some(stock)
                if stock.stamp.size == stamp.size
                    && compute_file_crc(&stock.path)? == compute_file_crc(path)? =>
            {
                remove()
            }
            _ => Ok(()),
        };
    }
    let incoming = BigFile::load(path, LoadDepth::Full, &change.progress)?;
    let unsafe_problem = incoming.problems.iter().find(|problem| problem.is_unsafe());
    let Some(stock) = game.get_stock_tree().find_stock_bigfile(relative_path, &incoming)? else {
        change
            .notes
            .extend(unsafe_problem.map(|problem| format!("{relative_path} may crash the game: {problem}.")));
        return Ok(());
    };
    change.notes.extend(unsafe_problem.map(|problem| {
        format!(
            "The mod's {relative_path} was packed unsafely: {problem}. Pakstack's merged copy is laid out afresh."
        )
    }));
    let missing_count = stock
        .iter_unique_objects()
        .filter(|object| incoming.find_handle(object.get_name()).is_none())
        .count();
    if missing_count > 0 {
        let missing_count = super::KIND.key_noun.format_count(missing_count);
        change.notes.push(format!(
            "The mod's {relative_path} lacks {missing_count} of the game's. Other mods may need them, so they stay."
        ));
    }

    let changes = incoming.find_changed_objects(stock, &change.progress)?;
    if !changes.is_empty() {
        let edits: Vec<_> =
            changes.into_iter().map(|object| ObjectEdit::from_object(&incoming, object)).collect();
        let empty_bigfile = BigFile::new_empty(incoming.get_version());
        let output = path.with_added_extension(&CHANGES_SUFFIX[1..]);
        let mut file = File::create_new(&output).with_path_context("create", &output)?;
        RewritePlan::from_edits(&empty_bigfile, &edits)?.write_file(&mut file, path, &change.progress)?;
    }
    remove()
}
