//! A corpus, ready to be measured: its files, its facts and its right answer.

mod catalog;
mod circuit;
mod files;
pub mod linked;
pub mod public;
mod reference;

pub use self::catalog::{CASES, Catalog, REAL};
pub use self::files::Corpus;
pub use self::linked::{Judgement, Terms};
pub use self::reference::{Reference, describe};
