//! Running tools as fresh processes under limits, and checking what they say.
//!
//! From the bottom up: [`run_limited`] runs any command, [`take_sample`] runs and checks one tool
//! once, and [`Plan::measure`] fills a table. None of them knows how results are shown.

pub mod bench;
mod catalog;
mod check;
mod corpus;
mod failure;
pub mod interrupt;
pub mod launcher;
mod limited;
mod pace;
mod plan;
mod reference;
pub mod reproduce;
mod sample;
pub mod sweep;

pub use self::catalog::Catalog;
pub use self::corpus::Corpus;
pub use self::failure::{Failure, without_folders};
pub use self::launcher::{Ending, Usage};
pub use self::limited::{Finished, Invocation, run_limited};
pub use self::pace::Pace;
pub use self::plan::Plan;
pub use self::sample::{Site, take_sample};
