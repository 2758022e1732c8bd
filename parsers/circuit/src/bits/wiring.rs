//! All of a unit but its instances, as bits: its ports, `assign`s, net types and kept text.

use super::{
    BadSelect, Bit, Classes, FIRST_NET_BIT, Layout, Logic, LogicKind, Lowerer, OPEN, Run, Size,
    ZERO,
};
use crate::constant::ONE;
use crate::error::Result;
use crate::link::{Circuit, Unit};
use crate::{CellPin, fingerprint, kept_text};
use bstr::{BStr, BString};
use gatebench_netlist::{DataType, Declaration, Expr, Item, Text, TextKind};
use hashbrown::{HashMap, HashSet};

pub struct Wiring<'a> {
    pub layout: Layout<'a>,
    /// The bits of each port, from the least significant.
    pub ports: Vec<Vec<Bit>>,
    pub classes: Classes,
    pub joins: Joins<'a>,
    pub logic: Vec<Logic<'a>>,
    /// The bit after the results of `logic`.
    pub end: Bit,
    pub bad_selects: Vec<BadSelect<'a>>,
}

#[derive(Default)]
pub struct Joins<'a> {
    /// Each bit that an `assign` gives a constant, with that constant.
    pub ties: Vec<(Bit, Bit)>,
    /// The same for `supply0` and `supply1` nets.
    pub supplies: Vec<(Bit, Bit)>,
    /// Each assignment of unequal widths, with the first bit of its target and both widths.
    pub misfits: Vec<(Item<'a>, Bit, usize, usize)>,
}

struct Builder<'u, 'a> {
    lowerer: Lowerer<'u, 'a>,
    classes: Classes,
    joins: Joins<'a>,
}

impl<'a> Wiring<'a> {
    pub fn new(circuit: &Circuit<'a>, unit: &Unit<'a>) -> Result<Self> {
        let contents = circuit.definitions[unit.definition].contents();
        let layout = Layout::new(unit, &contents.declarations)?;
        let lowerer = Lowerer::new(unit, &layout, layout.end());
        let mut builder = Builder { lowerer, classes: Classes::default(), joins: Joins::default() };
        let ports = unit.module.ports().map(|port| {
            builder.lowerer.connection(port)?;
            Ok(std::mem::take(&mut builder.lowerer.bits))
        });
        let ports = ports.collect::<Result<_>>()?;
        contents
            .declarations
            .iter()
            .try_for_each(|&declaration| builder.declaration(declaration))?;
        for &assign in &contents.assigns {
            builder.lowerer.item = Item::Assign(assign);
            let target = builder.lowerer.expr(assign.target(), None)?;
            builder.assign(target, assign.value(), strength(assign.strength()))?;
        }
        circuit.definitions[unit.definition].texts.iter().for_each(|&text| builder.text(text));
        let Builder {
            lowerer: Lowerer { logic, next_bit: end, bad_selects, .. },
            mut classes,
            joins,
        } = builder;
        classes.settle();
        Ok(Self { layout, ports, classes, joins, logic, end, bad_selects })
    }

    /// For each class whose root is a result of logic, a bit of a net to call it by.
    pub fn nets_of_logic(&self) -> HashMap<Bit, Bit> {
        let end = self.layout.end();
        let joined = self.classes.joined().filter(|&(bit, root)| bit < end && root >= end);
        joined.map(|(bit, root)| (root, bit)).collect()
    }

    /// One bit of the port that `pin` describes. A port without a name goes by its net.
    pub fn port_name(&self, pin: &CellPin, port: usize, offset: usize) -> BString {
        let bits = &self.ports[port];
        let index = pin
            .span
            .map(|span| span.index(offset as u64))
            .or((bits.len() > 1).then_some(offset as i64));
        match index {
            _ if pin.name.is_empty() => self.layout.name(bits[offset]),
            Some(index) => [&pin.name[..], format!("[{index}]").as_bytes()].concat().into(),
            None => pin.name.clone(),
        }
    }
}

