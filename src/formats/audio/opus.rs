//! Decodes Opus packets, which symphonia can demultiplex but not decode.

use ropus::OpusMSDecoder;
use symphonia::core::packet::Packet;

use super::decode::ChannelPosition::{self, Centre, Left, LowFrequency, Right};

/// The maximum number of frames in one packet (120 ms).
const MAX_FRAMES: usize = 5760;

pub(crate) struct OpusDecoder {
    /// The number of initial frames to discard.
    pub(crate) pre_skip: u64,
    decoder: OpusMSDecoder,
    channel_positions: Vec<ChannelPosition>,
    pcm: Vec<i16>,
}

impl OpusDecoder {
    pub(crate) const SAMPLE_RATE: u32 = 48_000;

    /// Creates a decoder from `header`, the identification header of RFC 7845.
    pub(crate) fn new(header: &[u8]) -> Option<Self> {
        let &[
            _version,
            channels,
            skip_low,
            skip_high,
            _,
            _,
            _,
            _,
            gain_low,
            gain_high,
            family,
            ref table @ ..,
        ] = header.strip_prefix(b"OpusHead")?
        else {
            return None;
        };
        let (streams, coupled_streams, mapping) = match (family, table) {
            (0, _) => (1, channels.checked_sub(1)?, &[0, 1][..]),
            (_, [streams, coupled_streams, mapping @ ..]) => (*streams, *coupled_streams, mapping),
            _ => return None,
        };
        let channel_count = usize::from(channels);
        let mut decoder = OpusMSDecoder::new(
            Self::SAMPLE_RATE as i32,
            channels.into(),
            streams.into(),
            coupled_streams.into(),
            mapping.get(..channel_count)?,
        )
        .ok()?;
        decoder.set_gain(i16::from_le_bytes([gain_low, gain_high]).into());
        let channel_positions = match (family, channel_count) {
            (1, 3 | 5 | 6) => [Left, Centre, Right, Left, Right, LowFrequency][..channel_count].into(),
            (1, 4) => vec![Left, Right, Left, Right],
            (1, 7) => vec![Left, Centre, Right, Left, Right, Centre, LowFrequency],
            (1, 8) => vec![Left, Centre, Right, Left, Right, Left, Right, LowFrequency],
            _ => vec![Centre; channel_count],
        };
        let pre_skip = u16::from_le_bytes([skip_low, skip_high]).into();
        Some(Self { pre_skip, decoder, channel_positions, pcm: vec![0; MAX_FRAMES * channel_count] })
    }

    /// Replaces `samples` with the interleaved samples of `packet`, and returns the position of each channel.
    pub(crate) fn decode_packet(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> Vec<ChannelPosition> {
        let len = packet.data.len() as i32;
        let frame_count =
            self.decoder.decode(Some(&packet.data), len, &mut self.pcm, MAX_FRAMES as i32, false);
        let retained_frame_count =
            (frame_count.unwrap_or(0) as usize).saturating_sub(packet.trim_end.get() as usize);
        samples.clear();
        samples.extend(
            self.pcm
                .iter()
                .take(retained_frame_count * self.channel_positions.len())
                .map(|&sample| f32::from(sample) / 32768.0),
        );
        self.channel_positions.clone()
    }
}
