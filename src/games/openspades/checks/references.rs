//! The reference graph of OpenSpades: the scripts, models, images and sounds that scripts name.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::Arc;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::model::{
    AssetKind, GameSnapshot, LayerAnalysis, LayerReferences, Necessity, Reference, ReferenceGraph,
};
use crate::resolver::{Entry, EntryRef, Layer, LayerId};
use crate::{Progress, Result};

/// The read limit for one script. The largest stock script is 60 kB.
const MAX_SCRIPT_BYTES: u64 = 8 << 20;

/// The [`ReferenceGraph`] of one snapshot.
pub(crate) struct ScriptReferences<'a> {
    pub(crate) snapshot: &'a GameSnapshot,
    pub(crate) progress: &'a Progress,
}

#[derive(Default, Serialize, Deserialize)]
struct ScriptAnalysis(Arc<LayerReferences>);

impl LayerAnalysis for ScriptAnalysis {
    const NAMESPACE: &str = "openspades-references-1";

    fn is_relevant(_: &Layer, entry: Entry<'_>) -> bool {
        entry.get_key().last_chunk::<3>().is_some_and(|suffix| suffix.eq_ignore_ascii_case(b".as"))
    }

    fn add_entry(&mut self, entry: Entry<'_>, content: &mut dyn Read) -> io::Result<()> {
        let mut text = Vec::new();
        content.take(MAX_SCRIPT_BYTES).read_to_end(&mut text)?;
        if let Some(references) = Arc::get_mut(&mut self.0) {
            references.insert_references(entry.index() as u32, parse_references(&text));
        }
        Ok(())
    }
}

impl ReferenceGraph for ScriptReferences<'_> {
    fn get_snapshot(&self) -> &GameSnapshot {
        self.snapshot
    }

    fn read_layer_references(&self, layer: LayerId) -> Result<Arc<LayerReferences>> {
        Ok(self.snapshot.analyze_layer::<ScriptAnalysis>(layer, self.progress)?.0.clone())
    }

    fn format_path<'a>(&self, source: EntryRef, reference: &'a Reference) -> Cow<'a, [u8]> {
        format_script_path(self.snapshot.content.get_entry(source).get_key(), reference)
    }
}

/// Returns the path that the game requests for `reference` in the script that it loaded from `script_path`.
pub(super) fn format_script_path<'a>(script_path: &[u8], reference: &'a Reference) -> Cow<'a, [u8]> {
    match reference.kind {
        AssetKind::Script => resolve_include_path(script_path, &reference.name).into(),
        _ => Cow::Borrowed(&reference.name),
    }
}

/// Parses the includes of the script `text`, and the string literals that are complete paths.
fn parse_references(text: &[u8]) -> Vec<Reference> {
    let mut references = Vec::new();
    let mut rest = text;
    let mut line = 1;
    while let Some(start) = rest.find_byteset("/\"'") {
        let before = rest[..start].trim_ascii_end();
        let token = &rest[start..];
        let find_token_end = |end: &str, skip: usize| {
            token[skip..].find(end).map_or(token.len(), |index| skip + index + end.len())
        };
        let (length, string) = match token {
            [b'/', b'/', ..] => (find_token_end("\n", 2), None),
            [b'/', b'*', ..] => (find_token_end("*/", 2), None),
            [b'"', b'"', b'"', ..] => (find_token_end("\"\"\"", 3), None),
            [quote @ (b'"' | b'\''), literal_body @ ..] => {
                let mut is_escaped = false;
                let is_end = |byte: &u8| {
                    let ends = !is_escaped && (byte == quote || *byte == b'\n');
                    is_escaped = !is_escaped && *byte == b'\\';
                    ends
                };
                literal_body
                    .iter()
                    .position(is_end)
                    .map_or((token.len(), None), |end| (end + 2, Some(&literal_body[..end])))
            }
            _ => (1, None),
        };
        line += rest[..start].find_iter("\n").count();
        let is_concatenated = before.ends_with(b"+") || token[length..].trim_ascii_start().starts_with(b"+");
        if !is_concatenated
            && let Some(string) = string
            && let Some(reference) = parse_reference(before, string)
        {
            references.push(Reference { line: Some(line), ..reference });
        }
        line += token[..length].find_iter("\n").count();
        rest = &token[length..];
    }
    references
}

fn parse_reference(before: &[u8], string: &[u8]) -> Option<Reference> {
    if before.ends_with(b"#include") {
        return Some(Reference::new(AssetKind::Script, string, Necessity::Required));
    }
    let (_, extension) = string.rsplit_once_str(".")?;
    let kind = match &extension.to_ascii_lowercase()[..] {
        b"bmp" | b"jpeg" | b"jpg" | b"png" | b"tga" | b"tif" => AssetKind::Image,
        b"ogg" | b"opus" | b"wav" => AssetKind::Sound,
        b"kv6" => AssetKind::Model,
        b"vxl" => AssetKind::File,
        _ => return None,
    };
    let callee = before.strip_suffix(b"(").unwrap_or_default().trim_ascii_end();
    let is_loaded =
        ["RegisterModel", "RegisterSound", "RegisterImage"].iter().any(|name| callee.ends_with_str(name));
    let is_path = string.contains(&b'/') && string.find_byteset(":{").is_none();
    // The `Register` functions fail without their file. Any other literal may never be used.
    is_path.then(|| {
        Reference::new(kind, string, if is_loaded { Necessity::Required } else { Necessity::Optional })
    })
}

/// Resolves `include` relative to the directory of `script`, or to `Scripts` if it starts with a slash.
fn resolve_include_path(script: &[u8], include: &[u8]) -> Vec<u8> {
    let include = include.replace("\\", "/");
    let mut parts: Vec<&[u8]> = script.split_str("/").collect();
    parts.truncate(if include.starts_with(b"/") { 1 } else { parts.len() - 1 });
    for part in include.trim_prefix(b"/").split_str("/") {
        match part {
            b"." => {}
            b".." if parts.len() > 1 => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    bstr::join("/", parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_references_skips_paths_when_commented_or_concatenated() {
        let text = br#"#include "../Gui.as"
            // RegisterModel("Models/Old.kv6")
            RegisterModel("Models/New.kv6"); RegisterImage(prefix + "Gfx/Part.png");"#;
        let actual = parse_references(text);
        let expected = [(AssetKind::Script, "../Gui.as", 1), (AssetKind::Model, "Models/New.kv6", 3)].map(
            |(kind, name, line)| Reference {
                line: Some(line),
                ..Reference::new(kind, name, Necessity::Required)
            },
        );
        assert_eq!(actual, expected);
    }

    #[test]
    fn resolve_include_path_starts_at_scripts_when_include_has_leading_slash() {
        assert_eq!(
            resolve_include_path(b"Scripts/Skin/SMG/View.as", b"/Base/Utils.as"),
            b"Scripts/Base/Utils.as"
        );
    }
}
