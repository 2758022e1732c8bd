//! Shorter names for frames that are too narrow for the whole.

use std::collections::{BTreeSet, HashMap};

/// For each name, the shortest form that no other name shares, and then the shortest of all.
pub fn shorten<'a>(names: &BTreeSet<&'a str>) -> HashMap<&'a str, [&'a str; 2]> {
    let mut uses = HashMap::<&str, usize>::new();
    names.iter().flat_map(|name| forms(name)).for_each(|form| *uses.entry(form).or_default() += 1);
    let short = |&name: &&'a str| {
        let forms = forms(name);
        let distinct = forms.iter().find(|form| uses[*form] == 1).unwrap_or(&name);
        (name, [*distinct, forms[0]])
    };
    names.iter().map(short).collect()
}

/// Shortest first: `parse`, `Lalr::parse`; or `token`, `Lexer.token`, `Lexer.token (lex.py)`.
fn forms(name: &str) -> Vec<&str> {
    let mut forms = Vec::new();
    let (function, separator) = match name.split_once(" (") {
        Some((function, _)) if name.ends_with(".py)") => (function, "."),
        _ => (name, "::"),
    };
    // The C library's inner names all start alike.
    let plain =
        function.trim_start_matches("__GI_").trim_start_matches('_').trim_start_matches("libc_");
    forms.extend(Some(plain).filter(|plain| !plain.is_empty() && !function.contains(separator)));
    // The end of `drop a::Vec` would name a type, and a closure is known by its function.
    if !function.contains(' ') {
        let tails =
            function.rmatch_indices(separator).map(|(at, _)| &function[at + separator.len()..]);
        forms.extend(tails.filter(|tail| !tail.is_empty() && !tail.starts_with('{')));
    }
    forms.extend([function, name]);
    forms.dedup();
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_keeps_what_tells_its_frame_apart() {
        let expected = [
            ("netlist::read::Parsed::parse", ["Parsed::parse", "parse"]),
            ("lalr::Lalr::parse", ["Lalr::parse", "parse"]),
            ("hand::scan::refill", ["refill", "refill"]),
            ("hand::items::{{closure}}", ["items::{{closure}}", "items::{{closure}}"]),
            ("Lexer.token (lex.py)", ["Lexer.token (lex.py)", "token"]),
            ("Lexer.token (lexer.py)", ["Lexer.token (lexer.py)", "token"]),
            ("Parser.p_items (parser.py)", ["p_items", "p_items"]),
            ("__GI___libc_read", ["read", "read"]),
            ("[libc.so.6]", ["[libc.so.6]", "[libc.so.6]"]),
        ];
        assert_eq!(shorten(&expected.iter().map(|pair| pair.0).collect()), HashMap::from(expected));
    }
}
