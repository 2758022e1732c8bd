//! Folded stacks: `outer;inner 12`, one to a line.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};

#[derive(Debug, Default, PartialEq)]
pub struct Stacks(BTreeMap<String, u64>);

impl Stacks {
    /// Reads folded text. An error starts with the number of the line.
    pub fn parse(text: &str) -> Result<Self> {
        let mut stacks = Self::default();
        let mut total = 0_u64;
        for (index, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate()
        {
            if line.is_empty() || line.starts_with("# ") {
                continue;
            }
            // A sample outside any function is a count alone.
            let (stack, count) = line.rsplit_once(char::is_whitespace).unwrap_or(("", line));
            let count = count.parse().ok().filter(|&count| total.checked_add(count).is_some());
            let count = count
                .with_context(|| format!("{}: expected a stack and a sample count", index + 1))?;
            total += count;
            stacks.add(stack.trim_end().split(';'), count);
        }
        Ok(stacks)
    }

    /// Adds samples of one stack, outermost frame first.
    pub fn add(&mut self, frames: impl IntoIterator<Item = impl AsRef<str>>, samples: u64) {
        let names = frames.into_iter().map(|frame| Self::frame_name(frame.as_ref()));
        let stack = names.collect::<Vec<_>>().join(";");
        if samples > 0 && !stack.is_empty() {
            *self.0.entry(stack).or_default() += samples;
        }
    }

    /// What a function is called in a stack. A `;`, as in `[u8; 64]`, would split the frame.
    pub fn frame_name(function: &str) -> String {
        function.replace(';', ",").replace(char::is_control, " ")
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(stack, &samples)| (stack.as_str(), samples))
    }

    pub fn samples(&self) -> u64 {
        self.0.values().sum()
    }
}

impl fmt::Display for Stacks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|(stack, samples)| writeln!(formatter, "{stack} {samples}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_survives_folding_whole() {
        let mut stacks = Stacks::default();
        stacks.add(["drop<[u8; 64]>", "two\nlines"], 2);
        assert_eq!(stacks.to_string(), "drop<[u8, 64]>;two lines 2\n");
        assert_eq!(
            Stacks::parse("\u{feff}# note\r\ndrop<[u8, 64]>;two lines \t2\r\n\r\n").unwrap(),
            stacks
        );
    }

    #[test]
    fn a_bad_line_is_named() {
        assert!(Stacks::parse("a 1\nmodule top;").unwrap_err().to_string().starts_with("2: "));
    }
}
