//! The generated game and the inputs of the benchmarks that apply to every game.

use std::path::PathBuf;
use std::process::Command;

use pakstack::Progress;
use pakstack::manager::OpenGame;
use pakstack::model::{GameConfig, GameSnapshot};
use pakstack::resolver::{CandidateStatus, KeyStatus, LayerOrigin, ModId};
use pakstack::state::{Edit, OrderOverride, OrderPosition};

use crate::measure::{WorkloadSize, compute_percentile, measure_duration, measure_median, report_duration};
use crate::support::{Sandbox, open_game};
use crate::window::TimedWindow;

pub struct BenchmarkFixture<'a> {
    pub sandbox: &'a Sandbox,
    pub size: WorkloadSize,
    config: GameConfig,
    /// A key that has a conflict.
    pub key: String,
    /// The name of the mod that wins `key`.
    pub winner: String,
    /// The name of the highest masked layer for `key`.
    pub loser: String,
    /// A mod that is not installed.
    pub download: PathBuf,
    /// A replacement file for `key`.
    pub replacement: PathBuf,
    /// Search queries, built from the prefixes and suffixes of random keys.
    pub search_queries: Vec<String>,
}

impl<'a> BenchmarkFixture<'a> {
    /// Creates the fixture. `sandbox` must contain exactly one game, with a mod that wins a conflict.
    pub fn new(sandbox: &'a Sandbox, size: WorkloadSize, download: PathBuf, replacement: PathBuf) -> Self {
        Command::new("sync").status().unwrap();
        let config = sandbox.open_library().select_game(None).unwrap();
        let snapshot = open_game(&config).snapshot;
        let (key, winner) = (snapshot.content.iter_winners())
            .filter(|&(key, _)| snapshot.content.get_key_status(key) == KeyStatus::Conflict)
            .find(|&(_, winner)| snapshot.get_entry_layer(winner).origin == LayerOrigin::Mod)
            .unwrap();
        let loser = snapshot
            .content
            .list_candidates(key)
            .into_iter()
            .find(|candidate| candidate.status == CandidateStatus::Masked)
            .unwrap()
            .entry;
        let build_queries = |(key, _)| {
            let text = snapshot.content.get_key_text(key).to_string();
            let prefix = &text[..text.len().min(11)];
            let suffix = &text[text.len().saturating_sub(7)..];
            [prefix.to_owned(), suffix.to_owned(), format!("{} {}", &suffix[..3], &prefix[..3])]
        };
        Self {
            key: snapshot.content.get_key_text(key).to_string(),
            winner: snapshot.get_entry_layer(winner).name.clone(),
            loser: snapshot.get_entry_layer(loser).name.clone(),
            search_queries: fastrand::choose_multiple(snapshot.content.iter_winners(), 4)
                .into_iter()
                .flat_map(build_queries)
                .collect(),
            sandbox,
            size,
            config,
            download,
            replacement,
        }
    }

    /// Runs the benchmarks that apply to every game. Returns the window of [`Self::measure_window`].
    pub fn run_common_benchmarks(&self) -> TimedWindow {
        self.measure_status();
        self.measure_commands();
        self.measure_toggles();
        self.measure_window()
    }

    pub fn measure_toggles(&self) {
        let mut snapshots = Vec::new();
        let rebuild_duration = measure_median(
            "full rebuild: scan, content set and tree",
            self.size.select_value(5, 3, 1),
            || {
                let mut snapshot = OpenGame::open(
                    self.config.clone(),
                    pakstack::cache::Cache::default(),
                    &Progress::default(),
                )
                .unwrap()
                .snapshot;
                snapshot.get_assets();
                snapshot.build_trees();
                snapshots.push(snapshot);
            },
        );
        let mut snapshot = snapshots.swap_remove(0);
        let is_enabled_mod = |id| {
            snapshot.content.get_layer(id).origin == LayerOrigin::Mod
                && snapshot.content.get_layer_state(id).enabled
        };
        let mods = snapshot
            .content
            .iter_layers()
            .filter(|&(id, _)| is_enabled_mod(id))
            .map(|(_, layer)| layer.id.clone());
        let mods: Vec<ModId> = mods.collect();
        let sample_mods = || fastrand::choose_multiple(mods.iter().cloned(), 100);
        let measure_toggle = |label: &str, snapshot: &mut GameSnapshot| {
            let build_toggle_edits =
                |id: ModId| [false, true].map(|enabled| Edit::SetEnabled { mods: vec![id.clone()], enabled });
            let durations = sample_mods()
                .into_iter()
                .flat_map(build_toggle_edits)
                .map(|edit| measure_duration(|| snapshot.apply_edits(&[edit])));
            let median = compute_percentile(durations.collect(), 50);
            report_duration(
                label,
                median,
                &format!("1/{:.0} of a rebuild", rebuild_duration.div_duration_f64(median)),
            );
        };
        measure_toggle("one toggle, with counts and tree", &mut snapshot);
        let after =
            sample_mods().into_iter().map(|id| OrderOverride { id, position: OrderPosition::Top }).collect();
        snapshot
            .apply_edits(&[Edit::Order { before: snapshot.get_profile().order_overrides.clone(), after }]);
        measure_toggle("one toggle, with up to 100 mods moved", &mut snapshot);
    }
}
