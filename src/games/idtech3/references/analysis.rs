//! Parses the files of one layer for their references and defects. The result is the same for every engine.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::formats::bsp::{self, BspMap, Entity, MapFormat};
use crate::formats::engine_media::{self, MediaDefect};
use crate::formats::shader::{self, Tokenizer};
use crate::formats::shader_lint::{ShaderItem, visit_shader_items};
use crate::games::idtech3::checksum::compute_block_checksum;
use crate::games::idtech3::maps::is_map;
use crate::model::{AssetKind, LayerAnalysis, LayerReferences, Necessity, Reference};
use crate::resolver::{Entry, Layer, LayerOrigin, fold_key};

/// The base game directory and the title of each game whose code is recognized.
pub(crate) const CODE_GAMES: [(&str, &str); 2] = [("baseq3", "Quake 3"), ("baseoa", "OpenArena")];
/// The maximum number of references and defects in one layer.
const MAX_ITEM_COUNT: usize = 200_000;
/// The read limit for a model or for game code.
const MAX_BINARY_BYTES: u64 = 64 << 20;
/// The size of the buffer into which the game reads an arena file.
const ARENA_BUFFER_BYTES: u64 = 8192;
/// The number of bytes that are kept of a name. The engine reads at most 63.
const MAX_NAME_BYTES: usize = 256;

/// What the files of one layer reference, and what is wrong with them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PakAnalysis {
    /// The references of maps, shaders, models, skins and arena files.
    pub(crate) references: Arc<LayerReferences>,
    /// The summary of each map by entry index, or the cause for which it cannot be parsed.
    pub(crate) maps: BTreeMap<u32, Result<MapSummary, String>>,
    /// For each `.aas` file by entry index, the checksum of the map from which it was compiled.
    pub(crate) bot_map_checksums: BTreeMap<u32, Option<i32>>,
    /// For each `.qvm` file by entry index, the base game that its version string names.
    pub(crate) code_games: BTreeMap<u32, Option<String>>,
    /// The defects in entry order.
    pub(crate) defects: Vec<Defect>,
    #[serde(skip)]
    item_count: usize,
}

/// The properties of a compiled map that need its content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MapSummary {
    /// The `message` of its `worldspawn` entity, with any colour codes.
    pub title: Option<String>,
    /// Its file format.
    pub format: MapFormat,
    /// The checksum of the whole file, which its `.aas` file must contain.
    pub checksum: i32,
}

/// Something in a file that an engine rejects.
#[derive(Serialize, Deserialize)]
pub(crate) struct Defect {
    /// The entry index of the file.
    pub(crate) index: u32,
    /// What the engine does about it.
    pub(crate) kind: DefectKind,
    /// The description.
    pub(crate) cause: String,
    /// The line number in a text file, from 1.
    pub(crate) line: Option<usize>,
}

/// The kind of file that has a [`Defect`], and the engine's reaction.
#[derive(Serialize, Deserialize)]
pub(crate) enum DefectKind {
    /// An image or sound cannot be decoded. See [`MediaDefect`].
    Media { aborts_map: bool },
    /// The definition of the shader `name` has an error. See [`ShaderItem::Error`].
    Shader { name: Vec<u8>, is_fatal: bool, unknown_word: Option<String> },
    /// The menu omits maps of an arena file.
    Arena,
}

fn get_extension(entry: Entry<'_>) -> String {
    let extension = entry.get_key().rsplit_once_str(".").map_or_default(|(_, extension)| extension);
    extension.to_str_lossy().to_ascii_lowercase()
}

impl LayerAnalysis for PakAnalysis {
    const NAMESPACE: &str = "idtech3-analysis-2";

    fn is_relevant(layer: &Layer, entry: Entry<'_>) -> bool {
        match &*get_extension(entry) {
            "bsp" => is_map(entry.get_key()),
            "shader" | "mtr" | "md3" | "skin" | "arena" | "aas" | "qvm" => true,
            extension => {
                // A player's screenshots are many, and the engine never loads them.
                layer.origin != LayerOrigin::Stock
                    && engine_media::EXTENSIONS.contains(&extension)
                    && !entry.get_key().starts_with(b"screenshots/")
            }
        }
    }

