//! Trees that belong to no segment: made from text or from a stored tree, and stored anew.

use super::{Edit, EditError, Editor};
use crate::backend::read_in_chunks;
use crate::diagnostic::quoted;
use crate::keywords::{is_reserved, is_space};
use crate::model::link::Target;
use crate::model::names::Name;
use crate::model::segment::{Form, Leaf, Node, Segment, Tree};
use crate::model::{Context, bit_digits};
use crate::write::is_identifier;
use crate::{Backend, Module, ModuleId, Options, Source, limits};
use bstr::ByteSlice;

/// The nodes of a tree, in postfix order.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Value(pub Vec<Part>);

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Part {
    /// An id in the module's scope.
    Scoped(u32),
    Word(Leaf, Box<[u8]>),
    /// With the number of parts below it.
    Branch(Form, usize),
}

impl Value {
    pub fn word(leaf: Leaf, text: &[u8]) -> Self {
        Self(vec![Part::Word(leaf, text.into())])
    }

    pub fn branch(form: Form, children: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Part> = children.into_iter().flat_map(|child| child.0).collect();
        parts.push(Part::Branch(form, parts.len()));
        Self(parts)
    }

    pub fn range((left, right): (i64, i64)) -> Self {
        let bound = |bound: i64| {
            let digits = Self::word(Leaf::Number, bound.unsigned_abs().to_string().as_bytes());
            let minus = Form::Unary(crate::Operator::Minus);
            if bound < 0 { Self::branch(minus, [digits]) } else { digits }
        };
        Self::branch(Form::Range, [bound(left), bound(right)])
    }

    pub fn of_tree(context: Context<'_>, tree: Tree) -> Self {
        let Segment { nodes, symbols, .. } = context.segment;
        let part = |at: usize| match nodes[at] {
            Node::Leaf(Leaf::Scoped, id) => Part::Scoped(id),
            Node::Leaf(leaf, symbol) => Part::Word(leaf, symbols.get(symbol).into()),
            Node::Branch(form, start) => Part::Branch(form, at - start as usize),
        };
        Self((tree.start(nodes)..=tree.index()).map(part).collect())
    }

    pub fn of_target(context: Context<'_>, target: Target) -> Option<Self> {
        let net = |id| Self(vec![Part::Scoped(id)]);
        Some(match target {
            Target::Open => return None,
            Target::Net(id) => net(id),
            Target::Bit(id, bit) => {
                Self::branch(Form::Index, [net(id), Self::word(Leaf::Number, bit_digits(bit))])
            }
            Target::Expression(tree) => Self::of_tree(context, tree),
        })
    }

    pub fn store(&self, segment: &mut Segment) -> Tree {
        for part in &self.0 {
            let node = match part {
                Part::Scoped(id) => Node::Leaf(Leaf::Scoped, *id),
                Part::Word(leaf, text) => {
                    Node::Leaf(*leaf, segment.symbols.push(Name::of(text), text))
                }
                Part::Branch(form, size) => {
                    Node::Branch(*form, (segment.nodes.len() - size) as u32)
                }
            };
            segment.nodes.push(node);
        }
        Tree::at(segment.nodes.len() - 1)
    }

    /// Stores it as the reader would, since the digest tells the forms apart.
    pub fn store_target(value: Option<&Self>, segment: &mut Segment) -> Target {
        let Some(value) = value else { return Target::Open };
        value.as_net_or_bit().unwrap_or_else(|| Target::Expression(value.store(segment)))
    }

    pub fn as_net_or_bit(&self) -> Option<Target> {
        match &self.0[..] {
            [Part::Scoped(net)] => Some(Target::Net(*net)),
            [Part::Scoped(net), Part::Word(Leaf::Number, digits), Part::Branch(Form::Index, _)] => {
                let bit = digits.to_str().ok()?.parse().ok().filter(|&bit| bit < Target::BITS)?;
                (bit_digits(bit) == &**digits).then_some(Target::Bit(*net, bit))
            }
            _ => None,
        }
    }

    pub fn nets(&self) -> impl Iterator<Item = u32> {
        self.0.iter().filter_map(|part| if let Part::Scoped(id) = part { Some(*id) } else { None })
    }

    /// The children of its root, from the first to the last.
    pub fn children(&self) -> Vec<Self> {
        let (mut rest, mut children) = (&self.0[..self.0.len() - 1], Vec::new());
        while let Some(last) = rest.last() {
            let size = if let Part::Branch(_, below) = last { below + 1 } else { 1 };
            children.push(Self(rest[rest.len() - size..].to_vec()));
            rest = &rest[..rest.len() - size];
        }
        children.reverse();
        children
    }

