//! Decodes any supported audio format to stereo frames, without the encoder's delay and padding.

use std::fmt;
use std::io::{ErrorKind, Seek};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::opus::OpusDecoder;
use super::tags::SongTags;
use super::{Frame, Sound, container, mp4};
use crate::{Error, IoContext, Result};

const SUPPORTED_SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1_000..=768_000;

/// The encoding of a sound. Displays as "48 kHz stereo · Ogg Vorbis".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AudioFormat {
    /// The display name of the codec.
    pub codec: String,
    /// The sample rate in Hz.
    pub rate: u32,
    /// The number of channels.
    pub channels: usize,
}

impl fmt::Display for AudioFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} kHz ", f64::from(self.rate) / 1000.0)?;
        match self.channels {
            1 => write!(f, "mono · {}", self.codec),
            2 => write!(f, "stereo · {}", self.codec),
            channel_count => write!(f, "{channel_count} channels · {}", self.codec),
        }
    }
}

enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<OpusDecoder>),
}

/// A streaming decoder, whose memory use is independent of the sound's duration.
pub struct SoundDecoder {
    /// The format of the source.
    pub format: AudioFormat,
    /// The length in frames, if the container declares it.
    pub(crate) len: Option<u64>,
    /// Whether `len` is estimated from the bit rate.
    pub(super) len_is_estimate: bool,
    /// The tags of the source.
    pub(crate) tags: SongTags,
    /// For an MP3, the timestamp from which packets are audio although they exceed the declared length.
    untrimmed_timestamp: Option<i64>,
    /// The value of `cursor` at the first undecodable packet that followed decoded audio.
    first_error_cursor: Option<u64>,
    /// The value of `cursor` after the latest decoded packet.
    decoded_cursor: u64,
    path: PathBuf,
    reader: Box<dyn FormatReader>,
    track_id: u32,
    codec: Codec,
    /// The number of frames per unit of the container's time base.
    frames_per_tick: f64,
    /// The range of decoded frames that excludes the encoder's delay and padding.
    frame_range: Range<u64>,
    /// The number of frames decoded or skipped, including the delay.
    cursor: u64,
    samples: Vec<f32>,
    block: Vec<Frame>,
}

impl SoundDecoder {
    /// Opens `sound` and detects its format.
    pub fn open(sound: &Sound) -> Result<Self> {
        catch_decoder_panic(|| Self::probe_format(sound))
            .unwrap_or_else(|decode_error| Err(create_corruption_error(sound.get_path(), decode_error)))
    }

    fn probe_format(sound: &Sound) -> Result<Self> {
        let path = sound.get_path();
        let unknown_format_error = || {
            Error::new_invalid(
                path,
                "this is not a song that Pakstack can read. Use MP3, FLAC, WAV, AIFF, M4A, Opus or Ogg.",
            )
        };
        let mut source = sound.open()?;
        if let Some(name) = container::find_unsupported_format(&mut source) {
            let cause = format!("this song is {name}, which Pakstack cannot read. Save it as FLAC or WAV.");
            return Err(Error::new_invalid(path, cause));
        }
        let mut tags = SongTags::from_wav_info(&mut source);
        source.rewind().with_path_context("read", path)?;
        let edit_list_entry = mp4::read_edit_list_entry(&mut source);
        let mut source = container::hide_flac_cuesheet(source);
        source.rewind().with_path_context("read", path)?;
        let stream = MediaSourceStream::new(source, Default::default());
        let mut reader = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|_| unknown_format_error())?;
        let track = reader.default_track(TrackType::Audio).ok_or_else(unknown_format_error)?.clone();
        let params =
            track.codec_params.as_ref().and_then(|params| params.audio()).ok_or_else(unknown_format_error)?;

        let (codec, params, name) = if params.codec == CODEC_ID_OPUS {
            let opus =
                params.extra_data.as_deref().and_then(OpusDecoder::new).ok_or_else(unknown_format_error)?;
            (
                Codec::Opus(opus.into()),
                params.clone().with_sample_rate(OpusDecoder::SAMPLE_RATE).clone(),
                "opus",
            )
        } else {
            let decoder = symphonia::default::get_codecs()
                .make_audio_decoder(params, &AudioDecoderOptions::default())
                .map_err(|decode_error| {
                    Error::new_invalid(
                        path,
                        format!("Pakstack cannot decode this song ({decode_error}). Save it as FLAC or WAV."),
                    )
                })?;
            let params = decoder.codec_params().clone();
            let name = decoder.codec_info().short_name;
            (Codec::Symphonia(decoder), params, name)
        };
        let rate = params
            .sample_rate
            .filter(|rate| SUPPORTED_SAMPLE_RATES.contains(rate))
            .ok_or_else(unknown_format_error)?;
        let frames_per_tick = track
            .time_base
            .map_or(1.0, |base| f64::from(rate) * f64::from(base.numer.get()) / f64::from(base.denom.get()));
        let coded_len = track
            .duration
            .map(|ticks| (ticks.get() as f64 * frames_per_tick).round() as u64)
            .or(track.num_frames);

