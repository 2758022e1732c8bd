//! Realistic gate-level Verilog netlists of any size, and a manifest that names them.
//!
//! A [`Spec`] stands for the same bytes on every platform. It is streamed in constant memory,
//! and knows what a reader must find in it.
//!
//! ```
//! use gatebench_corpora::{Size, Spec, Style};
//!
//! let mut verilog = Vec::new();
//! let counts = Spec::new(Style::Yosys, Size::Instances(1000)).write(&mut verilog)?;
//! assert_eq!(counts.instances, 1000);
//! # Ok::<(), std::io::Error>(())
//! ```

mod design;
mod error;
mod layout;
mod library;
mod manifest;
mod names;
mod random;
mod spec;
mod style;
mod text;
mod verilog;

pub use error::Error;
pub use manifest::{Corpus, Entry, Manifest, Public};
pub use spec::{Size, Spec};
pub use style::Style;
pub use verilog::Counts;
