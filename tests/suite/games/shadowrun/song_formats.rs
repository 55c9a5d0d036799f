//! Unusual and damaged song files, which must be converted whole or refused.

use std::fs;

use pakstack::Progress;
use pakstack::formats::audio::{Sound, convert_to_vorbis, rewrite_vorbis_headers};

use super::tones::{DecodedAudio, assert_near, encode_wav, get_song_path};

fn read_song(extension: &str) -> Vec<u8> {
    fs::read(get_song_path(extension)).unwrap()
}

fn convert_song(bytes: Vec<u8>) -> Result<DecodedAudio, String> {
    let result = convert_to_vorbis(&Sound::from_bytes("song", bytes), 16_000, None, &Progress::default());
    result.map(|song| DecodedAudio::from_ogg(&song.ogg)).map_err(|error| error.to_string())
}

#[test]
fn convert_keeps_all_audio_when_mp3s_are_concatenated() {
    let decoded = convert_song(read_song("mp3").repeat(3)).unwrap();
    assert!((24_000..27_000).contains(&decoded.channels[0].len()), "{}", decoded.channels[0].len());
}

#[test]
fn convert_refuses_song_when_bytes_are_zeroed() {
    for extension in ["mp3", "m4a", "flac"] {
        let mut bytes = read_song(extension);
        let start = bytes.len() * if extension == "flac" { 7 } else { 4 } / 10;
        bytes[start..start + 600].fill(0);
        let message = convert_song(bytes).err().unwrap_or_else(|| panic!("{extension} was accepted"));
        assert!(message.contains("damaged"), "{extension}: {message}");
    }
}

#[test]
fn convert_refuses_wavpack_by_name() {
    let bytes = [&b"wvpk"[..], &[0; 30], &encode_wav(8000, 1, &[0.5; 8000])].concat();
    assert!(convert_song(bytes).err().unwrap().contains("WavPack"));
}

#[test]
fn convert_decodes_flac_when_cuesheet_is_irregular() {
    const STREAM_INFO_END: usize = 42;
    let flac = read_song("flac");
    let cuesheet = [&[5, 0, 1, 144][..], &[1; 400]].concat();
    let bytes = [&flac[..STREAM_INFO_END], &cuesheet, &flac[STREAM_INFO_END..]].concat();
    assert_near(convert_song(bytes).unwrap().measure_level(0, 440.0), 0.4, "left");
}

#[test]
fn convert_decodes_aiff() {
    assert_near(convert_song(read_song("aiff")).unwrap().measure_level(1, 660.0), 0.4, "right");
}

#[test]
fn rewrite_vorbis_headers_scales_every_sample() {
    let original = read_song("ogg");
    let expected = DecodedAudio::from_ogg(&original).channels.concat();
    for gain in [0.013, 0.7, 1.0, 2.1] {
        let scaled = rewrite_vorbis_headers(&original, gain, Some("Title")).unwrap();
        let actual = DecodedAudio::from_ogg(&scaled).channels.concat();
        assert_eq!(actual.len(), expected.len());
        assert!(actual.iter().zip(&expected).all(|(a, b)| (a / gain - b).abs() < 1e-4), "{gain}");
    }
    assert!(rewrite_vorbis_headers(&read_song("opus"), 0.5, None).is_none());
}
