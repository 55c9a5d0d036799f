//! Packs as people type and zip them.

use std::collections::BTreeMap;

use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::games::yuuki::land::{self, Land};
use pakstack::games::yuuki::pack::{self, ContentPack};
use pakstack::games::yuuki::problem::{FailureMode, ProblemCollector};
use pakstack::games::yuuki::start::find_starting_land;

use super::fixture::{CAVE, PackBuilder, format_entity, read_definition_content};

struct ParsedPack {
    content: BTreeMap<String, String>,
    /// Each as "FILE line N: cause".
    problems: Vec<String>,
    failure_mode: Option<FailureMode>,
}

fn parse_pack_as(name: &str, change: &PackBuilder) -> ParsedPack {
    let directory = tempfile::tempdir().unwrap();
    change.write_pack(&directory.path().join(name));
    let pack = ContentPack::read(&directory.path().join(name)).unwrap();
    ParsedPack {
        content: pack
            .definitions
            .iter()
            .map(|d| {
                (
                    d.key.clone(),
                    String::from_utf8(read_definition_content(&directory.path().join(name), d)).unwrap(),
                )
            })
            .collect(),
        problems: pack
            .problems
            .iter()
            .map(|problem| format!("{}: {}", problem.location, problem.cause))
            .collect(),
        failure_mode: pack.load_failure.map(|broken| broken.failure_mode),
    }
}

fn parse_pack(change: PackBuilder) -> ParsedPack {
    parse_pack_as("pack", &change)
}

fn parse_land(text: &str) -> ParsedPack {
    parse_pack(PackBuilder::default().with_land("a.lnd", text))
}

impl ParsedPack {
    fn list_keys(&self) -> Vec<&str> {
        self.content.keys().map(String::as_str).collect()
    }

    #[track_caller]
    fn assert_problems(&self, starts: &[&str]) {
        let matches = self.problems.iter().zip(starts).all(|(problem, start)| problem.starts_with(start));
        assert!(matches && self.problems.len() == starts.len(), "{:#?}", self.problems);
    }
}

#[test]
fn keys_follow_game_rule_for_each_kind() {
    let pack = parse_pack(
        PackBuilder::default()
            .with_media(DefinitionKind::Image, "Floor", "x")
            .with_definitions(DefinitionKind::Action, "\"+07\",\"Flee\",\"\"\n")
            .with_definitions(DefinitionKind::Entity, &format_entity("Big BAT", "7", 1))
            .with_definitions(DefinitionKind::Portal, "\"gate\",\"first\"\n\"GATE\",\"second\",\"surplus\"\n")
            .with_definitions(DefinitionKind::Tile, "\"Water\",\"w\",\"0\",\"I\"\n\"w\",\"w\",\"0\",\"I\"\n")
            .with_definitions(
                DefinitionKind::Item,
                "\"9000000000\",\"Rock\",\"1\",\"I\",\"Yes\",\"2\",\"0\",\"0\"\n",
            )
            .with_land("a.lnd", CAVE),
    );
    let keys =
        "actions/7,entities/big bat,images/Floor,items/9000000000,lands/Cave,portals/gate,tiles/W,tiles/w";
    assert_eq!(pack.list_keys().join(","), keys);
    assert_eq!(pack.content["portals/gate"], "\"GATE\",\"second\"\n");
    assert_eq!(
        pack.content["items/9000000000"],
        "\"9000000000\",\"Rock\",\"1\",\"I\",\"1\",\"0\",\"0\",\"0\",\"\"\n"
    );
    pack.assert_problems(&[]);
}

