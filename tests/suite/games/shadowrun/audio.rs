use std::fs;

use pakstack::formats::audio::ogg::{self as pages, OggError, VorbisHeader};
use pakstack::formats::audio::{Sound, Waveform, convert_to_vorbis};
use pakstack::{Error, Progress};

use super::tones::{DecodedAudio, assert_near, encode_ogg, encode_wav, generate_tone, get_song_path};

fn convert_song(bytes: Vec<u8>, rate: u32, model: Option<Vec<u8>>) -> pakstack::Result<Vec<u8>> {
    let model = model.map(|model| Sound::from_bytes("model", model));
    convert_to_vorbis(&Sound::from_bytes("song.txt", bytes), rate, model.as_ref(), &Progress::default())
        .map(|song| song.ogg)
}

#[test]
fn convert_detects_every_format_and_adds_no_gap() {
    for extension in ["mp3", "flac", "m4a", "opus", "ogg"] {
        let decoded = DecodedAudio::from_ogg(
            &convert_song(fs::read(get_song_path(extension)).unwrap(), 48_000, None).unwrap(),
        );
        assert_eq!((decoded.rate, decoded.channels[0].len()), (48_000, 24_000), "{extension}");
        assert_near(decoded.measure_level(0, 440.0), 0.4, extension);
        assert_near(decoded.measure_level(1, 660.0), 0.4, extension);
        assert_near(decoded.measure_level(1, 440.0), 0.0, extension);
    }
}

#[test]
fn convert_maps_mono_and_surround_to_stereo() {
    let sine = || generate_tone(22_050, 440.0, 0.5, 5_000).into_iter().map(|frame| frame[0]);
    let mono = DecodedAudio::from_ogg(
        &convert_song(encode_wav(22_050, 1, &sine().collect::<Vec<_>>()), 44_100, None).unwrap(),
    );
    assert_eq!(mono.channels[1].len(), 10_000);
    assert_near(mono.measure_level(0, 440.0), 0.5, "left");
    assert_near(mono.measure_level(1, 440.0), 0.5, "right");

    let rear_left: Vec<_> = sine().flat_map(|sample| [0.0, 0.0, 0.0, 0.0, sample, 0.0]).collect();
    let surround =
        DecodedAudio::from_ogg(&convert_song(encode_wav(22_050, 6, &rear_left), 22_050, None).unwrap());
    assert!(surround.measure_level(0, 440.0) > 0.15);
    assert_near(surround.measure_level(1, 440.0), 0.0, "right");
}

#[test]
fn convert_matches_reference_loudness() {
    let model = encode_ogg(44_100, &generate_tone(44_100, 440.0, 0.2, 22_050));
    for (level, gain) in [(0.05, 12.0), (0.8, -12.0)] {
        let song = encode_wav(44_100, 2, generate_tone(44_100, 440.0, level, 22_050).as_flattened());
        let (song, model) = (Sound::from_bytes("song", song), Sound::from_bytes("model", model.clone()));
        let result = convert_to_vorbis(&song, 44_100, Some(&model), &Progress::default()).unwrap();
        assert_near(DecodedAudio::from_ogg(&result.ogg).measure_level(0, 440.0), 0.2, "matched");
        assert!((result.gain_decibels - gain).abs() < 0.3, "{}", result.gain_decibels);
    }
}

#[test]
fn convert_limits_gain_before_clipping() {
    let loud = encode_wav(44_100, 2, generate_tone(44_100, 3000.0, 1.0, 22_050).as_flattened());
    let mut random = fastrand::Rng::with_seed(1);
    let rattle: Vec<_> = (0..22_050).map(|_| if random.u8(..) < 40 { 0.3 } else { -0.3 }).collect();
    let peak =
        DecodedAudio::from_ogg(&convert_song(encode_wav(44_100, 1, &rattle), 48_000, Some(loud)).unwrap())
            .measure_peak();
    assert!((0.7..1.0).contains(&peak), "{peak}");
}

