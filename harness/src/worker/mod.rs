//! Our backends as a child process, so that they are measured like any other tool.

mod protocol;

pub use self::protocol::*;
