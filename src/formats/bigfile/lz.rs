//! The LZ compression of object bodies: groups of 30 literals or matches, each group in one of four modes.

/// The size of the stream prefix: the decompressed and the compressed size, both little-endian.
const PREFIX_SIZE: usize = 8;
const ITEMS_PER_GROUP: usize = 30;
const MIN_MATCH_LENGTH: usize = 3;
/// The maximum compressed size of one group.
const MAX_GROUP_INPUT: usize = 4 + 2 * ITEMS_PER_GROUP;
/// The maximum decompressed size of one group.
const MAX_GROUP_OUTPUT: usize = 34 * ITEMS_PER_GROUP;
/// The maximum overrun of a fixed-length copy, which is much faster than an exact one.
const COPY_PADDING: usize = 64;

/// The reason why a stream cannot be decompressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum LzError {
    /// The stream ends before the declared size is reached.
    #[error("its compressed data ends early")]
    Truncated,
    /// The sizes in the prefix are impossible, or differ from the object header.
    #[error("its compressed data states sizes that cannot be right")]
    InvalidSizes,
    /// A match starts before the output or ends after it.
    #[error("its compressed data points outside itself")]
    OutOfRange,
}

/// Returns whether `compressed_size` bytes can expand to `size`. A group expands at most 64 bytes to 1,020.
pub(crate) fn is_valid_size_ratio(size: u32, compressed_size: u32) -> bool {
    compressed_size as usize >= PREFIX_SIZE && u64::from(size) <= 16 * u64::from(compressed_size)
}

/// A decoder that can pause between groups. Its output buffer is reused for each stream.
#[derive(Default)]
pub(crate) struct LzDecoder {
    output_buffer: Vec<u8>,
    size: usize,
    bytes_read: usize,
    bytes_written: usize,
}

impl LzDecoder {
    /// Resets the decoder for `stream`, whose object header declares `size` decompressed bytes.
    pub(crate) fn start_stream(&mut self, stream: &[u8], size: u32) -> Result<(), LzError> {
        let (declared_size, compressed_size) = read_declared_sizes(stream)?;
        if declared_size != size
            || compressed_size as usize != stream.len()
            || !is_valid_size_ratio(size, compressed_size)
        {
            return Err(LzError::InvalidSizes);
        }
        self.size = size as usize;
        self.bytes_read = PREFIX_SIZE;
        self.bytes_written = 0;
        Ok(())
    }

    /// Decodes at least `byte_count` more bytes, or the remainder. Returns whether the output is complete.
    pub(crate) fn decode_chunk(&mut self, stream: &[u8], byte_count: usize) -> Result<bool, LzError> {
        let target_size = self.size.min(self.bytes_written.saturating_add(byte_count));
        if self.output_buffer.len() < target_size + MAX_GROUP_OUTPUT + COPY_PADDING {
            self.output_buffer.resize(target_size + MAX_GROUP_OUTPUT + COPY_PADDING, 0);
        }
        while self.bytes_written < target_size {
            let remaining = stream.get(self.bytes_read..).unwrap_or_default();
            let consumed_size = match remaining.first_chunk() {
                Some(input) => self.decode_group(input)?,
                None => {
                    let mut input = [0; MAX_GROUP_INPUT + COPY_PADDING];
                    input[..remaining.len()].copy_from_slice(remaining);
                    self.decode_group(&input)?
                }
            };
            if consumed_size > remaining.len() {
                return Err(LzError::Truncated);
            }
            self.bytes_read += consumed_size;
        }
        Ok(self.bytes_written == self.size)
    }

    /// Returns the bytes decoded so far.
    pub(crate) fn get_output(&self) -> &[u8] {
        &self.output_buffer[..self.bytes_written]
    }

    /// Decodes one group, stopping at the end of the output. Returns the number of input bytes consumed.
    #[inline(always)]
    fn decode_group(&mut self, input: &[u8; MAX_GROUP_INPUT + COPY_PADDING]) -> Result<usize, LzError> {
        let flags = u32::from_be_bytes([input[0], input[1], input[2], input[3]]);
        let distance_bits = 14 - (flags & 3);
        // A set bit after the thirtieth item ends the last run of literals.
        let mut item_flags = flags & !3 | 2;
        let output = self.output_buffer.as_mut_slice();
        let size = self.size;
        let mut input_offset = 4;
        let mut position = self.bytes_written;
        loop {
            let literal_count = item_flags.leading_zeros() as usize;
            output[position..position + 32].copy_from_slice(&input[input_offset..input_offset + 32]);
            if position + literal_count >= size {
                self.bytes_written = size;
                return Ok(input_offset + size - position);
            }
            input_offset += literal_count;
            position += literal_count;
            item_flags = item_flags << literal_count << 1;
            if item_flags == 0 {
                self.bytes_written = position;
                return Ok(input_offset);
            }
            let token = usize::from(u16::from_be_bytes([input[input_offset], input[input_offset + 1]]));
            let distance = (token & ((1 << distance_bits) - 1)) + 1;
            let length = (token >> distance_bits) + MIN_MATCH_LENGTH;
            if distance > position || position + length > size {
                return Err(LzError::OutOfRange);
            }
            copy_match(&mut output[position - distance..position + COPY_PADDING], distance, length);
            input_offset += 2;
            position += length;
        }
    }
}

