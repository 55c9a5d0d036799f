//! The title, author, readme, picture and content summary of a mod. Only what a file states is reported.

mod annotations;
mod file_name;
mod readme;

use std::fs::File;

use serde::{Deserialize, Serialize};

pub(crate) use annotations::AnnotationIndex;
pub(crate) use file_name::{VersionedName, format_title};

use super::thumbnail::ThumbnailSource;
use crate::model::{ContentItem, GameSnapshot, IMAGE_PATTERNS, LayerDescription, matches_patterns};
use crate::resolver::{EntryRef, Layer, LayerId, LayerOrigin, ModId, fold_key};
use crate::state::{Annotation, DownloadRecords};

const CACHE_NAMESPACE: &str = "metadata-1";

/// Everything that a card shows about one layer, apart from the user's annotation.
#[derive(Clone, Debug)]
pub(crate) struct ModMetadata {
    /// The stated title, or else one made from the file name.
    pub(crate) title: String,
    /// The stated author.
    pub(crate) author: Option<String>,
    /// The text of the readme.
    pub(crate) readme: Option<String>,
    /// The content, the most important first.
    pub(crate) contents: Vec<ContentItem>,
    /// The file from which the picture is made.
    pub(crate) picture: Option<ThumbnailSource>,
    /// The id and the name of the download that installed this mod together with others.
    pub(crate) download: Option<(String, String)>,
    /// The ids of the versions that this mod replaced, newest first.
    pub(crate) previous_ids: Vec<ModId>,
    /// All of the above texts, in lower case.
    pub(crate) search_text: String,
    /// Whether a file could not be read.
    pub(crate) is_incomplete: bool,
}

/// The part of [`ModMetadata`] that depends only on a layer's name and content.
#[derive(Serialize, Deserialize)]
struct LayerFacts {
    description: LayerDescription,
    readme: Option<String>,
}

impl ModMetadata {
    /// Reads the metadata of the layer `id` from the cache, or else from its files.
    pub(crate) fn read(snapshot: &GameSnapshot, records: &DownloadRecords, id: LayerId) -> Self {
        let layer = snapshot.content.get_layer(id);
        let LayerFacts { description, readme } = load_facts(snapshot, id);
        let record = records.find_record(&layer.id);
        // The readme of a download with several mods does not name any one of them.
        let states_title = readme.is_some() || record.is_some_and(|record| record.mod_count == 1);
        let read_download_readme = || File::open(record?.readme.as_ref()?).and_then(readme::read_text).ok();
        let readme = readme.or_else(read_download_readme);

        let title = match (layer.origin, description.title, &readme) {
            (LayerOrigin::Mod, Some(title), _) => title,
            (LayerOrigin::Mod, None, Some(readme)) if states_title => {
                readme::find_title(readme).unwrap_or_else(|| format_title(&layer.name))
            }
            (LayerOrigin::Mod, None, _) => format_title(&layer.name),
            _ => layer.name.clone(),
        };
        let author = description.author.or_else(|| readme::find_author(readme.as_ref()?));
        let to_source = |index| ThumbnailSource::Entry(EntryRef { layer: id, index });
        let picture = (description.picture_index.map(to_source))
            .or_else(|| record?.pictures.first().cloned().map(ThumbnailSource::File))
            .or_else(|| find_largest_image(layer).map(to_source));
        let download = record
            .filter(|record| record.mod_count > 1)
            .map(|record| (record.download_id.clone(), record.download_name.clone()));

        let labels = description.contents.iter().flat_map(|item| [&item.category, &item.label]);
        let texts =
            [&title].into_iter().chain(&author).chain(&readme).chain(labels).chain(&description.keywords);
        let texts = texts.chain(record.map(|record| &record.download_name));
        let search_text = texts.map(String::as_str).collect::<Vec<_>>().join("\n").to_lowercase();
        Self {
            title,
            author,
            readme,
            contents: description.contents,
            picture,
            download,
            previous_ids: records.list_previous_ids(&layer.id).into_iter().cloned().collect(),
            search_text,
            is_incomplete: description.is_incomplete,
        }
    }

    /// Returns the user's own title in `annotation`, or else the derived one.
    pub(crate) fn get_title<'a>(&'a self, annotation: Option<&'a Annotation>) -> &'a str {
        annotation
            .map(|annotation| &annotation.title)
            .filter(|title| !title.is_empty())
            .unwrap_or(&self.title)
    }

    /// Joins the labels of `contents`, as in "1 CTF map · 31 textures".
    pub(crate) fn format_summary(&self) -> String {
        self.contents.iter().map(|item| item.label.as_str()).collect::<Vec<_>>().join(" · ")
    }
}

fn load_facts(snapshot: &GameSnapshot, id: LayerId) -> LayerFacts {
    let layer = snapshot.content.get_layer(id);
    let Some(digest) = compute_content_digest(layer) else { return read_facts(snapshot, id) };
    let key = (snapshot.kind.id, &layer.name, layer.size_bytes, digest);
    let facts = snapshot.cache.get_or_compute(CACHE_NAMESPACE, &key, || {
        let facts = read_facts(snapshot, id);
        if facts.description.is_incomplete { Err(Box::new(facts)) } else { Ok(facts) }
    });
    facts.unwrap_or_else(|incomplete_facts| *incomplete_facts)
}

/// Hashes the keys and CRCs of `layer` in order. Returns `None` if an entry has no CRC.
fn compute_content_digest(layer: &Layer) -> Option<u32> {
    let mut hasher = crc32fast::Hasher::new();
    for entry in layer.entries.iter() {
        hasher.update(entry.get_key());
        hasher.update(&entry.get_crc()?.to_le_bytes());
    }
    Some(hasher.finalize())
}

fn read_facts(snapshot: &GameSnapshot, id: LayerId) -> LayerFacts {
    let layer = snapshot.content.get_layer(id);
    let mut description = snapshot.game.describe_layer(snapshot, id);
    if description.contents.is_empty() && !layer.entries.is_empty() {
        let label = snapshot.kind.key_noun.format_count(layer.entries.len());
        description.contents.push(ContentItem::new("Other", label));
    }
    let readme = readme::find_readme_entry(layer).and_then(|entry| {
        let read_readme =
            || readme::read_text(snapshot.open_layer(id).ok()?.open_entry(entry.index()).ok()?).ok();
        let text = read_readme();
        description.is_incomplete |= text.is_none();
        text.filter(|text| !text.is_empty())
    });
    LayerFacts { description, readme }
}

fn find_largest_image(layer: &Layer) -> Option<u32> {
    let images = layer
        .entries
        .iter()
        .filter(|entry| matches_patterns(IMAGE_PATTERNS, &fold_key(entry.get_source_name())));
    images.max_by_key(|entry| entry.get_size()).map(|entry| entry.index() as u32)
}
