//! Passes arbitrary bytes to the parsers that `PARSER` selects. A panic, timeout or oversized allocation fails.
#![no_main]

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pakstack::Progress;
use pakstack::analysis::run_health_checks;
use pakstack::cache::Cache;
use pakstack::demo::{make_file, write_file, write_zip};
use pakstack::formats::bigfile::{BigFile, LoadDepth, NameList, RewritePlan, lz};
use pakstack::formats::download::Download;
use pakstack::formats::media::Media;
use pakstack::formats::{audio, bsp, shader, unity};
use pakstack::games::{openspades, quake3, yuuki};
use pakstack::intents::InstallMods;
use pakstack::manager::{Action, OpenGame};
use pakstack::model::{CheckDepth, GameConfig};

static PARSER: LazyLock<String> = LazyLock::new(|| {
    // libFuzzer's panic hook would also abort on the decoder panics that Pakstack catches and reports.
    std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
    std::env::var("PARSER").unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match PARSER.as_str() {
    "unity" => fuzz_unity(bytes),
    "media" => fuzz_media(bytes),
    "bigfile" => fuzz_bigfile(bytes),
    "quake" => fuzz_quake(bytes),
    "pak" => fuzz_pak(bytes),
    "download" => fuzz_download(bytes),
    "yuuki" => fuzz_yuuki(bytes),
    other => panic!("unknown value of PARSER: {other}"),
});

/// Writes `bytes` to `path`, relative to the empty working directory that `fuzz/run` creates.
fn write_input(path: &str, bytes: &[u8]) -> PathBuf {
    write_file(Path::new(path), bytes).unwrap();
    path.into()
}

fn fuzz_unity(bytes: &[u8]) {
    if let Ok(mut file) = unity::AssetsFile::open(Cursor::new(bytes), Path::new("a")) {
        drop(file.list_streamed_ogg_clips());
    }
}

fn fuzz_media(bytes: &[u8]) {
    drop(audio::ogg::split_streams(bytes));
    drop(Media::decode("a", &bytes.into()));
}

fn fuzz_bigfile(bytes: &[u8]) {
    drop(lz::decompress_stream(bytes));
    drop(NameList::parse(bytes));
    let path = write_input("a.bigfile", bytes);
    let progress = Progress::default();
    let Ok(file) = BigFile::load(&path, LoadDepth::Full, &progress) else { return };
    let mut reader = file.open_reader().unwrap();
    for object in file.iter_unique_objects() {
        if let Ok(content) = reader.read_content(object) {
            drop(content.into_preview_bytes(file.get_version()));
        }
    }
    if let Ok(plan) = RewritePlan::from_edits(&file, &[]) {
        drop(plan.write_file(&mut std::io::sink(), &path, &progress));
    }
}

fn fuzz_quake(bytes: &[u8]) {
    for definition in shader::ShaderFile::parse(bytes).definitions {
        drop(definition.list_images());
    }
    drop(bsp::BspMap::parse(bytes));
    drop(bsp::list_model_shaders(bytes));
}

/// Scans the game of `config` and runs every health check, which reads all files that the game would read.
fn check_game(config: GameConfig) {
    if let Ok(game) = OpenGame::open(config, Cache::default(), &Progress::default()) {
        drop(run_health_checks(&game.snapshot, CheckDepth::Deep, &Progress::default()));
    }
}

/// Uses `bytes` as a pak, as a script and as the game's log.
fn fuzz_pak(bytes: &[u8]) {
    for path in ["user/a.pak", "user/Scripts/Main.as", "user/SystemMessages.log"] {
        write_input(path, bytes);
    }
    check_game(GameConfig::new(&openspades::KIND, "a").with_root("user", "user"));
}

/// Unpacks `bytes` as a download, and simulates its installation. Nothing may be written outside `output`.
fn fuzz_download(bytes: &[u8]) {
    let path = write_input("download/a.bin", bytes);
    let progress = Progress::default();
    let Ok(download) = Download::open(&path) else { return };
    drop(download.unpack_all(Path::new("download/output"), &progress));
    drop(std::fs::remove_dir_all("download/output"));
    assert_eq!(Path::new("download").read_dir().unwrap().count(), 1);

    write_zip(Path::new("game/baseq3/pak0.pk3"), [make_file("gfx/a.tga", &b"a"[..])]).unwrap();
    let config = GameConfig::new(&quake3::KIND, "a").with_root("base", std::path::absolute("game").unwrap());
    let mut game = OpenGame::open(config, Cache::default(), &progress).unwrap();
    drop(game.simulate_action(&Action::from_intent(InstallMods::new([path])), &progress));
}

/// Splits `bytes` at each NUL into the files of a content pack.
fn fuzz_yuuki(bytes: &[u8]) {
    const FILE_NAMES: [&str; 10] = [
        "content.def",
        "img.def",
        "act.def",
        "ent.def",
        "por.def",
        "til.def",
        "itm.def",
        "wor.def",
        "land/home.lnd",
        "land/cave.lnd",
    ];
    let contents = bytes.split(|&byte| byte == 0).chain(std::iter::repeat(&[][..]));
    let files = FILE_NAMES
        .iter()
        .zip(contents)
        .map(|(name, content)| make_file(format!("yuuki/resource/{name}"), content));
    write_zip(Path::new("game/yuuki.jar"), files).unwrap();
    check_game(GameConfig::new(&yuuki::KIND, "a").with_root("game", "game"));
}
