//! Function names that fit in a table.

/// Shortens a demangled Rust or C++ name: `<Type<T> as Trait>::method` becomes `Type::method`.
pub fn readable(name: &str) -> String {
    // What is being dropped is all that tells one `drop_in_place` from another.
    if let Some(dropped) =
        name.strip_prefix("core::ptr::drop_in_place<").and_then(|rest| rest.strip_suffix('>'))
    {
        return format!("drop {}", readable(dropped));
    }
    let qualified = name.strip_prefix('<');
    let mut short = String::new();
    let (mut depth, mut in_qualifier, mut in_trait) = (0_u32, qualified.is_some(), false);
    let mut previous = ' ';
    for character in qualified.unwrap_or(name).chars() {
        match character {
            '<' => depth += 1,
            '>' if previous == '-' => {}
            '>' if depth > 0 => depth -= 1,
            '>' if in_qualifier => (in_qualifier, in_trait) = (false, false),
            _ if depth == 0 && !in_trait => short.push(character),
            _ => {}
        }
        if in_qualifier && short.ends_with(" as ") {
            short.truncate(short.len() - " as ".len());
            in_trait = true;
        }
        previous = character;
    }
    // The brackets in `operator<<` and its like enclose nothing.
    if depth > 0 || short.is_empty() || short.ends_with("operator-") {
        return name.into();
    }
    short.replace("::::", "::").trim_end_matches("::").into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn type_arguments_and_traits_are_left_out() {
        for (name, short) in [
            ("<hand::Parser<V> as core::iter::Iterator>::next", "hand::Parser::next"),
            ("core::slice::<impl [T]>::sort", "core::slice::sort"),
            ("read::<fn(u8) -> u8>", "read"),
            ("core::ptr::drop_in_place<alloc::vec::Vec<u8>>", "drop alloc::vec::Vec"),
            (
                "Yosys::hashlib::dict<int, std::pair<int, int> >::do_lookup",
                "Yosys::hashlib::dict::do_lookup",
            ),
            ("std::operator<<", "std::operator<<"),
            ("Pointer::operator->", "Pointer::operator->"),
            ("Id::operator>", "Id::operator>"),
        ] {
            assert_eq!(super::readable(name), short);
        }
    }
}
