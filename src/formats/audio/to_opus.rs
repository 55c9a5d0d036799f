//! Conversion to Ogg Opus, the only format that OpenSpades reads from a `.opus` file.

use ogg::{PacketWriteEndInfo, PacketWriter};
use ropus::{Application, Bitrate, Channels, Encoder};

use super::convert::{create_conversion_error, visit_blocks};
use super::opus::OpusDecoder;
use super::resample::Resampler;
use super::{Sound, SoundDecoder};
use crate::{Progress, Result};

/// The number of frames in each packet (20 ms).
const PACKET_FRAMES: usize = 960;

/// Converts `sound` to Ogg Opus. Mono input stays mono, because the game spatializes only mono sounds.
pub(crate) fn convert_to_opus(sound: &Sound, progress: &Progress) -> Result<Vec<u8>> {
    let decoder = SoundDecoder::open(sound)?;
    let rate = decoder.format.rate;
    let channels = if decoder.format.channels == 1 { Channels::Mono } else { Channels::Stereo };
    let mut resampler = Resampler::new(rate, OpusDecoder::SAMPLE_RATE)?;
    let mut frames = Vec::new();
    visit_blocks(sound, decoder, progress, 0, |block| {
        frames.extend(resampler.push_frames(block)?);
        Ok(())
    })?;
    frames.extend(resampler.finish()?);

    let encoder = Encoder::builder(OpusDecoder::SAMPLE_RATE, channels, Application::Audio)
        .bitrate(Bitrate::Bits(128_000));
    let mut encoder = encoder.build().map_err(create_conversion_error)?;
    let pre_skip = encoder.lookahead() as u16;
    let end = frames.len() + usize::from(pre_skip);
    frames.resize(end.next_multiple_of(PACKET_FRAMES), [0.0; 2]);

    let mut writer = PacketWriter::new(Vec::new());
    let mut write_packet = |packet, end_info, position: usize| {
        writer.write_packet(packet, 1, end_info, position as u64).map_err(create_conversion_error)
    };
    let header = [
        &b"OpusHead\x01"[..],
        &[channels.count() as u8],
        &pre_skip.to_le_bytes(),
        &rate.to_le_bytes(),
        &[0; 3],
    ];
    write_packet(header.concat(), PacketWriteEndInfo::EndPage, 0)?;
    write_packet([&b"OpusTags"[..], &[0; 8]].concat(), PacketWriteEndInfo::EndPage, 0)?;
    for (index, block) in frames.chunks(PACKET_FRAMES).enumerate() {
        let samples: Vec<f32> = block.iter().flat_map(|frame| &frame[..channels.count()]).copied().collect();
        let mut packet = vec![0; 1500];
        let length = encoder.encode_float(&samples, &mut packet).map_err(create_conversion_error)?;
        packet.truncate(length);
        let position = end.min((index + 1) * PACKET_FRAMES);
        write_packet(
            packet,
            if position == end { PacketWriteEndInfo::EndStream } else { PacketWriteEndInfo::NormalPacket },
            position,
        )?;
    }
    Ok(writer.into_inner())
}
