//! `profile`: lists, changes, exports and imports profiles.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::Serialize;

use super::output::run_with_progress;
use super::{CommandContext, CommandStatus};
use crate::intents::profile::{self, ChangeProfiles, SetPlayOptions};
use crate::intents::profile_exchange::{
    self, BundleExport, ExportedProfile, ForgetMissingMod, ImportProfile,
};
use crate::manager::launch::ArgumentList;
use crate::manager::{Action, CommitReport};
use crate::model::GameSnapshot;
use crate::resolver::LayerOrigin;
use crate::state::{PlayOptions, Profile};
use crate::text::CountNoun;
use crate::{Error, Result};

/// The arguments of `profile`.
#[derive(clap::Args)]
pub(crate) struct ProfileArgs {
    #[command(subcommand)]
    command: Option<ProfileCommand>,
}

#[derive(Subcommand)]
enum ProfileCommand {
    /// List the profiles (the default)
    List,
    /// Print a profile's mods, pins and replacements as text
    Show { name: Option<String> },
    /// Make a profile with every mod off
    Create { name: String },
    /// Make a profile like another
    Copy { from: String, name: String },
    /// Give a profile another name
    Rename { from: String, name: String },
    /// Delete a profile that is not in use; its mods stay
    Delete { name: String },
    /// Make the game load another profile
    Switch { name: String },
    /// Give a profile its own mod folder, pure setting or launch arguments
    Set(SetArgs),
    /// Drop a missing mod from the profile in use, with its position and pins
    Forget {
        #[arg(value_name = "MOD")]
        name: String,
    },
    /// Write a profile as RON with a hash of each mod, or as a zip with the mods
    Export {
        /// The profile in use, unless named
        name: Option<String>,
        /// Write to FILE instead of standard output
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
        /// Write a bundle: a zip that also holds the mods and replacements
        #[arg(long, requires = "to")]
        with_mods: bool,
    },
    /// Add an exported profile or bundle, and say which mods are added, are missing or differ
    Import {
        file: PathBuf,
        /// Call it this, instead of the name in the file
        #[arg(long)]
        name: Option<String>,
        /// Switch to it as well
        #[arg(long)]
        switch: bool,
    },
}

