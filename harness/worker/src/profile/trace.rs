//! Stacks with all that is known of each frame. Every profiler's result is brought into this form.

use serde::{Deserialize, Serialize};

/// The frame that stands for all of the kernel's.
pub const KERNEL: &str = "[kernel]";

/// One stack, and what was seen of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// Samples, or bytes that are live at the peak.
    pub weight: u64,
    /// How many allocations hold those bytes.
    pub allocations: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub function: String,
    pub owner: Owner,
    /// The compiler has merged it into its caller.
    pub inlined: bool,
    /// The file and line that it had reached.
    pub place: Option<(String, u32)>,
}

/// Whose code a frame is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    /// The backend, or the external tool.
    Tool,
    /// What our backends share.
    Model,
    #[default]
    Library,
    Kernel,
}

impl Frame {
    pub fn new(function: impl Into<String>, owner: Owner) -> Self {
        Self { function: function.into(), owner, ..Self::default() }
    }

    /// A function in the process of one of our backends, where its crate tells its owner.
    pub fn in_worker(function: &str) -> Self {
        let owner = match function.split_once("::") {
            Some(("gatebench_netlist", _)) => Owner::Model,
            Some(("gatebench_worker", _)) => Owner::Library,
            Some((name, _)) if name.starts_with("gatebench_") => Owner::Tool,
            _ => Owner::Library,
        };
        Self::new(function, owner)
    }

    /// Whether the profiled tool's maintainer can change it.
    pub fn is_own(&self) -> bool {
        matches!(self.owner, Owner::Tool | Owner::Model)
    }
}
