//! Verilog's integers: of any width, with unknown and high-impedance digits.

use crate::limits;
use std::fmt::{self, Write};

/// The digit `z`, which drives nothing.
pub const OPEN: u8 = 0;
/// The other digits are flags, so that a net's constant drivers can be summed up in one number.
pub const ZERO: u8 = 1;
pub const ONE: u8 = 2;
pub const UNKNOWN: u8 = 4;

/// The width of a number that states none.
const PLAIN_WIDTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    /// From the least significant.
    pub digits: Vec<u8>,
    /// The digit that widens it.
    pub extension: u8,
    pub is_sized: bool,
    pub is_signed: bool,
}

fn digit(is_set: bool) -> u8 {
    if is_set { ONE } else { ZERO }
}

impl Number {
    /// Gives nothing for a real number, or for one past the limits.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let text: Vec<u8> =
            text.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase).collect();
        let Some(quote) = text.iter().position(|&byte| byte == b'\'') else {
            let mut digits = decimal(&text)?;
            let needed = digits.iter().rposition(|&digit| digit == ONE).map_or(0, |top| top + 2);
            digits.resize(needed.max(PLAIN_WIDTH), ZERO);
            return Some(Self { digits, extension: ZERO, is_sized: false, is_signed: true });
        };
        let (size, rest) = (&text[..quote], &text[quote + 1..]);
        let (is_signed, rest) = rest.strip_prefix(b"s").map_or((false, rest), |rest| (true, rest));
        let mut digits = match rest {
            [_] => {
                let digits = based(rest, 1)?;
                return Some(Self { extension: digits[0], digits, is_sized: false, is_signed });
            }
            [b'b', figures @ ..] | [b'd', figures @ ..]
                if matches!(figures, [b'x' | b'z' | b'?']) =>
            {
                based(figures, 1)?
            }
            [b'b', figures @ ..] => based(figures, 1)?,
            [b'o', figures @ ..] => based(figures, 3)?,
            [b'h', figures @ ..] => based(figures, 4)?,
            [b'd', figures @ ..] => decimal(figures)?,
            _ => return None,
        };
        let padding = digits.last().copied().filter(|&top| top != ONE).unwrap_or(ZERO);
        let is_sized = !size.is_empty();
        let width = match is_sized {
            true => {
                str::from_utf8(size).ok()?.parse().ok().filter(|&width| width <= limits::WIDTH)?
            }
            // Tools disagree on whether the first digit of `'sh8` is a sign.
            false if is_signed && digits.last() == Some(&ONE) => return None,
            false => digits.len().max(PLAIN_WIDTH),
        };
        digits.resize(width, padding);
        let extension = match (is_signed, is_sized) {
            (true, _) => *digits.last()?,
            (false, true) => ZERO,
            (false, false) => padding,
        };
        Some(Self { digits, extension, is_sized, is_signed })
    }

    /// The result of operators, whose width counts as unstated. `value` must fit it.
    pub fn of_value(value: i128, width: usize, is_signed: bool) -> Self {
        let digits = (0..width).map(|place| digit(value >> place & 1 == 1)).collect();
        Self { digits, extension: digit(value < 0), is_sized: false, is_signed }
    }

    pub fn of_integer(value: i32) -> Self {
        Self::of_value(value.into(), PLAIN_WIDTH, true)
    }

    /// What stands between the quotes of a string. Gives nothing for an escape that Verilog lacks.
    pub fn of_string(mut text: &[u8]) -> Option<Self> {
        let mut bytes = if text.is_empty() { vec![0] } else { Vec::new() };
        while let Some(&byte) = text.split_off_first() {
            let octal = text.iter().take(3).take_while(|byte| (b'0'..b'8').contains(byte)).count();
            bytes.push(match byte {
                b'\\' if octal > 0 => {
                    u8::from_str_radix(str::from_utf8(text.split_off(..octal)?).ok()?, 8).ok()?
                }
                b'\\' => match text.split_off_first()? {
                    b'n' => b'\n',
                    b't' => b'\t',
                    &escaped @ (b'\\' | b'"') => escaped,
                    _ => return None,
                },
                _ => byte,
            });
        }
        let of_byte = |&byte: &u8| (0..8).map(move |place| digit(byte >> place & 1 == 1));
        Some(Self::unsigned(bytes.iter().rev().flat_map(of_byte).collect()))
    }

    fn unsigned(digits: Vec<u8>) -> Self {
        Self { digits, extension: ZERO, is_sized: true, is_signed: false }
    }

    /// The concatenation of `parts`, the most significant first.
    pub fn joined(parts: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let mut digits = Vec::new();
        for part in parts {
            digits.extend(part?.digits.iter().rev());
            if digits.len() > limits::WIDTH {
                return None;
            }
        }
        digits.reverse();
        Some(Self::unsigned(digits))
    }

    pub fn repeated(&self, count: usize) -> Option<Self> {
        let fits = self.digits.len().checked_mul(count)? <= limits::WIDTH;
        fits.then(|| Self::unsigned(self.digits.repeat(count)))
    }

    pub fn resized(mut self, width: usize, is_signed: bool) -> Self {
        self.digits.resize(width, self.extension);
        let extension = self.digits.last().copied().filter(|_| is_signed).unwrap_or(ZERO);
        Self { digits: self.digits, extension, is_sized: true, is_signed }
    }

    /// Without the digits that its extension gives anyway.
    pub fn shortest(mut self) -> Self {
        let last = self.digits.iter().rposition(|&digit| digit != self.extension);
        self.digits.truncate(last.map_or(0, |last| last + 1));
        Self { is_sized: false, is_signed: false, ..self }
    }

    pub fn integer(&self) -> Option<i64> {
        self.wide_integer()?.try_into().ok()
    }

    pub fn wide_integer(&self) -> Option<i128> {
        let of_digit = |digit| matches!(digit, ZERO | ONE).then_some(i128::from(digit == ONE));
        let append = |sum: i128, &digit| sum.checked_mul(2)?.checked_add(of_digit(digit)?);
        self.digits.iter().rev().try_fold(-of_digit(self.extension)?, append)
    }
}

