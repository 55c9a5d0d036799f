//! Installing packs: irregular file names, batches, and the limit on parsed text.

use bstr::ByteSlice;
use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::games::yuuki::pack::ContentPack;
use pakstack::intents::InstallMods;
use pakstack::resolver::ModId;
use pakstack::state::DownloadRecords;

use super::fixture::{CAVE, PackBuilder, YuukiFixture};
use crate::support::{Sandbox, build_zip, commit_intent};

#[test]
fn read_finds_image_when_zip_name_is_decomposed_or_cp437() {
    let pack = PackBuilder::default().with_definitions(DefinitionKind::Image, "\"CAFE\",\"Café.png\"\n");
    for name in ["Cafe\u{301}".as_bytes(), b"Caf\x82"] {
        let placeholder = "~".repeat(name.len());
        let pack = pack.clone().with_file(&format!("images/{placeholder}.png"), "picture");
        let entries: Vec<_> = pack.0.iter().map(|(name, bytes)| (name.as_str(), bytes)).collect();
        let sandbox = Sandbox::new();
        let path = sandbox.write_file("a.zip", build_zip(&entries).replace(&placeholder, name));
        assert_eq!(ContentPack::read(&path).unwrap().definitions.len(), 1);
    }
}

#[test]
fn read_reports_limit_when_pack_lists_large_land_repeatedly() {
    let land = format!("{}{CAVE}", " ".repeat(12 << 20));
    let pack = PackBuilder::default().with_land("a.lnd", &land);
    let pack = pack.with_definitions(DefinitionKind::Land, &"\"a.lnd\"\n".repeat(2000));
    let sandbox = Sandbox::new();
    pack.write_pack(&sandbox.resolve_path("a"));
    let problems = format!("{:?}", ContentPack::read(&sandbox.resolve_path("a")).unwrap().problems);
    assert!(problems.contains("lists over 32 MB of text"));
}

#[test]
fn install_deploys_once_and_keeps_readme_when_given_batch() {
    let fixture = YuukiFixture::new(&[]);
    let paths = ["a", "b", "c", "d"].map(|name| {
        let path = fixture.sandbox.resolve_path(format!("{name}.zip"));
        PackBuilder::default()
            .with_media(DefinitionKind::Music, "THEME", name)
            .with_file("README.txt", name)
            .write_pack(&path);
        path
    });
    let mut game = fixture.open_game();
    let report = commit_intent(&mut game, InstallMods::new(paths));
    assert_eq!(report.summaries, ["Installed 4 mods"]);
    let mut operations = report.operations.clone();
    operations.sort();
    operations.dedup();
    assert_eq!(operations.len(), report.operations.len(), "{:#?}", report.operations);
    assert_eq!(game.snapshot.content.iter_layers().next().unwrap().1.name, "d.zip");
    let records = DownloadRecords::load(&game.snapshot.store);
    let readme = records.find_record(&ModId::new("mods/c.zip")).unwrap().readme.as_ref().unwrap();
    assert_eq!(std::fs::read(readme).unwrap(), b"c");
}
