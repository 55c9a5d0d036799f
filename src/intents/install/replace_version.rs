//! Replaces an installed mod with another version of it.

use crate::Result;
use crate::model::{GameSnapshot, Intent};
use crate::resolver::ModId;
use crate::state::{ChangeBuilder, Edit, InstalledMod, OrderPosition, Profile, StoredDownload};

use super::{InstallMods, RemoveMods};

/// Removes old versions of mods. Each successor takes over the pins and the position in every profile, and
/// the enabled state in the inactive ones.
struct ReplaceVersions {
    /// The id of each old version, and of its successor.
    pairs: Vec<(ModId, ModId)>,
}

impl InstallMods {
    /// Returns the intent that replaces the other version of each of `mods`, or `None` if none has one.
    pub(crate) fn create_replacement<'a>(
        mods: impl IntoIterator<Item = &'a InstalledMod>,
    ) -> Option<impl Intent + 'static> {
        let pairs = mods.into_iter().filter_map(|item| Some((item.other_version.clone()?, item.id.clone())));
        let pairs: Vec<_> = pairs.collect();
        (!pairs.is_empty()).then_some(ReplaceVersions { pairs })
    }
}

impl Intent for ReplaceVersions {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        RemoveMods(self.pairs.iter().map(|(old_id, _)| old_id.clone()).collect())
            .build_change(snapshot, change)?;
        let record =
            StoredDownload { replaced: self.pairs.iter().cloned().collect(), ..StoredDownload::default() };
        let staged = change.stage_record_directory(&record)?;
        change.install_record_directory(snapshot, &staged)?;

        let profiles = &snapshot.profiles;
        for (name, before) in profiles.others.iter().chain([(&profiles.name, &profiles.current)]) {
            let mut after = before.clone();
            for (old_id, new_id) in &self.pairs {
                transfer_choices(&mut after, old_id, new_id);
                if *name != profiles.name {
                    let find_layer =
                        |id| snapshot.content.find_layer_id(id).map(|id| &**snapshot.content.get_layer(id));
                    if find_layer(old_id).is_some_and(|layer| before.is_enabled(layer)) {
                        after.set_enabled(new_id, find_layer(new_id), true);
                    }
                }
            }
            if after != *before {
                change.push_edit(Edit::Profile {
                    name: name.clone(),
                    before: Some(before.clone()),
                    after: Some(after),
                });
            }
        }
        if let [(old_id, new_id)] = &self.pairs[..] {
            let [old_name, new_name] =
                [old_id, new_id].map(|id| id.as_str().rsplit('/').next().unwrap_or_default());
            change.set_label(format!("Replaced {old_name} with {new_name}"));
        }
        Ok(())
    }
}

/// Makes the pins and order overrides of `profile` that refer to `old_id` refer to `new_id`.
fn transfer_choices(profile: &mut Profile, old_id: &ModId, new_id: &ModId) {
    if profile.is_moved(old_id) {
        profile.order_overrides.retain(|order_override| order_override.id != *new_id);
    }
    let mut ids: Vec<&mut ModId> = profile.pins.values_mut().collect();
    for order_override in &mut profile.order_overrides {
        ids.push(&mut order_override.id);
        if let OrderPosition::Above(anchors) = &mut order_override.position {
            ids.extend(anchors);
        }
    }
    for id in ids.into_iter().filter(|id| *id == old_id) {
        *id = new_id.clone();
    }
}
