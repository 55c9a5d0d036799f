//! The staged loader, under a clock that the tests control.

use std::path::Path;
use std::time::Duration;

use pakstack::formats::bigfile::{
    BigFile, BigFileLoader, Clock, IntegrityError, LoadDepth, LoadStage, ObjectReference, StepStatus,
};
use pakstack::{Error, Progress};

use super::reference_format::*;

/// Advances one millisecond each time it is read.
struct SteppingClock(u64);

impl Clock for SteppingClock {
    fn get_elapsed_time(&mut self) -> Duration {
        self.0 += 1;
        Duration::from_millis(self.0)
    }
}

/// Returns the loaded file, and the stage in which each call began.
fn load_in_steps(path: &Path, budget: u64) -> (BigFile, Vec<u8>) {
    let (mut loader, mut clock, mut stages) =
        (BigFileLoader::new(path, LoadDepth::Full).unwrap(), SteppingClock(0), Vec::new());
    loop {
        stages.push(loader.stage() as u8);
        if loader.run_step(&mut clock, Duration::from_millis(budget)).unwrap() == StepStatus::Done {
            return (loader.finish().unwrap(), stages);
        }
    }
}

fn build_level() -> BigFileSpec {
    let mut short = build_bitmap("short");
    short.content.body.truncate(24);
    BigFileSpec::from_blocks([
        vec![
            build_material("m", &["paint", "elsewhere", "paint"]),
            build_text("t", "hello").with_compression(),
        ],
        vec![build_bitmap("paint").with_compression().with_pool_copies(3), short],
        vec![build_material("n", &["paint"]).with_pool_copies(1), build_text("t", "hello")],
    ])
}

#[test]
fn load_follows_game_stages_when_budget_is_ample() {
    let directory = tempfile::tempdir().unwrap();
    for rtc in [false, true] {
        let (_, stages) = load_in_steps(
            &BigFileSpec { rtc, ..build_level() }.save(directory.path().join("A.DPC")),
            1 << 30,
        );
        assert_eq!(stages, [0, 1, 2, 3, 4, 6, 4, 6, 4, 6, 7, 8, 9, 10]);
    }
    let (_, stages) =
        load_in_steps(&BigFileSpec::from_blocks([]).save(directory.path().join("A.DPC")), 1 << 30);
    assert_eq!(stages, [0, 1, 2, 3, 7, 8, 9, 10]);
}

#[test]
fn load_gives_same_result_for_any_budget() {
    let directory = tempfile::tempdir().unwrap();
    let path = build_level().save(directory.path().join("A.DPC"));
    let (whole, _) = load_in_steps(&path, 1 << 30);
    for budget in 0..20 {
        let (file, stages) = load_in_steps(&path, budget);
        assert_eq!((&file.objects, &file.problems), (&whole.objects, &whole.problems));
        for pass in 7..=9 {
            let calls = stages.iter().filter(|&&stage| stage == pass).count();
            assert_eq!(calls, 6usize.div_ceil(budget.max(1) as usize), "stage {pass}, budget {budget}");
        }
    }
}

#[test]
fn load_reads_large_object_in_slices() {
    let directory = tempfile::tempdir().unwrap();
    let spec = BigFileSpec::from_blocks([vec![
        build_blob("plain", &vec![1; 1 << 20]),
        build_blob("packed", &vec![2; 600_000]).with_compression(),
    ]]);
    let (_, stages) = load_in_steps(&spec.save(directory.path().join("A.DPC")), 0);
    let calls = |expected| stages.iter().filter(|&&stage| stage == expected).count();
    assert_eq!((calls(3), calls(5)), (5, 8));
}

#[test]
fn load_resolves_references_and_checks_sizes() {
    let directory = tempfile::tempdir().unwrap();
    let file = BigFile::load(
        &build_level().save(directory.path().join("A.DPC")),
        LoadDepth::Blocks,
        &Progress::default(),
    )
    .unwrap();
    let paint = ObjectReference { name: hash_name("paint"), handle: Some(2) };
    assert_eq!(
        file.objects[0].references,
        [paint, ObjectReference { name: hash_name("elsewhere"), handle: None }]
    );
    assert_eq!(file.objects[2].referenced_by, [0, 4]);
    assert_eq!(file.objects[2].media.unwrap().to_string(), "8 × 8 DXT1, 2 levels");
    assert_eq!(
        file.problems,
        [IntegrityError::BodySizeMismatch { name: hash_name("short"), declared_size: 40, actual_size: 24 }]
    );
    assert!(file.objects[5].is_duplicate && file.find_handle(hash_name("t")) == Some(1));
}

#[test]
fn load_reads_references_from_link_header_in_older_versions() {
    let directory = tempfile::tempdir().unwrap();
    let linking = |own, other| {
        build_object(own, "Lod_Z", &[0, 1, hash_name(other).0].map(u32::to_be_bytes).concat(), b"")
    };
    let spec = BigFileSpec {
        version: "v1.06.63.01",
        big_endian: true,
        ..BigFileSpec::from_blocks([vec![linking("a", "b"), linking("b", "a")]])
    };
    let file = load_bigfile(&spec.save(directory.path().join("A.DGC")));
    assert_eq!(
        (file.objects[0].references[0].handle, &file.objects[0].referenced_by[..]),
        (Some(1), &[1][..])
    );
}

#[test]
fn load_reports_differing_pool_copies() {
    let directory = tempfile::tempdir().unwrap();
    let (path, mut bytes) = (
        directory.path().join("A.DPC"),
        BigFileSpec::from_blocks([vec![build_blob("p", b"body").with_pool_copies(2)]]).to_bytes(),
    );
    let last = bytes.len() - 2048;
    bytes[last + 24] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert_eq!(load_bigfile(&path).problems, [IntegrityError::PoolCopyMismatch { name: hash_name("p") }]);
}

#[test]
fn load_returns_nothing_when_aborted() {
    let directory = tempfile::tempdir().unwrap();
    let path = build_level().save(directory.path().join("A.DPC"));
    let mut loader = BigFileLoader::new(&path, LoadDepth::Blocks).unwrap();
    while loader.get_block_progress() != Some((1, 3)) {
        loader.run_step(&mut SteppingClock(0), Duration::ZERO).unwrap();
    }
    loader.abort();
    assert_eq!(
        (loader.run_step(&mut SteppingClock(0), Duration::ZERO).unwrap(), loader.stage()),
        (StepStatus::Done, LoadStage::Aborted)
    );
    assert!(loader.finish().is_none());

    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(BigFile::load(&path, LoadDepth::Blocks, &progress), Err(Error::Cancelled)));
    assert_eq!(progress.get_snapshot().label, "A.DPC: stage 1, reading the header");
}
