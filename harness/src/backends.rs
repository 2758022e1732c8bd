//! The one table of our backends.

pub struct Entry {
    pub name: &'static str,
}

pub const BACKENDS: &[Entry] = &[Entry { name: "hand" }];
