//! Images and sounds, for which the engine tries several extensions.

use std::borrow::Cow;

use foldhash::HashSet;
use rayon::prelude::*;

use super::lookup::Asset;
use super::{AssetIndex, AssetLookup, AssetRules, RequestedExtension, ScriptStatus, strip_extension};
use crate::formats::shader::{ShaderDefinition, ShaderFile};
use crate::resolver::{EntryRef, KeyRules, Precedence, fold_key};

/// A kind of asset that has several file formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum MediaType {
    /// A texture or another picture.
    Image,
    /// A sound effect or music.
    Sound,
}

impl MediaType {
    /// Every media type.
    pub(crate) const ALL: [Self; 2] = [Self::Image, Self::Sound];

    /// Returns the type of the assets in the directory of `name`, whose keys need no suffix.
    fn infer_from_name(name: &[u8]) -> Self {
        let is_sound = [b"sound/", b"music/"].iter().any(|prefix| KeyRules::FOLDED.has_prefix(name, *prefix));
        if is_sound { Self::Sound } else { Self::Image }
    }

    fn get_key_suffix(self) -> &'static [u8] {
        match self {
            Self::Image => b" (image)",
            Self::Sound => b" (sound)",
        }
    }

    /// Returns the asset key of `name`. A suffix keeps an image apart from a sound of the same name.
    pub(super) fn format_key(self, name: &[u8]) -> Cow<'_, [u8]> {
        if self == Self::infer_from_name(name) {
            name.into()
        } else {
            [name, self.get_key_suffix()].concat().into()
        }
    }

    /// Returns the name and the type of the asset `key`.
    pub(super) fn parse_key(key: &[u8]) -> (&[u8], Self) {
        let strip_suffix =
            |media_type: Self| Some((key.strip_suffix(media_type.get_key_suffix())?, media_type));
        Self::ALL.into_iter().find_map(strip_suffix).unwrap_or((key, Self::infer_from_name(key)))
    }

    /// Like [`Self::parse_key`], but `request` may also be the path of an image or a sound.
    pub(super) fn parse_request<'a>(request: &'a [u8], rules: &AssetRules) -> (&'a [u8], Self) {
        match Self::classify_path(request, rules) {
            Some((media_type, _)) => (strip_extension(request), media_type),
            None => Self::parse_key(request),
        }
    }

    /// Returns this type's extensions under `rules`, the preferred one first.
    pub(super) fn get_extensions(self, rules: &AssetRules) -> &'static [&'static str] {
        match self {
            Self::Image => rules.image_extensions,
            Self::Sound => rules.sound_extensions,
        }
    }

    /// Returns the effect of the extension in a request for this type.
    fn get_requested_extension(self, rules: &AssetRules) -> RequestedExtension {
        match self {
            Self::Image => rules.image_request,
            Self::Sound => rules.sound_request,
        }
    }

    /// Returns the media type of `path`, and the index of its extension among that type's extensions.
    pub(crate) fn classify_path(path: &[u8], rules: &AssetRules) -> Option<(Self, usize)> {
        let extension = &path[strip_extension(path).len()..];
        let matches_extension = |other: &&str| other.as_bytes().eq_ignore_ascii_case(extension);
        Self::ALL.into_iter().find_map(|media_type| {
            Some((media_type, media_type.get_extensions(rules).iter().position(matches_extension)?))
        })
    }

    /// Iterates over `name` with its extension replaced by each of this type's extensions.
    pub(crate) fn iter_candidate_paths(
        self,
        name: &[u8],
        rules: &AssetRules,
    ) -> impl Iterator<Item = Vec<u8>> {
        self.get_extensions(rules)
            .iter()
            .map(|extension| [strip_extension(name), extension.as_bytes()].concat())
    }
}

