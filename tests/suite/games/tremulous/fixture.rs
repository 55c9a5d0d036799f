//! A builder for test installations.

use std::env::consts::DLL_EXTENSION;

use pakstack::demo::tremulous::force_crc;
use pakstack::games::{quake3, tremulous};
use pakstack::model::{GameConfig, GameKind, GameSnapshot};
use serde_json::Value;

use crate::support::{Sandbox, open_game};

/// The path that copies compete for, unless a test says otherwise.
pub const KEY: &str = "a.tga";

pub const VMS_1_1: i32 = -1_286_840_555;
pub const VMS_GPP: i32 = -1_154_612_609;
pub const VMS_1_3: i32 = -15_297_494;
pub const ATCS: i32 = -2_177_599;

pub fn load_checksum_vectors() -> Vec<Value> {
    let file: Value =
        serde_json::from_str(include_str!("../../../cases/tremulous/checksum-vectors.json")).unwrap();
    file["vectors"].as_array().unwrap().clone()
}

pub fn get_vector_crcs(vector: &Value) -> Option<Vec<u32>> {
    serde_json::from_value(vector["crc32s"].clone()).ok()
}

/// Writes a zip with a recorded checksum. It has these names, and as many more as that takes.
pub fn write_pak_with_checksum(sandbox: &Sandbox, location: &str, checksum: i32, names: &[&str]) {
    let crcs = get_vector_crcs(
        load_checksum_vectors().iter().find(|vector| vector["checksum"] == checksum).unwrap(),
    )
    .unwrap();
    let names = names.iter().map(|name| name.to_string()).chain((0..).map(|n| format!("filler/{n}")));
    let entries: Vec<_> =
        names.zip(crcs).map(|(name, crc)| (name, force_crc(location.into(), crc))).collect();
    sandbox
        .write_zip(location, &entries.iter().map(|(name, bytes)| (name.as_str(), bytes)).collect::<Vec<_>>());
}

pub fn format_library_name(stem: &str) -> String {
    format!("{stem}.{DLL_EXTENSION}")
}

pub struct TremulousFixture {
    pub sandbox: Sandbox,
    pub config: GameConfig,
}

impl TremulousFixture {
    /// `rules` may also be `quake3`. Each location gets a copy of [`KEY`].
    pub fn new(rules: &str, locations: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        let with_roots = |kind: &GameKind| {
            let config = GameConfig::new(kind, "test");
            config
                .with_root("home", sandbox.resolve_path("home"))
                .with_root("base", sandbox.resolve_path("base"))
        };
        let config = match rules {
            "quake3" => with_roots(&quake3::KIND),
            _ => with_roots(&tremulous::KIND).with_setting("rules", rules),
        };
        std::fs::create_dir(sandbox.resolve_path("base")).unwrap();
        locations
            .iter()
            .fold(Self { sandbox, config }, |install, location| install.with_pak(location, &[KEY]))
    }

    /// Adds a zip if `location` ends in `.pk3`, and otherwise a directory.
    pub fn with_pak(self, location: &str, keys: &[&str]) -> Self {
        if location.ends_with(".pk3") {
            self.sandbox.write_zip(location, &keys.iter().map(|&key| (key, location)).collect::<Vec<_>>());
        } else {
            keys.iter().for_each(|key| drop(self.sandbox.write_file(format!("{location}/{key}"), location)));
        }
        self
    }

    /// Default content that provides [`KEY`] and two qvms.
    pub fn with_default(self, location: &str, checksum: i32) -> Self {
        write_pak_with_checksum(&self.sandbox, location, checksum, &[KEY, "vm/cgame.qvm", "vm/ui.qvm"]);
        self
    }

    pub fn with_setting(self, key: &str, value: &str) -> Self {
        Self { config: self.config.with_setting(key, value), ..self }
    }

    /// Joins a server that lists these pk3s.
    pub fn with_server(self, purity: &str, locations: &[&str]) -> Self {
        let list: Vec<String> = locations.iter().map(|location| self.compute_checksum(location)).collect();
        self.with_setting("pure", purity).with_setting("pure_list", &list.join(" "))
    }

    pub fn compute_checksum(&self, location: &str) -> String {
        let snapshot = self.scan_snapshot();
        snapshot.content.get_layer(snapshot.find_layer(location).unwrap()).note.clone().unwrap()
    }

    pub fn scan_snapshot(&self) -> GameSnapshot {
        open_game(&self.config).snapshot
    }

    /// Each copy from the winner down. A usable one is followed by the rule that puts it over the next,
    /// and an unusable one by `!` and the rule that bars it.
    pub fn describe_key_stack(&self, key: &str) -> Vec<String> {
        let snapshot = self.scan_snapshot();
        let stack = snapshot.game.lookup_key(&snapshot.content, key.as_bytes());
        let describe = |index: usize| {
            let id = &snapshot.get_entry_layer(stack[index].entry).id;
            match stack.get(index + 1).filter(|next| next.is_usable()) {
                Some(next) => {
                    format!("{id} {}", snapshot.explain_winner(stack[index].entry, next.entry).rule)
                }
                None if stack[index].is_usable() => id.to_string(),
                None => format!(
                    "{id} !{}",
                    snapshot.explain_candidate(&stack, index).map_or("off", |reason| reason.rule)
                ),
            }
        };
        (0..stack.len()).map(describe).collect()
    }

    pub fn describe_stack(&self) -> Vec<String> {
        self.describe_key_stack(KEY)
    }

    /// Returns the ids of the checks that report a finding.
    pub fn list_check_ids(&self) -> Vec<&'static str> {
        let findings = pakstack::analysis::run_health_checks(
            &self.scan_snapshot(),
            pakstack::model::CheckDepth::Quick,
            &Default::default(),
        );
        findings.unwrap().iter().map(|finding| finding.check).collect()
    }
}
