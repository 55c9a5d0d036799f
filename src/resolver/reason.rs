//! The reasons why one candidate outranks another, and precedence as a list of named comparisons.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

/// The rule that decided a winner or excluded a candidate, with the text that both front ends show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ResolutionReason {
    /// A stable id for scripts.
    pub rule: &'static str,
    /// Completes "It wins because …" or, for an excluded candidate, "It is unused because …".
    pub(crate) text: &'static str,
}

impl ResolutionReason {
    /// The profile pins the key to the winner's layer.
    pub(crate) const PINNED: Self = Self::new("pinned", "you pinned it");
    /// The profile orders the winner's layer higher.
    pub(crate) const MOVED: Self = Self::new("moved", "you put it higher in the list");
    /// The winner is one of the user's replacements.
    pub(crate) const USER_REPLACEMENT: Self =
        Self::new("my-change", "your own replacement outranks every mod");
    /// The loser is a fallback entry.
    pub(crate) const FALLBACK: Self = Self::new("fallback", "any real file outranks a fallback copy");
    /// One layer repeats the key, and its first entry wins.
    pub(crate) const FIRST_DUPLICATE: Self =
        Self::new("first-entry", "the first entry of a repeated name is used");
    /// One layer repeats the key, and its last entry wins.
    pub(crate) const LAST_DUPLICATE: Self =
        Self::new("last-entry", "the last entry of a repeated name is used");
    /// The entry requires an exact spelling, and the request differs.
    pub(crate) const CASE_MISMATCH: Self =
        Self::new("wrong-case", "a loose file answers only its exact spelling");
    /// The engine mounts another pak of the same name instead.
    pub const DUPLICATE_PAK: Self =
        Self::new("twin", "a pak of the same name in an earlier folder is mounted instead");
    /// The entry is a definition in a file that the engine does not read, and no other file has it.
    pub(crate) const DROPPED_DEFINITION: Self =
        Self::new("dropped", "its file is replaced by one of the same name, which leaves it out");
    /// The winner is a mod and the loser is stock content.
    pub(crate) const MOD_OVER_STOCK: Self =
        Self::new("mod-over-stock", "a mod outranks the game's own content");

    /// Creates a reason with the id `rule` and the explanation `text`.
    pub(crate) const fn new(rule: &'static str, text: &'static str) -> Self {
        Self { rule, text }
    }
}

impl fmt::Display for ResolutionReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.text)
    }
}

/// One named comparison of a [`Precedence`].
pub(crate) struct PrecedenceRule<T> {
    /// The reason shown when this rule decides.
    pub(crate) reason: ResolutionReason,
    /// Returns `Greater` if the first argument wins.
    pub(crate) compare: fn(&T, &T) -> Ordering,
}

/// An engine's order. The first rule that distinguishes two values decides, and supplies the reason.
pub(crate) trait Precedence<T> {
    /// Returns the order of `a` relative to `b` and the deciding reason, or `None` if they tie.
    fn compare_with_reason(&self, a: &T, b: &T) -> Option<(Ordering, ResolutionReason)>;

    /// Compares `a` and `b` so that a sort puts the winner first.
    fn compare_descending(&self, a: &T, b: &T) -> Ordering {
        self.compare_with_reason(b, a).map_or(Ordering::Equal, |(order, _)| order)
    }
}

impl<T> Precedence<T> for [PrecedenceRule<T>] {
    fn compare_with_reason(&self, a: &T, b: &T) -> Option<(Ordering, ResolutionReason)> {
        self.iter().map(|rule| ((rule.compare)(a, b), rule.reason)).find(|(order, _)| order.is_ne())
    }
}
