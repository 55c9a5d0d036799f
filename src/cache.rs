//! The derived-data cache: values that are expensive to compute and can always be computed again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::text::encode_hex;

/// The total size above which the least recently used values are deleted.
const DEFAULT_CAPACITY_BYTES: u64 = 1 << 30;
/// A value's modification time records its last use, and is updated at most this often.
const USE_TIME_RESOLUTION: Duration = Duration::from_hours(24);

/// A bounded directory of serialized values, one file each.
///
/// A value is addressed by a namespace and a key. The namespace names the type and its version, such as
/// `"thumbnail-1"`. The key identifies the content from which the value was derived, so a value is never
/// stale. The directory may be deleted or damaged at any time: a value that cannot be read is computed
/// again, and one that cannot be written is dropped. The default cache stores nothing. Clones share state.
#[derive(Clone, Debug, Default)]
pub struct Cache(Option<Arc<CacheDirectory>>);

#[derive(Debug)]
struct CacheDirectory {
    path: PathBuf,
    capacity_bytes: u64,
    /// The bytes that this process may still write before it measures the directory again.
    bytes_until_eviction: AtomicU64,
}

impl Cache {
    /// Uses `directory`, which is created by the first write.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self::with_capacity(directory.into(), DEFAULT_CAPACITY_BYTES)
    }

    fn with_capacity(path: PathBuf, capacity_bytes: u64) -> Self {
        Self(Some(Arc::new(CacheDirectory { path, capacity_bytes, bytes_until_eviction: AtomicU64::new(0) })))
    }

    /// Returns the value for `key`, which `compute` produces if it is not cached. Errors are not cached.
    pub fn get_or_compute<T: Serialize + DeserializeOwned, E>(
        &self,
        namespace: &str,
        key: &(impl Serialize + ?Sized),
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if let Some(value) = self.read_value(namespace, key) {
            return Ok(value);
        }
        let value = compute()?;
        self.write_value(namespace, key, &value);
        Ok(value)
    }

    /// Returns the value for `key`, unless it is missing or damaged.
    pub fn read_value<T: DeserializeOwned>(
        &self,
        namespace: &str,
        key: &(impl Serialize + ?Sized),
    ) -> Option<T> {
        let path = self.0.as_ref()?.get_value_path(namespace, key)?;
        let bytes = fs::read(&path).ok()?;
        let (crc, payload) = bytes.split_first_chunk()?;
        if u32::from_le_bytes(*crc) != crc32fast::hash(payload) {
            return None;
        }
        record_use(&path).ok();
        postcard::from_bytes_exact(payload).ok()
    }

    /// Stores `value` for `key`, if the directory is writable.
    pub fn write_value(&self, namespace: &str, key: &(impl Serialize + ?Sized), value: &impl Serialize) {
        if let Some(directory) = &self.0
            && let Some(path) = directory.get_value_path(namespace, key)
            && let Ok(payload) = postcard::to_vec(value)
        {
            directory.reserve_bytes(payload.len() as u64);
            directory.write_payload(&path, &payload).ok();
        }
    }
}

impl CacheDirectory {
    fn get_value_path(&self, namespace: &str, key: &(impl Serialize + ?Sized)) -> Option<PathBuf> {
        let digest = Sha256::digest(postcard::to_vec(&key).ok()?);
        Some(self.path.join(format!("{namespace}-{}", encode_hex(&digest[..16]))))
    }

    /// Does not sync: the CRC detects a file that a power failure left incomplete.
    fn write_payload(&self, path: &Path, payload: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        file.write_all(&crc32fast::hash(payload).to_le_bytes())?;
        file.write_all(payload)?;
        file.persist(path)?;
        Ok(())
    }

    /// Evicts values on the first write of this process, and then after each eighth of the capacity.
    fn reserve_bytes(&self, byte_count: u64) {
        let interval = self.capacity_bytes / 8;
        let remaining = self
            .bytes_until_eviction
            .update(Relaxed, Relaxed, |remaining| remaining.checked_sub(byte_count).unwrap_or(interval));
        if remaining < byte_count {
            self.evict_values(self.capacity_bytes.saturating_sub(interval + byte_count));
        }
    }

    /// Deletes the least recently used values until at most `retained_limit` bytes remain.
    fn evict_values(&self, retained_limit: u64) {
        let entries = self.path.read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| {
                let metadata = entry.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), entry.path()))
            })
            .collect();
        files.sort_unstable();
        let mut retained_bytes = 0;
        for (_, size, path) in files.iter().rev() {
            retained_bytes += size;
            if retained_bytes > retained_limit {
                fs::remove_file(path).ok();
            }
        }
    }
}

fn record_use(path: &Path) -> io::Result<()> {
    if path.metadata()?.modified()?.elapsed().is_ok_and(|age| age > USE_TIME_RESOLUTION) {
        File::options().write(true).open(path)?.set_modified(SystemTime::now())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_files(directory: &Path) -> Vec<PathBuf> {
        directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn get_or_compute_reuses_value_until_file_is_damaged() {
        let directory = tempfile::tempdir().unwrap();
        let get_value =
            |value: u32| Cache::new(directory.path()).get_or_compute("test-1", "key", || Ok::<_, ()>(value));
        assert_eq!(get_value(1), Ok(1));
        assert_eq!(get_value(2), Ok(1));

        let path = &list_files(directory.path())[0];
        let mut bytes = fs::read(path).unwrap();
        bytes[4] ^= 4;
        fs::write(path, bytes).unwrap();
        assert_eq!(get_value(3), Ok(3));
    }

    #[test]
    fn write_value_keeps_directory_within_capacity() {
        let directory = tempfile::tempdir().unwrap();
        let cache = Cache::with_capacity(directory.path().into(), 10_000);
        for index in 0..100 {
            cache.write_value("test-1", &index, &vec![0_u8; 500]);
            let total: u64 =
                list_files(directory.path()).iter().map(|path| path.metadata().unwrap().len()).sum();
            assert!(total <= 10_000, "{total}");
        }
        assert_eq!(cache.read_value("test-1", &99), Some(vec![0_u8; 500]));
    }
}