        tags.merge_revisions(&mut *reader);
        let container_name = reader.format_info().short_name;
        // Joined MP3s continue after the first one's declared length, and an estimate may be too short.
        let untrimmed_timestamp =
            (container_name == "mp3").then(|| match (track.num_frames, track.padding) {
                (Some(frame_count), Some(padding)) => {
                    frame_count.saturating_add(padding.into()).cast_signed()
                }
                _ => 0,
            });
        let itunes_tag = if name == "aac" { tags.itunes_gapless_info.as_deref() } else { None };
        let frame_range = itunes_tag
            .and_then(mp4::parse_itunes_frame_range)
            .or_else(|| Some(edit_list_entry?.compute_frame_range(rate, coded_len)))
            .unwrap_or(match &codec {
                Codec::Opus(opus) => opus.pre_skip..u64::MAX,
                Codec::Symphonia(_) => 0..u64::MAX,
            });
        Ok(Self {
            format: AudioFormat {
                codec: format_codec_name(if container_name == "aiff" { container_name } else { name }),
                rate,
                channels: params.channels.as_ref().map_or(2, Channels::count),
            },
            len: coded_len
                .map(|len| len.min(frame_range.end).saturating_sub(frame_range.start))
                .filter(|len| *len > 0),
            len_is_estimate: matches!(container_name, "mp3" | "aac") && track.delay.is_none(),
            tags,
            untrimmed_timestamp,
            first_error_cursor: None,
            decoded_cursor: 0,
            path: path.into(),
            reader,
            track_id: track.id,
            codec,
            frames_per_tick,
            frame_range,
            cursor: 0,
            samples: Vec::new(),
            block: Vec::new(),
        })
    }

    /// Returns the number of frames read or skipped, excluding the delay.
    pub(crate) fn get_position(&self) -> u64 {
        self.cursor.min(self.frame_range.end).saturating_sub(self.frame_range.start)
    }

    /// Decodes the next block of frames. Returns `None` at the end of the stream.
    pub fn read_block(&mut self) -> Result<Option<&[Frame]>> {
        while self.cursor < self.frame_range.end
            && let Some(packet) = self.read_packet()?
        {
            self.block.clear();
            catch_decoder_panic(|| self.decode_packet(&packet))
                .map_err(|decode_error| create_corruption_error(&self.path, decode_error))??;
            let first_frame = self.cursor;
            let decoded_frame_count = self.block.len() as u64;
            self.cursor = first_frame.saturating_add(if decoded_frame_count == 0 {
                self.count_packet_frames(&packet)
            } else {
                decoded_frame_count
            });
            if decoded_frame_count > 0 {
                self.decoded_cursor = self.cursor;
            }
            let to_block_index =
                |frame: u64| frame.saturating_sub(first_frame).min(decoded_frame_count) as usize;
            let output_range = to_block_index(self.frame_range.start)..to_block_index(self.frame_range.end);
            if !output_range.is_empty() {
                return Ok(Some(&self.block[output_range]));
            }
        }
        Ok(None)
    }

    /// Returns whether audio is missing from the middle of `sound`, after all of it was read without skipping.
    pub(super) fn has_lost_audio(&self, sound: &Sound) -> Result<bool> {
        // Bytes of a trailing tag may resemble a few packets, which must not count as resumed audio.
        let has_audio_after = |cursor: u64| self.decoded_cursor > cursor.saturating_add(2 * 1152);
        if self.first_error_cursor.is_some_and(has_audio_after) {
            return Ok(true);
        }
        if self.untrimmed_timestamp.is_none() {
            return Ok(false);
        }
        // The MP3 reader skips damaged bytes without reporting them.
        let contiguous_frame_count = container::count_contiguous_mp3_frames(sound.open()?);
        Ok(contiguous_frame_count > 0 && has_audio_after(contiguous_frame_count))
    }

    /// Skips packets without decoding them, up to the first packet boundary at or after frame `position`.
    pub(crate) fn skip_to_position(&mut self, position: u64) -> Result<()> {
        if self.get_position() >= position {
            return Ok(());
        }
        while self.get_position() < position
            && let Some(packet) = self.read_packet()?
        {
            self.cursor = self.cursor.saturating_add(self.count_packet_frames(&packet));
        }
        if let Codec::Symphonia(decoder) = &mut self.codec {
            decoder.reset();
        }
        Ok(())
    }

    fn count_packet_frames(&self, packet: &Packet) -> u64 {
        (packet.dur.get() as f64 * self.frames_per_tick).round() as u64
    }

    fn read_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match catch_decoder_panic(|| self.reader.next_packet()).flatten() {
                Ok(Some(packet)) if packet.track_id != self.track_id => {}
                Ok(Some(mut packet))
                    if self.untrimmed_timestamp.is_some_and(|first| packet.pts.get() >= first) =>
                {
                    packet.trim_end = Duration::ZERO;
                    return Ok(Some(packet));
                }
                Ok(packet) => return Ok(packet),
                Err(SymphoniaError::ResetRequired) => return Ok(None),
                Err(SymphoniaError::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                Err(SymphoniaError::IoError(error)) => {
                    return Err(error).with_path_context("read", &self.path);
                }
                Err(decode_error) => return Err(create_corruption_error(&self.path, decode_error)),
            }
        }
    }

    /// Decodes `packet` into `self.block`. An undecodable packet is skipped.
    fn decode_packet(&mut self, packet: &Packet) -> Result<()> {
        let channel_positions = match &mut self.codec {
            Codec::Opus(opus) => opus.decode_packet(packet, &mut self.samples),
            Codec::Symphonia(decoder) => match decoder.decode(packet) {
                Ok(audio) if audio.spec().rate() != self.format.rate => {
                    return Err(create_corruption_error(&self.path, "its sample rate changes part-way"));
                }
                Ok(audio) => {
                    audio.copy_to_vec_interleaved(&mut self.samples);
                    ChannelPosition::list_positions(audio.spec().channels())
                }
                Err(SymphoniaError::DecodeError(_) | SymphoniaError::IoError(_)) => {
                    if self.decoded_cursor > 0 {
                        self.first_error_cursor.get_or_insert(self.cursor);
                    }
                    return Ok(());
                }
                Err(decode_error) => return Err(create_corruption_error(&self.path, decode_error)),
            },
        };
        // Floating-point files may contain NaN or extreme samples, which the Vorbis encoder does not
        // validate.
        for sample in &mut self.samples {
            *sample = if sample.is_finite() { sample.clamp(-8.0, 8.0) } else { 0.0 };
        }
        match channel_positions.len() {
            0 => {}
            1 => self.block.extend(self.samples.iter().map(|&sample| [sample; 2])),
            2 => self.block.extend_from_slice(self.samples.as_chunks().0),
            channel_count => self.block.extend(
                self.samples
                    .chunks_exact(channel_count)
                    .map(|frame| ChannelPosition::downmix_frame(&channel_positions, frame)),
            ),
        }
        Ok(())
    }
}

