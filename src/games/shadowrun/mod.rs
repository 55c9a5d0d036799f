//! The soundtracks of Shadowrun Returns, Dragonfall and Hong Kong. Tracks are keys, and packs are mods.

mod assign;
mod checks;
mod detect;
mod download;
pub(crate) mod edit;
mod export;
mod fill;
mod install;
mod intents;
pub(crate) mod library;
pub mod names;
mod originals;
mod pack;
mod plan;
mod render;
pub(crate) mod roles;
mod scan;
mod settings;
mod song;
mod soundtrack;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use assign::{EditSong, SetSong, SilenceTracks};
pub(crate) use download::DownloadKind;
pub use edit::SongEditUpdate;
pub use export::{ExportScope, SoundtrackExport};
pub use fill::FillProposal;
pub(crate) use fill::MatchReason;
pub use intents::{AssignSong, MatchLoudness, RestoreOriginalMusic, UseOriginalSongs};
use library::LibrarySong;
pub use library::{AddSongs, RemoveSongs};
use originals::OriginalSongs;
pub(crate) use settings::{MATCH_LOUDNESS, ShadowrunSettings};
pub use song::Song;
use song::SongConverter;
use soundtrack::SoundtrackScan;
pub(crate) use soundtrack::Track;

use crate::deploy::{Plan, has_pending_journal};
use crate::error::Hint;
use crate::formats::audio::Sound;
use crate::model::{
    CheckDepth, Deployer, Finding, Game, GameInfo, GameKind, GameSnapshot, LaunchSpec, LayerReader,
    LayerSource, ModFormat, Resolution, RootRole, ScanContext,
};
use crate::resolver::{Candidate, ContentSet, Entry, EntryRef, KeyId, KeyRules, Layer, LayerOrigin, ModId};
use crate::state::{AlternativeSelection, ChangeBuilder, Conversion, InstallOutcome, Store};
use crate::text::CountNoun;
use crate::{Error, Progress, Result};

/// The Unity file whose audio clip records point into the resS.
pub const ASSETS_FILE_NAME: &str = "resources.assets";
/// The resS: the file that contains the Ogg streams of all tracks, concatenated.
pub const RESS_FILE_NAME: &str = "resources.assets.resS";
/// The word for this game's keys.
pub(crate) const TRACK_NOUN: CountNoun = CountNoun::new("track", "tracks");
const VERIFY_FILES_HINT: &str = "Have Steam or GOG Galaxy verify the game's files.";

/// The registry entry of the Shadowrun games.
pub static KIND: GameKind = GameKind {
    id: "shadowrun",
    title: "Shadowrun",
    key_noun: TRACK_NOUN,
    roles: &[RootRole::DIRECTORY],
    settings: &[MATCH_LOUDNESS, settings::UNUSED_MUSIC_LIMIT],
    mod_format: &MOD_FORMAT,
    detect: detect::detect_games,
    recognize: detect::recognize_game,
    scan: |context| Ok(Arc::new(scan::scan_game(context, None)?)),
};

static MOD_FORMAT: ModFormat =
    ModFormat { title: "Shadowrun", is_zip_based: false, extensions: &["ress"], file_names: &[] };

/// One scan of a Shadowrun installation.
///
/// Each track is a key, and each installed pack is a layer of songs. Deployment appends the winning songs to
/// the resS and updates the pointers in the assets file, so the original songs are never overwritten.
pub struct Shadowrun {
    /// Its home directory is the data directory, which contains the assets file and the resS.
    info: GameInfo,
    settings: ShadowrunSettings,
    soundtrack: SoundtrackScan,
    originals: Arc<OriginalSongs>,
    /// The CRC of each track's baseline song, computed on demand.
    baseline_crcs: Arc<[OnceLock<Option<u32>>]>,
    /// The packs, then the layer of another patcher's songs if there is one, then stock.
    layers: Vec<Arc<Layer>>,
    /// The songs of each of `layers`.
    layer_songs: Vec<LayerSongs>,
    library: Vec<LibrarySong>,
}

#[derive(Default)]
struct LayerSongs {
    /// The song of each entry, by entry index.
    songs: Vec<Song>,
    unassigned: Vec<UnassignedSong>,
}

/// A pack's song that matched no track.
pub(crate) struct UnassignedSong {
    /// The path in the download.
    pub(crate) name: String,
    /// The unconverted copy in the pack.
    pub(crate) file: PathBuf,
}

/// Returns the key of the track `track_name`.
pub fn format_track_key(track_name: &str) -> String {
    format!("music/{track_name}")
}

fn get_stock_layer_id() -> ModId {
    ModId::new("game/Original")
}

fn get_prepatched_layer_id() -> ModId {
    ModId::new(format!("game/{RESS_FILE_NAME}"))
}

fn format_pack_id(directory_name: &str) -> ModId {
    ModId::new(format!("mods/{directory_name}"))
}

