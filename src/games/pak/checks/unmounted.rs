//! Reports paks that the engine does not mount because of their directory or file name.

use std::path::Path;

use bstr::ByteSlice;

use super::{PakCheckContext, ReinstallMod};
use crate::games::pak::PakType;
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::Layer;

/// Words in the names of directories to which users move paks to disable them.
const BACKUP_DIRECTORY_KEYWORDS: &[&str] = &["backup", "disabled", "inactive", "off", "old", "unused"];

pub(crate) fn check_unmounted_paks(context: &PakCheckContext<'_>, snapshot: &GameSnapshot) -> Vec<Finding> {
    let mounted: foldhash::HashSet<&Path> = context.paks.iter().map(|pak| pak.path.as_path()).collect();
    let loose = context.paks.iter_mounted(snapshot).filter(|(.., pak)| pak.pak_type == PakType::Loose);
    let files = loose.flat_map(|(_, layer, pak)| {
        layer.entries.iter().zip(&pak.listing.files).map(move |(entry, path)| (layer, entry.get_key(), path))
    });
    let unmounted_files = files.filter(|(.., path)| !mounted.contains(path.as_path()));
    unmounted_files.filter_map(|(layer, key, path)| check_unmounted_file(context, layer, key, path)).collect()
}

fn check_unmounted_file(
    context: &PakCheckContext<'_>,
    layer: &Layer,
    key: &[u8],
    path: &Path,
) -> Option<Finding> {
    let lowercase_key = key.to_ascii_lowercase();
    let (directory, name) = lowercase_key.rsplit_once_str("/").unwrap_or((b"", &lowercase_key));
    let is_pak = name.ends_with_str(context.extension);
    let is_download =
        directory.is_empty() && [".zip", ".7z", ".rar"].iter().any(|suffix| name.ends_with_str(suffix));
    // Some engines manage `mods/` themselves, and `._` files are AppleDouble metadata.
    if !(is_pak || is_download) || lowercase_key.starts_with(b"mods/") || name.starts_with(b"._") {
        return None;
    }
    let is_in_backup_directory = directory
        .fields_with(|character| !character.is_alphabetic())
        .any(|word| BACKUP_DIRECTORY_KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word));
    let (severity, reason) = if !directory.is_empty() {
        (if is_in_backup_directory { Severity::Note } else { Severity::Warning }, "it is in a subfolder")
    } else if name.starts_with(b".") {
        (Severity::Note, "its name starts with a dot")
    } else if !key.ends_with(&name[name.len() - 3..]) {
        (Severity::Warning, "its extension is not in lower case")
    } else {
        (Severity::Note, "it is a download, not a pak")
    };
    let finding =
        Finding::new("unmounted-pak", severity, format!("The game never loads {}: {reason}.", key.as_bstr()));
    Some(finding.with_file(path, None).with_layer(layer).with_fix("Install it", ReinstallMod(path.into())))
}
