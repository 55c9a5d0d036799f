//! Finds media that cannot be read completely. Reading a zip entry also verifies its CRC.

use super::CheckContext;
use crate::IoContext;
use crate::formats::checksum::compute_crc;
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_media_integrity(_: &CheckContext, snapshot: &GameSnapshot) -> Vec<Finding> {
    let entries =
        snapshot.content.iter_layers().flat_map(|(layer, _)| snapshot.content.iter_effective_entries(layer));
    let findings = snapshot.read_entries(entries, |entry, content| {
        let layer = snapshot.get_entry_layer(entry);
        let media_entry = snapshot.content.get_entry(entry);
        let error = content
            .and_then(|content| {
                compute_crc(content).with_path_context("read", media_entry.get_source_name().to_string())
            })
            .err()?;
        let message = format!("{} is damaged. {error} Download it again.", layer.name);
        Some(
            Finding::new("damaged-file", Severity::Warning, message)
                .with_layer(layer)
                .with_key(media_entry.get_key()),
        )
    });
    findings.into_iter().flatten().collect()
}
