//! Parses the shader and entity references of Quake 3 BSP maps and MD3 models.

use std::fmt;

use bstr::{BStr, ByteSlice};
use serde::{Deserialize, Serialize};

use super::shader::Tokenizer;

/// The maximum size of a map file. The largest known maps are about 100 MB.
pub(crate) const MAX_BYTES: u64 = 512 << 20;

/// The maximum size of the entity lump. The engines' compilers allow 256 KiB to 1 MiB.
const MAX_ENTITY_BYTES: usize = 4 << 20;
/// The maximum number of shaders or fogs. The engines' compilers allow 1,024.
const MAX_SHADER_COUNT: usize = 1 << 16;

const ENTITIES_LUMP: usize = 0;
const SHADERS_LUMP: usize = 1;
const FOGS_LUMP: usize = 12;
const SURFACES_LUMP: usize = 13;
const NAME_BYTES: usize = 64;

/// The signature and version at the start of a compiled map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapFormat([u8; 4], u8);

impl MapFormat {
    /// The format of Quake 3.
    pub const IBSP_46: Self = Self(*b"IBSP", 46);
    /// The format of Quake Live and the Wolfenstein games, which has the same lumps.
    pub const IBSP_47: Self = Self(*b"IBSP", 47);
    /// The format of the Jedi Knight games, which has larger surface records.
    pub const RBSP_1: Self = Self(*b"RBSP", 1);

    fn detect_format(bytes: &[u8]) -> Option<Self> {
        let is_match = |Self(signature, version): &Self| {
            bytes.starts_with(signature) && read_u32(bytes, 4) == Some(usize::from(*version))
        };
        [Self::IBSP_46, Self::IBSP_47, Self::RBSP_1].into_iter().find(is_match)
    }
}

impl fmt::Display for MapFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} version {}", self.0.as_bstr(), self.1)
    }
}

/// The parts of a compiled map that reference other assets.
pub struct BspMap<'a> {
    /// The file format.
    pub(crate) format: MapFormat,
    /// The entries of the shader lump, followed by the fog shaders.
    pub shaders: Vec<BspShader<'a>>,
    /// The entries of the entity lump.
    pub(crate) entities: Vec<Entity<'a>>,
}

/// A shader that a map references.
pub struct BspShader<'a> {
    /// The shader name.
    pub name: &'a BStr,
    /// Whether a surface uses the shader. The game does not load shaders that only brushes use, such as
    /// clips.
    pub(crate) is_drawn: bool,
}

/// The key-value pairs of one map entity.
pub(crate) struct Entity<'a>(pub Vec<(&'a BStr, &'a BStr)>);

impl<'a> Entity<'a> {
    /// Finds the value of `key`, ignoring ASCII case.
    pub(crate) fn find_value(&self, key: &str) -> Option<&'a BStr> {
        self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(key.as_bytes())).map(|&(_, value)| value)
    }
}

impl<'a> BspMap<'a> {
    /// Parses the map in `bytes`. The error completes "It cannot be read: …".
    pub fn parse(bytes: &'a [u8]) -> Result<Self, &'static str> {
        let format = MapFormat::detect_format(bytes).ok_or("it is not a Quake 3 map")?;
        let read_lump = |index: usize| {
            let lump_extent = read_u32(bytes, 8 + index * 8).zip(read_u32(bytes, 12 + index * 8));
            lump_extent.and_then(|(start, length)| bytes.get(start..)?.get(..length)).ok_or("it is cut short")
        };
        let surfaces = read_lump(SURFACES_LUMP)?;
        let fogs = read_lump(FOGS_LUMP)?;
        let shader_records = read_lump(SHADERS_LUMP)?;
        let entities = read_lump(ENTITIES_LUMP)?;
        if entities.len() > MAX_ENTITY_BYTES {
            return Err("its entity list is too large");
        }
        if shader_records.len().max(fogs.len()) > MAX_SHADER_COUNT * 72 {
            return Err("its shader list is too large");
        }
        let parse_shader = |record, is_drawn| BspShader { name: read_name(record), is_drawn };
        let mut shaders: Vec<_> = shader_records
            .as_chunks::<72>()
            .0
            .iter()
            .map(|record| parse_shader(record, surfaces.is_empty()))
            .collect();
        for surface in surfaces.chunks_exact(if format == MapFormat::RBSP_1 { 148 } else { 104 }) {
            let surface_shader = read_u32(surface, 0).and_then(|index| shaders.get_mut(index));
            surface_shader.ok_or("a surface uses a shader that the map does not list")?.is_drawn = true;
        }
        shaders.extend(fogs.as_chunks::<72>().0.iter().map(|record| parse_shader(record, true)));
        Ok(Self { format, shaders, entities: parse_entities(entities) })
    }
}

fn parse_entities(text: &[u8]) -> Vec<Entity<'_>> {
    let mut tokens = Tokenizer::new(text).map(|token| token.text.as_bstr());
    let mut entities = Vec::new();
    while tokens.any(|token| token == "{") {
        let pairs = std::iter::from_fn(|| Some((tokens.next().filter(|&key| key != "}")?, tokens.next()?)));
        entities.push(Entity(pairs.collect()));
    }
    entities
}

/// Lists the shader of each surface of the model `md3`, up to the first corrupt surface.
pub fn list_model_shaders(md3: &[u8]) -> Vec<&BStr> {
    if !md3.starts_with(b"IDP3") {
        return Vec::new();
    }
    let first_surface = read_u32(md3, 100).and_then(|start| md3.get(start..));
    let surfaces =
        std::iter::successors(first_surface, |surface| surface.get(read_u32(surface, 104)?.max(1)..));
    let shaders = surfaces.take(read_u32(md3, 84).unwrap_or(0).min(MAX_SHADER_COUNT)).map_while(|surface| {
        let has_shader = read_u32(surface, 76)? > 0;
        Some(if has_shader { read_name(surface.get(read_u32(surface, 92)?..)?) } else { BStr::new("") })
    });
    shaders.filter(|name| !name.is_empty()).collect()
}

/// Returns the checksum of the map from which the bot data `aas` was compiled, or `None` if it is not an AAS
/// file.
pub(crate) fn read_bot_map_checksum(aas: &[u8]) -> Option<i32> {
    let stored = i32::from_le_bytes(*aas.strip_prefix(b"EAAS")?.get(4..)?.first_chunk()?);
    match read_u32(aas, 4)? {
        4 => Some(stored),
        // Version 5 obfuscates its header with the multiples of 119.
        5 => Some(stored ^ i32::from_le_bytes([0, 119, 238, 101])),
        _ => None,
    }
}

fn read_u32(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

fn read_name(record: &[u8]) -> &BStr {
    let field = &record[..record.len().min(NAME_BYTES)];
    field[..field.find_byte(0).unwrap_or(field.len())].as_bstr()
}
