//! Stages one inferred pak, as a new mod or as the update of an installed one.

use std::path::PathBuf;

use super::RelatedGame;
use super::grouping::is_numbered;
use super::inferred_pak::InferredPak;
use super::loose::is_player_config;
use super::target::InstallTarget;
use crate::formats::checksum::compute_size_and_crc;
use crate::games::pak::{Pak, PakSet, PakType};
use crate::resolver::{Availability, LayerOrigin};
use crate::state::disabled_name::get_toggled_path;
use crate::state::{ChangeBuilder, Edit, InstallAction, InstalledMod};
use crate::{Error, Result, get_file_name};

/// The installation of one inferred pak.
pub(super) struct PakInstaller<'a> {
    pub(crate) paks: &'a PakSet,
    pub(crate) target: &'a InstallTarget<'a>,
    pub(crate) inferred_pak: &'a InferredPak,
}

impl PakInstaller<'_> {
    /// Stages the pak, unless an identical one is installed.
    pub(crate) fn stage_pak(&self, change: &mut ChangeBuilder) -> Result<InstalledMod> {
        let previous_version = self.find_previous_version()?;
        let path = previous_version
            .map_or_else(|| self.build_install_path(), |pak| get_toggled_path(&pak.path, true));
        let name = get_file_name(&path);
        let staged = change.stage_path(&name)?;
        self.inferred_pak.write_pak(&staged.path, &change.progress)?;

        if let Some(pak) = previous_version {
            if compute_size_and_crc(&pak.path).ok() == Some(compute_size_and_crc(&staged.path)?) {
                if pak.enabled {
                    let detail = Some(format!("{name} is installed already."));
                    return Ok(InstalledMod {
                        detail,
                        ..InstalledMod::new(pak.id.clone(), name, InstallAction::Unchanged)
                    });
                }
                change.push_edit(Edit::SetEnabled { mods: vec![pak.id.clone()], enabled: true });
                return Ok(InstalledMod::new(pak.id.clone(), name, InstallAction::Enabled));
            }
            if !pak.enabled {
                change.move_to_store(&pak.path)?;
            }
        }
        change.install_staged(&staged, &path)?;
        if self.target.game_directories.is_some()
            && self.inferred_pak.files.iter().any(|(_, path)| is_player_config(path))
        {
            change.notes.push(format!(
                "The autoexec.cfg or q3config.cfg in {name} will not load: the game ignores them in a pak."
            ));
        }
        if let Some(RelatedGame { title, .. }) = self.detect_related_game() {
            let game_name = self.target.game_name;
            change
                .notes
                .push(format!("{name} seems to be made for {title}, so it may not work in {game_name}."));
        }
        let id = previous_version.map_or_else(|| self.target.format_mod_id(&path), |pak| pak.id.clone());
        let reasons = &self.inferred_pak.repack_reasons;
        let detail = (!reasons.is_empty()).then(|| format!("Repacked {name}: {}.", reasons.join("; ")));
        Ok(InstalledMod {
            detail,
            ..InstalledMod::new(id, name, InstallAction::from_update(previous_version.is_some()))
        })
    }

    fn get_game_directory(&self) -> &str {
        self.target.get_game_directory(self.inferred_pak.game_directory.as_deref())
    }

    fn build_install_path(&self) -> PathBuf {
        let InferredPak { stem, keeps_zip_extension, .. } = self.inferred_pak;
        let extension = if *keeps_zip_extension { "zip" } else { self.target.rules.extension };
        self.target.home_directory.join(self.get_game_directory()).join(format!("{stem}.{extension}"))
    }

    /// Finds the pak that this one updates. It has the same stem, and is in the same game directory or, if
    /// the download names none, in any mounted one. Fails if it is a stock pak.
    fn find_previous_version(&self) -> Result<Option<&Pak>> {
        let is_in_same_directory =
            |pak: &Pak| pak.directory.name.eq_ignore_ascii_case(self.get_game_directory());
        let search_all_directories =
            self.inferred_pak.game_directory.is_none() && !is_numbered(&self.inferred_pak.stem);
        let layers = self
            .target
            .snapshot
            .game
            .layers()
            .iter()
            .filter_map(|layer| Some((layer, self.paks.find_by_id(&layer.id)?)));
        let same_name_paks = layers.filter(|(layer, pak)| {
            let is_mounted = !matches!(layer.availability, Availability::Unused(_));
            pak.pak_type == PakType::Archive
                && pak.get_stem().eq_ignore_ascii_case(self.inferred_pak.stem.as_bytes())
                && (is_in_same_directory(pak)
                    || search_all_directories && is_mounted && layer.origin == LayerOrigin::Mod)
        });
        let install_path = self.build_install_path();
        let previous_version = same_name_paks.min_by_key(|(layer, pak)| {
            (
                layer.origin != LayerOrigin::Mod,
                !is_in_same_directory(pak),
                !install_path.ends_with(pak.name.to_string()),
                !pak.enabled,
            )
        });
        match previous_version {
            Some((layer, _)) if layer.origin != LayerOrigin::Mod => Err(Error::new_invalid(
                self.inferred_pak.source.display_path(),
                format!(
                    "it would take the place of the game's own {}. Rename it, then try again.",
                    layer.name
                ),
            )),
            _ => Ok(previous_version.map(|(_, pak)| pak)),
        }
    }

    /// Returns the related game that the pak's parent directories or keys indicate.
    fn detect_related_game(&self) -> Option<&'static RelatedGame> {
        let has_parent_directory = |directory: &str| {
            self.inferred_pak.parent_directories.iter().any(|name| name.eq_ignore_ascii_case(directory))
        };
        let has_key_prefix = |prefix: &str| {
            self.inferred_pak.collect_keys().iter().any(|key| key.starts_with(prefix.as_bytes()))
        };
        self.target.rules.related_games.iter().find(|game| {
            game.directories.iter().copied().any(has_parent_directory)
                || game.key_prefixes.iter().copied().any(has_key_prefix)
        })
    }
}
