//! Headers, `endmodule`s and assignments, in their simple forms; and items that are kept as text.

use super::text::Text;
use super::values;
use crate::keywords::Keyword;
use gatebench_netlist::backend::{Builder, Form, Modifiers, Span, Tree};
use std::ops::Range;

#[inline(never)]
pub(super) fn other_item(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    keyword: Keyword,
    attributes: Option<Tree>,
    word: Range<usize>,
) -> Option<usize> {
    match keyword {
        Keyword::Assign | Keyword::Defparam => {
            assignment(text, builder, keyword, attributes, text.gap(word.end)?)
        }
        Keyword::Kept => builder.opaque(word.start, attributes).ok(),
        Keyword::Module => header(text, builder, attributes, word),
        Keyword::EndModule if attributes.is_none() && text.byte(text.gap(word.end)?)? != b':' => {
            builder.end_module(word.end);
            Some(word.end)
        }
        _ => None,
    }
}

fn assignment(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    keyword: Keyword,
    attributes: Option<Tree>,
    at: usize,
) -> Option<usize> {
    let first_leaf = text.past(at, b'{').unwrap_or(at);
    let (target, end) = if keyword == Keyword::Assign {
        let is_literal = matches!(text.byte(at)?, b'0'..=b'9' | b'\'' | b'"');
        values::value::<true>(text, builder, at).filter(|_| !is_literal)?
    } else {
        let (mut path, mut end) = values::name(text, builder, at)?;
        while let Some(member) = text.past(end, b'.') {
            (_, end) = values::name(text, builder, member)?;
            path = builder.branch(Form::Member, path);
        }
        (path, end)
    };
    let read =
        if keyword == Keyword::Assign { values::value::<true> } else { values::value::<false> };
    let (value, end) = read(text, builder, text.past(end, b'=')?)?;
    let end = text.end_of(end, b';')?;
    builder.assignments(Modifiers { attributes, ..Modifiers::default() });
    builder.assignment_at(first_leaf, target, value);
    if keyword == Keyword::Assign {
        builder.end_assign(end)
    } else {
        builder.end_defparam(end)
    }
    Some(end)
}

/// A header whose ports are only names.
fn header(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    attributes: Option<Tree>,
    keyword: Range<usize>,
) -> Option<usize> {
    let at = text.gap(keyword.end)?;
    let name = text.word(at)?;
    builder.header(keyword.start, Span::new(at, name.span.end as usize), attributes);
    let (mut next, mut end) = (text.past(name.after, b'('), name.after);
    while let Some(at) = next {
        let port = text.word(at)?;
        builder.port_name(port.name);
        next = text.past(port.after, b',');
        if next.is_none() {
            end = text.end_of(port.after, b')')?;
        }
    }
    let end = text.end_of(end, b';')?;
    builder.end_header(end);
    Some(end)
}
