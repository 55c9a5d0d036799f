//! Name hashes. A BigFile identifies objects and classes by the hash of their names, and stores no text.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use foldhash::HashMap;

use crate::{Error, IoContext, Result};

/// The hash of an object or class name. Displays as eight hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash(pub u32);

impl NameHash {
    /// The class of textures.
    pub(crate) const BITMAP: Self = Self::from_text(b"Bitmap_Z");
    /// The class of sounds.
    pub(crate) const SOUND: Self = Self::from_text(b"Sound_Z");
    /// The class of scripts and other text.
    pub(crate) const TEXT: Self = Self::from_text(b"UserDefine_Z");

    /// Computes the engine's case-insensitive hash of `text`: an MSB-first CRC-32 table with an LSB-first
    /// update.
    pub const fn from_text(text: &[u8]) -> Self {
        let mut hash = 0;
        let mut byte_index = 0;
        while byte_index < text.len() {
            let mut entry = (hash ^ text[byte_index].to_ascii_lowercase() as u32) << 24;
            let mut bit = 0;
            while bit < 8 {
                entry = (entry << 1) ^ ((entry >> 31) * 0x04C1_1DB7);
                bit += 1;
            }
            hash = (hash >> 8) ^ entry;
            byte_index += 1;
        }
        Self(hash)
    }

    /// Returns the name of the engine class that has this hash.
    pub fn find_class_name(self) -> Option<&'static str> {
        CLASS_HASHES.iter().position(|&name| name == self).map(|index| CLASSES[index])
    }

    /// Returns the class name, or the hexadecimal hash of an unknown class.
    pub fn format_class_label(self) -> String {
        self.find_class_name().map_or_else(|| self.to_string(), str::to_owned)
    }
}

impl fmt::Display for NameHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:08X}", self.0)
    }
}

impl FromStr for NameHash {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_hash = text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        match u32::from_str_radix(text, 16) {
            Ok(hash) if is_hash => Ok(Self(hash)),
            _ => Err(Error::new_refused(format!("{text} is not a name hash of 8 hex digits."))),
        }
    }
}

impl serde::Serialize for NameHash {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[rustfmt::skip]
const CLASSES: [&str; 44] = [
    "AnimFrame_Z", "Animation_Z", "Binary_Z", "Bitmap_Z", "Camera_Z", "CameraZone_Z", "CollisionVol_Z",
    "Flare_Z", "FlareData_Z", "Fonts_Z", "GameObj_Z", "GenWorld_Z", "Graph_Z", "GwRoad_Z", "HFog_Z",
    "HFogData_Z", "Light_Z", "LightData_Z", "Lod_Z", "LodData_Z", "Material_Z", "MaterialAnim_Z",
    "MaterialObj_Z", "Mesh_Z", "MeshData_Z", "Node_Z", "Occluder_Z", "Omni_Z", "Particles_Z",
    "ParticlesData_Z", "RotShape_Z", "RotShapeData_Z", "Rtc_Z", "Skel_Z", "Skin_Z", "Sound_Z", "Spline_Z",
    "SplineGraph_Z", "Surface_Z", "SurfaceDatas_Z", "UserDefine_Z", "Warp_Z", "World_Z", "WorldRef_Z",
];

const CLASS_HASHES: [NameHash; CLASSES.len()] = {
    let mut names = [NameHash(0); CLASSES.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = NameHash::from_text(CLASSES[index].as_bytes());
        index += 1;
    }
    names
};

/// A map from name hashes to their text, read from the optional sidecar file of a BigFile.
#[derive(Debug, Default)]
pub struct NameList(HashMap<NameHash, Box<str>>);

impl NameList {
    const MAX_FILE_SIZE: u64 = 64 << 20;

    /// Parses lines of the form `signed-decimal-hash "name"`, and skips all others.
    pub fn parse(bytes: &[u8]) -> Self {
        let (text, ..) = encoding_rs::WINDOWS_1252.decode(bytes);
        let entries = text.split(['\n', '\r']).filter_map(|line| {
            let (hash, quoted) = line.trim().split_once(char::is_whitespace)?;
            // bff writes a backslash before each quote.
            let name = quoted.trim().trim_matches(['"', '\\']);
            Some((NameHash(hash.parse::<i64>().ok()? as u32), name.into()))
        });
        Self(entries.collect())
    }

    /// Loads the name list of `bigfile`, such as `LEVEL.NPC` for `LEVEL.DPC`. A missing file gives an empty
    /// list.
    pub fn load_sidecar_file(bigfile: &Path) -> Result<Self> {
        let platform = bigfile.extension().and_then(|extension| extension.to_str()?.get(1..));
        let extension = format!("N{}", platform.unwrap_or_default());
        let extension_variants = [extension.to_uppercase(), extension.to_lowercase()];
        let Some(path) =
            extension_variants.iter().map(|text| bigfile.with_extension(text)).find(|path| path.is_file())
        else {
            return Ok(Self::default());
        };
        if path.metadata().with_path_context("read", &path)?.len() > Self::MAX_FILE_SIZE {
            return Err(Error::new_invalid(
                path,
                "this name list is over the limit of 64 MiB. Move it away.",
            ));
        }
        Ok(Self::parse(&std::fs::read(&path).with_path_context("read", &path)?))
    }

    /// Adds the names of `other`. Hashes are global, so a list also applies to other files.
    pub(crate) fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Returns the text of `name`.
    pub fn get_text(&self, name: NameHash) -> Option<&str> {
        self.0.get(&name).map(Box::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_text_returns_same_hash_when_case_differs() {
        assert_eq!(NameHash::from_text(b"BITMAP_z").find_class_name(), Some("Bitmap_Z"));
    }

    #[test]
    fn parse_hash_fails_when_text_is_not_eight_digits() {
        assert_eq!("0000aB01".parse().ok(), Some(NameHash(0xAB01)));
        for text in ["AB01", "+000AB01", "00000AB01"] {
            assert!(text.parse::<NameHash>().is_err(), "{text}");
        }
    }
}