fn based(figures: &[u8], bits_each: u32) -> Option<Vec<u8>> {
    let mut digits = Vec::with_capacity(figures.len() * bits_each as usize);
    for &figure in figures.iter().rev() {
        for place in 0..bits_each {
            digits.push(match figure {
                b'x' => UNKNOWN,
                b'z' | b'?' => OPEN,
                _ => digit(char::from(figure).to_digit(16)? >> place & 1 == 1),
            });
        }
    }
    Some(digits)
}

fn decimal(figures: &[u8]) -> Option<Vec<u8>> {
    if figures.len() > limits::DECIMAL_DIGITS {
        return None;
    }
    let mut limbs: Vec<u32> = Vec::new();
    for &figure in figures {
        let mut carry = u64::from(char::from(figure).to_digit(10)?);
        for limb in &mut limbs {
            carry += 10 * u64::from(*limb);
            (*limb, carry) = (carry as u32, carry >> 32);
        }
        limbs.extend((carry > 0).then_some(carry as u32));
    }
    let of_limb = |&limb: &u32| (0..32).map(move |place| digit(limb >> place & 1 == 1));
    Some(limbs.iter().flat_map(of_limb).collect())
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(integer) = self.integer().filter(|&integer| !self.is_sized || integer < 0) {
            return integer.fmt(f);
        }
        let is_known = self.digits.iter().all(|digit| matches!(*digit, ZERO | ONE));
        let (base, bits_each) = if is_known && self.digits.len() > 1 { ('h', 4) } else { ('b', 1) };
        write!(f, "{}'{base}", self.digits.len())?;
        let append = |sum: u8, &digit: &u8| 2 * sum + u8::from(digit == ONE);
        self.digits.chunks(bits_each).rev().try_for_each(|group| match group {
            [OPEN] => f.write_char('z'),
            [UNKNOWN] => f.write_char('x'),
            _ => write!(f, "{:x}", group.iter().rfold(0, append)),
        })
    }
}