#[test]
fn convert_keeps_volume_when_loudness_is_unmeasurable() {
    let model = encode_ogg(44_100, &generate_tone(44_100, 440.0, 0.2, 22_050));
    for (level, frames) in [(0.0, 22_050), (0.5, 4_410)] {
        let song = encode_wav(44_100, 2, generate_tone(44_100, 440.0, level, frames).as_flattened());
        assert_near(
            DecodedAudio::from_ogg(&convert_song(song, 44_100, Some(model.clone())).unwrap())
                .measure_level(0, 440.0),
            level,
            "level",
        );
    }
}

#[test]
fn convert_refuses_incomplete_song_by_name() {
    let half = |extension| {
        let bytes = fs::read(get_song_path(extension)).unwrap();
        bytes[..bytes.len() / 2].to_vec()
    };
    let cases = [
        (b"<html>Not found</html>".to_vec(), "not a song"),
        (encode_wav(44_100, 2, &[]), "no sound"),
        (half("flac"), "cut short"),
        (half("mp3"), "cut short"),
    ];
    for (bytes, cause) in cases {
        let message = convert_song(bytes, 44_100, None).unwrap_err().to_string();
        assert!(message.contains("song.txt") && message.contains(cause), "{message}");
    }
}

#[test]
fn convert_stops_when_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(
        convert_to_vorbis(&Sound::from_file(get_song_path("flac")), 48_000, None, &progress),
        Err(Error::Cancelled)
    ));
}

#[test]
fn waveform_locates_loud_section() {
    let samples: Vec<_> = [0.0, 0.5, 0.0, 0.25].into_iter().flat_map(|level| vec![level; 480_000]).collect();
    let waveform =
        Waveform::from_sound(&Sound::from_bytes("steps", encode_wav(48_000, 1, &samples))).unwrap();
    assert_eq!((waveform.seconds, waveform.format.to_string().as_str()), (40.0, "48 kHz mono · WAV"));
    for (bar, level) in waveform.compute_bar_heights(4).zip([0.0, 0.5, 0.0, 0.25]) {
        assert_near(bar, level, "bar");
    }
    for extension in ["mp3", "m4a", "opus", "ogg"] {
        assert_eq!(
            Waveform::from_sound(&Sound::from_file(get_song_path(extension))).unwrap().seconds,
            0.5,
            "{extension}"
        );
    }
}

#[test]
fn split_streams_follows_pages_not_byte_pattern() {
    let mut decoy = pakstack::formats::audio::OggVorbisEncoder::new(48_000, "OggS\u{1}\u{2} OggS").unwrap();
    decoy.write_frames(&generate_tone(48_000, 440.0, 0.5, 900)).unwrap();
    let files = [
        decoy.finish().unwrap(),
        fs::read(get_song_path("ogg")).unwrap(),
        fs::read(get_song_path("opus")).unwrap(),
    ];
    let joined = files.join(&b"TAG and padding\0\0"[..]);
    let streams = pages::split_streams(joined.as_slice()).unwrap();
    assert_eq!(streams.len(), 3);
    for (stream, file) in streams.iter().zip(&files) {
        assert_eq!(&joined[stream.range.start as usize..stream.range.end as usize], file);
        assert_eq!(stream.crc, crc32fast::hash(file));
    }
    assert_eq!(
        (streams[0].vorbis, streams[0].frame_count),
        (Some(VorbisHeader { channels: 2, rate: 48_000 }), 900)
    );
    assert_eq!(streams[2].vorbis, None);
}

#[test]
fn split_streams_detects_truncation_or_corruption() {
    let whole = fs::read(get_song_path("ogg")).unwrap();
    for index in (4..whole.len()).step_by(53).chain([58]) {
        let cut = [&whole, &whole[..index]].concat();
        assert!(
            matches!(pages::split_streams(cut.as_slice()), Err(OggError::Truncated(2))),
            "cut at {index}"
        );
        assert!(
            pages::split_streams([&whole[..index], &whole].concat().as_slice()).is_err(),
            "joined at {index}"
        );
        let mut changed = whole.clone();
        changed[index] ^= 0x10;
        assert!(pages::split_streams(changed.as_slice()).is_err(), "changed at {index}");
    }
}
