//! Removes the logic that reaches no port of the top.
//!
//! Each module is looked at once for each set of parameter values, however often it is instantiated.
//! A statement stays if any instance of its module needs it.

use super::editor::{CircuitEditor, is_dont_touch};
use super::liveness::{Liveness, Vertex};
use crate::PinDirection::{self, Inout, Input, Output, Unknown};
use crate::Query;
use crate::error::Result;
use crate::query::{Found, Numbering, Scope, port_direction};
use bstr::BString;
use gatebench_netlist::DataType::{Supply0, Supply1, Tri0, Tri1};
use gatebench_netlist::{
    EntryId, Expr, Instance, InstanceId, Item, Module, ModuleId, NamedValue, Net, Removed,
    TextKind, Wires,
};
use hashbrown::{HashMap, HashSet};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

/// What [`CircuitEditor::remove_dead`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Swept {
    /// The instances that went.
    pub instances: Vec<InstanceId>,
    /// The counts of those, and of what went with them.
    pub removed: Removed,
    /// The number of `assign`s that went.
    pub assigns: usize,
    /// The modules that went.
    pub modules: Vec<BString>,
    /// The instances that reach nothing, but stay for their `dont_touch` or `keep` attribute.
    pub dont_touch: Vec<InstanceId>,
    /// Those that stay because [`CircuitEditor::keep`] protects them.
    pub kept: Vec<InstanceId>,
    /// The unknown cells that the design uses.
    pub undefined: BTreeSet<BString>,
}

/// What all the instances of one shape of leaf have in common.
struct Leaf {
    directions: Vec<PinDirection>,
    /// The cell's outputs, connected or not.
    outputs: Vec<BString>,
    has_output: bool,
    is_known: bool,
    is_protected: bool,
}

/// A module with values for its parameters, as its instances see it.
struct SweptModule {
    bits: Numbering,
    /// Whether it holds something that stays whatever its ports reach.
    is_anchored: bool,
}

const DRIVEN: u8 = 1;
const READ: u8 = 2;
/// Its type gives it a value.
const HELD: u8 = 4;

struct Sweep<'e, 'a> {
    editor: &'e CircuitEditor<'e>,
    query: Query<'a>,
    graph: Liveness,
    /// For the node of each bit, the flags above.
    flags: Vec<u8>,
    roots: Vec<Vertex>,
    protected: Vec<(Vertex, InstanceId)>,
    /// Those that come to life only once the protected instances that reach nothing are counted.
    late_roots: Vec<Vertex>,
    leaves: Vec<OnceCell<Option<Rc<Leaf>>>>,
    blocks: HashMap<(ModuleId, u64), Rc<SweptModule>>,
    /// For each module the node of its first instance. Those of its other instances and `assign`s follow.
    statements: HashMap<ModuleId, Vertex>,
    /// The modules in which nothing may be removed.
    frozen: HashSet<ModuleId>,
}