/// Runs `operation` and converts a panic to an error. The decoding libraries overflow on some corrupt
/// headers.
fn catch_decoder_panic<T>(operation: impl FnOnce() -> T) -> Result<T, SymphoniaError> {
    catch_unwind(AssertUnwindSafe(operation)).map_err(|_| SymphoniaError::DecodeError("impossible values"))
}

fn create_corruption_error(path: &Path, cause: impl fmt::Display) -> Error {
    Error::new_invalid(path, format!("this song is damaged ({cause}). Download or export it again."))
}

fn format_codec_name(short_name: &str) -> String {
    match short_name {
        "vorbis" => "Ogg Vorbis".into(),
        "opus" => "Opus".into(),
        name if name.contains("pcm") => "WAV".into(),
        name => name.to_uppercase(),
    }
}

/// The stereo position of a surround channel.
#[derive(Clone, Copy)]
pub(super) enum ChannelPosition {
    Left,
    Right,
    Centre,
    LowFrequency,
}

impl ChannelPosition {
    fn list_positions(channels: &Channels) -> Vec<Self> {
        let Channels::Positioned(positions) = channels else { return vec![Self::Centre; channels.count()] };
        let left = Position::FRONT_LEFT | Position::REAR_LEFT | Position::SIDE_LEFT;
        let right = Position::FRONT_RIGHT | Position::REAR_RIGHT | Position::SIDE_RIGHT;
        let channel_position = |position| match position {
            Position::LFE1 => Self::LowFrequency,
            _ if left.contains(position) => Self::Left,
            _ if right.contains(position) => Self::Right,
            _ => Self::Centre,
        };
        positions.iter().map(channel_position).collect()
    }

    /// Downmixes `samples` to stereo. Each output channel is a weighted mean, so it cannot clip.
    fn downmix_frame(channel_positions: &[Self], samples: &[f32]) -> Frame {
        [0, 1].map(|output_channel| {
            let weights =
                channel_positions.iter().map(|channel_position| match (channel_position, output_channel) {
                    (Self::Left, 0) | (Self::Right, 1) => 1.0,
                    (Self::Centre, _) => std::f32::consts::FRAC_1_SQRT_2,
                    _ => 0.0,
                });
            let sum: f32 = weights.clone().zip(samples).map(|(weight, sample)| weight * sample).sum();
            sum / weights.sum::<f32>().max(1.0)
        })
    }
}