#[test]
fn parse_gives_same_content_for_any_encoding_and_predicts_failure() {
    type EncodeText = fn(&str) -> Vec<u8>;
    let commented = |text: &str| if text.starts_with('"') { format!("# mine\n{text}") } else { text.into() };
    let saves: [(&str, EncodeText, Option<FailureMode>); 9] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into(), None),
        ("no last line end", |text| text.trim_end().into(), None),
        ("trailing spaces", |text| text.replace('\n', "  \n").into(), None),
        ("byte-order mark", |text| format!("\u{feff}{text}").into(), Some(FailureMode::HangsAtStartup)),
        ("blank last line", |text| format!("{text}\n").into(), Some(FailureMode::HangsAtStartup)),
        ("blank first line", |text| format!("\r\n{text}").into(), Some(FailureMode::HangsAtStartup)),
        ("double spaced", |text| text.replace('\n', "\n\n").into(), Some(FailureMode::HangsAtStartup)),
        (
            "indented comment",
            |text| text.replace("# mine", "  # mine").into(),
            Some(FailureMode::HangsAtStartup),
        ),
        (
            "UTF-16",
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(FailureMode::HangsAtStartup),
        ),
    ];
    let clean = parse_pack(PackBuilder::new_base());
    assert_eq!((clean.content.len(), clean.failure_mode), (20, None));
    for (name, save, reaction) in saves {
        let pack = parse_pack(PackBuilder::new_base().with_encoding(|text| save(&commented(text))));
        assert_eq!(pack.content, clean.content, "{name}");
        assert_eq!((pack.problems, pack.failure_mode), (vec![], reaction), "{name}");
    }
}

#[test]
fn parse_gives_same_content_for_any_wrapper_or_name() {
    type RenameFile = fn(&str) -> String;
    let renames: [(&str, RenameFile); 7] = [
        ("plain.zip", |name| name.into()),
        ("wrapped.zip", |name| format!("My Pack v2/pack/{name}")),
        ("wrapped", |name| format!("inner/{name}")),
        ("backslashes.zip", |name| name.replace('/', "\\")),
        ("slashes.zip", |name| if name.contains('/') { format!("/{name}") } else { name.into() }),
        ("capitals", str::to_uppercase),
        ("notepad", |name| name.replace(".def", ".def.txt")),
    ];
    let clean = parse_pack(PackBuilder::new_base());
    for (name, rename) in renames {
        let pack = parse_pack_as(
            name,
            &PackBuilder::new_base().with_file_names(rename).with_file("__MACOSX/._content.def", "junk"),
        );
        assert_eq!(pack.content, clean.content, "{name}");
        pack.assert_problems(&[]);
        assert_eq!(pack.failure_mode == Some(FailureMode::ShowsError), {
            name.starts_with("wrapped")
                || name == "notepad"
                || (name == "capitals" && cfg!(target_os = "linux"))
        });
    }
}

#[test]
fn parse_skips_only_invalid_line() {
    let lines = format_entity("Bat", "3", 1).replacen("\"1\"", "\"many\"", 1)
        + &format_entity("Owl", "", 1)
        + &format_entity("Elk", "3", 1);
    let pack = parse_pack(
        PackBuilder::default()
            .with_definitions(DefinitionKind::Action, "# ids\n\"x\",\"Flee\",\"\"\n\"2\",\"Flee\"\n3,Flee,\n")
            .with_definitions(DefinitionKind::Entity, &lines),
    );
    assert_eq!(pack.list_keys(), ["entities/elk"]);
    pack.assert_problems(&[
        "actions.def line 4: the first field is empty or has no straight",
        "actions.def line 2: id is \"x\", not a whole number",
        "actions.def line 3: field 3 (arguments) is missing",
        "entities.def line 1: hp is \"many\"",
        "entities.def line 2: actions is \"\"",
    ]);
    assert_eq!(pack.failure_mode, Some(FailureMode::StopsLoading));
}

#[test]
fn parse_drops_and_reports_text_that_game_ignores() {
    let pack = parse_pack(
        PackBuilder::default()
            .with_definitions(
                DefinitionKind::Portal,
                "\"b\",\"x,y\"\n\"c\",bare\n\"d\",\"say \"\"hi\"\"\"\n  #\"g\",\"I\"\n",
            )
            .with_definitions(DefinitionKind::Tile, "\"w\",\"w\",\"true\",\"I\"\n")
            .with_file("tiles.def", b"\"e\",\"caf\xe9\",\"1\",\"I\"\n"),
    );
    let portals = ["b", "c", "d", "g"]
        .map(|name| pack.content[&DefinitionKind::Portal.format_key(name)].as_str())
        .concat();
    assert_eq!(portals, "\"b\",\"x\"\n\"c\",\"\"\n\"d\",\"say \"\n\"g\",\"I\"\n");
    pack.assert_problems(&[
        "portals.def line 1: the game cuts",
        "portals.def line 2: bare has no quotes",
        "portals.def line 3: the game reads only the first",
        "portals.def line 4: an indented #",
        "tiles.def line 2: this is not UTF-8",
        "tiles.def line 1: only \"1\" is walkable",
    ]);
    assert_eq!(pack.failure_mode, None);
}

