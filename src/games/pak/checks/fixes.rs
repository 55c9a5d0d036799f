//! The quick fixes that several checks share. Each moves replaced files to the store, so it can be undone.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};

use crate::formats::audio::{self, Sound};
use crate::formats::download::{Download, find_portability_error, pack_directory};
use crate::model::{Finding, GameSnapshot, Intent};
use crate::resolver::{Layer, ModId, fold_key};
use crate::state::{AlternativeSelection, ChangeBuilder, InstallOutcome};
use crate::text::CountNoun;
use crate::{Error, IoContext, Progress, Result};

/// Moves the file or directory at this path to the store, and installs it as a download.
pub(crate) struct ReinstallMod(pub PathBuf);

impl Intent for ReinstallMod {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        change.move_to_store(&self.0)?;
        let initial_edit_count = change.step.edits.len();
        let outcome =
            snapshot.game.install_download(snapshot, &self.0, &AlternativeSelection::Prompt, change)?;
        if let InstallOutcome::SelectionRequired(alternatives) = outcome {
            let names: Vec<&str> = alternatives.iter().map(|alternative| alternative.name.as_str()).collect();
            let path = self.0.display();
            return Err(Error::new_refused(format!(
                "{path} holds alternatives. Choose from: {}.",
                names.join(", ")
            )));
        }
        if change.step.edits.len() == initial_edit_count {
            return Err(Error::new_invalid(
                &self.0,
                "it is installed already, so there is nothing to repair.",
            ));
        }
        Ok(())
    }
}

impl Finding {
    /// Adds a fix that repacks `layer` if it can be unpacked, and otherwise one that disables it.
    #[must_use]
    pub(crate) fn with_repack_fix(self, layer: &Layer) -> Self {
        if Download::open(&layer.path).is_ok_and(|download| !download.entries().is_empty()) {
            self.with_fix("Repack it", ReinstallMod(layer.path.clone()))
        } else {
            self.with_disable_fix(layer)
        }
    }
}

/// Pins several keys to one mod in a single step.
pub(crate) struct PinKeys {
    /// The keys to pin.
    pub(crate) keys: Vec<String>,
    /// The mod whose entries win.
    pub(crate) mod_id: ModId,
}

impl Intent for PinKeys {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        for key in &self.keys {
            crate::intents::PinKey { key: key.clone(), layer: self.mod_id.clone() }
                .build_change(snapshot, change)?;
        }
        let layer = snapshot.content.get_layer(snapshot.find_layer(self.mod_id.as_str())?);
        change.set_label(format!(
            "Pinned {} to {}",
            CountNoun::FILE.format_count(self.keys.len()),
            layer.name
        ));
        Ok(())
    }
}

/// Renames or transforms files of one mod. Loose files are replaced individually, and an archive is repacked.
pub(crate) struct RewriteFiles {
    /// The mod that contains the files.
    pub(crate) layer: ModId,
    /// The current path, new path and transform of each file.
    pub(crate) files: Vec<(BString, BString, ContentTransform)>,
}

/// How [`RewriteFiles`] changes the content of one file.
pub(crate) enum ContentTransform {
    /// Copies the content.
    Unchanged,
    /// Decodes a sound and encodes it as Opus.
    ConvertToOpus,
    /// Replaces double-quoted string literals, given as pairs of old and new text.
    ReplaceStringLiterals(Vec<(BString, BString)>),
}

impl ContentTransform {
    fn write_output(&self, from: &Path, to: &Path, progress: &Progress) -> Result<()> {
        let content = match self {
            Self::Unchanged => fs::read(from).with_path_context("read", from)?,
            Self::ConvertToOpus => audio::convert_to_opus(&Sound::from_file(from), progress)?,
            Self::ReplaceStringLiterals(pairs) => {
                pairs.iter().fold(fs::read(from).with_path_context("read", from)?, |text, (old, new)| {
                    let quoted = |text: &BString| [b"\"", &text[..], b"\""].concat();
                    text.replace(quoted(old), quoted(new))
                })
            }
        };
        to.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(to, content))
            .with_path_context("write", to)
    }
}

impl Intent for RewriteFiles {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let layer = snapshot.content.get_layer(snapshot.find_layer(self.layer.as_str())?);
        change.set_label(format!("Repaired {}", layer.name));
        if layer.path.is_dir() {
            self.stage_loose_files(&layer.path, change)
        } else {
            self.stage_archive(layer, change)
        }
    }
}

impl RewriteFiles {
    fn stage_loose_files(&self, directory: &Path, change: &mut ChangeBuilder) -> Result<()> {
        for (from, to, transform) in &self.files {
            let from = join_validated_path(directory, from)?;
            let to = join_validated_path(directory, to)?;
            let staged = change.stage_path(&to.file_name().unwrap_or_default().to_string_lossy())?;
            transform.write_output(&from, &staged.path, &change.progress)?;
            change.move_to_store(&from)?;
            change.install_staged(&staged, &to)?;
        }
        Ok(())
    }

    fn stage_archive(&self, layer: &Layer, change: &mut ChangeBuilder) -> Result<()> {
        let directory = change.allocate_temporary_path()?;
        let staged = change.stage_path(&layer.name)?;
        let download = Download::open(&layer.path)?;
        download.unpack_all(&directory, &change.progress)?;
        let unpacked: foldhash::HashMap<_, _> = download
            .entries()
            .iter()
            .map(|entry| (fold_key(&entry.raw_path), directory.join(&entry.path)))
            .collect();
        for (from, to, transform) in &self.files {
            let changed_error = || Error::ChangedOnDisk { path: layer.path.clone() };
            let from = unpacked.get(&fold_key(from)).ok_or_else(changed_error)?;
            let temporary_path = change.allocate_temporary_path()?;
            fs::rename(from, &temporary_path).with_path_context("move", from)?;
            transform.write_output(
                &temporary_path,
                &join_validated_path(&directory, to)?,
                &change.progress,
            )?;
        }
        pack_directory(&directory, &staged.path, &change.progress)?;
        change.install_staged(&staged, &layer.path)
    }
}

/// Joins `directory` and the untrusted `path`. Fails on `..` and other non-portable components.
fn join_validated_path(directory: &Path, path: &[u8]) -> Result<PathBuf> {
    let path = path.to_str_lossy();
    path.split(['/', '\\']).try_fold(directory.to_owned(), |parent, part| {
        match find_portability_error(part) {
            Some(reason) => {
                Err(Error::new_invalid(directory, format!("{path} {reason}. Repair this mod by hand.")))
            }
            None => Ok(parent.join(part)),
        }
    })
}
