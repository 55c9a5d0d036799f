//! Assets: shaders compete by name, and images and sounds across extensions.
//!
//! An [`AssetLookup`] collects the candidates of a name and selects its winners. `stack` presents that selection
//! in the asset view, and `patch` generates the files that make the engine load it.

mod index;
mod lookup;
mod media;
mod patch;
pub(crate) mod rank;
pub(crate) mod renderer;
mod resolver;
mod rules;
mod scripts;
mod search_position;
mod selection;
mod stack;
mod table;

use std::sync::OnceLock;

use bstr::ByteSlice;

pub(crate) use index::{AssetIndex, DefinitionRef, ShaderScript};
pub(crate) use lookup::AssetLookup;
pub(crate) use media::MediaType;
pub(super) use patch::list_generated_entries;
pub(crate) use rules::{AssetRules, RequestedExtension};
pub(crate) use scripts::ScriptStatus;

use super::Engine;
use search_position::SearchPositions;
use table::ShaderCache;

/// The asset rules and caches of one scan.
pub(crate) struct GameAssets {
    /// The engine's rules, adapted to the renderer in use.
    pub(crate) rules: AssetRules,
    rules_id: String,
    shader_cache: ShaderCache,
    positions: OnceLock<SearchPositions>,
}

impl GameAssets {
    /// Combines `engine` with its `rules`. The shader files that `previous` has read are reused.
    pub(super) fn new(engine: &Engine, rules: AssetRules, previous: Option<&Self>) -> Self {
        let rules_id = format!("{} {:?} {}", engine.spec.id, rules.image_extensions, rules.reads_materials);
        let previous = previous.filter(|previous| previous.rules.shader_directory == rules.shader_directory);
        let shader_cache = previous.map_or_default(|previous| previous.shader_cache.clone());
        Self { rules, rules_id, shader_cache, positions: OnceLock::new() }
    }
}

/// Returns `path` without the extension of its last component.
pub(crate) fn strip_extension(path: &[u8]) -> &[u8] {
    match path.rfind_byteset("./\\") {
        Some(index) if path[index] == b'.' => &path[..index],
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strip_extension_keeps_dot_in_directory_name() {
        assert_eq!(strip_extension(b"a.b/c.d.tga"), b"a.b/c.d");
        assert_eq!(strip_extension(b"a.b/c"), b"a.b/c");
        assert_eq!(strip_extension(b"a.b\\c"), b"a.b\\c");
    }
}
