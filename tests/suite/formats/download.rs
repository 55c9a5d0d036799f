//! Detecting, listing, unpacking and repacking downloads.

use std::assert_matches;
use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use pakstack::formats::download::{Download, DownloadFormat, pack_directory};
use pakstack::{Error, Progress};
use rars::{ArchiveVersion, Builder};
use sevenz_rust2::encoder_options::AesEncoderOptions;
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, EncoderMethod};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::support::archives::{
    ArchiveFiles, build_7z, build_deflate_zip, build_deflate64_zip, build_encrypted_zip, build_rar,
    build_rar_with_builder, build_stored_zip, build_zip_with_options, describe_directory_files,
    describe_pak_entries, overwrite_zip_field, write_directory,
};

const FILES: ArchiveFiles = &[("a/one.txt", b"first"), ("a/zero.txt", b""), ("two.txt", b"second")];
const EXPECTED_CONTENTS: [&str; 3] = ["a/one.txt=first", "a/zero.txt=", "two.txt=second"];

fn write_download(bytes: &[u8]) -> (TempDir, PathBuf) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("download.bin");
    fs::write(&path, bytes).unwrap();
    (directory, path)
}

fn unpack_bytes(bytes: &[u8]) -> Result<Vec<String>, String> {
    let (directory, path) = write_download(bytes);
    let output_directory = directory.path().join("out");
    let result = Download::open(&path)
        .and_then(|download| download.unpack_all(&output_directory, &Progress::default()));
    assert_eq!(fs::read(&path).unwrap(), bytes);
    if result.is_err() {
        assert_eq!(
            fs::read_dir(&directory).unwrap().count(),
            1,
            "the failed unpack left files in the directory"
        );
    }
    result.map(|()| describe_directory_files(&output_directory)).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(bytes: &[u8], reason: &str) {
    let message = unpack_bytes(bytes).unwrap_err();
    assert!(message.contains("download.bin") && message.contains(reason), "{message}");
}

fn build_every_format() -> Vec<(DownloadFormat, Vec<u8>)> {
    let options = SimpleFileOptions::default();
    vec![
        (DownloadFormat::Zip, build_deflate_zip(FILES)),
        (DownloadFormat::Zip, build_stored_zip(FILES)),
        (DownloadFormat::Zip, build_deflate64_zip(FILES)),
        (
            DownloadFormat::Zip,
            build_zip_with_options(FILES, options.compression_method(CompressionMethod::Bzip2)),
        ),
        (DownloadFormat::Zip, build_zip_with_options(FILES, options.large_file(true))),
        (DownloadFormat::Zip, [b"a self-extractor's code".to_vec(), build_deflate_zip(FILES)].concat()),
        (DownloadFormat::SevenZ, build_7z(FILES)),
        (DownloadFormat::Rar, build_rar(FILES)),
        (DownloadFormat::Rar, build_rar_with_builder(FILES, Builder::new(ArchiveVersion::Rar29).solid(true))),
    ]
}

#[test]
fn detect_format_and_unpack_succeed_for_every_format() {
    for (format, bytes) in build_every_format() {
        assert_eq!(DownloadFormat::detect_format(&write_download(&bytes).1).unwrap(), Some(format));
        assert_eq!(unpack_bytes(&bytes).unwrap(), EXPECTED_CONTENTS);
    }
}

#[test]
fn repack_writes_plain_zip_for_every_format() {
    for (_, bytes) in build_every_format() {
        let (directory, path) = write_download(&bytes);
        let download = Download::open(&path).unwrap();
        let files: Vec<_> = download.entries().iter().map(|entry| (entry, entry.raw_path.clone())).collect();
        let pak = directory.path().join("out.pak");
        download.repack_entries(&files, &pak, &Progress::default()).unwrap();
        assert_eq!(describe_pak_entries(&pak), EXPECTED_CONTENTS);
        assert!(!Download::open(&pak).unwrap().is_zip64());
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 2);
    }
}

