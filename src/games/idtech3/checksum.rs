//! The pk3 checksum, by which servers and the table of default content identify a pak.

use md4::{Digest, Md4};

use crate::games::pak::{Pak, PakType};

/// The checksum of empty input, for which the engines' MD4 deviates from the standard digest.
const EMPTY_INPUT_CHECKSUM: i32 = -1_737_972_033;

/// Computes the checksum from `crcs`, the CRC-32 of each non-empty entry in central directory order.
pub fn compute_from_crcs(crcs: impl IntoIterator<Item = u32>) -> i32 {
    let crcs = crcs.into_iter();
    let mut words = Vec::with_capacity(crcs.size_hint().1.unwrap_or(0));
    words.extend(crcs.map(u32::to_le_bytes));
    compute_block_checksum(words.as_flattened())
}

/// Computes the engines' checksum of `bytes`: their MD4 digest, folded to 32 bits.
pub(crate) fn compute_block_checksum(bytes: &[u8]) -> i32 {
    if bytes.is_empty() {
        return EMPTY_INPUT_CHECKSUM;
    }
    let digest = Md4::digest(bytes);
    digest.as_chunks().0.iter().fold(0, |checksum, &word| checksum ^ i32::from_le_bytes(word))
}

/// Computes the checksum of `pak`, or returns `None` if it is not an archive that the engine can open.
pub(crate) fn compute_pak_checksum(pak: &Pak) -> Option<i32> {
    let entries = pak.listing.entries.iter().filter(|entry| entry.get_size() > 0);
    (pak.pak_type == PakType::Archive && !pak.listing.unmountable)
        .then(|| compute_from_crcs(entries.filter_map(|entry| entry.get_crc())))
}
