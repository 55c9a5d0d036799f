//! `manual`: generates the man page and docs/commands.md from the commands' help texts.

use clap::CommandFactory;

use super::{Cli, CommandContext, CommandStatus};
use crate::Result;
use crate::games::GAME_KINDS;
use crate::model::{Setting, SettingType};

/// The arguments of `manual`.
#[derive(clap::Args)]
pub(crate) struct ManualArgs {
    /// Print Markdown instead
    #[arg(long)]
    markdown: bool,
}

const INTRODUCTION: &str = "With no command, pakstack opens the window. Every command exits with 0 on success, 1 \
    when it is refused or finds nothing, and 2 for bad usage. Results go to standard output; progress and warnings \
    go to standard error. MOD is a mod's file or folder name, or ROLE/relative/path where that is ambiguous.";

/// Returns each section's heading and preformatted text.
fn build_sections() -> Vec<(String, String)> {
    fn append_command_sections(command: &mut clap::Command, sections: &mut Vec<(String, String)>) {
        let name = command.get_bin_name().unwrap_or("pakstack").to_owned();
        let help = command.render_help().to_string();
        // The global options are listed once, under the program itself.
        let command_help = match help.split_once("\nGlobal options:") {
            Some((command_help, _)) if !sections.is_empty() => command_help,
            _ => &help,
        };
        let lines = command_help.lines().filter(|line| !line.contains("-h, --help")).map(str::trim_end);
        sections.push((
            name,
            lines.collect::<Vec<_>>().join("\n").trim_end().trim_end_matches("Options:").trim_end().into(),
        ));
        for subcommand in command.get_subcommands_mut().filter(|subcommand| subcommand.get_name() != "help") {
            append_command_sections(subcommand, sections);
        }
    }
    let mut command = Cli::command().bin_name("pakstack").term_width(100);
    command.build();
    let mut sections = Vec::new();
    append_command_sections(&mut command, &mut sections);
    sections.push(("Roots and settings".into(), format_game_kinds()));
    sections
}

fn format_game_kinds() -> String {
    let mut text = format!("Every kind has the setting `{}`, which Play runs.\n", Setting::COMMAND.key);
    for kind in GAME_KINDS {
        let roles: Vec<&str> = kind.roles.iter().map(|role| role.name).collect();
        text += &format!("\n{}\n  {:24}{}\n", kind.id, "roots", roles.join(", "));
        for setting in kind.settings {
            let choices = if let SettingType::OneOf(choices) = setting.values {
                format!(": {}", choices.join(", "))
            } else {
                String::new()
            };
            text += &format!("  {:24}{}{choices}\n", setting.key, setting.label);
        }
    }
    text.trim_end().into()
}

pub(crate) fn run_manual(args: &ManualArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let page = if args.markdown {
        let section = |(heading, text)| format!("\n## {heading}\n\n```text\n{text}\n```\n");
        let source = "This page is the output of `pakstack manual --markdown`.";
        format!(
            "# Commands\n\n{INTRODUCTION}\n\n{source}\n{}",
            build_sections().into_iter().map(section).collect::<String>()
        )
    } else {
        let escaped = |text: &str| text.replace('\\', "\\e").replace('-', "\\-").replace('\n', "\n\\&");
        let section = |(heading, text): (String, String)| {
            format!(".SS {}\n.nf\n{}\n.fi\n", escaped(&heading), escaped(&text))
        };
        let name = "pakstack \\- a mod manager that shows which pak wins each path";
        let commands: String = build_sections().into_iter().map(section).collect();
        format!(".TH PAKSTACK 1\n.SH NAME\n{name}\n.SH DESCRIPTION\n{INTRODUCTION}\n.SH COMMANDS\n{commands}")
    };
    context.output.copy_stream(&mut page.as_bytes()).map(|()| CommandStatus::Success)
}
