//! The findings of health checks, which the Health tab and the `check` command report.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::{GameSnapshot, Intent};
use crate::resolver::{Layer, ModId};
use crate::text::encode_hex;
use crate::{Progress, Result, get_file_name};

/// How serious a finding is. The most severe variant sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The game will fail. The `check` command exits with status 1.
    Error,
    /// Some content will not work as intended.
    Warning,
    /// Information that needs no action.
    Note,
}

impl Severity {
    /// Returns the lower-case name of the severity.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// What a player would notice of a finding. It ranks the findings of one severity, the first variant highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Impact {
    /// The game does not start.
    Startup,
    /// A map does not load, or cannot be played.
    Map,
    /// A mod, or some of its content, has no effect. This is the default.
    Mod,
    /// A texture, model or sound is missing.
    Content,
}

/// How much content the health checks read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckDepth {
    /// Listings, and the files that a check parses.
    Quick,
    /// Also every byte of every layer.
    Deep,
}

/// One problem that a health check found.
///
/// [`Self::new`] takes the required fields, and the `with_` methods add the location and a fix. The
/// serialized form is the output of `check --json`.
#[derive(Clone, Serialize)]
pub struct Finding {
    /// Identifies the finding between runs, so that it can be ignored. [`Self::assign_id`] sets it.
    pub id: String,
    /// The stable id of the check, such as "dangling-reference".
    pub check: &'static str,
    /// How serious the problem is.
    pub severity: Severity,
    /// A self-contained description, in complete sentences.
    pub message: String,
    /// The affected layer.
    #[serde(rename = "mod")]
    pub(crate) layer: Option<ModId>,
    /// The affected key.
    pub(crate) key: Option<String>,
    /// The file that contains the problem.
    #[serde(serialize_with = "serialize_path_lossy")]
    pub(crate) file: Option<PathBuf>,
    /// The line number in `file`.
    pub line: Option<usize>,
    /// A change that resolves the problem.
    pub fix: Option<QuickFix>,
    /// The list behind `message`, such as every missing texture.
    pub details: Vec<String>,
    /// Whether it is a note for the mod's author, which a player is unlikely to notice.
    #[serde(rename = "advice")]
    pub is_advice: bool,
    /// Whether the user ignores it.
    #[serde(rename = "ignored")]
    pub is_ignored: bool,
    /// Its rank among the findings of its severity.
    #[serde(skip)]
    pub(crate) impact: Impact,
}

/// An intent that resolves a finding. It can be undone like any other change.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct QuickFix {
    /// The label of its button, such as "Turn it off".
    pub(crate) label: String,
    /// The intent to submit.
    #[serde(skip)]
    pub intent: Arc<dyn Intent>,
}

impl Finding {
    /// Creates a finding without a location or a fix.
    pub(crate) fn new(check: &'static str, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            check,
            severity,
            message: message.into(),
            layer: None,
            key: None,
            file: None,
            line: None,
            fix: None,
            details: Vec::new(),
            is_advice: false,
            is_ignored: false,
            impact: Impact::Mod,
        }
    }

    /// Derives `id` from the check, the severity and the subject, so that it survives a change of wording.
    pub(crate) fn assign_id(&mut self) {
        let layer = self.layer.as_ref().map_or("", ModId::as_str);
        let subject = match (&self.key, &self.file) {
            (Some(key), _) => key.clone(),
            (None, Some(file)) if layer.is_empty() => get_file_name(file),
            _ => String::new(),
        };
        let identity = [self.check, self.severity.as_str(), layer, &subject].join("\0");
        self.id = encode_hex(&Sha256::digest(identity)[..6]);
    }

    /// Returns "advice", or else the name of the severity.
    pub(crate) fn get_label(&self) -> &'static str {
        if self.is_advice { "advice" } else { self.severity.as_str() }
    }

    /// Returns whether "Fix all" and `check --fix` apply its fix.
    pub(crate) fn is_fixable(&self) -> bool {
        self.fix.is_some() && self.severity != Severity::Note && !self.is_ignored
    }

    /// Sets the list behind the message.
    #[must_use]
    pub(crate) fn with_details(self, details: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { details: details.into_iter().map(|detail| detail.to_string()).collect(), ..self }
    }

    /// Ranks the finding as [`Impact::Startup`].
    #[must_use]
    pub(crate) fn with_startup_impact(self) -> Self {
        Self { impact: Impact::Startup, ..self }
    }

    /// Ranks the finding as [`Impact::Map`].
    #[must_use]
    pub(crate) fn with_map_impact(self) -> Self {
        Self { impact: Impact::Map, ..self }
    }

    /// Ranks the finding as [`Impact::Content`].
    #[must_use]
    pub(crate) fn with_content_impact(self) -> Self {
        Self { impact: Impact::Content, ..self }
    }

    /// Turns the finding into a note for the mod's author.
    #[must_use]
    pub(crate) fn into_advice(self) -> Self {
        Self { severity: Severity::Note, is_advice: true, ..self }
    }

    /// Formats `file`, with `line` if it is set.
    pub(crate) fn format_location(&self) -> Option<String> {
        let line = self.line.map_or_default(|line| format!(", line {line}"));
        self.file.as_ref().map(|file| format!("{}{line}", file.display()))
    }

    /// Sets the affected layer. Its path becomes `file`, unless that is already set.
    #[must_use]
    pub(crate) fn with_layer(self, layer: &Layer) -> Self {
        Self { layer: Some(layer.id.clone()), file: self.file.or_else(|| Some(layer.path.clone())), ..self }
    }

    /// Sets the affected key.
    #[must_use]
    pub(crate) fn with_key(self, key: impl ToString) -> Self {
        Self { key: Some(key.to_string()), ..self }
    }

    /// Sets the location to `file` and `line`.
    #[must_use]
    pub(crate) fn with_file(self, file: impl Into<PathBuf>, line: Option<usize>) -> Self {
        Self { file: Some(file.into()), line, ..self }
    }

    /// Attaches `intent` as a fix with the button label `label`.
    #[must_use]
    pub(crate) fn with_fix(self, label: impl Into<String>, intent: impl Intent + 'static) -> Self {
        Self { fix: Some(QuickFix { label: label.into(), intent: Arc::new(intent) }), ..self }
    }
}

fn serialize_path_lossy<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(serializer)
}

/// One health check. `G` is the game, or other data that its checks share.
pub(crate) type HealthCheck<G> = fn(&G, &GameSnapshot) -> Vec<Finding>;

/// Runs `checks` in parallel, and returns their findings in the order of `checks`.
pub(crate) fn run_checks<G: Sync>(
    checks: &[HealthCheck<G>],
    game: &G,
    snapshot: &GameSnapshot,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    progress.begin_stage("Checking", checks.len() as u64);
    let findings = checks.par_iter().map(|check| progress.advance(1).map(|()| check(game, snapshot)));
    Ok(findings.collect::<Result<Vec<_>>>()?.concat())
}
