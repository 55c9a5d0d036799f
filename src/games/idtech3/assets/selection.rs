//! Selects the definition and the file of an asset: the engine's own, unless the profile chooses others.

use super::lookup::{Asset, RankedDefinition};
use super::{AssetLookup, ScriptStatus, strip_extension};
use crate::resolver::{
    Candidate, EntryRef, LayerId, LayerOrigin, Precedence, ResolutionReason, fold_key, is_equal_folded,
};

/// How the profile chooses a layer. A later variant overrides an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ChoiceKind {
    Move,
    GroupPin,
    Replacement,
    Pin,
}

/// The layer that the profile chooses for an asset.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) layer: LayerId,
    pub(super) kind: ChoiceKind,
}

impl Choice {
    pub(super) fn get_reason(self) -> ResolutionReason {
        match self.kind {
            ChoiceKind::Move => ResolutionReason::MOVED,
            ChoiceKind::GroupPin | ChoiceKind::Pin => ResolutionReason::PINNED,
            ChoiceKind::Replacement => ResolutionReason::USER_REPLACEMENT,
        }
    }
}

/// What the engine loads for one asset once the patch pak is deployed.
#[derive(Clone, Copy, Default)]
pub(super) struct Selection<'a> {
    pub(super) definition: Option<RankedDefinition<'a>>,
    /// The image or sound that answers the name. A `definition` may or may not draw it.
    pub(super) file: Option<EntryRef>,
    /// The choice that selects or removes `definition`.
    pub(super) definition_choice: Option<Choice>,
    /// The choice that selects `file`, which then answers a request with any extension.
    pub(super) file_choice: Option<Choice>,
    /// A chosen layer that no patch can make the engine load, and why.
    pub(super) obstacle: Option<(LayerId, ResolutionReason)>,
}

impl RankedDefinition<'_> {
    /// Finds the path by which the definition references the image of its own name.
    pub(super) fn find_own_image(self) -> Option<bstr::BString> {
        let definition = self.get_definition();
        definition
            .list_images()
            .into_iter()
            .find(|path| is_equal_folded(strip_extension(path), &definition.name))
    }
}

