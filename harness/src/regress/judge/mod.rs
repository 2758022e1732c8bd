//! Running two commits against each other, and what that shows.

mod answer;
mod cause;
mod compare;
mod counting;
mod growth;
mod metric;
mod objection;
mod pairing;
mod pairs;
mod projection;
mod provenance;
mod ruling;
mod runner;
mod subject;
mod trial;
mod verdict;

pub use self::cause::{Causes, Graphs};
pub use self::compare::{ComparedCase, Comparison};
pub use self::counting::{Counter, FunctionChange, Method, require_counter};
pub use self::metric::{Metric, Thresholds, threshold_text};
pub use self::objection::Objection;
pub use self::pairs::Change;
pub use self::projection::Projection;
pub use self::ruling::Ruling;
pub use self::runner::{Question, Runner, Settings};
pub use self::subject::{Benchmark, Case, SizeSeries};
pub use self::trial::Trial;
pub use self::verdict::{ChangeVerdict, ERROR_RATE, WIDEST_SAME};
