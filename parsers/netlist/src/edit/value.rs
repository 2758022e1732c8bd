//! Trees that belong to no segment: made anew or from a stored tree, and stored again.

use crate::model::link::Target;
use crate::model::names::Name;
use crate::model::segment::{Form, Leaf, Node, Segment, Tree};
use crate::model::{Context, Stored, bit_digits};
use crate::{Expr, NetId, Operator};
use bstr::ByteSlice;

/// An expression or a list, as the nodes of its tree in postfix order.
#[derive(Clone, PartialEq, Eq)]
pub struct Value(pub(super) Vec<ValueNode>);

#[derive(Clone, PartialEq, Eq)]
pub(super) enum ValueNode {
    /// An id in the module's scope.
    Scoped(u32),
    Word(Leaf, Box<[u8]>),
    /// With the number of parts below it.
    Branch(Form, usize),
}

/// Gives what is to stand for a name or a select, if anything.
pub(super) type Rewrite<'r, 'a> = &'r mut dyn FnMut(Expr<'a>) -> Option<Value>;

impl Value {
    /// A whole net.
    pub fn net(id: NetId) -> Self {
        Self(vec![ValueNode::Scoped(id.index)])
    }

    /// A name that is no net.
    pub fn name(name: &[u8]) -> Self {
        Self::word(Leaf::Name, name)
    }

    /// A number or a string, as it is spelled.
    pub fn literal(text: &[u8]) -> Self {
        Self::word(if text.starts_with(b"\"") { Leaf::String } else { Leaf::Number }, text)
    }

    /// `-self`
    #[must_use]
    pub fn negated(self) -> Self {
        Self::branch(Form::Unary(Operator::Minus), [self])
    }

    /// `self[left]`, or `self[left:right]` if the two differ.
    #[must_use]
    pub fn select(self, left: i64, right: i64) -> Self {
        if left == right {
            return Self::branch(Form::Index, [self, Self::integer(left)]);
        }
        Self::branch(Form::PartSelect, [self, Self::integer(left), Self::integer(right)])
    }

