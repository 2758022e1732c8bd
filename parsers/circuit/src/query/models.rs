//! What can be told of a cell, be it from Liberty or a module that models it.

use super::design::{CellViews, Query};
use super::scope::Scope;
use super::slots::port_direction;
use crate::bits::may_let_go;
use crate::error::{Error, Result};
use crate::{Cell, CellPin, PinDirection, limits};
use bstr::BStr;
use gatebench_netlist::{ExprKind, Item, Module, Net, NetId, Operator, Site, TextKind};
use hashbrown::HashSet;
use std::borrow::Cow;
use std::collections::BTreeSet;

impl<'a> Query<'a> {
    /// The pins of the Liberty cell or, failing that, of the module with this name.
    pub fn cell(&self, name: impl AsRef<[u8]>) -> Option<Cow<'a, Cell>> {
        let callee = self.named(name.as_ref());
        callee.cell.map(Cow::Borrowed).or_else(|| Some(Cow::Owned(self.interface(callee.module?))))
    }

    pub(crate) fn interface(&self, module: Module<'a>) -> Cell {
        let scope = Scope::new(module, &[]);
        let lets_go = module.is_leaf() && may_let_go(self.netlist, self.library, module);
        let pin = |position| {
            let (port, (width, span)) = (module.port(position), scope.port_extent(position));
            let direction = match port_direction(module, port) {
                PinDirection::Output if lets_go => PinDirection::ThreeState,
                direction => direction,
            };
            let name = port.port_name().unwrap_or_default().to_owned();
            CellPin::new(name, direction, width.map(|width| width as usize), span)
        };
        Cell::new((0..module.ports().len()).map(pin).collect(), None)
    }

    /// The names of the Liberty cells, and of the modules that are leaves, sorted.
    pub fn leaves(&self) -> BTreeSet<&'a BStr> {
        let modules = self.netlist.modules().filter(|module| module.is_leaf());
        self.library.names().chain(modules.map(Module::name)).collect()
    }

    /// Whether this is one of those.
    pub fn is_leaf(&self, cell: &[u8]) -> bool {
        let callee = self.named(cell);
        callee.cell.is_some() || callee.module.is_some_and(Module::is_leaf)
    }

    /// The bounds of a bus, under the parameters that its module has by itself.
    ///
    /// # Errors
    /// Fails if the net has been removed, or if its range is no known constant.
    pub fn range(&self, id: NetId) -> Result<Option<(i64, i64)>> {
        let both = self.netlist.module(id.module()).zip(self.netlist.net(id));
        let (module, net) = both.ok_or_else(|| Error::new("this net has been removed"))?;
        let unknown = || {
            Error::of_module(module, format!("the range of {} is no known constant", net.name()))
        };
        let range = module.declarations_of(net).find_map(|declaration| declaration.range());
        let span =
            range.map(|range| Scope::new(module, &[]).parameters.span(range).ok_or_else(unknown));
        Ok(span.transpose()?.map(|span| (span.left, span.right)))
    }

    /// Whether a cell or module holds a state, unless that cannot be told.
    pub fn is_sequential(&self, cell: impl AsRef<[u8]>) -> Option<bool> {
        self.holds_state(self.named(cell.as_ref()), cell.as_ref())
    }

    pub(crate) fn holds_state(&self, callee: CellViews<'a>, cell: &'_ [u8]) -> Option<bool> {
        let (mut waiting, mut seen, mut answer) =
            (vec![(callee, cell)], HashSet::new(), Some(false));
        while let Some((callee, cell)) = waiting.pop() {
            let is_sequential = match (callee.cell, callee.module) {
                (Some(cell), _) => cell.is_sequential(),
                // One that edits have emptied is as unknown as it will be when it is read again.
                (_, Some(module))
                    if module.has_body() && (module.is_library() || !module.is_leaf()) =>
                {
                    let fresh = module.instances().filter(|it| seen.insert(it.cell()));
                    waiting.extend(fresh.map(|it| (self.callee(it), &**it.cell())));
                    if module.has_text(TextKind::Generate) || module.has_text(TextKind::Protected) {
                        answer = None;
                    }
                    module.has_text(TextKind::Always)
                }
                _ if callee.is_gate => self.netlist.is_sequential_primitive(cell),
                _ => {
                    answer = None;
                    false
                }
            };
            if is_sequential {
                return Some(true);
            }
        }
        answer
    }

    /// Whether two cells compute the same, whatever their pins are called, if that can be told.
    pub fn is_same_function(&self, first: &[u8], second: &[u8]) -> Option<bool> {
        match self.library.cell(first).zip(self.library.cell(second)) {
            Some((first, second)) if first.has_known_function() && second.has_known_function() => {
                Some(first.pin_renaming(second).is_some())
            }
            _ => Some(self.inverts(first)? == self.inverts(second)?),
        }
    }

    /// The value of a model that is one `assign` of a constant bit, or one pull.
    pub(crate) fn constant_of(&self, cell: &[u8]) -> Option<bool> {
        self.named(cell).module?.items().find_map(|item| match item {
            Item::Assign(assign) => match assign.value().kind() {
                ExprKind::Number(digits) => Some(digits.ends_with(b"1")),
                _ => None,
            },
            Item::Instance(gate) if gate.cell() == "pulldown" => Some(false),
            Item::Instance(gate) if gate.cell() == "pullup" => Some(true),
            _ => None,
        })
    }

    /// For a cell or module that is known to be an inverter `true`, and for a buffer `false`.
    pub fn inverts(&self, cell: impl AsRef<[u8]>) -> Option<bool> {
        self.parity(self.named(cell.as_ref()), &mut { limits::CONSTANT_DEPTH })
    }

    /// Follows a model's one output back to its one input, in no more than `steps`.
    fn parity(&self, callee: CellViews<'a>, steps: &mut usize) -> Option<bool> {
        if let Some(cell) = callee.cell {
            return (cell.is_buffer() || cell.is_inverter()).then(|| cell.is_inverter());
        }
        let module = callee.module?;
        let only = |wanted| {
            let mut ports = module.ports().filter(|&port| port_direction(module, port) == wanted);
            ports.next().filter(|_| ports.next().is_none())?.as_net().map(|(net, _)| net)
        };
        let (input, mut net, mut inverts) =
            (only(PinDirection::Input)?, only(PinDirection::Output)?, false);
        while net != input {
            *steps = steps.checked_sub(1)?;
            let mut sources =
                module.uses_of(net, None).filter_map(|used| self.source(used.site, steps));
            let (source, flips) = sources.next().filter(|_| sources.next().is_none())??;
            (net, inverts) = (source, inverts ^ flips);
        }
        Some(inverts)
    }

    /// If a site may drive its net: the net that it repeats, and whether it inverts, where it does so.
    fn source(&self, site: Site<'a>, steps: &mut usize) -> Option<Option<(Net<'a>, bool)>> {
        let (expr, flips) = match site {
            Site::Assignment { sides: [_, value], is_target: true, .. } => match value.kind() {
                ExprKind::Unary(Operator::Not | Operator::LogicalNot) => {
                    (value.operands().next(), Some(true))
                }
                _ => (Some(value), Some(false)),
            },
            Site::Pin(instance, position) => {
                let (callee, direction) =
                    (self.callee(instance), |at| self.direction(instance, at));
                if matches!(direction(position), PinDirection::Input | PinDirection::Power) {
                    return None;
                }
                let input = (0..instance.connections().len())
                    .find(|&at| direction(at) == PinDirection::Input);
                let flips = match &**instance.cell() {
                    gate @ (b"buf" | b"not") if instance.is_primitive() => Some(gate == b"not"),
                    _ => self.parity(callee, steps),
                };
                (input.and_then(|at| instance.connection(at).expr()), flips)
            }
            _ => return None,
        };
        let Some(ExprKind::Net(net)) = expr.map(|expr| expr.kind()) else { return Some(None) };
        Some(flips.map(|flips| (net, flips)))
    }
}
