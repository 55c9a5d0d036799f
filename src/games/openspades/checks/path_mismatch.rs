//! Reports mod files that differ from a stock path only in their extension or a missing directory.

use bstr::{BStr, BString, ByteSlice};

use super::{CompiledScripts, is_stock};
use crate::games::pak::checks::{ContentTransform, RewriteFiles, format_truncated_list, group_by_key};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{EntryRef, LayerId, LayerOrigin};

const SOUND_EXTENSIONS: &[&str] = &["opus", "wav", "ogg", "mp3", "flac"];
const IMAGE_EXTENSIONS: &[&str] = &["png", "tga", "jpg", "jpeg", "bmp", "tif"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PathMismatch {
    SoundExtension,
    ImageExtension,
    /// `Models/SMG` instead of `Models/Weapons/SMG`, as in the wiki's example.
    Directory,
}

pub(crate) fn check_path_mismatches(scripts: &CompiledScripts, snapshot: &GameSnapshot) -> Vec<Finding> {
    let content = &snapshot.content;
    let is_unrequested = |&(key, winner): &(_, EntryRef)| {
        snapshot.get_entry_layer(winner).origin != LayerOrigin::Replacements
            && !content.iter_key_entries(key).any(|entry| is_stock(snapshot, entry))
    };
    let mismatches = content.iter_winners().filter(is_unrequested).filter_map(|(_, winner)| {
        let entry = content.get_entry(winner);
        let (mismatch, intended_path) = find_intended_stock_path(snapshot, winner.layer, entry.get_key())?;
        if scripts.has_reference(entry.get_key()) {
            return None;
        }
        Some(((winner.layer, mismatch), (entry.get_source_name(), intended_path)))
    });
    group_by_key(mismatches)
        .into_iter()
        .filter_map(|((layer, mismatch), files)| build_finding(snapshot, layer, mismatch, &files))
        .collect()
}

/// Returns the stock path that `key` was probably meant to be, unless `layer` also provides that path.
fn find_intended_stock_path<'a>(
    snapshot: &'a GameSnapshot,
    layer: LayerId,
    key: &[u8],
) -> Option<(PathMismatch, &'a BStr)> {
    let find_stock_key = |path: Vec<u8>| {
        let entries: Vec<EntryRef> =
            snapshot.content.iter_key_entries(snapshot.content.find_key(path)?).collect();
        let stock = entries.iter().find(|&&entry| is_stock(snapshot, entry))?;
        entries.iter().all(|entry| entry.layer != layer).then(|| snapshot.content.get_entry(*stock).get_key())
    };
    let (stem, extension) = key.rsplit_once_str(".")?;
    let has_extension = |extension_group: &[&str]| {
        extension_group.iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
    };
    let find_other_format = |(mismatch, extension_group): (PathMismatch, &[&str])| {
        Some((
            mismatch,
            extension_group
                .iter()
                .find_map(|other| find_stock_key([stem, b".", other.as_bytes()].concat()))?,
        ))
    };
    let extension_group =
        [(PathMismatch::SoundExtension, SOUND_EXTENSIONS), (PathMismatch::ImageExtension, IMAGE_EXTENSIONS)]
            .into_iter()
            .find(|(_, extension_group)| has_extension(extension_group));
    extension_group.and_then(find_other_format).or_else(|| {
        let (top, rest) = key.split_once_str("/")?;
        Some((PathMismatch::Directory, find_stock_key([top, b"/Weapons/", rest].concat())?))
    })
}

fn build_finding(
    snapshot: &GameSnapshot,
    layer: LayerId,
    mismatch: PathMismatch,
    files: &[(&BStr, &BStr)],
) -> Option<Finding> {
    let layer = snapshot.content.get_layer(layer);
    let &(first, requested_path) = files.first()?;
    let (check_id, reason) = match mismatch {
        PathMismatch::SoundExtension | PathMismatch::ImageExtension => {
            ("wrong-extension", "and never tries another extension")
        }
        PathMismatch::Directory => ("wrong-folder", "in the Weapons folder"),
    };
    let paths = format_truncated_list(files.iter().map(|(path, _)| path));
    let message =
        format!("The game never loads {paths} in {}. It asks for {requested_path}, {reason}.", layer.name);
    let finding = Finding::new(check_id, Severity::Warning, message).with_layer(layer).with_key(first);

    let create_rewrite = |transform: fn() -> ContentTransform| RewriteFiles {
        layer: layer.id.clone(),
        files: files.iter().map(|&(from, to)| (BString::from(from), to.into(), transform())).collect(),
    };
    Some(match mismatch {
        PathMismatch::Directory => {
            finding.with_fix("Move the files", create_rewrite(|| ContentTransform::Unchanged))
        }
        PathMismatch::SoundExtension
            if files.iter().all(|(_, requested_path)| requested_path.ends_with(b".opus")) =>
        {
            finding.with_fix("Convert to Opus", create_rewrite(|| ContentTransform::ConvertToOpus))
        }
        PathMismatch::SoundExtension | PathMismatch::ImageExtension => finding,
    })
}
