//! The position at which the engine finds each entry: in its own mount or in a patch pak.

use foldhash::HashMap;

use crate::games::idtech3::{IdTech3Game, Mount, MountCategory};
use crate::games::pak::{PakType, patch};
use crate::resolver::{ModId, Precedence};

/// The position of a mount in the engine's own order. Lower indices are searched first.
#[derive(Clone, Copy, Default)]
pub(crate) struct SearchPosition {
    /// Unique to the mount.
    pub(crate) index: usize,
    /// Shared by mounts that differ only in pak type, name or root.
    pub(crate) group_index: usize,
    /// Shared by mounts that differ only in root.
    pub(crate) package_index: usize,
    /// Whether the mount is in the mod, the basemod, the default content or the pure list.
    pub(crate) is_privileged: bool,
    /// Whether the mount is a pk3.
    pub(crate) is_archive: bool,
}

/// The search positions of the layers of one scan, and of its possible patch paks.
#[derive(Default)]
pub(super) struct SearchPositions {
    layers: HashMap<ModId, SearchPosition>,
    /// The position of a patch in each usable location, highest first.
    pub(super) patch_positions: Vec<SearchPosition>,
}

impl SearchPositions {
    pub(super) fn new(game: &IdTech3Game) -> Self {
        let patches = patch::list_placeholder_patches(game).into_iter();
        let patches: Vec<Mount> = patches.map(|pak| game.engine.create_mount(pak, None, false)).collect();
        let mut mounts: Vec<(&Mount, bool)> = game.mounts.iter().map(|mount| (mount, false)).collect();
        mounts.extend(patches.iter().map(|mount| (mount, true)));
        mounts.sort_by(|(a, _), (b, _)| game.engine.spec.precedence.compare_descending(a, b));

        let get_group_key = |mount: &Mount| {
            (
                mount.pure_list_index,
                mount.category,
                mount.default_content_index,
                mount.has_current_map,
                mount.pak.directory.rank,
                mount.is_download,
            )
        };
        let get_package_key = |mount: &Mount| {
            (get_group_key(mount), mount.pak.pak_type, mount.pak.get_stem().to_ascii_lowercase())
        };
        let mut positions = Self::default();
        let mut position = SearchPosition::default();
        let mut previous_mount = None;
        for (mount, is_patch) in mounts {
            let starts_group = previous_mount.map(get_group_key) != Some(get_group_key(mount));
            let starts_package = previous_mount.map(get_package_key) != Some(get_package_key(mount));
            position = SearchPosition {
                index: position.index + 1,
                group_index: position.group_index + usize::from(starts_group),
                package_index: position.package_index + usize::from(starts_package),
                is_privileged: mount.pure_list_index.is_some()
                    || !matches!(mount.category, MountCategory::Base | MountCategory::Inactive),
                is_archive: mount.pak.pak_type == PakType::Archive,
            };
            if is_patch {
                positions.patch_positions.push(position);
            } else {
                positions.layers.insert(mount.pak.id.clone(), position);
            }
            previous_mount = Some(mount);
        }
        positions
    }

    /// Returns the position of the layer `id`. The replacements have no mount, and are in the highest patch.
    pub(super) fn get_position(&self, id: &ModId) -> SearchPosition {
        self.layers.get(id).or(self.patch_positions.first()).copied().unwrap_or_default()
    }
}
