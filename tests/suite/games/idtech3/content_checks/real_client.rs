//! Compares the findings with the warnings of Debian's OpenArena client.

use std::io::Read;
use std::process::{Command, Stdio};

use pakstack::demo::tremulous::force_crc;
use pakstack::model::{CheckDepth, Finding, GameConfig, Severity};
use pakstack::{Progress, analysis, games};

use super::{RETAIL_PAK_CRC, build_tga};
use crate::support::health_fixture::list_messages;
use crate::support::{Sandbox, open_game};

const BASE_DIRECTORY: &str = "/usr/lib/openarena";

fn read_stock_file(name: &str) -> Vec<u8> {
    let pak = std::fs::File::open(format!("{BASE_DIRECTORY}/baseoa/pak1-maps.pk3")).unwrap();
    let mut bytes = Vec::new();
    zip::ZipArchive::new(pak).unwrap().by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

/// Returns the findings for a mod of `files`, and the log of the client after it has tried to load `map`.
fn run_client_and_checks(files: &[(&str, Vec<u8>)], map: &str) -> (Vec<Finding>, String) {
    let home = Sandbox::new();
    home.write_zip("baseoa/zz-mod.pk3", files);
    let config = GameConfig::new(&games::quake3::KIND, "test")
        .with_setting("basegame", "baseoa")
        .with_root("home", home.resolve_path(""))
        .with_root("base", BASE_DIRECTORY);
    let snapshot = open_game(&config).snapshot;
    let findings = analysis::run_health_checks(&snapshot, CheckDepth::Quick, &Progress::default()).unwrap();

    // An error discards the queued `quit`, so the timeout ends that run.
    let settings = "com_basegame baseoa,net_enabled 0,sv_pure 0,cl_renderer opengl1,r_mode 0,r_fullscreen 0,\
                    r_norefresh 1,s_initsound 0,com_introplayed 1";
    let output = Command::new("xvfb-run")
        .args(["--auto-servernum", "timeout", "--signal=KILL", "20", "/usr/lib/ioquake3/ioquake3"])
        .args(settings.split(',').flat_map(|setting| ["+set"].into_iter().chain(setting.split(' '))))
        .args(["+set", "fs_basepath", BASE_DIRECTORY, "+set", "fs_homepath"])
        .arg(home.resolve_path(""))
        .args(["+map", map, "+wait", "100", "+quit"])
        .env("HOME", home.resolve_path(""))
        .stdin(Stdio::null())
        .output()
        .expect("xvfb is installed");
    (findings, String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
#[ignore = "needs Debian's openarena, xvfb and xauth"]
fn check_reports_each_warning_of_real_client() {
    let shaders = "gfx/2d/select\n{\n{\nmap $whiteimage\nblendfunk add\n}\n}\nicons/noammo\n{\n{\nmap gfx/gone.tga\n}\n}\n";
    let files = [
        ("scripts/iconsprites.shader", shaders.into()),
        ("scripts/zz.arena", "map \"a\"\n}".into()),
        ("maps/oa_dm1.aas", [&b"EAAS\x04"[..], &[0; 119]].concat()),
    ];
    let (findings, log) = run_client_and_checks(&files, "oa_dm1");
    let messages = list_messages(&findings).join("\n");
    for (warning, finding) in [
        ("unknown parameter 'blendfunk'", "`blendfunk`"),
        ("could not find 'gfx/gone.tga'", "gfx/gone.tga"),
        ("Missing { in info file", "zz.arena"),
        ("oa_dm1.aas is out of date", "Bots cannot play maps/oa_dm1.bsp"),
    ] {
        assert!(log.contains(warning), "no {warning} in: {log}");
        assert!(messages.contains(finding), "no {finding} in: {messages}");
    }
    assert!(findings.iter().all(|finding| finding.severity != Severity::Error), "{messages}");
}

#[test]
#[ignore = "needs Debian's openarena, xvfb and xauth"]
fn check_reports_error_when_real_client_stops() {
    let mut live_map = read_stock_file("maps/oa_dm1.bsp");
    live_map[4] = 47;
    let cases = [
        (("maps/oa_dm1.bsp", live_map), "unreadable-map", "wrong version number"),
        (("gfx/2d/bigchars.tga", build_tga(1, 1, 8, &[0; 9])), "undecodable-image", "LoadTGA"),
        (("a.cfg", force_crc(b"id".into(), RETAIL_PAK_CRC)), "foreign-pak", "is renamed pak file"),
    ];
    for (file, check, error) in cases {
        let (findings, log) = run_client_and_checks(&[file], "oa_dm1");
        assert!(log.contains(error) && !log.contains("CL_InitCGame"), "no {error} in: {log}");
        assert_eq!((findings[0].check, findings[0].severity), (check, Severity::Error));
    }
}
