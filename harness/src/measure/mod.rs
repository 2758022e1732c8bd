//! Taking samples of tools, and checking what they say.
//!
//! From the bottom up: [`take_sample`] runs and checks one tool once, [`sample_in_rounds`] is the one
//! loop that repeats it, and [`Plan::measure`] uses that to fill a table.

pub mod callgrind;
mod check;
mod pace;
mod pins;
mod plan;
mod rounds;
mod sample;
mod task;
mod timing;

pub use self::pace::Pace;
pub use self::pins::Check;
pub use self::plan::Plan;
pub use self::rounds::{Schedule, sample_in_rounds};
pub use self::sample::{CheckedSample, Outcome, check_pins, take_sample};
pub use self::task::Task;