/// What an assignment with a drive strength becomes, in place of a join.
fn strength<'w>(words: impl Iterator<Item = &'w BStr>) -> Option<(LogicKind, u64)> {
    words.map(fingerprint).reduce(u64::wrapping_add).map(|label| (LogicKind::ThreeState, label))
}

impl<'a> Builder<'_, 'a> {
    fn declaration(&mut self, declaration: Declaration<'a>) -> Result<()> {
        use DataType::*;
        self.lowerer.item = Item::Declaration(declaration);
        let Some(net) = declaration.net() else { return Ok(()) };
        let (bits, data_type) =
            (self.lowerer.layout.bits(net), declaration.data_type().unwrap_or(Wire));
        match data_type {
            Supply0 => self.joins.supplies.extend(bits.map(|bit| (bit, ZERO))),
            Supply1 => self.joins.supplies.extend(bits.map(|bit| (bit, ONE.into()))),
            Tri0 | Tri1 | Trireg | Triand | Trior | Wand | Wor => {
                let kind = if matches!(data_type, Tri0 | Tri1 | Trireg) {
                    LogicKind::Pull
                } else {
                    LogicKind::Wired
                };
                for bit in bits {
                    self.lowerer.bits.push(bit);
                    self.lowerer.make_logic(kind, fingerprint(data_type), 0, 0);
                }
            }
            _ => {}
        }
        let Some(value) = declaration.value() else { return Ok(()) };
        // A variable's initialiser is only its first value.
        let is_variable = matches!(
            data_type.keyword(),
            "reg" | "logic" | "var" | "integer" | "time" | "real" | "realtime"
        );
        let through = if is_variable {
            Some((LogicKind::Vague, 1))
        } else {
            strength(declaration.strength())
        };
        let target = self.lowerer.net(net);
        self.assign(target, value, through)
    }

    fn assign(
        &mut self,
        target: Run,
        value: Expr<'a>,
        through: Option<(LogicKind, u64)>,
    ) -> Result<()> {
        let lowerer = &mut self.lowerer;
        let mut value = lowerer.expr(value, Some(target.len))?;
        if target.size == Size::Unknown || value.size == Size::Unknown {
            lowerer.make_logic(LogicKind::Vague, fingerprint(target.len), 0, 0);
            return Ok(());
        }
        if value.size == Size::Exact && value.len != target.len {
            self.joins.misfits.push((lowerer.item, lowerer.bit(target, 0), target.len, value.len));
        }
        if let Some((kind, label)) = through {
            lowerer.bits.resize(value.start + target.len, value.extension);
            value = lowerer.make_logic(kind, label, value.start, target.len);
        }
        for offset in 0..target.len {
            match (lowerer.bit(target, offset), lowerer.bit(value, offset)) {
                (..FIRST_NET_BIT, _) | (_, OPEN) => {}
                (target, constant @ ..FIRST_NET_BIT) => self.joins.ties.push((target, constant)),
                (target, source) => self.classes.join(target, source),
            }
        }
        lowerer.bits.clear();
        Ok(())
    }

    /// The text is one piece of logic on the nets that it mentions.
    fn text(&mut self, text: Text<'a>) {
        let (lowerer, mut label) = (&mut self.lowerer, 0);
        let (module, layout) = (lowerer.unit.module, lowerer.layout);
        let (mut previous, mut reaches_all) = (BStr::new(""), text.kind() == TextKind::Protected);
        let mut mentioned = HashSet::new();
        for token in kept_text::tokens(text.text()) {
            label = fingerprint((label, token));
            reaches_all |= std::mem::replace(&mut previous, token) == "." && token == "*";
            let net = module.find_net(token).filter(|&net| mentioned.insert(net));
            lowerer.bits.extend(net.into_iter().flat_map(|net| layout.bits(net)));
        }
        if reaches_all {
            let mut nets: Vec<_> = module.nets().collect();
            nets.sort_by_key(|net| net.name());
            lowerer.bits.extend(nets.into_iter().flat_map(|net| layout.bits(net)));
        }
        lowerer.item = Item::Text(text);
        lowerer.make_logic(LogicKind::Text, label, 0, 0);
    }
}
