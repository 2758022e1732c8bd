//! Profiles of any tool: taking them, storing them, and comparing two.
//!
//! Every profiler runs in a child process under the limits. All but cProfile end in the same
//! `Recording`, from which the flamegraphs, tables and exports are made.

mod analyse;
mod files;
mod flamegraph;
mod protobuf;
mod record;
mod recording;
mod request;
mod save;
mod stacks;
mod take;

pub use self::analyse::difference::{ProfileDifference, difference};
pub use self::analyse::lines::{SourceLine, source_lines};
pub use self::analyse::side::ProfileSide;
pub use self::record::profilers::{Availability, profilers};
pub use self::recording::{Extent, Recording};
pub use self::request::{Request, View};
pub use self::take::{take, take_cprofile, take_view};
