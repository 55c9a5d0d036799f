//! A layer source seen through a profile: which entry wins each key, why, and its content.

use std::any::Any;
use std::io::Read;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::asset_view::DefinitionReader;
use super::group_pins::GroupKeyCache;
use super::layer_order::{adopt_list_order, apply_order_overrides};
use super::replacements::{ReplacementLayer, ReplacementReader};
use super::{LayerReader, LayerSource};
use crate::formats::checksum::compute_crc;
use crate::resolver::{
    Availability, Candidate, CandidateStatus, ContentSet, EnableMode, EntryRef, KeyId, Layer, LayerId,
    LayerInput, LayerOrigin, LayerState, ModId, ResolutionReason,
};
use crate::state::{Edit, Profile, Profiles, Replacement, Store};
use crate::{Error, IoContext, Progress, Result};

/// The winner of every key of a [`LayerSource`] under the active profile.
///
/// A resolution joins the source's layers with the profile's enabled states, order, pins and replacements,
/// and keeps the result in a [`ContentSet`]. Updates are incremental: they cost only the layers that
/// changed. It reads content but never writes, and cannot deploy; [`super::GameSnapshot`] adds that.
#[derive(Clone)]
pub struct Resolution {
    /// The layers and their content.
    pub(crate) source: Arc<dyn LayerSource>,
    /// The store that holds the replacements.
    pub store: Store,
    /// Every profile, the active one included.
    pub profiles: Profiles,
    /// The candidates and the winner of each key.
    pub content: ContentSet,
    replacement_layer: Option<ReplacementLayer>,
    group_keys: GroupKeyCache,
}

impl Resolution {
    /// Resolves every key of `source` under the active one of `profiles`.
    pub(crate) fn new(source: Arc<dyn LayerSource>, store: Store, profiles: Profiles) -> Self {
        let content = ContentSet::new(source.key_rules());
        let group_keys = GroupKeyCache::default();
        let mut resolution = Self { source, store, profiles, content, replacement_layer: None, group_keys };
        resolution.load_source_layers();
        resolution
    }

    /// Updates the content set from `source`. The disk, not the profile, decides which paks are enabled.
    pub(super) fn load_source_layers(&mut self) -> Vec<KeyId> {
        self.replacement_layer.take_if(|layer| layer.is_stale(&self.store));
        for layer in self.source.layers() {
            if let EnableMode::OnDisk { enabled } = layer.enable_mode {
                self.profiles.current.set_enabled(&layer.id, Some(layer), enabled);
            }
        }
        adopt_list_order(self.source.layers(), &mut self.profiles.current);
        self.update_content_set()
    }

    /// Creates a resolution of the same source and profile whose keys are those of `content`.
    pub(super) fn with_content(&self, content: ContentSet) -> Self {
        let mut view = Self {
            source: self.source.clone(),
            store: self.store.clone(),
            profiles: Profiles::default(),
            content,
            replacement_layer: None,
            group_keys: GroupKeyCache::default(),
        };
        view.copy_context(self);
        view
    }

    /// Takes the source, the replacements, the order and the pins of `other`. The content set is unchanged.
    pub(super) fn copy_context(&mut self, other: &Self) {
        self.source = other.source.clone();
        self.store = other.store.clone();
        self.replacement_layer.clone_from(&other.replacement_layer);
        self.profiles.current.order_overrides.clone_from(&other.get_profile().order_overrides);
        self.profiles.current.pins.clone_from(&other.get_profile().pins);
    }

    /// Applies `edits` to the profiles and the content set, and returns the keys that were resolved again.
    pub(super) fn apply_profile_edits(&mut self, edits: &[Edit]) -> Vec<KeyId> {
        for edit in edits {
            edit.apply(&mut self.profiles, &self.content);
        }
        self.update_content_set()
    }

    /// Returns the active profile.
    pub fn get_profile(&self) -> &Profile {
        &self.profiles.current
    }

    /// Returns the source as its concrete type, for the views and commands of one game.
    pub fn downcast_source<S: LayerSource>(&self) -> Option<&S> {
        (&*self.source as &dyn Any).downcast_ref()
    }

