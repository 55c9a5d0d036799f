//! Replaces the content of keys with the user's own files, and reverts those replacements.

use std::path::PathBuf;

use rayon::prelude::*;

use super::find_profile_entry;
use super::pin_asset::remove_asset_pins;
use crate::error::Hint;
use crate::formats::checksum::compute_size_and_crc;
use crate::model::{GameSnapshot, Intent};
use crate::resolver::KeyId;
use crate::state::{ChangeBuilder, Conversion, Edit, Replacement, StagedPath};
use crate::text::CountNoun;
use crate::{Error, Result, get_file_name};

/// Replaces the content of each key with its file, converted to the game's format.
pub struct ReplaceKeys(pub Vec<(String, PathBuf)>);

impl Intent for ReplaceKeys {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut jobs = Vec::new();
        for (key, file) in &self.0 {
            let key_id = find_replaceable_key(snapshot, key).ok_or_else(|| {
                Error::new_refused(format!("{} has nothing called {key} to replace.", snapshot.config.name))
                    .with_hint(Hint::ListKeys)
            })?;
            let key_text = snapshot.content.get_key_text(key_id).to_string();
            let staged = change.stage_path(&get_file_name(file))?;
            jobs.push((key_text, file, staged));
        }
        let progress = &change.progress;
        let description = if let [(_, file, _)] = jobs[..] {
            get_file_name(file)
        } else {
            CountNoun::FILE.format_count(jobs.len())
        };
        progress.begin_stage(format!("Converting {description}"), 100 * jobs.len() as u64);
        let conversions = jobs
            .par_iter()
            .map(|(key, file, staged)| {
                snapshot.game.convert_replacement(snapshot, key, file, &staged.path, progress)
            })
            .collect::<Result<Vec<_>>>()?;
        for (conversion, (key, file, staged)) in conversions.into_iter().zip(&jobs) {
            add_replacement(snapshot, change, key, staged, get_file_name(file), conversion)?;
        }
        change.set_label(match &jobs[..] {
            [(key, file, _)] => format!("Replaced {key} with {}", get_file_name(file)),
            _ => format!("Replaced {}", snapshot.kind.key_noun.format_count(jobs.len())),
        });
        Ok(())
    }
}

/// Finds the path `request`. For an asset's name, finds the path of its highest file.
fn find_replaceable_key(snapshot: &GameSnapshot, request: &str) -> Option<KeyId> {
    snapshot.find_key(request).or_else(|| snapshot.find_asset_path(snapshot.find_asset_key(request)?))
}

/// Records `staged`, which is already in the game's format, as the replacement of `key`. `source` is the name
/// of the original file.
pub(crate) fn add_replacement(
    snapshot: &GameSnapshot,
    change: &mut ChangeBuilder,
    key: &str,
    staged: &StagedPath,
    source: String,
    conversion: impl Into<Conversion>,
) -> Result<()> {
    let Conversion { note, song } = conversion.into();
    let (size, crc) = compute_size_and_crc(&staged.path)?;
    // A pin would keep the replacement from winning.
    remove_asset_pins(snapshot, key, None, change);
    let before = find_profile_entry(snapshot, &snapshot.get_profile().replacements, key);
    change.push_edit(Edit::Replace {
        key: before.map_or(key, |(key, _)| key).into(),
        before: before.map(|(_, replacement)| replacement.clone()),
        after: Some(Replacement { rooted_path: staged.destination.clone(), size, crc, source, note, song }),
    });
    Ok(())
}

/// Removes the replacements of these keys.
pub struct RevertKeys(pub Vec<String>);

impl Intent for RevertKeys {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        for key in &self.0 {
            let key = find_replaceable_key(snapshot, key)
                .map_or(key.clone(), |key| snapshot.content.get_key_text(key).to_string());
            let (key, replacement) = find_profile_entry(snapshot, &snapshot.get_profile().replacements, &key)
                .ok_or_else(|| {
                    Error::new_refused(format!("You have not replaced {key}.")).with_hint(Hint::ShowWinner)
                })?;
            change.push_edit(Edit::Replace {
                key: key.clone(),
                before: Some(replacement.clone()),
                after: None,
            });
        }
        change.set_label(match &self.0[..] {
            [key] => format!("Reverted {key}"),
            keys => format!("Reverted {}", snapshot.kind.key_noun.format_count(keys.len())),
        });
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}
