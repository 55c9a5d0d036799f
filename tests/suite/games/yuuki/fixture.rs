//! Small packs, written to real directories and ZIPs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pakstack::games::yuuki;
use pakstack::games::yuuki::definition::{Definition, DefinitionBody};
use pakstack::games::yuuki::files::PackContainer;
use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::games::yuuki::pack::ContentPack;
use pakstack::intents::SetEnabled;
use pakstack::manager::{CommitReport, OpenGame};
use pakstack::model::{CheckDepth, Finding, GameConfig, GameSnapshot};
use pakstack::resolver::ModId;
use pakstack::{Progress, demo};

use crate::support::{Sandbox, commit_intent, open_game};

pub const CAVE: &str = "name=Cave;start=1,1;size=5,4;portals=1;items=1;entities=1\n\
                        #####\n#...#\n#...#\n#####\n3,1;door;1,1;Home\n2,1;1\n2,2;rat;1\n";

/// The files of a pack, with a manifest that names whichever of them have been added.
#[derive(Clone, Default)]
pub struct PackBuilder(pub Vec<(String, Vec<u8>)>);

impl PackBuilder {
    /// One definition of every kind, in a land called Home.
    pub fn new_base() -> Self {
        let mut change = Self::default()
            .with_media(DefinitionKind::Music, "THEME", "base theme")
            .with_media(DefinitionKind::Sound, "HIT", "base hit")
            .with_definitions(
                DefinitionKind::Action,
                "\"1\",\"BasicAttack\",\"3.0\"\n\"2\",\"Heal\",\"5.0:1.0\"\n",
            )
            .with_definitions(
                DefinitionKind::Entity,
                &(format_entity("__PLAYER", "1", 10) + &format_entity("Rat", "1", 5)),
            )
            .with_definitions(DefinitionKind::Portal, "\"door\",\"ART\"\n")
            .with_definitions(
                DefinitionKind::Tile,
                "\"#\",\"wall\",\"0\",\"ART\"\n\".\",\"floor\",\"1\",\"ART\"\n",
            )
            .with_definitions(
                DefinitionKind::Item,
                "\"1\",\"Tea\",\"4\",\"ART\",\"1\",\"1\",\"2\",\"1\",\"Warm\"\n",
            )
            .with_land("home.lnd", &CAVE.replace("name=Cave", "name=Home"));
        for facing in ["", "_N", "_NE", "_E", "_SE", "_S", "_SW", "_W", "_NW"] {
            change = change.with_media(DefinitionKind::Image, &format!("ART{facing}"), "base art");
        }
        change
    }

    /// Appends `text` to the file `name`.
    pub fn with_file(mut self, name: &str, text: impl AsRef<[u8]>) -> Self {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, bytes)) => bytes.extend(text.as_ref()),
            None => self.0.push((name.into(), text.as_ref().into())),
        }
        self
    }

    pub fn with_definitions(mut self, kind: DefinitionKind, lines: &str) -> Self {
        let file = format!("{}.def", kind.get_key_prefix());
        if self.0.iter().all(|(name, _)| *name != file) {
            self = self.with_file("content.def", format!("\"{}\",\"{file}\"\n", kind.get_file_setting()));
            if let Some(setting) = kind.get_directory_setting() {
                self =
                    self.with_file("content.def", format!("\"{setting}\",\"{}/\"\n", kind.get_key_prefix()));
            }
        }
        self.with_file(&file, lines)
    }

    pub fn with_media(self, kind: DefinitionKind, index: &str, content: &str) -> Self {
        self.with_definitions(kind, &format!("\"{index}\",\"{index}.bin\"\n"))
            .with_file(&format!("{}/{index}.bin", kind.get_key_prefix()), content)
    }

    pub fn with_land(self, file: &str, text: &str) -> Self {
        self.with_definitions(DefinitionKind::Land, &format!("\"{file}\"\n"))
            .with_file(&format!("lands/{file}"), text)
    }

    /// Saves every definition and land file again through `save`.
    pub fn with_encoding(mut self, save: impl Fn(&str) -> Vec<u8>) -> Self {
        for (_, bytes) in self.0.iter_mut().filter(|(name, _)| !name.ends_with(".bin")) {
            *bytes = save(std::str::from_utf8(bytes).unwrap());
        }
        self
    }

    pub fn with_file_names(self, rename: impl Fn(&str) -> String) -> Self {
        Self(self.0.into_iter().map(|(name, bytes)| (rename(&name), bytes)).collect())
    }

    /// Writes a ZIP if `path` ends in `.zip` or `.jar`, and otherwise a directory.
    pub fn write_pack(&self, path: &Path) {
        if path.extension().is_some_and(|extension| extension == "zip" || extension == "jar") {
            demo::write_zip(path, self.0.clone()).unwrap();
        } else {
            self.0.iter().for_each(|(name, bytes)| demo::write_file(&path.join(name), bytes).unwrap());
        }
    }
}

