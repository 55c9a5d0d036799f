//! Checks a download against a game without installing it.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Action, OpenGame};
use crate::analysis::run_health_checks;
use crate::model::{CheckDepth, Finding, GameSnapshot};
use crate::resolver::{Layer, ModId};
use crate::state::{AlternativeSelection, ChangeBuilder};
use crate::{Error, Progress, Result, get_file_name};

impl OpenGame {
    /// Returns the findings that the mods in `download` would have or cause once installed, and the
    /// installer's notes. Writes nothing to the game.
    pub(crate) fn check_download(
        &mut self,
        download: &Path,
        depth: CheckDepth,
        progress: &Progress,
    ) -> Result<(Vec<Finding>, Vec<String>)> {
        let previous_ids: HashSet<String> = run_health_checks(&self.snapshot, CheckDepth::Quick, progress)?
            .into_iter()
            .map(|finding| finding.id)
            .collect();
        let previous_game = self.snapshot.game.clone();
        let previous_layers: HashMap<&ModId, &Arc<Layer>> =
            previous_game.layers().iter().map(|layer| (&layer.id, layer)).collect();
        let download_path = download.to_owned();
        let install = Action::from_intent(move |snapshot: &GameSnapshot, change: &mut ChangeBuilder| {
            snapshot
                .game
                .install_download(snapshot, &download_path, &AlternativeSelection::All, change)
                .map(drop)
        });

        self.inspect_simulation(&install, progress, |snapshot, report| {
            let is_new = |layer: &Layer| {
                previous_layers.get(&layer.id).is_none_or(|previous| !Arc::ptr_eq(&previous.entries, &layer.entries))
            };
            let layers = snapshot.game.layers().iter().filter(|layer| is_new(layer));
            let mut layers: Vec<_> = layers.filter_map(|layer| snapshot.content.find_layer_id(&layer.id)).collect();
            if layers.is_empty() {
                // The download is installed already.
                layers.push(snapshot.find_layer(&get_file_name(download))?);
            }
            if !layers.iter().any(|&layer| snapshot.content.get_layer_state(layer).is_active()) {
                return Err(Error::new_invalid(
                    download,
                    "the game would not load it with the current settings, so it cannot be checked. Turn it on, or \
                     choose its mod directory.",
                ));
            }
            let mut findings = run_health_checks(snapshot, depth, progress)?;
            findings.retain(|finding| {
                let layer = finding.layer.as_ref().and_then(|id| snapshot.content.find_layer_id(id));
                let is_caused = depth == CheckDepth::Quick && !previous_ids.contains(&finding.id);
                layer.is_some_and(|layer| layers.contains(&layer) || is_caused)
            });
            for finding in &mut findings {
                // The fix and the file refer to the temporary copy.
                finding.fix = None;
                finding.file = Some(download.to_owned());
            }
            Ok((findings, report.notes))
        })
    }
}