fn statements(module: Module<'_>) -> impl Iterator<Item = Item<'_>> {
    module.items().filter(|item| matches!(item, Item::Instance(_) | Item::Assign(_)))
}

impl<'a> Sweep<'_, 'a> {
    fn is_protected(&self, instance: Instance<'_>) -> bool {
        is_dont_touch(instance) || self.editor.is_kept(instance)
    }

    /// Whether all that is inside an instance of `child` must stay.
    fn freezes(&self, instance: Instance<'a>, child: Module<'a>) -> bool {
        self.is_protected(instance)
            || child.attributes().any(NamedValue::protects)
            || instance.has_far_defparams() && child.parameters().next().is_some()
    }

    fn mark(&mut self, bit: Vertex, flag: u8) {
        if bit as usize >= self.flags.len() {
            self.flags.resize(self.graph.len() as usize, 0);
        }
        self.flags[bit as usize] |= flag;
    }

    fn read(&mut self, node: Vertex, bits: Range<Vertex>) {
        for bit in bits {
            self.graph.needs(node, bit);
            self.mark(bit, READ);
        }
    }

    fn drive(&mut self, node: Vertex, bits: Range<Vertex>) {
        for bit in bits {
            self.graph.needs(bit, node);
            self.mark(bit, DRIVEN);
        }
    }

    /// What is not understood stays, with all that it touches.
    fn anchor(&mut self, node: Vertex, bits: &Numbering, nets: impl Iterator<Item = Net<'a>>) {
        self.roots.push(node);
        for net in nets {
            self.read(node, bits.all(net));
            self.drive(node, bits.all(net));
        }
    }

    fn add(&mut self, scope: &Scope<'a>) -> Result<()> {
        let (module, graph) = (scope.module, &mut self.graph);
        let count = || graph.add(statements(module).count()).start;
        let first = *self.statements.entry(module.id()).or_insert_with(count);
        let bits = Numbering::new(scope, self.graph.len())?;
        self.graph.add((bits.end() - self.graph.len()) as usize);
        let anchors =
            |sweep: &Self| sweep.roots.len() + sweep.protected.len() + sweep.late_roots.len();
        let (before, mut next, power_nets) = (anchors(self), first, OnceCell::new());
        let is_hidden = |net: &Net<'_>| module.hidden_user_of_net(net.name()).is_some();
        let mut pinned: Vec<_> = module.nets().filter(is_hidden).collect();
        // A net on two ports joins them without a statement.
        let mut on_ports = HashSet::new();
        let port_nets = || module.ports().flat_map(|port| port.nets());
        pinned.extend(port_nets().filter(|&net| !on_ports.insert(net)));
        for item in module.all_items() {
            match item {
                Item::Instance(instance) => {
                    let all_power = || self.query.library.power_nets(module);
                    let is_power = |net| power_nets.get_or_init(all_power).contains(&net);
                    let leaf = &self.leaves[instance.shape().index()];
                    match leaf.get_or_init(|| Leaf::of(&self.query, instance)).clone() {
                        Some(leaf) if leaf.fits(instance, is_power) => {
                            self.leaf(next, scope, &bits, instance, &leaf)
                        }
                        Some(_) => self.anchor(
                            next,
                            &bits,
                            instance.connections().flat_map(|it| it.nets()),
                        ),
                        None => self.child(next, scope, &bits, instance),
                    }
                    if module.hidden_user_of_instance(instance.name()).is_some() {
                        self.roots.push(next);
                    }
                }
                Item::Assign(assign) => {
                    self.assign(next, scope, &bits, [assign.target(), assign.value()]);
                    self.roots
                        .extend(assign.attributes().any(NamedValue::protects).then_some(next));
                }
                Item::Declaration(declaration) => {
                    let Some(net) = declaration.net() else { continue };
                    pinned
                        .extend(declaration.attributes().any(NamedValue::protects).then_some(net));
                    if let Some(Supply0 | Supply1 | Tri0 | Tri1) = declaration.data_type() {
                        bits.all(net).for_each(|bit| self.mark(bit, HELD));
                    }
                    if let Some(value) = declaration.value() {
                        let node = self.graph.add(1).start;
                        self.assign(node, scope, &bits, [Expr::of_net(module, net), value]);
                    }
                    continue;
                }
                _ => continue,
            }
            next += 1;
        }
        if !pinned.is_empty()
            || module.has_text(TextKind::Initial)
            || module.has_text(TextKind::Generate)
        {
            let node = self.graph.add(1).start;
            self.anchor(node, &bits, pinned.into_iter());
        }
        let is_anchored = anchors(self) > before;
        if self.frozen.contains(&module.id()) {
            self.late_roots.extend(first..next);
        }
        self.blocks
            .insert((module.id(), scope.variant), Rc::new(SweptModule { bits, is_anchored }));
        Ok(())
    }

    fn leaf(
        &mut self,
        node: Vertex,
        scope: &Scope<'a>,
        bits: &Numbering,
        instance: Instance<'a>,
        leaf: &Leaf,
    ) {
        if leaf.is_protected || self.is_protected(instance) {
            self.protected.push((node, instance.id()));
        } else if !leaf.has_output {
            // A diode or a filler stays, but keeps no logic alive.
            return self.roots.push(node);
        }
        for (pin, &direction) in instance.connections().zip(&leaf.directions) {
            let mut touch = |range: Range<Vertex>| {
                if direction.drives() {
                    self.drive(node, range.clone());
                }
                if direction == Inout || !direction.drives() {
                    self.read(node, range);
                }
            };
            match (bits.plain(pin), pin.expr()) {
                (Some(range), _) => touch(range),
                (_, Some(expr)) => {
                    bits.operands(scope, expr).for_each(touch);
                    self.roots
                        .extend((direction.drives() && expr.is_hierarchical()).then_some(node));
                }
                _ => {}
            }
        }
    }

    fn child(&mut self, node: Vertex, scope: &Scope<'a>, bits: &Numbering, instance: Instance<'a>) {
        let child = self.query.callee(instance).module.expect("it is no leaf");
        let inner = scope.enter(instance, child);
        let block = self.blocks[&(child.id(), inner.variant)].clone();
        if self.is_protected(instance) || child.attributes().any(NamedValue::protects) {
            self.protected.push((node, instance.id()));
        }
        let mut has_output = child.ports().any(|port| port_direction(child, port).drives());
        for slot in self.query.slots(scope, instance) {
            let Some(outer) = slot.expr else { continue };
            let port = slot.formal.port.and_then(|port| child.port(port).expr());
            let is_clear = port.is_some_and(|port| inner.width(port).is_some())
                && outer.nets().all(|net| scope.spans(net).is_some())
                && !outer.is_hierarchical()
                && slot.array.is_some() == instance.range().is_some()
                && !(instance.has_far_defparams() && self.frozen.contains(&child.id()));
            let Some(port) = port.filter(|_| is_clear) else {
                self.anchor(node, bits, outer.nets());
                self.anchor(node, &block.bits, port.into_iter().flat_map(Expr::nets));
                continue;
            };
            for offset in 0..slot.width {
                let Found::Net(inside) = inner.at(port, offset, None) else { continue };
                let inside = block.bits.of(inside);
                let mut flags = self.flags.get(inside as usize).copied().unwrap_or(0);
                if flags & HELD != 0 && slot.formal.direction != Input {
                    flags |= DRIVEN;
                }
                // Simulators let a port work both ways, whatever it is declared as.
                let goes_in = flags & DRIVEN == 0 || slot.formal.direction != Output;
                has_output |= flags & DRIVEN != 0;
                for element in 0..if slot.stride > 0 { slot.elements() } else { 1 } {
                    let outside = match slot.outside(scope, element, offset) {
                        Found::Net(bit) => vec![(bit.net, bit.offset..bit.offset + 1)],
                        Found::Logic(expr) => scope.operands(expr),
                        Found::Vague => scope.operands(outer),
                        _ => continue,
                    };
                    for outside in outside.into_iter().flat_map(|(net, some)| bits.some(net, some))
                    {
                        if flags & DRIVEN != 0 {
                            self.drive(node, outside..outside + 1);
                            self.graph.needs(outside, inside);
                        }
                        if goes_in && flags & READ != 0 {
                            self.graph.both_need([node, inside], outside);
                            self.mark(outside, READ);
                        }
                    }
                }
            }
        }
        let pins = child.ports().filter_map(|port| port.port_name());
        if block.is_anchored || !has_output || { pins }.any(|pin| scope.module.has_untaken_pin(pin))
        {
            self.late_roots.push(node);
        }
    }

    fn assign(
        &mut self,
        node: Vertex,
        scope: &Scope<'a>,
        bits: &Numbering,
        [target, value]: [Expr<'a>; 2],
    ) {
        let Some(width) = scope.width(target).filter(|_| !target.is_hierarchical()) else {
            return self.anchor(node, bits, target.nets().chain(value.nets()));
        };
        let mut logic = None::<(u32, Vertex)>;
        for position in 0..width {
            let Found::Net(bit) = scope.at(target, position, None) else {
                return self.anchor(node, bits, target.nets().chain(value.nets()));
            };
            let bit = bits.of(bit);
            self.drive(node, bit..bit + 1);
            let operators = match scope.at(value, position, Some(width)) {
                Found::Net(source) => {
                    self.read(bit, bits.of(source)..bits.of(source) + 1);
                    continue;
                }
                Found::Logic(expr) => expr,
                Found::Vague => value,
                _ => continue,
            };
            let known = logic.filter(|(place, _)| *place == operators.place());
            let result = known.map_or_else(|| self.graph.add(1).start, |(_, result)| result);
            if known.is_none() {
                bits.operands(scope, operators).for_each(|range| self.read(result, range));
            }
            logic = Some((operators.place(), result));
            self.graph.needs(bit, result);
        }
    }
}

impl Leaf {
    /// Gives nothing if the sweep goes on inside the instance.
    fn of<'a>(query: &Query<'a>, instance: Instance<'a>) -> Option<Rc<Self>> {
        let callee = query.callee(instance);
        if callee.editable().is_some() {
            return None;
        }
        let pins = instance.shape().pins().enumerate();
        let directions =
            pins.map(|(at, name)| callee.formal(instance, name, at).direction).collect();
        let cell = query.cell(instance.cell()).filter(|_| !callee.is_gate);
        let outputs =
            cell.iter().flat_map(|cell| cell.pins()).filter(|pin| pin.direction().drives());
        let outputs: Vec<_> = outputs.map(|pin| pin.name().to_owned()).collect();
        let is_protected =
            callee.module.is_some_and(|it| it.attributes().any(NamedValue::protects));
        let has_output = callee.is_gate || !outputs.is_empty();
        let is_known = callee.is_known();
        Some(Rc::new(Self { directions, outputs, has_output, is_known, is_protected }))
    }

    /// Whether all that the instance may drive is known. A pin that its cell lacks is harmless on a power net.
    fn fits<'a>(&self, instance: Instance<'a>, is_power: impl Fn(Net<'a>) -> bool) -> bool {
        let is_harmless = |position| {
            let pin = instance.connection(position);
            !pin.is_wildcard() && pin.nets().all(&is_power)
        };
        self.is_known
            && self.directions.iter().enumerate().all(|(at, &it)| it != Unknown || is_harmless(at))
            && !self.outputs.iter().any(|pin| instance.module().has_untaken_pin(pin))
    }
}

