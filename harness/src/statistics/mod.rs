//! Statistics of samples. Nothing here reads a clock, and equal samples give equal answers.

mod growth;
mod intervals;
mod ratio;
mod summary;

pub use self::growth::{exponent, project};
pub use self::intervals::{Interval, median, median_interval};
pub use self::ratio::{Ratio, fewest_pairs};
pub use self::summary::{Significance, Summary, geometric_mean};
