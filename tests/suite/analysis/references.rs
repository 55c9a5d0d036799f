//! The `references` command, and the cache behind the reference graph.

use std::io::{Seek, SeekFrom, Write};

use pakstack::demo::openarena::build_bsp;
use serde_json::Value;

use crate::support::health_fixture::{HealthFixture, SMG_MODEL, SMG_VIEW};
use crate::support::{Sandbox, archives};

const LAMP: &str = "textures/base/lamp";

/// Returns the names in `uses` and in `used_by`.
fn query_references(sandbox: &Sandbox, key: &str) -> [Vec<String>; 2] {
    let references = sandbox.run_json_command(&["references", key]);
    let get_name = |link: &Value| link["name"].as_str().unwrap().to_owned();
    ["uses", "used_by"].map(|field| references[field].as_array().unwrap().iter().map(get_name).collect())
}

#[test]
fn references_follows_map_shader_and_image_in_both_directions() {
    let fixture = HealthFixture::create_quake3();
    fixture.write_zip("home/baseq3/a.pk3", &[("maps/a.bsp", build_bsp("", &[LAMP, "textures/gone"]))]);
    fixture.write_zip("home/baseq3/b.pk3", &[("maps/b.bsp", build_bsp("", &["textures/base/fog"]))]);
    let query = |key| query_references(&fixture.sandbox, key);
    assert_eq!(query("maps/a.bsp"), [vec!["textures/gone", LAMP], vec![]]);
    assert_eq!(query(LAMP), [["textures/base/wall.tga"], ["maps/a.bsp"]]);
    assert_eq!(query("textures/base/wall.tga"), [vec![], vec![LAMP, "maps/a.bsp"]]);
    assert_eq!(query("textures/gone"), [vec![], vec!["maps/a.bsp"]]);
    assert!(fixture.sandbox.expect_failure(&["references", "nothing"]).contains("provides or uses nothing"));

    fixture.sandbox.expect_success(&["disable", "a.pk3"]);
    assert_eq!(query(LAMP)[1], [""; 0]);
    assert_eq!(query("maps/a.bsp")[0].len(), 2);
}

#[test]
fn references_lists_includes_and_models_of_script() {
    let fixture = HealthFixture::create_openspades();
    assert_eq!(query_references(&fixture.sandbox, SMG_VIEW), [[SMG_MODEL], ["Scripts/Skin/Skin.as"]]);
}

#[test]
fn check_reads_pak_only_once_while_its_listing_is_unchanged() {
    let fixture = HealthFixture::create_quake3();
    let pak = archives::build_stored_zip(&[("maps/a.bsp", &build_bsp("", &["textures/gone"]))]);
    let path = fixture.write_file("home/baseq3/a.pk3", pak);
    let first_report = fixture.sandbox.expect_success(&["check"]);
    assert!(first_report.contains("textures/gone"), "{first_report}");

    // A second read would find that the map is damaged.
    let mut file = std::fs::File::options().write(true).open(path).unwrap();
    file.seek(SeekFrom::Start(40)).unwrap();
    file.write_all(&[0; 100]).unwrap();
    assert_eq!(fixture.sandbox.expect_success(&["check"]), first_report);
}

#[test]
fn check_follows_edit_of_loose_file_when_size_is_unchanged() {
    let fixture = HealthFixture::create_quake3();
    for name in ["textures/one", "textures/two"] {
        fixture.write_file("home/baseq3/work.pk3dir/maps/a.bsp", build_bsp("", &[name]));
        assert!(fixture.sandbox.expect_success(&["check"]).contains(name));
    }
}

#[test]
#[cfg(feature = "window")]
fn inspector_links_model_to_script_that_uses_it() {
    let fixture = HealthFixture::create_openspades();
    let mut window = crate::support::window::WindowHarness::open(fixture.sandbox.open_library());
    window.click_control("Overrides");
    window.type_text("Search paths", "Weapon.kv6");
    window.click_row(SMG_MODEL);
    window.click_control(SMG_VIEW);
    window.wait_for_text("Scripts/Skin/Skin.as");
}
