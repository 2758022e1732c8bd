//! Profiles of any tool: taking them, storing them, and comparing two.
//!
//! Every profiler runs in a child process under the limits. The sampling ones end in the same
//! `Profile`, from which the flamegraphs, tables and exports are made.

mod backend;
mod cprofile;
mod diff;
mod external;
mod files;
mod flamegraph;
mod hottest;
mod perf;
mod protobuf;
mod py_spy;
mod request;
mod take;

pub use self::diff::{Difference, Side, difference};
pub use self::request::Request;
pub use self::take::{take, take_cprofile};
