//! Our backends as a child process, so that they are measured like any other tool.
//!
//! This crate is all that a measured commit has to build. The harness depends on its
//! [`protocol`], which is versioned; its Rust items serve this workspace alone.
#![doc(hidden)]

mod arguments;
pub mod backends;
mod describe;
#[cfg(feature = "lies")]
mod lies;
pub mod profile;
pub mod protocol;
mod reader;
mod serve;
pub mod sys;
mod workload;

pub use self::describe::{computes, counts, features};
pub use self::serve::serve;
