//! What a pin is connected to.

use super::hints::rarely;
use super::known_trees::KnownTrees;
use super::steps::Kind;
use super::text::Text;
use super::values;
use gatebench_netlist::backend::{Builder, Name, Span, Tree};

/// Of `1'b0` and its like.
const CONSTANT_BYTES: usize = 4;

/// Nearly every connection is one of these.
pub(super) enum Simple {
    Net(Name),
    Bit(Name, u16),
    Open,
    /// The offset of a number such as `1'b0`.
    Constant(usize),
}

/// Also gives the offset after the value. It does not look at what follows.
#[inline(always)]
pub(super) fn simple(text: &Text<'_>, kind: Kind, mut at: usize) -> Option<(Simple, usize)> {
    let net = match text.word(at) {
        Some(net) => net,
        None => {
            rarely();
            at += text.few_spaces(at);
            match text.array::<5>(at)? {
                [b')', ..] if kind == Kind::Named => return Some((Simple::Open, at)),
                [b'1', b'\'', b'b' | b'h', b'0' | b'1', b')' | b',' | b' '] => {
                    return Some((Simple::Constant(at), at + CONSTANT_BYTES));
                }
                _ => text.word(at)?,
            }
        }
    };
    if text.array(net.after)? != b"[" {
        return Some((Simple::Net(net.name), net.after));
    }
    rarely();
    let (bit, after) = text.bit(net.after)?;
    Some((Simple::Bit(net.name, bit), after))
}

/// The tree of a [`Simple::Constant`].
#[inline(never)]
pub(super) fn constant(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    trees: &mut KnownTrees,
    at: usize,
) -> Tree {
    let end = at + CONSTANT_BYTES;
    let read = || Some((builder.number(Span::new(at, end)), end));
    trees.share(text, (at, Some(end)), read).expect("it lies in the text").0
}

/// Links the next pin to the value at `at`, and gives the offset after that.
#[inline(always)]
pub(super) fn link(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    trees: &mut KnownTrees,
    kind: Kind,
    at: usize,
) -> Option<usize> {
    let closes = |at| matches!(text.byte(at), Some(b')' | b','));
    let is_whole = |&(_, end): &(Simple, usize)| closes(end) || closes(end + text.few_spaces(end));
    let Some((value, end)) = simple(text, kind, at).filter(is_whole) else {
        return link_other(text, builder, kind, text.gap(at)?);
    };
    match value {
        Simple::Net(net) => builder.link_net(net),
        Simple::Bit(net, bit) => {
            builder.link_net(net);
            builder.select_bit(builder.link_count() - 1, bit);
        }
        Simple::Open => builder.link_expression(None),
        Simple::Constant(at) => {
            let tree = constant(text, builder, trees, at);
            builder.link_expression(Some(tree));
        }
    }
    Some(end)
}

#[inline(never)]
fn link_other(text: &Text<'_>, builder: &mut Builder<'_>, kind: Kind, at: usize) -> Option<usize> {
    let next = match text.byte(at)? {
        b')' if kind == Kind::Named => {
            builder.link_expression(None);
            at
        }
        b'{' | b'~' | b'!' => {
            let (tree, next) = values::value::<true>(text, builder, at)?;
            builder.link_expression(Some(tree));
            next
        }
        // This may still be a net or a bit, which the builder tells by its leaves.
        _ => {
            let (tree, next) = values::value::<false>(text, builder, at)?;
            builder.link_value(tree);
            next
        }
    };
    // A space stays with the text that follows, as it does after a simple value.
    Some(next - usize::from(next > at && text.byte(next - 1)? == b' '))
}
