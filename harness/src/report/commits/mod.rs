//! What `compare` and `bisect` found.

pub mod by_corpus;
pub mod causes;
mod conclusion;
pub mod summary;
