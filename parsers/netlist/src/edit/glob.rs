//! Patterns in which only `*` and `?` are special, since names hold `[3]` and `/`.

use bstr::{BString, ByteSlice};
use hashbrown::HashMap;
use std::collections::BTreeSet;

/// A pattern for a whole name, without the backslash of an escaped one. `*` stands for any text and
/// `?` for one character; all else, such as `[3]` and `/`, stands for itself.
#[derive(Clone, Copy, Debug)]
pub struct Glob<'a>(pub &'a [u8]);

impl Glob<'_> {
    /// Whether it matches all of `name`.
    pub fn matches(self, name: &[u8]) -> bool {
        matches(self.0, name, |_, _| {})
    }

    /// If it matches `name`, gives `new` with each `*` replaced by what the same `*` here matched.
    /// An earlier `*` takes as little as it can.
    pub fn translate(self, name: &[u8], new: &[u8]) -> Option<BString> {
        let mut taken = Vec::new();
        let note = |star: usize, text| {
            taken.truncate(star);
            taken.push(text);
        };
        matches(self.0, name, note).then_some(())?;
        let fills = taken.into_iter().chain(std::iter::repeat(&[][..]));
        let mut pieces: Vec<_> = new.split_str("*").zip(fills).flat_map(<[_; 2]>::from).collect();
        pieces.pop();
        Some(pieces.concat().into())
    }
}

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
                if !(any && self.has_matched[index]) && Glob(&self.patterns[index]).matches(name) {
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

/// `?` is one character, or one byte that is not UTF-8. `note` learns each try of each `*`.
///
/// Only the last `*` is ever tried again, so the time is at most the product of the two lengths.
fn matches<'n>(
    mut pattern: &[u8],
    mut name: &'n [u8],
    mut note: impl FnMut(usize, &'n [u8]),
) -> bool {
    // What follows the last `*`, and the rest of the name from its start and from its end.
    let (mut last_star, mut stars) = (None::<(_, _, &[u8])>, 0);
    loop {
        let (rest, from, tail) = match (pattern, name) {
            ([], []) => return true,
            ([b'*', rest @ ..], _) => {
                stars += 1;
                (rest, name, if rest.is_empty() { &[] } else { name })
            }
            ([b'?', rest @ ..], [_, ..]) => {
                (pattern, name) = (rest, skip_character(name));
                continue;
            }
            ([wanted, rest @ ..], [found, tail @ ..]) if wanted == found => {
                (pattern, name) = (rest, tail);
                continue;
            }
            _ => match last_star {
                Some((rest, from, tail @ &[_, ..])) => (rest, from, skip_character(tail)),
                _ => return false,
            },
        };
        note(stars - 1, &from[..from.len() - tail.len()]);
        (pattern, name, last_star) = (rest, tail, Some((rest, from, tail)));
    }
}

fn skip_character(text: &[u8]) -> &[u8] {
    let (character, length) = bstr::decode_utf8(text);
    &text[character.map_or(1, |_| length)..]
}

#[cfg(test)]
mod tests {
    fn matches(pattern: &str, name: &str) -> bool {
        super::Glob(pattern.as_bytes()).matches(name.as_bytes())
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
    fn each_star_carries_over_what_it_matched() {
        let new = super::Glob(b"*_?x*").translate(b"A_B_2x4_SL", b"*_9x*!");
        assert_eq!(new.unwrap(), "A_B_9x4_SL!");
        assert_eq!(super::Glob(b"A*").translate(b"AB", b"C").unwrap(), "C");
    }

    #[test]
    fn many_stars_do_not_take_exponential_time() {
        assert!(!matches(&("*a".repeat(60) + "b"), &"a".repeat(5000)));
    }
}
