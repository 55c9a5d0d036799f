//! Mods merged into a game, verified by an independent reader.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pakstack::formats::bigfile::{NameHash, ObjectContent};
use pakstack::games::asobo;
use pakstack::intents::{ReplaceKeys, SetEnabled};
use pakstack::manager::{Action, CommitReport, OpenGame};
use pakstack::model::{
    CheckDepth, Finding, GameConfig, GameSnapshot, Host, LaunchMethod, OperatingSystem, RootRole, Severity,
};
use pakstack::resolver::{KeyStatus, ModId};
use pakstack::state::ChangeBuilder;
use pakstack::{Progress, Result};

use super::reference_format::*;
use crate::support::{Sandbox, commit_action, commit_intent, find_winner_name, open_game, read_file_tree};

pub const VEH: &str = "DATAS/VEH.DPC";

pub fn build_stock_file() -> BigFileSpec {
    BigFileSpec::from_blocks([
        vec![
            build_bitmap("paint").with_compression(),
            build_material("body", &["paint"]),
            build_text("shared", "dust"),
        ],
        vec![
            build_text("tune", &"slow ".repeat(200)).with_compression(),
            build_blob("sky", &[1; 3000]).with_compression().with_pool_copies(2),
        ],
    ])
}

impl BigFileSpec {
    /// Replaces the object of the same name, or appends this one.
    pub fn with_object(mut self, new: ObjectSpec) -> Self {
        match self.blocks.iter_mut().flatten().find(|old| old.name == new.name) {
            Some(old) => old.content = new.content,
            None => self.blocks.last_mut().unwrap().push(new),
        }
        self
    }
}

pub fn format_key(object: &str) -> String {
    format!("{VEH}/{}", hash_name(object))
}

pub struct FuelFixture {
    pub sandbox: Sandbox,
    pub game: OpenGame,
}

impl FuelFixture {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        build_stock_file().save(sandbox.resolve_path("FUEL").join(VEH));
        BigFileSpec::from_blocks([vec![build_text("shared", "dust"), build_blob("road", b"grey")]])
            .save(sandbox.resolve_path("FUEL/WORLD/USA1.DPC"));
        sandbox.write_file("FUEL/GameTsc/Weather.tsc", "calm");
        let config = GameConfig::new(&asobo::KIND, "FUEL")
            .with_root(RootRole::DIRECTORY.name, sandbox.resolve_path("FUEL"));
        sandbox.add_game(&config);
        Self { game: open_game(&config), sandbox }
    }

    pub fn get_path(&self, relative: &str) -> PathBuf {
        self.sandbox.resolve_path("FUEL").join(relative)
    }

    fn try_install(&mut self, download: PathBuf) -> Result<CommitReport> {
        let install = move |snapshot: &GameSnapshot, change: &mut ChangeBuilder| {
            snapshot
                .game
                .install_download(snapshot, &download, &pakstack::state::AlternativeSelection::Prompt, change)
                .map(drop)
        };
        self.game.commit_action(Action::from_intent(install), &Progress::default())
    }

    fn install_files(&mut self, name: &str, files: &[(&str, Vec<u8>)]) -> CommitReport {
        self.try_install(self.sandbox.write_zip(name, files)).unwrap()
    }

    pub fn install_bigfile(&mut self, name: &str, file: BigFileSpec) -> CommitReport {
        self.install_files(name, &[(VEH, file.to_bytes())])
    }

    fn set_enabled(&mut self, name: &str, enabled: bool) -> CommitReport {
        commit_intent(&mut self.game, SetEnabled::from_mod(&ModId::new(name), enabled))
    }

    pub fn load_objects(&self, relative: &str) -> BTreeMap<NameHash, ObjectContent> {
        load_strictly(&fs::read(self.get_path(relative)).unwrap())
    }

    fn read_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        read_file_tree(&self.sandbox.resolve_path("FUEL"))
    }

    fn list_findings(&mut self) -> Vec<Finding> {
        self.game.refresh(&Progress::default()).unwrap();
        pakstack::analysis::run_health_checks(&self.game.snapshot, CheckDepth::Quick, &Progress::default())
            .unwrap()
    }

    fn list_check_ids(&mut self) -> Vec<&'static str> {
        self.list_findings().iter().map(|finding| finding.check).collect()
    }

    fn list_mod_keys(&self, name: &str) -> Vec<String> {
        let layer = self.game.snapshot.content.get_layer(self.game.snapshot.find_layer(name).unwrap());
        layer.entries.iter().map(|entry| entry.get_key().to_string()).collect()
    }
}

