//! Where a patch pak can be deployed, and how the engine ranks it.

use std::cmp::Ordering;

use super::scan::{SearchRoot, build_pak_directory, find_home_rank};
use super::{Engine, IdTech3Game, MountCategory, pure};
use crate::games::pak::patch::{self, PatchLocation, PatchNaming, PatchRules, PatchableGame};
use crate::games::pak::{Pak, PakSet};
use crate::model::Resolution;
use crate::resolver::{Availability, KeyId, ModId, Precedence, ResolutionReason};

/// Builds the patch rules of `engine`. `roots` is not empty.
pub(super) fn build_patch_rules(engine: &Engine, roots: &[SearchRoot]) -> PatchRules {
    PatchRules {
        locations: list_patch_locations(engine, roots),
        naming: PatchNaming { ..*engine.spec.patch_naming },
        classify_entry: engine.spec.listing_rules.classify_entry,
    }
}

/// Lists the search directories of the home path, lowest first, then the installation's if it outranks them.
fn list_patch_locations(engine: &Engine, roots: &[SearchRoot]) -> Vec<PatchLocation> {
    let mut directories: Vec<_> = engine
        .search_directories
        .iter()
        .rev()
        .map(|name| build_pak_directory(engine, roots, find_home_rank(roots), name))
        .collect();
    if engine.spec.patches_installation
        && let Some(name) = engine.search_directories.first()
    {
        directories.push(build_pak_directory(engine, roots, roots.len() - 1, name));
    }

    let mut locations = Vec::new();
    for directory in directories {
        let mut location = PatchLocation::new(directory);
        let mount = engine.create_mount(location.create_pak("patch.pk3".into()), None, false);
        if let Availability::Unused(reason) = mount.availability {
            location.exclusion_reason =
                Some(if reason == pure::UNLISTED { patch::NOT_ON_PURE_LIST } else { reason });
        }
        // Default content outranks every directory below the basemod, so a patch there could lose.
        if mount.category == MountCategory::Basemod {
            locations.clear();
        }
        locations.push(location);
    }
    locations
}

impl PatchableGame for IdTech3Game {
    fn paks(&self) -> &PakSet {
        &self.paks
    }

    fn patch_rules(&self) -> &PatchRules {
        &self.patch_rules
    }

    fn list_generated_entries(
        &self,
        resolution: &Resolution,
        copied_keys: &[KeyId],
    ) -> Vec<patch::GeneratedEntry> {
        super::assets::list_generated_entries(self, resolution, copied_keys)
    }

    fn compare_patch(&self, patch: &Pak, layer_id: &ModId) -> Option<(Ordering, ResolutionReason)> {
        let patch_mount = self.engine.create_mount(patch.clone(), None, false);
        self.engine.spec.precedence.compare_with_reason(&patch_mount, self.find_mount(layer_id)?)
    }
}
