//! `info` and `annotate`: what a mod is, and the user's own title, tags and note.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{CommandContext, CommandStatus};
use crate::Result;
use crate::analysis::metadata::{AnnotationIndex, ModMetadata};
use crate::analysis::thumbnail::ThumbnailSource;
use crate::intents::Annotate;
use crate::manager::Action;
use crate::resolver::ModId;
use crate::state::{Annotation, DownloadRecords};

/// The arguments of `info`.
#[derive(clap::Args)]
pub(crate) struct InfoArgs {
    /// A file or folder name, or ROLE/relative/path where that is ambiguous
    #[arg(value_name = "MOD")]
    name: String,
}

/// The arguments of `annotate`.
#[derive(clap::Args)]
pub(crate) struct AnnotateArgs {
    /// A file or folder name, or ROLE/relative/path where that is ambiguous
    #[arg(value_name = "MOD")]
    name: String,
    /// Your own title; an empty one brings back the mod's
    #[arg(long)]
    title: Option<String>,
    /// Your note; an empty one removes it
    #[arg(long)]
    note: Option<String>,
    /// Add a tag
    #[arg(long = "tag", value_name = "TAG")]
    added_tags: Vec<String>,
    /// Remove a tag
    #[arg(long = "untag", value_name = "TAG")]
    removed_tags: Vec<String>,
    /// Mark it as a favourite, or not with --favourite=false
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    favourite: Option<bool>,
}

#[derive(Serialize)]
struct InfoOutput<'a> {
    id: &'a ModId,
    name: &'a str,
    title: &'a str,
    author: Option<&'a str>,
    contents: Vec<&'a str>,
    picture: Option<String>,
    download: Option<&'a str>,
    favourite: bool,
    tags: &'a BTreeSet<String>,
    note: &'a str,
    readme: Option<&'a str>,
}

pub(crate) fn run_info(args: &InfoArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let game = context.open_game_read_only()?;
    let snapshot = &game.snapshot;
    let id = snapshot.find_layer(&args.name)?;
    let layer = snapshot.content.get_layer(id);
    let metadata = ModMetadata::read(snapshot, &DownloadRecords::load(&snapshot.store), id);
    let empty_annotation = Annotation::default();
    let annotation = AnnotationIndex::new(snapshot)
        .find_annotation(layer, &metadata.previous_ids)
        .map_or(&empty_annotation, |(_, annotation)| annotation);
    let info = InfoOutput {
        id: &layer.id,
        name: &layer.name,
        title: metadata.get_title(Some(annotation)),
        author: metadata.author.as_deref(),
        contents: metadata.contents.iter().map(|item| item.label.as_str()).collect(),
        picture: metadata.picture.as_ref().map(|source| match source {
            ThumbnailSource::Entry(entry) => snapshot.content.get_entry(*entry).get_key().to_string(),
            ThumbnailSource::File(path) => path.display().to_string(),
        }),
        download: metadata.download.as_ref().map(|(_, name)| name.as_str()),
        favourite: annotation.is_favourite,
        tags: &annotation.tags,
        note: &annotation.note,
        readme: metadata.readme.as_deref(),
    };
    context.output.write_result(&info, |output, info| {
        output.write_line(format_args!(
            "{}{}",
            info.title,
            if info.favourite { " (favourite)" } else { "" }
        ))?;
        let tags = info.tags.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let fields = [
            ("File", info.id.as_str()),
            ("Author", info.author.unwrap_or_default()),
            ("Contains", &metadata.format_summary()),
            ("Download", info.download.unwrap_or_default()),
            ("Tags", &tags),
            ("Note", info.note),
        ];
        let fields = fields.iter().filter(|(_, value)| !value.is_empty());
        output.write_table(
            &fields.map(|(name, value)| [format!("  {name}"), (*value).into()]).collect::<Vec<_>>(),
        )?;
        for line in info.readme.into_iter().flat_map(|readme| [""].into_iter().chain(readme.lines())) {
            output.write_line(line.replace('\t', "    "))?;
        }
        Ok(())
    })?;
    Ok(CommandStatus::Success)
}

pub(crate) fn run_annotate(args: AnnotateArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    let snapshot = &game.snapshot;
    let layer = snapshot.content.get_layer(snapshot.find_layer(&args.name)?);
    let records = DownloadRecords::load(&snapshot.store);
    let previous_ids: Vec<ModId> = records.list_previous_ids(&layer.id).into_iter().cloned().collect();
    let mut intent =
        Annotate::from_layer(layer, AnnotationIndex::new(snapshot).find_annotation(layer, &previous_ids));
    let annotation = &mut intent.annotation;
    if let Some(title) = args.title {
        annotation.title = title;
    }
    if let Some(note) = args.note {
        annotation.note = note;
    }
    annotation.is_favourite = args.favourite.unwrap_or(annotation.is_favourite);
    annotation.tags.retain(|tag| !args.removed_tags.contains(tag));
    annotation.tags.extend(args.added_tags);
    context.execute_and_print(&mut game, Action::from_intent(intent))
}