fn build_fast_car() -> ObjectSpec {
    build_text("tune", &"fast ".repeat(3000))
}

fn build_night_object() -> ObjectSpec {
    build_blob("sky", &(0..9000u32).map(|index| ((index * index) >> 5) as u8).collect::<Vec<_>>())
}

#[test]
fn merge_applies_both_mods_when_objects_differ() {
    let mut fuel = FuelFixture::new();
    let (before, untouched) =
        (fuel.read_files(), fs::metadata(fuel.get_path("WORLD/USA1.DPC")).unwrap().modified().unwrap());
    fuel.install_bigfile("a.zip", build_stock_file().with_object(build_night_object()));
    let files = [
        (
            VEH,
            build_stock_file().with_object(build_fast_car()).with_object(build_text("new", "hi")).to_bytes(),
        ),
        ("gametsc/WEATHER.TSC", "storm".into()),
        ("gametsc/Extra/x.tsc", "x".into()),
    ];
    fuel.install_files("b.zip", &files);

    assert_eq!(fuel.list_mod_keys("a"), [format_key("sky")]);
    assert_eq!(
        fuel.load_objects(VEH),
        build_stock_file()
            .with_object(build_night_object())
            .with_object(build_fast_car())
            .with_object(build_text("new", "hi"))
            .list_contents()
    );
    assert_eq!(fs::read(fuel.get_path("GameTsc/Weather.tsc")).unwrap(), b"storm");
    assert_eq!(fuel.sandbox.list_file_names("FUEL/GameTsc"), ["Extra", "Weather.tsc"]);
    assert_eq!(fs::metadata(fuel.get_path("WORLD/USA1.DPC")).unwrap().modified().unwrap(), untouched);
    assert_eq!(fuel.list_check_ids(), [""; 0]);

    let modded = fuel.read_files();
    commit_action(&mut fuel.game, Action::Restore);
    assert!(fuel.read_files() == before);
    assert_eq!(fuel.sandbox.list_file_names("FUEL/GameTsc"), ["Weather.tsc"]);
    commit_action(&mut fuel.game, Action::Undo);
    assert!(fuel.read_files() == modded);
}

#[test]
fn merge_prefers_higher_mod_when_only_link_header_differs() {
    let mut fuel = FuelFixture::new();
    let sky = |link: &[u8]| build_object("sky", "Binary_Z", link, &[1; 3000]);
    fuel.install_bigfile("a.zip", build_stock_file().with_object(sky(b"AAAA")));
    fuel.install_bigfile("b.zip", build_stock_file().with_object(sky(b"BBBB")));
    let content = &fuel.game.snapshot.content;
    assert_eq!(content.get_key_status(content.find_key(format_key("sky")).unwrap()), KeyStatus::Conflict);
    assert_eq!(fuel.load_objects(VEH)[&hash_name("sky")].link_header, b"BBBB");
    fuel.set_enabled("b", false);
    assert_eq!(fuel.load_objects(VEH)[&hash_name("sky")].link_header, b"AAAA");
    fuel.set_enabled("a", false);
    assert!(fs::read(fuel.get_path(VEH)).unwrap() == build_stock_file().to_bytes());
}

#[test]
fn sync_rebuilds_nothing_when_winners_are_unchanged() {
    let mut fuel = FuelFixture::new();
    fuel.install_bigfile("a.zip", build_stock_file().with_object(build_text("tune", "a")));
    fuel.install_bigfile("b.zip", build_stock_file().with_object(build_fast_car()));
    assert_eq!(fuel.set_enabled("a", false).operations, [""; 0]);
}

