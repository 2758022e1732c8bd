//! The values that two designs' stubs give to the parameters of one instance.

use super::flat::Flat;
use super::{NEW, OLD};
use crate::constant::Value;
use crate::link::Unit;
use gatebench_netlist::{Declaration, Expr};
use hashbrown::HashMap;

/// For each pair of stubs, whether their parameters are written alike. Nearly all are.
#[derive(Default)]
pub struct StubDefaults(HashMap<[usize; 2], bool>);

impl StubDefaults {
    /// A parameter that only one side declares is no difference, as in a comparison of structure.
    pub fn differ(&mut self, flats: &[Flat<'_, '_>; 2], origins: [u32; 2]) -> bool {
        let stubs = [OLD, NEW].map(|side| {
            let (circuit, instance) = (flats[side].circuit, flats[side].instance(origins[side])?);
            let stub = circuit.binding(instance).callee.module()?;
            Some((stub, &circuit.definitions[stub], instance))
        });
        let [Some(old), Some(new)] = stubs else { return false };
        let is_alike = || old.1.parameters.iter().map(text).eq(new.1.parameters.iter().map(text));
        if *self.0.entry([old.0, new.0]).or_insert_with(is_alike) {
            return false;
        }
        let values = [(OLD, old), (NEW, new)].map(|(side, (stub, definition, instance))| {
            let flat = &flats[side];
            let holder = flat.scopes[flat.origin(origins[side]).scope as usize].unit;
            Unit::new(stub, definition, &flat.circuit.overrides(holder, instance)).parameters
        });
        old.1.open_parameters().any(|name| {
            let [old, new] = values.each_ref().map(|all| all.get(name).map(Value::canonical));
            new.is_some() && old != new
        })
    }
}

fn text<'a>(parameter: &Declaration<'a>) -> impl PartialEq + use<'a> {
    let bounds = parameter.range().into_iter().flat_map(|range| [range.left, range.right]);
    let exprs: Vec<_> = bounds.chain(parameter.value()).map(Expr::to_verilog).collect();
    (parameter.name(), parameter.data_type(), parameter.is_signed(), exprs)
}
