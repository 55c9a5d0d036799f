//! `bigfile list` and `bigfile extract`: they read one BigFile, and need no game in the library.

use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueEnum};
use serde::Serialize;

use crate::Result;
use crate::cli::context::{CommandContext, CommandStatus};
use crate::cli::output::{OutputWriter, run_with_progress};
use crate::formats::bigfile::{
    self, BigFile, BigFileObject, Block, ByteOrder, GameTitle, LoadDepth, NameHash, NameList,
    ObjectExportFormat,
};
use crate::games::asobo;
use crate::text::CountNoun;

/// The commands for Asobo games.
#[derive(Subcommand)]
pub(crate) enum AsoboCommand {
    /// Look inside one Asobo BigFile, without adding a game
    #[command(subcommand)]
    Bigfile(BigFileCommand),
}

/// The subcommands of `bigfile`.
#[derive(Subcommand)]
pub(crate) enum BigFileCommand {
    /// List its objects, and say what is wrong with it
    List { file: PathBuf },
    /// Write each object to a folder; no file there is overwritten
    Extract {
        file: PathBuf,
        #[arg(long, value_name = "DIR")]
        to: PathBuf,
        /// What to write for each object
        #[arg(long = "as", value_name = "FORM", default_value = "body")]
        format: ExtractFormat,
    },
}

/// The values of `bigfile extract --as`.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ExtractFormat {
    /// The decompressed body
    Body,
    /// Object header, link header and decompressed body
    Object,
    /// PNG, WAV or text where possible, otherwise the body
    Png,
    /// DDS, WAV or text where possible, otherwise the body
    Dds,
}

#[derive(Serialize)]
struct BigFileListing<'a> {
    version: String,
    game: Option<&'static str>,
    endian: ByteOrder,
    rtc: bool,
    blocks: &'a [Block],
    objects: Vec<ObjectRow<'a>>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct ObjectRow<'a> {
    block: usize,
    offset: u64,
    name_hash: NameHash,
    name: Option<&'a str>,
    class_hash: NameHash,
    class: Option<&'static str>,
    link_header_size: u32,
    body_size: u32,
    compressed_size: u32,
    pooled: bool,
    repeated: bool,
    content: Option<String>,
    references: Vec<NameHash>,
    not_in_this_file: Vec<NameHash>,
    referenced_by: Vec<NameHash>,
}

pub(crate) fn run_command(command: AsoboCommand, context: &mut CommandContext) -> Result<CommandStatus> {
    let AsoboCommand::Bigfile(command) = command;
    match command {
        BigFileCommand::List { file } => {
            let (file, names) = open_bigfile(&file, LoadDepth::Blocks, context)?;
            let listing = BigFileListing {
                version: file.get_version().to_string(),
                game: file.get_version().find_title().map(GameTitle::get_name),
                endian: file.get_version().byte_order,
                rtc: file.header.is_rtc,
                blocks: &file.header.blocks,
                objects: file.objects.iter().map(|object| build_object_row(&file, &names, object)).collect(),
                problems: file.problems.iter().map(format_problem).collect(),
            };
            context.output.write_result(&listing, |output, listing| print_listing(&file, listing, output))?;
        }
        BigFileCommand::Extract { file, to, format } => {
            let (file, names) = open_bigfile(&file, LoadDepth::Headers, context)?;
            context.output.print_warnings(file.problems.iter().map(format_problem));
            let export_formats: &[ObjectExportFormat] = match format {
                ExtractFormat::Body => &[ObjectExportFormat::Body],
                ExtractFormat::Object => &[ObjectExportFormat::Object],
                ExtractFormat::Png => {
                    &[ObjectExportFormat::Png, ObjectExportFormat::Wav, ObjectExportFormat::Text]
                }
                ExtractFormat::Dds => {
                    &[ObjectExportFormat::Dds, ObjectExportFormat::Wav, ObjectExportFormat::Text]
                }
            };
            let dry_run = context.options.dry_run;
            let extracted_files = run_with_progress(|progress| {
                bigfile::extract_objects(&file, &names, export_formats, &to, dry_run, progress)
            })?;
            context.output.print_warnings(
                extracted_files.iter().filter_map(|extracted| extracted.fallback_reason.as_ref()),
            );
            let written_paths: Vec<_> =
                extracted_files.iter().map(|extracted| extracted.path.to_string_lossy()).collect();
            context.output.write_result(&written_paths, |output, written_paths| {
                let verb = if dry_run { "Would extract" } else { "Extracted" };
                output.write_line(format_args!(
                    "{verb} {} to {}",
                    asobo::KIND.key_noun.format_count(written_paths.len()),
                    to.display()
                ))
            })?;
        }
    }
    Ok(CommandStatus::Success)
}

fn open_bigfile(path: &Path, depth: LoadDepth, context: &CommandContext) -> Result<(BigFile, NameList)> {
    let file = run_with_progress(|progress| BigFile::load(path, depth, progress))?;
    let names = NameList::load_sidecar_file(path).unwrap_or_else(|error| {
        context.output.print_error(&error);
        NameList::default()
    });
    Ok((file, names))
}

fn format_problem(problem: &bigfile::IntegrityError) -> String {
    format!("{}: {problem}.", if problem.is_unsafe() { "unsafe" } else { "warning" })
}

fn build_object_row<'a>(file: &BigFile, names: &'a NameList, object: &BigFileObject) -> ObjectRow<'a> {
    ObjectRow {
        block: object.block_index,
        offset: object.offset,
        name_hash: object.get_name(),
        name: names.get_text(object.get_name()),
        class_hash: object.get_class(),
        class: object.get_class().find_class_name(),
        link_header_size: object.header.link_size,
        body_size: object.header.size,
        compressed_size: object.header.compressed_size,
        pooled: object.is_pooled,
        repeated: object.is_duplicate,
        content: object.media.map(|media| media.to_string()),
        references: object.references.iter().map(|reference| reference.name).collect(),
        not_in_this_file: object
            .references
            .iter()
            .filter(|reference| reference.handle.is_none())
            .map(|reference| reference.name)
            .collect(),
        referenced_by: object.referenced_by.iter().map(|&handle| file.objects[handle].get_name()).collect(),
    }
}

fn print_listing(file: &BigFile, listing: &BigFileListing, output: &mut OutputWriter) -> Result<()> {
    let blocks = CountNoun::new("block", "blocks").format_count(listing.blocks.len());
    output.write_line(format_args!(
        "{}: {} in {blocks}",
        file.describe_format(),
        asobo::KIND.key_noun.format_count(listing.objects.len())
    ))?;
    let heading = ["BLOCK", "HASH", "CLASS", "SIZE", "STORED", "NAME", "NOTES"].map(String::from);
    let rows = listing.objects.iter().zip(&file.objects).map(|(row, object)| {
        let unresolved_notes =
            row.not_in_this_file.iter().map(|name| format!("refers to {name}, not in this file"));
        let duplicate_note = row.repeated.then(|| "skipped: its name is already loaded".to_owned());
        [
            row.block.to_string(),
            row.name_hash.to_string(),
            row.class_hash.format_class_label(),
            row.body_size.to_string(),
            object.describe_storage().into(),
            row.name.unwrap_or("-").into(),
            row.content
                .iter()
                .cloned()
                .chain(duplicate_note)
                .chain(unresolved_notes)
                .collect::<Vec<_>>()
                .join("; "),
        ]
    });
    output.write_table(&[heading].into_iter().chain(rows).collect::<Vec<_>>())?;
    listing.problems.iter().try_for_each(|problem| output.write_line(problem))
}
