//! The renderer in use, which changes the order of image formats and the shader files that are read.

use std::io::Read;

use bstr::ByteSlice;

use super::{AssetRules, RequestedExtension};
use crate::formats::shader::Tokenizer;
use crate::games::idtech3::{Engine, Mount};
use crate::games::pak::PakType;
use crate::model::{GameConfig, Setting, SettingType};

/// The renderer whose rules apply. `auto` follows the player's configuration.
pub(crate) const RENDERER: Setting =
    Setting::new("renderer", "Renderer", SettingType::OneOf(&["auto", "opengl1", "opengl2"]), "auto");

/// The files that the engine executes at startup, in order.
const CONFIG_FILE_NAMES: [&str; 2] = ["q3config.cfg", "autoexec.cfg"];
/// The number of bytes of a configuration file that are read. The engine's command buffer is smaller.
const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// The asset rules in which an engine's OpenGL 2 renderer, its default, differs from the OpenGL 1 renderer.
#[derive(Clone, Copy)]
pub(crate) struct OpenGl2Rules {
    /// Replaces [`AssetRules::image_extensions`].
    pub(crate) image_extensions: &'static [&'static str],
    /// Replaces them while `r_ext_compressed_textures` is set. The first is tried even before the requested one.
    pub(crate) compressed_image_extensions: &'static [&'static str],
}

/// Returns the asset rules of `engine` for the renderer that `config` or else the player's files select.
pub(in crate::games::idtech3) fn select_asset_rules(
    engine: &Engine,
    config: &GameConfig,
    mounts: &[Mount],
) -> AssetRules {
    let rules = engine.spec.assets;
    let Some(opengl2) = rules.opengl2 else { return rules };
    let config_text = read_config_files(engine, mounts);
    let renderer = match RENDERER.read_value(config) {
        "auto" => find_variable(&config_text, "cl_renderer"),
        name => Some(name.as_bytes()),
    };
    // The engine falls back to its default when it has no renderer of that name.
    if renderer == Some(b"opengl1") {
        return rules;
    }
    let compression = find_variable(&config_text, "r_ext_compressed_textures");
    if compression.is_some_and(|value| matches!(value.first(), Some(b'1'..=b'9'))) {
        AssetRules {
            image_extensions: opengl2.compressed_image_extensions,
            image_request: RequestedExtension::Secondary,
            reads_materials: true,
            ..rules
        }
    } else {
        AssetRules { image_extensions: opengl2.image_extensions, reads_materials: true, ..rules }
    }
}

/// Concatenates the highest loose copy of each configuration file. An unreadable file sets nothing.
fn read_config_files(engine: &Engine, mounts: &[Mount]) -> Vec<u8> {
    let loose_paks = mounts
        .iter()
        .map(|mount| &mount.pak)
        .filter(|pak| pak.pak_type == PakType::Loose && pak.directory.rank < engine.search_directories.len());
    let mut text = Vec::new();
    for name in CONFIG_FILE_NAMES {
        if let Some(file) = loose_paks.clone().find_map(|pak| std::fs::File::open(pak.path.join(name)).ok()) {
            file.take(MAX_CONFIG_BYTES).read_to_end(&mut text).ok();
            text.push(b'\n');
        }
    }
    text
}

/// Returns the last value that the commands in `text` assign to the variable `name`.
fn find_variable<'a>(text: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let lines = text.split(|byte| b"\r\n".contains(byte));
    let lines = lines.map(|line| line.split_once_str("//").map_or(line, |(code, _)| code));
    lines.flat_map(|line| line.split_str(";")).filter_map(|command| parse_assignment(command, name)).last()
}

fn parse_assignment<'a>(command: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let is_setter = |word: &&[u8]| {
        ["set", "seta", "sets", "setu"].iter().any(|setter| word.eq_ignore_ascii_case(setter.as_bytes()))
    };
    let mut words = Tokenizer::new(command).map(|token| token.text).skip_while(is_setter);
    if words.next()?.eq_ignore_ascii_case(name.as_bytes()) { words.next() } else { None }
}
