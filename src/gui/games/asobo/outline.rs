//! The tree of files, groups and objects, flattened into rows.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::bigfile::{BigFile, BigFileObject, NameHash};

/// The object count of a file above which its groups start collapsed.
const AUTO_EXPAND_LIMIT: usize = 200;

/// The property by which a file's objects are grouped.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum GroupingMode {
    #[default]
    Block,
    Class,
}

/// One group of a file's objects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ObjectGroup {
    Block(usize),
    /// A class. Its name comes first, so that groups sort by it.
    Class(Option<&'static str>, NameHash),
}

impl ObjectGroup {
    pub(crate) fn from_object(object: &BigFileObject, grouping: GroupingMode) -> Self {
        match grouping {
            GroupingMode::Block => Self::Block(object.block_index),
            GroupingMode::Class => Self::Class(object.get_class().find_class_name(), object.get_class()),
        }
    }

    pub(crate) fn format_label(self) -> String {
        match self {
            Self::Block(number) => format!("Block {number}"),
            Self::Class(_, class) => class.format_class_label(),
        }
    }
}

/// The identity of a row, which survives a rebuild of its file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OutlineNode {
    pub(crate) file_index: usize,
    pub(crate) kind: NodeKind,
}

/// The level of a node, with its identity within its file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NodeKind {
    File,
    Group(ObjectGroup),
    /// An object's name, and its offset if it duplicates the name of an earlier object.
    Object(NameHash, Option<u64>),
}

impl OutlineNode {
    pub(crate) fn from_object(file_index: usize, name: NameHash) -> Self {
        Self { file_index, kind: NodeKind::Object(name, None) }
    }
}

/// One visible row of the tree.
pub(crate) struct OutlineRow {
    pub(crate) node: OutlineNode,
    pub(crate) depth: u8,
    pub(crate) detail: RowDetail,
}

/// The data that a row displays.
pub(crate) enum RowDetail {
    File { is_expanded: bool },
    Group { is_expanded: bool, object_count: usize, size_bytes: u64 },
    Object { class: NameHash, size_bytes: u32, storage: &'static str },
}

impl OutlineRow {
    pub(crate) fn from_file(file_index: usize, is_expanded: bool) -> Self {
        Self {
            node: OutlineNode { file_index, kind: NodeKind::File },
            depth: 0,
            detail: RowDetail::File { is_expanded },
        }
    }

    pub(crate) fn from_object(file_index: usize, object: &BigFileObject, depth: u8) -> Self {
        let kind = NodeKind::Object(object.get_name(), object.is_duplicate.then_some(object.offset));
        let detail = RowDetail::Object {
            class: object.get_class(),
            size_bytes: object.header.size,
            storage: object.describe_storage(),
        };
        Self { node: OutlineNode { file_index, kind }, depth, detail }
    }

    /// Returns whether the row is expanded, or `None` for an object.
    pub(crate) fn is_expanded(&self) -> Option<bool> {
        match self.detail {
            RowDetail::File { is_expanded } | RowDetail::Group { is_expanded, .. } => Some(is_expanded),
            RowDetail::Object { .. } => None,
        }
    }
}

/// The expanded nodes of the tree. Only one file is open at a time, because opening loads all of its blocks.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ExpansionState {
    pub(crate) open_file_index: Option<usize>,
    pub(crate) grouping: GroupingMode,
    expanded_groups: BTreeSet<ObjectGroup>,
    collapsed_groups: BTreeSet<ObjectGroup>,
}

impl ExpansionState {
    pub(crate) fn set_expanded(&mut self, node: OutlineNode, is_expanded: bool) {
        match node.kind {
            NodeKind::File if is_expanded == (self.open_file_index == Some(node.file_index)) => {}
            NodeKind::File => {
                *self = Self {
                    open_file_index: is_expanded.then_some(node.file_index),
                    grouping: self.grouping,
                    ..Self::default()
                }
            }
            NodeKind::Group(group) => {
                if is_expanded {
                    self.expanded_groups.insert(group);
                    self.collapsed_groups.remove(&group);
                } else {
                    self.collapsed_groups.insert(group);
                    self.expanded_groups.remove(&group);
                }
            }
            NodeKind::Object(..) => {}
        }
    }

    /// Returns the rows of `file_count` files. `loaded_file` is the content of the open file, once it is
    /// loaded.
    pub(crate) fn build_rows(&self, file_count: usize, loaded_file: Option<&BigFile>) -> Vec<OutlineRow> {
        let mut rows = Vec::new();
        for file_index in 0..file_count {
            rows.push(OutlineRow::from_file(file_index, self.open_file_index == Some(file_index)));
            if self.open_file_index != Some(file_index) {
                continue;
            }
            let Some(loaded_file) = loaded_file else { continue };
            let mut groups: BTreeMap<ObjectGroup, Vec<&BigFileObject>> = BTreeMap::new();
            for object in &loaded_file.objects {
                groups.entry(ObjectGroup::from_object(object, self.grouping)).or_default().push(object);
            }
            for (group, objects) in groups {
                let is_expanded = self.expanded_groups.contains(&group)
                    || loaded_file.objects.len() <= AUTO_EXPAND_LIMIT
                        && !self.collapsed_groups.contains(&group);
                let size_bytes = objects.iter().map(|object| u64::from(object.header.size)).sum();
                let detail = RowDetail::Group { is_expanded, object_count: objects.len(), size_bytes };
                rows.push(OutlineRow {
                    node: OutlineNode { file_index, kind: NodeKind::Group(group) },
                    depth: 1,
                    detail,
                });
                if is_expanded {
                    rows.extend(
                        objects.into_iter().map(|object| OutlineRow::from_object(file_index, object, 2)),
                    );
                }
            }
        }
        rows
    }
}
