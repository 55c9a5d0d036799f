//! Writes and verifies the output of a [`RewritePlan`].

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::{ObjectSource, OutputSegment, RewritePlan};
use crate::formats::bigfile::{BigFile, BigFileLoader, BigFileReader, LoadDepth};
use crate::{Error, IoContext, Progress, Result};

const CHUNK_SIZE: u64 = 1 << 20;
const MAX_OPEN_READERS: usize = 8;

impl RewritePlan<'_> {
    /// Streams the file to `output`. `path` is used in messages.
    pub fn write_file(&self, output: &mut dyn Write, path: &Path, progress: &Progress) -> Result<()> {
        progress.begin_stage(
            format!("Rebuilding {}", path.file_name().unwrap_or_default().display()),
            self.get_size(),
        );
        let mut output = io::BufWriter::with_capacity(64 << 10, output);
        let mut write_bytes = |bytes: &[u8]| {
            output.write_all(bytes).with_path_context("write", path)?;
            progress.advance(bytes.len() as u64)
        };
        let mut readers = ReaderCache::default();
        let mut chunk = vec![0; CHUNK_SIZE as usize];
        write_bytes(&self.header_sector)?;
        for segment in &self.layout.segments {
            match segment {
                OutputSegment::Owned(bytes) => write_bytes(bytes)?,
                OutputSegment::Borrowed(bytes) => write_bytes(bytes)?,
                OutputSegment::Decompressed(file, object) => {
                    write_bytes(readers.get_reader(file)?.read_body(object)?)?
                }
                OutputSegment::Copy(file, range) => {
                    for start in range.clone().step_by(chunk.len()) {
                        let chunk = &mut chunk[..CHUNK_SIZE.min(range.end - start) as usize];
                        readers.get_reader(file)?.read_exact_at(start, chunk)?;
                        write_bytes(chunk)?;
                    }
                }
            }
        }
        output.flush().with_path_context("write", path)
    }

    /// Loads the output from `file` and compares every object with its source. `path` is used in messages.
    pub fn verify_output(&self, file: &File, path: &Path, progress: &Progress) -> Result<()> {
        let verification_error = |cause: String| {
            Error::new_invalid(
                path,
                format!("the rebuilt BigFile did not read back correctly ({cause}), so it was not used."),
            )
        };
        let written_file =
            BigFileLoader::from_reader(BigFileReader::from_file(file, path)?, path, LoadDepth::Full)
                .run_to_completion(progress)?;
        let is_inherited = |problem| self.base.problems.contains(problem);
        if let Some(problem) =
            written_file.problems.iter().find(|problem| problem.is_unsafe() && !is_inherited(problem))
        {
            return Err(verification_error(problem.to_string()));
        }
        let mut reader = BigFileReader::from_file(file, path)?;
        let mut sources = ReaderCache::default();
        let unedited_objects =
            self.base.iter_unique_objects().filter(|object| !self.edits.contains_key(&object.get_name()));
        let edited_objects = self.edits.values().map(|edit| edit.get_source());
        for source in
            unedited_objects.map(|object| ObjectSource::File(self.base, object)).chain(edited_objects)
        {
            progress.advance(0)?;
            let name = source.get_header().name;
            let is_identical = match (written_file.find_object(name), source) {
                (None, _) => false,
                (Some(written_object), ObjectSource::File(file, object)) => {
                    reader.has_same_content(written_object, sources.get_reader(file)?, object)?
                }
                (Some(written_object), ObjectSource::Memory { content, .. }) => {
                    reader.read_content(written_object)? == *content
                }
            };
            if !is_identical {
                return Err(verification_error(format!("object {name} differs")));
            }
        }
        Ok(())
    }
}

/// The open source files, limited to `MAX_OPEN_READERS`.
#[derive(Default)]
struct ReaderCache(Vec<(*const BigFile, BigFileReader)>);

impl ReaderCache {
    fn get_reader(&mut self, file: &BigFile) -> Result<&mut BigFileReader> {
        let index = match self.0.iter().position(|(open_file, _)| std::ptr::eq(*open_file, file)) {
            Some(index) => index,
            None => {
                self.0.truncate(MAX_OPEN_READERS - 1);
                self.0.push((file, file.open_reader()?));
                self.0.len() - 1
            }
        };
        Ok(&mut self.0[index].1)
    }
}