#[test]
fn parse_reports_line_of_manifest_error() {
    let cases = [
        ("\"A\"\n", "a setting needs two fields", Some(FailureMode::HangsAtStartup)),
        ("TILE_DEFS_FILE,t.def\n", "the first field is empty", None),
        ("\"tile_defs_file\",\"t.def\"\n", "the game ignores \"tile_defs_file\"", None),
        ("\"TILE_DEFS_FILE\",\"no.def\"\n", "no.def is not in the pack", Some(FailureMode::StopsLoading)),
        ("\"IMAGE_DIR\",\"art\"\n", "IMAGE_DIR does nothing without IMAGE_DEFS_FILE", None),
        ("\"IMAGE_DEFS_FILE\",\"t.def\"\n", "IMAGE_DEFS_FILE does nothing without IMAGE_DIR", None),
        ("\"LAND_DIR\",\"art\"\n", "LAND_DIR does nothing without WORLD_DEFS_FILE", None),
    ];
    for (manifest, cause, reaction) in cases {
        let pack = parse_pack(
            PackBuilder::default()
                .with_file("content.def", manifest)
                .with_file("t.def", "\"~\",\"a\",\"0\",\"I\""),
        );
        pack.assert_problems(&[&format!("content.def line 1: {cause}")]);
        assert_eq!((pack.content.len(), pack.failure_mode), (0, reaction), "{manifest}");
    }
}

#[test]
fn parse_yields_no_entries_for_missing_file() {
    let pack = parse_pack(
        PackBuilder::default()
            .with_definitions(DefinitionKind::Image, "\"A\",\"a.png\"\n")
            .with_definitions(DefinitionKind::Land, "\"a.lnd\"\n"),
    );
    assert!(pack.content.is_empty());
    pack.assert_problems(&[
        "images.def line 1: images/a.png is not in",
        "lands.def line 1: lands/a.lnd is not in",
    ]);
}

#[test]
fn parse_refuses_path_outside_pack() {
    let directory = tempfile::tempdir().unwrap();
    let index = "\"A\",\"../../secret\"\n\"B\",\"..\\..\\secret\"\n\"C\",\"C:\\secret\"\n\"D\",\"../inside\"\n\"E\",\"link\"\n";
    PackBuilder::default()
        .with_definitions(DefinitionKind::Image, index)
        .with_file("inside", "fine")
        .with_file("images/x", "")
        .write_pack(&directory.path().join("pack"));
    std::fs::write(directory.path().join("secret"), "private").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../secret", directory.path().join("pack/images/link")).unwrap();

    let pack = ContentPack::read(&directory.path().join("pack")).unwrap();
    assert_eq!(pack.definitions.iter().map(|definition| &definition.key).collect::<Vec<_>>(), ["images/D"]);
    assert_eq!(pack.problems.len(), 4);
    assert!(pack.problems[..3].iter().all(|problem| problem.cause.contains("leads out of the pack")));
}

#[test]
fn render_reproduces_valid_land() {
    assert_eq!(parse_land(CAVE).content["lands/Cave"], CAVE);
}

#[test]
fn parse_ignores_line_after_last_section() {
    for (line, problems) in [("\n", &[][..]), ("3,2;rat;1\n", &["lands/a.lnd line 9: the header's portals="])]
    {
        let pack = parse_land(&format!("{CAVE}{line}"));
        assert_eq!(pack.content["lands/Cave"], CAVE);
        pack.assert_problems(problems);
        assert_eq!(pack.failure_mode, Some(FailureMode::HangsIfEnabled));
    }
}

