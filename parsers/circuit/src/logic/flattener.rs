//! What is kept while a design is flattened.

use super::flat::{Action, Driver, FLOATING, Flat, NONE, Node, Op, PinNames};
use super::model::Model;
use super::operators::{GatePlacer, Operators};
use super::values::{Flags, Values};
use crate::bits::{Bit, Classes, Gate, Gates, entry};
use crate::error::{Error, Result};
use crate::limits;
use std::rc::Rc;

/// How the instances of one shape are taken.
pub enum Treatment {
    Ignored,
    Entered,
    Known(Model),
    Gate,
    Unknown,
}

/// The ports of an instance of a module: each port and offset, with the node outside it.
type PortNodes = Vec<(usize, usize, Node)>;

pub struct Flattener<'f, 'c, 'a> {
    pub flat: Flat<'c, 'a>,
    pub values: &'f mut Values,
    pub pins: &'f mut PinNames<'a>,
    pub operators: Operators,
    /// By shape.
    pub treatments: Vec<Option<Rc<Treatment>>>,
    /// Scopes that have yet to be entered.
    pub waiting: Vec<(u32, PortNodes)>,
    /// Nodes that are one, since they are on one net inside a module.
    pub shorts: Classes,
    pub scope: u32,
    /// By bit of the scope.
    pub nodes: Vec<Node>,
    pub terminals: Vec<Node>,
}

pub fn within_limit(size: u128) -> Result<()> {
    let most = limits::FLATTENED;
    let refuse = || Error::new(format!("the flattened design has more than {most} nets and pins"));
    if size <= most as u128 { Ok(()) } else { Err(refuse()) }
}

impl Flattener<'_, '_, '_> {
    #[inline]
    pub fn within_limit(&self) -> Result<()> {
        let Flat { drivers, inputs, points, .. } = &self.flat;
        within_limit((drivers.len() + inputs.len() + points.len()) as u128)
    }

    #[inline]
    pub fn node(&mut self, bit: Bit) -> Node {
        let node = entry(&mut self.nodes, bit, NONE);
        if *node == NONE {
            *node = self.flat.add_node(Driver { op: FLOATING, first: bit, origin: self.scope });
        }
        *node
    }

    pub fn gates(&mut self, Gates { mut gates, mut outputs }: Gates, origin: u32) {
        for gate in &mut gates {
            if let Gate::Bit(bit) = gate {
                *bit = self.node(*bit);
            }
        }
        outputs.iter_mut().for_each(|(bit, _)| *bit = self.node(*bit));
        let (operators, flat, values) = (&mut self.operators, &mut self.flat, &mut *self.values);
        GatePlacer { operators, flat, values, origin }.add(&gates, &outputs);
    }

    pub fn apply(&mut self, label: u64, flags: Flags, inputs: &[Bit], origin: u32) -> Driver {
        let inputs: Vec<Node> = inputs.iter().map(|&bit| self.node(bit)).collect();
        let op = self.flat.add_op(Op::new(Action::Apply(label, flags), inputs.len()));
        self.flat.driver(op, inputs, origin)
    }
}