    fn add_entry(&mut self, entry: Entry<'_>, content: &mut dyn Read) -> io::Result<()> {
        let index = entry.index() as u32;
        let extension = get_extension(entry);
        if self.item_count >= MAX_ITEM_COUNT {
            return Ok(());
        }
        let mut read_bytes = |limit: u64| {
            let mut bytes = Vec::new();
            content.take(limit.min(entry.get_size())).read_to_end(&mut bytes).map(|_| bytes)
        };
        let mut references = Vec::new();
        match &*extension {
            "bsp" => references = self.add_map(index, &read_bytes(bsp::MAX_BYTES)?),
            "shader" | "mtr" => references = self.add_shaders(index, &read_bytes(shader::MAX_BYTES)?),
            "md3" => references = list_model_references(entry, &read_bytes(MAX_BINARY_BYTES)?),
            "skin" => references = list_skin_references(&read_bytes(shader::MAX_BYTES)?),
            "arena" => references = self.add_arenas(index, &read_bytes(ARENA_BUFFER_BYTES)?),
            "aas" => _ = self.bot_map_checksums.insert(index, bsp::read_bot_map_checksum(&read_bytes(12)?)),
            "qvm" => _ = self.code_games.insert(index, find_code_game(&read_bytes(MAX_BINARY_BYTES)?)),
            _ => {
                let defect = engine_media::find_media_defect(&extension, entry.get_size(), content)?;
                if let Some(MediaDefect { cause, aborts_map }) = defect {
                    self.add_defect(index, DefectKind::Media { aborts_map }, cause, None);
                }
            }
        }
        self.item_count += references.len();
        if let Some(layer_references) = Arc::get_mut(&mut self.references) {
            layer_references.insert_references(index, references);
        }
        Ok(())
    }
}

impl PakAnalysis {
    fn add_defect(&mut self, index: u32, kind: DefectKind, cause: impl Into<String>, line: Option<usize>) {
        self.item_count += 1;
        self.defects.push(Defect { index, kind, cause: cause.into(), line });
    }

    fn add_map(&mut self, index: u32, bytes: &[u8]) -> Vec<Reference> {
        let map = match BspMap::parse(bytes) {
            Ok(map) => map,
            Err(cause) => {
                self.maps.insert(index, Err(cause.into()));
                return Vec::new();
            }
        };
        let title =
            map.entities.first().and_then(|world| world.find_value("message")).map(ToString::to_string);
        self.maps.insert(
            index,
            Ok(MapSummary { title, format: map.format, checksum: compute_block_checksum(bytes) }),
        );

        let shaders = map.shaders.iter().filter(|shader| !is_placeholder_shader(shader.name));
        let mut references: Vec<Reference> = shaders
            .map(|shader| {
                let necessity = if shader.is_drawn { Necessity::Required } else { Necessity::Unused };
                Reference::new(AssetKind::Shader, shader.name.to_vec(), necessity)
            })
            .chain(map.entities.iter().flat_map(list_entity_references))
            .take(MAX_ITEM_COUNT)
            .collect();
        // A shader has one record for each set of flags, and is drawn if any record is.
        references.sort_by_key(|reference| reference.necessity);
        remove_duplicates(references)
    }

    fn add_shaders(&mut self, index: u32, text: &[u8]) -> Vec<Reference> {
        let mut references = Vec::new();
        visit_shader_items(text, |name, line, item| {
            if self.item_count + references.len() >= MAX_ITEM_COUNT {
                return;
            }
            let name = truncate_name(name);
            let (kind, path, necessity) = match item {
                ShaderItem::Image(path) => (AssetKind::Image, path, Necessity::Required),
                ShaderItem::Video(path) => (AssetKind::File, path, Necessity::Optional),
                ShaderItem::Error { cause, is_fatal, unknown_word } => {
                    let kind = DefectKind::Shader { name, is_fatal, unknown_word };
                    return self.add_defect(index, kind, cause, Some(line));
                }
            };
            references.push(Reference {
                kind,
                name: truncate_name(&path),
                necessity,
                owner: name,
                line: Some(line),
            });
        });
        references
    }

