//! Running any command as a fresh process under limits, and telling how it ended.

mod failure;
pub mod interrupt;
pub mod launcher;
mod limited;
pub mod observer;

pub use self::failure::{Failure, run_checked};
pub use self::launcher::{Ending, ResourceUsage};
pub use self::limited::{Finished, Invocation, run_limited};
