//! Expressions, and the ranges and lists that are made of them.

use super::link::Target;
use super::segment::{Form, Leaf, Node, Tree};
use super::{Context, Net, Operator, debug_as};
use bstr::{BStr, ByteSlice};

/// An expression. Parentheses are not kept: the tree's shape says what they said.
#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) stored: Stored,
}

/// Common connections have no nodes, but users see them as expressions all the same.
#[derive(Clone, Copy)]
pub(crate) enum Stored {
    Tree(Tree),
    Scoped(u32),
    Bit(u32, u16),
    BitNumber(u16),
}

/// What an expression is. The comments name its [`Expr::operands`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExprKind<'a> {
    /// A net, in a connection, a port, an `assign` or an initialiser.
    Net(Net<'a>),
    /// Any other name: a parameter, a variable, a function or a part of a hierarchical name.
    Name(&'a BStr),
    /// A name that starts with `$`, such as `$signed`.
    SystemName(&'a BStr),
    /// A number as it was spelled, without spaces.
    Number(&'a BStr),
    /// A string as it was spelled, with its quotes.
    String(&'a BStr),
    /// `~operand`
    Unary(Operator),
    /// `left & right`
    Binary(Operator),
    /// `condition ? then : otherwise`
    Conditional,
    /// `minimum : typical : maximum`
    MinTypMax,
    /// `{part, ...}`
    Concatenation,
    /// `{count concatenation}`
    Replication,
    /// `base[index]`
    Index,
    /// `base[left : right]`
    PartSelect,
    /// `base[start +: width]`
    PartSelectUp,
    /// `base[start -: width]`
    PartSelectDown,
    /// `base.name`
    Member,
    /// `function(argument, ...)`
    Call,
}

impl<'a> Expr<'a> {
    pub(crate) fn of(context: Context<'a>, tree: Tree) -> Self {
        Self { context, stored: Stored::Tree(tree) }
    }

    /// What kind of expression it is.
    pub fn kind(self) -> ExprKind<'a> {
        let symbol = |id| self.context.segment.symbols.get(id).as_bstr();
        let node = match self.stored {
            Stored::Tree(tree) => {
                self.context.segment.nodes[tree.resolved(&self.context.segment.nodes).index()]
            }
            Stored::Scoped(id) => Node::Leaf(Leaf::Scoped, id),
            Stored::Bit(..) => return ExprKind::Index,
            Stored::BitNumber(bit) => return ExprKind::Number(bit_digits(bit).as_bstr()),
        };
        match node {
            Node::Leaf(Leaf::Scoped, id) => match self.context.scope.net(id) {
                Some(net) => ExprKind::Net(net),
                None => ExprKind::Name(self.context.scope.names.get(id).as_bstr()),
            },
            Node::Leaf(Leaf::Name | Leaf::Label, id) => ExprKind::Name(symbol(id)),
            Node::Leaf(Leaf::Moved, _) => unreachable!("a tree moves only once"),
            Node::Leaf(Leaf::SystemName, id) => ExprKind::SystemName(symbol(id)),
            Node::Leaf(Leaf::Number, id) => ExprKind::Number(symbol(id)),
            Node::Leaf(Leaf::String, id) => ExprKind::String(symbol(id)),
            Node::Branch(form, _) => match form {
                Form::Unary(operator) => ExprKind::Unary(operator),
                Form::Binary(operator) => ExprKind::Binary(operator),
                Form::Conditional => ExprKind::Conditional,
                Form::MinTypMax => ExprKind::MinTypMax,
                Form::Concatenation => ExprKind::Concatenation,
                Form::Replication => ExprKind::Replication,
                Form::Index => ExprKind::Index,
                Form::PartSelect => ExprKind::PartSelect,
                Form::PartSelectUp => ExprKind::PartSelectUp,
                Form::PartSelectDown => ExprKind::PartSelectDown,
                Form::Member => ExprKind::Member,
                Form::Call => ExprKind::Call,
                Form::Range | Form::Named | Form::Attributes | Form::List => {
                    unreachable!("lists have views of their own")
                }
            },
        }
    }

    /// The operands, from left to right. A long chain of operators is a deep tree.
    pub fn operands(self) -> impl Iterator<Item = Expr<'a>> {
        let bit = match self.stored {
            Stored::Bit(id, bit) => Some([Stored::Scoped(id), Stored::BitNumber(bit)]),
            _ => None,
        };
        let trees = children(self.context, self.tree()).filter(move |&t| !self.is_attributes(t));
        let all = bit.into_iter().flatten().chain(trees.map(Stored::Tree));
        all.map(move |stored| Expr { context: self.context, stored })
    }

    /// The attributes after its operator, or after the name of its function.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        let nodes = &self.context.segment.nodes;
        let mut children = self.tree().into_iter().flat_map(|tree| tree.children_reversed(nodes));
        named_values(self.context, children.find(|&child| self.is_attributes(child)))
    }

    /// Each net that the expression names, as often as it names it.
    pub fn nets(self) -> impl Iterator<Item = Net<'a>> {
        let nodes = &self.context.segment.nodes;
        let (single, nodes) = match self.stored {
            Stored::Tree(tree) => (None, &nodes[tree.start(nodes)..=tree.index()]),
            Stored::Scoped(id) | Stored::Bit(id, _) => (Some(id), &[][..]),
            Stored::BitNumber(_) => (None, &[][..]),
        };
        // A tree that a leaf has moved to is a select of one net.
        let all = &self.context.segment.nodes;
        let first_leaf = move |node: &Node| match *node {
            Node::Leaf(Leaf::Moved, root) => all[Tree::at(root as usize).start(all)],
            other => other,
        };
        let in_nodes = nodes.iter().map(first_leaf).filter_map(|node| match node {
            Node::Leaf(Leaf::Scoped, id) => Some(id),
            _ => None,
        });
        single.into_iter().chain(in_nodes).filter_map(move |id| self.context.scope.net(id))
    }

    /// Whether a hierarchical name stands in it.
    pub fn is_hierarchical(self) -> bool {
        let nodes = &self.context.segment.nodes;
        let own = self.tree().map_or(&[][..], |tree| &nodes[tree.start(nodes)..=tree.index()]);
        own.iter().any(|node| matches!(node, Node::Branch(Form::Member, _)))
    }

    /// Its place in the whole connection or side that it is a part of. That is greater than those of
    /// its operands and of all that stands to its left, or 0 if the whole is a net or a bit.
    pub fn place(self) -> u32 {
        if let Stored::Tree(tree) = self.stored { tree.index() as u32 } else { 0 }
    }

    /// The part of the same whole that has this [`Self::place`].
    #[doc(hidden)]
    pub fn part_at(self, place: u32) -> Self {
        if place == 0 { self } else { Self::of(self.context, Tree::at(place as usize)) }
    }

    fn tree(self) -> Option<Tree> {
        match self.stored {
            Stored::Tree(tree) => Some(tree.resolved(&self.context.segment.nodes)),
            _ => None,
        }
    }

    fn is_attributes(self, tree: Tree) -> bool {
        matches!(self.context.segment.nodes[tree.index()], Node::Branch(Form::Attributes, _))
    }
}

