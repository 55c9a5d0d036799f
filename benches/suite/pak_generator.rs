//! Generates paks that resemble the downloads of a long-term player.

use fastrand::Rng;
use rayon::prelude::*;

use crate::support::Sandbox;

const ENTRIES_PER_PAK: usize = 300;

fn generate_word(rng: &mut Rng) -> String {
    const SYLLABLES: [&str; 12] =
        ["ar", "en", "is", "ot", "ul", "kar", "mid", "tor", "vex", "Iron", "STONE", "lamp"];
    (0..rng.usize(2..5)).map(|_| SYLLABLES[rng.usize(..SYLLABLES.len())]).collect()
}

fn generate_asset_path(rng: &mut Rng, directory: &str) -> String {
    let asset_types =
        [("textures", "tga"), ("textures", "jpg"), ("sound", "wav"), ("models/props", "md3"), ("env", "jpg")];
    let (top_directory, extension) = asset_types[rng.usize(..asset_types.len())];
    format!("{top_directory}/{directory}/{}_{:02}.{extension}", generate_word(rng), rng.u8(..100))
}

/// Writes `pak_count` paks to `directory`. 20% of each pak's paths come from a shared pool with a skewed
/// distribution, and half of those copies have identical content.
pub fn generate_paks(sandbox: &Sandbox, directory: &str, extension: &str, pak_count: usize, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let directory_names: Vec<String> = (0..200).map(|_| generate_word(&mut rng)).collect();
    let shared_paths: Vec<String> = (0..pak_count * 10 + ENTRIES_PER_PAK)
        .map(|index| generate_asset_path(&mut rng, &directory_names[index % directory_names.len()]))
        .collect();
    sandbox.write_file(format!("{directory}/default.cfg"), "// The engine does not start without this.\n");
    (0..pak_count).into_par_iter().for_each(|pak_index| {
        let mut rng = Rng::with_seed(seed << 20 | pak_index as u64);
        let name = format!("{}{pak_index}", generate_word(&mut rng));
        let mut entries: Vec<(String, Vec<u8>)> = Vec::new();
        while entries.len() < ENTRIES_PER_PAK - 1 {
            let is_shared = rng.u8(..5) == 0;
            let path = if is_shared {
                shared_paths[(shared_paths.len() as f64 * rng.f64().powi(3)) as usize].clone()
            } else {
                generate_asset_path(&mut rng, &name)
            };
            let content = if is_shared && rng.bool() {
                path.clone().into()
            } else {
                rng.u128(..).to_le_bytes().repeat(2)
            };
            if entries.iter().all(|(other, _)| *other != path) {
                entries.push((path, content));
            }
        }
        let format_shader = |(image, _): &(String, _)| {
            format!("{}\n{{\n\t{{\n\t\tmap {image}\n\t}}\n}}\n", &image[..image.len() - 4])
        };
        entries.push((
            format!("scripts/{name}.shader"),
            entries[..20].iter().map(format_shader).collect::<String>().into(),
        ));
        let entries: Vec<(&str, &[u8])> =
            entries.iter().map(|(path, content)| (path.as_str(), &content[..])).collect();
        sandbox.write_zip(format!("{directory}/{name}.{extension}"), &entries);
    });
}
