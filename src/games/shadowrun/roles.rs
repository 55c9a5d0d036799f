//! Derives each track's role, combat set and display title from its name.

use serde::Serialize;

/// The situation in which the game plays a track. The variants are in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TrackRole {
    Combat,
    Legwork,
    Hub,
    Title,
    /// A cue of a few seconds.
    Stinger,
    Other,
}

/// Each role with the prefixes of the words that indicate it. The first role that matches applies.
const ROLE_KEYWORDS: [(TrackRole, &[&str]); 5] = [
    (TrackRole::Stinger, &["stinger", "teststinger"]),
    (TrackRole::Combat, &["combat", "boss"]),
    (TrackRole::Legwork, &["legwork", "stealth"]),
    (TrackRole::Hub, &["hub", "haven", "safehouse", "club", "bar"]),
    (TrackRole::Title, &["title", "menu", "mainmenu"]),
];

impl TrackRole {
    /// Returns the heading of the role's tracks.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Combat => "Combat",
            Self::Legwork => "Legwork",
            Self::Hub => "Hub",
            Self::Title => "Title",
            Self::Stinger => "Stingers",
            Self::Other => "Other",
        }
    }
}

/// The position of a track in a combat set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CombatPart {
    Intensity(u8),
    WrapUp,
}

impl CombatPart {
    fn parse_word(word: &str) -> Option<Self> {
        match word.to_lowercase().as_str() {
            "wrapup" => Some(Self::WrapUp),
            word => word.strip_prefix("int")?.parse().ok().map(Self::Intensity),
        }
    }
}

/// The classification of one track. Sorting gives the display order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TrackLabel {
    pub(crate) role: TrackRole,
    /// The name of the track's combat set, such as "Kowloon".
    pub(crate) set: Option<String>,
    pub(crate) part: Option<CombatPart>,
    /// The name in plain words, without the role and the set: "Tea House", "Intensity 1".
    pub(crate) title: String,
}

impl TrackLabel {
    /// Classifies the track `name`. Its title omits `common_prefix`.
    pub(crate) fn from_name(name: &str, common_prefix: &str) -> Self {
        let mut words: Vec<&str> = name.trim_prefix(common_prefix).split(['-', '_', ' ']).collect();
        let has_keyword = |keywords: &[&str]| {
            let mut words = name.split(['-', '_', ' ']).map(str::to_lowercase);
            words.any(|word| keywords.iter().any(|keyword| word.starts_with(keyword)))
        };
        let role = ROLE_KEYWORDS.iter().find(|(_, keywords)| has_keyword(keywords));
        let role = role.map_or(TrackRole::Other, |&(role, _)| role);
        let part = match (role, words.last()) {
            (TrackRole::Combat, Some(word)) => CombatPart::parse_word(word),
            _ => None,
        };
        words.truncate(words.len() - usize::from(part.is_some()));
        words.retain(|word| !["combat", "legwork", "hub", "ui"].contains(&word.to_lowercase().as_str()));
        let text = format_words(&words);
        let (set, title) = match part {
            Some(CombatPart::Intensity(level)) => (text, format!("Intensity {level}")),
            Some(CombatPart::WrapUp) => (text, "Wrap-up".into()),
            None => (None, text.unwrap_or_else(|| name.into())),
        };
        Self { role, set, part, title }
    }

    /// Returns the title with its set: "Kowloon, Intensity 1".
    pub(crate) fn format_full_title(&self) -> String {
        self.set.as_ref().map_or_else(|| self.title.clone(), |set| format!("{set}, {}", self.title))
    }
}

/// Joins `words` with spaces, splits their camel case and capitalizes the first. Returns `None` if empty.
fn format_words(words: &[&str]) -> Option<String> {
    let mut text = String::new();
    for character in words.join(" ").trim().chars() {
        if text.is_empty() {
            text.extend(character.to_uppercase());
            continue;
        }
        if character.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push(' ');
        }
        text.push(character);
    }
    (!text.is_empty()).then_some(text)
}

/// Returns the prefix, up to and including the first hyphen, that more than half of `names` have.
pub(crate) fn find_majority_prefix<'a>(names: &[&'a str]) -> &'a str {
    let mut prefixes =
        names.iter().filter_map(|name| name.split_inclusive('-').next().filter(|prefix| prefix != name));
    prefixes
        .find(|prefix| 2 * names.iter().filter(|name| name.starts_with(prefix)).count() > names.len())
        .unwrap_or_default()
}

/// Classifies each of `names`, which are the tracks of one game.
pub(crate) fn classify_tracks(names: &[&str]) -> Vec<TrackLabel> {
    let prefix = find_majority_prefix(names);
    names.iter().map(|name| TrackLabel::from_name(name, prefix)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_majority_prefix_returns_prefix_only_when_over_half_share_it() {
        assert_eq!(find_majority_prefix(&["Menu", "Berlin-Hub", "Berlin-Combat"]), "Berlin-");
        assert_eq!(find_majority_prefix(&["Seattle-Hub", "Berlin-Hub"]), "");
    }
}
