//! The patch pak, which applies the profile's order, pins and replacements to an engine that sorts by name.
//!
//! A patch contains only the entries whose requested winner differs from the engine's. Its name and directory
//! outrank the engine's winner. It is never a layer: its entries are attributed to their source layers.

mod content;
mod deploy;
mod mismatch;
mod write;

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashSet;

pub(crate) use deploy::exclude_generated_patches;
pub(super) use deploy::plan_patch_updates;
pub(crate) use mismatch::find_winning_location;
use mismatch::{WinnerMismatch, find_winner_mismatches};

use super::{Pak, PakDirectory, PakSet, PakType};
use crate::deploy::is_read_only_directory;
use crate::model::Resolution;
use crate::resolver::{
    EntryRef, ForcedWinner, KeyId, LayerId, LayerOrigin, ModId, NewEntry, ResolutionReason, fold_key,
};
use crate::state::HistoryStep;
use crate::{Error, Result};

/// A game whose winners can be overridden by a patch pak.
pub(crate) trait PatchableGame {
    /// Returns the paks of this scan, without the generated patches.
    fn paks(&self) -> &PakSet;

    /// Returns the locations and naming of patches.
    fn patch_rules(&self) -> &PatchRules;

    /// Compares `patch` with the layer `layer_id` by the engine's rules. `Greater` means that the patch wins.
    fn compare_patch(&self, patch: &Pak, layer_id: &ModId) -> Option<(Ordering, ResolutionReason)>;

    /// Returns the entries that a patch needs besides the `copied_keys`, whose winners it copies. An entry with
    /// the name of a copied key replaces that copy.
    fn list_generated_entries(
        &self,
        _resolution: &Resolution,
        _copied_keys: &[KeyId],
    ) -> Vec<GeneratedEntry> {
        Vec::new()
    }

    /// Returns why the engine ranks the layer `candidate` above `patch`, if it does.
    fn find_outranking_reason(&self, candidate: &ModId, patch: &Pak) -> Option<ResolutionReason> {
        self.compare_patch(patch, candidate).filter(|(order, _)| order.is_lt()).map(|(_, reason)| reason)
    }
}

/// Where one game's patches are written, and under which names.
pub(crate) struct PatchRules {
    /// The possible locations, lowest first. An entry uses the first location in which it wins, so that a
    /// change to the base game does not override the mod directory above it.
    pub(crate) locations: Vec<PatchLocation>,
    /// The format of the file name.
    pub(crate) naming: PatchNaming,
    /// The game's [`super::ListingRules::classify_entry`], which identifies keys that no archive can provide.
    pub(crate) classify_entry: fn(&mut NewEntry<'_>, PakType),
}

/// A directory that may receive a patch.
pub(crate) struct PatchLocation {
    /// The directory, which may not exist yet.
    pub(crate) directory: Arc<PakDirectory>,
    /// Why a patch cannot be written there or would not load.
    pub(crate) exclusion_reason: Option<ResolutionReason>,
}

/// The exclusion reason of a location without write permission.
pub(crate) const READ_ONLY: ResolutionReason =
    ResolutionReason::new("read-only-folder", "the only folder that could outrank it is read-only");
/// The exclusion reason of every location while a pure server's pak list applies.
pub(crate) const NOT_ON_PURE_LIST: ResolutionReason = ResolutionReason::new(
    "pure-list-order",
    "a pure server sets the order, and loads only the paks on its list",
);
impl PatchLocation {
    /// Creates a location, which is excluded if `directory` is read-only.
    pub(crate) fn new(directory: PakDirectory) -> Self {
        let exclusion_reason = is_read_only_directory(&directory.path).then_some(READ_ONLY);
        Self { directory: Arc::new(directory), exclusion_reason }
    }

