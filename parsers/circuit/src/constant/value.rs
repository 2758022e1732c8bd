//! What a parameter can hold.

use super::number::Number;
use bstr::BString;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(Number),
    /// The bits of an `f64`.
    Real(u64),
    /// As it was spelled, with its quotes.
    String(BString),
    /// The fingerprint of an expression that could not be worked out, and of all that it reads.
    Other(u64),
}

impl Value {
    pub fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(number.clone()),
            Self::String(text) => Number::of_string(&text[1..text.len() - 1]),
            _ => None,
        }
    }

    pub fn real(&self) -> Option<f64> {
        match self {
            Self::Real(bits) => Some(f64::from_bits(*bits)),
            _ => Some(self.number()?.integer()? as f64),
        }
    }

    /// One form for all spellings of the same value with the same width and sign.
    pub fn typed(&self) -> Self {
        let sized = |number| Self::Number(Number { is_sized: true, ..number });
        self.number().map_or_else(|| self.clone(), sized)
    }

    /// One form for all spellings of the same value, whatever their type.
    pub fn canonical(&self) -> Self {
        match (self.number(), self.real()) {
            (Some(number), _) => Self::Number(number.shortest()),
            (_, Some(real)) if real == f64::from(real as i32) => {
                Self::Number(Number::of_integer(real as i32).shortest())
            }
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Real(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Self::String(text) => text.fmt(f),
            Self::Other(_) => f.write_str("an expression"),
        }
    }
}
