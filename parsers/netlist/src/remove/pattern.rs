//! Patterns in which only `*` and `?` are special, since names hold `[3]` and `/`.

use bstr::{BString, ByteSlice};
use hashbrown::HashMap;
use std::collections::BTreeSet;

/// The plain text that starts a pattern or, with `true`, ends it.
type Affix<'a> = (bool, &'a [u8]);

/// Patterns, and whether each has matched yet. A name is tried only on those whose affix it has.
pub(super) struct Patterns<'a> {
    patterns: &'a [BString],
    has_matched: Vec<bool>,
    by_affix: HashMap<Affix<'a>, Vec<usize>>,
    affix_lengths: BTreeSet<(bool, usize)>,
}

impl<'a> Patterns<'a> {
    pub fn new(patterns: &'a [BString]) -> Self {
        let mut by_affix: HashMap<_, Vec<_>> = HashMap::new();
        for (index, pattern) in patterns.iter().enumerate() {
            let prefix = &pattern[..pattern.find_byteset("*?").unwrap_or(pattern.len())];
            let suffix = &pattern[pattern.rfind_byteset("*?").map_or(0, |last| last + 1)..];
            let affix = if suffix.len() > prefix.len() { (true, suffix) } else { (false, prefix) };
            by_affix.entry(affix).or_default().push(index);
        }
        let affix_lengths = by_affix.keys().map(|(ends, text)| (*ends, text.len())).collect();
        Self { patterns, has_matched: vec![false; patterns.len()], by_affix, affix_lengths }
    }

    pub fn try_on(&mut self, name: &[u8]) -> bool {
        let (by_affix, mut any): (&HashMap<Affix<'_>, _>, _) = (&self.by_affix, false);
        for &(ends, length) in self.affix_lengths.iter().filter(|(_, length)| *length <= name.len())
        {
            let affix = if ends { &name[name.len() - length..] } else { &name[..length] };
            for &index in by_affix.get(&(ends, affix)).into_iter().flatten() {
                if !(any && self.has_matched[index]) && matches(&self.patterns[index], name) {
                    (any, self.has_matched[index]) = (true, true);
                }
            }
        }
        any
    }

    pub fn unmatched(self) -> Vec<BString> {
        let unmatched = self.patterns.iter().zip(self.has_matched).filter(|(_, matched)| !matched);
        unmatched.map(|(pattern, _)| pattern.clone()).collect()
    }
}

/// Whether `pattern` matches all of `name`. `?` is one character, or one byte that is not UTF-8.
///
/// Only the last `*` is ever tried again, so the time is at most the product of the two lengths.
fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut after_star = None;
    loop {
        (pattern, name) = match (pattern, name) {
            ([], []) | ([b'*'], _) => return true,
            ([b'*', rest @ ..], _) => *after_star.insert((rest, name)),
            ([b'?', rest @ ..], [_, ..]) => (rest, skip_character(name)),
            ([wanted, rest @ ..], [found, tail @ ..]) if wanted == found => (rest, tail),
            _ => match after_star {
                Some((rest, tail @ [_, ..])) => *after_star.insert((rest, skip_character(tail))),
                _ => return false,
            },
        };
    }
}

fn skip_character(text: &[u8]) -> &[u8] {
    let (character, length) = bstr::decode_utf8(text);
    &text[character.map_or(1, |_| length)..]
}

#[cfg(test)]
mod tests {
    fn matches(pattern: &str, name: &str) -> bool {
        super::matches(pattern.as_bytes(), name.as_bytes())
    }

    #[test]
    fn only_star_and_question_mark_are_special() {
        assert!(matches("u/*_reg[3]", "u/a/b_reg[3]"));
        assert!(matches("*a*b?", "aabab\u{e9}"));
        assert!(matches("**", ""));
        assert!(!matches("r[3]", "r3"));
        assert!(!matches("INV", "INVX1"));
        assert!(!matches("INV?", "INV"));
    }

    #[test]
    fn many_stars_do_not_take_exponential_time() {
        assert!(!matches(&("*a".repeat(60) + "b"), &"a".repeat(5000)));
    }
}
