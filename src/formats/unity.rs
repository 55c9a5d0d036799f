//! Unity 4 assets files (SerializedFile format 9). A file can be 2 GB, so only the object table and the
//! AudioClip records are read.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, IoContext, Result};

const SUPPORTED_FORMAT: u32 = 9;
const HEADER_LEN: u32 = 20;
const AUDIO_CLIP: u16 = 83;
/// The value of `m_Stream` for a clip whose audio is in the resS.
const STREAMED: u32 = 2;
/// The maximum accepted length of a name or version string.
const MAX_STRING_LEN: u32 = 1024;
/// The size of a streamed clip's record after its name: four 32-bit settings and a [`StreamPointer`].
const STREAMED_TAIL_LEN: u32 = 24;

/// The value of `m_Type` for Ogg Vorbis.
pub(crate) const OGG_VORBIS: u32 = 14;

/// The location of a streamed clip's audio in the resS file. A soundtrack change rewrites these eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StreamPointer {
    /// The size of the audio in bytes.
    pub size: u32,
    /// The offset of the audio in the resS file.
    pub offset: u32,
}

impl StreamPointer {
    /// Converts a byte range. Returns `None` if `range` exceeds 32-bit offsets.
    pub(crate) fn from_range(range: &Range<u64>) -> Option<Self> {
        let offset = u32::try_from(range.start).ok()?;
        let end = u32::try_from(range.end).ok()?;
        Some(Self { size: end.checked_sub(offset)?, offset })
    }

    /// Returns the byte range in the resS file.
    pub(crate) fn to_range(self) -> Range<u64> {
        u64::from(self.offset)..u64::from(self.offset) + u64::from(self.size)
    }

    /// Encodes the pointer as it is stored in the assets file.
    pub fn to_bytes(self) -> [u8; 8] {
        (u64::from(self.offset) << 32 | u64::from(self.size)).to_le_bytes()
    }
}

/// An AudioClip's entry in the object table.
#[derive(Clone, Copy, Debug)]
pub struct ClipObject {
    /// The object's id within the file.
    pub path_id: u64,
    /// The file offset of the record.
    pub start: u64,
    /// The size of the record in bytes.
    pub len: u32,
}

impl ClipObject {
    /// Returns false if the record is so large that it must embed its audio, and so need not be read.
    pub(crate) fn is_possibly_streamed(&self) -> bool {
        self.len <= 4 + MAX_STRING_LEN + STREAMED_TAIL_LEN
    }
}

/// The parsed fields of an AudioClip.
#[derive(Clone, Debug)]
pub struct AudioClipRecord {
    /// The value of `m_Name`.
    pub name: String,
    /// `m_Type`, such as [`OGG_VORBIS`].
    pub encoding: u32,
    /// The value of `m_3D`.
    pub is_3d: bool,
    /// The size of the audio in bytes.
    pub size: u32,
    /// The offset of the `size` field in the assets file.
    pub size_field_offset: u64,
    /// The location in the resS file, or `None` if the record embeds the audio.
    pub pointer: Option<StreamPointer>,
}

/// An open assets file whose object table has been read.
pub struct AssetsFile<R> {
    reader: R,
    path: PathBuf,
    /// The version of Unity that built the file.
    pub unity_version: String,
    /// The number of objects of all classes.
    pub object_count: u32,
    /// The AudioClip objects, sorted by file offset.
    pub clip_objects: Vec<ClipObject>,
}

impl<R: Read + Seek> AssetsFile<R> {
    /// Reads the object table from `reader`. `path` is used in error messages.
    pub fn open(reader: R, path: &Path) -> Result<Self> {
        let mut assets = Self {
            reader,
            path: path.into(),
            unity_version: String::new(),
            object_count: 0,
            clip_objects: Vec::new(),
        };
        assets.read_object_table().map_err(create_corruption_mapper(path)).with_path_context("read", path)?;
        assets.clip_objects.sort_by_key(|object| object.start);
        Ok(assets)
    }

