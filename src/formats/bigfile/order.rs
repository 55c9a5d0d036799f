//! Reads and writes integer fields in either byte order.

use std::path::Path;

use super::NameHash;

/// The byte order of a BigFile, which depends on its platform.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ByteOrder {
    /// PC, Intel Mac, PS2, PSP and Xbox.
    Little,
    /// GameCube, Wii, Xbox 360, PS3 and PowerPC Mac.
    Big,
}

impl ByteOrder {
    /// Returns the byte order of the platform that the extension of `path` denotes, or `None` if it is not a
    /// BigFile extension.
    pub(crate) fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_uppercase().to_str()? {
            "DPC" | "DMC" | "DPS" | "DPP" | "DXB" => Some(Self::Little),
            "DGC" | "DRV" | "D36" | "DP3" | "DBM" => Some(Self::Big),
            _ => None,
        }
    }

    /// Encodes `value` in this byte order.
    pub(crate) fn encode_u32(self, value: u32) -> [u8; 4] {
        match self {
            Self::Little => value.to_le_bytes(),
            Self::Big => value.to_be_bytes(),
        }
    }

    fn decode_u32(self, bytes: [u8; 4]) -> u32 {
        match self {
            Self::Little => u32::from_le_bytes(bytes),
            Self::Big => u32::from_be_bytes(bytes),
        }
    }

    /// Writes `values` consecutively from `offset`, and omits those that do not fit in `bytes`.
    pub(super) fn write_fields(self, bytes: &mut [u8], offset: usize, values: &[u32]) {
        let fields = bytes.get_mut(offset..).unwrap_or_default().as_chunks_mut().0;
        for (field, &value) in fields.iter_mut().zip(values) {
            *field = self.encode_u32(value);
        }
    }

    pub(super) fn create_field_reader(self, bytes: &[u8], offset: usize) -> FieldReader<'_> {
        FieldReader { remaining: bytes.get(offset..).unwrap_or_default(), order: self }
    }
}

/// A cursor over integer fields. A read past the end returns `None`.
pub(super) struct FieldReader<'a> {
    pub(crate) remaining: &'a [u8],
    order: ByteOrder,
}

impl<'a> FieldReader<'a> {
    pub(crate) fn read_bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.remaining.split_off(..length)
    }

    pub(crate) fn read_u16(&mut self) -> Option<u16> {
        let bytes = *self.read_bytes(2)?.first_chunk()?;
        Some(match self.order {
            ByteOrder::Little => u16::from_le_bytes(bytes),
            ByteOrder::Big => u16::from_be_bytes(bytes),
        })
    }

    pub(crate) fn read_u32(&mut self) -> Option<u32> {
        self.read_u32_array().map(|[value]| value)
    }

    pub(crate) fn read_u32_array<const N: usize>(&mut self) -> Option<[u32; N]> {
        let fields = self.read_bytes(4 * N)?.as_chunks().0;
        Some(std::array::from_fn(|index| self.order.decode_u32(fields[index])))
    }

    pub(crate) fn read_u32_vec(&mut self, count: u32) -> Option<Vec<u32>> {
        let fields = self.read_bytes((count as usize).checked_mul(4)?)?.as_chunks().0;
        Some(fields.iter().map(|&field| self.order.decode_u32(field)).collect())
    }

    /// Reads a count, followed by that many fields.
    pub(crate) fn read_length_prefixed_array(&mut self) -> Option<Vec<u32>> {
        let count = self.read_u32()?;
        self.read_u32_vec(count)
    }

    pub(crate) fn read_names(&mut self) -> Option<Vec<NameHash>> {
        Some(self.read_length_prefixed_array()?.into_iter().map(NameHash).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn write_fields_omits_value_when_buffer_is_too_short() {
        let mut bytes = [9; 8];
        ByteOrder::Big.write_fields(&mut bytes, 1, &[1, 2]);
        assert_eq!(bytes, [9, 0, 0, 0, 1, 9, 9, 9]);
    }

    #[test]
    fn read_array_returns_none_when_count_exceeds_input() {
        let mut fields = ByteOrder::Little.create_field_reader(&[0xFF; 12], 0);
        assert_eq!(fields.read_length_prefixed_array(), None);
    }
}