    /// Describes an empty archive called `name` in this location, for comparison with other paks.
    pub(crate) fn create_pak(&self, name: String) -> Pak {
        let parts = [self.directory.role, &self.directory.name, &name];
        Pak {
            id: ModId::new(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")),
            path: self.directory.path.join(&name),
            name: name.into(),
            pak_type: PakType::Archive,
            directory: self.directory.clone(),
            enabled: true,
            highest_copy_number: 0,
            rename_restriction: None,
            listing: Arc::default(),
        }
    }
}

/// The parts of a patch's file name: `prefix`, a repeated `filler`, `pakstack-HASH.` and `extension`.
pub(crate) struct PatchNaming {
    /// The start of the name.
    pub(crate) prefix: &'static str,
    /// The character that sorts highest. It is repeated until no other name outranks the patch.
    pub(crate) filler: &'static str,
    /// The extension, without the dot.
    pub(crate) extension: &'static str,
}

impl PatchNaming {
    const MIN_FILLER_LENGTH: usize = 3;
    /// Leaves room for a directory within the 64 bytes that some engines allow for a download's path.
    const MAX_FILLER_LENGTH: usize = 24;
    /// The placeholder hash, which sorts below or equal to every real one.
    const MIN_HASH: &str = "00000000";

    fn format_name(&self, filler_length: usize, hash: &str) -> String {
        format!("{}{}pakstack-{hash}.{}", self.prefix, self.filler.repeat(filler_length), self.extension)
    }
}

/// An entry of a patch that is not a copy of its key's winner.
pub(crate) struct GeneratedEntry {
    /// Its path in the patch.
    pub(crate) name: Vec<u8>,
    /// Its content.
    pub(crate) content: GeneratedContent,
    /// The layer that the patch must outrank for the entry to take effect.
    pub(crate) competing_layer: Option<LayerId>,
}

/// The source of an entry of a patch.
pub(crate) enum GeneratedContent {
    /// This file, converted to the format that the entry's extension names.
    File(EntryRef),
    /// These bytes.
    Text(Vec<u8>),
}

/// The name and the source of one entry of a patch.
type PatchSource = (Vec<u8>, GeneratedContent);

/// One patch pak that the active profile requires.
struct PlannedPatch<'a> {
    location: &'a PatchLocation,
    /// The entries, in the order in which they are written.
    entries: Vec<PatchSource>,
    /// The number of repetitions of [`PatchNaming::filler`] in its name.
    filler_length: usize,
}

/// Returns the patches that make the engine load the winners of `resolution`.
fn plan_patches<'a>(game: &'a dyn PatchableGame, resolution: &Resolution) -> Vec<PlannedPatch<'a>> {
    let content = &resolution.content;
    let locations = &game.patch_rules().locations;
    let mut entries_by_location: Vec<Vec<PatchSource>> = locations.iter().map(|_| Vec::new()).collect();
    let mut mismatches = find_winner_mismatches(game, resolution, None);
    mismatches.retain(|mismatch| mismatch.location_index.is_ok());
    let copied_keys: Vec<KeyId> = mismatches.iter().map(|mismatch| mismatch.key).collect();
    let mut generated_names = HashSet::default();
    for GeneratedEntry { name, content: source, competing_layer } in
        game.list_generated_entries(resolution, &copied_keys)
    {
        if let Ok(location_index) =
            find_winning_location(game, competing_layer.map(|layer| &content.get_layer(layer).id))
        {
            generated_names.insert(fold_key(&name));
            entries_by_location[location_index].push((name, source));
        }
    }
    for WinnerMismatch { requested_winner, location_index, .. } in mismatches {
        let name = content.get_entry(requested_winner).get_key();
        if let Ok(location_index) = location_index
            && !generated_names.contains(&fold_key(name))
        {
            entries_by_location[location_index]
                .push((name.to_vec(), GeneratedContent::File(requested_winner)));
        }
    }
    let mut patches = Vec::new();
    for (location, mut entries) in locations.iter().zip(entries_by_location) {
        if entries.is_empty() {
            continue;
        }
        // In this order, each source layer is read once and sequentially.
        entries.sort_by_cached_key(|(name, source)| match *source {
            GeneratedContent::File(entry) => {
                (Some((&resolution.get_entry_layer(entry).id, entry.index)), name.clone())
            }
            GeneratedContent::Text(_) => (None, name.clone()),
        });
        patches.push(PlannedPatch { location, entries, filler_length: find_filler_length(game, location) });
    }
    patches
}