#[test]
fn sync_adopts_game_update_as_original() {
    let mut fuel = FuelFixture::new();
    fuel.install_bigfile("a.zip", build_stock_file().with_object(build_night_object()));
    let update = build_stock_file().with_object(build_text("tune", "patched by the studio"));
    update.save(fuel.get_path(VEH));
    assert!(fuel.list_check_ids().contains(&"game-updated"));

    commit_action(&mut fuel.game, Action::Sync);
    assert_eq!(fuel.load_objects(VEH), update.clone().with_object(build_night_object()).list_contents());
    commit_action(&mut fuel.game, Action::Restore);
    assert!(fs::read(fuel.get_path(VEH)).unwrap() == update.to_bytes());
    assert!(
        fs::read(fuel.game.snapshot.store.find_retained_paths("superseded")[0].join(VEH)).unwrap()
            == build_stock_file().to_bytes()
    );
    assert!(fuel.list_check_ids().contains(&"game-updated"));
}

#[test]
fn sync_skips_mod_when_update_changes_version() {
    let mut fuel = FuelFixture::new();
    fuel.install_bigfile("a.zip", build_stock_file().with_object(build_night_object()));
    let update = BigFileSpec { version: "v1.381.68.09", ..build_stock_file() };
    update.save(fuel.get_path(VEH));
    commit_action(&mut fuel.game, Action::Sync);
    assert!(fs::read(fuel.get_path(VEH)).unwrap() == update.to_bytes());
    assert!(
        fuel.list_findings().iter().any(|finding| finding.message.contains("made for version v1.381.67.09"))
    );
}

#[test]
fn sync_ignores_verified_or_copied_game() {
    let mut fuel = FuelFixture::new();
    fuel.install_bigfile("a.zip", build_stock_file().with_object(build_night_object()));
    let merged = fs::read(fuel.get_path(VEH)).unwrap();
    fs::File::options()
        .write(true)
        .open(fuel.get_path(VEH))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    assert_eq!(fuel.list_check_ids(), [""; 0]);

    build_stock_file().save(fuel.get_path(VEH));
    fuel.set_enabled("a", false);
    fuel.set_enabled("a", true);
    assert!(fs::read(fuel.get_path(VEH)).unwrap() == merged);
    assert_eq!(fuel.list_check_ids(), [""; 0]);

    fs::remove_file(fuel.get_path(VEH)).unwrap();
    commit_action(&mut fuel.game, Action::Restore);
    assert!(fs::read(fuel.get_path(VEH)).unwrap() == build_stock_file().to_bytes());
}

#[test]
fn install_refuses_incompatible_mod_without_side_effects() {
    let mut fuel = FuelFixture::new();
    let before = fuel.read_files();
    let other = |version| BigFileSpec { version, ..build_stock_file() }.to_bytes();
    for (path, bytes, message) in [
        (VEH, other(WALL_E), "made for version v1.291.03.06 (WALL-E), but this game is v1.381.67.09 (FUEL)"),
        ("DATAS/NEW.DPC", other(RATATOUILLE), "v1.06.63.02"),
        (VEH, other("v2.128.92.19"), "A Plague Tale"),
        (VEH, build_stock_file().to_bytes()[..5000].into(), "damaged"),
        ("baseq3/pak9.pk3", Vec::new(), "another game"),
        ("OTHER.DPC", build_stock_file().to_bytes(), "do not match"),
    ] {
        let error =
            fuel.try_install(fuel.sandbox.write_zip("bad.zip", &[(path, bytes)])).unwrap_err().to_string();
        assert!(
            error.contains(message) && error.contains("bad.zip") && !error.contains(".pakstack"),
            "{error}"
        );
        assert!(fuel.read_files() == before && fuel.game.snapshot.game.layers().len() == 1);
    }
}

#[test]
fn install_accepts_any_packaging() {
    let modded = build_stock_file().with_object(build_fast_car());
    for path in [
        "My Mod v2/FUEL/DATAS/VEH.DPC",
        "datas\\veh.dpc",
        "VEH.DPC",
        "World/DATAS/VEH.DPC",
        "copy to DATAS/veh.DPC",
    ] {
        let mut fuel = FuelFixture::new();
        fuel.install_files(
            "a.zip",
            &[(path, modded.to_bytes()), ("Readme.txt", "hi".into()), ("__MACOSX/._VEH.DPC", vec![0])],
        );
        assert_eq!(fuel.load_objects(VEH), modded.list_contents(), "{path}");
        assert_eq!(fuel.read_files().len(), 3, "{path}");
    }
    for (download, file) in [("Folder mod", "Folder mod/DATAS/VEH.DPC"), ("veh.dpc", "veh.dpc")] {
        let mut fuel = FuelFixture::new();
        let file = modded.save(fuel.sandbox.resolve_path(file));
        fuel.try_install(fuel.sandbox.resolve_path(download)).unwrap();
        assert_eq!(find_winner_name(&fuel.game.snapshot, &format_key("tune")).as_deref(), Some(download));
        assert!(fs::read(file).unwrap() == modded.to_bytes());
    }
}

