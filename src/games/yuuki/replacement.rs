//! Converts and reads replacements: an image, a sound, a land file or a definition file for one key.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::definition::{Definition, DefinitionBody};
use super::files::{MAX_TEXT_SIZE, PackFile};
use super::kind::DefinitionKind;
use super::land::Land;
use super::pack;
use super::problem::{ProblemCollector, SourceLocation};
use crate::error::Hint;
use crate::formats::audio::SoundEncoding;
use crate::formats::conversion::MediaFormat;
use crate::formats::picture::PictureFormat;
use crate::model::Resolution;
use crate::resolver::EntryRef;
use crate::{Error, IoContext, Progress, Result};

/// Writes `input` to `output` in the format of a pack's entry for `key`, and returns a note for the user.
pub(crate) fn convert_replacement(
    key: &str,
    input: &Path,
    output: &Path,
    progress: &Progress,
) -> Result<Option<String>> {
    let (kind, name) = parse_key(key)?;
    let mut source = File::open(input).with_path_context("read", input)?;
    let mut bytes = Vec::new();
    let read_limit = if kind.is_media() { 16 } else { MAX_TEXT_SIZE + 1 };
    source.by_ref().take(read_limit).read_to_end(&mut bytes).with_path_context("read", input)?;
    if kind.is_media() {
        if let Some(format) = select_conversion(kind, &bytes) {
            return format.convert_file(input, output, None, progress);
        }
        let copy = |mut output: File| io::copy(&mut bytes.as_slice().chain(source), &mut output);
        return File::create(output).and_then(copy).with_path_context("copy", input).map(|_| None);
    }
    if bytes.len() as u64 > MAX_TEXT_SIZE {
        return Err(Error::new_invalid(
            input,
            format!("it is over the limit of {} MB.", MAX_TEXT_SIZE >> 20),
        ));
    }
    let (definition, previous_name) = parse_definition(kind, name, input, &bytes)?;
    fs::write(output, definition.format_text().unwrap_or_default()).with_path_context("write", output)?;
    Ok(previous_name.map(|source_name| format!("renamed from {source_name}")))
}

/// Reads the definition of `entry`, which belongs to the layer of replacements.
pub(crate) fn read_definition(resolution: &Resolution, entry: EntryRef) -> Result<Definition> {
    let key = resolution.content.get_entry(entry).get_key().to_string();
    let (kind, name) = parse_key(&key)?;
    let replacement = resolution
        .find_replacement(entry)
        .ok_or_else(|| Error::ChangedOnDisk { path: resolution.get_entry_layer(entry).path.clone() })?;
    let body = if kind.is_media() {
        let file = PackFile { name: replacement.source.clone(), size: replacement.size, zip_entry: None };
        DefinitionBody::Media { kind, index: name.into(), file }
    } else {
        let path = resolution.store.resolve_content_path(&replacement.rooted_path)?;
        let bytes = resolution.read_entry(entry, MAX_TEXT_SIZE * 2)?;
        let (definition, _) = parse_definition(kind, name, &path, &bytes)?;
        definition.body
    };
    Ok(Definition::new(SourceLocation::new(&replacement.source, None), body))
}

fn parse_key(key: &str) -> Result<(DefinitionKind, &str)> {
    DefinitionKind::parse_key(key)
        .ok_or_else(|| Error::new_refused(format!("Yuuki has nothing called {key}.")))
}

/// Parses the definition of `name` from `bytes`. A file's only definition is renamed to `name` if necessary,
/// and its previous key is then returned too.
fn parse_definition(
    kind: DefinitionKind,
    name: &str,
    file: &Path,
    bytes: &[u8],
) -> Result<(Definition, Option<String>)> {
    let mut parse_problems = Vec::new();
    let mut problems = ProblemCollector::new("", &mut parse_problems);
    let bodies: Vec<DefinitionBody> = match kind {
        DefinitionKind::Land => {
            Land::parse(bytes, &mut problems).map(DefinitionBody::Land).into_iter().collect()
        }
        _ => pack::parse_records(kind, bytes, &mut problems)
            .into_iter()
            .map(|(_, record)| DefinitionBody::Record(record))
            .collect(),
    };
    if let Some(problem) = parse_problems.iter().find(|problem| problem.is_skipped) {
        return Err(Error::new_invalid(file, format!("{}.", problem.to_string().trim_start())));
    }
    let create_definition = |body| Definition::new(SourceLocation::new("", None), body);
    let mut definitions: Vec<Definition> = bodies.into_iter().map(create_definition).collect();
    let key = kind.format_key(name);
    if let Some(index) = definitions.iter().rposition(|definition| definition.key == key) {
        return Ok((definitions.swap_remove(index), None));
    }
    let Ok([Definition { key: source_name, mut body, .. }]) = <[_; 1]>::try_from(definitions) else {
        return Err(
            Error::new_invalid(file, format!("it does not define {key}.")).with_hint(Hint::ShowContent)
        );
    };
    match &mut body {
        DefinitionBody::Record(record) => record.set_name(name),
        DefinitionBody::Land(land) => land.name = name.into(),
        DefinitionBody::Media { .. } => {}
    }
    Ok((create_definition(body), Some(source_name)))
}

/// Returns the format to convert to, unless `header` starts one that the game decodes: PNG, JPEG or GIF for an
/// image, and WAV, MP3, AIFF or AU for a sound.
fn select_conversion(kind: DefinitionKind, header: &[u8]) -> Option<MediaFormat> {
    let (signatures, format): (&[&[u8]], _) = match kind {
        DefinitionKind::Image => {
            (&[b"\x89PNG", b"\xff\xd8", b"GIF8"], MediaFormat::Picture(PictureFormat::Png))
        }
        _ => (
            &[
                b"RIFF",
                b"ID3",
                b"\xff\xe3",
                b"\xff\xf2",
                b"\xff\xf3",
                b"\xff\xfa",
                b"\xff\xfb",
                b"FORM",
                b".snd",
            ],
            MediaFormat::Sound(SoundEncoding::Wav),
        ),
    };
    (!signatures.iter().any(|signature| header.starts_with(signature))).then_some(format)
}
