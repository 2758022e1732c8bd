//! The recorded history, as a page and for other programs.

pub mod export;
pub mod page;
