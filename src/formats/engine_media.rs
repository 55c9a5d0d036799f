//! Finds the images and sounds that the loaders of Quake 3 engines reject. Most need only a header.

use std::io::{self, BufReader, ErrorKind, Read};

/// The pixel count above which the image loaders overflow.
const MAX_PIXEL_COUNT: u64 = 0x1FFF_FFFF;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Why an engine cannot use an image or a sound.
#[derive(Debug, PartialEq)]
pub(crate) struct MediaDefect {
    /// A description that completes "It is …".
    pub(crate) cause: &'static str,
    /// Whether the loader aborts the map. Otherwise only the image or sound is lost.
    pub(crate) aborts_map: bool,
}

/// The extensions that [`find_media_defect`] checks.
pub(crate) const EXTENSIONS: &[&str] = &["tga", "jpg", "jpeg", "png", "bmp", "pcx", "wav", "ogg", "opus"];

/// Checks `content` of `size` bytes with the loader for the lower-case `extension`.
pub(crate) fn find_media_defect(
    extension: &str,
    size: u64,
    content: impl Read,
) -> io::Result<Option<MediaDefect>> {
    // The engines treat an empty file as absent.
    if size == 0 {
        return Ok(None);
    }
    let mut content = BufReader::with_capacity(1024, content);
    let mut header = Vec::new();
    content.by_ref().take(64).read_to_end(&mut header)?;
    let content = &mut header.as_slice().chain(content);
    let result = match extension {
        "tga" => check_tga(size, content),
        "bmp" => check_bmp(size, content),
        "wav" => check_wav(content),
        "jpg" | "jpeg" => check_jpeg(content),
        "png" if !header.starts_with(PNG_SIGNATURE) => Ok(Some("not a PNG image")),
        "pcx" if !header.starts_with(&[10, 5, 1, 8]) => Ok(Some("not a PCX image with 256 colours")),
        "ogg" if !has_ogg_codec(&header, b"\x01vorbis") => Ok(Some("not an Ogg Vorbis sound")),
        "opus" if !has_ogg_codec(&header, b"OpusHead") => Ok(Some("not an Opus sound")),
        _ => Ok(None),
    };
    let cause = match result {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Some("cut short"),
        result => result?,
    };
    Ok(cause.map(|cause| MediaDefect {
        cause: if extension != "png" && header.starts_with(PNG_SIGNATURE) {
            "a PNG image under another extension"
        } else if !extension.starts_with("jp") && header.starts_with(b"\xFF\xD8\xFF") {
            "a JPEG image under another extension"
        } else {
            cause
        },
        aborts_map: matches!(extension, "tga" | "bmp"),
    }))
}

type CheckResult = io::Result<Option<&'static str>>;

fn read_array<const N: usize>(content: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    content.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn skip_bytes(content: &mut impl Read, byte_count: u64) -> io::Result<()> {
    let skipped_count = io::copy(&mut content.take(byte_count), &mut io::sink())?;
    if skipped_count < byte_count { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
}

fn decode_little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn has_ogg_codec(header: &[u8], signature: &[u8]) -> bool {
    header.starts_with(b"OggS") && memchr::memmem::find(header, signature).is_some()
}

fn check_tga(size: u64, content: &mut impl Read) -> CheckResult {
    let header: [u8; 18] = read_array(content)?;
    let [id_length, color_map_type, image_type, .., pixel_bits, _] = header;
    let pixel_count = decode_little_endian(&header[12..14]) * decode_little_endian(&header[14..16]);
    let pixel_bytes = u64::from(pixel_bits / 8);
    match (color_map_type, image_type, pixel_bits) {
        (1, 1 | 2 | 3 | 9 | 10, _) => return Ok(Some("a colour-mapped TGA image")),
        (0, 11, _) => return Ok(Some("a compressed grey TGA image")),
        (0, 2 | 10, 24 | 32) | (0, 3, 8 | 24 | 32) => {}
        (0, 2 | 3 | 10, _) => return Ok(Some("a TGA image with neither 24 nor 32 bits per pixel")),
        _ => return Ok(Some("not a TGA image")),
    }
    if !(1..=MAX_PIXEL_COUNT).contains(&pixel_count) {
        return Ok(Some("a TGA image with an invalid size"));
    }
    if image_type != 10 {
        return Ok((size < 18 + u64::from(id_length) + pixel_count * pixel_bytes).then_some("cut short"));
    }
    skip_bytes(content, id_length.into())?;
    let mut packet = [0; 128 * 4];
    let mut decoded_count = 0;
    while decoded_count < pixel_count {
        let [packet_header] = read_array(content)?;
        let run_length = u64::from(packet_header & 0x7F) + 1;
        let stored_count = if packet_header & 0x80 == 0 { run_length } else { 1 };
        content.read_exact(&mut packet[..(stored_count * pixel_bytes) as usize])?;
        decoded_count += run_length;
    }
    Ok(None)
}

fn check_bmp(size: u64, content: &mut impl Read) -> CheckResult {
    let header: [u8; 54] = read_array(content)?;
    Ok(if !header.starts_with(b"BM") {
        Some("not a BMP image")
    } else if decode_little_endian(&header[2..6]) != size {
        Some("a BMP image whose header has the wrong size")
    } else if header[30..34] != [0; 4] {
        Some("a compressed BMP image")
    } else {
        (header[28] < 8).then_some("a BMP image with fewer than 256 colours")
    })
}

fn check_jpeg(content: &mut impl Read) -> CheckResult {
    if read_array(content)? != [0xFF, 0xD8] {
        return Ok(Some("not a JPEG image"));
    }
    loop {
        // The decoder skips any bytes between segments.
        while read_array(content)? != [0xFF] {}
        let mut marker = 0xFF;
        while marker == 0xFF {
            [marker] = read_array(content)?;
        }
        if matches!(marker, 0 | 1 | 0xD0..=0xD9) {
            continue;
        }
        let length = u16::from_be_bytes(read_array(content)?);
        if matches!(marker, 0xC0..=0xC2 | 0xC9 | 0xCA) {
            return Ok(match read_array::<6>(content)? {
                [8, .., 1 | 3] => None,
                [8, ..] => Some("a CMYK JPEG image"),
                _ => Some("a JPEG image with more than 8 bits per channel"),
            });
        }
        skip_bytes(content, length.saturating_sub(2).into())?;
    }
}

fn check_wav(content: &mut impl Read) -> CheckResult {
    if !read_array::<12>(content)?.starts_with(b"RIFF") {
        return Ok(Some("not a WAV sound"));
    }
    loop {
        let chunk: [u8; 8] = read_array(content)?;
        if chunk.starts_with(b"fmt ") {
            break;
        }
        skip_bytes(content, decode_little_endian(&chunk[4..]).next_multiple_of(2))?;
    }
    let format: [u8; 16] = read_array(content)?;
    let [encoding, channel_count, sample_bits] =
        [0, 2, 14].map(|offset| decode_little_endian(&format[offset..][..2]));
    Ok(match (encoding, channel_count, sample_bits) {
        (1 | 0xFFFE, 1 | 2, 8 | 16) => None,
        (1 | 0xFFFE, _, 8 | 16) => Some("a WAV sound with more than two channels"),
        _ => Some("a WAV sound that is not 8-bit or 16-bit PCM"),
    })
}
