//! `soundtrack`: lists, exports and edits the music of a Shadowrun game.

mod listing;

use std::path::PathBuf;

use clap::Subcommand;

use crate::Result;
use crate::cli::output::run_with_progress;
use crate::cli::{CommandContext, CommandStatus};
use crate::games::shadowrun::{
    AddSongs, AssignSong, EditSong, ExportScope, FillProposal, MatchLoudness, RemoveSongs,
    RestoreOriginalMusic, SetSong, Shadowrun, SilenceTracks, SongEditUpdate, SoundtrackExport,
    UseOriginalSongs,
};
use crate::manager::{Action, CommitReport};

/// The commands for Shadowrun games.
#[derive(Subcommand)]
pub(crate) enum ShadowrunCommand {
    /// List a Shadowrun game's tracks, or fill, edit and export its music
    Soundtrack(SoundtrackArgs),
}

/// The arguments of `soundtrack`.
#[derive(clap::Args)]
pub(crate) struct SoundtrackArgs {
    #[command(subcommand)]
    command: Option<SoundtrackCommand>,
}

#[derive(Subcommand)]
enum SoundtrackCommand {
    /// Add songs to My songs
    Add {
        /// Songs, a directory, an archive, a .resS, or another Shadowrun game
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// List My songs
    Songs,
    /// Remove songs from My songs; the tracks that play them do not change
    Remove {
        #[arg(required = true, value_name = "SONG")]
        songs: Vec<String>,
    },
    /// Give every track a song from My songs: by name, by role, or by intensity
    Fill {
        /// Only these tracks, or roles such as combat
        #[arg(value_name = "TRACK")]
        tracks: Vec<String>,
        /// Use only the songs of this album or game
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
    },
    /// Make tracks play a song
    Set {
        /// A title, file name or id in My songs, or the path of a song to add
        song: String,
        /// Tracks, or roles such as combat
        #[arg(required = true, value_name = "TRACK")]
        tracks: Vec<String>,
        #[command(flatten)]
        edit: EditArgs,
    },
    /// Trim a song or change its loop or volume, here and wherever it is used next
    Edit {
        song: String,
        #[command(flatten)]
        edit: EditArgs,
    },
    /// Make tracks silent
    Silence {
        #[arg(required = true, value_name = "TRACK")]
        tracks: Vec<String>,
    },
    /// Write what the game plays as a pack, or the original music
    Export {
        /// Only this track
        track: Option<String>,
        /// Write the original music instead of what plays
        #[arg(long)]
        originals: bool,
        /// NAME.resS for the whole soundtrack; NAME.zip or a folder for named Oggs; NAME.ogg for one track
        #[arg(long, value_name = "PATH")]
        to: PathBuf,
    },
    /// Give a track to a pack's song that matched none
    Assign { pack: String, song: String, track: String },
    /// Make a track's replacement as loud as its original
    Match { track: String },
    /// Play the original of some tracks, or of all, and leave the packs installed
    Original {
        #[arg(value_name = "TRACK")]
        tracks: Vec<String>,
    },
}

#[derive(clap::Args)]
struct EditArgs {
    /// Start here, as 12.5 or 0:12.5
    #[arg(long, value_name = "SECONDS", value_parser = parse_milliseconds)]
    start: Option<u32>,
    /// End here
    #[arg(long, value_name = "SECONDS", value_parser = parse_milliseconds)]
    end: Option<u32>,
    /// Blend the end into the start for this long, so that the loop has no seam
    #[arg(long, value_name = "SECONDS", value_parser = parse_milliseconds)]
    crossfade: Option<u32>,
    /// Cut the silence at both ends
    #[arg(long)]
    trim_silence: bool,
    /// Turn the song up or down, after any matching
    #[arg(long, value_name = "DECIBELS", allow_negative_numbers = true)]
    volume: Option<i8>,
    /// Whether to match the loudness of the track's original
    #[arg(long, value_name = "true|false")]
    match_loudness: Option<bool>,
}

impl EditArgs {
    fn to_update(&self) -> SongEditUpdate {
        SongEditUpdate {
            trim_silence: self.trim_silence,
            start_ms: self.start,
            end_ms: self.end,
            crossfade_ms: self.crossfade,
            match_loudness: self.match_loudness,
            volume_decibels: self.volume,
        }
    }
}

/// Parses `text`, which is seconds or `MINUTES:SECONDS`.
fn parse_milliseconds(text: &str) -> Result<u32, &'static str> {
    let (minutes, seconds) = text.split_once(':').unwrap_or(("0", text));
    match (minutes.parse::<u32>(), seconds.parse::<f64>()) {
        (Ok(minutes), Ok(seconds @ 0.0..f64::INFINITY)) => {
            Ok(((60.0 * f64::from(minutes) + seconds) * 1000.0).round() as u32)
        }
        _ => Err("use seconds, such as 12.5, or minutes and seconds, such as 1:05"),
    }
}

pub(crate) fn run_command(command: ShadowrunCommand, context: &mut CommandContext) -> Result<CommandStatus> {
    let ShadowrunCommand::Soundtrack(args) = command;
    let mut game = context.open_game()?;
    Shadowrun::from_snapshot(&game.snapshot)?;
    if matches!(args.command, None | Some(SoundtrackCommand::Export { .. })) {
        context.warn_if_out_of_sync(&game);
    }
    let Some(command) = args.command else { return listing::list_tracks(&game.snapshot, context) };
    let action = match command {
        SoundtrackCommand::Songs => return listing::list_songs(&game.snapshot, context),
        SoundtrackCommand::Export { track, originals, to } => {
            let scope = match track {
                Some(track) if originals => ExportScope::OriginalTrack(track),
                Some(track) => ExportScope::Track(track),
                None if originals => ExportScope::Originals,
                None => ExportScope::Playing,
            };
            let export = SoundtrackExport::new(&game.snapshot, &scope, &to)?;
            if !context.options.dry_run {
                run_with_progress(|progress| export.write(progress))?;
            }
            return context.print_report(&CommitReport {
                summaries: vec![export.format_summary()],
                ..CommitReport::default()
            });
        }
        SoundtrackCommand::Fill { tracks, from } => {
            let proposal = FillProposal::new(&game.snapshot, &tracks, from.as_deref())?;
            let report = context.execute_action(&mut game, Action::from_intent(proposal.clone()))?;
            return listing::print_fill_report(&game.snapshot, &proposal, &report, context);
        }
        SoundtrackCommand::Add { paths } => Action::from_intent(AddSongs(paths)),
        SoundtrackCommand::Remove { songs } => Action::from_intent(RemoveSongs(songs)),
        SoundtrackCommand::Set { song, tracks, edit } => {
            Action::from_intent(SetSong { song, tracks, update: edit.to_update() })
        }
        SoundtrackCommand::Edit { song, edit } => {
            Action::from_intent(EditSong { song, track: None, update: edit.to_update() })
        }
        SoundtrackCommand::Silence { tracks } => Action::from_intent(SilenceTracks(tracks)),
        SoundtrackCommand::Assign { pack, song, track } => {
            Action::from_intent(AssignSong { pack, song, track })
        }
        SoundtrackCommand::Match { track } => Action::from_intent(MatchLoudness { track }),
        SoundtrackCommand::Original { tracks } if tracks.is_empty() => {
            Action::from_intent(RestoreOriginalMusic)
        }
        SoundtrackCommand::Original { tracks } => Action::from_intent(UseOriginalSongs(tracks)),
    };
    context.execute_and_print(&mut game, action)
}
