//! The parse problems and load failures of a pack.

use std::fmt;

/// The number of problems that are listed for one file. A file with more is probably of the wrong type.
const MAX_PROBLEMS_PER_FILE: usize = 50;

/// A file in a pack, and optionally a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    /// The path relative to the pack.
    pub(crate) file: String,
    /// The line number, from 1.
    pub(crate) line: Option<usize>,
}

impl SourceLocation {
    /// Creates the location of `line` in `file`.
    pub(crate) fn new(file: &str, line: impl Into<Option<usize>>) -> Self {
        Self { file: file.into(), line: line.into() }
    }
}

impl fmt::Display for ParseProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.cause)
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{} line {line}", self.file),
            None => f.write_str(&self.file),
        }
    }
}

/// An error or warning about a pack's source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseProblem {
    /// The location of the problem.
    pub location: SourceLocation,
    /// The description, without a final full stop.
    pub cause: String,
    /// Whether content was omitted because of the problem.
    pub is_skipped: bool,
}

/// Collects the problems of one file.
pub struct ProblemCollector<'a> {
    file: &'a str,
    problems: &'a mut Vec<ParseProblem>,
    problem_count: usize,
}

impl<'a> ProblemCollector<'a> {
    /// Creates a collector that appends the problems of `file` to `problems`.
    pub fn new(file: &'a str, problems: &'a mut Vec<ParseProblem>) -> Self {
        Self { file, problems, problem_count: 0 }
    }

    /// Reports that `line` is skipped because of `cause`.
    pub(crate) fn report_error(&mut self, line: usize, cause: impl Into<String>) {
        self.add_problem(line, cause.into(), true);
    }

    /// Reports that `line` is loaded despite `cause`.
    pub(crate) fn report_warning(&mut self, line: usize, cause: impl Into<String>) {
        self.add_problem(line, cause.into(), false);
    }

    fn add_problem(&mut self, line: usize, cause: String, is_skipped: bool) {
        self.problem_count += 1;
        let cause = match self.problem_count {
            ..=MAX_PROBLEMS_PER_FILE => cause,
            count if count == MAX_PROBLEMS_PER_FILE + 1 => {
                "further problems in this file are not listed".into()
            }
            _ => return,
        };
        self.problems.push(ParseProblem {
            location: SourceLocation::new(self.file, line),
            cause,
            is_skipped,
        });
    }
}

/// The effect on the game of a malformed pack in `mods/`, in ascending order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureMode {
    /// New Game hangs if the pack is enabled in the game's own options.
    HangsIfEnabled,
    /// An error dialog at every start.
    ShowsError,
    /// An error dialog at every start, and other mods are left unloaded.
    StopsLoading,
    /// The title screen never appears.
    HangsAtStartup,
}

/// A failure of the game's loader, which is stricter than Pakstack's parser.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadFailure {
    /// The effect on the game.
    pub failure_mode: FailureMode,
    /// The location at which the loader fails.
    pub(crate) location: SourceLocation,
    /// The description, without a final full stop.
    pub(crate) cause: String,
}
