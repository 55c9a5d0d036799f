//! The output of the `soundtrack` commands that list tracks, songs and proposals.

use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::cli::{CommandContext, CommandStatus};
use crate::formats::audio::format_duration;
use crate::games::shadowrun::roles::TrackRole;
use crate::games::shadowrun::{FillProposal, MatchReason, Shadowrun, format_track_key};
use crate::manager::CommitReport;
use crate::model::GameSnapshot;
use crate::state::SongEdit;

/// A [`SongEdit`], with times in seconds.
#[derive(Serialize)]
struct EditRow {
    start: f64,
    end: Option<f64>,
    crossfade: f64,
    volume: i8,
}

fn to_seconds(milliseconds: u32) -> f64 {
    f64::from(milliseconds) / 1000.0
}

impl From<SongEdit> for EditRow {
    fn from(edit: SongEdit) -> Self {
        Self {
            start: to_seconds(edit.start_ms),
            end: edit.end_ms.map(to_seconds),
            crossfade: to_seconds(edit.crossfade_ms),
            volume: edit.volume_decibels,
        }
    }
}

#[derive(Serialize)]
struct SoundtrackListing<'a> {
    tracks: Vec<TrackRow<'a>>,
    unassigned: Vec<UnassignedSongRow<'a>>,
}

#[derive(Serialize)]
struct TrackRow<'a> {
    key: String,
    seconds: Option<f64>,
    #[serde(rename = "plays")]
    winner_name: &'a str,
    song: Option<String>,
    note: Option<String>,
    role: TrackRole,
    title: Option<String>,
    loudness_matched: bool,
    edit: EditRow,
}

#[derive(Serialize)]
struct UnassignedSongRow<'a> {
    pack: &'a str,
    song: &'a str,
}

pub(super) fn list_tracks(snapshot: &GameSnapshot, context: &mut CommandContext) -> Result<CommandStatus> {
    let game = Shadowrun::from_snapshot(snapshot)?;
    let labels = game.classify_tracks();
    let build_row = |track: usize| {
        let (layer, song) = game.get_winning_song(snapshot, track)?;
        Ok(TrackRow {
            key: format_track_key(&game.get_tracks()[track].name),
            seconds: song.read_seconds(),
            role: labels[track].role,
            title: song.get_title(),
            loudness_matched: song.details.loudness_matched,
            edit: song.details.edit.into(),
            winner_name: &layer.name,
            song: song.source,
            note: song.note,
        })
    };
    let listing = SoundtrackListing {
        tracks: (0..game.get_tracks().len()).into_par_iter().map(build_row).collect::<Result<_>>()?,
        unassigned: game
            .iter_unassigned_songs()
            .map(|(pack, song)| UnassignedSongRow { pack: &pack.name, song: &song.name })
            .collect(),
    };
    context.output.write_result(&listing, |output, SoundtrackListing { tracks, unassigned }| {
        let format_cells = |row: &TrackRow| {
            let [song, note] = [&row.title, &row.note].map(|text| text.clone().unwrap_or_default());
            [
                row.key.clone(),
                row.seconds.map_or("?".into(), format_duration),
                row.winner_name.into(),
                song,
                note,
            ]
        };
        output.write_table(&tracks.iter().map(format_cells).collect::<Vec<_>>())?;
        for UnassignedSongRow { pack, song } in unassigned {
            output.write_line(format_args!("Unassigned in {pack}: {song}"))?;
        }
        Ok(())
    })?;
    Ok(CommandStatus::Success)
}

#[derive(Serialize)]
struct SongRow<'a> {
    id: &'a str,
    title: &'a str,
    artist: Option<&'a str>,
    from: Option<&'a str>,
    file: &'a str,
    seconds: f64,
    mood: String,
    has_cover: bool,
    edit: EditRow,
    /// The keys of the tracks that play the song.
    tracks: Vec<String>,
}

pub(super) fn list_songs(snapshot: &GameSnapshot, context: &mut CommandContext) -> Result<CommandStatus> {
    let game = Shadowrun::from_snapshot(snapshot)?;
    let mut rows: Vec<SongRow> = (game.get_library().iter())
        .map(|song| SongRow {
            id: &song.id,
            title: &song.metadata.title,
            artist: song.metadata.artist.as_deref(),
            from: song.metadata.collection.as_deref(),
            file: &song.metadata.file_name,
            seconds: to_seconds(song.metadata.analysis.duration_ms),
            mood: game.describe_song_mood(song),
            has_cover: song.metadata.has_cover,
            edit: song.metadata.edit.into(),
            tracks: Vec::new(),
        })
        .collect();
    for (track_index, track) in game.get_tracks().iter().enumerate() {
        let library_id = game.get_winning_song(snapshot, track_index)?.1.details.library_id;
        if let Some(row) = rows.iter_mut().find(|row| Some(row.id) == library_id.as_deref()) {
            row.tracks.push(format_track_key(&track.name));
        }
    }
    context.output.write_result(&rows, |output, rows| {
        if rows.is_empty() {
            return output.write_line("My songs is empty. Add some with `pakstack soundtrack add PATH`.");
        }
        let format_cells = |row: &SongRow| {
            let [artist, from] = [row.artist, row.from].map(|text| text.unwrap_or_default().to_owned());
            let use_count = crate::games::shadowrun::TRACK_NOUN.format_count(row.tracks.len());
            [row.title.into(), artist, from, format_duration(row.seconds), row.mood.clone(), use_count]
        };
        output.write_table(&rows.iter().map(format_cells).collect::<Vec<_>>())
    })?;
    Ok(CommandStatus::Success)
}

#[derive(Serialize)]
struct FillReport<'a> {
    #[serde(flatten)]
    report: &'a CommitReport,
    tracks: Vec<ProposalRow<'a>>,
}

#[derive(Serialize)]
struct ProposalRow<'a> {
    key: String,
    title: &'a str,
    song_id: &'a str,
    matched_by: MatchReason,
    edit: EditRow,
}

/// Prints the song of each track in `proposal`, and the summary of `report`.
pub(super) fn print_fill_report(
    snapshot: &GameSnapshot,
    proposal: &FillProposal,
    report: &CommitReport,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    let game = Shadowrun::from_snapshot(snapshot)?;
    let mut tracks = Vec::new();
    for proposed in &proposal.songs {
        tracks.push(ProposalRow {
            key: format_track_key(&proposed.track),
            title: &game.find_library_song(&proposed.song_id)?.metadata.title,
            song_id: &proposed.song_id,
            matched_by: proposed.reason,
            edit: proposed.edit.into(),
        });
    }
    context.output.print_warnings(&report.notes);
    let suffix = if context.options.dry_run { " (dry run: nothing was changed)" } else { "" };
    context.output.write_result(&FillReport { report, tracks }, |output, FillReport { tracks, .. }| {
        output
            .write_table(&tracks.iter().map(|row| [row.key.clone(), row.title.into()]).collect::<Vec<_>>())?;
        let summary = report.summaries.last().map_or("The tracks already play these songs", String::as_str);
        output.write_line(format_args!("{summary}{suffix}"))
    })?;
    Ok(CommandStatus::Success)
}
