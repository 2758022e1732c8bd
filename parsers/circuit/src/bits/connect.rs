//! Works out the [`Wiring`] of a unit.

use super::{
    AssignInfo, Assigned, Classes, FIRST_NET_BIT, Joins, Layout, LogicKind, Lowerer, OPEN, Run,
    Size, Wiring, ZERO,
};
use crate::constant::ONE;
use crate::error::Result;
use crate::fingerprint;
use crate::link::{Circuit, Definition, HAS_DIRECTION, Unit, is_variable, reaches_all};
use bstr::BStr;
use gatebench_netlist::backend::words;
use gatebench_netlist::{DataType, Declaration, Expr, Item, Net, Text, TextKind};
use hashbrown::HashSet;

struct WiringBuilder<'u, 'a> {
    definition: &'u Definition<'a>,
    lowerer: Lowerer<'u, 'a>,
    classes: Classes,
    joins: Joins<'a>,
}

impl<'a> Wiring<'a> {
    pub fn new(circuit: &Circuit<'a>, unit: &Unit<'a>) -> Result<Self> {
        let definition = &circuit.definitions[unit.definition];
        let contents = definition.contents();
        let layout = Layout::new(unit, contents)?;
        let lowerer = Lowerer::new(unit, &layout, layout.end());
        let mut builder = WiringBuilder {
            definition,
            lowerer,
            classes: Classes::default(),
            joins: Joins::default(),
        };
        let ports = unit.module.ports().map(|port| {
            builder.lowerer.connection(port, None)?;
            Ok(std::mem::take(&mut builder.lowerer.bits))
        });
        let ports = ports.collect::<Result<_>>()?;
        builder.default_types();
        contents.declarations.iter().try_for_each(|&declared| builder.declaration(declared))?;
        for &assign in &contents.assigns {
            builder.lowerer.item = Item::Assign(assign);
            let target = builder.lowerer.expr(assign.target(), None)?;
            let delay = unit.delay(definition, assign.delays());
            builder.assign(target, assign.value(), strength(assign.strength()), delay)?;
        }
        let mut named = HashSet::new();
        definition.texts.iter().for_each(|&text| builder.text(text, &mut named));
        let WiringBuilder { lowerer, mut classes, joins, .. } = builder;
        let Lowerer { logic, next_bit: end, bad_selects, .. } = lowerer;
        classes.settle();
        Ok(Self { layout, ports, classes, joins, logic, end, bad_selects })
    }
}

/// What an assignment with a drive strength becomes, in place of a join.
fn strength<'w>(words: impl Iterator<Item = &'w BStr>) -> Option<(LogicKind, u64)> {
    words.map(fingerprint).reduce(u64::wrapping_add).map(|label| (LogicKind::ThreeState, label))
}

