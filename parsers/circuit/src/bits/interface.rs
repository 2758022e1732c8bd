//! A module's ports as the pins of a cell.

use super::{Layout, Lowerer, Size};
use crate::cells::is_three_state_gate;
use crate::constant::nodes;
use crate::link::Circuit;
use crate::{Cell, CellPin, Library, PinDirection};
use gatebench_netlist::{
    Connection, DeclarationKind, Expr, ExprKind, Item, Module, Netlist, TextKind,
};
use hashbrown::{HashMap, HashSet};

impl<'a> Circuit<'a> {
    pub(crate) fn interface(&self, unit: usize) -> &Cell {
        self.units[unit].interface.get_or_init(|| self.make_interface(unit))
    }

    fn make_interface(&self, unit: usize) -> Cell {
        let unit = &self.units[unit];
        let lets_go = self.definitions[unit.definition].is_leaf
            && may_let_go(self.netlist, self.library, unit.module);
        let mut directions = HashMap::new();
        let contents = self.definitions[unit.definition].contents();
        contents.declarations.iter().for_each(|declaration| {
            if let DeclarationKind::Port(direction) = declaration.kind() {
                directions.entry(declaration.net()).or_insert(direction);
            }
        });
        // A module past the limits is refused when its own bits are needed.
        let layout = Layout::new(unit, contents).ok();
        let mut lowerer = layout.as_ref().map(|layout| Lowerer::new(unit, layout, layout.end()));
        let pin = |port: Connection<'a>| {
            let stated = port.nets().map(|net| directions.get(&Some(net)).copied());
            let direction = match PinDirection::of_port(stated) {
                PinDirection::Output if lets_go => PinDirection::ThreeState,
                direction => direction,
            };
            let run = lowerer.as_mut().and_then(|lowerer| {
                lowerer.bits.clear();
                lowerer.connection(port, None).ok()
            });
            let width = run.filter(|run| run.size == Size::Exact).map(|run| run.len);
            let span = port.whole_net().and_then(|net| layout.as_ref()?.span(net));
            CellPin::new(port.port_name().unwrap_or_default().to_owned(), direction, width, span)
        };
        Cell::new(unit.module.ports().map(pin).collect(), None)
    }
}

/// Whether the model of a cell holds anything that could leave an output floating.
pub fn may_let_go(netlist: &Netlist, library: &Library, model: Module<'_>) -> bool {
    let has_z = |expr: Expr<'_>| {
        nodes(expr).any(|node| matches!(node.kind(), ExprKind::Number(text) if has_z_digit(text)))
    };
    let in_item = |item| match item {
        Item::Assign(assign) => has_z(assign.value()) || assign.strength().next().is_some(),
        Item::Declaration(declaration) => declaration.value().is_some_and(has_z),
        Item::Instance(instance) => instance.strength().next().is_some(),
        Item::Text(text) => match text.kind() {
            TextKind::Generate | TextKind::Protected => true,
            _ => has_z_digit(text.text()),
        },
        _ => false,
    };
    let (mut waiting, mut seen) = (vec![model], HashSet::new());
    while let Some(module) = waiting.pop() {
        for instance in module.instances().filter(|it| seen.insert(it.shape().id())) {
            let (cell, is_gate) = (instance.cell(), instance.is_primitive());
            match netlist.find_module(cell).filter(|_| !is_gate && library.cell(cell).is_none()) {
                Some(child) => waiting.push(child),
                None if (is_gate || netlist.is_primitive(cell)) && !is_three_state_gate(cell) => {}
                None => return true,
            }
        }
        if module.items().any(in_item) {
            return true;
        }
    }
    false
}

/// Whether the text holds a based number with a `z` in it.
fn has_z_digit(text: &[u8]) -> bool {
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let after_quotes = text.split(|&byte| byte == b'\'').skip(1);
    after_quotes.flat_map(|rest| rest.iter().take_while(is_digit)).any(|byte| b"zZ".contains(byte))
}
