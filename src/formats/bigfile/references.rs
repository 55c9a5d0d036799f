//! Parses the names that an object references, with a field layout for each game and class.

use super::order::FieldReader;
use super::{BigFileVersion, GameTitle, NameHash};

#[derive(Clone, Copy)]
enum LayoutField {
    Skip(usize),
    Names(u32),
    /// A count, followed by that many names.
    List,
}

use LayoutField::{List, Names, Skip};

/// A link header starts with a secondary name of the object itself, which is not a reference.
const SELF_NAME_FIELD: LayoutField = Skip(4);

pub(super) fn parse_link_header_references(
    version: BigFileVersion,
    class: NameHash,
    link_header: &[u8],
) -> Vec<NameHash> {
    let layout: &[LayoutField] =
        match (version.find_title(), version.find_class_layout_title(), class.find_class_name()) {
            (Some(GameTitle::Ratatouille | GameTitle::WallE), ..) => &[SELF_NAME_FIELD, List],
            (_, Some(GameTitle::Fuel), Some("Mesh_Z")) => &[SELF_NAME_FIELD, Names(1), Skip(90), List],
            (
                _,
                Some(GameTitle::Fuel),
                Some(
                    "Camera_Z" | "CollisionVol_Z" | "GenWorld_Z" | "Light_Z" | "Lod_Z" | "Omni_Z"
                    | "Particles_Z" | "RotShape_Z" | "Skin_Z" | "Spline_Z" | "SplineGraph_Z" | "Surface_Z"
                    | "WorldRef_Z",
                ),
            ) => &[SELF_NAME_FIELD, Names(1)],
            _ => &[],
        };
    read_names(layout, version.byte_order.create_field_reader(link_header, 0))
}

pub(super) fn parse_body_references(version: BigFileVersion, class: NameHash, body: &[u8]) -> Vec<NameHash> {
    read_names(get_body_layout(version, class), version.byte_order.create_field_reader(body, 0))
}

pub(super) fn has_body_references(version: BigFileVersion, class: NameHash) -> bool {
    !get_body_layout(version, class).is_empty()
}

/// Returns the layout of the bodies that have names at known offsets. Only FUEL needs it, because its link
/// headers have no general reference list.
fn get_body_layout(version: BigFileVersion, class: NameHash) -> &'static [LayoutField] {
    if version.find_class_layout_title() != Some(GameTitle::Fuel) {
        return &[];
    }
    match class.find_class_name() {
        Some("Camera_Z") => &[Skip(8), Names(1)],
        Some("GenWorld_Z") => &[Names(3), List, List, List],
        Some("LodData_Z") => &[Skip(4), List],
        Some("Material_Z") => &[Skip(136), Names(9)],
        Some("Node_Z") => &[Names(10)],
        Some("Skin_Z") => &[List],
        Some("Warp_Z") => &[Skip(112), Names(7), List],
        Some("World_Z" | "WorldRef_Z") => &[Names(6)],
        _ => &[],
    }
}

/// Reads the non-zero names of `layout` from `fields`, up to the first truncated field.
fn read_names(layout: &[LayoutField], mut fields: FieldReader) -> Vec<NameHash> {
    let hashes = layout.iter().map_while(|&field| match field {
        Skip(length) => fields.read_bytes(length).map(|_| Vec::new()),
        Names(count) => fields.read_u32_vec(count),
        List => fields.read_length_prefixed_array(),
    });
    hashes.flatten().filter(|&hash| hash != 0).map(NameHash).collect()
}
