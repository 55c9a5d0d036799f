//! Benchmarks that depend on one file and not on the game: unpacking a download, and decoding previews.

use pakstack::demo::sample_media::{self, TexturePattern};
use pakstack::formats::media::Media;
use pakstack::games::openspades;
use pakstack::model::GameConfig;

use crate::measure::{WorkloadSize, measure_median, measure_process};
use crate::support::Sandbox;
use crate::support::archives::{build_7z, build_deflate_zip, build_rar};

/// Measures downloads of 10, 100 or 1,000 images, images of 256, 1,024 or 3,200 pixels per side, and sounds
/// of 3, 30 or 300 seconds.
pub fn run_benchmarks(size: WorkloadSize, seed: u64) {
    let sandbox = Sandbox::new();
    let mut rng = fastrand::Rng::with_seed(seed);
    sandbox.write_zip("user/first.pak", &[("Gfx/first.tga", "")]);
    sandbox.add_game(
        &GameConfig::new(&openspades::KIND, "Bench").with_root("user", sandbox.resolve_path("user")),
    );
    let mut generate_image = |name: &str, side_length| {
        sample_media::generate_image(name, TexturePattern::Bricks, [(); 3].map(|()| rng.u8(..)), side_length)
    };

    let names = (0..size.select_value(10, 100, 1000)).map(|index| format!("Wrapper/Gfx/{index}.tga"));
    let files: Vec<_> = names.map(|name| (generate_image(&name, 128), name)).collect();
    let files: Vec<_> = files.iter().map(|(bytes, name)| (name.as_str(), &bytes[..])).collect();
    for (name, bytes) in
        [("mod.zip", build_deflate_zip(&files)), ("mod.7z", build_7z(&files)), ("mod.rar", build_rar(&files))]
    {
        sandbox.write_file(name, bytes);
        let restore = || drop(sandbox.expect_success(&["restore"]));
        measure_process(
            &format!("install and repack {name}"),
            3,
            &sandbox.build_command(&["install", name]),
            restore,
        );
    }

    let side_length = size.select_value(256, 1024, 3200);
    let sound = ("a.wav", sample_media::generate_sound(220.0, size.select_value(3.0, 30.0, 300.0), 0.3));
    for (name, bytes) in ["a.tga", "a.png", "a.jpg"]
        .map(|name| (name, generate_image(name, side_length)))
        .into_iter()
        .chain([sound])
    {
        let bytes = bytes.into();
        measure_median(&format!("decode {name} for its preview"), 5, || {
            drop(Media::decode(name, &bytes).unwrap())
        });
    }
}
