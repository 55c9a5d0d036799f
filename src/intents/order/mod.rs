//! Changes the order of mods.

pub(crate) mod forced_winners;

use foldhash::{HashMap, HashSet};

use crate::model::{GameSnapshot, Intent};
use crate::resolver::{EnableMode, Layer, LayerOrigin, ModId, find_longest_increasing_subsequence};
use crate::state::{ChangeBuilder, Edit, OrderOverride, OrderPosition};
use crate::text::CountNoun;
use crate::{Error, Result};

/// The number of lower layers that an order override stores as anchors, in case the nearest are removed.
const MAX_ANCHOR_COUNT: usize = 3;

/// Moves mods as one block, preserving their relative order.
pub struct MoveMods {
    /// The ids or names of the mods.
    pub mods: Vec<ModId>,
    /// The destination of the block.
    pub target: MoveTarget,
}

/// The destination of a [`MoveMods`].
#[derive(Clone, Debug, PartialEq)]
pub enum MoveTarget {
    /// Above every layer except the replacements.
    Top,
    /// Below every layer, including stock content.
    Bottom,
    /// Directly above this layer.
    Above(ModId),
    /// Directly below this layer.
    Below(ModId),
    /// This row of the list, counted from 1.
    Position(usize),
    /// The position in the engine's own order.
    DefaultPosition,
}

impl MoveMods {
    /// Moves the single mod `id` to `target`.
    pub fn from_mod(id: &ModId, target: MoveTarget) -> Self {
        Self { mods: vec![id.clone()], target }
    }

    /// Returns the index in `other_layers` at which to insert the block, and its description for the label.
    fn resolve_target(&self, snapshot: &GameSnapshot, other_layers: &[&Layer]) -> Result<(usize, String)> {
        let resolve_adjacent = |id: &ModId, preposition: &str, offset: usize| {
            let other = snapshot.content.get_layer(snapshot.find_layer(id.as_str())?);
            let position = match other_layers.iter().position(|layer| layer.id == other.id) {
                Some(position) => position + offset,
                None if other.origin == LayerOrigin::Replacements && offset == 1 => 0,
                None if other.origin == LayerOrigin::Replacements => {
                    return Err(Error::new_refused(
                        "No mod goes above your own replacements. Revert them instead.",
                    ));
                }
                None => {
                    return Err(Error::new_refused(format!(
                        "{} cannot go {preposition} itself.",
                        other.name
                    )));
                }
            };
            Ok((position, format!("{preposition} {}", other.name)))
        };
        match &self.target {
            MoveTarget::Top => Ok((0, "to the top".into())),
            MoveTarget::Bottom => Ok((other_layers.len(), "to the bottom".into())),
            MoveTarget::DefaultPosition => Ok((0, "back to the game's own order".into())),
            MoveTarget::Above(id) => resolve_adjacent(id, "above", 0),
            MoveTarget::Below(id) => resolve_adjacent(id, "below", 1),
            &MoveTarget::Position(row) => {
                let row_count = snapshot.content.order().len();
                if !(1..=row_count).contains(&row) {
                    return Err(Error::new_refused(format!(
                        "There is no position {row}. Use 1 to {row_count}."
                    )));
                }
                let replacement_layer_count = row_count - snapshot.game.layers().len();
                Ok((
                    (row - 1).saturating_sub(replacement_layer_count).min(other_layers.len()),
                    format!("to position {row}"),
                ))
            }
        }
    }
}

impl Intent for MoveMods {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut selected_ids = HashSet::default();
        for id in &self.mods {
            let layer = snapshot.content.get_layer(snapshot.find_layer(id.as_str())?);
            if layer.is_locked() {
                let name = &layer.name;
                return Err(Error::new_refused(format!(
                    "{name} is not a mod. Move mods above or below it instead."
                )));
            }
            selected_ids.insert(&layer.id);
        }
        let layers = snapshot.content.iter_layers().map(|(_, layer)| &**layer);
        let current_order: Vec<&Layer> =
            layers.filter(|layer| layer.origin != LayerOrigin::Replacements).collect();
        let (block, mut order): (Vec<&Layer>, Vec<&Layer>) =
            current_order.iter().partition(|layer| selected_ids.contains(&layer.id));
        let (position, destination) = self.resolve_target(snapshot, &order)?;
        if self.target != MoveTarget::DefaultPosition {
            order.splice(position..position, block.iter().copied());
        }

