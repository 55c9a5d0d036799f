//! Random actions interleaved with external changes. Externally written content is never lost.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pakstack::Progress;
use pakstack::intents::profile::ChangeProfiles;
use pakstack::intents::{MoveMods, MoveTarget, PinKey, RemoveMods, SetEnabled};
use pakstack::manager::{Action, OpenGame};
use pakstack::resolver::{KeyStatus, LayerOrigin};

use crate::support::game_fixture::GameFixture;
use crate::support::pak_games::build_openspades_config;
use crate::support::{Sandbox, open_game, read_file_tree};

fn generate_random_action(game: &OpenGame, rng: &mut fastrand::Rng) -> Action {
    let content = &game.snapshot.content;
    let mods: Vec<_> = content
        .iter_layers()
        .filter(|(_, layer)| layer.origin == LayerOrigin::Mod)
        .map(|(_, layer)| layer.id.clone())
        .collect();
    let mods = rng.choose_multiple(mods, 1);
    let conflicts: Vec<_> =
        content.iter_keys().filter(|&key| content.get_key_status(key) == KeyStatus::Conflict).collect();
    match (rng.u8(..12), rng.choice(conflicts)) {
        (0, _) => Action::Undo,
        (1, _) => Action::Redo,
        (2, _) => Action::Restore,
        (3, _) => Action::from_intent(RemoveMods(mods)),
        (4, _) => Action::from_intent(MoveMods {
            mods,
            target: if rng.bool() { MoveTarget::Top } else { MoveTarget::Bottom },
        }),
        (5, _) => Action::from_intent(ChangeProfiles::Create(rng.u8(..3).to_string())),
        (6 | 7, Some(key)) => {
            let layer = game.snapshot.get_entry_layer(content.list_candidates(key)[1].entry).id.clone();
            Action::from_intent(PinKey { key: content.get_key_text(key).to_string(), layer })
        }
        _ => Action::from_intent(SetEnabled { mods, enabled: rng.bool() }),
    }
}

/// Returns the content of every file below `directory`, including the store.
fn read_all_file_contents(directory: &Path) -> Vec<Vec<u8>> {
    let files = walkdir::WalkDir::new(directory)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    files.map(|file| fs::read(file.path()).unwrap()).collect()
}

/// Returns whether `file` preserves `original`. A Shadowrun deployment appends music to one file and changes
/// eight bytes per track in another.
fn preserves_content(fixture: &GameFixture, file: &[u8], original: &[u8]) -> bool {
    let has_only_pointer_changes =
        || file.len() == original.len() && file.ends_with(&original[original.len() - 8..]);
    file.starts_with(original) || (fixture.config.kind == "shadowrun" && has_only_pointer_changes())
}

/// Creates, modifies or deletes one random game file, and updates `external_contents` to match.
fn apply_external_change(
    fixture: &GameFixture,
    external_contents: &mut HashSet<Vec<u8>>,
    rng: &mut fastrand::Rng,
) {
    let files: Vec<(PathBuf, Vec<u8>)> = read_file_tree(&fixture.get_game_directory()).into_iter().collect();
    let Some((path, content)) = rng.choice(files) else { return };
    let path = fixture.get_game_directory().join(path);
    let unique_suffix = rng.u64(..).to_le_bytes();
    let changed = [&content[..], &unique_suffix].concat();
    let overwritten: Vec<Vec<u8>> = external_contents
        .iter()
        .filter(|external_content| preserves_content(fixture, &content, external_content))
        .cloned()
        .collect();
    match rng.u8(..4) {
        0 => fs::remove_file(&path).unwrap(),
        1 => {
            let name = format!("new{}-{}", rng.u16(..), path.file_name().unwrap().to_string_lossy());
            fs::write(path.with_file_name(name), &changed).unwrap();
            external_contents.insert(changed);
            return;
        }
        _ => {
            fs::write(&path, &changed).unwrap();
            external_contents.insert(changed);
        }
    }
    external_contents.retain(|external_content| !overwritten.contains(external_content));
}

fn run_random_sequence(fixture: &GameFixture, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    // Each of the two instances makes the snapshot of the other stale.
    let mut games = [open_game(&fixture.config), open_game(&fixture.config)];
    let mut external_contents: HashSet<Vec<u8>> = HashSet::new();
    let mut action_log = Vec::new();
    for _ in 0..14 {
        let game = &mut games[rng.usize(..2)];
        let action = generate_random_action(game, &mut rng);
        match rng.u8(..10) {
            0..3 => apply_external_change(fixture, &mut external_contents, &mut rng),
            3 => {
                fs::rename(fixture.get_game_directory(), fixture.resolve_path("unplugged")).unwrap();
                assert!(game.commit_action(action, &Progress::default()).is_err());
                assert!(
                    !fixture.get_game_directory().exists(),
                    "the commit recreated the missing game directory"
                );
                fs::rename(fixture.resolve_path("unplugged"), fixture.get_game_directory()).unwrap();
            }
            _ => action_log.push(
                game.commit_action(action, &Progress::default())
                    .map(|report| report.summaries)
                    .map_err(|error| error.to_string()),
            ),
        }
        let current_contents = read_all_file_contents(&fixture.get_game_directory());
        for content in &external_contents {
            assert!(
                current_contents.iter().any(|file| preserves_content(fixture, file, content)),
                "{}, seed {seed}: lost a file after {action_log:#?}",
                fixture.config.name
            );
        }
    }
}

#[test]
fn commit_preserves_externally_written_content() {
    for fixture in GameFixture::create_for_each_game() {
        for seed in 0..2 {
            run_random_sequence(&fixture.create_copy(), seed);
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn commit_preserves_externally_written_content_for_many_seeds() {
    for fixture in GameFixture::create_for_each_game() {
        for seed in 2..60 {
            run_random_sequence(&fixture.create_copy(), seed);
        }
    }
}

#[test]
fn restore_preserves_edited_patch_when_central_directory_is_unchanged() {
    type PatchEdit = fn(&[u8]) -> Vec<u8>;
    let edits: [PatchEdit; 3] = [
        |patch| [patch, b"after"].concat(),
        |patch| [b"before", patch].concat(),
        |patch| bstr::ByteSlice::replace(patch, "a.pak", "A.PAK"),
    ];
    for edit in edits {
        let sandbox = Sandbox::new();
        for name in ["a.pak", "b.pak"] {
            sandbox.write_zip(format!("user/{name}"), &[("key", name)]);
        }
        sandbox.add_game(&build_openspades_config(&sandbox));
        sandbox.expect_success(&["pin", "key", "a.pak"]);
        let patch = sandbox.resolve_path("user").join(sandbox.list_file_names("user").pop().unwrap());
        let edited = edit(&fs::read(&patch).unwrap());
        fs::write(patch, &edited).unwrap();
        sandbox.expect_success(&["restore"]);
        assert_eq!(sandbox.list_file_names("user"), ["a.pak", "b.pak"]);
        assert!(read_all_file_contents(&sandbox.resolve_path("user")).contains(&edited));
    }
}
