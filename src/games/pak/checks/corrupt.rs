//! The deep check, which decompresses every entry of every mounted archive and verifies its CRC.

use std::io::{self, ErrorKind, Read};

use rayon::prelude::*;

use super::{PakCheckContext, unreadable};
use crate::games::pak::{Pak, PakType};
use crate::model::{Finding, GameSnapshot};
use crate::resolver::{Layer, LayerId};
use crate::{IoContext, Progress, Result};

pub(crate) fn check_corrupt_entries(
    context: &PakCheckContext<'_>,
    snapshot: &GameSnapshot,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let is_archive =
        |(_, _, pak): &(_, _, &Pak)| pak.pak_type == PakType::Archive && !pak.listing.unmountable;
    let paks: Vec<_> = context.paks.iter_mounted(snapshot).filter(is_archive).collect();
    let sizes = paks.iter().flat_map(|(_, layer, _)| layer.entries.iter().map(|entry| entry.get_size()));
    progress.begin_stage("Reading every file", sizes.fold(0, u64::saturating_add));
    let findings: Vec<_> =
        paks.into_par_iter().map(|pak| verify_archive(snapshot, pak, progress)).collect::<Result<_>>()?;
    Ok(findings.into_iter().flatten().collect())
}

fn verify_archive(
    snapshot: &GameSnapshot,
    (id, layer, pak): (LayerId, &Layer, &Pak),
    progress: &Progress,
) -> Result<Option<Finding>> {
    let archive =
        crate::formats::pak::Pak::open(&pak.path).with_path_context("read", &pak.path)?.into_reader();
    let mut corrupt_entries = Vec::new();
    let mut buffer = vec![0; 1 << 17];
    for index in 0..layer.entries.len() {
        let read_to_end = |mut entry: Box<dyn Read + '_>| loop {
            match entry.read(&mut buffer)? {
                0 => return Ok(()),
                length => progress.advance(length as u64).map_err(io::Error::other)?,
            }
        };
        match archive.open_entry(index).and_then(read_to_end) {
            // `check_unreadable_entries` reports unsupported entries.
            Err(error) if error.kind() == ErrorKind::Unsupported => {}
            Err(_) => corrupt_entries.push((index, "the data is damaged and fails its checksum")),
            Ok(()) if archive.has_zip64_header(index) => {
                corrupt_entries.push((index, "its header is in Zip64 form"))
            }
            Ok(()) => {}
        }
        progress.advance(0)?;
    }
    Ok(unreadable::build_unreadable_finding("corrupt-entry", snapshot, id, &corrupt_entries)
        .map(|finding| finding.with_disable_fix(layer)))
}