impl AssetLookup<'_> {
    /// Selects the winners of `asset` under the active profile.
    pub(super) fn select_winners<'b>(&self, asset: &Asset<'b>) -> Selection<'b> {
        if Self::has_choices(self.resolution) {
            self.select_with_pin(asset, self.find_asset_pin(asset))
        } else {
            self.select_engine_winners(asset)
        }
    }

    fn find_asset_pin(&self, asset: &Asset<'_>) -> Option<LayerId> {
        self.pins.get(&fold_key(&asset.media_type.format_key(asset.name))).copied()
    }

    /// Selects the winners of `asset` by the engine's rules alone.
    pub(super) fn select_engine_winners<'b>(&self, asset: &Asset<'b>) -> Selection<'b> {
        let file = self.select_format(asset, None);
        let definition = asset.definitions.iter().copied().find(|definition| definition.is_loaded());
        let outranks_file = |definition: &RankedDefinition<'_>| {
            file.is_none_or(|file| {
                self.rules
                    .precedence
                    .compare_descending(&definition.script.rank, &self.get_file_rank(file))
                    .is_le()
            })
        };
        self.complete_selection(
            asset,
            Selection { definition: definition.filter(outranks_file), ..Selection::default() },
        )
    }

    /// Sets the file of `selection`, if no choice has, to the one that its definition requests.
    fn complete_selection<'b>(&self, asset: &Asset<'b>, selection: Selection<'b>) -> Selection<'b> {
        let select_file = || {
            let definition = if asset.path_keys.len() > 1 { selection.definition } else { None };
            let request = definition.and_then(RankedDefinition::find_own_image);
            self.select_format(asset, request.as_ref().map(|path| &path[..]))
        };
        Selection { file: selection.file.or_else(select_file), ..selection }
    }

    /// Selects the winners of `asset` as if its name were pinned to `pinned_layer`.
    pub(super) fn select_with_pin<'b>(
        &self,
        asset: &Asset<'b>,
        pinned_layer: Option<LayerId>,
    ) -> Selection<'b> {
        let content = &self.resolution.content;
        let engine = self.select_engine_winners(asset);
        let mut selection = Selection { definition: engine.definition, ..Selection::default() };

        let candidates = asset.path_keys.iter().flat_map(|&key| content.list_candidates(key));
        let files: Vec<EntryRef> =
            candidates.filter(Candidate::is_usable).map(|candidate| candidate.entry).collect();
        if let Some(choice) = self.find_choice(asset, &files, engine.file, pinned_layer) {
            let layer_files = files.into_iter().filter(|file| file.layer == choice.layer);
            let file = self.sort_by_rank(layer_files.collect())[0];
            match self.find_file_obstacle(asset, file) {
                Some(reason) => selection.obstacle = Some((choice.layer, reason)),
                None => {
                    selection.file = Some(file);
                    selection.file_choice = Some(choice);
                }
            }
        }

        let definitions: Vec<RankedDefinition<'b>> = asset
            .definitions
            .iter()
            .copied()
            .filter(|&definition| self.is_selectable(asset, definition))
            .collect();
        let scripts: Vec<EntryRef> = definitions.iter().map(|definition| definition.script.entry).collect();
        let engine_script = engine.definition.map(|definition| definition.script.entry);
        let mut definition_choice = self.find_choice(asset, &scripts, engine_script, pinned_layer);
        let mut definition = definition_choice.map_or(engine.definition, |choice| {
            definitions.iter().copied().find(|definition| definition.get_layer() == choice.layer)
        });
        let image_choice = selection.file_choice.or_else(|| {
            let layer = engine.file?.layer;
            self.moved_layers
                .contains(&definition?.get_layer())
                .then_some(Choice { layer, kind: ChoiceKind::Move })
        });
        if let Some(image_choice) = image_choice
            && let Some(current) = definition
            && self.is_displaced(current, definition_choice, image_choice, &definitions)
        {
            // A definition that draws the image keeps its blending and surface parameters.
            definition = definitions.iter().copied().find(|definition| definition.find_own_image().is_some());
            definition_choice = Some(image_choice);
        }
        if let Some(choice) = definition_choice {
            match self.find_definition_obstacle(asset, engine.definition, definition) {
                Some(reason) => selection.obstacle = Some((choice.layer, reason)),
                None => {
                    selection.definition = definition;
                    selection.definition_choice = definition_choice;
                }
            }
        }
        self.complete_selection(asset, selection)
    }

    /// Returns whether a choice can select `definition`.
    fn is_selectable(&self, asset: &Asset<'_>, definition: RankedDefinition<'_>) -> bool {
        let is_rejected =
            self.rules.rejects_unbalanced_files && definition.location.file.syntax_error.is_some();
        match definition.script.status {
            _ if is_rejected => false,
            ScriptStatus::Loaded | ScriptStatus::Replaced => true,
            ScriptStatus::Disabled => {
                self.iter_directory_pins(asset).any(|layer| layer == definition.get_layer())
            }
            ScriptStatus::Rejected | ScriptStatus::Overflow(_) | ScriptStatus::Unused(_) => false,
        }
    }

    /// Iterates over the layers of the directory pins that cover `asset`, the deepest first.
    fn iter_directory_pins<'b>(&'b self, asset: &'b Asset<'_>) -> impl Iterator<Item = LayerId> {
        let rules = self.resolution.content.rules();
        self.directory_pins
            .iter()
            .filter(move |(path, _)| rules.has_prefix(asset.name, path))
            .map(|&(_, layer)| layer)
    }

    /// Returns the profile's choice among `entries`, of which the engine prefers `engine_winner`.
    fn find_choice(
        &self,
        asset: &Asset<'_>,
        entries: &[EntryRef],
        engine_winner: Option<EntryRef>,
        pinned_layer: Option<LayerId>,
    ) -> Option<Choice> {
        let content = &self.resolution.content;
        let directory_layer =
            self.iter_directory_pins(asset).find(|&layer| entries.iter().any(|entry| entry.layer == layer));
        let find_kind = |entry: EntryRef| {
            let key = content.get_entry_key(entry);
            let is_path_pinned = content.get_pinned_layer(key) == Some(entry.layer);
            let is_enabled = content.get_layer_state(entry.layer).enabled;
            if pinned_layer == Some(entry.layer) && is_enabled {
                // The second element ranks a pin of the name over a pin of one path.
                Some((ChoiceKind::Pin, true))
            } else if is_path_pinned && !content.group_pins().contains_key(&key) {
                Some((ChoiceKind::Pin, false))
            } else if content.get_layer(entry.layer).origin == LayerOrigin::Replacements {
                Some((ChoiceKind::Replacement, false))
            } else {
                let is_directory_pinned = directory_layer == Some(entry.layer);
                (is_path_pinned || is_directory_pinned).then_some((ChoiceKind::GroupPin, is_directory_pinned))
            }
        };
        let explicit_choices = entries.iter().filter_map(|&entry| Some((find_kind(entry)?, entry.layer)));
        let strongest = explicit_choices.max_by_key(|&(kind, layer)| (kind, !content.get_rank(layer)));
        if let Some(((kind, _), layer)) = strongest {
            return Some(Choice { layer, kind });
        }
        // The list decides once a moved layer is the engine's winner or is above it.
        let winner_rank = engine_winner.map_or(usize::MAX, |winner| content.get_rank(winner.layer));
        let layers = entries.iter().map(|entry| entry.layer);
        let is_deciding =
            |layer| self.moved_layers.contains(&layer) && content.get_rank(layer) <= winner_rank;
        if !layers.clone().any(is_deciding) {
            return None;
        }
        Some(Choice { layer: layers.min_by_key(|&layer| content.get_rank(layer))?, kind: ChoiceKind::Move })
    }

    /// Returns whether the image of `image_choice` replaces `definition`, because that would hide it.
    fn is_displaced(
        &self,
        definition: RankedDefinition<'_>,
        definition_choice: Option<Choice>,
        image_choice: Choice,
        definitions: &[RankedDefinition<'_>],
    ) -> bool {
        let content = &self.resolution.content;
        let definition_kind = definition_choice.map_or(ChoiceKind::Move, |choice| choice.kind);
        let outranks_definition = image_choice.kind > definition_kind
            || (image_choice.kind == definition_kind
                && content.get_rank(image_choice.layer) < content.get_rank(definition.get_layer()));
        // An image beside such a definition is only a preview for map editors, as for a sky.
        let is_preview = definitions.iter().any(|other| {
            let is_stock = content.get_layer(other.get_layer()).origin == LayerOrigin::Stock;
            (other.get_layer() == image_choice.layer
                || (is_stock && image_choice.kind <= ChoiceKind::GroupPin))
                && other.find_own_image().is_none()
        });
        outranks_definition && !is_preview && definition.find_own_image().is_none()
    }
}
