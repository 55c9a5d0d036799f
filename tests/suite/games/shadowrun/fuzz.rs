//! Mutated files are refused or read, and never cause a panic.

use std::io::Cursor;
use std::path::Path;
use std::{fs, panic};

use pakstack::formats::audio::{Sound, Waveform, ogg};
use pakstack::formats::unity::{AssetsFile, StreamPointer, write_assets};

use super::tones::{encode_wav, get_song_path};

fn mutate_bytes(sample: &[u8], seed: u64) -> Vec<u8> {
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), sample.to_vec());
    for _ in 0..random.usize(1..5) {
        // Headers and tables lie at the ends.
        let (reach, len) = (random.choice([100, 900, bytes.len()]).unwrap().min(bytes.len()), bytes.len());
        let index = if random.bool() { random.usize(..reach) } else { len - 1 - random.usize(..reach) };
        match random.u8(..8) {
            0 => bytes.truncate(index + 1),
            1 => drop(bytes.splice(index..index, sample[..random.usize(..64)].iter().copied())),
            2..5 => bytes[index..len.min(index + 4)].fill(random.choice([0, 0x7f, 0x80, 0xff]).unwrap()),
            _ => bytes[index] = random.u8(..),
        }
    }
    bytes
}

/// Recomputes each Ogg page's checksum, so that mutations reach the decoder.
fn repair_page_checksums(bytes: &mut [u8]) -> Option<()> {
    let header = bytes.get(..27).filter(|header| header.starts_with(b"OggS"))?;
    let lengths = bytes.get(27..27 + usize::from(header[26]))?;
    let len = 27 + lengths.len() + lengths.iter().map(|&len| usize::from(len)).sum::<usize>();
    let (page, rest) = bytes.split_at_mut_checked(len)?;
    page[22..26].fill(0);
    let mut crc = crc32fast::Hasher::new_with_initial(!0);
    crc.update(&page.iter().map(|byte| byte.reverse_bits()).collect::<Vec<_>>());
    page[22..26].copy_from_slice(&(!crc.finalize()).reverse_bits().to_le_bytes());
    repair_page_checksums(rest)
}

/// Returns the sample and seed of each panic.
fn find_panics(seeds: impl Iterator<Item = u64>) -> Vec<(&'static str, u64)> {
    let mut assets = Cursor::new(Vec::new());
    write_assets(&mut assets, 64, &[("Hub", StreamPointer { size: 1, offset: 2 }); 3]).unwrap();
    let mut samples = vec![("assets", assets.into_inner()), ("wav", encode_wav(8000, 2, &[0.5; 400]))];
    samples.extend(
        ["mp3", "flac", "m4a", "opus", "ogg"].map(|kind| (kind, fs::read(get_song_path(kind)).unwrap())),
    );
    let panics = |kind: &str, sample: &[u8], seed| {
        let mut bytes = mutate_bytes(sample, seed);
        repair_page_checksums(&mut bytes);
        let read = || match kind {
            "assets" => AssetsFile::open(Cursor::new(&bytes), Path::new(kind))
                .and_then(|mut file| file.list_streamed_ogg_clips())
                .is_ok(),
            _ => {
                ogg::split_streams(bytes.as_slice()).is_ok()
                    | Waveform::from_sound(&Sound::from_bytes(kind, bytes.as_slice())).is_ok()
            }
        };
        panic::catch_unwind(read).is_err()
    };
    let cases = seeds.flat_map(|seed| samples.iter().map(move |(kind, sample)| (*kind, sample, seed)));
    cases
        .filter(|(kind, sample, seed)| panics(kind, sample, *seed))
        .map(|(kind, _, seed)| (kind, seed))
        .collect()
}

/// Seeds 56 and 1356 overflow in the WAV and Vorbis libraries.
#[test]
fn parsers_never_panic_on_mutated_files() {
    assert_eq!(find_panics((0..5).chain([56, 1356])), []);
}
