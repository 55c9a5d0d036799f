//! Benchmarks of the map grid and the mod cards, with levelshots of a realistic size.

use pakstack::demo::openarena::build_bsp;
use pakstack::demo::sample_media::{TexturePattern, generate_image};
use rayon::prelude::*;

use crate::measure::{WorkloadSize, measure_median};
use crate::support::Sandbox;
use crate::support::pak_games::build_openarena_config;
use crate::support::window::{Queryable, WindowHarness};
use crate::window::TimedWindow;

/// The number of pictures that fill the grid of a 1,280 × 800 window.
const SCREEN_PICTURE_COUNT: usize = 16;

pub fn run_benchmarks(size: WorkloadSize, _seed: u64) {
    let sandbox = Sandbox::new();
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("default.cfg", "")]);
    let levelshot = generate_image("shot.jpg", TexturePattern::Bricks, [150, 120, 90], 1024);
    let map = build_bsp("", &["textures/missing"]);
    (0..size.select_value(100, 3000, 10_000)).into_par_iter().for_each(|index: u32| {
        let arena = format!("{{\nmap m{index}\nlongname \"Arena {index}\"\ntype ffa\n}}");
        // The trailing bytes give each levelshot its own cache key.
        let levelshot = [&levelshot[..], &index.to_le_bytes()].concat();
        let keys = [
            format!("maps/m{index}.bsp"),
            format!("scripts/m{index}.arena"),
            format!("levelshots/m{index}.jpg"),
        ];
        let entries: [(&str, &[u8]); 3] =
            [(&keys[0], &map), (&keys[1], arena.as_bytes()), (&keys[2], &levelshot)];
        sandbox.write_zip(format!("home/baseoa/m{index}.pk3"), &entries);
    });
    sandbox.add_game(&build_openarena_config(&sandbox));

    for cache_state in ["cold", "cached"] {
        let mut timed_window = TimedWindow::open(&sandbox);
        timed_window.measure_wait(&format!("every card's metadata, {cache_state}"), |window| {
            window.has_text("1 FFA map")
        });
        let is_screen_full = |window: &WindowHarness| {
            window.has_text("Search maps")
                && window.0.query_all_by_label_contains("Picture of").count() >= SCREEN_PICTURE_COUNT
        };
        timed_window
            .queue_click("Maps")
            .measure_wait(&format!("first screen of map pictures, {cache_state}"), is_screen_full);
        timed_window.measure_scrolling(&format!("maps, {cache_state}"));
    }
    measure_median("maps", 3, || drop(sandbox.expect_success(&["maps"])));
    measure_median("info", 5, || drop(sandbox.expect_success(&["info", "m0"])));
}
