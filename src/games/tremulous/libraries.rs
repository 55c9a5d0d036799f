//! Dynamic libraries, which compete with the qvm of the same module although their paths differ.

use std::env::consts::DLL_EXTENSION;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::games::idtech3::Mount;
use crate::games::pak::{Pak, PakListing, PakType};
use crate::resolver::{Entry, ModId, NewEntry, PrecedenceRule, ResolutionReason};

pub(crate) const LIBRARY_OVER_QVM: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("library", "a dynamic library outranks the qvms beside it"),
    compare: |a, b| a.is_library.cmp(&b.is_library),
};

pub(crate) const LIBRARIES_DISABLED: ResolutionReason =
    ResolutionReason::new("libraries-off", "dynamic libraries are off");

/// Maps the lower-case stem of a library's file name to the module that it implements.
pub(crate) type ModuleResolver = fn(&str) -> Option<&'static str>;

pub(crate) fn find_module(stem: &str) -> Option<&'static str> {
    ["cgame", "game", "ui"].into_iter().find(|&module| module == stem)
}

/// Lists each top-level library of the unpacked `pak` as a pak whose only entry is `vm/MODULE.qvm`.
pub(crate) fn list_library_paks(pak: &Pak, resolve_module: ModuleResolver) -> Vec<Pak> {
    if pak.pak_type == PakType::Archive || !pak.enabled {
        return Vec::new();
    }
    let create_library_pak = |entry: Entry<'_>| {
        let (stem, extension) = entry.get_key().rsplit_once_str(".")?;
        if !extension.eq_ignore_ascii_case(DLL_EXTENSION.as_bytes()) {
            return None;
        }
        let module = resolve_module(&stem.to_str().ok()?.to_ascii_lowercase())?;
        if entry.is_exact() && entry.get_key().iter().any(u8::is_ascii_uppercase) {
            return None;
        }
        let qvm_path = format!("vm/{module}.qvm");
        let qvm_entry = NewEntry {
            source_name: Some(entry.get_key()),
            ..NewEntry::new(&qvm_path, entry.get_size(), None)
        };
        let mut listing = PakListing::default();
        listing.entries = Arc::new([qvm_entry].into_iter().collect());
        listing.byte_count = entry.get_size();
        Some(Pak {
            id: ModId::new(format!("{}/{}", pak.id, entry.get_key())),
            path: pak.listing.files.get(entry.index())?.clone(),
            listing: Arc::new(listing),
            ..pak.clone()
        })
    };
    pak.listing.entries.iter().filter_map(create_library_pak).collect()
}

/// Returns whether `mount` is the dynamic library of `module`.
pub(crate) fn is_module_library(mount: &Mount, module: &str) -> bool {
    mount.is_library
        && mount.pak.listing.entries.iter().any(|entry| entry.get_key() == format!("vm/{module}.qvm"))
}
