//! ZeroSpades' `Mods` directory, in which each pak and each directory of paks is one mod.

use std::io::Read;
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::lookup;
use crate::Result;
use crate::games::pak::{self, ListingRules, Pak, PakDirectory, PakFault, PakListing, PakSet, PakType};
use crate::model::{LayerReader, ScanContext};
use crate::resolver::{Entries, ModId, NewEntry};

/// The name of the directory in the user's Resources directory.
pub(super) const DIRECTORY_NAME: &str = "Mods";

/// The mods that are directories. Each is one layer, whose entries are those of its paks, highest first.
#[derive(Default)]
pub(super) struct DirectoryMods(HashMap<ModId, DirectoryMod>);

struct DirectoryMod {
    /// The paks, highest first.
    members: PakSet,
    listing: Arc<PakListing>,
}

/// Describes the `Mods` directory of `root`.
pub(super) fn describe_directory(root: PakDirectory) -> PakDirectory {
    PakDirectory {
        name: DIRECTORY_NAME.into(),
        path: root.path.join(DIRECTORY_NAME),
        detect_pak_type,
        ..root
    }
}

/// Returns whether `pak` is in the `Mods` directory.
pub(super) fn contains_pak(pak: &Pak) -> bool {
    pak.directory.name == DIRECTORY_NAME
}

fn detect_pak_type(name: &[u8], is_directory: bool) -> Option<PakType> {
    let lowercase_name = name.to_ascii_lowercase();
    // No line of the list can match a name that contains a line feed.
    if name.starts_with(b".") || name.contains(&b'\n') {
        None
    } else if is_directory {
        Some(PakType::Directory)
    } else {
        (lowercase_name.ends_with_str(".pak") || lowercase_name.ends_with_str(".zip"))
            .then_some(PakType::Archive)
    }
}

/// Lists the paks and subdirectories of `directory`. ZeroSpades does not know the `.disabled` suffix.
pub(super) fn discover_children(directory: PakDirectory, context: ScanContext<'_>) -> Result<Vec<Pak>> {
    let mut children = pak::discover_paks(directory, context.overlay)?;
    children.retain(|pak| pak.enabled && pak.pak_type != PakType::Loose);
    Ok(children)
}

impl DirectoryMods {
    /// Sets the listing of each of `directories`, and removes those that contain no pak. Unchanged listings are
    /// reused from `previous`.
    pub(super) fn read_listings(
        directories: &mut Vec<Pak>,
        listing_rules: &ListingRules,
        previous: &Self,
        context: ScanContext<'_>,
    ) -> Result<Self> {
        let mut mods = HashMap::default();
        for pak in directories.iter_mut() {
            let name = format!("{DIRECTORY_NAME}/{}", pak.name);
            let directory = PakDirectory { name, path: pak.path.clone(), ..*pak.directory };
            // The game also treats an unreadable directory as empty.
            let mut members = discover_children(directory, context).unwrap_or_default();
            members.retain(|member| member.pak_type == PakType::Archive);
            if members.is_empty() {
                continue;
            }
            members.reverse();
            let old_mod = previous.0.get(&pak.id);
            let empty_set = PakSet::default();
            let old_members = old_mod.map_or(&empty_set, |old_mod| &old_mod.members);
            let members = PakSet::read_listings(members, listing_rules, old_members, context.progress)?;
            let get_listing_address = |member: &Pak| Arc::as_ptr(&member.listing);
            pak.listing = match old_mod {
                Some(old_mod)
                    if members
                        .iter()
                        .map(get_listing_address)
                        .eq(old_members.iter().map(get_listing_address)) =>
                {
                    old_mod.listing.clone()
                }
                _ => Arc::new(merge_listings(&members)),
            };
            mods.insert(pak.id.clone(), DirectoryMod { members, listing: pak.listing.clone() });
        }
        directories.retain(|pak| mods.contains_key(&pak.id));
        Ok(Self(mods))
    }

    /// Returns the reader of the layer `id`, if it is a directory of paks.
    pub(super) fn open_layer(&self, id: &ModId) -> Option<Box<dyn LayerReader + '_>> {
        Some(Box::new(DirectoryModReader { members: &self.0.get(id)?.members, open_member: None }))
    }
}

/// Concatenates the listings of `members`. The first of a repeated name wins, as it does inside one pak.
fn merge_listings(members: &PakSet) -> PakListing {
    let mut listing = PakListing::default();
    let mut entries = Entries::default();
    for member in members.iter() {
        let unreadable_entries = member.listing.unreadable_entries.iter();
        listing
            .unreadable_entries
            .extend(unreadable_entries.map(|&(index, cause)| (entries.len() + index, cause)));
        listing.byte_count += member.listing.byte_count;
        if member.listing.fault.is_some() {
            listing.fault = Some(PakFault::InvalidArchive("a folder with a damaged pak in it"));
        }
        for entry in member.listing.entries.iter() {
            let mut new_entry = NewEntry::new(entry.get_source_name(), entry.get_size(), entry.get_crc());
            lookup::classify_entry(&mut new_entry, PakType::Archive);
            entries.push(new_entry);
        }
    }
    listing.entries = Arc::new(entries);
    listing
}

struct DirectoryModReader<'a> {
    members: &'a PakSet,
    /// The pak of the previously opened entry, with its reader.
    open_member: Option<(&'a ModId, Box<dyn LayerReader + 'a>)>,
}

impl LayerReader for DirectoryModReader<'_> {
    fn open_entry(&mut self, mut index: usize) -> Result<Box<dyn Read + '_>> {
        for member in self.members.iter() {
            if index < member.listing.entries.len() {
                let reader = match self.open_member.take() {
                    Some((id, reader)) if *id == member.id => reader,
                    _ => self.members.open_layer(&member.to_layer(false))?,
                };
                return self.open_member.insert((&member.id, reader)).1.open_entry(index);
            }
            index -= member.listing.entries.len();
        }
        Err(crate::Error::new_refused("The mod's paks have changed. Try again."))
    }
}
