//! Random sequences of installs, removals, moves, pins, replacements, profile switches and undos.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fastrand::Rng;
use pakstack::intents::profile::{self, ChangeProfiles};
use pakstack::intents::{
    InstallMods, MoveMods, MoveTarget, PinKey, RemoveMods, ReplaceKeys, RevertKeys, SetEnabled, UnpinKey,
};
use pakstack::manager::{Action, OpenGame};
use pakstack::model::{GameConfig, GameSnapshot};
use pakstack::{Error, Progress, demo};

use crate::support::order_fixture::read_winner_contents;
use crate::support::{Sandbox, commit_action, open_game};

/// The game-specific inputs of a random sequence of actions.
pub struct RandomSequence<'a> {
    pub config: &'a GameConfig,
    /// The keys that the generated mods provide.
    pub keys: &'a [String],
    /// Writes a download and returns its path. The `usize` is the step index, which makes the content
    /// unique.
    pub write_download: &'a dyn Fn(&mut Rng, usize) -> PathBuf,
    /// Writes a replacement file for a key and step index, and returns its path.
    pub write_replacement: &'a dyn Fn(&str, usize) -> PathBuf,
    /// Panics unless the deployed files match the game's snapshot.
    pub verify_deployment: &'a dyn Fn(&OpenGame),
}

pub fn is_refusal(error: &Error) -> bool {
    match error {
        Error::Hinted { error, .. } => is_refusal(error),
        _ => matches!(error, Error::Refused(_)),
    }
}

impl RandomSequence<'_> {
    /// Commits `step_count` random actions, then verifies reopening, restore and its undo. Then does the same
    /// with accidents between the actions.
    pub fn run_steps(&self, seed: u64, step_count: usize) {
        let mut rng = Rng::with_seed(seed);
        let mut game = open_game(self.config);
        let initial_contents = read_winner_contents(&game.snapshot);
        let mut verbs = BTreeSet::new();
        for step in 0..step_count {
            let Some(action) = self.generate_action(&game.snapshot, &mut rng, step) else { continue };
            match game.commit_action(action, &Progress::default()) {
                Ok(report) => {
                    println!("seed {seed}, step {step}: {:?}", report.summaries);
                    verbs.extend(
                        report
                            .summaries
                            .iter()
                            .filter_map(|summary| Some(summary.split_once(' ')?.0.to_owned())),
                    );
                }
                Err(error) if is_refusal(&error) => println!("seed {seed}, step {step}: {error}"),
                Err(error) => panic!("{error}"),
            }
            (self.verify_deployment)(&game);
        }
        for verb in ["Moved", "Pinned", "Switched"] {
            assert!(verbs.contains(verb), "seed {seed} did only {verbs:?}");
        }
        assert!(
            read_winner_contents(&open_game(self.config).snapshot) == read_winner_contents(&game.snapshot),
            "reopening changed the winners"
        );
        let final_contents = read_winner_contents(&game.snapshot);
        for (action, expected) in [
            (Action::Restore, &initial_contents),
            (Action::Undo, &final_contents),
            (Action::Restore, &initial_contents),
        ] {
            let report = commit_action(&mut game, action);
            (self.verify_deployment)(&game);
            assert!(read_winner_contents(&game.snapshot) == *expected, "{report:?}");
        }
        assert_eq!(commit_action(&mut game, Action::Restore).summaries, [""; 0]);
        super::accidents::run_accidents(self, seed, step_count);
    }

    pub fn generate_action(&self, snapshot: &GameSnapshot, rng: &mut Rng, step: usize) -> Option<Action> {
        let layers: Vec<_> = snapshot.content.iter_layers().map(|(_, layer)| layer).collect();
        let mods: Vec<_> = layers.iter().filter(|layer| !layer.is_locked()).collect();
        let chosen_mod = rng.choice(&mods);
        let anchor = rng.choice(&layers)?.id.clone();
        let key = rng.choice(self.keys)?.clone();
        let profile = snapshot.get_profile();
        // Steps 0 to 2 install mods, and step 3 creates a second profile.
        Some(match if step < 3 { 0 } else { rng.usize(..18) } {
            _ if step == 3 => {
                Action::from_intent(ChangeProfiles::Copy { from: "Default".into(), name: "Copy".into() })
            }
            0 | 1 => Action::from_intent(InstallMods::new([(self.write_download)(rng, step)])),
            2 => Action::from_intent(RemoveMods(vec![chosen_mod?.id.clone()])),
            3 | 4 => {
                Action::from_intent(SetEnabled::from_mod(&chosen_mod?.id, !profile.is_enabled(chosen_mod?)))
            }
            5..=8 => {
                let targets = [
                    MoveTarget::Top,
                    MoveTarget::Bottom,
                    MoveTarget::Above(anchor.clone()),
                    MoveTarget::Below(anchor),
                ];
                Action::from_intent(MoveMods::from_mod(&chosen_mod?.id, rng.choice(targets)?))
            }
            9..=11 => {
                let candidate =
                    rng.choice(snapshot.content.list_candidates(snapshot.content.find_key(&key)?))?;
                Action::from_intent(PinKey {
                    key,
                    layer: snapshot.get_entry_layer(candidate.entry).id.clone(),
                })
            }
            12 if profile.pins.contains_key(&key) => Action::from_intent(UnpinKey(key)),
            12 if profile.replacements.contains_key(&key) => Action::from_intent(RevertKeys(vec![key])),
            12 => Action::from_intent(ChangeProfiles::Create(profile::generate_unique_name(
                &snapshot.profiles,
                "Empty",
            ))),
            13 => Action::from_intent(ReplaceKeys(vec![(key.clone(), (self.write_replacement)(&key, step))])),
            14..=16 => Action::from_intent(ChangeProfiles::Switch(
                rng.choice(snapshot.profiles.others.keys())?.clone(),
            )),
            _ => Action::Undo,
        })
    }
}