    fn read_object_table(&mut self) -> io::Result<()> {
        let invalid_file_error = |cause: String| io::Error::other(Error::new_invalid(&self.path, cause));
        let mut file = BufReader::with_capacity(1 << 16, &mut self.reader);
        // Only the header is big-endian.
        let [metadata_len, _file_len, format, data_offset, flags] =
            read_u32_array(&mut file)?.map(u32::swap_bytes);
        let byte_order = flags >> 24;
        if !(1..=99).contains(&format) {
            return Err(invalid_file_error(
                "this is not a Unity assets file. Check the game's folder.".into(),
            ));
        }
        if format != SUPPORTED_FORMAT {
            // Format 22 enlarged the header, and formats before 9 store the version at the end of the file.
            skip_bytes(&mut file, if format >= 22 { 28 } else { 0 })?;
            let version = if format > SUPPORTED_FORMAT { read_c_string(&mut file).ok() } else { None };
            return Err(invalid_file_error(format!(
                "this was made by {} (format {format}). Pakstack can only change the music of \
                 Unity 4 builds (format {SUPPORTED_FORMAT}).",
                version.map_or("another Unity".into(), |version| format!("Unity {}", version.escape_debug())),
            )));
        }
        if byte_order != 0 {
            return Err(invalid_file_error(
                "this is a big-endian console build. Use the game's PC or Mac build.".into(),
            ));
        }

        let mut table = file.take(metadata_len.into());
        self.unity_version = read_c_string(&mut table)?;
        let _platform = read_u32(&mut table)?;
        for _ in 0..read_u32(&mut table)? {
            skip_type_tree(&mut table)?;
        }
        let has_64_bit_ids = read_u32(&mut table)? != 0;
        self.object_count = read_u32(&mut table)?;
        for _ in 0..self.object_count {
            let path_id = if has_64_bit_ids {
                u64::from_le_bytes(read_bytes(&mut table)?)
            } else {
                read_u32(&mut table)?.into()
            };
            let [start, len, _type, class_and_destroyed] = read_u32_array(&mut table)?;
            if class_and_destroyed == u32::from(AUDIO_CLIP) {
                let start = u64::from(data_offset) + u64::from(start);
                self.clip_objects.push(ClipObject { path_id, start, len });
            }
        }
        Ok(())
    }

    /// Reads the record of `object`.
    pub fn read_clip(&mut self, object: ClipObject) -> Result<AudioClipRecord> {
        read_clip_record(&mut self.reader, object)
            .map_err(create_corruption_mapper(&self.path))
            .with_path_context("read", &self.path)
    }

    /// Lists the Ogg Vorbis clips whose audio is in the resS file, in file order.
    pub fn list_streamed_ogg_clips(&mut self) -> Result<Vec<(AudioClipRecord, StreamPointer)>> {
        let mut streamed_clips = Vec::new();
        for object in self.clip_objects.clone().into_iter().filter(ClipObject::is_possibly_streamed) {
            let clip = self.read_clip(object)?;
            if clip.encoding == OGG_VORBIS
                && let Some(pointer) = clip.pointer
            {
                streamed_clips.push((clip, pointer));
            }
        }
        Ok(streamed_clips)
    }
}

fn read_clip_record(reader: &mut (impl Read + Seek), object: ClipObject) -> io::Result<AudioClipRecord> {
    reader.seek(SeekFrom::Start(object.start))?;
    let mut record = BufReader::with_capacity(256, reader.take(object.len.into()));
    let name_len = read_u32(&mut record)?;
    if name_len > MAX_STRING_LEN {
        return Err(ErrorKind::InvalidData.into());
    }
    let padded_len = name_len.next_multiple_of(4);
    let mut name = vec![0; padded_len as usize];
    record.read_exact(&mut name)?;
    name.truncate(name_len as usize);
    let [_format, encoding, flags, stream, size] = read_u32_array(&mut record)?;
    let is_streamed = stream == STREAMED && object.len == 4 + padded_len + STREAMED_TAIL_LEN;
    Ok(AudioClipRecord {
        name: String::from_utf8_lossy_owned(name),
        encoding,
        is_3d: flags & 0xff != 0,
        size,
        size_field_offset: object.start + u64::from(4 + padded_len + 16),
        pointer: if is_streamed {
            Some(StreamPointer { size, offset: read_u32(&mut record)? })
        } else {
            None
        },
    })
}

