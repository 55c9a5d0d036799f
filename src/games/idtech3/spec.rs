//! The static description of an engine.

use super::Mount;
use super::assets::AssetRules;
use super::library::MatchRules;
use super::references::ContentRules;
use crate::games::pak::patch::PatchNaming;
use crate::games::pak::{ListingRules, Pak, PakType};
use crate::model::LoadoutSlot;
use crate::model::Setting;
use crate::resolver::{Availability, PrecedenceRule, ResolutionReason};

/// Everything that distinguishes one descendant of Quake 3's engine from another, as data.
///
/// The scanner, the asset view, the health checks and the launcher read these fields and never test `id`. A
/// new engine is a `static` that lists its differences and takes the rest from `..IOQUAKE3`. An engine whose
/// mounts depend on more than its search directories also needs an [`super::EngineHook`].
pub(crate) struct EngineSpec {
    /// The value of the setting that selects this engine.
    pub(crate) id: &'static str,
    /// The name in the window and in messages.
    pub(crate) title: &'static str,
    /// The order of mounts. The first rule that distinguishes two mounts decides, and is the reason shown.
    pub(crate) precedence: &'static [PrecedenceRule<Mount>],
    /// How the entries of paks and directories are listed.
    pub(crate) listing_rules: &'static ListingRules,
    /// Whether the loose files of a game directory that is not searched form a layer.
    pub(crate) lists_inactive_loose_files: bool,
    /// The directories and paks that are searched, where that differs between engines.
    pub(crate) search: SearchRules,
    /// The names of the root roles in search order.
    pub(crate) roots: &'static [&'static str],
    /// The paks that ship with the games of this engine.
    pub(crate) stock_paks: &'static [StockPaks],
    /// How shaders, images and sounds are resolved by name.
    pub(crate) assets: AssetRules,
    /// The map formats and shader keywords that the engine accepts.
    pub(crate) content: ContentRules,
    /// The fixed capacities, or `None` for an engine without any.
    pub(crate) limits: Option<EngineLimits>,
    /// The game types and bots of the games on this engine.
    pub(crate) match_rules: &'static MatchRules,
    /// The loadout of the games on this engine.
    pub(crate) loadout_slots: &'static [LoadoutSlot],
    /// How the engine is started.
    pub(crate) launch: LaunchRules,
    /// The exceptions that apply on a pure server.
    pub(crate) purity: PurityRules,
    /// The name pattern that makes a patch pak sort above the other paks of its directory.
    pub(crate) patch_naming: &'static PatchNaming,
    /// Whether the last root's copy of the first search directory outranks the home path's, and so can
    /// receive a patch pak.
    pub(crate) patches_installation: bool,
    /// The keys of the settings that a what-if preview can vary with some effect.
    pub(crate) preview_settings: &'static [&'static str],
}

/// The exceptions to "every pk3 and pk3dir directly in a search directory is mounted".
#[derive(Clone, Copy)]
pub(crate) struct SearchRules {
    /// The game directory that an empty `fs_game` selects, or the empty string.
    pub(crate) default_mod: &'static str,
    /// Whether pk3dirs are mounted.
    pub(crate) mounts_pk3dirs: bool,
    /// The lower-case name prefix of the paks that are mounted only while a server requests them.
    pub(crate) download_prefix: Option<&'static str>,
    /// The subdirectory that receives downloads.
    pub(crate) download_directory: Option<DownloadDirectory>,
}

/// A subdirectory of game directories that contains the paks that servers have sent.
#[derive(Clone, Copy)]
pub(crate) struct DownloadDirectory {
    /// Its name.
    pub(crate) name: &'static str,
    /// Replaces [`crate::games::pak::PakDirectory::detect_pak_type`] for the loose files of the game directory,
    /// so that they exclude this directory.
    pub(crate) detect_parent_pak_type: fn(&[u8], bool) -> Option<PakType>,
    /// Whether only the base game has one.
    pub(crate) is_base_game_only: bool,
    /// The availability of its pk3s.
    pub(crate) archive_availability: Availability,
    /// The availability of its other files.
    pub(crate) loose_availability: Availability,
}

/// The stock paks of one game directory.
pub(crate) struct StockPaks {
    /// The name of the game directory.
    pub(crate) directory: &'static str,
    /// The lower-case file names without their extension. A final `*` matches any text.
    pub(crate) stems: &'static [&'static str],
}

impl StockPaks {
    /// Returns whether `pak` is an archive with one of these names, in any letter case.
    pub(super) fn contains_pak(&self, pak: &Pak) -> bool {
        pak.pak_type == PakType::Archive
            && pak.directory.name.eq_ignore_ascii_case(self.directory)
            && self.stems.iter().any(|stem| match stem.strip_suffix('*') {
                Some(prefix) => pak.name.to_ascii_lowercase().starts_with(prefix.as_bytes()),
                None => pak.get_stem().eq_ignore_ascii_case(stem.as_bytes()),
            })
    }
}

/// The fixed capacities of an engine.
#[derive(Clone, Copy)]
pub(crate) struct EngineLimits {
    /// The maximum number of mounted pk3s under a limit of 1,024 file descriptors.
    pub(crate) max_open_paks: usize,
    /// The maximum number of pk3s that are listed in one directory.
    pub(crate) max_paks_per_directory: usize,
    /// The maximum number of shader files that are listed.
    pub(crate) max_shader_files: usize,
    /// The reason shown for a shader file beyond `max_shader_files`.
    pub(crate) shader_overflow_reason: ResolutionReason,
    /// The bytes available for the pak names and checksums that a pure server sends.
    pub(crate) pure_list_bytes: usize,
    /// The default `com_zoneMegs`, or `None` if the zone memory grows or its size is unknown.
    pub(crate) zone_megabytes: Option<usize>,
}

/// The executables and command-line variables of an engine.
#[derive(Clone, Copy)]
pub(crate) struct LaunchRules {
    /// The lower-case executable names without an architecture suffix or extension, the preferred one first.
    pub(crate) executables: &'static [&'static str],
    /// The lower-case names of the dedicated servers, in the same form.
    pub(crate) server_executables: &'static [&'static str],
    /// Whether a server offers its paks for download unless it is configured not to.
    pub(crate) allows_downloads_by_default: bool,
    /// The role and the variable of each root that belongs to a shop.
    pub(crate) root_variables: &'static [(&'static str, &'static str)],
    /// How the `basegame` setting is passed.
    pub(crate) base_game_argument: BaseGameArgument,
    /// The settings whose keys are also the names of variables.
    pub(crate) setting_variables: &'static [Setting],
    /// Selects the loose files that get no "unpure only" label. `None` uses [`PurityRules::is_exempt`].
    pub(crate) is_unconditional: Option<fn(&[u8]) -> bool>,
}

/// How an engine is told its base game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BaseGameArgument {
    /// The base game is compiled in.
    Fixed,
    /// As `com_basegame`.
    ComBasegame,
    /// As the first name in `fs_basegame`, which is a list separated by `/`.
    FsBasegameList,
}

/// The exceptions to the rule that a pure server allows only the pk3s on its list.
#[derive(Clone, Copy)]
pub(crate) struct PurityRules {
    /// Returns whether a key may load from outside a pk3.
    pub(crate) is_exempt: fn(&[u8]) -> bool,
    /// Whether a server with an empty list counts as unpure.
    pub(crate) requires_list: bool,
}
