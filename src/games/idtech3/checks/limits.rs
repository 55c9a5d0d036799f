//! Reports more pk3s or shader files than the engine's [`crate::games::idtech3::EngineLimits`] allow.

use indicatif::HumanCount;

use crate::games::idtech3::assets::{AssetIndex, ScriptStatus};
use crate::games::pak::checks::group_by_key;
use crate::games::pak::{Pak, PakSet, PakType};
use crate::model::{Finding, GameSnapshot, Severity};

/// The average length of a signed checksum, plus a space.
const CHECKSUM_BYTES: usize = 11;
/// The size of the engine's record for one entry, without its name.
const ENTRY_BYTES: usize = 33;

pub(crate) fn check_engine_limits(
    paks: &PakSet,
    assets: &AssetIndex<'_>,
    snapshot: &GameSnapshot,
) -> Vec<Finding> {
    let Some(limits) = &assets.spec.limits else { return Vec::new() };
    let mounted_paks = paks.iter_mounted(snapshot).map(|(.., pak)| pak);
    let pk3s: Vec<&Pak> =
        mounted_paks.filter(|pak| pak.pak_type == PakType::Archive && !pak.listing.unmountable).collect();
    let directories = group_by_key(pk3s.iter().map(|pak| (&pak.directory.path, ())));
    let directory_sizes = directories.iter().map(|(&path, paks)| (paks.len(), path));
    let Some((largest_pak_count, largest_directory)) = directory_sizes.max() else { return Vec::new() };
    let format_count = |count: usize| HumanCount(count as u64);
    let pak_count = format_count(pk3s.len());
    let mut findings = Vec::new();
    let mut add_finding = |check_id, severity, message: String| {
        findings.push(Finding::new(check_id, severity, message).with_file(largest_directory, None));
    };

    if largest_pak_count > limits.max_paks_per_directory {
        let message = format!(
            "One folder has {} pk3s, and the engine lists only {}. Turn some off.",
            format_count(largest_pak_count),
            format_count(limits.max_paks_per_directory)
        );
        add_finding("too-many-pk3s", Severity::Error, message);
    } else if pk3s.len() > limits.max_open_paks {
        let message = format!(
            "The game keeps all {pak_count} pk3s open, and under the usual limit of 1,024 open files it cannot \
             start with more than {}. Turn some off.",
            format_count(limits.max_open_paks)
        );
        add_finding("too-many-pk3s", Severity::Error, message);
    }

    let list_lengths = pk3s.iter().scan(0, |length, pak| {
        *length += pak.get_stem().len() + 1 + CHECKSUM_BYTES;
        Some(*length)
    });
    let listable_count = list_lengths.take_while(|&length| length <= limits.pure_list_bytes).count();
    if listable_count < pk3s.len() {
        let message = format!(
            "A pure server can list only about {listable_count} of these {pak_count} pk3s. Turn some off before \
             you host a game."
        );
        add_finding("pure-list-overflow", Severity::Warning, message);
    }

    let entries = pk3s.iter().flat_map(|pak| pak.listing.entries.iter());
    let index_bytes: usize = entries.map(|entry| entry.get_key().len() + ENTRY_BYTES).sum();
    if let Some(zone_megabytes) = limits.zone_megabytes
        && index_bytes > zone_megabytes << 20
    {
        let index_megabytes = index_bytes >> 20;
        let message = format!(
            "The engine needs about {index_megabytes} MB to index these pk3s, and sets aside \
             {zone_megabytes}. Start it with `+set com_zoneMegs {}`.",
            (index_megabytes + 16).next_power_of_two()
        );
        add_finding("zone-memory", Severity::Warning, message);
    }

    let unlisted_count =
        assets.scripts.iter().filter(|script| matches!(script.status, ScriptStatus::Overflow(_))).count();
    if unlisted_count > 0 {
        let message = format!(
            "The engine lists only {} shader files, and ignores the other {unlisted_count}. Turn some mods off.",
            format_count(limits.max_shader_files)
        );
        add_finding("too-many-shader-files", Severity::Warning, message);
    }
    findings
}