#[derive(clap::Args)]
struct SetArgs {
    /// Such as fs_game=osp or pure=1
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Follow the game's settings for KEY again
    #[arg(long, value_name = "KEY")]
    unset: Vec<String>,
    /// Extra arguments for the game, in one string; empty for none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    arguments: Option<String>,
    /// Change this profile instead of the one in use
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

impl SetArgs {
    fn into_intent(self, snapshot: &GameSnapshot) -> Result<SetPlayOptions> {
        let requested_name = self.profile.as_ref().unwrap_or(&snapshot.profiles.name);
        let (name, profile) = profile::find_profile(&snapshot.profiles, requested_name)?;
        let PlayOptions { mut settings, arguments } = profile.play.clone();
        for key in &self.unset {
            settings.remove(snapshot.kind.find_profile_setting(key)?.key);
        }
        for assignment in &self.settings {
            let (key, value) = assignment
                .split_once('=')
                .ok_or_else(|| Error::new_refused(format!("`{assignment}` must have the form KEY=VALUE.")))?;
            settings.insert(key.into(), value.into());
        }
        let arguments = self.arguments.unwrap_or(arguments);
        ArgumentList::parse(&arguments)?;
        Ok(SetPlayOptions { profile: name.into(), options: PlayOptions { settings, arguments } })
    }
}

pub(crate) fn run_profile(args: ProfileArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    if matches!(
        args.command,
        None | Some(ProfileCommand::List | ProfileCommand::Show { .. } | ProfileCommand::Export { .. })
    ) {
        context.warn_if_out_of_sync(&game);
    }
    let snapshot = &game.snapshot;
    let resolve_profile = |name: Option<String>| {
        let name = name.as_ref().unwrap_or(&snapshot.profiles.name);
        run_with_progress(|progress| {
            profile_exchange::resolve_with_profile(snapshot, &game.config, name, progress)
        })
    };
    let action = match args.command.unwrap_or(ProfileCommand::List) {
        ProfileCommand::List => return list_profiles(snapshot, context),
        ProfileCommand::Show { name } => return print_profile(&resolve_profile(name)?, context),
        ProfileCommand::Export { name, to: Some(file), with_mods: true } => {
            return export_bundle(&resolve_profile(name)?, &file, context);
        }
        ProfileCommand::Export { name, to, .. } => {
            return export_profile(&resolve_profile(name)?, to, context);
        }
        ProfileCommand::Create { name } => Action::from_intent(ChangeProfiles::Create(name)),
        ProfileCommand::Copy { from, name } => Action::from_intent(ChangeProfiles::Copy { from, name }),
        ProfileCommand::Rename { from, name } => Action::from_intent(ChangeProfiles::Rename { from, name }),
        ProfileCommand::Delete { name } => Action::from_intent(ChangeProfiles::Delete(name)),
        ProfileCommand::Switch { name } => Action::from_intent(ChangeProfiles::Switch(name)),
        ProfileCommand::Set(args) => Action::from_intent(args.into_intent(snapshot)?),
        ProfileCommand::Forget { name } => Action::from_intent(ForgetMissingMod(name)),
        ProfileCommand::Import { file, name, switch } => Action::from_intent(ImportProfile {
            file,
            name,
            activate: switch,
            game_config: game.config.clone(),
        }),
    };
    context.execute_and_print(&mut game, action)
}

fn list_profiles(snapshot: &GameSnapshot, context: &mut CommandContext) -> Result<CommandStatus> {
    #[derive(Serialize)]
    struct ProfileRow<'a> {
        name: &'a str,
        current: bool,
        #[serde(rename = "enabled")]
        enabled_count: usize,
        #[serde(rename = "pins")]
        pin_count: usize,
        #[serde(rename = "replacements")]
        replacement_count: usize,
    }
    let iter_mods = || snapshot.game.layers().iter().filter(|layer| layer.origin == LayerOrigin::Mod);
    let build_row = |(name, profile): (_, &Profile)| ProfileRow {
        name,
        current: name == snapshot.profiles.name,
        enabled_count: iter_mods().filter(|layer| profile.is_enabled(layer)).count(),
        pin_count: profile.pins.len(),
        replacement_count: profile.replacements.len(),
    };
    let rows: Vec<ProfileRow<'_>> =
        profile::list_profiles(&snapshot.profiles).into_iter().map(build_row).collect();
    context.output.write_result(&rows, |output, rows| {
        let format_cells = |row: &ProfileRow<'_>| {
            let marker = if row.current { "*" } else { "" };
            [marker.into(), row.name.into(), format!("{} on", CountNoun::MOD.format_count(row.enabled_count))]
        };
        output.write_table(&rows.iter().map(format_cells).collect::<Vec<_>>())
    })?;
    Ok(CommandStatus::Success)
}

fn print_profile(snapshot: &GameSnapshot, context: &mut CommandContext) -> Result<CommandStatus> {
    let lines = profile_exchange::format_profile_lines(snapshot);
    context
        .output
        .write_result(&lines, |output, lines| lines.iter().try_for_each(|line| output.write_line(line)))?;
    Ok(CommandStatus::Success)
}

fn export_profile(
    snapshot: &GameSnapshot,
    output_path: Option<PathBuf>,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    let exported = run_with_progress(|progress| ExportedProfile::from_snapshot(snapshot, progress))?;
    let Some(file) = output_path else {
        context.output.write_result(&exported, |output, exported| {
            output.copy_stream(&mut exported.to_ron()?.as_bytes())
        })?;
        return Ok(CommandStatus::Success);
    };
    if !context.options.dry_run {
        exported.write_file(&file)?;
    }
    let summaries = vec![format!("Exported the profile {} to {}", snapshot.profiles.name, file.display())];
    context.print_report(&CommitReport { summaries, ..CommitReport::default() })
}

fn export_bundle(
    snapshot: &GameSnapshot,
    file: &Path,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    let bundle = run_with_progress(|progress| BundleExport::from_snapshot(snapshot, progress))?;
    if !context.options.dry_run {
        run_with_progress(|progress| bundle.write_file(file, progress))?;
    }
    let summaries = vec![format!(
        "Exported the profile {} with {} to {}",
        snapshot.profiles.name,
        CountNoun::MOD.format_count(bundle.mod_count),
        file.display()
    )];
    context.print_report(&CommitReport { summaries, notes: bundle.notes, ..CommitReport::default() })
}
