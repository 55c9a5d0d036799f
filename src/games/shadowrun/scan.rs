//! Builds the layers of a Shadowrun game: installed packs, another patcher's songs, and stock.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::library::scan_library;
use super::originals::OriginalSongs;
use super::pack::{self, PackIndex};
use super::soundtrack::SoundtrackScan;
use super::{
    ASSETS_FILE_NAME, LayerSongs, Shadowrun, ShadowrunSettings, Song, UnassignedSong, detect, format_pack_id,
    format_track_key, get_prepatched_layer_id, get_stock_layer_id,
};
use crate::model::{GameInfo, ScanContext};
use crate::resolver::{EnableMode, Layer, LayerOrigin, NewEntry, ResolutionReason};
use crate::{Error, Result};

const NO_SUCH_TRACK: ResolutionReason =
    ResolutionReason::new("no-such-track", "the game has no track of that name");

/// Scans the game in `context`, reusing the originals and CRCs of `previous` if its baseline is unchanged.
pub(crate) fn scan_game(context: ScanContext<'_>, previous: Option<&Shadowrun>) -> Result<Shadowrun> {
    let directory = context.config.get_directory()?;
    let data_directory = detect::find_data_directory(directory).ok_or_else(|| {
        let cause =
            format!("there is no {ASSETS_FILE_NAME} in it. Choose the folder that the game is installed in.");
        Error::new_invalid(directory, cause)
    })?;
    let soundtrack = SoundtrackScan::from_data_directory(&data_directory)?;
    let (originals, baseline_crcs) = match previous {
        Some(previous) if previous.originals.is_valid_for(&soundtrack) => {
            (previous.originals.clone(), previous.baseline_crcs.clone())
        }
        _ => (
            Arc::new(OriginalSongs::from_scan(&soundtrack)),
            vec![OnceLock::new(); soundtrack.tracks.len()].into(),
        ),
    };
    let entries = context.overlay.list_directory(&pack::get_packs_directory(&data_directory))?;
    let mut game = Shadowrun {
        library: scan_library(&data_directory, context.overlay)?,
        info: GameInfo::new(data_directory),
        settings: ShadowrunSettings::from_config(context.config),
        soundtrack,
        originals,
        baseline_crcs,
        layers: Vec::new(),
        layer_songs: Vec::new(),
    };
    for entry in entries.into_iter().filter(|entry| entry.is_directory) {
        game.add_pack(&entry.get_name(), entry.content_path);
    }
    game.add_baseline_layers();
    Ok(game)
}

impl Shadowrun {
    fn add_pack(&mut self, directory_name: &str, directory: PathBuf) {
        let index = PackIndex::read(&directory);
        let fault = index.is_none().then(|| "its files are damaged or missing; install it again".into());
        let index = index.unwrap_or_else(|| PackIndex { name: directory_name.into(), ..Default::default() });
        let songs =
            index.songs.iter().map(|(track, record)| (track.clone(), record.to_song(&directory))).collect();
        let unassigned = index
            .unassigned
            .into_iter()
            .map(|(number, name)| UnassignedSong { name, file: pack::get_numbered_path(&directory, number) })
            .collect();
        let note = directory_name.strip_suffix(&format!(" - {}", index.name)).map(String::from);
        let id = format_pack_id(directory_name);
        let layer = Layer::new(id, index.name, LayerOrigin::Mod, directory, Arc::default());
        self.add_layer(Layer { fault, note, ..layer }, songs, unassigned);
    }

    /// Adds a layer for the songs of another patcher, if there are any, and then the stock layer.
    fn add_baseline_layers(&mut self) {
        let mut stock_songs = Vec::new();
        let mut prepatched_songs = Vec::new();
        let ress_path = self.soundtrack.ress_path.clone();
        for (track, original) in self.get_tracks().iter().zip(&self.originals.replaced_originals) {
            let baseline_song = Song::new(&ress_path, track.baseline.pointer.to_range(), None);
            if let Some(original) = original {
                prepatched_songs.push((track.name.clone(), baseline_song));
                stock_songs.push((track.name.clone(), original.clone()));
            } else {
                stock_songs.push((track.name.clone(), baseline_song));
            }
        }
        if !prepatched_songs.is_empty() {
            let name = "Patched before Pakstack";
            let mut layer = Layer::new(
                get_prepatched_layer_id(),
                name,
                LayerOrigin::Mod,
                ress_path.clone(),
                Arc::default(),
            );
            layer.enable_mode = EnableMode::InProfile { enabled_by_default: true };
            self.add_layer(layer, prepatched_songs, Vec::new());
        }
        let layer =
            Layer::new(get_stock_layer_id(), "Original", LayerOrigin::Stock, ress_path, Arc::default());
        self.add_layer(layer, stock_songs, Vec::new());
    }

    /// Appends `layer` with one entry for each of `songs`, which pairs track names with songs.
    fn add_layer(&mut self, layer: Layer, songs: Vec<(String, Song)>, unassigned: Vec<UnassignedSong>) {
        let keys: Vec<String> = songs.iter().map(|(track_name, _)| format_track_key(track_name)).collect();
        let entries = keys.iter().zip(&songs).map(|(key, (name, song))| {
            let track_index =
                self.get_tracks().iter().position(|track| track.name.eq_ignore_ascii_case(name));
            let mut higher_songs = self.layer_songs.iter().flat_map(|layer_songs| &layer_songs.songs);
            let mut crc = song.crc;
            // A song in the resS is hashed only if a song of the same size may be identical to it.
            if crc.is_none() && higher_songs.any(|other| other.get_size() == song.get_size()) {
                crc = track_index.and_then(|index| self.get_baseline_crc(index));
            }
            NewEntry {
                exclusion_reason: track_index.is_none().then_some(NO_SUCH_TRACK),
                ..NewEntry::new(key, song.get_size(), crc)
            }
        });
        let entries = Arc::new(entries.collect());
        let size_bytes = songs.iter().map(|(_, song)| song.get_size()).sum();
        self.layers.push(Arc::new(Layer { entries, size_bytes, ..layer }));
        let songs = songs.into_iter().map(|(_, song)| song).collect();
        self.layer_songs.push(LayerSongs { songs, unassigned });
    }
}
