//! The location of one Ogg stream, and the conversion of any sound into a stream that a track can play.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::formats::audio::ogg::{self, OggError, OggStream, VorbisHeader};
use crate::formats::audio::{
    CONVERSION_STEPS, ConvertedAudio, FileSlice, Sound, SoundDecoder, convert_to_vorbis,
};
use crate::state::{Conversion, SongDetails};
use crate::{Error, IoContext, Progress, Result};

/// The sample rate for a track whose original cannot be read. Hong Kong accepts no other rate.
const DEFAULT_SAMPLE_RATE: u32 = 48_000;
/// The suffix by which version 0.1.0, which stored no [`SongDetails`], recorded that loudness was matched.
const LEGACY_MATCHED_SUFFIX: &str = " to match";

/// One Ogg stream in a file: the resS, a pack's file, a backup or a replacement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Song {
    /// The file that contains the stream.
    pub(crate) file: PathBuf,
    /// The stream's byte range in `file`.
    pub(crate) range: Range<u64>,
    /// The stream's CRC-32. It is `None` for a baseline song, which a scan does not read.
    pub(crate) crc: Option<u32>,
    /// The name of the file from which the song was converted.
    pub(crate) source: Option<String>,
    /// A description of the conversion, such as "turned down 4.2 dB to match".
    pub(crate) note: Option<String>,
    /// The song's title and processing.
    pub(crate) details: SongDetails,
}

impl Song {
    /// Creates a song without a source or note.
    pub(crate) fn new(file: &Path, range: Range<u64>, crc: Option<u32>) -> Self {
        Self { file: file.into(), range, crc, source: None, note: None, details: SongDetails::default() }
    }

    /// Adds the stored record of the song's conversion. Missing `details` are derived from `note`.
    pub(super) fn with_provenance(
        self,
        source: Option<String>,
        note: Option<String>,
        details: Option<SongDetails>,
    ) -> Self {
        let details = details.unwrap_or_else(|| SongDetails {
            loudness_matched: note.as_ref().is_some_and(|note| note.ends_with(LEGACY_MATCHED_SUFFIX)),
            ..SongDetails::default()
        });
        Self { source, note, details, ..self }
    }

    /// Returns the stream's length in bytes.
    pub fn get_size(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }

    /// Returns the title from the song's tags, or else from the name of its source file.
    pub(crate) fn get_title(&self) -> Option<String> {
        self.details.title.clone().or_else(|| self.source.as_deref().map(super::names::format_song_title))
    }

    /// Reads the duration that the stream declares.
    pub(crate) fn read_seconds(&self) -> Option<f64> {
        let decoder = SoundDecoder::open(&self.to_sound()).ok()?;
        Some(decoder.len? as f64 / f64::from(decoder.format.rate))
    }

    /// Returns the stream as a decodable sound.
    pub(crate) fn to_sound(&self) -> Sound {
        Sound::from_file_range(&self.file, self.range.clone())
    }

    pub(super) fn open(&self) -> Result<FileSlice> {
        FileSlice::open(&self.file, self.range.clone())
    }

    pub(super) fn read_signature(&self) -> Option<StreamSignature> {
        StreamSignature::read(&mut File::open(&self.file).ok()?, &self.range)
    }

    pub(super) fn read_vorbis_format(&self) -> Option<VorbisHeader> {
        self.read_signature()?.vorbis
    }

    /// Copies the stream to `writer` and returns its CRC-32. Fails if the size or CRC is not the expected
    /// one.
    pub(super) fn copy_to(
        &self,
        writer: &mut dyn Write,
        output_path: &Path,
        progress: &Progress,
    ) -> Result<u32> {
        let mut reader = BufReader::with_capacity(1 << 18, self.open()?);
        let mut hasher = crc32fast::Hasher::new();
        let mut copied_length = 0;
        while let chunk @ [_, ..] = reader.fill_buf().with_path_context("read", &self.file)? {
            hasher.update(chunk);
            writer.write_all(chunk).with_path_context("write", output_path)?;
            let length = chunk.len();
            reader.consume(length);
            copied_length += length as u64;
            progress.advance(length as u64)?;
        }
        let crc = hasher.finalize();
        if copied_length != self.get_size() || self.crc.is_some_and(|expected| expected != crc) {
            return Err(Error::new_invalid(
                &self.file,
                "this music has changed since Pakstack read it. Install it again.",
            ));
        }
        Ok(crc)
    }

    /// Returns the stream's CRC-32, or `None` if [`Self::copy_to`] fails.
    pub(super) fn compute_crc(&self) -> Option<u32> {
        self.copy_to(&mut io::sink(), &self.file, &Progress::default()).ok()
    }
}

