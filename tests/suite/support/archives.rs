//! Builders and readers for zip, 7z and rar archives.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use rars::ArchiveVersion;
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, SourceReader};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

pub type ArchiveFiles<'a> = &'a [(&'a str, &'a [u8])];

pub fn build_deflate_zip(files: ArchiveFiles) -> Vec<u8> {
    build_zip_with_options(files, SimpleFileOptions::default())
}

pub fn build_zip_with_options(files: ArchiveFiles, options: SimpleFileOptions) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn build_stored_zip(files: ArchiveFiles) -> Vec<u8> {
    build_zip_with_options(files, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
}

/// Deflate's uncompressed blocks are valid Deflate64 too, so only the method number has to change.
pub fn build_deflate64_zip(files: ArchiveFiles) -> Vec<u8> {
    let mut writer = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in files {
        let file = writer.new_file(name).compression_method(rawzip::CompressionMethod::DEFLATE64);
        let (mut entry, _) = file.start().unwrap();
        let mut encoder = flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::none());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap();
        entry.finish(rawzip::DataDescriptorOutput::new(crc32fast::hash(bytes), bytes.len() as u64)).unwrap();
    }
    writer.finish().unwrap()
}

/// Writes `value` to a field of the first entry in both headers. `offset` is relative to the local header.
pub fn overwrite_zip_field(mut zip: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    let central = zip.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    for start in [offset, central + offset + 2] {
        zip[start..start + value.len()].copy_from_slice(value);
    }
    zip
}

pub fn build_encrypted_zip(files: ArchiveFiles) -> Vec<u8> {
    overwrite_zip_field(build_deflate_zip(files), 6, &[1, 0])
}

/// Builds a solid 7z archive of `files`.
pub fn build_7z(files: ArchiveFiles) -> Vec<u8> {
    let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    let entries = files.iter().map(|(name, _)| ArchiveEntry::new_file(name)).collect();
    let readers = files.iter().map(|(_, bytes)| SourceReader::new(*bytes)).collect();
    writer.push_archive_entries(entries, readers).unwrap();
    writer.finish().unwrap().into_inner()
}

pub fn build_rar(files: ArchiveFiles) -> Vec<u8> {
    build_rar_with_builder(files, rars::Builder::new(ArchiveVersion::Rar50))
}

pub fn build_rar_with_builder(files: ArchiveFiles, mut builder: rars::Builder) -> Vec<u8> {
    for (name, bytes) in files {
        builder.add_bytes(name.as_bytes().into(), bytes.to_vec(), None, None).unwrap();
    }
    builder.to_bytes().unwrap()
}

pub fn write_directory(directory: &Path, files: ArchiveFiles) {
    for (name, bytes) in files {
        let path = directory.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
}

/// Returns every file below `directory` as `path=contents`.
pub fn describe_directory_files(directory: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(directory).sort_by_file_name().into_iter().map(Result::unwrap);
    let describe_entry = |file: walkdir::DirEntry| {
        let name = file.path().strip_prefix(directory).unwrap().to_string_lossy().replace('\\', "/");
        format!("{name}={}", String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()))
    };
    entries.filter(|entry| entry.file_type().is_file()).map(describe_entry).collect()
}

/// Returns every entry of `pak` as `path=contents`. Panics unless each is stored or deflated, without Zip64.
pub fn describe_pak_entries(pak: &Path) -> Vec<String> {
    let mut archive = ZipArchive::new(std::fs::File::open(pak).unwrap()).unwrap();
    let describe_entry = |index| {
        let mut file = archive.by_index(index).unwrap();
        assert!(matches!(file.compression(), CompressionMethod::Stored | CompressionMethod::Deflated));
        assert!(file.version_needed() <= 20, "Zip64 needs version 45");
        let mut text = String::new();
        file.read_to_string(&mut text).unwrap();
        format!("{}={text}", file.name().unwrap())
    };
    (0..ZipArchive::new(std::fs::File::open(pak).unwrap()).unwrap().len()).map(describe_entry).collect()
}
