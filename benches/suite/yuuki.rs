//! Benchmarks of the demo's Yuuki with 3, 30 or 300 additional packs, each with 200 entities, 20 images and
//! one land.

use pakstack::Progress;
use pakstack::demo::DemoLibrary;
use pakstack::games::yuuki::KIND;

use crate::fixture::BenchmarkFixture;
use crate::measure::{WorkloadSize, measure_process};
use crate::support::Sandbox;

pub fn run_benchmarks(size: WorkloadSize, seed: u64) {
    let sandbox = Sandbox::new();
    let demo = DemoLibrary::generate(Some(&sandbox.resolve_path("demo")), &Progress::default()).unwrap();
    let config = demo.library.games.iter().find(|config| config.kind == KIND.id).unwrap();
    sandbox.add_game(config);

    let mut rng = fastrand::Rng::with_seed(seed);
    let names: Vec<String> =
        (0..size.select_value(3, 30, 300)).map(|index| format!("pack{index}.zip")).collect();
    let mut write_pack = |path, name: &str| {
        let files = generate_pack(name.trim_end_matches(".zip"), &mut rng);
        sandbox.write_zip(
            path,
            &files.iter().map(|(path, content)| (path.as_str(), content)).collect::<Vec<_>>(),
        )
    };
    for name in &names {
        write_pack(config.roots[0].path.join("mods").join(name), name);
    }
    let batch: Vec<String> = (0..names.len()).map(|index| format!("batch{index}.zip")).collect();
    for name in &batch {
        write_pack(name.into(), name);
    }
    let download = write_pack("download.zip".into(), "download");
    sandbox
        .expect_success(&["enable"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>());

    let fixture = BenchmarkFixture::new(&sandbox, size, download, sandbox.resolve_path("mine"));
    sandbox.write_file("mine", sandbox.run_command(&["cat", &fixture.key, "--from", &fixture.loser]).stdout);
    fixture.run_common_benchmarks();

    let arguments: Vec<&str> = ["install"].into_iter().chain(batch.iter().map(String::as_str)).collect();
    let label = format!("install {} packs at once", batch.len());
    measure_process(&label, 3, &sandbox.build_command(&arguments), || {
        drop(sandbox.expect_success(&["restore"]))
    });
}

/// Generates the files of the pack `name`. 20% of its entity names also occur in the other packs.
fn generate_pack(name: &str, rng: &mut fastrand::Rng) -> Vec<(String, Vec<u8>)> {
    let format_record = |fields: String| format!("\"{}\"\r\n", fields.replace('|', "\", \""));
    let generate_entity = |index| {
        let owner = if index % 5 == 0 { "common" } else { name };
        let health = rng.u8(1..);
        let growth = "1|".repeat(8);
        let image_index = index % 20;
        format_record(format!("{owner} {index}|?|3|{health}|0|4|4|2|5|1|3|{growth}4|{name}_{image_index}"))
    };
    let manifest = "ENTITY_DEFS_FILE|entities.def;IMAGE_DEFS_FILE|images.def;IMAGE_DIR|images/;\
        WORLD_DEFS_FILE|world.def;LAND_DIR|lands/";
    let texts: [(&str, String); 5] = [
        ("content.def", manifest.split(';').map(String::from).map(format_record).collect()),
        ("entities.def", (0..200).map(generate_entity).collect()),
        ("images.def", (0..20).map(|index| format_record(format!("{name}_{index}|{index}.png"))).collect()),
        ("world.def", format_record("land.lnd".into())),
        (
            "lands/land.lnd",
            format!("name={name};start=1,1;size=64,64\n{}", (".".repeat(64) + "\n").repeat(64)),
        ),
    ];
    let generate_image = |index| (format!("images/{index}.png"), (0..20_000).map(|_| rng.u8(..)).collect());
    texts
        .into_iter()
        .map(|(path, text)| (path.into(), text.into()))
        .chain((0..20).map(generate_image))
        .collect()
}
