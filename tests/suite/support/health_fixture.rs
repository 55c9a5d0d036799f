//! Installations without findings, and assertions on the findings and fixes of health checks.

use pakstack::manager::{Action, OpenGame};
use pakstack::model::{CheckDepth, Finding, GameConfig, Resolution, Severity};
use pakstack::{Progress, analysis, games};
use serde_json::Value;

use crate::support::{Sandbox, commit_action, open_game, read_file_tree};

/// A minimal installation without findings, to which a test adds one fault.
pub struct HealthFixture {
    pub sandbox: Sandbox,
    pub config: GameConfig,
}

pub const SMG_VIEW: &str = "Scripts/Skin/SMG/View.as";
pub const SMG_MODEL: &str = "Models/Weapons/SMG/Weapon.kv6";
pub const SMG_SCRIPT: &str = "void f() { r.RegisterModel(\"Models/Weapons/SMG/Weapon.kv6\"); }\n";

impl HealthFixture {
    /// Creates OpenSpades, whose mod directory is `game/user`.
    pub fn create_openspades() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write_file("game/global/PackageInfo.json", "{}");
        sandbox.write_file("game/user/SPConfig.cfg", "");
        let files = [
            ("Scripts/Main.as", "#include \"Skin/Skin.as\"\n"),
            ("Scripts/Skin/Skin.as", "#include \"SMG/View.as\"\n"),
            (SMG_VIEW, SMG_SCRIPT),
            (SMG_MODEL, "stock model"),
            ("Sounds/Weapons/SMG/Fire.opus", "stock sound"),
            ("Gfx/Sight.tga", "stock sight"),
        ];
        sandbox.write_zip("game/global/pak002-Base.pak", &files);
        let config = GameConfig::new(&games::openspades::KIND, "test").with_setting("platform", "linux");
        Self::from_roots(sandbox, config, ["user", "global"])
    }

    /// Creates Quake 3, whose mod directory is `game/home/baseq3`.
    pub fn create_quake3() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write_file("game/home/baseq3/q3config.cfg", "");
        let shaders = format_shader("textures/base/lamp", "textures/base/wall.tga")
            + &format_shader("textures/base/fog", "$whiteimage");
        let files = [
            ("default.cfg", ""),
            ("scripts/base.shader", &shaders),
            ("textures/base/wall.tga", "stock wall"),
            ("sound/world/wind.wav", "stock wind"),
        ];
        sandbox.write_zip("game/base/baseq3/pak0.pk3", &files);
        Self::from_roots(sandbox, GameConfig::new(&games::quake3::KIND, "test"), ["home", "base"])
    }

    /// Creates Tremulous with `rules=newfs`, whose mod directories are below `game/home`.
    pub fn create_tremulous_newfs() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write_file("game/base/trem13/default.cfg", "");
        sandbox.write_file("game/home/trem13/autogen.cfg", "");
        Self::from_roots(
            sandbox,
            GameConfig::new(&games::tremulous::KIND, "test").with_setting("rules", "newfs"),
            ["home", "base"],
        )
    }

    fn from_roots(sandbox: Sandbox, config: GameConfig, roles: [&str; 2]) -> Self {
        let config = roles.iter().fold(config, |config, role| {
            config.with_root(role, sandbox.resolve_path(format!("game/{role}")))
        });
        sandbox.add_game(&config);
        Self { sandbox, config }
    }

    pub fn write_zip<C: AsRef<[u8]>>(&self, path: &str, entries: &[(&str, C)]) -> std::path::PathBuf {
        self.sandbox.write_zip(format!("game/{path}"), entries)
    }

    pub fn write_file(&self, path: &str, content: impl AsRef<[u8]>) -> std::path::PathBuf {
        self.sandbox.write_file(format!("game/{path}"), content)
    }

    pub fn run_checks(&self, depth: CheckDepth) -> Vec<Finding> {
        analysis::run_health_checks(&open_game(&self.config).snapshot, depth, &Progress::default()).unwrap()
    }

    /// Asserts that the quick checks report no finding.
    #[track_caller]
    pub fn assert_no_findings(&self) {
        assert_eq!(list_messages(&self.run_checks(CheckDepth::Quick)), [""; 0]);
    }

    /// Returns the only finding of `check`. It must have `severity` and contain all `expected_fragments`.
    #[track_caller]
    pub fn expect_finding(&self, check: &str, severity: Severity, expected_fragments: &[&str]) -> Finding {
        expect_single_finding(self.run_checks(CheckDepth::Quick), check, severity, expected_fragments)
    }

    /// Applies the fix of `finding`, asserts that only notes remain, calls `assert_fixed`, and asserts that
    /// undo restores every file.
    #[track_caller]
    pub fn assert_fix_is_reversible(&self, finding: &Finding, assert_fixed: impl FnOnce(&OpenGame)) {
        let before = read_file_tree(&self.sandbox.resolve_path("game"));
        let mut game = open_game(&self.config);
        commit_action(&mut game, Action::Apply(finding.fix.as_ref().expect("a fix").intent.clone()));
        let mut remaining_findings = self.run_checks(CheckDepth::Quick);
        remaining_findings.retain(|finding| finding.severity != Severity::Note);
        assert_eq!(list_messages(&remaining_findings), [""; 0]);
        assert_fixed(&game);
        commit_action(&mut game, Action::Undo);
        assert_eq!(read_file_tree(&self.sandbox.resolve_path("game")), before);
    }

    pub fn query_key(&self, request: &str) -> Value {
        self.sandbox.run_json_command(&["which", request])[0].take()
    }

    pub fn query_winner_mod(&self, name: &str) -> Value {
        self.query_key(name)["winner"]["mod"].take()
    }

    /// Formats the mod and entry that win `name`, and the rule that ranks them above the second candidate.
    pub fn describe_winner(&self, name: &str) -> String {
        let winner = &self.query_key(name)["winner"];
        [&winner["mod"], &winner["entry"], &winner["reason"]["rule"]]
            .map(|part| part.as_str().unwrap_or("-"))
            .join(" | ")
    }

    pub fn resolve_assets(&self) -> Resolution {
        Resolution::clone(open_game(&self.config).snapshot.get_assets())
    }
}

pub fn list_messages(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.message.as_str()).collect()
}

#[track_caller]
pub fn expect_single_finding(
    findings: Vec<Finding>,
    check: &str,
    severity: Severity,
    expected_fragments: &[&str],
) -> Finding {
    let matching: Vec<_> = findings.iter().filter(|finding| finding.check == check).collect();
    let [finding] = matching[..] else { panic!("expected one {check}: {:#?}", list_messages(&findings)) };
    assert_eq!(finding.severity, severity, "{}", finding.message);
    for fragment in expected_fragments {
        assert!(finding.message.contains(fragment), "no {fragment} in: {}", finding.message);
    }
    finding.clone()
}

pub fn format_shader(name: &str, image: &str) -> String {
    format!("{name}\n{{\n\t{{\n\t\tmap {image}\n\t}}\n}}\n")
}

/// Returns the content of the highest usable candidate of `request`.
pub fn read_winner(game: &OpenGame, request: &str) -> Vec<u8> {
    let candidates = game.snapshot.lookup_key(request);
    game.snapshot
        .read_entry(candidates.iter().find(|candidate| candidate.is_usable()).expect(request).entry, 1 << 20)
        .unwrap()
}