impl Shadowrun {
    /// Returns the scan of `snapshot`. Fails if it is another kind of game.
    pub fn from_snapshot(snapshot: &GameSnapshot) -> Result<&Self> {
        snapshot.downcast_source().ok_or_else(|| {
            Error::new_refused(format!(
                "{} is not a Shadowrun game. Choose one with --game.",
                snapshot.config.name
            ))
        })
    }

    /// Returns the tracks in record order. A `track_index` is an index into this slice.
    pub(crate) fn get_tracks(&self) -> &[Track] {
        &self.soundtrack.tracks
    }

    /// Returns the index of the track that `name`, a key or a song's file name, matches.
    pub(crate) fn find_track(&self, name: &str) -> Result<usize> {
        names::match_songs(&self.list_track_names(), &[name])[0].ok_or_else(|| {
            Error::new_refused(format!("There is no track called {name}.")).with_hint(Hint::ListTracks)
        })
    }

    /// Returns the sorted indices of the tracks that `names` match. A role, such as "combat", matches all of
    /// its tracks, unless a track has that name.
    pub(crate) fn find_tracks(&self, names: &[String]) -> Result<Vec<usize>> {
        let labels = self.classify_tracks();
        let mut indices = std::collections::BTreeSet::new();
        for name in names {
            let has_role = |&index: &usize| labels[index].role.as_str().eq_ignore_ascii_case(name);
            let role_indices: Vec<usize> = (0..labels.len()).filter(has_role).collect();
            match self.find_track(name) {
                Err(_) if !role_indices.is_empty() => indices.extend(role_indices),
                track_index => indices.extend([track_index?]),
            }
        }
        Ok(indices.into_iter().collect())
    }

    /// Lists the names of the tracks in record order.
    pub(crate) fn list_track_names(&self) -> Vec<&str> {
        self.get_tracks().iter().map(|track| track.name.as_str()).collect()
    }

    /// Returns the role and title of each track.
    pub(crate) fn classify_tracks(&self) -> Vec<roles::TrackLabel> {
        roles::classify_tracks(&self.list_track_names())
    }

    /// Returns the title of the only track in `track_indices`, or else their count.
    fn describe_tracks(&self, track_indices: &[usize]) -> String {
        match *track_indices {
            [track_index] => self.classify_tracks()[track_index].format_full_title(),
            _ => TRACK_NOUN.format_count(track_indices.len()),
        }
    }

    /// Returns the id of the key of the track at `track_index`.
    pub(crate) fn find_track_key(&self, resolution: &Resolution, track_index: usize) -> Option<KeyId> {
        resolution.content.find_key(format_track_key(&self.get_tracks()[track_index].name))
    }

    /// Returns the stock song of the track at `track_index`.
    pub fn get_original_song(&self, track_index: usize) -> &Song {
        &self.layer_songs[self.layer_songs.len() - 1].songs[track_index]
    }

    fn find_track_winner(&self, resolution: &Resolution, track_index: usize) -> Option<EntryRef> {
        resolution.content.get_winner(self.find_track_key(resolution, track_index)?)
    }

    /// Returns whether the winner of the track at `track_index` is not stock.
    pub(crate) fn is_replaced(&self, resolution: &Resolution, track_index: usize) -> bool {
        self.find_track_winner(resolution, track_index)
            .is_some_and(|entry| resolution.get_entry_layer(entry).origin != LayerOrigin::Stock)
    }

