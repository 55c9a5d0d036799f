//! Finds the scripts that the game compiles, by following the includes of the reference graph.

use foldhash::HashSet;

use super::references::format_script_path;
use crate::Result;
use crate::model::{AssetKind, Reference, ReferenceGraph};
use crate::resolver::{EntryRef, is_equal_folded};

pub(crate) const MAIN_SCRIPT: &str = "Scripts/Main.as";

/// `Main.as` and every script that it includes, directly or indirectly. The game compiles no others.
pub(crate) struct CompiledScripts(pub Vec<CompiledScript>);

/// The winning entry of one compiled script, with its file references.
pub(crate) struct CompiledScript {
    pub(crate) entry: EntryRef,
    /// Its references, each named by the path that the game requests.
    pub(crate) references: Vec<Reference>,
}

impl CompiledScripts {
    pub(crate) fn load_scripts(graph: &impl ReferenceGraph) -> Result<Self> {
        let mut scripts = Vec::new();
        let mut seen = HashSet::default();
        let mut requests = vec![Vec::from(MAIN_SCRIPT)];
        while let Some(request) = requests.pop() {
            let Some(entry) = graph.get_snapshot().find_winner(&request).filter(|&entry| seen.insert(entry))
            else {
                continue;
            };
            let mut references =
                graph.read_layer_references(entry.layer)?.get_references(entry.index).to_vec();
            for reference in references.iter_mut().filter(|reference| reference.kind == AssetKind::Script) {
                reference.name = format_script_path(&request, reference).into();
                requests.push(reference.name.clone());
            }
            scripts.push(CompiledScript { entry, references });
        }
        Ok(Self(scripts))
    }

    pub(crate) fn has_reference(&self, path: &[u8]) -> bool {
        self.0.iter().any(|script| script.has_reference(path))
    }
}

impl CompiledScript {
    pub(crate) fn has_reference(&self, path: &[u8]) -> bool {
        self.references.iter().any(|reference| is_equal_folded(&reference.name, path))
    }
}
