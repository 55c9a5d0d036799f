//! Parses a content pack leniently, and records where the game's stricter loader would fail.

use std::collections::HashMap;
use std::path::Path;

use super::definition::{Definition, DefinitionBody};
use super::files::{MANIFEST_FILE_NAME, PackFileIndex};
use super::kind::DefinitionKind;
use super::land::{self, Land};
use super::problem::{FailureMode, LoadFailure, ParseProblem, ProblemCollector, SourceLocation};
use super::record::DefinitionRecord;
use super::syntax::{self, ParsedLine};
use crate::{Error, Result};

/// The parsed content of one pack, with its problems.
#[derive(Debug, Default)]
pub struct ContentPack {
    /// One definition per key, in the game's load order.
    pub definitions: Vec<Definition>,
    /// The errors and warnings of all of its files.
    pub problems: Vec<ParseProblem>,
    /// The most severe failure that the pack would cause in the game if it were in `mods/`.
    pub load_failure: Option<LoadFailure>,
}

impl ContentPack {
    /// Reads the directory or zip at `path`. Fails only if it is not a pack.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with_root(path, None)
    }

    /// Reads the pack in the directory `root` inside `path`. Without `root`, the manifest locates the pack.
    pub(crate) fn read_with_root(path: &Path, root: Option<&str>) -> Result<Self> {
        let files = PackFileIndex::open(path, root)?;
        let mut parser =
            PackParser { files: &files, pack: Self::default(), definition_indices: HashMap::new() };
        let manifest = parser.parse_manifest().map_err(|cause| Error::new_invalid(path, cause + "."))?;
        for kind in DefinitionKind::ALL {
            parser.parse_definitions(kind, &manifest);
        }
        if !files.is_resolvable_by_game(MANIFEST_FILE_NAME) {
            // The game stops reading the pack here, so this failure replaces any other.
            let cause = format!("the game looks only for {MANIFEST_FILE_NAME}, at the top of the pack");
            parser.pack.load_failure = Some(LoadFailure {
                failure_mode: FailureMode::ShowsError,
                location: manifest.get_location(None),
                cause,
            });
        }
        Ok(parser.pack)
    }
}

struct PackManifest {
    file: String,
    /// Each setting's line and value.
    settings: HashMap<String, (usize, String)>,
}

impl PackManifest {
    fn get_location(&self, line: impl Into<Option<usize>>) -> SourceLocation {
        SourceLocation::new(&self.file, line)
    }
}

struct PackParser<'a> {
    files: &'a PackFileIndex,
    pack: ContentPack,
    /// The index of each key in `pack.definitions`.
    definition_indices: HashMap<String, usize>,
}