/// Repeats the first `distance` bytes of `window` over the next `length` bytes.
#[inline(always)]
fn copy_match(window: &mut [u8], distance: usize, length: usize) {
    if distance >= length.min(16) {
        window.copy_within(..16, distance);
        if length > 16 {
            window.copy_within(16..32, distance + 16);
            window.copy_within(32..34, distance + 32);
        }
    } else {
        let mut pattern = [0; 16];
        pattern.copy_from_slice(&window[..16]);
        for offset in (0..length).step_by(distance) {
            window[distance + offset..][..16].copy_from_slice(&pattern);
        }
    }
}

fn read_declared_sizes(stream: &[u8]) -> Result<(u32, u32), LzError> {
    let size_fields = u64::from_le_bytes(*stream.first_chunk().ok_or(LzError::Truncated)?);
    Ok((size_fields as u32, (size_fields >> 32) as u32))
}

/// Decompresses all of `stream`.
pub fn decompress_stream(stream: &[u8]) -> Result<Vec<u8>, LzError> {
    let mut decoder = LzDecoder::default();
    decoder.start_stream(stream, read_declared_sizes(stream)?.0)?;
    decoder.decode_chunk(stream, usize::MAX)?;
    decoder.output_buffer.truncate(decoder.size);
    Ok(decoder.output_buffer)
}

/// Compresses `data` greedily, choosing the best of the four modes for each group.
pub fn compress_bytes(data: &[u8]) -> Vec<u8> {
    let match_distances = compute_match_distances(data);
    let mut stream = vec![0; PREFIX_SIZE];
    let mut position = 0;
    while position < data.len() {
        let groups = [0, 1, 2, 3].map(|mode| encode_group(data, &match_distances, position, mode));
        let Some((group, encoded_length)) =
            groups.iter().max_by_key(|(group, encoded_length)| encoded_length * 1024 / group.len())
        else {
            break;
        };
        stream.extend(group);
        position += encoded_length;
    }
    let sizes = data.len() as u64 | (stream.len() as u64) << 32;
    stream[..PREFIX_SIZE].copy_from_slice(&sizes.to_le_bytes());
    stream
}

/// Returns, for each position, the distance to the previous three bytes with the same hash, or zero.
fn compute_match_distances(data: &[u8]) -> Vec<u16> {
    let mut last_positions = vec![None; 1 << 13];
    let distances = data.windows(MIN_MATCH_LENGTH).enumerate().map(|(position, bytes)| {
        let hash = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]).wrapping_mul(0x9E37_79B1) >> 19;
        last_positions[hash as usize]
            .replace(position)
            .and_then(|previous_position| u16::try_from(position - previous_position).ok())
            .unwrap_or(0)
    });
    distances.collect()
}

/// Encodes one group from `data[start..]` in `mode`. Returns the group and the number of bytes that it
/// covers.
fn encode_group(data: &[u8], match_distances: &[u16], start: usize, mode: u32) -> (Vec<u8>, usize) {
    let distance_bits = 14 - mode;
    let mut flags = mode;
    let mut group = vec![0; 4];
    let mut position = start;
    for item in 0..ITEMS_PER_GROUP {
        let Some(&literal) = data.get(position) else { break };
        let distance = match_distances.get(position).map_or(0, |&distance| usize::from(distance));
        let pairs = data[position..]
            .iter()
            .zip(&data[position - distance..])
            .take((4 << mode) + MIN_MATCH_LENGTH - 1);
        let is_in_window = (1..=1 << distance_bits).contains(&distance);
        let length = if is_in_window { pairs.take_while(|(a, b)| a == b).count() } else { 0 };
        if length >= MIN_MATCH_LENGTH {
            flags |= 1 << (31 - item);
            group.extend(
                ((((length - MIN_MATCH_LENGTH) << distance_bits) | (distance - 1)) as u16).to_be_bytes(),
            );
            position += length;
        } else {
            group.push(literal);
            position += 1;
        }
    }
    group[..4].copy_from_slice(&flags.to_be_bytes());
    (group, position - start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decompress_restores_input_when_matches_overlap() {
        for period in 1..40 {
            let data: Vec<u8> = (0..period).cycle().take(3000).collect();
            let stream = compress_bytes(&data);
            assert!(stream.len() < data.len() / 2, "period {period}");
            assert_eq!(decompress_stream(&stream), Ok(data), "period {period}");
        }
    }

    #[test]
    fn decompress_fails_when_match_precedes_output() {
        let stream = [3, 0, 0, 0, 14, 0, 0, 0, 0x80, 0, 0, 0, 0, 0];
        assert_eq!(decompress_stream(&stream), Err(LzError::OutOfRange));
    }

    #[test]
    fn decompress_fails_when_literals_are_missing() {
        let stream = [3, 0, 0, 0, 13, 0, 0, 0, 0, 0, 0, 0, b'a'];
        assert_eq!(decompress_stream(&stream), Err(LzError::Truncated));
    }
}
