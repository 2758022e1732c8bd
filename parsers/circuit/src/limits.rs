//! The limits past which a design is refused. `docs/reference/limits.md` states them for users.

/// Bits in one net or expression, and instances in one array, where single bits are needed.
pub const WIDTH: usize = 1 << 24;
/// Bits that a module may have for each of its nets, beyond [`WIDTH`].
pub const BITS_PER_NET: usize = 64;
/// Different sets of parameter values that change the widths in a module, over all modules.
pub const VARIANTS: usize = 100_000;
/// Pins and ports on one bit of the flattened design.
pub const TERMINALS: usize = 5_000_000;
/// Operators above each other in a constant. A deeper one counts as unknown.
pub const CONSTANT_DEPTH: usize = 256;
/// Digits of a decimal number, whose conversion takes quadratic time. A longer one counts as unknown.
pub const DECIMAL_DIGITS: usize = 20_000;
/// Bits in a bus or a bank of a Liberty cell.
pub const BUS_BITS: usize = 1 << 16;
/// Liberty files that include each other.
pub const LIBERTY_INCLUDES: usize = 16;
/// Names and operators in a Liberty function. A longer one counts as unknown.
pub const FUNCTION_STEPS: usize = 10_000;
/// Nets and pins of a flattened design whose logic is compared.
pub const FLATTENED: usize = 100_000_000;
/// Arcs that sum up the paths through one module, for finding the loops that pass through it.
pub const PATHS_THROUGH: usize = 1 << 22;
/// Modules that uniquifying may leave.
pub const UNIQUE_MODULES: u64 = 10_000_000;
/// Declarations, instances and `assign`s that flattening may leave.
pub const FLAT_STATEMENTS: u64 = 100_000_000;