/// The properties of a stream that its first and last bytes determine.
#[derive(Clone, Copy)]
pub(super) struct StreamSignature {
    pub(crate) vorbis: Option<VorbisHeader>,
    /// The CRC-32 of those bytes, which include the stream's serial number and its last audio packets.
    pub(crate) fingerprint: u32,
}

impl StreamSignature {
    /// Reads the signature of `range` in `file`. Returns `None` if the file is too short.
    pub(crate) fn read(file: &mut File, range: &Range<u64>) -> Option<Self> {
        let length = range.end.checked_sub(range.start)?.min(4 * ogg::VORBIS_PREFIX_LEN as u64);
        let mut bytes = vec![0; 2 * length as usize];
        let (head, tail) = bytes.split_at_mut(length as usize);
        for (start, buffer) in [(range.start, head), (range.end - length, tail)] {
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(buffer)).ok()?;
        }
        Some(Self { vorbis: VorbisHeader::from_first_page(&bytes), fingerprint: crc32fast::hash(&bytes) })
    }
}

/// Converts sounds to the format, and optionally the loudness, of one track's original.
pub(super) struct SongConverter<'a> {
    pub(crate) original: &'a Song,
    pub(crate) match_loudness: bool,
}

impl SongConverter<'_> {
    pub(crate) fn get_target_format(&self) -> VorbisHeader {
        VorbisHeader {
            channels: 2,
            rate: self.original.read_vorbis_format().map_or(DEFAULT_SAMPLE_RATE, |vorbis| vorbis.rate),
        }
    }

    /// Copies `song` to `output` if it has the target format. Otherwise converts it.
    pub(crate) fn copy_or_convert_song(
        &self,
        song: &Sound,
        output: &Path,
        progress: &Progress,
    ) -> Result<Conversion> {
        let is_compatible =
            |stream: &OggStream| stream.frame_count > 0 && stream.vorbis == Some(self.get_target_format());
        let Some(OggStream { range, .. }) = verify_single_song(song)?.filter(is_compatible) else {
            return self.convert_song(song, output, progress);
        };
        let mut stream = song.open()?.take(range.end);
        File::create(output)
            .and_then(|mut file| io::copy(&mut stream, &mut file))
            .with_path_context("write", output)?;
        progress.advance(CONVERSION_STEPS)?;
        let details = SongDetails { title: song.read_title(), ..SongDetails::default() };
        Ok(Conversion { note: None, song: Some(details) })
    }

    /// Encodes `song` to `output` in the target format.
    pub(crate) fn convert_song(
        &self,
        song: &Sound,
        output: &Path,
        progress: &Progress,
    ) -> Result<Conversion> {
        let loudness_reference = self.match_loudness.then(|| self.original.to_sound());
        let ConvertedAudio { ogg, gain_decibels } =
            convert_to_vorbis(song, self.get_target_format().rate, loudness_reference.as_ref(), progress)?;
        std::fs::write(output, ogg).with_path_context("write", output)?;
        let details = SongDetails {
            title: song.read_title(),
            loudness_matched: self.match_loudness,
            gain_centibels: (10.0 * gain_decibels).round() as i16,
            ..SongDetails::default()
        };
        Ok(Conversion { note: Some(describe_gain(gain_decibels, self.match_loudness)), song: Some(details) })
    }
}

/// Returns the stream of `song` if it is an Ogg file. Fails if that is damaged or has several streams.
pub(super) fn verify_single_song(song: &Sound) -> Result<Option<OggStream>> {
    let cause = match song.list_ogg_streams()? {
        Ok(mut streams) if streams.len() < 2 => return Ok(streams.pop()),
        Ok(streams) => format!("this holds {} songs, not one. Install it as a pack.", streams.len()),
        Err(OggError::Truncated(_)) => "this song is cut short. Download or export it again.".into(),
        Err(OggError::Corrupt(_)) => "this song is damaged. Download or export it again.".into(),
        Err(_) => return Ok(None),
    };
    Err(Error::new_invalid(song.get_path(), cause))
}

/// Formats the note of a song that was converted with `gain_decibels`.
pub(super) fn describe_gain(gain_decibels: f32, is_matched: bool) -> String {
    let purpose = if is_matched { " to match" } else { "" };
    match gain_decibels {
        ..=-0.05 => format!("turned down {:.1} dB{purpose}", -gain_decibels),
        0.05.. => format!("turned up {gain_decibels:.1} dB{purpose}"),
        _ if is_matched => format!("no change of volume{purpose}"),
        _ => "converted at its own volume".into(),
    }
}
