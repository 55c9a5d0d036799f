//! Reports a map that the engine cannot load.

use super::content::ModContent;
use crate::Result;
use crate::games::idtech3::maps::iter_layer_maps;
use crate::games::pak::checks::format_truncated_list;
use crate::model::{Finding, Severity};

pub(super) fn check_map_formats(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let accepted_formats = content.game.engine.spec.content.map_formats;
    let check_map = |index: u32| {
        let cause = match content.analysis.maps.get(&index)? {
            Ok(summary) if accepted_formats.contains(&summary.format) => return None,
            Ok(summary) => {
                format!(
                    "it is {}, and this engine reads {}",
                    summary.format,
                    format_truncated_list(accepted_formats)
                )
            }
            Err(cause) => cause.clone(),
        };
        let message = format!("{} in {} will not load: {cause}.", content.get_key(index), content.layer.name);
        Some(
            content
                .create_finding("unreadable-map", Severity::Error, (index, None), message)
                .with_map_impact(),
        )
    };
    let maps = iter_layer_maps(content.snapshot, content.id).filter(|map| content.is_winner(map.index));
    Ok(maps.filter_map(|map| check_map(map.index)).collect())
}