/// A game in `game/` whose JAR holds [`PackBuilder::new_base`].
pub struct YuukiFixture {
    pub sandbox: Sandbox,
    pub config: GameConfig,
}

impl YuukiFixture {
    /// Creates a game with these packs in `mods/`.
    pub fn new(mods: &[(&str, PackBuilder)]) -> Self {
        let sandbox = Sandbox::new();
        PackBuilder::new_base()
            .with_file_names(|name| format!("yuuki/resource/{name}"))
            .write_pack(&sandbox.resolve_path("game/yuuki.jar"));
        mods.iter()
            .for_each(|(name, change)| change.write_pack(&sandbox.resolve_path("game/mods").join(name)));
        let config = GameConfig::new(&yuuki::KIND, "Yuuki").with_root("game", sandbox.resolve_path("game"));
        sandbox.add_game(&config);
        Self { sandbox, config }
    }

    pub fn open_game(&self) -> OpenGame {
        open_game(&self.config)
    }

    pub fn get_output_directory(&self) -> PathBuf {
        self.sandbox.resolve_path("game/mods/__BUILT-IN")
    }

    pub fn list_findings(&self) -> Vec<Finding> {
        pakstack::analysis::run_health_checks(
            &self.open_game().snapshot,
            CheckDepth::Deep,
            &Progress::default(),
        )
        .unwrap()
    }

    /// Returns the ids of the checks that report a finding.
    pub fn list_check_ids(&self) -> Vec<&'static str> {
        self.list_findings().iter().map(|finding| finding.check).collect()
    }
}

pub fn set_enabled(game: &mut OpenGame, name: &str, enabled: bool) -> CommitReport {
    commit_intent(game, SetEnabled::from_mod(&ModId::new(name), enabled))
}

/// Returns the content of every winner.
pub fn read_winners(snapshot: &GameSnapshot) -> BTreeMap<String, Vec<u8>> {
    let read = |(key, entry)| {
        (snapshot.content.get_key_text(key).to_string(), snapshot.read_entry(entry, u64::MAX).unwrap())
    };
    snapshot.content.iter_winners().map(read).collect()
}

/// The content of a flattened pack, which must be clean.
pub fn read_flattened_pack(directory: &Path) -> BTreeMap<String, Vec<u8>> {
    let pack = ContentPack::read(directory).unwrap();
    assert_eq!((pack.problems, pack.load_failure), (vec![], None));
    pack.definitions
        .iter()
        .map(|definition| (definition.key.clone(), read_definition_content(directory, definition)))
        .collect()
}

pub fn format_entity(name: &str, actions: &str, hp: i32) -> String {
    format!("\"{name}\",\"x\",\"{actions}\",\"{hp}\",{}\"ART\"\n", "\"1\",".repeat(16))
}

/// Returns the content of a definition, independent of its file name.
pub fn read_definition_content(pack: &Path, definition: &Definition) -> Vec<u8> {
    let DefinitionBody::Media { file, .. } = &definition.body else {
        return definition.format_text().unwrap().into();
    };
    let mut bytes = Vec::new();
    PackContainer::open(pack).unwrap().open_file(file).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}
