//! One scan of a game together with its resolution.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::asset_view::AssetView;
use super::layer_memo::LayerMemo;
use super::{Game, GameConfig, GameKind, Resolution, ScanContext};
use crate::cache::Cache;
use crate::error::Hint;
use crate::resolver::{EntryRef, Layer, LayerId, ModId};
use crate::state::disabled_name::DISABLED_SUFFIX;
use crate::state::{Edit, Profiles, Store};
use crate::{Error, Progress, Result};

/// Everything that is known about one game at one moment: its settings, its scan and its resolution.
///
/// Intents, health checks and plans all take a snapshot. It dereferences to its [`Resolution`], which is
/// enough for code that only reads. Clones share the resolution until one of them changes it.
#[derive(Clone)]
pub struct GameSnapshot {
    /// The kind of game that `config` names.
    pub kind: &'static GameKind,
    /// Every supported kind, so that an installer can name the game of a download that it refuses.
    pub known_kinds: &'static [&'static GameKind],
    /// The roots and settings with which `game` was scanned.
    pub(crate) config: GameConfig,
    /// Holds derived data between runs.
    pub cache: Cache,
    /// The scan.
    pub game: Arc<dyn Game>,
    /// The winners under the active profile.
    pub(crate) resolution: Arc<Resolution>,
    /// See [`Self::get_assets`].
    pub(super) asset_view: OnceLock<AssetView>,
    /// The data derived from each layer's content.
    pub(super) layer_memo: LayerMemo,
}

impl Deref for GameSnapshot {
    type Target = Resolution;

    fn deref(&self) -> &Resolution {
        &self.resolution
    }
}

impl GameSnapshot {
    /// Resolves the scan `game` under the active one of `profiles`.
    pub fn new(
        kind: &'static GameKind,
        known_kinds: &'static [&'static GameKind],
        config: GameConfig,
        cache: Cache,
        game: Arc<dyn Game>,
        profiles: Profiles,
    ) -> Self {
        let mut resolution = Resolution::new(game.clone(), Self::create_store(&config, &*game), profiles);
        resolution.content.force_winners(game.find_forced_winners(&resolution, None));
        Self {
            kind,
            known_kinds,
            config,
            cache,
            game,
            resolution: Arc::new(resolution),
            asset_view: OnceLock::new(),
            layer_memo: LayerMemo::default(),
        }
    }

    /// Scans the game again with `config`, through this snapshot's overlay and cache.
    pub(crate) fn rescan_game(&self, config: &GameConfig, progress: &Progress) -> Result<Arc<dyn Game>> {
        self.game.rescan(ScanContext { config, overlay: &self.store.overlay, cache: &self.cache, progress })
    }

    /// Returns the store of `game`, which was scanned with `config`.
    pub(crate) fn create_store(config: &GameConfig, game: &dyn Game) -> Store {
        let roots = config.roots.iter().map(|root| (root.role.clone(), root.path.clone()));
        Store::new(&game.info().home_directory, roots)
    }

    /// Returns the resolution for modification, after copying it if another thread still reads it.
    pub fn get_resolution_mut(&mut self) -> &mut Resolution {
        Arc::make_mut(&mut self.resolution)
    }

    /// Replaces the scan, at the cost of the layers that changed. The dry-run overlay is kept.
    pub(crate) fn apply_scan(&mut self, config: GameConfig, game: Arc<dyn Game>) {
        let resolution = Arc::make_mut(&mut self.resolution);
        let overlay = std::mem::take(&mut resolution.store.overlay);
        resolution.store = Self::create_store(&config, &*game);
        resolution.store.overlay = overlay;
        resolution.source = game.clone();
        let changed_keys = resolution.load_source_layers();
        resolution.content.force_winners(game.find_forced_winners(resolution, None));
        self.config = config;
        self.game = game;
        self.update_asset_view(&changed_keys, true);
    }

    /// Applies `edits` to the profiles and the content set, and changes nothing on disk.
    pub fn apply_edits(&mut self, edits: &[Edit]) {
        let resolution = Arc::make_mut(&mut self.resolution);
        let changed_keys = resolution.apply_profile_edits(edits);
        resolution.content.force_winners(self.game.find_forced_winners(resolution, Some(&changed_keys)));
        self.update_asset_view(&changed_keys, false);
    }

    /// Finds the loose files that are identical to another candidate. See [`Resolution::hash_candidates`].
    pub(crate) fn compare_candidates(&mut self, progress: &Progress) -> Result<()> {
        self.get_resolution_mut().hash_candidates(progress)?;
        if let Some((view, resolver)) = self.asset_view.get_mut().zip(self.game.as_asset_resolver()) {
            view.apply_cached_crcs(&self.resolution, resolver);
        }
        // A forced winner may have turned out to be identical to the requested one.
        if !self.content.forced_winners().is_empty() {
            self.apply_edits(&[]);
        }
        Ok(())
    }

    /// Returns the entry that the game loads for `request` in exactly that spelling.
    pub(crate) fn find_winner(&self, request: &[u8]) -> Option<EntryRef> {
        self.lookup_key(request).first().filter(|top| top.is_usable()).map(|top| top.entry)
    }

    /// Finds a layer by its id or, where that is unambiguous, by its name.
    pub fn find_layer(&self, name: &str) -> Result<LayerId> {
        let name = name.trim_end_matches('/');
        if let Some(id) = self.content.find_layer_id(&ModId::new(name)) {
            return Ok(id);
        }
        let base_name = name.strip_suffix(DISABLED_SUFFIX).unwrap_or(name);
        let has_stem = |layer: &Layer| {
            layer.name.rsplit_once('.').is_some_and(|(stem, _)| stem.eq_ignore_ascii_case(base_name))
        };
        let predicates: [&dyn Fn(&Layer) -> bool; 3] = [
            &|layer| layer.name == base_name,
            &|layer| layer.name.eq_ignore_ascii_case(base_name),
            &has_stem,
        ];
        for predicate in predicates {
            match self.content.iter_layers().filter(|(_, layer)| predicate(layer)).collect::<Vec<_>>()[..] {
                [] => {}
                [(id, _)] => return Ok(id),
                ref matches => {
                    let ids: Vec<&str> = matches.iter().map(|(_, layer)| layer.id.as_str()).collect();
                    return Err(Error::new_refused(format!(
                        "Several mods are called {name}. Use one of: {}",
                        ids.join(", ")
                    )));
                }
            }
        }
        Err(Error::new_refused(format!("{} has no mod called {name}.", self.config.name))
            .with_hint(Hint::ListMods))
    }
}
