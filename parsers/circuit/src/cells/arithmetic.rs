//! Numbers in a Liberty file, which may be sums and products of numbers and variables.

use crate::limits;
use bstr::{BString, ByteSlice};
use hashbrown::HashMap;

pub type Variables = HashMap<BString, f64>;

pub fn evaluate(mut text: &[u8], variables: &Variables) -> Option<f64> {
    let value = operation(&mut text, variables, b"+-", limits::CONSTANT_DEPTH)?;
    (text.trim_ascii().is_empty() && value.is_finite()).then_some(value)
}

fn take(text: &mut &[u8], signs: &[u8]) -> Option<u8> {
    let (sign, rest) = text.trim_ascii_start().split_first().filter(|(s, _)| signs.contains(s))?;
    *text = rest;
    Some(*sign)
}

/// A sum or a product, as `signs` says.
fn operation(text: &mut &[u8], variables: &Variables, signs: &[u8], depth: usize) -> Option<f64> {
    let operand = |text: &mut &[u8]| match signs {
        b"+-" => operation(text, variables, b"*/", depth),
        _ => factor(text, variables, depth.checked_sub(1)?),
    };
    let mut value = operand(text)?;
    while let Some(sign) = take(text, signs) {
        match sign {
            b'+' => value += operand(text)?,
            b'-' => value -= operand(text)?,
            b'*' => value *= operand(text)?,
            _ => value /= operand(text)?,
        }
    }
    Some(value)
}

fn factor(text: &mut &[u8], variables: &Variables, depth: usize) -> Option<f64> {
    let sign = if take(text, b"+-") == Some(b'-') { -1.0 } else { 1.0 };
    if take(text, b"(").is_some() {
        let value = operation(text, variables, b"+-", depth)?;
        return take(text, b")").map(|_| sign * value);
    }
    let rest = text.trim_ascii_start();
    let is_number = matches!(rest.first()?, b'0'..=b'9' | b'.');
    let ends = |&at: &usize| match rest[at] {
        b'+' | b'-' => !is_number || !matches!(rest[at - 1], b'e' | b'E'),
        byte => !byte.is_ascii_alphanumeric() && !b"_.".contains(&byte),
    };
    let word;
    (word, *text) = rest.split_at((0..rest.len()).find(ends).unwrap_or(rest.len()));
    let value = match is_number {
        true => word.to_str().ok()?.parse().ok()?,
        false => *variables.get(word.as_bstr())?,
    };
    Some(sign * value)
}
