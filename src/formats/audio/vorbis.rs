//! Changes the gain and the title of an Ogg Vorbis stream without decoding its audio.
//!
//! A Vorbis spectrum is a floor curve multiplied by a residue, and every residue value is a sum of codebook
//! values. Multiplying the minimum and the step of each codebook therefore multiplies every sample by the
//! same factor. Only the header packets change, so there is no generation loss.

use std::io::Cursor;

use ogg::{PacketReader, PacketWriteEndInfo, PacketWriter};

const COMMENT_PREFIX: &[u8] = b"\x03vorbis";
const SETUP_PREFIX: &[u8] = b"\x05vorbis";
const CODEBOOK_SYNC_PATTERN: u32 = 0x56_43_42;
/// The exponent of a packed Vorbis float whose mantissa is its value.
const EXPONENT_BIAS: i32 = 788;
const MANTISSA_BITS: i32 = 21;

/// Returns `stream` with its samples multiplied by `gain`. If `title` is given, it replaces all comments.
/// Returns `None` if `stream` is malformed, or if `gain` is not 1 and the stream uses floor type 0.
pub fn rewrite_vorbis_headers(stream: &[u8], gain: f32, title: Option<&str>) -> Option<Vec<u8>> {
    let mut reader = PacketReader::new(Cursor::new(stream));
    let mut writer = PacketWriter::new(Vec::with_capacity(stream.len()));
    for packet_index in 0.. {
        let mut packet = reader.read_packet().ok()??;
        match (packet_index, title) {
            (1, Some(title)) => packet.data = build_comment_packet(title),
            (2, _) if gain != 1.0 => scale_codebooks(&mut packet.data, gain)?,
            _ => {}
        }
        let end_info = if packet.last_in_stream() {
            PacketWriteEndInfo::EndStream
        } else if packet.last_in_page() {
            PacketWriteEndInfo::EndPage
        } else {
            PacketWriteEndInfo::NormalPacket
        };
        let serial = packet.stream_serial();
        let granule_position = packet.absgp_page();
        writer.write_packet(packet.data, serial, end_info, granule_position).ok()?;
        if end_info == PacketWriteEndInfo::EndStream {
            break;
        }
    }
    Some(writer.into_inner())
}

fn build_comment_packet(title: &str) -> Vec<u8> {
    let encode_string = |text: &str| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let comment = encode_string(&format!("TITLE={title}"));
    [COMMENT_PREFIX, &encode_string("Pakstack"), &1u32.to_le_bytes(), &comment, &[1]].concat()
}

/// Multiplies the lookup values of every codebook in the setup packet `setup` by `gain`.
fn scale_codebooks(setup: &mut [u8], gain: f32) -> Option<()> {
    if !setup.starts_with(SETUP_PREFIX) {
        return None;
    }
    let mut bits = BitCursor { bytes: setup, position: 8 * SETUP_PREFIX.len() as u64 };
    for _ in 0..=bits.read_bits(8)? {
        if bits.read_bits(24)? != CODEBOOK_SYNC_PATTERN {
            return None;
        }
        let dimension_count = bits.read_bits(16)?;
        let entry_count = bits.read_bits(24)?;
        skip_codeword_lengths(&mut bits, entry_count)?;
        let value_count = match bits.read_bits(4)? {
            0 => continue,
            1 if dimension_count > 0 => {
                let fits = |root: &u32| root.checked_pow(dimension_count).is_some_and(|n| n <= entry_count);
                (1..).take_while(fits).count() as u64
            }
            2 => u64::from(entry_count) * u64::from(dimension_count),
            _ => return None,
        };
        // The minimum value, and then the step between values.
        for _ in 0..2 {
            let scaled = pack_float(unpack_float(bits.read_bits(32)?) * f64::from(gain))?;
            bits.overwrite_previous_word(scaled);
        }
        let value_bits = bits.read_bits(4)? + 1;
        bits.position += 1 + value_count * u64::from(value_bits);
    }
    let time_transform_count = bits.read_bits(6)? + 1;
    bits.position += u64::from(16 * time_transform_count + 6);
    // Floor type 0 takes its coefficients from codebooks too, so scaling would distort it.
    (bits.read_bits(16)? == 1).then_some(())
}

fn skip_codeword_lengths(bits: &mut BitCursor<'_>, entry_count: u32) -> Option<()> {
    let is_ordered = bits.read_bits(1)? == 1;
    if is_ordered {
        bits.position += 5;
        let mut remaining_count = entry_count;
        while remaining_count > 0 {
            remaining_count = remaining_count.checked_sub(bits.read_bits(remaining_count.ilog2() + 1)?)?;
        }
    } else {
        let is_sparse = bits.read_bits(1)? == 1;
        for _ in 0..entry_count {
            if !is_sparse || bits.read_bits(1)? == 1 {
                bits.read_bits(5)?;
            }
        }
    }
    Some(())
}

fn unpack_float(packed: u32) -> f64 {
    let exponent = (packed >> MANTISSA_BITS & 0x3ff).cast_signed() - EXPONENT_BIAS;
    let magnitude = f64::from(packed & ((1 << MANTISSA_BITS) - 1)) * 2f64.powi(exponent);
    if packed >> 31 == 1 { -magnitude } else { magnitude }
}

fn pack_float(value: f64) -> Option<u32> {
    if value == 0.0 {
        return Some(0);
    }
    let exponent = (value.abs().log2().floor() as i32).checked_sub(MANTISSA_BITS - 1)?;
    let mantissa = ((value.abs() / 2f64.powi(exponent)).round() as u32).min((1 << MANTISSA_BITS) - 1);
    let biased_exponent = u32::try_from(exponent.checked_add(EXPONENT_BIAS)?).ok().filter(|&e| e < 1024)?;
    Some(u32::from(value < 0.0) << 31 | biased_exponent << MANTISSA_BITS | mantissa)
}

/// A position in a Vorbis packet, whose fields are packed from the least significant bit.
struct BitCursor<'a> {
    bytes: &'a mut [u8],
    position: u64,
}

impl BitCursor<'_> {
    fn read_bits(&mut self, bit_count: u32) -> Option<u32> {
        let mut value = 0;
        for bit_index in 0..bit_count {
            let byte = self.bytes.get(usize::try_from(self.position / 8).ok()?)?;
            value |= u32::from(byte >> (self.position % 8) & 1) << bit_index;
            self.position += 1;
        }
        Some(value)
    }

    /// Replaces the 32 bits that were read last with `word`.
    fn overwrite_previous_word(&mut self, word: u32) {
        for (bit_index, position) in (self.position - 32..self.position).enumerate() {
            let byte = &mut self.bytes[(position / 8) as usize];
            *byte = *byte & !(1 << (position % 8)) | ((word >> bit_index & 1) as u8) << (position % 8);
        }
    }
}
