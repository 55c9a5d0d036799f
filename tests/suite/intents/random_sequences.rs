//! Random action sequences in each game. After every action, the deployed files must match the snapshot.

use std::collections::BTreeMap;

use fastrand::Rng;
use pakstack::games::shadowrun::format_track_key;
use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::manager::OpenGame;
use pakstack::model::GameSnapshot;
use pakstack::resolver::ModId;
use pakstack::state::{Edit, OrderOverride, OrderPosition};

use crate::games::asobo::{game as fuel, reference_format};
use crate::games::shadowrun::fixture as shadowrun;
use crate::games::yuuki::fixture as yuuki;
use crate::support::order_fixture::{build_game_config, copy_without_store, read_winner_contents, write_pak};
use crate::support::random_sequence::{RandomSequence, run_pak_sequence};
use crate::support::{Sandbox, open_game};

fn assert_deployment_matches_snapshot(game: &OpenGame) {
    let (_sandbox, stateless_game) = copy_without_store(&game.config);
    assert_eq!(read_winner_contents(&stateless_game.snapshot), read_winner_contents(&game.snapshot));
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_openspades() {
    let sandbox = Sandbox::new();
    sandbox.write_file("game/user/scripts/key0.cfg", "loose");
    let config = build_game_config(&sandbox, "openspades", &["user", "global"]);
    run_pak_sequence(&sandbox, &config, "global/pak002-Base.pak", 1, 40, &assert_deployment_matches_snapshot);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_quake3() {
    let sandbox = Sandbox::new();
    write_pak(&sandbox, "home/baseq3/old.pk3", &["scripts/key1.cfg", "scripts/key7.cfg"]);
    let config = build_game_config(&sandbox, "quake3", &["home", "base"]).with_setting("fs_game", "mod");
    run_pak_sequence(&sandbox, &config, "base/baseq3/pak0.pk3", 2, 40, &assert_deployment_matches_snapshot);
}

fn run_tremulous_sequence(rules: &str, seed: u64) {
    let sandbox = Sandbox::new();
    write_pak(&sandbox, "home/basemod/old.pk3", &["scripts/key1.cfg", "scripts/key7.cfg"]);
    let config = build_game_config(&sandbox, "tremulous", &["home", "base"])
        .with_setting("rules", rules)
        .with_setting("fs_game", "mod");
    run_pak_sequence(&sandbox, &config, "base/gpp/data.pk3", seed, 40, &assert_deployment_matches_snapshot);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_tremulous_wiki() {
    run_tremulous_sequence("wiki", 3);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_tremulous_newfs() {
    run_tremulous_sequence("newfs", 4);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_tremulous_classic_client() {
    run_tremulous_sequence("classic-client", 5);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_tremulous_classic_server() {
    run_tremulous_sequence("classic-server", 6);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_yuuki() {
    let fixture = yuuki::YuukiFixture::new(&[]);
    let stock = yuuki::read_winners(&fixture.open_game().snapshot);
    let write_download = |rng: &mut Rng, step| {
        let path = fixture.sandbox.resolve_path(format!("downloads/{step}/mod{}.zip", rng.u8(..5)));
        let (kind, index) =
            rng.choice([(DefinitionKind::Music, "THEME"), (DefinitionKind::Sound, "HIT")]).unwrap();
        let pack = yuuki::PackBuilder::default().with_media(kind, index, &format!("step {step}"));
        pack.with_definitions(DefinitionKind::Entity, &yuuki::format_entity("Rat", "1", 20 + step as i32))
            .write_pack(&path);
        path
    };
    let write_replacement = |key: &str, step| match key {
        "entities/rat" => {
            fixture.sandbox.write_file("rat.def", yuuki::format_entity("Rat", "1", 500 + step as i32))
        }
        _ => fixture.sandbox.write_file(
            "mine.wav",
            pakstack::demo::sample_media::generate_sound(200.0 + step as f32, 0.02, 0.0),
        ),
    };
    let verify_deployment = |game: &OpenGame| {
        let deployed_contents = if fixture.get_output_directory().exists() {
            yuuki::read_flattened_pack(&fixture.get_output_directory())
        } else {
            stock.clone()
        };
        assert_eq!(deployed_contents, yuuki::read_winners(&game.snapshot));
    };
    let keys = ["entities/rat", "music/THEME", "sounds/HIT"].map(String::from);
    RandomSequence {
        config: &fixture.config,
        keys: &keys,
        write_download: &write_download,
        write_replacement: &write_replacement,
        verify_deployment: &verify_deployment,
    }
    .run_steps(7, 40);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_shadowrun() {
    let fixture = shadowrun::ShadowrunFixture::new();
    let keys = shadowrun::TRACKS.map(format_track_key);
    let write_download = |rng: &mut Rng, step| {
        let songs = shadowrun::get_songs([(); 3].map(|()| rng.usize(..9))).concat();
        fixture.sandbox.write_file(format!("downloads/{step}/pack{}.resS", rng.u8(..5)), songs)
    };
    let write_replacement =
        |_: &str, step: usize| fixture.sandbox.write_file("mine.ogg", &shadowrun::SONGS[step % 9]);
    let verify_deployment = |game: &OpenGame| {
        let expected_contents = read_winner_contents(&game.snapshot);
        assert!(
            fixture
                .read_played_songs()
                .iter()
                .eq(keys.iter().map(|key| &expected_contents[&key.to_lowercase()]))
        );
    };
    RandomSequence {
        config: &fixture.config,
        keys: &keys,
        write_download: &write_download,
        write_replacement: &write_replacement,
        verify_deployment: &verify_deployment,
    }
    .run_steps(8, 40);
}

#[test]
fn deployment_matches_snapshot_after_random_actions_in_asobo() {
    let fixture = fuel::FuelFixture::new();
    let keys = [fuel::format_key("tune"), fuel::format_key("shared"), "GameTsc/Weather.tsc".into()];
    let write_download = |rng: &mut Rng, step| {
        let object =
            reference_format::build_text(rng.choice(["tune", "shared"]).unwrap(), &format!("step {step}"));
        let files = [
            (fuel::VEH, fuel::build_stock_file().with_object(object).to_bytes()),
            (&keys[2], format!("wind {step}").into()),
        ];
        fixture.sandbox.write_zip(format!("downloads/{step}/mod{}.zip", rng.u8(..5)), &files)
    };
    let write_replacement = |_: &str, step| fixture.sandbox.write_file("mine.txt", format!("mine {step}"));
    let config = &fixture.game.config;
    RandomSequence {
        config,
        keys: &keys,
        write_download: &write_download,
        write_replacement: &write_replacement,
        verify_deployment: &assert_deployment_matches_snapshot,
    }
    .run_steps(9, 40);
}

#[test]
fn apply_edits_yields_same_forced_winners_as_rescan() {
    let sandbox = Sandbox::new();
    let mut rng = Rng::with_seed(7);
    let keys: Vec<String> = (0..8).map(|number| format!("key{number}")).collect();
    let names: Vec<String> = (0..6).map(|number| format!("home/baseq3/{number}.pk3")).collect();
    for name in &names {
        write_pak(&sandbox, name, &rng.choose_multiple(keys.iter().map(String::as_str), 4));
    }
    for key in &keys[..5] {
        sandbox.write_file(format!("game/home/baseq3/{key}"), "loose");
    }
    let config = build_game_config(&sandbox, "quake3", &["home"]);
    let collect_forced_winners = |snapshot: &GameSnapshot| -> BTreeMap<_, _> {
        let requested_entries = snapshot
            .content
            .forced_winners()
            .iter()
            .map(|(&key, forced_winner)| (key, forced_winner.requested));
        requested_entries
            .map(|(key, entry)| {
                (snapshot.content.get_key_text(key).to_string(), snapshot.get_entry_layer(entry).id.clone())
            })
            .collect()
    };
    let mut snapshot = open_game(&config).snapshot;
    let mut max_forced_count = 0;
    for _ in 0..80 {
        let name = rng.choice(&names).unwrap();
        let id = ModId::new(name.as_str());
        let path = sandbox.resolve_path("game").join(name);
        if rng.bool() {
            let disabled_path = path.with_added_extension("disabled");
            let enabled = !path.exists();
            if enabled { std::fs::rename(disabled_path, path) } else { std::fs::rename(path, disabled_path) }
                .unwrap();
            snapshot.apply_edits(&[Edit::SetEnabled { mods: vec![id], enabled }]);
        } else {
            let before = snapshot.get_profile().order_overrides.clone();
            let mut after: Vec<_> = before.iter().filter(|moved| moved.id != id).cloned().collect();
            after.extend(
                rng.choice([Some(OrderPosition::Top), Some(OrderPosition::Bottom), None])
                    .unwrap()
                    .map(|position| OrderOverride { id, position }),
            );
            snapshot.apply_edits(&[Edit::Order { before, after }]);
        }
        let rescanned = GameSnapshot::new(
            snapshot.kind,
            snapshot.known_kinds,
            config.clone(),
            snapshot.cache.clone(),
            open_game(&config).snapshot.game,
            snapshot.profiles.clone(),
        );
        assert_eq!(collect_forced_winners(&snapshot), collect_forced_winners(&rescanned));
        max_forced_count = max_forced_count.max(collect_forced_winners(&snapshot).len());
    }
    assert!(max_forced_count > 2);
}