/// Counts the entries of the patches that are copied or converted from stock files.
pub(crate) fn count_stock_entries(game: &dyn PatchableGame, resolution: &Resolution) -> usize {
    let is_stock = |(_, source): &PatchSource| matches!(*source, GeneratedContent::File(entry) if resolution.get_entry_layer(entry).origin == LayerOrigin::Stock);
    plan_patches(game, resolution).into_iter().flat_map(|patch| patch.entries).filter(is_stock).count()
}

/// Describes the highest possible patch in each usable location, for comparison with other paks.
pub(crate) fn list_placeholder_patches(game: &dyn PatchableGame) -> Vec<Pak> {
    let locations =
        game.patch_rules().locations.iter().filter(|location| location.exclusion_reason.is_none());
    locations
        .map(|location| create_placeholder_patch(game, location, PatchNaming::MAX_FILLER_LENGTH))
        .collect()
}

fn create_placeholder_patch(game: &dyn PatchableGame, location: &PatchLocation, filler_length: usize) -> Pak {
    location.create_pak(game.patch_rules().naming.format_name(filler_length, PatchNaming::MIN_HASH))
}

/// Returns the shortest filler with which a patch in `location` outranks every pak that the longest would.
fn find_filler_length(game: &dyn PatchableGame, location: &PatchLocation) -> usize {
    let highest_patch = create_placeholder_patch(game, location, PatchNaming::MAX_FILLER_LENGTH);
    // Disabled paks count too, so that toggling one does not rename the patch.
    let lower_paks: Vec<&Pak> = game
        .paks()
        .iter()
        .filter(|pak| game.find_outranking_reason(&pak.id, &highest_patch).is_none())
        .collect();
    let is_sufficient = |&filler_length: &usize| {
        let patch = create_placeholder_patch(game, location, filler_length);
        lower_paks
            .iter()
            .all(|pak| pak.id != patch.id && game.find_outranking_reason(&pak.id, &patch).is_none())
    };
    (PatchNaming::MIN_FILLER_LENGTH..PatchNaming::MAX_FILLER_LENGTH)
        .find(is_sufficient)
        .unwrap_or(PatchNaming::MAX_FILLER_LENGTH)
}

/// Implements [`crate::model::Deployer::find_forced_winners`]: returns the keys that no patch can override.
pub(crate) fn find_forced_winners(
    game: &dyn PatchableGame,
    resolution: &Resolution,
    changed_keys: Option<&[KeyId]>,
) -> Vec<(KeyId, ForcedWinner)> {
    let to_forced_winner = |WinnerMismatch { key, requested_winner, engine_winner, location_index }| {
        let reason = location_index.err()?;
        Some((key, ForcedWinner { requested: requested_winner, winner: engine_winner, reason }))
    };
    find_winner_mismatches(game, resolution, changed_keys).into_iter().filter_map(to_forced_winner).collect()
}

/// Implements [`crate::model::Deployer::validate_edits`]: refuses a `step` that selects winners while a pure
/// server's pak list applies, because the engine then loads no patch.
pub(crate) fn validate_edits(game: &dyn PatchableGame, step: &HistoryStep) -> Result<()> {
    let locations = &game.patch_rules().locations;
    let is_pure = locations.iter().any(|location| location.exclusion_reason == Some(NOT_ON_PURE_LIST));
    if is_pure && step.selects_winners() {
        return Err(Error::new_refused(format!(
            "This would change nothing here: {NOT_ON_PURE_LIST}. Set `pure` to `unpure` first."
        )));
    }
    Ok(())
}