/// Runs a random sequence in a pak game whose stock pak is `stock_path`. Every entry is a console script
/// that prints its key and origin.
pub fn run_pak_sequence(
    sandbox: &Sandbox,
    config: &GameConfig,
    stock_path: &str,
    seed: u64,
    step_count: usize,
    verify_deployment: &dyn Fn(&OpenGame),
) {
    let keys: Vec<String> = (0..8).map(|number| format!("scripts/key{number}.cfg")).collect();
    let format_script = |key: &str, origin: &str| format!("echo loaded {key} from {origin}\n");
    let stock_files = keys[..6].iter().map(|key| demo::make_file(key, format_script(key, "stock")));
    demo::write_zip(&sandbox.resolve_path("game").join(stock_path), stock_files).unwrap();
    let extension = stock_path.rsplit('.').next().unwrap();
    let write_download = |rng: &mut Rng, step| {
        // A repeated name updates the installed mod.
        let name = rng.choice(["a", "Zed", "_x", "pak9", "pak10", "~~~~", "zzzz", "map (1)"]).unwrap();
        let path = sandbox.resolve_path(format!("downloads/{step}/{name}.{extension}"));
        let chosen_keys = rng.choose_multiple(&keys, 4).into_iter();
        let vary_key_case =
            |key: &String| if step % 3 == 0 { key.replace("key", "KEY") } else { key.clone() };
        let files = chosen_keys
            .map(|key| demo::make_file(vary_key_case(key), format_script(key, &format!("step{step}"))));
        demo::write_zip(&path, files).map(|()| path).unwrap()
    };
    let write_replacement =
        |key: &str, step| sandbox.write_file("mine.cfg", format_script(key, &format!("mine{step}")));
    RandomSequence {
        config,
        keys: &keys,
        write_download: &write_download,
        write_replacement: &write_replacement,
        verify_deployment,
    }
    .run_steps(seed, step_count);
}
