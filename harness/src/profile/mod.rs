//! Profiles of any tool: taking them, storing them, and comparing two.
//!
//! Every profiler runs in a child process under the limits. All but cProfile end in the same
//! `Recording`, from which the flamegraphs, tables and exports are made.

mod addr2line;
mod backend;
mod cprofile;
mod diff;
mod external;
mod files;
mod flamegraph;
mod frames;
mod growth;
mod heap;
mod hottest;
mod perf;
mod phases;
mod probe;
mod profilers;
mod protobuf;
mod py_spy;
mod recording;
mod request;
mod side;
mod source;
mod take;

pub use self::diff::{Difference, difference};
pub use self::profilers::{Availability, profilers};
pub use self::recording::{Extent, Recording};
pub use self::request::{Request, View};
pub use self::side::Side;
pub use self::source::{SourceLine, source_lines};
pub use self::take::{take, take_cprofile, take_view};
