//! The part of an engine's spec that governs assets.

use super::rank::AssetRank;
use super::renderer::OpenGl2Rules;
use super::scripts::{MATERIAL_EXTENSION, SHADER_EXTENSION};
use crate::resolver::{KeyRules, PrecedenceRule};

/// How an engine resolves the name of a shader, image or sound.
#[derive(Clone, Copy)]
pub(crate) struct AssetRules {
    /// The top-level directory of `.shader` files, in lower case and with a trailing slash.
    pub(crate) shader_directory: &'static str,
    /// Whether shader files one level below `shader_directory` are listed in an archive.
    pub(crate) lists_archive_subdirectories: bool,
    /// Whether only the winning copy of a shader file is read. Otherwise every copy contributes definitions.
    pub(crate) replaces_shader_files: bool,
    /// Whether a shader file with unbalanced braces is ignored entirely.
    pub(crate) rejects_unbalanced_files: bool,
    /// The order of shader files, images and sounds that compete for one name.
    pub(crate) precedence: &'static [PrecedenceRule<AssetRank>],
    /// Whether `precedence` ranks the first listed shader file highest. Otherwise it ranks the last highest.
    pub(crate) prefers_first_listed_file: bool,
    /// Whether the last definition of a name within one file is used. Otherwise the first is.
    pub(crate) prefers_last_definition: bool,
    /// The sentence that tells an author how to make a masked shader definition win.
    pub(crate) shader_conflict_hint: &'static str,
    /// The image extensions with their dots, the preferred one first.
    pub(crate) image_extensions: &'static [&'static str],
    /// The sound extensions with their dots, the preferred one first.
    pub(crate) sound_extensions: &'static [&'static str],
    /// The effect of the extension in a request for an image.
    pub(crate) image_request: RequestedExtension,
    /// The effect of the extension in a request for a sound.
    pub(crate) sound_request: RequestedExtension,
    /// Whether a `.mtr` file is read in place of the shader file with the same stem.
    pub(crate) reads_materials: bool,
    /// The differences of the OpenGL 2 renderer, if the engine has one and uses it by default.
    pub(crate) opengl2: Option<OpenGl2Rules>,
}

impl AssetRules {
    /// Returns whether `path` is a `.shader` or `.mtr` file below the shader directory.
    pub(super) fn is_script(&self, path: &[u8]) -> bool {
        let has_extension = |extension: &&str| {
            path[path.len().saturating_sub(extension.len())..].eq_ignore_ascii_case(extension.as_bytes())
        };
        KeyRules::FOLDED.has_prefix(path, self.shader_directory.as_bytes())
            && [SHADER_EXTENSION, MATERIAL_EXTENSION].iter().any(has_extension)
    }
}

/// How the extension in a request changes the order of formats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RequestedExtension {
    /// It has no effect.
    Ignored,
    /// It is tried first, and then every other format.
    Preferred,
    /// It is tried after the preferred format, and before every other one.
    Secondary,
    /// It is tried first, and then only the less preferred formats.
    Initial,
    /// No other format is tried.
    Exclusive,
}