    /// `{parts}`, or the only one.
    pub fn concatenation(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::branch(Form::Concatenation, parts) }
    }

    /// `{count{self}}`, or itself.
    pub(super) fn repeated(self, count: u64) -> Self {
        if count == 1 {
            return self;
        }
        let parts = [Self::integer(count as i64), Self::branch(Form::Concatenation, [self])];
        Self::branch(Form::Replication, parts)
    }

    /// A copy of `expr`, in which `rewrite` may replace each name and select, the outermost first.
    pub fn rewritten<'a>(expr: Expr<'a>, rewrite: Rewrite<'_, 'a>) -> Self {
        let (context, part) = (expr.context, |stored| Expr { stored, ..expr });
        match expr.stored {
            Stored::Tree(tree) => Self::rewritten_tree(context, tree, rewrite),
            Stored::Scoped(id) => rewrite(expr).unwrap_or(Self(vec![ValueNode::Scoped(id)])),
            Stored::Bit(id, bit) => rewrite(expr).unwrap_or_else(|| {
                Self::rewritten(part(Stored::Scoped(id)), rewrite).select(bit.into(), bit.into())
            }),
            Stored::BitNumber(bit) => Self::integer(bit.into()),
        }
    }

    pub(super) fn rewritten_tree<'a>(
        context: Context<'a>,
        tree: Tree,
        rewrite: Rewrite<'_, 'a>,
    ) -> Self {
        use Form::{Index, PartSelect, PartSelectDown, PartSelectUp};
        let Segment { nodes, symbols, .. } = context.segment;
        // From the root down: the parts in reverse, and the branches that still lack some.
        let (mut parts, mut open, mut at) =
            (Vec::new(), Vec::<(usize, usize)>::new(), tree.index());
        loop {
            let is_label = open.last().is_some_and(|&(branch, start)| {
                start == at
                    && matches!(parts[branch], ValueNode::Branch(Form::Named | Form::Call, _))
            });
            let new = match nodes[at] {
                Node::Leaf(Leaf::Moved, _) => {
                    Some(Self::rewritten_tree(context, Tree::at(at).resolved(nodes), rewrite))
                }
                Node::Leaf(Leaf::Scoped | Leaf::Name, _)
                | Node::Branch(Index | PartSelect | PartSelectUp | PartSelectDown, _)
                    if !is_label =>
                {
                    rewrite(Expr::of(context, Tree::at(at)))
                }
                _ => None,
            };
            match (new, nodes[at]) {
                (Some(new), _) => {
                    parts.extend(new.0.into_iter().rev());
                    at = Tree::at(at).start(nodes);
                }
                (_, Node::Leaf(Leaf::Scoped, id)) => parts.push(ValueNode::Scoped(id)),
                (_, Node::Leaf(leaf, symbol)) => {
                    parts.push(ValueNode::Word(leaf, symbols.get(symbol).into()))
                }
                (_, Node::Branch(form, start)) => {
                    open.push((parts.len(), start as usize));
                    parts.push(ValueNode::Branch(form, 0));
                }
            }
            while let Some((branch, _)) = open.pop_if(|(_, start)| *start == at) {
                let below = parts.len() - branch - 1;
                if let ValueNode::Branch(_, size) = &mut parts[branch] {
                    *size = below;
                }
            }
            if open.is_empty() {
                parts.reverse();
                return Self(parts);
            }
            at -= 1;
        }
    }

    pub(super) fn of_tree(context: Context<'_>, tree: Tree) -> Self {
        Self::rewritten_tree(context, tree, &mut |_| None)
    }

    pub(super) fn word(leaf: Leaf, text: &[u8]) -> Self {
        Self(vec![ValueNode::Word(leaf, text.into())])
    }

    pub(super) fn branch(form: Form, children: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<ValueNode> = children.into_iter().flat_map(|child| child.0).collect();
        parts.push(ValueNode::Branch(form, parts.len()));
        Self(parts)
    }

    fn integer(number: i64) -> Self {
        let digits = Self::literal(number.unsigned_abs().to_string().as_bytes());
        if number < 0 { digits.negated() } else { digits }
    }

    pub(super) fn range((left, right): (i64, i64)) -> Self {
        Self::branch(Form::Range, [left, right].map(Self::integer))
    }

    pub(super) fn of_target(context: Context<'_>, target: Target) -> Option<Self> {
        let net = |id| Self(vec![ValueNode::Scoped(id)]);
        Some(match target {
            Target::Open => return None,
            Target::Net(id) => net(id),
            Target::Bit(id, bit) => {
                Self::branch(Form::Index, [net(id), Self::word(Leaf::Number, bit_digits(bit))])
            }
            Target::Expression(tree) => Self::of_tree(context, tree),
        })
    }

    pub(super) fn store(&self, segment: &mut Segment) -> Tree {
        for part in &self.0 {
            let node = match part {
                ValueNode::Scoped(id) => Node::Leaf(Leaf::Scoped, *id),
                ValueNode::Word(leaf, text) => {
                    Node::Leaf(*leaf, segment.symbols.push(Name::of(text), text))
                }
                ValueNode::Branch(form, size) => {
                    Node::Branch(*form, (segment.nodes.len() - size) as u32)
                }
            };
            segment.nodes.push(node);
        }
        Tree::at(segment.nodes.len() - 1)
    }

    /// Stores it as the reader would, since the digest tells the forms apart.
    pub(super) fn store_target(value: Option<&Self>, segment: &mut Segment) -> Target {
        let Some(value) = value else { return Target::Open };
        value.as_net_or_bit().unwrap_or_else(|| Target::Expression(value.store(segment)))
    }

    pub(super) fn as_net_or_bit(&self) -> Option<Target> {
        match &self.0[..] {
            [ValueNode::Scoped(net)] => Some(Target::Net(*net)),
            [
                ValueNode::Scoped(net),
                ValueNode::Word(Leaf::Number, digits),
                ValueNode::Branch(Form::Index, _),
            ] => {
                let bit = digits.to_str().ok()?.parse().ok().filter(|&bit| bit < Target::BITS)?;
                (bit_digits(bit) == &**digits).then_some(Target::Bit(*net, bit))
            }
            _ => None,
        }
    }

    pub(super) fn nets(&self) -> impl Iterator<Item = u32> {
        self.0
            .iter()
            .filter_map(|part| if let ValueNode::Scoped(id) = part { Some(*id) } else { None })
    }

    /// The children of its root, from the first to the last.
    pub(super) fn children(&self) -> Vec<Self> {
        let (mut rest, mut children) = (&self.0[..self.0.len() - 1], Vec::new());
        while let Some(last) = rest.last() {
            let size = if let ValueNode::Branch(_, below) = last { below + 1 } else { 1 };
            children.push(Self(rest[rest.len() - size..].to_vec()));
            rest = &rest[..rest.len() - size];
        }
        children.reverse();
        children
    }
}