    /// Passes the current layers to the content set, and returns the keys that were resolved again.
    fn update_content_set(&mut self) -> Vec<KeyId> {
        self.update_replacement_layer();
        let profile = &self.profiles.current;
        let layers = self.source.layers();
        let superseding_ids: HashSet<&ModId> = layers.iter().flat_map(|layer| &layer.superseded_by).collect();
        let mounted_ids: HashSet<&ModId> = layers
            .iter()
            .filter(|layer| {
                !superseding_ids.is_empty()
                    && superseding_ids.contains(&layer.id)
                    && profile.is_enabled(layer)
            })
            .map(|layer| &layer.id)
            .collect();

        let build_input = |layer| {
            let Layer { superseded_by, availability, .. } = Arc::as_ref(layer);
            let availability = if superseded_by.iter().any(|id| mounted_ids.contains(id)) {
                Availability::Unused(ResolutionReason::DUPLICATE_PAK)
            } else {
                *availability
            };
            LayerInput { layer, state: LayerState { enabled: profile.is_enabled(layer), availability } }
        };
        let top_layers = self.replacement_layer.iter().map(|replacements| &replacements.layer);
        let inputs: Vec<LayerInput<'_>> =
            top_layers.chain(apply_order_overrides(layers, profile)).map(build_input).collect();
        let pins = profile.pins.iter().map(|(key, id)| (key.as_bytes(), id));
        let mut changed_keys = self.content.update_layers(&inputs, pins);
        let group_pins = self.group_keys.expand_pins(&*self.source, &self.content, profile);
        changed_keys.extend(self.content.update_group_pins(group_pins));
        changed_keys
    }

    fn update_replacement_layer(&mut self) {
        let replacements = &self.profiles.current.replacements;
        if replacements.is_empty() {
            self.replacement_layer = None;
        } else if !self.replacement_layer.as_ref().is_some_and(|layer| layer.is_built_from(replacements)) {
            self.replacement_layer = Some(ReplacementLayer::new(replacements, &self.store));
        }
    }

    /// Returns the stored file of `entry`, if it is an entry of "My changes".
    pub(crate) fn find_replacement(&self, entry: EntryRef) -> Option<&Replacement> {
        if self.get_entry_layer(entry).origin != LayerOrigin::Replacements {
            return None;
        }
        let (_, replacement) = self.replacement_layer.as_ref()?.files.get(entry.index as usize)?;
        Some(replacement)
    }

    /// Returns the layer that contains `entry`.
    pub fn get_entry_layer(&self, entry: EntryRef) -> &Arc<Layer> {
        self.content.get_layer(entry.layer)
    }

    /// Returns why `winner` outranks `loser`.
    pub fn explain_winner(&self, winner: EntryRef, loser: EntryRef) -> ResolutionReason {
        self.content
            .find_entry_reason(winner, loser)
            .unwrap_or_else(|| self.explain_layer_order(winner.layer, loser.layer))
    }

    /// Returns why the candidate at `position` of `stack` is masked or unused. For the winner, returns why
    /// it outranks the next candidate.
    pub fn explain_candidate(&self, stack: &[Candidate], position: usize) -> Option<ResolutionReason> {
        match stack.get(position)?.status {
            CandidateStatus::Winner => {
                let is_loser = |other: &Candidate| {
                    matches!(other.status, CandidateStatus::Masked | CandidateStatus::Identical)
                };
                self.explain_candidate(stack, stack.iter().position(is_loser)?)
            }
            CandidateStatus::Masked | CandidateStatus::Identical => {
                Some(self.explain_winner(stack[0].entry, stack[position].entry))
            }
            CandidateStatus::Unused(reason) => Some(reason),
            CandidateStatus::Auxiliary | CandidateStatus::Disabled => None,
        }
    }

    /// Returns why the layer `above` ranks over the layer `below`.
    pub(crate) fn explain_layer_order(&self, above: LayerId, below: LayerId) -> ResolutionReason {
        let (above, below) = (self.content.get_layer(above), self.content.get_layer(below));
        let is_moved = self.get_profile().is_moved(&above.id) || self.get_profile().is_moved(&below.id);
        let find_higher_layer =
            || self.source.layers().iter().find(|layer| layer.id == above.id || layer.id == below.id);
        let both_ordered_by_user =
            [above, below].iter().all(|layer| matches!(layer.enable_mode, EnableMode::InProfile { .. }));
        if above.origin == LayerOrigin::Replacements {
            ResolutionReason::USER_REPLACEMENT
        } else if is_moved
            && (both_ordered_by_user || find_higher_layer().is_some_and(|layer| layer.id == below.id))
        {
            ResolutionReason::MOVED
        } else {
            self.source.explain_order(above, below)
        }
    }

    /// Returns the candidates that answer `request` in exactly that spelling, the winner first.
    pub fn lookup_key(&self, request: impl AsRef<[u8]>) -> Vec<Candidate> {
        self.source.lookup_key(&self.content, request.as_ref())
    }

