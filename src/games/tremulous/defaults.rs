//! The default content: the pk3s that the engine identifies by checksum.

use super::EngineVersion;
use crate::games::idtech3::Mount;

/// One pk3 of the default content.
pub(crate) struct DefaultPak {
    /// The version that ships it.
    pub(crate) version: EngineVersion,
    /// Its original file name.
    pub(crate) name: &'static str,
    /// Its pk3 checksum.
    pub(crate) checksum: i32,
}

const fn define_pak(version: EngineVersion, name: &'static str, checksum: i32) -> DefaultPak {
    DefaultPak { version, name, checksum }
}

/// The default content, highest first. The two 1.3 paks changed with each release; the last two releases are
/// listed.
pub(crate) static DEFAULT_CONTENT: &[DefaultPak] = &[
    define_pak(EngineVersion::V1_3, "vms-gpp-v1.3.0-alpha.0.14.11.pk3", -15_297_494),
    define_pak(EngineVersion::V1_3, "data-v1.3.0-alpha.0.14.11.pk3", -1_117_796_085),
    define_pak(EngineVersion::V1_3, "vms-gpp-v1.3.0-alpha.0.14.10.pk3", -885_509_249),
    define_pak(EngineVersion::V1_3, "data-v1.3.0-alpha.0.14.10.pk3", 1_335_218_602),
    define_pak(EngineVersion::GPP, "vms-gpp1.pk3", -1_154_612_609),
    define_pak(EngineVersion::GPP, "data-gpp1.pk3", -1_688_908_842),
    define_pak(EngineVersion::V1_1, "vms-1.1.0.pk3", -1_286_840_555),
    define_pak(EngineVersion::V1_1, "data-1.1.0.pk3", 1_428_306_337),
    define_pak(EngineVersion::V1_1, "map-uncreation-1.1.0.pk3", -537_036_296),
    define_pak(EngineVersion::V1_1, "map-tremor-1.1.0.pk3", -1_768_007_739),
    define_pak(EngineVersion::V1_1, "map-transit-1.1.0.pk3", -2_044_057_604),
    define_pak(EngineVersion::V1_1, "map-niveus-1.1.0.pk3", 2_047_591_756),
    define_pak(EngineVersion::V1_1, "map-nexus6-1.1.0.pk3", -2_034_645_069),
    define_pak(EngineVersion::V1_1, "map-karith-1.1.0.pk3", 1_167_370_113),
    define_pak(EngineVersion::V1_1, "map-atcs-1.1.0.pk3", -2_177_599),
    define_pak(EngineVersion::V1_1, "map-arachnid2-1.1.0.pk3", -1_985_258_489),
];

/// Finds the index and the row of [`DEFAULT_CONTENT`] with the checksum of `mount`.
pub(crate) fn find_by_checksum(mount: &Mount) -> Option<(usize, &'static DefaultPak)> {
    DEFAULT_CONTENT.iter().enumerate().find(|(_, default_pak)| Some(default_pak.checksum) == mount.checksum)
}

/// Finds the row of [`DEFAULT_CONTENT`] with the file name of `mount`, in any letter case.
pub(crate) fn find_by_name(mount: &Mount) -> Option<&'static DefaultPak> {
    DEFAULT_CONTENT
        .iter()
        .find(|default_pak| mount.pak.name.eq_ignore_ascii_case(default_pak.name.as_bytes()))
}
