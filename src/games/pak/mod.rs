//! The code shared by games that load zip archives: discovery, listing, installation, checks and the patch
//! pak. No file here names a game; each game passes its rules as data.

pub(crate) mod checks;
mod discover;
mod install;
mod listing;
mod non_content;
pub(crate) mod patch;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::BString;
use foldhash::HashMap;
use rayon::prelude::*;

pub(crate) use discover::{PakDirectory, discover_paks, list_distinct_roots, list_subdirectories};
pub(crate) use install::{GameDirectories, PakInstallRules, RelatedGame};
pub(crate) use listing::{ListingRules, PakFault, PakListing};
pub(crate) use non_content::is_non_content;

use self::patch::PatchableGame;
use crate::deploy::{Plan, PlanOperation};
use crate::formats::pak::{self, PakReader};
use crate::model::{GameSnapshot, LayerReader, Resolution};
use crate::resolver::{EnableMode, Layer, LayerOrigin, ModId, Precedence, PrecedenceRule, ResolutionReason};
use crate::state::disabled_name::{get_disabled_path, get_toggled_path};
use crate::{Error, IoContext, Progress, Result};

/// How the files of a [`Pak`] are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PakType {
    /// A zip archive.
    Archive,
    /// A directory that the engine mounts like an archive, such as a pk3dir.
    Directory,
    /// The files of a [`PakDirectory`] that belong to no other pak.
    Loose,
}

/// One layer of a pak game, with the properties that precedence rules compare.
///
/// [`discover_paks`] creates it from a directory entry, and [`PakSet::read_listings`] adds its entries. The
/// game then sorts its paks and converts each with [`Self::to_layer`].
#[derive(Clone)]
pub(crate) struct Pak {
    /// The id of its layer: the root's role, the game directory and the name, joined with `/`.
    pub(crate) id: ModId,
    /// The file name as the engine compares it, without `.disabled`. Empty for loose files.
    pub(crate) name: BString,
    /// How its files are stored.
    pub(crate) pak_type: PakType,
    /// The directory from which the engine mounts it.
    pub(crate) directory: Arc<PakDirectory>,
    /// The path of its content.
    pub(crate) path: PathBuf,
    /// Whether its file name lacks the `.disabled` suffix.
    pub(crate) enabled: bool,
    /// The highest copy number among its disabled copies, or zero if it has none.
    pub(crate) highest_copy_number: u32,
    /// Why Pakstack cannot rename it, if it cannot.
    pub(crate) rename_restriction: Option<&'static str>,
    /// Its entries. Empty before [`PakSet::read_listings`].
    pub(crate) listing: Arc<PakListing>,
}

impl Pak {
    /// Converts this pak to a layer. A disabled or faulty stock pak becomes a mod, so that it can be toggled.
    pub(crate) fn to_layer(&self, is_stock: bool) -> Layer {
        let origin = match self.pak_type {
            PakType::Loose => LayerOrigin::Loose,
            _ if is_stock && self.enabled && self.listing.fault.is_none() => LayerOrigin::Stock,
            _ => LayerOrigin::Mod,
        };
        let name = match self.pak_type {
            PakType::Loose => format!("Loose files in {}", self.id),
            _ => self.name.to_string(),
        };
        Layer {
            enable_mode: match (origin, self.rename_restriction) {
                (LayerOrigin::Mod, Some(reason)) => EnableMode::Fixed { enabled: self.enabled, reason },
                (LayerOrigin::Mod, None) => EnableMode::OnDisk { enabled: self.enabled },
                _ => EnableMode::Locked,
            },
            size_bytes: self.listing.byte_count,
            fault: self.listing.fault.as_ref().map(PakFault::to_string),
            ..Layer::new(self.id.clone(), name, origin, self.path.clone(), self.listing.entries.clone())
        }
    }

    /// Plans the rename that inverts the enabled state. Every other disabled copy is kept.
    fn plan_toggle(&self) -> PlanOperation<'static> {
        let to = if self.enabled {
            get_disabled_path(&self.path, self.highest_copy_number.saturating_add(1))
        } else {
            get_toggled_path(&self.path, true)
        };
        PlanOperation::Move { from: self.path.clone(), to }
    }

    /// Returns the name without its last extension.
    pub(crate) fn get_stem(&self) -> &[u8] {
        &self.name[..self.name.iter().rposition(|&byte| byte == b'.').unwrap_or(self.name.len())]
    }
}

/// The paks of one scan, with their listings, indexed by id.
#[derive(Default)]
pub(crate) struct PakSet {
    paks: Vec<Pak>,
    index_by_id: HashMap<ModId, usize>,
}