impl<'a> WiringBuilder<'_, 'a> {
    /// Gives the type of `` `default_nettype `` to the nets and ports that state none.
    fn default_types(&mut self) {
        let Some(data_type) = self.definition.directives.net_type else { return };
        let contents = self.definition.contents();
        let typed = contents.declarations.iter().filter(|declared| declared.data_type().is_some());
        let typed: HashSet<_> = typed.filter_map(|declared| declared.net()).collect();
        for net in self.definition.module.nets() {
            if contents.stated[net.index()] & !HAS_DIRECTION == 0 && !typed.contains(&net) {
                self.net_type(net, data_type, None);
            }
        }
    }

    fn net_type(&mut self, net: Net<'a>, data_type: DataType, charge: Option<&BStr>) {
        use DataType::*;
        let bits = self.lowerer.layout.bits(net);
        let kind = match data_type {
            Supply0 => return self.joins.supplies.extend(bits.map(|bit| (bit, ZERO))),
            Supply1 => return self.joins.supplies.extend(bits.map(|bit| (bit, ONE.into()))),
            Tri0 | Tri1 | Trireg => LogicKind::Pull,
            Triand | Trior | Wand | Wor => LogicKind::Wired,
            _ => return,
        };
        for bit in bits {
            self.lowerer.bits.push(bit);
            self.lowerer.make_logic(kind, fingerprint((data_type, charge)), 0, 0);
        }
    }

    fn declaration(&mut self, declaration: Declaration<'a>) -> Result<()> {
        self.lowerer.item = Item::Declaration(declaration);
        let Some(net) = declaration.net() else { return Ok(()) };
        if let Some(data_type) = declaration.data_type() {
            self.net_type(net, data_type, declaration.strength().next());
        }
        let Some(value) = declaration.value() else { return Ok(()) };
        // A variable's initialiser is only its first value.
        let through = match is_variable(declaration) {
            true => Some((LogicKind::Vague, 1)),
            false => strength(declaration.strength()),
        };
        let delay = self.lowerer.unit.delay(self.definition, declaration.delays());
        let target = self.lowerer.net(net);
        self.assign(target, value, through, delay)
    }

    fn assign(
        &mut self,
        target: Run,
        value: Expr<'a>,
        through: Option<(LogicKind, u64)>,
        delay: Option<u64>,
    ) -> Result<()> {
        let lowerer = &mut self.lowerer;
        let mut value =
            lowerer.expr(value, (target.size != Size::Unknown).then_some(target.len))?;
        if target.size == Size::Unknown || value.size == Size::Unknown {
            let label = fingerprint((target.len, value.size, through.map(|it| it.1), delay));
            lowerer.bits.push(value.extension);
            lowerer.make_logic(LogicKind::Vague, label, 0, 0);
            return Ok(());
        }
        if value.size == Size::Exact && value.len != target.len {
            self.joins.misfits.push((lowerer.item, lowerer.bit(target, 0), target.len, value.len));
        }
        if let Some((kind, label)) = through {
            lowerer.bits.resize(value.start + target.len, value.extension);
            value = lowerer.make_logic(kind, label, value.start, target.len);
        }
        let statement = self.joins.statements.len() as u32;
        // A delay holds back the changes of all the bits together.
        let delay = delay.map(|delay| fingerprint((delay, target.len)));
        let has_strength = through.is_some();
        self.joins.statements.push(AssignInfo { item: lowerer.item, has_strength, delay });
        for offset in 0..target.len {
            let (target, source) = (lowerer.bit(target, offset), lowerer.bit(value, offset));
            match (target, source) {
                (..FIRST_NET_BIT, _) | (_, OPEN) => continue,
                (_, ..FIRST_NET_BIT) => self.joins.ties.push((target, source)),
                _ => self.classes.join(target, source),
            }
            self.joins.assigned.push(Assigned { target, source, statement });
        }
        lowerer.bits.clear();
        Ok(())
    }

    /// The text is one piece of logic. Its label sums up all that it names.
    fn text(&mut self, text: Text<'a>, named: &mut HashSet<Net<'a>>) {
        let Lowerer { unit, layout, .. } = self.lowerer;
        let mut label = fingerprint(text.canonical());
        let mut nets = Vec::new();
        for word in words(text.text()) {
            let net = unit.module.find_net(word);
            let extent = net.map(|net| layout.of(net).1);
            label = fingerprint((label, extent, unit.parameters.fingerprint_of(word)));
            nets.extend(net);
        }
        if text.kind() == TextKind::Generate {
            label = fingerprint((label, self.definition.directives.net_type));
        }
        if reaches_all(text) && named.len() < unit.module.net_bound() {
            nets.extend(unit.module.nets());
        }
        let fresh = nets.into_iter().filter(|&net| named.insert(net));
        self.lowerer.bits.extend(fresh.flat_map(|net| layout.bits(net)));
        self.lowerer.item = Item::Text(text);
        self.lowerer.make_logic(LogicKind::Text, label, 0, 0);
    }
}
