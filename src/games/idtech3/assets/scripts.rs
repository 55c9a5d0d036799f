//! Determines which shader files the engine reads, and how it ranks them.

use std::sync::{Arc, PoisonError};

use bstr::ByteSlice;

use super::rank::AssetRank;
use super::{AssetLookup, strip_extension};
use crate::resolver::{Candidate, CandidateStatus, EntryRef, KeyId, LayerOrigin, ResolutionReason, fold_key};

/// The extension of a shader file.
pub(super) const SHADER_EXTENSION: &str = ".shader";
/// The extension of a file that some renderers read in place of the shader file with the same stem.
pub(super) const MATERIAL_EXTENSION: &str = ".mtr";

const UNLISTED: ResolutionReason =
    ResolutionReason::new("unlisted-shader-file", "the engine does not look for shader files there");
const UNREAD_MATERIAL: ResolutionReason = ResolutionReason::new(
    "unread-mtr",
    "only the OpenGL 2 renderer reads a .mtr file, and only in place of a .shader file of the same name",
);

/// Whether the engine uses the definitions of a shader file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ScriptStatus {
    /// Its definitions are used.
    Loaded,
    /// Another file with the same name is read instead.
    Replaced,
    /// The engine ignores it because its braces are unbalanced.
    Rejected,
    /// It is beyond the engine's maximum number of shader files.
    Overflow(ResolutionReason),
    /// Its layer is disabled.
    Disabled,
    /// The engine does not mount or list it.
    Unused(ResolutionReason),
}

/// One layer's copy of a shader file, before its syntax is considered.
#[derive(Clone, Copy)]
pub(super) struct ScriptCopy {
    pub(super) entry: EntryRef,
    pub(super) status: ScriptStatus,
    pub(super) rank: AssetRank,
}

impl AssetLookup<'_> {
    /// Returns the status and rank of the shader file `entry`. Moves are ignored, because they select single
    /// definitions and never whole files.
    pub(super) fn classify_script(&self, entry: EntryRef, has_syntax_error: bool) -> ScriptCopy {
        let key = self.resolution.content.get_entry_key(entry);
        let lock_copies = || self.script_copies.lock().unwrap_or_else(PoisonError::into_inner);
        let cached_copies = lock_copies().get(&key).cloned();
        let copies = cached_copies.unwrap_or_else(|| {
            let copies = self.list_script_copies(key);
            lock_copies().insert(key, copies.clone());
            copies
        });
        let mut copy = copies[copies.partition_point(|copy| copy.entry < entry)];
        if copy.status == ScriptStatus::Loaded && has_syntax_error && self.rules.rejects_unbalanced_files {
            copy.status = ScriptStatus::Rejected;
        }
        copy
    }

    /// Returns the key of the file that the renderer reads when it lists the shader file `key`.
    pub(super) fn find_content_key(&self, key: KeyId) -> KeyId {
        let content = &self.resolution.content;
        let has_content = |&material_key: &KeyId| {
            content.get_winner(material_key).is_some_and(|winner| content.get_entry(winner).get_size() > 0)
        };
        if !self.rules.reads_materials {
            return key;
        }
        self.find_sibling_key(key, MATERIAL_EXTENSION).filter(has_content).unwrap_or(key)
    }

    /// Finds the key of the path `key` with its extension replaced by `extension`.
    pub(super) fn find_sibling_key(&self, key: KeyId, extension: &str) -> Option<KeyId> {
        let content = &self.resolution.content;
        content.find_key([strip_extension(content.get_key_text(key)), extension.as_bytes()].concat())
    }

    /// Returns the copy of `key` that a pin or a replacement selects, or else the one that the engine prefers.
    fn find_read_copy(&self, key: KeyId) -> Option<EntryRef> {
        let content = &self.resolution.content;
        let winner = content.get_winner(key)?;
        let is_selected = content.get_pinned_layer(key) == Some(winner.layer)
            || content.get_layer(winner.layer).origin == LayerOrigin::Replacements;
        if is_selected { Some(winner) } else { self.find_engine_winner(key) }
    }

    /// Returns the rank at which the engine lists `key`: that of its first copy, whichever copy is then read.
    fn find_listing_rank(&self, key: KeyId) -> Option<AssetRank> {
        let content = &self.resolution.content;
        let is_listed = |&entry: &EntryRef| {
            let is_archive = self.get_rank(entry).position.is_archive;
            let file = content.get_entry(entry);
            let directory_depth = fold_key(file.get_key()).find_iter("/").count() - 1;
            directory_depth <= usize::from(self.rules.lists_archive_subdirectories && is_archive)
                && (!file.is_exact() || file.get_key().starts_with(self.rules.shader_directory.as_bytes()))
        };
        let entries = content.list_candidates(key).into_iter().filter(Candidate::is_usable);
        let entries = entries.map(|candidate| candidate.entry).filter(is_listed);
        entries
            .min_by_key(|&entry| {
                (!self.is_mounted(entry.layer), self.get_rank(entry).position.index, entry.index)
            })
            .map(|entry| self.get_rank(entry))
    }

    /// Classifies every copy of `key`, and sorts them by entry.
    fn list_script_copies(&self, key: KeyId) -> Arc<[ScriptCopy]> {
        let listed_key = self.find_sibling_key(key, SHADER_EXTENSION);
        let content_key = listed_key.map(|listed_key| self.find_content_key(listed_key));
        let listing_rank = listed_key.and_then(|listed_key| self.find_listing_rank(listed_key));
        let read_copy = content_key.and_then(|content_key| self.find_read_copy(content_key));
        let is_unread_material = listed_key != Some(key) && content_key != Some(key);
        let classify_copy = |Candidate { entry, status }| {
            let entry_rank = self.get_rank(entry);
            let (status, rank) = match (status, listing_rank) {
                (CandidateStatus::Disabled, _) => (ScriptStatus::Disabled, entry_rank),
                (CandidateStatus::Unused(reason), _) => (ScriptStatus::Unused(reason), entry_rank),
                _ if is_unread_material => (ScriptStatus::Unused(UNREAD_MATERIAL), entry_rank),
                (_, None) => (ScriptStatus::Unused(UNLISTED), entry_rank),
                _ if !self.rules.replaces_shader_files => (ScriptStatus::Loaded, entry_rank),
                (_, Some(listing_rank)) if read_copy == Some(entry) => (ScriptStatus::Loaded, listing_rank),
                _ => (ScriptStatus::Replaced, AssetRank { is_replaced: true, ..entry_rank }),
            };
            ScriptCopy { entry, status, rank }
        };
        let mut copies: Vec<ScriptCopy> =
            self.resolution.content.list_candidates(key).into_iter().map(classify_copy).collect();
        copies.sort_unstable_by_key(|copy| copy.entry);
        copies.into()
    }
}
