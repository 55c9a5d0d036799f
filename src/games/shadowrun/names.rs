//! Matches songs to tracks, by file name or by position in a resS.

use std::collections::HashMap;

use super::Track;

/// The words, besides digits, that may precede the track name in a file name.
const KNOWN_PREFIXES: [&str; 7] =
    ["track", "shadowrun", "hongkong", "srhk", "returns", "dragonfall", "music"];

/// Returns, for each path in `songs`, the index in `tracks` of the name that it matches. A track is matched
/// at most once: by the closest name, and then by the first song.
pub fn match_songs(tracks: &[&str], songs: &[&str]) -> Vec<Option<usize>> {
    let name_variants = [
        build_name_index(tracks.iter().map(|name| (*name).to_owned())),
        build_name_index(tracks.iter().map(|name| normalize_name(name))),
        build_name_index(tracks.iter().map(|name| normalize_name(strip_track_prefix(name)))),
    ];
    let mut candidate_matches: Vec<_> = (songs.iter().enumerate())
        .filter_map(|(song_index, path)| {
            let (distance, track_index) = list_candidate_names(path).iter().find_map(|candidate_name| {
                let mut ranked_indexes = name_variants.iter().enumerate();
                ranked_indexes.find_map(|(rank, names)| {
                    Some(((rank, path.len().abs_diff(candidate_name.len())), *names.get(candidate_name)?))
                })
            })?;
            Some((distance, song_index, track_index?))
        })
        .collect();
    candidate_matches.sort_unstable();
    let mut matches = vec![None; songs.len()];
    let mut is_assigned = vec![false; tracks.len()];
    for (_, song_index, track_index) in candidate_matches {
        if !is_assigned[track_index] {
            is_assigned[track_index] = true;
            matches[song_index] = Some(track_index);
        }
    }
    matches
}

/// Returns the track index of each stream of a resS, or `None` if `stream_count` does not fit this game.
pub(super) fn match_tracks_by_position(tracks: &[Track], stream_count: usize) -> Option<Vec<usize>> {
    if stream_count == tracks.len() {
        return Some((0..stream_count).collect());
    }
    // A Hong Kong installation can have added tracks, whereas its packs contain only the stock ones.
    let find_track_index =
        |line: &str| tracks.iter().position(|track| line.split_whitespace().any(|name| name == track.name));
    iter_hong_kong_lines()
        .map(find_track_index)
        .collect::<Option<Vec<_>>>()
        .filter(|indices| indices.len() == stream_count)
}

/// Iterates over Hong Kong's stock tracks in record order. A line has each known spelling of one name.
fn iter_hong_kong_lines() -> impl Iterator<Item = &'static str> {
    include_str!("../../../assets/shadowrun/hong-kong.txt").lines().filter(|line| !line.starts_with('#'))
}

/// Lists the names of Hong Kong's stock tracks in record order.
pub fn list_hong_kong_tracks() -> Vec<&'static str> {
    iter_hong_kong_lines().filter_map(|line| line.split_whitespace().next()).collect()
}

/// Returns `file_name` without its extension and track number: "04 - Noodle Bar.mp3" becomes "Noodle Bar".
pub(crate) fn format_song_title(file_name: &str) -> String {
    let stem = match file_name.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() && matches!(extension.len(), 2..=4) => stem,
        _ => file_name,
    };
    let remainder = stem.trim_start_matches(|character: char| character.is_ascii_digit());
    let title = remainder.trim_start_matches([' ', '-', '.', '_']);
    // A number without a leading zero or a separator, as in "99 Luftballons", belongs to the title.
    let has_separator =
        !remainder.trim_start().starts_with(title) || stem.starts_with('0') && title != remainder;
    let has_track_number =
        matches!(stem.len() - remainder.len(), 1..=3) && has_separator && !title.is_empty();
    if has_track_number { title } else { stem }.into()
}

/// Removes the text up to the first hyphen: "HongKong-Hub-Exterior" becomes "Hub-Exterior".
pub(crate) fn strip_track_prefix(track: &str) -> &str {
    track.split_once('-').map_or(track, |(_, rest)| rest)
}

/// Maps each of `name_variants` to its track index, or to `None` if several tracks share it.
fn build_name_index(name_variants: impl Iterator<Item = String>) -> HashMap<String, Option<usize>> {
    let mut index = HashMap::new();
    for (track_index, name_variant) in
        name_variants.enumerate().filter(|(_, name_variant)| !name_variant.is_empty())
    {
        index.entry(name_variant).and_modify(|shared| *shared = None).or_insert(Some(track_index));
    }
    index
}

/// Lists the track names that `path` may refer to, the most literal first.
fn list_candidate_names(path: &str) -> Vec<String> {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    // Windows hides extensions, which leads to names such as "name.ogg.ogg".
    let stems = std::iter::successors(Some(file), |name| {
        let (stem, extension) = name.rsplit_once('.')?;
        matches!(extension.len(), 3 | 4).then_some(stem)
    });
    let mut candidate_names = Vec::new();
    for stem in stems {
        let without_copy_number = stem.rsplit_once('(').map(|(name, _)| name);
        candidate_names.push(stem.to_owned());
        for name in std::iter::once(stem).chain(without_copy_number) {
            let normalized = normalize_name(name);
            candidate_names.extend(
                std::iter::successors(Some(normalized.as_str()), |name| strip_known_prefix(name))
                    .map(String::from),
            );
        }
    }
    candidate_names
}

fn strip_known_prefix(name: &str) -> Option<&str> {
    name.strip_prefix(|character: char| character.is_ascii_digit())
        .or_else(|| KNOWN_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)))
}

fn normalize_name(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn match_songs_returns_none_when_short_name_is_ambiguous() {
        assert_eq!(match_songs(&["Berlin-Hub", "Seattle-Hub"], &["hub.ogg"]), [None]);
    }

    #[test]
    fn match_songs_prefers_exact_name_when_songs_compete() {
        assert_eq!(match_songs(&["Hub"], &["01 hub (2).mp3", "Hub.ogg"]), [None, Some(0)]);
    }
}