debug_as!(Expr, kind);

/// The two bounds of `[left:right]`.
#[derive(Clone, Copy, Debug)]
pub struct Range<'a> {
    /// The bound before the colon.
    pub left: Expr<'a>,
    /// The bound after the colon.
    pub right: Expr<'a>,
}

impl<'a> Range<'a> {
    pub(crate) fn of(context: Context<'a>, tree: Tree) -> Self {
        let right = Tree::at(tree.index() - 1);
        let left = Tree::at(right.start(&context.segment.nodes) - 1);
        Self { left: Expr::of(context, left), right: Expr::of(context, right) }
    }
}

/// An attribute, or a parameter value of an instance.
#[derive(Clone, Copy, Debug)]
pub struct NamedValue<'a> {
    /// The name, unless the value is given by position.
    pub name: Option<&'a BStr>,
    /// The value, unless there is only a name.
    pub value: Option<Expr<'a>>,
}

pub(crate) fn children(
    context: Context<'_>,
    tree: Option<Tree>,
) -> impl Iterator<Item = Tree> + use<> {
    let reversed = tree.map(|tree| tree.children_reversed(&context.segment.nodes).collect());
    Vec::into_iter(reversed.unwrap_or_default()).rev()
}

pub(super) fn values(context: Context<'_>, list: Option<Tree>) -> impl Iterator<Item = Expr<'_>> {
    children(context, list).map(move |tree| Expr::of(context, tree))
}

pub(super) fn words(context: Context<'_>, list: Option<Tree>) -> impl Iterator<Item = &BStr> {
    children(context, list).filter_map(move |tree| word(context, tree.index()))
}

pub(super) fn named_values(
    context: Context<'_>,
    list: Option<Tree>,
) -> impl Iterator<Item = NamedValue<'_>> {
    children(context, list).map(move |tree| match context.segment.nodes[tree.index()] {
        Node::Branch(Form::Named, name) => {
            let last = tree.index() - 1;
            let value = (last > name as usize).then(|| Expr::of(context, Tree::at(last)));
            NamedValue { name: word(context, name as usize), value }
        }
        _ => NamedValue { name: None, value: Some(Expr::of(context, tree)) },
    })
}

fn word(context: Context<'_>, node: usize) -> Option<&BStr> {
    match context.segment.nodes[node] {
        Node::Leaf(_, symbol) => Some(context.segment.symbols.get(symbol).as_bstr()),
        Node::Branch(..) => None,
    }
}

/// The decimal digits of a bit that a link holds as a number.
pub(crate) fn bit_digits(bit: u16) -> &'static [u8] {
    static DIGITS: [[u8; 4]; Target::BITS as usize] = {
        let mut digits = [[0; 4]; Target::BITS as usize];
        let mut n = 0;
        while n < digits.len() {
            let places = [n / 1000, n / 100 % 10, n / 10 % 10, n % 10];
            digits[n] = [
                b'0' + places[0] as u8,
                b'0' + places[1] as u8,
                b'0' + places[2] as u8,
                b'0' + places[3] as u8,
            ];
            n += 1;
        }
        digits
    };
    &DIGITS[usize::from(bit)][3 - bit.checked_ilog10().unwrap_or(0) as usize..]
}
