//! A corpus, ready to be measured: its files, its facts and its right answer.

mod catalog;
mod circuit;
pub mod examiner;
mod files;
pub mod public;
mod reference;

pub use self::catalog::{CASES, Catalog, REAL};
pub use self::examiner::{Judgement, Terms};
pub use self::files::Corpus;
pub use self::reference::{Reference, describe};