    /// Puts `other` wherever `net` stands.
    pub fn substitute(&mut self, net: u32, other: &Self) {
        // For each old part, where it starts among the new ones.
        let (mut parts, mut starts) = (Vec::new(), Vec::new());
        for (at, part) in std::mem::take(&mut self.0).into_iter().enumerate() {
            starts.push(parts.len());
            match part {
                Part::Scoped(id) if id == net => parts.extend_from_slice(&other.0),
                Part::Branch(form, size) => {
                    parts.push(Part::Branch(form, parts.len() - starts[at - size]));
                }
                part => parts.push(part),
            }
        }
        self.0 = parts;
    }
}

/// What a value may name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    NetsAndParameters,
    Parameters,
}

impl Editor<'_> {
    /// The expression that `text` spells in `module`.
    pub(super) fn value(&self, module: ModuleId, text: &[u8], names: Names) -> Edit<Value> {
        let module = self.module(module)?;
        let mut value = match common_value(text.trim_ascii()) {
            Some(value) => value,
            None => parsed_value(self.parser, text).map_err(|cause| {
                EditError::new(format!("{} is not a Verilog expression: {cause}", quoted(text)))
            })?,
        };
        value.0.iter_mut().try_for_each(|part| resolve(part, module, names))?;
        Ok(value)
    }
}

fn resolve(part: &mut Part, module: Module<'_>, names: Names) -> Edit {
    let scope = &module.entry.scope;
    let cause = match part {
        Part::Branch(Form::Member, _) => "an edit cannot bring in a hierarchical name".into(),
        Part::Word(Leaf::Name, name) => match (scope.find(name), names) {
            (Some(id), Names::NetsAndParameters) => {
                *part = Part::Scoped(id);
                return Ok(());
            }
            (Some(id), Names::Parameters) if scope.net(id).is_none() => return Ok(()),
            (None, Names::NetsAndParameters) => {
                format!("there is no net {}; add it first", quoted(name))
            }
            (_, Names::Parameters) => format!("there is no parameter {}", quoted(name)),
        },
        _ => return Ok(()),
    };
    Err(EditError::in_module(module, cause))
}

/// A name, one bit of it or a plain number, which are too common to start a parser for.
fn common_value(text: &[u8]) -> Option<Value> {
    let consists_of =
        |text: &[u8], belongs: fn(&u8) -> bool| !text.is_empty() && text.iter().all(belongs);
    let is_decimal = |text: &[u8]| consists_of(text, u8::is_ascii_digit);
    let is_number = match text.split_once_str("'") {
        Some((size, [b'b', bits @ ..])) => {
            is_decimal(size) && consists_of(bits, |bit| b"01xz".contains(bit))
        }
        Some((size, [b'h', digits @ ..])) => {
            is_decimal(size) && consists_of(digits, u8::is_ascii_hexdigit)
        }
        _ => is_decimal(text),
    };
    if text.len() > limits::TOKEN_BYTES {
        return None;
    }
    if is_number {
        return Some(Value::word(Leaf::Number, text));
    }
    let (name, select) = match text {
        [b'\\', rest @ ..] => {
            rest.split_at(rest.iter().take_while(|&&byte| !is_space(byte)).count())
        }
        _ => Some(text.split_at(text.find_byte(b'[').unwrap_or(text.len())))
            .filter(|(name, _)| is_identifier(name) && !is_reserved(name))?,
    };
    let name = (!name.is_empty()).then(|| Value::word(Leaf::Name, name))?;
    match select.trim_ascii_start() {
        [] => Some(name),
        [b'[', bit @ .., b']'] if is_decimal(bit) => {
            Some(Value::branch(Form::Index, [name, Value::word(Leaf::Number, bit)]))
        }
        _ => None,
    }
}

/// Reads `text` as the one connection of a netlist of its own.
fn parsed_value(parser: &dyn Backend, text: &[u8]) -> Result<Value, String> {
    let mut words = super::mentions::words(text);
    if let Some(mark) = words.find(|word| matches!(*word, b";" | b"`")) {
        return Err(format!("it holds a {}", quoted(mark)));
    }
    let whole = [b"module m; c u (.p(", text, b"\n)); endmodule"].concat();
    let (length, options) = (whole.len(), Options { threads: 1, ..Options::default() });
    let netlist = read_in_chunks(parser, &[Source::bytes("", whole)], &options, length + 1);
    let netlist = netlist.map_err(|error| {
        let message = error.message();
        message.split_once(" (instance").map_or(message, |(cause, _)| cause).to_owned()
    })?;
    let instances = netlist.modules().flat_map(Module::instances);
    let connection = instances.flat_map(|instance| instance.connections()).next();
    let connection = connection
        .filter(|_| matches!((netlist.counts().instances, netlist.counts().connections), (1, 1)));
    let connection = connection.ok_or("its brackets do not pair up")?;
    let mut value =
        Value::of_target(connection.context, connection.wide.target).ok_or("it is empty")?;
    for part in &mut value.0 {
        if let Part::Scoped(id) = *part {
            *part = Part::Word(Leaf::Name, connection.context.scope.names.get(id).into());
        }
    }
    Ok(value)
}