impl PakSet {
    /// Reads the listing of each of `paks`, and reuses those in `previous` whose files are unchanged.
    pub(crate) fn read_listings(
        mut paks: Vec<Pak>,
        listing_rules: &ListingRules,
        previous: &Self,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin_stage("Reading paks", paks.len() as u64);
        let allocate_buffer = || vec![0; pak::BUFFER_SIZE];
        paks.par_iter_mut().try_for_each_init(allocate_buffer, |buffer, pak| {
            pak.listing = listing::read_listing(
                pak,
                listing_rules,
                previous.find_by_id(&pak.id).map(|old| &old.listing),
                buffer,
            );
            progress.advance(1)
        })?;
        paks.retain(|pak| {
            pak.pak_type != PakType::Loose || !pak.listing.entries.is_empty() || pak.listing.fault.is_some()
        });
        let index_by_id = paks.iter().enumerate().map(|(index, pak)| (pak.id.clone(), index)).collect();
        Ok(Self { paks, index_by_id })
    }

    /// Adds `paks`, whose listings the caller has read.
    pub(crate) fn add_listed_paks(&mut self, paks: Vec<Pak>) {
        for pak in paks {
            self.index_by_id.insert(pak.id.clone(), self.paks.len());
            self.paks.push(pak);
        }
    }

    /// Iterates over the paks in discovery order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Pak> {
        self.paks.iter()
    }

    /// Finds the pak of the layer `id`.
    pub(crate) fn find_by_id(&self, id: &ModId) -> Option<&Pak> {
        self.index_by_id.get(id).map(|&index| &self.paks[index])
    }

    /// Returns the reason of the first of `rules` that distinguishes `higher` from `lower`.
    pub(crate) fn explain_precedence(
        &self,
        rules: &[PrecedenceRule<Pak>],
        higher: &Layer,
        lower: &Layer,
    ) -> ResolutionReason {
        const UNDEFINED_ORDER: ResolutionReason =
            ResolutionReason::new("undefined", "their names differ only in case; the game may pick either");
        let paks = self.find_by_id(&higher.id).zip(self.find_by_id(&lower.id));
        paks.and_then(|(higher, lower)| rules.compare_with_reason(higher, lower))
            .map_or(UNDEFINED_ORDER, |(_, reason)| reason)
    }

    /// Opens the pak of `layer` for reading.
    pub(crate) fn open_layer(&self, layer: &Layer) -> Result<Box<dyn LayerReader + '_>> {
        let pak =
            self.find_by_id(&layer.id).ok_or_else(|| Error::ChangedOnDisk { path: layer.path.clone() })?;
        let archive = match pak.pak_type {
            PakType::Archive => {
                Some(pak::Pak::open(&pak.path).with_path_context("read", &pak.path)?.into_reader())
            }
            PakType::Directory | PakType::Loose => None,
        };
        Ok(Box::new(PakLayerReader { pak, archive }))
    }

    /// Plans a rename for each pak whose enabled state on disk differs from the profile's.
    fn plan_renames(&self, resolution: &Resolution) -> Plan<'static> {
        let profile = resolution.get_profile();
        let toggled_layers = resolution.source.layers().iter().filter(|layer| {
            layer.list_entry.is_none()
                && layer.enable_mode == EnableMode::OnDisk { enabled: !profile.is_enabled(layer) }
        });
        toggled_layers.filter_map(|layer| self.find_by_id(&layer.id)).map(Pak::plan_toggle).collect()
    }
}

/// Implements [`crate::model::Deployer::plan_deployment`] for any pak game: first the renames that enable and
/// disable paks, then the updates of the patch paks.
pub(crate) fn plan_deployment<'a>(
    game: &'a dyn PatchableGame,
    snapshot: &'a GameSnapshot,
    progress: &'a Progress,
) -> Result<Plan<'a>> {
    let mut plan: Plan<'a> = game.paks().plan_renames(snapshot);
    plan.extend(patch::plan_patch_updates(game, snapshot, progress)?);
    Ok(plan)
}

/// A reader that passes its errors through `add_context`, so that they name the pak and the entry.
struct ErrorContextReader<R, F> {
    reader: R,
    add_context: F,
}

impl<R: Read, F: Fn(io::Error) -> Error> Read for ErrorContextReader<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).map_err(|cause| io::Error::new(cause.kind(), (self.add_context)(cause)))
    }
}

struct PakLayerReader<'a> {
    pak: &'a Pak,
    archive: Option<PakReader>,
}

impl LayerReader for PakLayerReader<'_> {
    fn open_entry(&mut self, index: usize) -> Result<Box<dyn Read + '_>> {
        let Pak { path, listing, .. } = self.pak;
        let changed_error = || Error::ChangedOnDisk { path: path.clone() };
        let entry = listing.entries.get(index).ok_or_else(changed_error)?;
        match &self.archive {
            Some(archive) if archive.get_crc(index) != entry.get_crc() => Err(changed_error()),
            Some(archive) => {
                let add_context = move |cause| {
                    Error::new_invalid(
                        path,
                        format!("{}: {cause}. Download the pak again.", entry.get_source_name()),
                    )
                };
                let reader = archive.open_entry(index).map_err(add_context)?;
                Ok(Box::new(ErrorContextReader { reader, add_context }))
            }
            None => {
                let file: &Path = listing.files.get(index).ok_or_else(changed_error)?;
                Ok(Box::new(File::open(file).with_path_context("read", file)?))
            }
        }
    }
}