    /// Finds a key by its listed text, or by any other spelling that the engine accepts.
    pub(crate) fn find_key(&self, request: &str) -> Option<KeyId> {
        self.content
            .find_key(request)
            .or_else(|| Some(self.content.get_entry_key(self.lookup_key(request).first()?.entry)))
    }

    /// Opens `layer` for reading.
    pub(crate) fn open_layer(&self, layer: LayerId) -> Result<Box<dyn LayerReader + '_>> {
        let layer = self.content.get_layer(layer);
        let files: Box<dyn LayerReader> = match &self.replacement_layer {
            Some(ReplacementLayer { files, .. }) if layer.origin == LayerOrigin::Replacements => {
                Box::new(ReplacementReader { source: &*self.source, store: &self.store, files })
            }
            _ => self.source.open_layer(layer)?,
        };
        Ok(DefinitionReader::wrap_files(&layer.entries, files))
    }

    /// Reads the whole content of `entry`. Fails above `limit` bytes.
    pub fn read_entry(&self, entry: EntryRef, limit: u64) -> Result<Vec<u8>> {
        let path = &self.get_entry_layer(entry).path;
        let mut bytes = Vec::new();
        let mut reader = self.open_layer(entry.layer)?;
        reader
            .open_entry(entry.index as usize)?
            .take(limit.saturating_add(1))
            .read_to_end(&mut bytes)
            .with_path_context("read", path)?;
        if bytes.len() as u64 > limit {
            let key = self.content.get_entry(entry).get_key();
            let limit = indicatif::DecimalBytes(limit);
            return Err(Error::new_invalid(
                path,
                format!("{key} is larger than {limit}. Extract it instead."),
            ));
        }
        Ok(bytes)
    }

    /// Calls `visit` with the content of each of `entries`. Each layer is opened once, and layers are read in
    /// parallel.
    pub(crate) fn read_entries<T: Send>(
        &self,
        entries: impl IntoIterator<Item = EntryRef>,
        visit: impl Fn(EntryRef, Result<Box<dyn Read + '_>>) -> T + Sync,
    ) -> Vec<T> {
        self.visit_entries(entries, |entry, layer| {
            visit(entry, layer.and_then(|layer| layer.open_entry(entry.index as usize)))
        })
    }

    fn visit_entries<T: Send>(
        &self,
        entries: impl IntoIterator<Item = EntryRef>,
        visit: impl Fn(EntryRef, Result<&mut dyn LayerReader>) -> T + Sync,
    ) -> Vec<T> {
        let mut entries: Vec<EntryRef> = entries.into_iter().collect();
        entries.sort_unstable();
        let visit_layer = |entries: &[EntryRef]| {
            let mut reader = self.open_layer(entries[0].layer);
            let visit_entry = |&entry: &EntryRef| match &mut reader {
                Ok(reader) => visit(entry, Ok(&mut **reader)),
                Err(error) => visit(entry, Err(Error::new_refused(error.to_string()))),
            };
            entries.iter().map(visit_entry).collect::<Vec<T>>()
        };
        entries.par_chunk_by(|a, b| a.layer == b.layer).flat_map_iter(visit_layer).collect()
    }

    /// Computes and caches the CRC of each of `entries` for which the scan recorded none.
    pub(crate) fn cache_crcs(
        &self,
        entries: impl Iterator<Item = EntryRef>,
        progress: &Progress,
    ) -> Result<()> {
        let unhashed = entries.filter(|&entry| self.content.get_entry(entry).get_crc().is_none());
        let hashed = self.read_entries(unhashed, |entry, content| {
            let crc = compute_crc(content?).with_path_context("read", &self.get_entry_layer(entry).path)?;
            self.content.get_entry(entry).cache_crc(crc);
            progress.advance(0)
        });
        hashed.into_iter().collect()
    }

    /// Computes the CRCs of loose files that may be identical to another candidate, and updates the status of
    /// their keys. A file that cannot be read stays a conflict.
    pub(crate) fn hash_candidates(&mut self, progress: &Progress) -> Result<()> {
        let unhashed_entries = self.content.list_unhashed_entries();
        if !unhashed_entries.is_empty() {
            progress.begin_stage("Comparing files", unhashed_entries.len() as u64);
            let results = self.visit_entries(unhashed_entries, |entry, reader| {
                progress.advance(1)?;
                if let Ok(reader) = reader
                    && let Some(crc) = reader.compute_entry_crc(entry.index as usize)
                {
                    self.content.get_entry(entry).cache_crc(crc);
                }
                Ok(())
            });
            results.into_iter().collect::<Result<()>>()?;
        }
        self.content.apply_cached_crcs();
        Ok(())
    }
}
