//! Running a tool under a profiler: one file for each, and what they share.

mod addr2line;
pub mod backend;
pub mod cprofile;
mod external;
mod frames;
pub mod heap;
pub mod perf;
mod probe;
pub mod profilers;
pub mod py_spy;
