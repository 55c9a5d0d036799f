//! Access to the files of one pack, which is a directory or a zip.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use crate::formats::pak::{BUFFER_SIZE, Pak, PakReader};
use crate::{Error, IoContext, Result};

/// The name of the file that identifies a pack and lists its definition files.
pub(crate) const MANIFEST_FILE_NAME: &str = "content.def";
/// The maximum number of files in a pack.
pub(crate) const MAX_FILE_COUNT: usize = 100_000;
/// The maximum size in bytes of a file that is parsed. The game's largest is 1 kB.
pub(crate) const MAX_TEXT_SIZE: u64 = 16 << 20;

/// The maximum total size in bytes of the text that is parsed for one pack. A file counts each time it is listed.
const MAX_TOTAL_TEXT_SIZE: u64 = 2 * MAX_TEXT_SIZE;
/// The characters 0x80 to 0xA5 of code page 437, which are all of its letters but for Greek ones and `ß`.
const CP437_LETTERS: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑ";

/// One file of a pack.
#[derive(Clone, Debug)]
pub struct PackFile {
    /// The relative path, as the directory or zip spells it.
    pub(crate) name: String,
    /// The uncompressed size in bytes.
    pub(crate) size: u64,
    /// The entry's index and CRC, if the pack is a zip.
    pub(crate) zip_entry: Option<(usize, u32)>,
}

/// A pack's directory or zip, open for reading.
pub struct PackContainer {
    path: PathBuf,
    zip: Option<PakReader>,
}

impl PackContainer {
    /// Opens the directory or zip at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        let zip = if path.is_dir() { None } else { Some(open_zip(path)?.into_reader()) };
        Ok(Self { path: path.into(), zip })
    }

    /// Opens `file`. Fails if the zip has changed since `file` was listed.
    pub fn open_file(&self, file: &PackFile) -> Result<Box<dyn Read + '_>> {
        let path = self.path.join(&file.name);
        match (&self.zip, file.zip_entry) {
            (None, None) => Ok(Box::new(File::open(&path).with_path_context("read", path)?)),
            (Some(zip), Some((index, crc))) if zip.get_crc(index) == Some(crc) => {
                zip.open_entry(index).with_path_context("read", path)
            }
            _ => Err(Error::ChangedOnDisk { path: self.path.clone() }),
        }
    }
}

/// The files of one pack, indexed for the lenient lookup of the paths in its definition files.
pub(crate) struct PackFileIndex {
    container: PackContainer,
    /// Keyed by lower-case path, because packs written on Windows often use the wrong case.
    files_by_path: BTreeMap<String, Vec<PackFile>>,
    /// The directory of the manifest: empty, or ending in a slash.
    root: String,
    /// What remains of [`MAX_TOTAL_TEXT_SIZE`].
    remaining_text_bytes: Cell<u64>,
}

impl PackFileIndex {
    /// Lists the directory or zip at `path`. The pack is at `root`, or else where its manifest is.
    pub(crate) fn open(path: &Path, root: Option<&str>) -> Result<Self> {
        let listing = if path.is_dir() { list_directory(path)? } else { list_zip(path)? };
        if listing.len() > MAX_FILE_COUNT {
            return Err(Error::new_invalid(path, format!("a pack may hold at most {MAX_FILE_COUNT} files.")));
        }
        let mut files_by_path = BTreeMap::<_, Vec<_>>::new();
        for file in listing {
            if let Some(path) = normalize_path(&file.name) {
                files_by_path.entry(fold_path(&path)).or_default().push(file);
            }
        }
        let root = match root {
            Some(root) => root.into(),
            None => {
                find_single_root(files_by_path.keys()).map_err(|cause| Error::new_invalid(path, cause))?
            }
        };
        Ok(Self {
            container: PackContainer::open(path)?,
            files_by_path,
            root,
            remaining_text_bytes: Cell::new(MAX_TOTAL_TEXT_SIZE),
        })
    }

    /// Finds the file for `requested_path`, ignoring case, separator style and an added `.txt`.
    pub(crate) fn find_file(&self, requested_path: &str) -> Result<&PackFile, String> {
        let path = normalize_path(requested_path)
            .ok_or_else(|| format!("{requested_path} leads out of the pack, which is refused"))?;
        let lowercase_path = format!("{}{}", self.root, fold_path(&path));
        // Notepad appends `.txt` to file names by default.
        let case_variants = self
            .files_by_path
            .get(&lowercase_path)
            .or_else(|| self.files_by_path.get(&(lowercase_path + ".txt")));
        let best_match =
            case_variants.and_then(|files| files.iter().max_by_key(|file| file.name.ends_with(&path)));
        best_match.ok_or_else(|| format!("{path} is not in the pack"))
    }

