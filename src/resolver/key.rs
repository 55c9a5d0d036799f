//! Key ids, and the rules that decide when two spellings are the same key.

use std::hash::BuildHasher;

/// The id of a key in one content set. It is never reused, and stays valid in clones of the set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyId(pub(super) u32);

impl KeyId {
    /// Returns the id as an index into a table of [`super::ContentSet::get_key_capacity`] elements.
    pub(crate) fn to_index(self) -> usize {
        self.0 as usize
    }
}

/// How one game compares and classifies keys.
#[derive(Clone, Copy)]
pub struct KeyRules {
    /// Whether ASCII case is ignored and `\` equals `/`.
    pub is_folded: bool,
    /// Whether the last entry wins when one layer repeats a key. Otherwise the first wins.
    pub last_duplicate_wins: bool,
    /// Returns whether the game never loads a key, such as a readme. Such a key is never a conflict.
    pub is_non_content: fn(&[u8]) -> bool,
}

impl KeyRules {
    /// Keys are compared byte by byte.
    pub const EXACT: Self = Self { is_folded: false, last_duplicate_wins: true, is_non_content: |_| false };
    /// Keys are compared after [`fold_byte`].
    pub(crate) const FOLDED: Self = Self { is_folded: true, ..Self::EXACT };

    /// Returns whether `a` and `b` are spellings of one key.
    pub(crate) fn is_same_key(&self, a: &[u8], b: &[u8]) -> bool {
        a == b || (self.is_folded && is_equal_folded(a, b))
    }

    /// Returns whether `key` starts with a spelling of `prefix`.
    pub(crate) fn has_prefix(&self, key: &[u8], prefix: &[u8]) -> bool {
        key.get(..prefix.len()).is_some_and(|start| self.is_same_key(start, prefix))
    }
}

/// Lower-cases ASCII and turns `\` into `/`, as the pak engines do.
pub(crate) fn fold_byte(byte: u8) -> u8 {
    if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() }
}

/// Applies [`fold_byte`] to every byte of `name`.
pub(crate) fn fold_key(name: &[u8]) -> Vec<u8> {
    name.iter().copied().map(fold_byte).collect()
}

/// Returns whether `a` and `b` are equal after [`fold_byte`].
pub(crate) fn is_equal_folded(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| fold_byte(a) == fold_byte(b))
}

/// Hashes `key`. Keys that are the same under any [`KeyRules`] have equal hashes.
pub(super) fn hash_key(key: &[u8]) -> u32 {
    hash_folded_key(&fold_key(key))
}

pub(super) fn hash_folded_key(key: &[u8]) -> u32 {
    foldhash::fast::FixedState::default().hash_one(key) as u32
}

/// Extends a stored 32-bit `hash` to the 64 bits that `hashbrown` reads.
pub(super) fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_same_key_ignores_case_and_separator_only_when_folded() {
        assert!(KeyRules::FOLDED.is_same_key(b"Gfx\\Sky.TGA", b"gfx/sky.tga"));
        assert!(!KeyRules::EXACT.is_same_key(b"Gfx\\Sky.TGA", b"gfx/sky.tga"));
        assert_eq!(hash_key(b"Gfx\\Sky.TGA"), hash_key(b"gfx/sky.tga"));
    }

    #[test]
    fn is_same_key_keeps_case_when_letters_are_not_ascii() {
        assert!(!KeyRules::FOLDED.is_same_key("É".as_bytes(), "é".as_bytes()));
    }
}