/// Skips one type tree. It counts pending nodes instead of recursing, so a deep tree cannot overflow the
/// stack.
fn skip_type_tree(table: &mut impl BufRead) -> io::Result<()> {
    let _class = read_u32(table)?;
    let mut pending_node_count = 1u64;
    while pending_node_count > 0 {
        let _type = read_c_string(table)?;
        let _name = read_c_string(table)?;
        let [.., child_count] = read_u32_array::<6>(table)?;
        pending_node_count = (pending_node_count - 1).saturating_add(child_count.into());
    }
    Ok(())
}

fn create_corruption_mapper(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| match error.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::InvalidData => io::Error::other(Error::new_invalid(
            path,
            "this file is damaged or cut short. Have Steam or GOG Galaxy verify the game's files.",
        )),
        _ => error,
    }
}

fn read_bytes<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

fn read_u32(reader: &mut impl Read) -> io::Result<u32> {
    read_bytes(reader).map(u32::from_le_bytes)
}

fn read_u32_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u32; N]> {
    let mut words = [[0; 4]; N];
    reader.read_exact(words.as_flattened_mut()).map(|()| words.map(u32::from_le_bytes))
}

fn skip_bytes(reader: &mut impl Read, len: u64) -> io::Result<u64> {
    io::copy(&mut reader.take(len), &mut io::sink())
}

fn read_c_string(reader: &mut impl BufRead) -> io::Result<String> {
    let mut text = Vec::new();
    reader.take(MAX_STRING_LEN.into()).read_until(0, &mut text)?;
    match text.pop() {
        Some(0) => Ok(String::from_utf8_lossy_owned(text)),
        _ => Err(ErrorKind::InvalidData.into()),
    }
}

/// Writes an assets file with the streamed Ogg `clips`, preceded by `padding_len` bytes of other objects as a
/// sparse region.
pub fn write_assets(
    output: &mut (impl Write + Seek),
    padding_len: u32,
    clips: &[(&str, StreamPointer)],
) -> io::Result<()> {
    const TEXTURE: u32 = 28;
    const TEXTURE_LEN: usize = 1 << 15;
    let encode_little_endian =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();

    let padding_len = padding_len.next_multiple_of(8);
    let mut objects: Vec<_> = (0..padding_len)
        .step_by(TEXTURE_LEN)
        .map(|start| [start, (padding_len - start).min(TEXTURE_LEN as u32), TEXTURE])
        .collect();
    let mut records = Vec::new();
    for (name, pointer) in clips {
        records.resize(records.len().next_multiple_of(8), 0);
        let start = records.len();
        records.extend(encode_little_endian(&[name.len() as u32]).into_iter().chain(name.bytes()));
        records.resize(records.len().next_multiple_of(4), 0);
        records.extend(encode_little_endian(&[2, OGG_VORBIS, 0, STREAMED, pointer.size, pointer.offset]));
        objects.push([padding_len + start as u32, (records.len() - start) as u32, AUDIO_CLIP.into()]);
    }

    let mut metadata = [&b"4.6.2f1\0"[..], &encode_little_endian(&[5, 0, 0, objects.len() as u32])].concat();
    for (path_id, [start, len, class]) in (1..).zip(objects) {
        metadata.extend(encode_little_endian(&[path_id, start, len, class, class]));
    }
    metadata.extend([0; 5]);
    let data_offset = (HEADER_LEN + metadata.len() as u32).next_multiple_of(4096);
    let file_len = data_offset + padding_len + records.len() as u32;
    output.write_all(
        [metadata.len() as u32, file_len, SUPPORTED_FORMAT, data_offset, 0]
            .map(u32::to_be_bytes)
            .as_flattened(),
    )?;
    output.write_all(&metadata)?;
    output.seek(SeekFrom::Start((data_offset + padding_len).into()))?;
    output.write_all(&records)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_range_returns_none_when_end_exceeds_32_bits() {
        let max_offset = u64::from(u32::MAX);
        assert_eq!(
            StreamPointer::from_range(&(1..max_offset)).map(StreamPointer::to_range),
            Some(1..max_offset)
        );
        assert_eq!(StreamPointer::from_range(&(1..max_offset + 1)), None);
    }
}
