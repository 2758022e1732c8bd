//! What single bytes, and blocks of them, mean to the scanner.

/// The kind of a token is its first byte, but for these.
pub(crate) mod kind {
    /// A plain or an escaped name.
    pub const NAME: u8 = b'a';
    /// A word that starts with a digit.
    pub const DIGITS: u8 = b'0';
    /// A byte outside ASCII, or a string or block comment that is never closed.
    pub const BROKEN: u8 = b'\\';
    pub const END: u8 = b' ';
    /// Each keyword has a kind of its own, from this one up.
    pub const KEYWORDS: u8 = 0x80;
}

pub(crate) const BLOCK: usize = 64;

pub(super) static KINDS: [u8; 256] = {
    let mut kinds = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        kinds[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'\\' => kind::NAME,
            b'0'..=b'9' => kind::DIGITS,
            0x80.. => kind::BROKEN,
            other => other,
        };
        byte += 1;
    }
    kinds
};

pub(crate) const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(crate) const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

#[inline(always)]
pub(crate) const fn starts_name(byte: u8) -> bool {
    KINDS[byte as usize] == kind::NAME
}

/// The bytes of escaped names, given whether the byte before the block was in one.
#[inline(always)]
pub(crate) fn escaped(space: u64, backslash: u64, in_escape: u64) -> u64 {
    // Adding a backslash's bit to a run of visible bytes carries to the end of that run.
    let sum = (!space).wrapping_add(backslash).wrapping_add(in_escape);
    (sum ^ !space | backslash) & !space
}

/// The bytes that go on with a word or an escaped name. Each comes with the bit before the block.
#[inline(always)]
pub(crate) fn continues(word: u64, in_word: u64, escaped: u64, in_escape: u64) -> u64 {
    word & (word << 1 | in_word) | escaped & (escaped << 1 | in_escape)
}
