//! The files and lines of one segment's entries of one kind.

use super::column::Column;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    /// The first entry that comes from each file.
    pub files: Vec<(u32, Arc<Path>)>,
    pub lines: Column,
}

impl Places {
    /// An entry that an edit added has no place.
    pub fn file(&self, index: u32) -> Option<&Path> {
        let later = self.files.partition_point(|(first, _)| *first <= index);
        Some(&self.files[later.checked_sub(1)?].1)
    }

    /// An entry that an edit added has line 0.
    #[inline]
    pub fn line(&self, index: u32) -> u64 {
        if index < self.lines.len() { self.lines.get(index).into() } else { 0 }
    }
}