#[test]
fn repack_preserves_name_containing_colon() {
    let (directory, path) = write_download(&build_stored_zip(&[("music/live: one.ogg", b"a")]));
    let pak = directory.path().join("out.pak");
    let download = Download::open(&path).unwrap();
    let entry = &download.entries()[0];
    download.repack_entries(&[(entry, entry.raw_path.clone())], &pak, &Progress::default()).unwrap();
    assert_eq!(describe_pak_entries(&pak), ["music/live: one.ogg=a"]);
}

#[cfg(target_os = "linux")]
#[test]
fn unpack_reports_write_error_when_disk_is_full() {
    for (_, bytes) in build_every_format() {
        let (_directory, path) = write_download(&bytes);
        let download = Download::open(&path).unwrap();
        let entry = download.entries().iter().find(|entry| entry.size > 0).unwrap();
        let message =
            download.unpack_entry(entry, "/dev/full".as_ref(), &Progress::default()).unwrap_err().to_string();
        assert!(
            message.starts_with("Could not write /dev/full") && message.contains("Free some space"),
            "{message}"
        );
    }
}

#[test]
fn unpack_with_paths_extracts_only_mapped_entry_of_solid_archive() {
    for (_, bytes) in build_every_format() {
        let (directory, path) = write_download(&bytes);
        let output_directory = directory.path().join("out");
        let download = Download::open(&path).unwrap();
        download
            .unpack_with_paths(&output_directory, |entry| entry.path.strip_prefix("tw"), &Progress::default())
            .unwrap();
        assert_eq!(describe_directory_files(&output_directory), ["o.txt=second"]);
    }
}

#[test]
fn pack_directory_is_deterministic() {
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("mod");
    write_directory(&source, FILES);
    write_directory(&source, &[(".git/config", b"x"), ("a/Thumbs.db", b"x")]);
    let [first, second] = ["1.pak", "2.pak"].map(|name| directory.path().join(name));
    pack_directory(&source, &first, &Progress::default()).unwrap();
    pack_directory(&source, &second, &Progress::default()).unwrap();
    assert_eq!(describe_pak_entries(&first), EXPECTED_CONTENTS);
    assert_eq!(fs::read(first).unwrap(), fs::read(second).unwrap());
}

#[test]
fn unpack_normalizes_separators_and_skips_metadata_files() {
    let archive = build_deflate_zip(&[
        ("a\\", b""),
        ("a\\one.txt", b"first"),
        ("./a//zero.txt", b""),
        ("two.txt", b"second"),
        ("__MACOSX/a/._one.txt", b"x"),
        ("._two.txt", b"x"),
        ("a/.DS_Store", b"x"),
    ]);
    assert_eq!(unpack_bytes(&archive).unwrap(), EXPECTED_CONTENTS);
}

#[test]
fn unpack_rejects_path_traversal() {
    for name in ["../up", "a/../../up", "..\\up", "/root", "\\root", "C:\\root", "c:root", "__MACOSX/../../x"]
    {
        assert_refused(&build_deflate_zip(&[("fine", b"x"), (name, b"x")]), "escape");
    }
    assert_refused(&build_7z(&[("../up", b"x")]), "escape");
}

#[test]
fn unpack_rejects_names_invalid_on_windows() {
    let long_name = "n".repeat(256);
    for (name, reason) in [
        ("a/NUL.txt", "reserves"),
        ("com1/a", "reserves"),
        ("file:stream", "forbids"),
        ("a./b", "ends in a dot"),
        (long_name.as_str(), "longer than 255"),
        (&"n/".repeat(600), "longer than 1024"),
    ] {
        assert_refused(&build_deflate_zip(&[(name, b"x")]), reason);
    }
    assert_refused(
        &build_deflate_zip(&[("a", b"x"), ("a.txt", b"x"), ("a/b", b"x")]),
        "both a file and a folder",
    );
}

