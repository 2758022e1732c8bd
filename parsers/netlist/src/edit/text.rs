//! Reads the Verilog text that edits are given.

use super::editor::Editor;
use super::error::{Edit, EditError};
use super::value::{Value, ValueNode};
use crate::backend::read_in_chunks;
use crate::diagnostic::quoted;
use crate::index::{BUS, words};
use crate::keywords::{is_reserved, is_space};
use crate::model::segment::{Form, Leaf};
use crate::write::is_identifier;
use crate::{Backend, Module, ModuleId, Net, Options, Source, limits};
use bstr::ByteSlice;

/// What a value may name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nameable {
    NetsAndParameters,
    Parameters,
}

impl Editor<'_> {
    /// The expression that `text` spells in `module`.
    pub(super) fn value(&self, module: ModuleId, text: &[u8], names: Nameable) -> Edit<Value> {
        let module = self.module(module)?;
        let resolved = |mut value: Value| {
            value.0.iter_mut().try_for_each(|part| resolve(part, module, names)).map(|()| value)
        };
        let common = common_value(text.trim_ascii()).map(resolved);
        // A plain name, such as `a/b` or `a[3]`, is that net unless it is a number or a bit of a bus.
        let is_meant = |value: &Value| value.nets().all(|net| module.net_facts().knows(net, BUS));
        if let Some(net) = module.find_net(text).filter(|_| names == Nameable::NetsAndParameters)
            && !matches!(&common, Some(Ok(value)) if is_meant(value))
        {
            return Ok(Value::net(net.id()));
        }
        common.unwrap_or_else(|| {
            resolved(parsed_value(self.parser, text).map_err(|cause| {
                EditError::new(format!("{} is not a Verilog expression: {cause}", quoted(text)))
            })?)
        })
    }

    /// The first net that a connection would name.
    #[doc(hidden)]
    pub fn net_in(&self, module: ModuleId, text: &[u8]) -> Edit<Option<Net<'_>>> {
        let (value, module) = (self.connection(module, text)?, self.module(module)?);
        Ok(value.and_then(|value| value.nets().find_map(|id| module.entry.scope.net(id))))
    }

    /// Empty text leaves a pin open.
    pub(super) fn connection(&self, module: ModuleId, text: &[u8]) -> Edit<Option<Value>> {
        let is_open = text.trim_ascii().is_empty();
        (!is_open).then(|| self.value(module, text, Nameable::NetsAndParameters)).transpose()
    }
}

fn resolve(part: &mut ValueNode, module: Module<'_>, names: Nameable) -> Edit {
    let scope = &module.entry.scope;
    let cause = match part {
        ValueNode::Branch(Form::Member, _) => "an edit cannot bring in a hierarchical name".into(),
        ValueNode::Word(Leaf::Name, name) => match (scope.find(name), names) {
            (Some(id), Nameable::NetsAndParameters) => {
                *part = ValueNode::Scoped(id);
                return Ok(());
            }
            (Some(id), Nameable::Parameters) if scope.net(id).is_none() => return Ok(()),
            (None, Nameable::NetsAndParameters) => {
                format!("there is no net {}; add it first", quoted(name))
            }
            (_, Nameable::Parameters) => format!("there is no parameter {}", quoted(name)),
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
    let mut words = words(text);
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
        if let ValueNode::Scoped(id) = *part {
            *part = ValueNode::Word(Leaf::Name, connection.context.scope.names.get(id).into());
        }
    }
    Ok(value)
}
