//! Derives data from a layer's content once: in memory for this process, and in the cache for later ones.

use std::any::Any;
use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use bstr::ByteSlice;
use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Finding, GameSnapshot};
use crate::deploy::FileStamp;
use crate::resolver::{Entries, Entry, Layer, LayerId};
use crate::{Progress, Result};

/// A value, and the entries from which it was derived.
type MemoSlot = Mutex<Option<(Weak<Entries>, Arc<dyn Any + Send + Sync>)>>;

/// A finding of a deep check, and the entries of its layer at that time.
type DeepFinding = (Finding, Weak<Entries>);

/// What has been derived from the content of each layer. Clones share their state.
#[derive(Clone, Default)]
pub(crate) struct LayerMemo {
    slots: Arc<Mutex<HashMap<LayerId, Arc<MemoSlot>>>>,
    deep_findings: Arc<Mutex<Vec<DeepFinding>>>,
}

/// Accumulates what a game derives from the content of one layer.
pub(crate) trait LayerAnalysis:
    Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// The cache namespace. Its version changes whenever the result of [`Self::add_entry`] does.
    const NAMESPACE: &str;

    /// Returns whether [`Self::add_entry`] needs `entry` of `layer`.
    fn is_relevant(layer: &Layer, entry: Entry<'_>) -> bool;

    /// Parses `content`, which belongs to `entry`.
    fn add_entry(&mut self, entry: Entry<'_>, content: &mut dyn Read) -> std::io::Result<()>;
}

impl GameSnapshot {
    /// Replaces the findings that [`Self::list_deep_findings`] returns.
    pub(crate) fn store_deep_findings<'a>(&self, findings: impl Iterator<Item = &'a Finding>) {
        let findings = findings.filter_map(|finding| {
            let layer = self.content.find_layer_id(finding.layer.as_ref()?)?;
            Some((finding.clone(), Arc::downgrade(&self.content.get_layer(layer).entries)))
        });
        *self.layer_memo.deep_findings.lock().unwrap_or_else(PoisonError::into_inner) = findings.collect();
    }

    /// Lists the stored findings whose layer is active and has not changed since the deep check.
    pub(crate) fn list_deep_findings(&self) -> Vec<Finding> {
        let is_current = |(finding, entries): &&DeepFinding| {
            finding.layer.as_ref().and_then(|id| self.content.find_layer_id(id)).is_some_and(|layer| {
                self.content.get_layer_state(layer).is_active()
                    && entries.as_ptr() == Arc::as_ptr(&self.content.get_layer(layer).entries)
            })
        };
        let findings = self.layer_memo.deep_findings.lock().unwrap_or_else(PoisonError::into_inner);
        findings.iter().filter(is_current).map(|(finding, _)| finding.clone()).collect()
    }

    /// Returns the result of `compute`, which runs again only after the entries of `layer` have changed.
    /// Other threads wait for it, so `compute` must not use the thread pool.
    pub(crate) fn memoize_layer<T: Any + Send + Sync>(
        &self,
        layer: LayerId,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let entries = &self.content.get_layer(layer).entries;
        let slot = self
            .layer_memo
            .slots
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(layer)
            .or_default()
            .clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((source_entries, value)) = &*slot
            && source_entries.as_ptr() == Arc::as_ptr(entries)
            && let Ok(value) = value.clone().downcast()
        {
            return Ok(value);
        }
        let value = Arc::new(compute()?);
        *slot = Some((Arc::downgrade(entries), value.clone()));
        Ok(value)
    }

    /// Returns the analysis of the layer `id`, and reads its content only if it is in neither the memo nor
    /// the cache. Fails only if `progress` is cancelled.
    pub(crate) fn analyze_layer<T: LayerAnalysis>(&self, id: LayerId, progress: &Progress) -> Result<Arc<T>> {
        self.memoize_layer(id, || {
            let layer = self.content.get_layer(id);
            let mut entries: Vec<Entry<'_>> =
                layer.entries.iter().filter(|&entry| T::is_relevant(layer, entry)).collect();
            super::ParseBudget::retain_entries(layer, &mut entries);
            if entries.is_empty() {
                return Ok(T::default());
            }
            let cache_key: Vec<_> = entries.iter().map(|&entry| identify_content(layer, entry)).collect();
            if let Some(analysis) = self.cache.read_value(T::NAMESPACE, &cache_key) {
                return Ok(analysis);
            }

            let mut analysis = T::default();
            // Other checks report unreadable content. The cause may be transient, so it is not cached.
            let Ok(mut reader) = self.open_layer(id) else { return Ok(analysis) };
            let mut is_complete = true;
            for entry in entries {
                progress.advance(0)?;
                let content = reader.open_entry(entry.index());
                is_complete &=
                    content.is_ok_and(|mut content| analysis.add_entry(entry, &mut content).is_ok());
            }
            if is_complete {
                self.cache.write_value(T::NAMESPACE, &cache_key, &analysis);
            }
            Ok(analysis)
        })
    }
}

/// Returns a value that changes with the content of `entry`: its CRC, or else the stamp of its file.
fn identify_content(layer: &Layer, entry: Entry<'_>) -> impl Serialize + use<> {
    let read_stamp = || {
        let path = layer.path.join(entry.get_source_name().to_path_lossy());
        let metadata = path.metadata().or_else(|_| layer.path.metadata());
        (layer.id.clone(), metadata.ok().map(|metadata| FileStamp::from_metadata(&metadata)))
    };
    (entry.index(), entry.get_key().to_vec(), entry.get_size(), entry.get_crc().ok_or_else(read_stamp))
}