    /// Returns the winning layer and song of the track at `track_index`.
    pub(crate) fn get_winning_song<'a>(
        &self,
        resolution: &'a Resolution,
        track_index: usize,
    ) -> Result<(&'a Layer, Song)> {
        let winner = self
            .find_track_winner(resolution, track_index)
            .ok_or_else(|| Error::ChangedOnDisk { path: self.soundtrack.assets_path.clone() })?;
        Ok((resolution.get_entry_layer(winner), self.get_song(resolution, winner)?))
    }

    /// Returns the song of `entry`.
    pub(crate) fn get_song(&self, resolution: &Resolution, entry: EntryRef) -> Result<Song> {
        if let Some(replacement) = resolution.find_replacement(entry) {
            let path = resolution.store.resolve_content_path(&replacement.rooted_path)?;
            let song = Song::new(&path, 0..replacement.size, Some(replacement.crc));
            let source = Some(replacement.source.clone());
            return Ok(song.with_provenance(source, replacement.note.clone(), replacement.song.clone()));
        }
        let layer = resolution.get_entry_layer(entry);
        let song = self.find_layer_songs(layer)?.songs.get(entry.index as usize);
        song.cloned().ok_or_else(|| Error::ChangedOnDisk { path: layer.path.clone() })
    }

    /// Iterates over the songs that matched no track, each with its pack.
    pub(crate) fn iter_unassigned_songs(&self) -> impl Iterator<Item = (&Layer, &UnassignedSong)> {
        let packs = self.layers.iter().zip(&self.layer_songs);
        packs.flat_map(|(layer, layer_songs)| layer_songs.unassigned.iter().map(move |song| (&**layer, song)))
    }

    /// Returns the total size of the appended songs to which no track points.
    pub(crate) fn count_unused_bytes(&self) -> u64 {
        let appended = self.soundtrack.appended.iter().map(|appended| appended.location.pointer);
        appended
            .filter(|pointer| self.get_tracks().iter().all(|track| track.current_pointer != *pointer))
            .map(|pointer| u64::from(pointer.size))
            .sum()
    }

    fn find_layer_songs(&self, layer: &Layer) -> Result<&LayerSongs> {
        let index = self.layers.iter().position(|other| other.id == layer.id);
        index
            .map(|index| &self.layer_songs[index])
            .ok_or_else(|| Error::ChangedOnDisk { path: layer.path.clone() })
    }

    /// Iterates over the songs of every layer except stock, enabled or not.
    fn iter_pack_songs(&self) -> impl Iterator<Item = &Song> {
        self.layer_songs[..self.layer_songs.len() - 1].iter().flat_map(|layer_songs| &layer_songs.songs)
    }

    fn get_baseline_crc(&self, track_index: usize) -> Option<u32> {
        *self.baseline_crcs[track_index].get_or_init(|| {
            let range = self.get_tracks()[track_index].baseline.pointer.to_range();
            Song::new(&self.soundtrack.ress_path, range, None).compute_crc()
        })
    }

    fn create_converter(&self, track_index: usize) -> SongConverter<'_> {
        SongConverter {
            original: self.get_original_song(track_index),
            match_loudness: self.settings.match_loudness,
        }
    }
}

impl LayerSource for Shadowrun {
    fn layers(&self) -> &[Arc<Layer>] {
        &self.layers
    }

    fn key_rules(&self) -> KeyRules {
        KeyRules::FOLDED
    }

    fn open_layer<'a>(&'a self, layer: &'a Layer) -> Result<Box<dyn LayerReader + 'a>> {
        Ok(Box::new(self.find_layer_songs(layer)?))
    }

    /// Accepts a key, or any name that [`Shadowrun::find_track`] accepts.
    fn lookup_key(&self, content: &ContentSet, request: &[u8]) -> Vec<Candidate> {
        let find_by_name = || {
            let track_index = self.find_track(str::from_utf8(request).ok()?).ok()?;
            content.find_key(format_track_key(&self.get_tracks()[track_index].name))
        };
        content.find_key(request).or_else(find_by_name).map_or_default(|key| content.list_candidates(key))
    }

    fn get_extraction_path(&self, entry: Entry<'_>) -> String {
        format!("{}.ogg", entry.get_key())
    }
}

impl Deployer for Shadowrun {
    fn plan_deployment<'a>(&'a self, snapshot: &'a GameSnapshot, progress: &'a Progress) -> Result<Plan<'a>> {
        plan::build_plan(self, snapshot, progress)
    }

    fn find_external_change(&self) -> Option<String> {
        let store_directory = self.info.home_directory.join(Store::DIRECTORY_NAME);
        // A pending journal means that the difference is an interrupted deployment.
        if !self.soundtrack.is_externally_modified || has_pending_journal(&store_directory) {
            return None;
        }
        Some(
            "Steam or another patcher has changed the game's music files, so it may not play what is shown."
                .into(),
        )
    }
}

impl Game for Shadowrun {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn rescan(&self, context: ScanContext<'_>) -> Result<Arc<dyn Game>> {
        Ok(Arc::new(scan::scan_game(context, Some(self))?))
    }

    fn check_health(
        &self,
        snapshot: &GameSnapshot,
        depth: CheckDepth,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        checks::check_game(self, snapshot, depth, progress)
    }

    fn install_download(
        &self,
        snapshot: &GameSnapshot,
        download: &Path,
        selection: &AlternativeSelection,
        change: &mut ChangeBuilder,
    ) -> Result<InstallOutcome> {
        install::install_download(self, snapshot, download, selection, change)
    }

    fn build_launch_spec(&self) -> LaunchSpec {
        detect::build_launch_spec(&self.info.home_directory)
    }

    fn convert_replacement(
        &self,
        _: &GameSnapshot,
        key: &str,
        input: &Path,
        output: &Path,
        progress: &Progress,
    ) -> Result<Conversion> {
        let converter = self.create_converter(self.find_track(key)?);
        converter.copy_or_convert_song(&Sound::from_file(input), output, progress)
    }
}

impl LayerReader for &LayerSongs {
    fn open_entry(&mut self, index: usize) -> Result<Box<dyn Read + '_>> {
        let song = self
            .songs
            .get(index)
            .ok_or_else(|| Error::new_refused("That track is no longer in the pack. Try again."))?;
        Ok(Box::new(song.open()?))
    }
}
