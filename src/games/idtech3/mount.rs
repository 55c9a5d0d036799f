//! A pak together with the properties by which an engine ranks it.

use std::sync::Arc;

use super::paths::detect_pak_type;
use crate::games::pak::Pak;
use crate::get_file_name;
use crate::resolver::{Availability, EnableMode, Layer, LayerOrigin};

/// The class of content to which an engine assigns a mount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MountCategory {
    /// In `fs_game`, on an engine that ranks it as a class of its own.
    Mod,
    /// In the directory that is always searched directly below the mod.
    Basemod,
    /// Default content, which the engine identifies by checksum.
    Default,
    /// In any other search directory.
    Base,
    /// In a game directory that is not searched.
    Inactive,
}

/// One layer as an engine classifies it: the input of [`super::EngineSpec::precedence`].
pub(crate) struct Mount {
    /// The archive, pk3dir or loose files.
    pub(crate) pak: Pak,
    /// The pk3 checksum, for an archive that the engine can open.
    pub(crate) checksum: Option<i32>,
    /// Its class of content.
    pub(crate) category: MountCategory,
    /// Its index in the server's pure list, if that affects the order.
    pub(crate) pure_list_index: Option<usize>,
    /// Its index in the default content, if that affects the order.
    pub(crate) default_content_index: Option<usize>,
    /// Whether the current map loads from it.
    pub(crate) has_current_map: bool,
    /// Whether it is in the directory of `fs_game`, and that is not also a base game.
    pub(crate) is_in_mod: bool,
    /// Whether it is in the subdirectory to which the engine downloads paks.
    pub(crate) is_download: bool,
    /// Whether it represents one dynamic library.
    pub(crate) is_library: bool,
    /// Whether it ships with the game.
    pub(crate) is_stock: bool,
    /// Whether the engine loads its entries.
    pub(crate) availability: Availability,
    /// The heading under which it is listed.
    pub(crate) group: Arc<str>,
}

impl Mount {
    /// Returns the name of the top-level directory that contains the pak.
    pub(crate) fn get_game_directory(&self) -> &str {
        self.pak.directory.name.split('/').next().unwrap_or_default()
    }

    /// Returns the name of the directory between the game directory and a nested pak.
    pub(crate) fn get_subdirectory(&self) -> Option<&str> {
        self.pak.directory.name.split_once('/').map(|(_, subdirectory)| subdirectory)
    }

    pub(super) fn to_layer(&self) -> Layer {
        let mut layer = Layer {
            availability: self.availability,
            group: Some(self.group.clone()),
            note: self.checksum.map(|checksum| checksum.to_string()),
            ..self.pak.to_layer(self.is_stock)
        };
        if self.is_library {
            layer.name = get_file_name(&layer.path);
            layer.origin = LayerOrigin::Loose;
        }
        // A pak inside a pk3dir is enabled and disabled with that pk3dir.
        let is_in_pk3dir =
            self.get_subdirectory().is_some_and(|name| detect_pak_type(name.as_bytes(), true).is_some());
        if self.is_library || is_in_pk3dir {
            layer.enable_mode = EnableMode::Locked;
        }
        layer
    }
}