    /// Returns the actual name and the content of the definition or land file at `requested_path`.
    pub(crate) fn read_text_file(&self, requested_path: &str) -> Result<(&str, Vec<u8>), String> {
        let file = self.find_file(requested_path)?;
        if file.size > MAX_TEXT_SIZE {
            return Err(format!("{} is over the limit of {} MB", file.name, MAX_TEXT_SIZE >> 20));
        }
        let Some(remaining_bytes) = self.remaining_text_bytes.get().checked_sub(file.size) else {
            let limit = MAX_TOTAL_TEXT_SIZE >> 20;
            return Err(format!("{} was not read: the pack lists over {limit} MB of text", file.name));
        };
        self.remaining_text_bytes.set(remaining_bytes);
        let mut bytes = Vec::new();
        let read = |content: Box<dyn Read + '_>| {
            content.take(file.size + 1).read_to_end(&mut bytes).with_path_context("read", &file.name)
        };
        self.container
            .open_file(file)
            .and_then(read)
            .map_err(|error| error.to_string().trim_end_matches('.').to_owned())?;
        Ok((&file.name, bytes))
    }

    /// Returns whether the game's exact lookup finds `requested_path`.
    pub(crate) fn is_resolvable_by_game(&self, requested_path: &str) -> bool {
        self.find_file(requested_path).is_ok_and(|file| match file.zip_entry {
            Some(_) => file.name == requested_path,
            None => self.container.path.join(requested_path.trim_start_matches('/')).is_file(),
        })
    }
}

/// Returns the directories of the manifests among `paths`, except those inside another pack.
pub(crate) fn find_pack_roots<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let manifests = paths.into_iter().filter_map(|path| {
        let (directory, name) = path.split_at(path.rfind('/').map_or(0, |slash_index| slash_index + 1));
        (name.to_lowercase().trim_end_matches(".txt") == MANIFEST_FILE_NAME).then_some(directory)
    });
    let mut roots: Vec<&str> = manifests.collect();
    roots.sort_unstable();
    roots.dedup_by(|inner, outer| inner.starts_with(*outer));
    roots
}

fn find_single_root<'a>(paths: impl Iterator<Item = &'a String>) -> Result<String, String> {
    match find_pack_roots(paths.map(String::as_str)).as_slice() {
        [root] => Ok((*root).into()),
        [] => Err(format!("it has no {MANIFEST_FILE_NAME}, so it is not a Yuuki pack.")),
        multiple_roots => {
            Err(format!("it holds several packs ({}). Install it to choose.", multiple_roots.join(", ")))
        }
    }
}

/// Returns `path` in lower case and composed, because macOS writes decomposed names.
fn fold_path(path: &str) -> String {
    path.nfc().collect::<String>().to_lowercase()
}

/// Decodes `name` as UTF-8, or else as code page 437, the zip format's default, which Windows Explorer writes.
fn decode_zip_name(name: &[u8]) -> String {
    let decode_byte = |&byte: &u8| match byte {
        0..0x80 => char::from(byte),
        0xE1 => 'ß',
        _ => CP437_LETTERS.chars().nth(usize::from(byte - 0x80)).unwrap_or(char::REPLACEMENT_CHARACTER),
    };
    str::from_utf8(name).map_or_else(|_| name.iter().map(decode_byte).collect(), String::from)
}

/// Returns `path` with `/` separators and without `.` and `..`, or `None` if it escapes its base directory.
fn normalize_path(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ if part.len() == 2 && part.ends_with(':') => return None,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Lists the files below `directory`. Symbolic links are skipped, because they can point outside the pack.
fn list_directory(directory: &Path) -> Result<Vec<PackFile>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(directory).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry.map_err(Into::into).with_path_context("list", directory)?;
        if entry.file_type().is_file()
            && let Some(name) = entry.path().strip_prefix(directory).ok().and_then(Path::to_str)
        {
            let size = entry.metadata().map_err(Into::into).with_path_context("read", entry.path())?.len();
            files.push(PackFile { name: name.into(), size, zip_entry: None });
        }
        if files.len() > MAX_FILE_COUNT {
            break;
        }
    }
    Ok(files)
}

fn open_zip(path: &Path) -> Result<Pak> {
    // Opening a named pipe would block indefinitely.
    let result = if path.is_file() { Pak::open(path) } else { Err(io::ErrorKind::InvalidData.into()) };
    match result {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(Error::new_invalid(path, "it is neither a folder nor a ZIP, so it is not a Yuuki pack."))
        }
        result => result.with_path_context("read", path),
    }
}

/// Lists the entries of the zip at `path`, up to one more than [`MAX_FILE_COUNT`].
pub(crate) fn list_zip(path: &Path) -> Result<Vec<PackFile>> {
    let mut files = Vec::new();
    let listing = open_zip(path)?.visit_entries(&mut vec![0; BUFFER_SIZE], |entry| {
        if files.len() <= MAX_FILE_COUNT {
            let name = decode_zip_name(entry.name);
            files.push(PackFile { name, size: entry.size, zip_entry: Some((files.len(), entry.crc)) });
        }
    });
    listing.with_path_context("read", path).map(|()| files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalize_path_resolves_dots_when_path_stays_inside_pack() {
        assert_eq!(normalize_path(r"/images\old/../.\rat.png").as_deref(), Some("images/rat.png"));
    }

    #[test]
    fn normalize_path_returns_none_when_path_escapes_pack() {
        assert_eq!(normalize_path("images/../../rat.png"), None);
        assert_eq!(normalize_path(r"C:\rat.png"), None);
    }

    #[test]
    fn find_pack_roots_skips_pack_when_nested_in_another() {
        let paths = ["b/Content.def.txt", "a/inner/content.def", "a/content.def", "c/readme.txt"];
        assert_eq!(find_pack_roots(paths), ["a/", "b/"]);
    }
}
