//! The asset rules of the wiki's design and the new file system, in which one index ranks every candidate.

use crate::games::idtech3::assets::{AssetRules, RequestedExtension, rank};
use crate::games::idtech3::engines::IOQUAKE3;
use crate::resolver::{PrecedenceRule, ResolutionReason};

pub(super) static INDEXED_ASSETS: AssetRules = AssetRules {
    lists_archive_subdirectories: false,
    replaces_shader_files: false,
    rejects_unbalanced_files: false,
    precedence: &[
        PRIVILEGED_DEFINITION,
        PrecedenceRule {
            reason: rank::MOUNT_ORDER,
            compare: |a, b| b.position.group_index.cmp(&a.position.group_index),
        },
        rank::DEFINITION,
        PrecedenceRule {
            reason: rank::MOUNT_ORDER,
            compare: |a, b| b.position.package_index.cmp(&a.position.package_index),
        },
        rank::create_image_extension_rule(
            "within one package the engine prefers png, then tga, jpg, jpeg, pcx and bmp",
        ),
        rank::SOUND_EXTENSION,
        PrecedenceRule { reason: rank::MOUNT_ORDER, compare: |a, b| b.position.index.cmp(&a.position.index) },
        rank::LATER_FILE,
    ],
    shader_conflict_hint: "Definitions from default content, the mod or basemod win, so move it to basemod.",
    image_extensions: &[".png", ".tga", ".jpg", ".jpeg", ".pcx", ".bmp"],
    image_request: RequestedExtension::Ignored,
    sound_request: RequestedExtension::Ignored,
    prefers_first_listed_file: false,
    prefers_last_definition: false,
    opengl2: None,
    ..IOQUAKE3.assets
};

const PRIVILEGED_DEFINITION: PrecedenceRule<rank::AssetRank> = PrecedenceRule {
    reason: ResolutionReason::new(
        "privileged-shader",
        "a definition from the mod, basemod, default content or the pure list beats all others",
    ),
    compare: |a, b| {
        (a.format.is_none() && a.position.is_privileged)
            .cmp(&(b.format.is_none() && b.position.is_privileged))
    },
};