impl AssetLookup<'_> {
    /// Lists the winner of each candidate path of `name`, highest first.
    pub(crate) fn list_format_winners(&self, name: &[u8], media_type: MediaType) -> Vec<EntryRef> {
        let content = &self.resolution.content;
        let find_winner = |path: Vec<u8>| content.get_winner(content.find_key(path)?);
        self.sort_by_rank(media_type.iter_candidate_paths(name, self.rules).filter_map(find_winner).collect())
    }

    pub(super) fn sort_by_rank(&self, mut files: Vec<EntryRef>) -> Vec<EntryRef> {
        let precedence = self.rules.precedence;
        files.sort_by(|&a, &b| precedence.compare_descending(&self.get_file_rank(a), &self.get_file_rank(b)));
        files
    }

    /// Returns the format of `asset` that the engine prefers for `request`, or for its bare name.
    pub(super) fn select_format(&self, asset: &Asset<'_>, request: Option<&[u8]>) -> Option<EntryRef> {
        let winners = asset.path_keys.iter().filter_map(|&key| self.resolution.content.get_winner(key));
        self.select_file(winners.collect(), request.unwrap_or_default(), asset.media_type)
    }

    /// Returns the one of `files`, which differ in format, that answers `request`.
    fn select_file(
        &self,
        mut files: Vec<EntryRef>,
        request: &[u8],
        media_type: MediaType,
    ) -> Option<EntryRef> {
        files = self.sort_by_rank(files);
        let Some(format) =
            MediaType::classify_path(request, self.rules).filter(|format| format.0 == media_type)
        else {
            return files.first().copied();
        };
        let find_file = |is_match: &dyn Fn(usize) -> bool| {
            files
                .iter()
                .copied()
                .find(|&file| self.get_file_rank(file).format.is_some_and(|(_, index)| is_match(index)))
        };
        let requested_file = find_file(&|index| index == format.1);
        match media_type.get_requested_extension(self.rules) {
            RequestedExtension::Ignored => files.first().copied(),
            RequestedExtension::Preferred => requested_file.or(files.first().copied()),
            RequestedExtension::Secondary => {
                find_file(&|index| index == 0).or(requested_file).or(files.first().copied())
            }
            RequestedExtension::Initial => requested_file.or_else(|| find_file(&|index| index > format.1)),
            RequestedExtension::Exclusive => requested_file,
        }
    }

    /// Returns the file whose content the engine loads for `request` in exactly that spelling.
    pub(crate) fn resolve_file(&self, request: &[u8], media_type: MediaType) -> Option<EntryRef> {
        let find_winner = |path: Vec<u8>| {
            let first_candidate = *self.resolution.lookup_key(path).first()?;
            first_candidate.is_usable().then_some(first_candidate.entry)
        };
        let winners = media_type.iter_candidate_paths(request, self.rules).filter_map(find_winner);
        let file = self.select_file(winners.collect(), request, media_type)?;
        if !Self::has_choices(self.resolution) {
            return Some(file);
        }
        // The patch copies a chosen file over the formats that other layers provide.
        let selection = self.select_winners(&self.find_asset(strip_extension(request), media_type));
        let is_overridden = selection.file_choice.is_some_and(|choice| choice.layer != file.layer);
        if is_overridden { selection.file } else { Some(file) }
    }

    /// Finds the parsed content of the shader file `entry`.
    pub(super) fn find_script(&self, entry: EntryRef) -> Option<&ShaderFile> {
        let files = &self.table.find_scripts(&self.resolution.get_entry_layer(entry).id)?.files;
        let position = files.binary_search_by_key(&entry.index, |&(index, _)| index).ok()?;
        Some(&files[position].1)
    }
}

impl AssetIndex<'_> {
    /// Returns the files of each name that exists in several formats, highest first, unless the profile chooses one.
    pub(crate) fn find_format_conflicts(&self) -> Vec<(MediaType, Vec<EntryRef>)> {
        let content = &self.resolution.content;
        let rules = self.rules;
        let find_layer_conflicts = |&layer| {
            let entries = content.get_layer(layer).entries.iter().zip(content.get_layer_keys(layer));
            let mut path = Vec::new();
            entries.filter_map(move |(entry, &key)| {
                // Each conflict is found from a less preferred format, by looking up the more preferred ones.
                let (media_type, extension_index) = MediaType::classify_path(entry.get_key(), rules)?;
                if extension_index == 0 || content.get_winner(key)?.layer != layer {
                    return None;
                }
                let has_winner = |extension: &&str| {
                    path.clear();
                    path.extend(strip_extension(entry.get_key()).iter().chain(extension.as_bytes()));
                    content.find_key(&path).is_some_and(|key| content.get_winner(key).is_some())
                };
                let has_conflict = media_type.get_extensions(rules)[..extension_index].iter().any(has_winner);
                has_conflict.then(|| (media_type, self.list_format_winners(entry.get_key(), media_type)))
            })
        };
        let mut conflicts: Vec<_> = content.order().par_iter().flat_map_iter(find_layer_conflicts).collect();
        conflicts.sort_by_cached_key(|(media_type, files)| {
            (*media_type, fold_key(content.get_entry(files[0]).get_key()))
        });
        conflicts.dedup();
        if rules.image_request != RequestedExtension::Ignored && !conflicts.is_empty() {
            // A file that a shader requests with its extension loads despite its lower rank.
            let referenced_images = self.collect_referenced_images();
            for (_, files) in &mut conflicts {
                let winner = files[0];
                files.retain(|&file| {
                    file == winner
                        || !referenced_images.contains(&fold_key(content.get_entry(file).get_key()))
                });
            }
        }
        conflicts.retain(|(media_type, files)| {
            let name = strip_extension(content.get_entry(files[0]).get_key());
            files.len() > 1 && self.select_winners(&self.find_asset(name, *media_type)).file_choice.is_none()
        });
        conflicts
    }

    /// Collects the folded image paths that the loaded shader files reference.
    fn collect_referenced_images(&self) -> HashSet<Vec<u8>> {
        let loaded_scripts = self.scripts.par_iter().filter(|script| script.status == ScriptStatus::Loaded);
        let images = loaded_scripts
            .flat_map_iter(|script| script.file.definitions.iter().flat_map(ShaderDefinition::list_images));
        images.map(|image| fold_key(&image)).collect()
    }
}
