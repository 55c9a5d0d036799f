//! The part of an engine's spec that says which content it can load.

use crate::formats::bsp::MapFormat;

/// The map formats and shader keywords that an engine accepts.
#[derive(Clone, Copy)]
pub struct ContentRules {
    /// The formats of compiled maps.
    pub map_formats: &'static [MapFormat],
    /// The lower-case words that shaders may use beyond those of ioquake3's `opengl1` renderer. A trailing
    /// `*` matches any suffix. `None` if the engine's loaders are unknown, so shaders, images and sounds are
    /// not judged.
    pub shader_keywords: Option<&'static [&'static str]>,
    /// The checksums of Quake 3's own paks, if the engine refuses to start another game that contains one.
    pub retail_checksums: &'static [u32],
}

impl ContentRules {
    /// The rules of ioquake3. The keywords are those of its `opengl2` renderer.
    pub const IOQUAKE3: Self = Self {
        map_formats: &[MapFormat::IBSP_46],
        shader_keywords: Some(&[
            "stage",
            "specular*",
            "gloss",
            "roughness",
            "parallaxdepth",
            "normalscale",
            "q3gl2_*",
        ]),
        retail_checksums: &[
            1_566_731_103,
            298_122_907,
            412_165_236,
            2_991_495_316,
            1_197_932_710,
            4_087_071_573,
            3_709_064_859,
            908_855_077,
            977_125_798,
            2_430_342_401,
            511_014_160,
            2_662_638_993,
            1_438_664_554,
        ],
    };

    /// The rules of an engine that was built for one game, and so does not look for Quake 3's paks.
    pub const STANDALONE: Self = Self { retail_checksums: &[], ..Self::IOQUAKE3 };

    /// The rules of Quake3e.
    pub const QUAKE3E: Self = Self {
        shader_keywords: Some(&["screenmap", "depthfragment", "dlight", "novlcollapse", "firstperson"]),
        ..Self::STANDALONE
    };

    /// The rules of OpenJK, whose renderers and sound formats differ too much to be judged.
    pub const OPENJK: Self =
        Self { map_formats: &[MapFormat::RBSP_1], shader_keywords: None, ..Self::STANDALONE };

    /// The rules of ET: Legacy.
    pub const ETLEGACY: Self =
        Self { map_formats: &[MapFormat::IBSP_47], shader_keywords: None, ..Self::STANDALONE };
}
