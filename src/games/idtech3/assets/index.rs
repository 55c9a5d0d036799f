//! The list of all shader files, for the checks that examine each of them.

use std::ops::Deref;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::lookup::RankedDefinition;
use super::{AssetLookup, MediaType, ScriptStatus};
use crate::formats::shader::{ShaderDefinition, ShaderFile};
use crate::games::idtech3::{EngineSpec, IdTech3Game};
use crate::model::Resolution;
use crate::resolver::{EntryRef, Precedence};
use crate::{Progress, Result};

/// An [`AssetLookup`], to which it dereferences, with every shader file classified.
pub(crate) struct AssetIndex<'a> {
    /// The engine whose rules apply.
    pub(crate) spec: &'static EngineSpec,
    /// Every copy of every shader file, highest first.
    pub(crate) scripts: Vec<ShaderScript>,
    script_indices: HashMap<EntryRef, usize>,
    lookup: AssetLookup<'a>,
}

/// One layer's copy of a shader file.
pub(crate) struct ShaderScript {
    /// The entry that contains it.
    pub(crate) entry: EntryRef,
    /// Whether the engine uses its definitions.
    pub(crate) status: ScriptStatus,
    /// Its parsed content.
    pub(crate) file: Arc<ShaderFile>,
}

/// A shader definition together with the script that contains it.
#[derive(Clone, Copy)]
pub(crate) struct DefinitionRef<'a> {
    /// The shader file.
    pub(crate) script: &'a ShaderScript,
    /// The definition in that file.
    pub(crate) definition: &'a ShaderDefinition,
}

impl<'a> Deref for AssetIndex<'a> {
    type Target = AssetLookup<'a>;

    fn deref(&self) -> &AssetLookup<'a> {
        &self.lookup
    }
}

impl<'a> AssetIndex<'a> {
    /// Classifies the shader files of `resolution`, whose source is `game`.
    pub(crate) fn read_assets(
        game: &'a IdTech3Game,
        resolution: &'a Resolution,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin_stage("Reading shader files", 0);
        let lookup = AssetLookup::new(game, resolution);
        progress.advance(0)?;
        let mut copies = Vec::new();
        for (id, layer) in resolution.content.iter_layers() {
            for (index, file) in
                lookup.table.find_scripts(&layer.id).into_iter().flat_map(|scripts| &scripts.files)
            {
                let entry = EntryRef { layer: id, index: *index };
                copies.push((lookup.classify_script(entry, file.syntax_error.is_some()), file.clone()));
            }
        }
        copies.sort_by(|(a, _), (b, _)| lookup.rules.precedence.compare_descending(&a.rank, &b.rank));
        let mut scripts: Vec<ShaderScript> = copies
            .into_iter()
            .map(|(copy, file)| ShaderScript { entry: copy.entry, status: copy.status, file })
            .collect();

        let spec = game.engine.spec;
        let is_listed = |script: &&mut ShaderScript| {
            matches!(script.status, ScriptStatus::Loaded | ScriptStatus::Rejected)
        };
        let mut listed_scripts: Vec<_> = scripts.iter_mut().filter(is_listed).collect();
        if !lookup.rules.prefers_first_listed_file {
            listed_scripts.reverse();
        }
        if let Some(limits) = &spec.limits {
            for script in listed_scripts.into_iter().skip(limits.max_shader_files) {
                script.status = ScriptStatus::Overflow(limits.shader_overflow_reason);
            }
        }
        let script_indices =
            scripts.iter().enumerate().map(|(index, script)| (script.entry, index)).collect();
        Ok(Self { spec, scripts, script_indices, lookup })
    }

    fn to_reference(&self, ranked: RankedDefinition<'_>) -> DefinitionRef<'_> {
        let script = &self.scripts[self.script_indices[&ranked.script.entry]];
        DefinitionRef { script, definition: &script.file.definitions[ranked.location.definition_index] }
    }

    /// Iterates over each file's definition of the shader `name`, loaded or not, highest first.
    pub(crate) fn iter_definitions(&self, name: &[u8]) -> impl Iterator<Item = DefinitionRef<'_>> + use<'_> {
        let mut seen_scripts = HashSet::default();
        let mut definitions = self.build_asset(name, MediaType::Image, Vec::new()).definitions;
        definitions.retain(|definition| seen_scripts.insert(definition.script.entry));
        definitions
            .into_iter()
            .map(|definition| self.to_reference(definition))
            .collect::<Vec<_>>()
            .into_iter()
    }

    /// Finds the definition that the engine uses for the shader `name`.
    pub(crate) fn find_winning_definition(&self, name: &[u8]) -> Option<DefinitionRef<'_>> {
        if self.table.find_definitions(name).is_empty() {
            return None;
        }
        let asset = self.find_asset(name, MediaType::Image);
        self.select_winners(&asset).definition.map(|definition| self.to_reference(definition))
    }
}
