//! Taking samples of tools, and checking what they say.
//!
//! From the bottom up: [`take_sample`] runs and checks one tool once, [`Plan::measure`] fills a table,
//! and `sweep` and `reproduce` choose one plan after another. None of them knows how results are shown.

mod check;
mod forecast;
mod pace;
mod plan;
pub mod reproduce;
mod sample;
pub mod sweep;

pub use self::pace::Pace;
pub use self::plan::Plan;
pub use self::sample::take_sample;