impl CircuitEditor<'_> {
    /// Removes the cells with outputs and the `assign`s that reach no port of the top, and then the
    /// modules that the top no longer uses. Unknown cells, `dont_touch` instances and all that kept
    /// text or an untaken `ifdef` branch may use stay, with what they read.
    ///
    /// # Errors
    /// Fails if a module contains itself, or is past the limit on bits.
    pub fn remove_dead(&mut self) -> Result<Swept> {
        let (mut swept, assigns) = self.find_dead()?;
        swept.removed = self.editor.remove_instances(&swept.instances, Wires::Remove)?;
        swept.removed.nets += self.editor.remove_assigns(&assigns, Wires::Remove)?.nets;
        Ok(Swept { assigns: assigns.len(), modules: self.remove_unused_modules()?, ..swept })
    }

    fn find_dead(&self) -> Result<(Swept, Vec<EntryId>)> {
        let query = self.query();
        let mut anchors = query.anchors()?;
        anchors.retain(|module| !module.is_library() && self.library.cell(module.name()).is_none());
        let scopes = query.scopes_below(&anchors)?;
        let leaves = vec![OnceCell::new(); self.netlist().shapes().len()];
        let mut sweep = Sweep {
            editor: self,
            query,
            leaves,
            graph: Liveness::default(),
            flags: Vec::new(),
            roots: Vec::new(),
            protected: Vec::new(),
            late_roots: Vec::new(),
            blocks: HashMap::new(),
            statements: HashMap::new(),
            frozen: HashSet::new(),
        };
        for module in scopes.iter().rev().map(|scope| scope.module) {
            for (instance, child) in query.children(module) {
                if sweep.frozen.contains(&module.id()) || sweep.freezes(instance, child) {
                    sweep.frozen.insert(child.id());
                }
            }
        }
        let anchors: HashSet<_> = anchors.into_iter().map(Module::id).collect();
        for scope in &scopes {
            sweep.add(scope)?;
            if anchors.contains(&scope.module.id()) {
                let bits = &sweep.blocks[&(scope.module.id(), scope.variant)].bits;
                let nets = scope.module.ports().flat_map(|port| port.nets());
                sweep.roots.extend(nets.flat_map(|net| bits.all(net)));
            }
        }
        let Sweep { mut graph, roots, protected, mut late_roots, leaves, .. } = sweep;
        let mut swept = Swept::default();
        let is_unknown = |leaf: &OnceCell<Option<Rc<Leaf>>>| {
            leaf.get().is_some_and(|it| it.as_ref().is_some_and(|it| !it.is_known))
        };
        let unknown = self.netlist().shapes().filter(|shape| is_unknown(&leaves[shape.index()]));
        swept.undefined = unknown.map(|shape| shape.cell().to_owned()).collect();
        graph.spread(roots);
        let mut idle: Vec<_> =
            protected.into_iter().filter(|&(node, _)| !graph.is_live(node)).collect();
        idle.sort_unstable();
        idle.dedup();
        for (node, id) in idle {
            let is_kept = self.is_kept(self.netlist().former_instance(id));
            (if is_kept { &mut swept.kept } else { &mut swept.dont_touch }).push(id);
            late_roots.push(node);
        }
        graph.spread(late_roots);
        let mut assigns = Vec::new();
        for module in self.netlist().modules() {
            let Some(&first) = sweep.statements.get(&module.id()) else { continue };
            for (node, item) in (first..).zip(statements(module)) {
                match item {
                    _ if graph.is_live(node) => {}
                    Item::Instance(instance) => swept.instances.push(instance.id()),
                    Item::Assign(assign) => assigns.push(assign.id()),
                    _ => {}
                }
            }
        }
        Ok((swept, assigns))
    }
}
