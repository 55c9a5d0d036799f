//! The page extensions for games on a Quake 3 engine.

mod map_dependencies;
mod maps;
mod what_if;

use crate::gui::extensions::PageExtension;

/// Creates the extensions of one page, in drawing order.
pub(super) fn create_extensions() -> Vec<Box<dyn PageExtension>> {
    vec![
        Box::<maps::MapsExtension>::default(),
        Box::<what_if::WhatIfExtension>::default(),
        Box::<map_dependencies::MapDependenciesExtension>::default(),
    ]
}
