//! Looking a byte's two halves up in these tables, and joining the results, gives its classes.

/// Bits 0 to 4 are kinds of word byte; see [`HIGH`].
pub const WORD: u8 = 0x1F;
pub const SPACE: u8 = 0x60;
pub const OPENER: u8 = 0x80;
/// By row: tab to return; space, `$`, `"` and `/`; digits; `A`-`O`; `P`-`Z` and `_`; `a`-`o`; `p`-`z`.
pub const HIGH: [u8; 16] = [0x20, 0, 0xC1, 0x02, 0x04, 0x18, 0x04, 0x08, 0, 0, 0, 0, 0, 0, 0, 0];
pub const LOW: [u8; 16] = [
    0x4A, 0x0E, 0x8E, 0x0E, 0x0F, 0x0E, 0x0E, 0x0E, 0x0E, 0x2E, 0x2C, 0x24, 0x24, 0x24, 0x04, 0x94,
];
/// A special byte is the one that its low half finds here.
pub const SPECIALS: [u8; 16] = *b"`\0\"\0\0\0\0\0\0\0\0\0\0\r\0/";
