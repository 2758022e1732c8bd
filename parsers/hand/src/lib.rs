//! A hand-written, vectorised reader of gate-level Verilog netlists.
//!
//! ```
//! use gatebench_hand::Hand;
//! use gatebench_hand::netlist::{Options, Source, read};
//!
//! let text = "module top (a, y); input a; output y; INV i0 (.A(a), .Y(y)); endmodule";
//! let netlist = read(&Hand::default(), &[Source::bytes("top.v", text)], &Options::default())?;
//! assert_eq!(netlist.counts().connections, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cpu;
mod fast;
mod keywords;
mod number;
mod operators;
mod parse;
mod scan;

pub use cpu::{CpuError, CpuVariant, cpu_variants};
pub use gatebench_netlist as netlist;

use gatebench_netlist::Backend;
use gatebench_netlist::backend::{Builder, SyntaxError};
use gatebench_netlist::cpu::Cpu;

/// The hand-written backend. By default it uses the best vector instructions that the CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Hand {
    cpu: Cpu,
    has_fast_path: bool,
}

impl Hand {
    /// The backend with one of the [`cpu_variants`].
    ///
    /// # Errors
    /// Fails if there is no such variant, or if this CPU cannot run it.
    pub fn with_cpu(name: &str) -> Result<Self, CpuError> {
        cpu::select(name).map(|cpu| Self { cpu, has_fast_path: true })
    }

    /// The backend with only its general parser, which tests hold the fast path against.
    #[doc(hidden)]
    #[must_use]
    pub fn without_fast_path(self) -> Self {
        Self { has_fast_path: false, ..self }
    }

    /// The name of the CPU variant in use.
    pub fn cpu(&self) -> &'static str {
        self.cpu.name()
    }
}

impl Default for Hand {
    fn default() -> Self {
        Self { cpu: Cpu::best(), has_fast_path: true }
    }
}

impl Backend for Hand {
    fn name(&self) -> &'static str {
        "hand"
    }

    fn cpu_in_use(&self) -> Cpu {
        self.cpu
    }

    fn parse(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
        let cpu = self.cpu;
        if !self.has_fast_path {
            return parse::items(builder, cpu, |_, at| at);
        }
        fast::FastPath::with(builder, cpu, |builder, fast| {
            parse::items(builder, cpu, |builder, at| fast.read(builder, cpu, at))
        })
    }
}
