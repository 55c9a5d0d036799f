//! A game with Hong Kong's 47 tracks, and an album to fill it from.

use std::path::PathBuf;

use pakstack::demo::shadowrun::write_game;
use pakstack::games::shadowrun::names::list_hong_kong_tracks;

use super::fixture::ShadowrunFixture;
use super::tones::{encode_ogg, encode_wav, generate_tone};

pub const ALBUM_RATE: u32 = 16_000;

/// Creates a registered game whose tracks last 0.5 s.
pub fn create_hong_kong() -> ShadowrunFixture {
    let game = ShadowrunFixture::new();
    let stock_song = encode_ogg(ALBUM_RATE, &generate_tone(ALBUM_RATE, 440.0, 0.1, 8000));
    let tracks: Vec<_> =
        list_hong_kong_tracks().into_iter().map(|name| (name.into(), stock_song.clone())).collect();
    write_game(&game.data, 0, &tracks).unwrap();
    game.sandbox.add_game(&game.config);
    game
}

/// Writes 15 one-second songs. "Song A" is the calmest and "Song O" the most intense, in shuffled file order.
pub fn write_album(game: &ShadowrunFixture) -> PathBuf {
    for (rank, letter) in ('A'..='O').enumerate() {
        let mut frames =
            generate_tone(ALBUM_RATE, 200.0 + 100.0 * rank as f32, 0.05 + 0.04 * rank as f32, 16_000);
        for (index, frame) in frames.iter_mut().enumerate() {
            let pulse = 1.0 - (index % 2000) as f32 / 2000.0 * rank as f32 / 15.0;
            *frame = frame.map(|sample| sample * pulse);
        }
        let path = format!("Night City/{:02} - Song {letter}.wav", rank * 7 % 15 + 1);
        game.sandbox.write_file(path, encode_wav(ALBUM_RATE, 2, frames.as_flattened()));
    }
    game.sandbox.resolve_path("Night City")
}