        let before = &snapshot.get_profile().order_overrides;
        let overridden_positions: HashMap<&ModId, &OrderPosition> =
            before.iter().map(|order_override| (&order_override.id, &order_override.position)).collect();
        let is_movable =
            |layer: &Layer| selected_ids.contains(&layer.id) || overridden_positions.contains_key(&layer.id);
        let is_anchored_to_top = |layer: &Layer| {
            if selected_ids.contains(&layer.id) {
                self.target == MoveTarget::Top
            } else {
                overridden_positions.get(&layer.id) == Some(&&OrderPosition::Top)
            }
        };
        // An engine ranks shaders and formats by other rules than paths, so only an override makes the list decide.
        let needs_override = |layer: &&&Layer| {
            let resolver = snapshot.game.as_asset_resolver().zip(snapshot.content.find_layer_id(&layer.id));
            is_movable(layer)
                && resolver.is_some_and(|(resolver, id)| resolver.has_name_conflicts(snapshot, id))
        };
        let explicit_ids: HashSet<&ModId> =
            order.iter().filter(needs_override).map(|layer| &layer.id).collect();
        let is_unchanged = match self.target {
            MoveTarget::DefaultPosition => {
                selected_ids.iter().all(|id| !overridden_positions.contains_key(id))
            }
            _ => {
                order.iter().zip(&current_order).all(|(a, b)| a.id == b.id)
                    && explicit_ids.iter().all(|id| overridden_positions.contains_key(id))
            }
        };
        if is_unchanged {
            return Ok(());
        }
        // A missing mod keeps its override, which applies again if it is reinstalled.
        let missing_mod_overrides = before
            .iter()
            .filter(|order_override| snapshot.content.find_layer_id(&order_override.id).is_none())
            .cloned();
        let after = missing_mod_overrides
            .chain(compute_overrides_including(
                snapshot,
                &order,
                &explicit_ids,
                is_movable,
                is_anchored_to_top,
            ))
            .collect();
        change.push_edit(Edit::Order { before: before.clone(), after });
        change.set_label(match block[..] {
            [layer] => format!("Moved {} {destination}", layer.name),
            _ => format!("Moved {} {destination}", CountNoun::MOD.format_count(block.len())),
        });
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

/// Returns the fewest overrides that turn the engine's order into `order`.
///
/// Only layers that satisfy `is_movable` get an override, and layers absent from `order` keep their default
/// position. A leading layer that satisfies `is_anchored_to_top` also stays above mods that are added later.
pub(crate) fn compute_order_overrides(
    snapshot: &GameSnapshot,
    order: &[&Layer],
    is_movable: impl Fn(&Layer) -> bool,
    is_anchored_to_top: impl Fn(&Layer) -> bool,
) -> Vec<OrderOverride> {
    compute_overrides_including(snapshot, order, &HashSet::default(), is_movable, is_anchored_to_top)
}

/// Like [`compute_order_overrides`], but each movable layer in `explicit_ids` always gets an override.
fn compute_overrides_including(
    snapshot: &GameSnapshot,
    order: &[&Layer],
    explicit_ids: &HashSet<&ModId>,
    is_movable: impl Fn(&Layer) -> bool,
    is_anchored_to_top: impl Fn(&Layer) -> bool,
) -> Vec<OrderOverride> {
    let default_order = snapshot.game.layers();
    let ranks: HashMap<&ModId, usize> =
        default_order.iter().enumerate().map(|(rank, layer)| (&layer.id, rank)).collect();
    let get_rank = |layer: &Layer| ranks.get(&layer.id).copied().unwrap_or_default();
    let is_profile_ordered = |layer: &Layer| matches!(layer.enable_mode, EnableMode::InProfile { .. });

    // Between two fixed layers, the longest subsequence of paks in the engine's order needs no overrides.
    let mut is_stationary: Vec<bool> = order.iter().map(|layer| !is_movable(layer)).collect();
    let fixed_positions: Vec<usize> = (0..order.len()).filter(|&position| is_stationary[position]).collect();
    let mut start = 0;
    let mut min_rank = 0;
    for end in fixed_positions.into_iter().chain([order.len()]) {
        let max_rank = order.get(end).map_or(usize::MAX, |layer| get_rank(layer));
        let is_in_range = |&position: &usize| {
            !is_profile_ordered(order[position])
                && !explicit_ids.contains(&order[position].id)
                && (min_rank..max_rank).contains(&get_rank(order[position]))
        };
        let positions_in_range: Vec<usize> = (start..end).filter(is_in_range).collect();
        let subsequence = find_longest_increasing_subsequence(
            positions_in_range.iter().map(|&position| get_rank(order[position])),
        );
        for index in subsequence {
            is_stationary[positions_in_range[index]] = true;
        }
        start = end + 1;
        min_rank = max_rank;
    }

    let first_stationary =
        is_stationary.iter().position(|&is_stationary| is_stationary).unwrap_or(order.len());
    let last_top_position = order[..first_stationary]
        .iter()
        .rposition(|layer| is_profile_ordered(layer) || is_anchored_to_top(layer));
    let listed_ids: HashSet<&ModId> = order.iter().map(|layer| &layer.id).collect();
    let last_stationary_rank = is_stationary
        .iter()
        .rposition(|&is_stationary| is_stationary)
        .map_or(0, |position| get_rank(order[position]));
    // The stationary layers, lowest first. The loop runs upwards, because the later of two overrides is
    // higher.
    let unlisted =
        default_order[last_stationary_rank..].iter().rev().filter(|layer| !listed_ids.contains(&layer.id));
    let mut lower_layers: Vec<&Layer> = unlisted.map(|layer| &**layer).collect();
    let mut nearest_locked = lower_layers.iter().rposition(|layer| layer.is_locked());
    let mut moves = Vec::new();
    for (position, &layer) in order.iter().enumerate().rev() {
        if is_stationary[position] {
            if layer.is_locked() {
                nearest_locked = Some(lower_layers.len());
            }
            lower_layers.push(layer);
            continue;
        }
        let anchor_start = lower_layers.len().saturating_sub(MAX_ANCHOR_COUNT);
        let anchors = (anchor_start..lower_layers.len())
            .rev()
            .chain(nearest_locked.filter(|&locked| locked < anchor_start));
        let destination = if last_top_position.is_some_and(|last_position| position <= last_position) {
            OrderPosition::Top
        } else if lower_layers.is_empty() {
            OrderPosition::Bottom
        } else {
            OrderPosition::Above(anchors.map(|index| lower_layers[index].id.clone()).collect())
        };
        moves.push(OrderOverride { id: layer.id.clone(), position: destination });
    }
    moves
}
