//! Engine versions, compared as numbers.

use std::fmt;

/// A version of the engine. `gpp` sorts between 1.1 and 1.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EngineVersion {
    major: u64,
    minor: u64,
    /// Whether this is the gameplay preview, which followed 1.1.
    is_gpp: bool,
}

impl EngineVersion {
    /// The 1.1 release.
    pub(crate) const V1_1: Self = Self { major: 1, minor: 1, is_gpp: false };
    /// The gameplay preview.
    pub(crate) const GPP: Self = Self { is_gpp: true, ..Self::V1_1 };
    /// The 1.3 alphas.
    pub(crate) const V1_3: Self = Self { minor: 3, ..Self::V1_1 };

    /// Parses `gpp` or `X.Y`. Returns `None` for a version below 1.1.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("gpp") {
            return Some(Self::GPP);
        }
        let parse_number = |part: &str| if part.starts_with('+') { None } else { part.parse().ok() };
        let (major, minor) = text.split_once('.')?;
        let version = Self { major: parse_number(major)?, minor: parse_number(minor)?, is_gpp: false };
        (version >= Self::V1_1).then_some(version)
    }

    /// Returns the version of the base directory `name`: `base`, `gpp`, or `base_X.Y` from 1.3 on.
    pub(crate) fn from_directory_name(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "base" => Some(Self::V1_1),
            "gpp" => Some(Self::GPP),
            name => Self::parse(name.strip_prefix("base_")?).filter(|&version| version >= Self::V1_3),
        }
    }
}

impl fmt::Display for EngineVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_gpp {
            formatter.write_str("gpp")
        } else {
            write!(formatter, "{}.{}", self.major, self.minor)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_orders_versions_numerically() {
        let versions = ["1.1", "GPP", "1.3", "1.10", "2.0"].map(|text| EngineVersion::parse(text).unwrap());
        assert!(versions.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn parse_returns_none_when_version_is_signed_or_too_old() {
        assert_eq!(["1.0", "+1.3", "1.3.0", "13"].map(EngineVersion::parse), [None; 4]);
    }
}