#[test]
fn install_keeps_directory_tree_of_fmtk_mod() {
    let mut fuel = FuelFixture::new();
    fuel.install_files(
        "lua.zip",
        &[
            ("Cool/mods/lua/cool/autorun.lua", "--".into()),
            ("Cool/mods/lua/cool/DATAS/VEH.DPC", build_stock_file().to_bytes()),
        ],
    );
    assert_eq!(fuel.sandbox.list_file_names("FUEL/mods/lua/cool"), ["DATAS", "autorun.lua"]);
    fuel.set_enabled("lua", false);
    assert_eq!(fuel.sandbox.list_file_names("FUEL"), ["DATAS", "GameTsc", "WORLD"]);
}

#[test]
fn install_requires_selection_among_alternatives() {
    let fuel = FuelFixture::new();
    let files = [
        ("Day/DATAS/VEH.DPC", build_stock_file().with_object(build_fast_car()).to_bytes()),
        ("Night/DATAS/VEH.DPC", build_stock_file().with_object(build_night_object()).to_bytes()),
    ];
    fuel.sandbox.write_zip("both.zip", &files);
    let error = fuel.sandbox.expect_failure(&["install", "both.zip"]);
    assert!(error.contains("Day") && error.contains("Night"), "{error}");
}

#[test]
fn install_updates_mod_at_same_position() {
    let mut fuel = FuelFixture::new();
    fuel.install_bigfile("a.zip", build_stock_file().with_object(build_text("tune", "a")));
    fuel.install_bigfile("b.zip", build_stock_file().with_object(build_fast_car()));
    assert_eq!(
        fuel.install_bigfile(
            "a.zip",
            build_stock_file().with_object(build_text("tune", "a2")).with_object(build_night_object())
        )
        .summaries,
        ["Updated a.zip"]
    );
    assert_eq!(
        fuel.load_objects(VEH),
        build_stock_file().with_object(build_fast_car()).with_object(build_night_object()).list_contents()
    );
}

#[test]
fn install_repairs_unsafe_packing_and_check_flags_it_in_game() {
    let mut fuel = FuelFixture::new();
    let mut bytes = build_stock_file().with_object(build_fast_car()).to_bytes();
    bytes[0x144..0x148].copy_from_slice(&encode_little_endian(&[2048]));
    assert!(fuel.install_files("a.zip", &[(VEH, bytes.clone())]).notes[0].contains("working buffer"));
    assert_eq!(fuel.load_objects(VEH), build_stock_file().with_object(build_fast_car()).list_contents());

    fs::write(fuel.get_path("DATAS/HAND.DPC"), bytes).unwrap();
    let finding = &fuel.list_findings()[0];
    assert_eq!((finding.check, finding.severity), ("unsafe-bigfile", Severity::Error));
}

#[test]
fn check_reports_shared_objects_missing_references_and_damage() {
    let mut fuel = FuelFixture::new();
    fuel.install_bigfile(
        "a.zip",
        build_stock_file()
            .with_object(build_text("shared", "snow"))
            .with_object(build_material("body", &["road", "absent"])),
    );
    fs::write(fuel.get_path("DATAS/CUT.DPC"), &build_stock_file().to_bytes()[..3000]).unwrap();
    assert_eq!(fuel.list_check_ids(), ["unreadable-bigfile", "missing-reference", "shared-object"]);
    assert!(fuel.list_findings()[1].message.contains(&hash_name("absent").to_string()));
}