#[test]
fn parse_pads_rows_and_defaults_counts_to_zero() {
    let pack = parse_land("SIZE=3,4;Name=Cave\n#####\n\n#.\n");
    assert_eq!(
        pack.content["lands/Cave"],
        "name=Cave;size=3,4;portals=0;items=0;entities=0\n###\n \n#.\n \n"
    );
    pack.assert_problems(&[]);
}

#[test]
fn parse_skips_invalid_placement() {
    for (line, cause) in [
        ("9,9;rat;1", "9,9 is outside"),
        ("2,2;rat;0", "an entity's level"),
        ("2,2;rat", "the header counts"),
    ] {
        let pack = parse_land(&CAVE.replace("2,2;rat;1", line));
        assert_eq!(
            pack.content["lands/Cave"],
            CAVE.replace("2,2;rat;1\n", "").replace("entities=1", "entities=0")
        );
        pack.assert_problems(&[&format!("lands/a.lnd line 8: {cause}")]);
    }
}

#[test]
fn parse_skips_land_without_valid_header() {
    for header in ["", "size=1,1", "name=A", "name=A;size=99999,99999", "name=A;size=1,1;items=-1"] {
        let pack = parse_land(header);
        assert!(pack.content.is_empty());
        pack.assert_problems(&["lands/a.lnd line 1: "]);
    }
}

#[test]
fn starting_land_follows_java_hash_order() {
    assert_eq!(find_starting_land(&["Myr'kah", "Cave"]), Some("Cave"));
    assert_eq!(find_starting_land(&["Arena", "Myr'kah"]), Some("Myr'kah"));
    // These two have the same hash.
    assert_eq!(find_starting_land(&["BB", "Aa"]), Some("BB"));
    // "P" is in the first of 16 buckets, but in the middle of the 32 that a thirteenth land brings.
    let names = ["A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "P", "L"];
    assert_eq!((find_starting_land(&names[..12]), find_starting_land(&names)), (Some("P"), Some("A")));
}

#[test]
fn render_gives_valid_text_for_mutated_file() {
    const PIECES: [&str; 16] = [
        "\"",
        ",",
        ";",
        "=",
        ":",
        "\n",
        "\r",
        " ",
        "#",
        "-",
        "0",
        "99999999999",
        "\u{feff}",
        "é",
        "😀",
        "\0",
    ];
    let files = PackBuilder::new_base().0;
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let kind = DefinitionKind::ALL[random.usize(3..DefinitionKind::ALL.len())];
        let name = if kind == DefinitionKind::Land {
            "lands/home.lnd".into()
        } else {
            format!("{}.def", kind.get_key_prefix())
        };
        let mut bytes = files.iter().find(|(file, _)| *file == name).unwrap().1.clone();
        for _ in 0..random.usize(1..5) {
            let index = random.usize(..bytes.len());
            bytes.splice(index..index + random.usize(..2), PIECES[random.usize(..PIECES.len())].bytes());
        }
        let (typed, mut first, mut second) = (String::from_utf8_lossy(&bytes), Vec::new(), Vec::new());
        let (mut ignored, mut again) =
            (ProblemCollector::new("", &mut first), ProblemCollector::new("", &mut second));
        if kind != DefinitionKind::Land {
            for (_, record) in pack::parse_records(kind, &bytes, &mut ignored) {
                assert_eq!(
                    pack::parse_records(kind, record.format_line().as_bytes(), &mut again),
                    [(1, record)],
                    "{typed:?}"
                );
            }
        } else if let Some(text) = Land::parse(&bytes, &mut ignored).map(|land| land.format_file()) {
            assert_eq!(Land::parse(text.as_bytes(), &mut again).unwrap().format_file(), text, "{typed:?}");
            assert_eq!(land::find_trailing_line(text.as_bytes()), None, "{typed:?}");
        }
        assert!(second.iter().all(|problem| !problem.is_skipped), "{typed:?}: {second:?}");
    }
}