    /// Parses an arena file as the game does, which stops at the first token outside braces.
    fn add_arenas(&mut self, index: u32, text: &[u8]) -> Vec<Reference> {
        let mut references = Vec::new();
        if text.len() as u64 >= ARENA_BUFFER_BYTES {
            self.add_defect(index, DefectKind::Arena, "it is larger than 8,191 bytes", None);
            return references;
        }
        let mut tokens = Tokenizer::new(text).peekable();
        while let Some(token) = tokens.next() {
            if token.text != b"{" {
                self.add_defect(index, DefectKind::Arena, "an opening brace is missing", Some(token.line));
                break;
            }
            while let Some(key) = tokens.next().filter(|key| key.text != b"}") {
                if let Some(value) = tokens.next_if(|value| value.line == key.line)
                    && key.text.eq_ignore_ascii_case(b"map")
                {
                    let path = [b"maps/", value.text, b".bsp"].concat();
                    let reference = Reference::new(AssetKind::File, path, Necessity::Optional);
                    references.push(Reference { line: Some(key.line), ..reference });
                }
            }
        }
        references
    }
}

fn truncate_name(name: &[u8]) -> Vec<u8> {
    name[..name.len().min(MAX_NAME_BYTES)].to_vec()
}

/// Returns whether `name` is what the map compiler writes for a surface without a texture.
fn is_placeholder_shader(name: &[u8]) -> bool {
    matches!(&fold_key(name)[..], b"" | b"noshader" | b"null" | b"textures/null")
}

fn remove_duplicates(mut references: Vec<Reference>) -> Vec<Reference> {
    let mut seen_names = HashSet::default();
    references.retain(|reference| seen_names.insert((reference.kind, fold_key(&reference.name))));
    references
}

fn list_entity_references(entity: &Entity<'_>) -> Vec<Reference> {
    let class_name = entity.find_value("classname").unwrap_or_default();
    let mut references = Vec::new();
    let mut add_reference = |kind, name: &[u8], necessity| {
        let reference = Reference::new(kind, truncate_name(name), necessity);
        references.push(Reference { owner: truncate_name(class_name), ..reference });
    };
    // A leading `*` denotes an inline model (`*1`) or a sound of the player's model (`*death1.wav`).
    for &(key, value) in entity.0.iter().filter(|(_, value)| !value.is_empty() && !value.starts_with(b"*")) {
        match &key.to_ascii_lowercase()[..] {
            b"noise" | b"sound1to2" | b"sound2to1" | b"soundpos1" | b"soundpos2" => {
                add_reference(AssetKind::Sound, value, Necessity::Required);
            }
            // The value names an intro track and a loop track.
            b"music" => {
                for track in value.fields().take(2) {
                    add_reference(AssetKind::Sound, track, Necessity::Optional);
                }
            }
            b"model2" => add_reference(AssetKind::Model, value, Necessity::Required),
            // A `misc_model` is compiled into the map.
            b"model" if class_name.eq_ignore_ascii_case(b"misc_anim_model") => {
                add_reference(AssetKind::Model, value, Necessity::Required);
            }
            b"targetshadernewname" => add_reference(AssetKind::Shader, value, Necessity::Required),
            _ => {}
        }
    }
    references
}

fn list_model_references(entry: Entry<'_>, md3: &[u8]) -> Vec<Reference> {
    // Skins replace the shaders of player models.
    let is_skinned = fold_key(entry.get_key()).starts_with(b"models/players/");
    let necessity = if is_skinned { Necessity::Optional } else { Necessity::Required };
    let shaders = bsp::list_model_shaders(md3).into_iter().filter(|name| !is_placeholder_shader(name));
    remove_duplicates(
        shaders.map(|name| Reference::new(AssetKind::Shader, name.to_vec(), necessity)).collect(),
    )
}

/// Parses the `SURFACE,SHADER` lines of a skin file.
fn list_skin_references(text: &[u8]) -> Vec<Reference> {
    let references = text.lines().zip(1..).filter_map(|(line, line_number)| {
        let (surface, shader) = line.split_once_str(",")?;
        let name = Tokenizer::new(shader).next()?.text;
        let is_drawn = !surface.contains_str("tag_") && !surface.contains_str("//");
        let reference = Reference::new(AssetKind::Shader, truncate_name(name), Necessity::Required);
        is_drawn.then_some(Reference { line: Some(line_number), ..reference })
    });
    remove_duplicates(references.take(MAX_ITEM_COUNT).collect())
}

/// Returns the base game of the version string, such as `baseq3-1`, that client and server code compare.
fn find_code_game(qvm: &[u8]) -> Option<String> {
    let mut games = CODE_GAMES.iter().map(|&(game, _)| game);
    games.find(|game| qvm.contains_str(format!("\0{game}-1\0"))).map(String::from)
}
