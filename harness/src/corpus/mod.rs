//! A corpus, ready to be measured: its files, its facts and its right answer.

mod catalog;
mod files;
mod reference;

pub use self::catalog::Catalog;
pub use self::files::Corpus;
pub use self::reference::{Reference, describe};