impl PackParser<'_> {
    fn parse_manifest(&mut self) -> Result<PackManifest, String> {
        let (file, bytes) = self.files.read_text_file(MANIFEST_FILE_NAME)?;
        let validate_field_count = |fields: &[String]| match fields {
            [_, _, ..] => Ok(()),
            _ => Err("a setting needs two fields, \"KEY\",\"path\"".to_owned()),
        };
        self.record_load_failure(
            FailureMode::HangsAtStartup,
            file,
            syntax::find_strict_parse_error(&bytes, validate_field_count),
        );

        let mut problems = ProblemCollector::new(file, &mut self.pack.problems);
        let mut settings = HashMap::new();
        for ParsedLine { number, fields } in syntax::parse_lines(&bytes, &mut problems) {
            if let Err(cause) = validate_field_count(&fields) {
                problems.report_error(number, cause);
            } else if let Some(setting) = find_misspelled_setting(&fields[0]) {
                problems
                    .report_error(number, format!("the game ignores \"{}\". Write \"{setting}\"", fields[0]));
            } else {
                settings.insert(fields[0].clone(), (number, fields[1].clone()));
            }
        }
        Ok(PackManifest { file: file.into(), settings })
    }

    fn parse_definitions(&mut self, kind: DefinitionKind, manifest: &PackManifest) {
        let directory = kind.get_directory_setting().map(|name| (name, manifest.settings.get(name)));
        let Some((line, path)) = manifest.settings.get(kind.get_file_setting()) else {
            if let Some((name, Some((line, _)))) = directory {
                self.report_skipped(
                    manifest.get_location(*line),
                    format!("{name} does nothing without {}", kind.get_file_setting()),
                );
            }
            return;
        };
        // The game reads every other kind at start-up, whether or not the pack is enabled.
        let is_read_at_startup = kind != DefinitionKind::Land;
        if is_read_at_startup && !self.files.is_resolvable_by_game(path) {
            let cause = format!("the game cannot find {path}");
            self.record_load_failure(FailureMode::StopsLoading, &manifest.file, Some((*line, cause)));
        }
        let (file, bytes) = match self.files.read_text_file(path) {
            Ok(text_file) => text_file,
            Err(cause) => return self.report_skipped(manifest.get_location(*line), cause),
        };
        let parse_error =
            syntax::find_strict_parse_error(&bytes, |fields| DefinitionRecord::parse(kind, fields).map(drop));
        self.record_load_failure(
            if is_read_at_startup { FailureMode::StopsLoading } else { FailureMode::HangsIfEnabled },
            file,
            parse_error,
        );
        let directory = match directory {
            Some((name, None)) => {
                let cause = format!("{} does nothing without {name}", kind.get_file_setting());
                return self.report_skipped(manifest.get_location(*line), cause);
            }
            Some((_, Some((_, directory)))) => directory.as_str(),
            None => "",
        };
        for (line, record) in
            parse_records(kind, &bytes, &mut ProblemCollector::new(file, &mut self.pack.problems))
        {
            let location = SourceLocation::new(file, line);
            if let Err(cause) = self.add_definition(record, directory, location.clone()) {
                self.report_skipped(location, cause);
            }
        }
    }

    fn add_definition(
        &mut self,
        record: DefinitionRecord,
        directory: &str,
        location: SourceLocation,
    ) -> Result<(), String> {
        let path = format!("{directory}/{}", record.get_value("file"));
        let definition = match record.kind() {
            DefinitionKind::Land => {
                let (file, bytes) = self.files.read_text_file(&path)?;
                // From a ZIP, the game reads only lands whose entry names begin with a slash.
                let is_read_by_game =
                    self.files.find_file(&path)?.zip_entry.is_none() || file.starts_with('/');
                if is_read_by_game && let Some(line) = land::find_trailing_line(&bytes) {
                    let cause = "a line after the last section".into();
                    self.record_load_failure(FailureMode::HangsIfEnabled, file, Some((line, cause)));
                }
                let Some(land) =
                    Land::parse(&bytes, &mut ProblemCollector::new(file, &mut self.pack.problems))
                else {
                    return Ok(());
                };
                Definition::new(SourceLocation::new(file, 1), DefinitionBody::Land(land))
            }
            kind if kind.is_media() => {
                let file = self.files.find_file(&path)?.clone();
                Definition::new(
                    location,
                    DefinitionBody::Media { kind, index: record.get_name().into(), file },
                )
            }
            _ => Definition::new(location, DefinitionBody::Record(record)),
        };
        let definitions = &mut self.pack.definitions;
        let index = *self.definition_indices.entry(definition.key.clone()).or_insert(definitions.len());
        match definitions.get_mut(index) {
            Some(existing) => *existing = definition,
            None => definitions.push(definition),
        }
        Ok(())
    }

    fn report_skipped(&mut self, location: SourceLocation, cause: String) {
        self.pack.problems.push(ParseProblem { location, cause, is_skipped: true });
    }

    fn record_load_failure(
        &mut self,
        failure_mode: FailureMode,
        file: &str,
        parse_error: Option<(usize, String)>,
    ) {
        if let Some((line, cause)) = parse_error
            && self.pack.load_failure.as_ref().is_none_or(|previous| previous.failure_mode < failure_mode)
        {
            self.pack.load_failure =
                Some(LoadFailure { failure_mode, location: SourceLocation::new(file, line), cause });
        }
    }
}

/// Parses the valid records in the definition file `bytes`, each with its line number.
pub fn parse_records(
    kind: DefinitionKind,
    bytes: &[u8],
    problems: &mut ProblemCollector,
) -> Vec<(usize, DefinitionRecord)> {
    let mut records = Vec::new();
    for ParsedLine { number, fields } in syntax::parse_lines(bytes, problems) {
        match DefinitionRecord::parse(kind, &fields) {
            Ok(record) if kind == DefinitionKind::Tile && record.get_name().encode_utf16().count() > 1 => {
                problems.report_error(
                    number,
                    format!("the game sees {} as two tiles. Pick another", record.get_name()),
                );
            }
            Ok(record) => {
                if kind == DefinitionKind::Tile && !["0", "1"].contains(&fields[2].as_str()) {
                    problems.report_warning(
                        number,
                        format!("only \"1\" is walkable, so \"{}\" is a wall", fields[2]),
                    );
                }
                records.push((number, record));
            }
            Err(cause) => problems.report_error(number, cause),
        }
    }
    records
}

/// Returns the manifest setting from which `name` differs only in case or surrounding whitespace.
fn find_misspelled_setting(name: &str) -> Option<&'static str> {
    let mut settings = DefinitionKind::ALL
        .into_iter()
        .flat_map(|kind| [Some(kind.get_file_setting()), kind.get_directory_setting()])
        .flatten();
    settings.find(|setting| *setting != name && setting.eq_ignore_ascii_case(name.trim()))
}