#[test]
fn replace_converts_and_merges_object_body() {
    let mut fuel = FuelFixture::new();
    let picture = fuel.sandbox.write_file("mine.png", super::media::encode_png(16, 255));
    commit_intent(
        &mut fuel.game,
        ReplaceKeys(vec![
            (format_key("paint"), picture),
            (format_key("tune"), fuel.sandbox.write_file("t.txt", "mine")),
        ]),
    );
    let loaded = fuel.load_objects(VEH);
    assert_eq!(
        (&loaded[&hash_name("paint")].link_header[6..14], &loaded[&hash_name("tune")]),
        (&encode_little_endian(&[16, 16])[..], &build_text("", "mine").content)
    );
    assert_eq!(
        fuel.sandbox.run_command(&["cat", &format_key("paint")]).stdout,
        loaded[&hash_name("paint")].body
    );
    assert_eq!(fuel.sandbox.run_command(&["cat", &format_key("sky").to_lowercase()]).stdout, [1; 3000]);
}

#[test]
fn deploy_matches_resolution_after_random_actions() {
    let (mut fuel, mut rng) = (FuelFixture::new(), fastrand::Rng::with_seed(6));
    let before = fuel.read_files();
    for round in 0..24 {
        let (name, object) =
            (format!("m{}.zip", rng.usize(..4)), ["tune", "sky", "extra", "shared"][rng.usize(..4)]);
        match (rng.usize(..4), fuel.game.snapshot.find_layer(&name).is_ok()) {
            (0, true) => commit_action(&mut fuel.game, Action::Undo),
            (1 | 2, true) => fuel.set_enabled(&name, rng.bool()),
            _ => fuel.install_bigfile(
                &name,
                build_stock_file().with_object(build_blob(object, &vec![round; rng.usize(..6000)])),
            ),
        };
        let snapshot = &open_game(&fuel.game.config).snapshot;
        let shown = snapshot.content.iter_winners().filter_map(|(key, entry)| {
            let name = snapshot
                .content
                .get_key_text(key)
                .to_string()
                .strip_prefix("DATAS/VEH.DPC/")?
                .parse::<NameHash>()
                .unwrap();
            Some((name, snapshot.read_entry(entry, 1 << 20).unwrap()))
        });
        let loaded = fuel.load_objects(VEH).into_iter().map(|(name, content)| (name, content.body));
        assert!(shown.collect::<BTreeMap<_, _>>() == loaded.collect(), "round {round}");
    }
    commit_action(&mut fuel.game, Action::Restore);
    assert!(fuel.read_files() == before);
}

#[test]
fn detect_finds_game_below_publisher_and_from_data_directory() {
    let sandbox = Sandbox::new();
    let root = sandbox.resolve_path("Program Files (x86)/THQ/Disney-Pixar/Ratatouille");
    BigFileSpec { version: RATATOUILLE, ..build_stock_file() }.save(root.join("Datas/A.DPC"));
    let actual = (asobo::KIND.detect)(&Host::from_root(OperatingSystem::Windows, &sandbox.resolve_path("")));
    assert_eq!(actual, [GameConfig::new(&asobo::KIND, "Ratatouille").with_root("game", &root)]);
    assert_eq!((asobo::KIND.recognize)(&root.join("Datas"), &Host::new_empty()).as_ref(), actual.first());
    assert_eq!((asobo::KIND.recognize)(Path::new(&sandbox.resolve_path("")), &Host::new_empty()), None);
}

#[test]
fn detect_finds_steam_game_by_files_and_launches_only_fuel_by_id() {
    for (version, through_steam) in [(build_stock_file().version, true), (RATATOUILLE, false)] {
        let sandbox = Sandbox::new();
        let host = Host::from_root(OperatingSystem::Linux, &sandbox.resolve_path(""));
        let root = host.steam_directories[0].join("steamapps/common/Any name");
        BigFileSpec { version, ..build_stock_file() }.save(root.join(VEH));
        let [config] = &(asobo::KIND.detect)(&host)[..] else { panic!("{version} is not found once") };
        let launch = open_game(config).snapshot.game.build_launch_spec();
        assert_eq!(
            (launch.methods.contains(&LaunchMethod::Steam(12_800)), launch.working_directory),
            (through_steam, root)
        );
    }
}

#[test]
fn keys_use_letter_case_of_game() {
    let mut fuel = FuelFixture::new();
    let files = [
        ("datas/veh.dpc", build_stock_file().with_object(build_night_object()).to_bytes()),
        ("datas/new.txt", b"new".into()),
    ];
    fuel.install_files("a.zip", &files);
    let listed = fuel.sandbox.expect_success(&["list"]);
    assert!(listed.contains(VEH) && !listed.contains("veh.dpc"), "{listed}");
    assert!(fuel.get_path("DATAS/new.txt").is_file());
}