#[test]
fn unpack_rejects_symlinks() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_symlink("link", "target", SimpleFileOptions::default()).unwrap();
    assert_refused(&zip.finish().unwrap().into_inner(), "is a link");

    let mut rar = Builder::new(ArchiveVersion::Rar50);
    rar.add_unix_symlink(b"link".into(), b"target".into(), false, None, None).unwrap();
    assert_refused(&rar.to_bytes().unwrap(), "is a link");

    let mut seven_z = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    let mut link = ArchiveEntry::new_file("link");
    link.has_windows_attributes = true;
    link.windows_attributes = 0o120777 << 16 | 0x8000;
    seven_z.push_archive_entry(link, Some(&b"target"[..])).unwrap();
    assert_refused(&seven_z.finish().unwrap().into_inner(), "is a link");
}

#[cfg(unix)]
#[test]
fn open_rejects_directory_with_symlink_loop() {
    let directory = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(directory.path(), directory.path().join("loop")).unwrap();
    assert!(Download::open(directory.path()).err().unwrap().to_string().contains("\"loop\" is a link"));
}

#[test]
fn unpack_rejects_encrypted_archives() {
    assert_refused(&build_encrypted_zip(FILES), "password");
    for encrypt_header in [false, true] {
        let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
        let aes = AesEncoderOptions::new("secret".into());
        writer.set_content_methods(vec![aes.into(), EncoderMethod::COPY.into()]);
        writer.set_encrypt_header(encrypt_header);
        writer.push_archive_entry(ArchiveEntry::new_file("a"), Some(&b"x"[..])).unwrap();
        assert_refused(&writer.finish().unwrap().into_inner(), "password");
    }
}

#[test]
fn unpack_rejects_zip_bomb_with_large_or_understated_size() {
    let zeros = build_deflate_zip(&[("zeros", &vec![0; 100_000])]);
    assert_refused(&overwrite_zip_field(zeros.clone(), 22, &4_000_000_000u32.to_le_bytes()), "zip bomb");
    assert_refused(&overwrite_zip_field(zeros, 22, &10u32.to_le_bytes()), "damaged");
}

#[test]
fn unpack_reports_cause_when_download_is_invalid() {
    assert_refused(b"", "empty");
    assert_refused(b"\n<!DOCTYPE html>", "web page");
    assert_refused(
        &overwrite_zip_field(build_deflate_zip(FILES), 8, &[98, 0]),
        "rare kind of zip compression",
    );
    assert_refused(b"just words", "not a zip, 7z or rar");
    assert_refused(&overwrite_zip_field(build_deflate_zip(FILES), 14, &[1, 2, 3, 4]), "damaged");
    for bytes in [build_deflate_zip(FILES), build_7z(FILES)] {
        assert_refused(&bytes[..bytes.len() - 30], "damaged or incomplete");
    }
}

#[test]
fn unpack_neither_panics_nor_leaves_files_when_bytes_are_corrupt() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (_, bytes) in build_every_format() {
        let mut refusal_count = 0;
        for _ in 0..25 {
            let mut corrupt_bytes = bytes.clone();
            corrupt_bytes[rng.usize(..bytes.len())] ^= rng.u8(1..);
            refusal_count += usize::from(unpack_bytes(&corrupt_bytes).is_err());
        }
        assert!(refusal_count > 0);
    }
}

#[test]
fn unpack_leaves_no_files_when_cancelled() {
    for (_, bytes) in build_every_format() {
        let (directory, path) = write_download(&bytes);
        let progress = Progress::default();
        progress.cancel();
        let result = Download::open(&path).unwrap().unpack_all(&directory.path().join("out"), &progress);
        assert_matches!(result, Err(Error::Cancelled));
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }
}

#[test]
fn unpack_fails_when_output_directory_is_not_empty() {
    let (directory, path) = write_download(&build_deflate_zip(FILES));
    let result = Download::open(&path).unwrap().unpack_all(directory.path(), &Progress::default());
    assert_matches!(result, Err(Error::AlreadyExists { .. }));
    assert!(path.exists());
}
