//! Patterns in which only `*` and `?` are special, since names hold `[3]` and `/`.

/// Whether `pattern` matches all of `name`. `?` is one character, or one byte that is not UTF-8.
///
/// Only the last `*` is ever tried again, so the time is at most the product of the two lengths.
pub(super) fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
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
