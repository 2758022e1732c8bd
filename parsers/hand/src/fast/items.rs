//! Headers, `endmodule`s and assignments, in their simple forms; and items that are kept as text.

use super::text::Text;
use super::values;
use crate::keywords::Keyword;
use crate::scan::is_space;
use gatebench_netlist::backend::{Builder, Form, Span, Tree};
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
        Keyword::Assign => assign(text, builder, attributes, text.gap(word.end)?),
        Keyword::Defparam => defparam(text, builder, attributes, text.gap(word.end)?),
        Keyword::Kept => builder.opaque(word.start, attributes).ok(),
        Keyword::Module => header(text, builder, attributes, word),
        Keyword::EndModule if attributes.is_none() && !may_have_label(text, word.end) => {
            builder.end_module(word.end);
            Some(word.end)
        }
        _ => None,
    }
}

fn may_have_label(text: &Text<'_>, at: usize) -> bool {
    matches!(text.bytes[at..].iter().find(|&&byte| !is_space(byte)), Some(b':' | b'/'))
        && text.gap(at).is_none_or(|next| text.byte(next) == Some(b':'))
}

fn assign(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    attributes: Option<Tree>,
    at: usize,
) -> Option<usize> {
    let first_leaf = match text.byte(at)? {
        b'{' => text.gap(at + 1).filter(|&first| text.word(first).is_some())?,
        _ => at,
    };
    let (target, equals) = values::target(text, builder, at)?;
    let (value, semicolon) = values::value::<true>(text, builder, text.past(equals, b'=')?)?;
    let end = text.end_of(semicolon, b';')?;
    builder.lone_assignment(false, attributes, (target, value), Span::new(first_leaf, end));
    Some(end)
}

fn defparam(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    attributes: Option<Tree>,
    at: usize,
) -> Option<usize> {
    let (mut path, mut next) = values::name(text, builder, at)?;
    while text.byte(next)? == b'.' {
        (_, next) = values::name(text, builder, text.gap(next + 1)?)?;
        path = builder.branch(Form::Member, path);
    }
    let (value, semicolon) = values::value::<false>(text, builder, text.past(next, b'=')?)?;
    let end = text.end_of(semicolon, b';')?;
    builder.lone_assignment(true, attributes, (path, value), Span::new(at, end));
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