#[test]
fn sync_keeps_original_when_manifest_is_lost() {
    let losses: [fn(PathBuf) -> std::io::Result<()>; 2] = [fs::remove_file, |path| fs::write(path, "(oops")];
    for lose in losses {
        let mut fuel = FuelFixture::new();
        fuel.install_bigfile("a.zip", build_stock_file().with_object(build_night_object()));
        fuel.install_bigfile("b.zip", build_stock_file().with_object(build_fast_car()));
        let merged = fs::read(fuel.get_path(VEH)).unwrap();
        lose(fuel.get_path(".pakstack/written.ron")).unwrap();
        fuel.sandbox.expect_success(&["restore"]);
        assert!(fs::read(fuel.get_path(VEH)).unwrap() == build_stock_file().to_bytes());
        assert!(
            fs::read(fuel.game.snapshot.store.find_retained_paths("unproven")[0].join(VEH)).unwrap()
                == merged
        );
        assert!(fuel.sandbox.expect_success(&["check"]).starts_with("note: Pakstack's record"));
        fuel.sandbox.expect_success(&["undo"]);
        assert!(fs::read(fuel.get_path(VEH)).unwrap() == merged);
    }
}

#[test]
fn commands_keep_modded_files_when_originals_are_missing() {
    const SCRIPT: &str = "GameTsc/Weather.tsc";
    const ADDED: &str = "GameTsc/Added.tsc";
    for arguments in [&["sync"][..], &["disable", "a.zip"], &["remove", "a.zip"], &["restore"]] {
        let mut fuel = FuelFixture::new();
        let stock_files = fuel.read_files();
        let mod_files = [
            (VEH, build_stock_file().with_object(build_night_object()).to_bytes()),
            (SCRIPT, "storm".into()),
            (ADDED, "new".into()),
        ];
        fuel.install_files("a.zip", &mod_files);
        let merged = fs::read(fuel.get_path(VEH)).unwrap();
        fs::remove_dir_all(fuel.get_path(".pakstack/originals")).unwrap();

        let report = fuel.sandbox.run_json_command(arguments);
        assert!(report["notes"].to_string().contains("Verify the game's files"), "{arguments:?}: {report}");
        fuel.sandbox.expect_success(&["sync"]);
        assert!(fs::read(fuel.get_path(VEH)).unwrap() == merged, "{arguments:?}");
        assert_eq!(fs::read(fuel.get_path(SCRIPT)).unwrap(), b"storm", "{arguments:?}");
        let mut findings = fuel.list_findings();
        findings.retain(|finding| finding.check == "missing-original");
        assert_eq!(findings.len(), 2, "{arguments:?}");
        assert!(findings[0].message.contains("Verify the game's files"));

        // The store's verification rewrites both files.
        build_stock_file().save(fuel.get_path(VEH));
        fs::write(fuel.get_path(SCRIPT), "calm").unwrap();
        fuel.sandbox.expect_success(&["sync"]);
        assert_eq!(fuel.list_check_ids(), [""; 0], "{arguments:?}");
        assert_eq!(fs::read(fuel.get_path(VEH)).unwrap() == merged, arguments == ["sync"]);
        fuel.sandbox.expect_success(&["restore"]);
        assert!(fuel.read_files() == stock_files, "{arguments:?}");
    }
}

#[test]
fn install_keeps_modded_file_when_its_original_is_missing() {
    let mut fuel = FuelFixture::new();
    fuel.install_bigfile("a.zip", build_stock_file().with_object(build_night_object()));
    let merged = fs::read(fuel.get_path(VEH)).unwrap();
    fs::remove_dir_all(fuel.get_path(".pakstack/originals")).unwrap();
    fuel.install_files(
        "b.zip",
        &[
            (VEH, build_stock_file().with_object(build_fast_car()).to_bytes()),
            ("GameTsc/Weather.tsc", "storm".into()),
        ],
    );
    assert!(fs::read(fuel.get_path(VEH)).unwrap() == merged);

    build_stock_file().save(fuel.get_path(VEH));
    fuel.sandbox.expect_success(&["sync"]);
    assert_eq!(
        fuel.load_objects(VEH),
        build_stock_file().with_object(build_night_object()).with_object(build_fast_car()).list_contents()
    );
}
