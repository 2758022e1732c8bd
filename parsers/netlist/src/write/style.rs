//! The styles of writing.

/// The layout of written Verilog. Every style keeps the netlist's digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// One line for each instance, with the comments that tools act on.
    #[default]
    Compact,
    /// The bytes of pyverilog's code generator, except where that would change the meaning.
    Pyverilog,
    /// The sources' own bytes, with only the edited statements changed. Library files are left out.
    Original,
}
