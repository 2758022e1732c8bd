//! The limits past which input is refused. `docs/reference/limits.md` states them for users.

/// Brackets of any kind that may be open at once.
pub const NESTING: usize = 256;
/// Bytes in one name, number or string.
pub const TOKEN_BYTES: usize = 1 << 20;
/// Bytes in one statement, comment or encrypted region. Offsets into a chunk then fit in a `u32`.
pub const STATEMENT_BYTES: usize = 1 << 29;
/// Files that may be open at once through `include`.
pub const INCLUDE_DEPTH: usize = 64;
/// `include`s that one `include` in a top-level file may lead to.
pub const NESTED_INCLUDES: usize = 20_000;
/// Macros that may be expanding at once.
pub const MACRO_DEPTH: usize = 64;
/// Bytes that one use of a macro may expand to, nested uses included.
pub const MACRO_BYTES: usize = 4 << 20;
/// Bytes that all macros together may expand to, beyond [`EXPANSION_RATIO`] times the text read.
pub const EXPANSION_BYTES: u64 = 64 << 20;
pub const EXPANSION_RATIO: u64 = 32;
/// Declarations and uses of names in one module. Ids, and the slots that find them, then fit in a `u32`.
pub const MODULE_NAMES: usize = 3 << 29;
