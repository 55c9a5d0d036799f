//! The conventions in the file names of mods: sort prefixes, copy numbers and versions.

const EXTENSIONS: &[&str] = &["pk3", "pk3dir", "pak", "zip", "pzk", "7z", "rar"];
/// The words that start a version, in ascending order of maturity.
const VERSION_MARKERS: &[&[&str]] =
    &[&["alpha", "a"], &["beta", "b"], &["rc"], &["version", "v", ""], &["final"]];

/// Removes the archive extension of `name`, and a copy number such as " (1)".
fn get_stem(name: &str) -> &str {
    let stem = match name.rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) => {
            stem
        }
        _ => name,
    };
    match stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((original, number)) if number.parse::<u8>().is_ok() => original.trim_end(),
        _ => stem,
    }
}

/// Converts the file `name` to a title, as in "zzz-brightSkins_v2.pk3" to "Bright Skins v2".
pub(crate) fn format_title(name: &str) -> String {
    let mut words: Vec<&str> =
        get_stem(name).split(['-', '_', ' ']).filter(|word| !word.is_empty()).collect();
    let is_prefix = |word: &str| word.eq_ignore_ascii_case("map") || word.chars().all(|c| "zZ~".contains(c));
    if words.len() > 1 && is_prefix(words[0]) {
        words.remove(0);
    }
    let mut title = String::new();
    for character in words.join(" ").chars() {
        if character.is_uppercase() && title.ends_with(char::is_lowercase) {
            title.push(' ');
        }
        title.push(if title.is_empty() { character.to_ascii_uppercase() } else { character });
    }
    if title.is_empty() { name.into() } else { title }
}

/// A file name split into the name that all versions of a mod share, and the version.
#[derive(Debug, PartialEq)]
pub(crate) struct VersionedName {
    /// The lower-case stem without the version.
    pub(crate) series: String,
    /// The maturity, followed by the version's numbers. A later version compares greater.
    pub(crate) version: Option<(usize, Vec<u32>)>,
}

impl VersionedName {
    /// Parses `name`. A bare number is not a version, because `dm_1` and `dm_2` are usually different maps.
    pub(crate) fn parse(name: &str) -> Self {
        let stem = get_stem(name).to_lowercase();
        if let Some((series, suffix)) = stem.rsplit_once(['-', '_', ' '])
            && let Some(version) = parse_version(suffix)
        {
            return Self { series: series.into(), version: Some(version) };
        }
        Self { series: stem, version: None }
    }
}

fn parse_version(text: &str) -> Option<(usize, Vec<u32>)> {
    let (marker, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    let maturity = VERSION_MARKERS.iter().position(|markers| markers.contains(&marker))?;
    let numbers: Vec<u32> = digits.split_terminator('.').map(str::parse).collect::<Result<_, _>>().ok()?;
    let min_number_count = 2_usize.saturating_sub(marker.len());
    (numbers.len() >= min_number_count).then_some((maturity, numbers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_title_removes_prefix_and_copy_number() {
        assert_eq!(format_title("zzz-brightSkins_v2 (1).PK3"), "Bright Skins v2");
        assert_eq!(format_title("map.pk3"), "Map");
        assert_eq!(format_title("_.pk3"), "_.pk3");
    }

    #[test]
    fn parse_orders_versions_and_ignores_bare_numbers() {
        let names =
            ["x_a9.pk3", "X-beta.pk3", "x_b2.pk3", "x_rc1.pk3", "x-1.9.pk3", "x-v1.10.pk3", "x_final.pk3"];
        let parsed = names.map(VersionedName::parse);
        assert!(parsed.iter().all(|name| name.series == "x"));
        assert!(parsed.is_sorted_by(|a, b| a.version < b.version));
        for name in ["dm_2.pk3", "map_cpm10.pk3", "side_b.pk3"] {
            assert_eq!(VersionedName::parse(name).version, None);
        }
    }
}
