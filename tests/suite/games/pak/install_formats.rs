//! Downloads that are tar archives, single files or unusual archives.

use std::io::Write;

use super::install_layouts::list_home_paths;
use crate::support::archives::{
    ArchiveFiles, build_7z, build_deflate_zip, build_rar_with_builder, describe_pak_entries,
};
use crate::support::pak_games::create_openarena_game;

fn build_tar(files: ArchiveFiles) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        builder.append_data(&mut header, path, content).unwrap();
    }
    builder.into_inner().unwrap()
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Builds a 7z header with the signature, both checksums and the location of `file_list`, after `data`.
fn build_raw_7z(data: &[u8], file_list: &[u8]) -> Vec<u8> {
    let [offset, size] = [data, file_list].map(|part| (part.len() as u64).to_le_bytes());
    let location = [&offset[..], &size, &crc32fast::hash(file_list).to_le_bytes()].concat();
    [b"7z\xBC\xAF\x27\x1C\0\x04", &crc32fast::hash(&location).to_le_bytes()[..], &location, data, file_list]
        .concat()
}

#[test]
fn install_extracts_every_pak_when_download_is_tar() {
    let [first, second] = ["gfx/a.tga", "gfx/b.tga"].map(|path| build_deflate_zip(&[(path, b"x")]));
    let tar = build_tar(&[("./pack/a.pk3", &first), ("./pack/b.pk3", &second)]);
    for (name, bytes) in [("pack.tar.gz", compress_gzip(&tar)), ("pack.tar", tar)] {
        let (sandbox, _) = create_openarena_game();
        sandbox.write_file(name, bytes);
        assert_eq!(sandbox.expect_success(&["install", name]), "Installed a.pk3, b.pk3\n");
    }
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("hud.tar.gz", compress_gzip(&build_tar(&[("hud-1.0/gfx/a.tga", b"x")])));
    sandbox.expect_success(&["install", "hud.tar.gz"]);
    assert_eq!(describe_pak_entries(&sandbox.resolve_path("home/baseoa/hud.pk3")), ["gfx/a.tga=x"]);
}

#[test]
fn install_packs_map_with_its_bot_file_when_it_is_bare() {
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("dm1.bsp", "IBSP");
    sandbox.write_file("dm1.aas", "EAAS");
    sandbox.write_zip("dm2.zip", &[("new/dm2.bsp", "IBSP")]);
    assert_eq!(sandbox.expect_success(&["install", "dm1.bsp", "dm2.zip"]), "Installed dm1.pk3, dm2.pk3\n");
    let entries = describe_pak_entries(&sandbox.resolve_path("home/baseoa/dm1.pk3"));
    assert_eq!(entries, ["maps/dm1.bsp=IBSP", "maps/dm1.aas=EAAS"]);
    assert_eq!(sandbox.expect_success(&["cat", "maps/dm2.bsp"]), "IBSP");
}

#[test]
fn install_names_cause_when_file_is_not_a_mod() {
    // One folder with one coder whose id has no bytes, holding the one-byte file `gfx/a`.
    let stored_list = b"\x01\x04\x06\0\x01\x09\x01\0\x07\x0B\x01\0\x01\0\x0C\x01\0\x08\0\0\x05\x01\x11\x0D\0g\0f\0x\0/\0a\0\0\0\0\0";
    let tar = build_tar(&[("gfx/a.tga", &[7; 4000])]);
    let gzip = compress_gzip(&tar);
    let (sandbox, _) = create_openarena_game();
    for (name, bytes, cause) in [
        ("wall.tga", vec![0, 0, 2, 0], "single picture"),
        ("a.pk3", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n".to_vec(), "Git LFS pointer"),
        ("a.7z", build_raw_7z(b"", b""), "no files"),
        ("a.7z", build_raw_7z(b"x", stored_list), "empty method id"),
        ("a.pk3", build_deflate_zip(&[("DECORATE.txt", b"x"), ("sprites/a.png", b"x")]), "for Doom"),
        ("a.7z", build_7z(&[("maps/map01.wad", b"PWAD")]), "for Doom"),
        ("a.tar", tar[..2000].to_vec(), "damaged or incomplete"),
        ("a.tgz", gzip[..gzip.len() - 4].to_vec(), "damaged or incomplete"),
    ] {
        sandbox.write_file(name, bytes);
        let message = sandbox.expect_failure(&["install", name]);
        assert!(message.contains(name) && message.contains(cause), "{cause}: {message}");
    }
    assert!(list_home_paths(&sandbox).is_empty());
}

#[test]
fn install_unpacks_rar_2_when_it_has_unix_owner_data() {
    let mut rar =
        build_rar_with_builder(&[("gfx/a.tga", b"x")], rars::Builder::new(rars::ArchiveVersion::Rar20));
    // The checksum of this subblock covers the owner and group names after its header.
    let subblock = b"\x77\0\x80\x12\0\x08\0\0\0\x01\x01\0\x04\0\x04\0rootroot";
    const MAIN_HEADER_END: usize = 20;
    let checksum = crc32fast::hash(subblock).to_le_bytes();
    rar.splice(MAIN_HEADER_END..MAIN_HEADER_END, [&checksum[..2], subblock].concat());
    assert!(rars::ArchiveReader::read(&rar).is_err(), "the library now reads owner data itself");
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("a.rar", rar);
    sandbox.expect_success(&["install", "a.rar"]);
    assert_eq!(sandbox.expect_success(&["cat", "gfx/a.tga"]), "x");
}

#[test]
fn extract_writes_distinct_files_when_names_are_not_utf8() {
    let (sandbox, _) = create_openarena_game();
    let zip = crate::support::build_zip(&[("gfx/caf~1.tga", "1"), ("gfx/caf~2.tga", "2")]);
    use bstr::ByteSlice;
    sandbox.write_file("home/baseoa/a.pk3", zip.replace("caf~1", b"cafe\xE9").replace("caf~2", b"cafe\xE8"));
    sandbox.expect_success(&["extract", "--from", "a.pk3", "--to", "output"]);
    assert_eq!(sandbox.list_file_names("output/gfx"), ["cafe%E8.tga", "cafe%E9.tga"]);
}
