//! Works out what one instance of a module becomes in the top: its nets, leaves and `assign`s under
//! longer names, with the top's own nets in place of its ports.

use crate::PinDirection::{Input, Output};
use crate::Query;
use crate::constant::{self, Number, Span, is_select};
use crate::error::{Error, Result};
use crate::link::element_name;
use crate::query::{Found, NetBit, Piece, PinSlot, Scope, bit_count, indices, port_direction};
use bstr::BString;
use gatebench_netlist::{
    AssignmentSketch, DataType, Declaration, Expr, ExprKind, Instance, InstanceId, InstanceSketch,
    Item, Module, ModuleId, NamedValue, Net, NetId, NetSketch, Value,
};
use hashbrown::{HashMap, HashSet};
use std::cell::RefCell;
use std::rc::Rc;

/// A bit of a net of the top, with that net's ranges.
#[derive(Clone)]
struct Wire {
    net: NetId,
    spans: Rc<[Span]>,
    offset: u64,
}

/// What a port is connected to.
enum Outside {
    /// Nets of exactly its width, from the least significant bit.
    Wires(Vec<Wire>),
    Other(Value),
}

/// One instance of a module, still to be dissolved. It borrows nothing, so edits may come between.
pub struct Job {
    pub module: ModuleId,
    pub instance: InstanceId,
    /// Its path and a `/`.
    prefix: Vec<u8>,
    given: Vec<(BString, constant::Value)>,
    ports: Vec<Option<Outside>>,
}

/// What a job adds to the top.
#[derive(Default)]
pub struct Additions {
    pub nets: Vec<(Vec<u8>, NetSketch)>,
    /// Each with the instance that it is a copy of.
    pub instances: Vec<(InstanceId, InstanceSketch)>,
    pub assignments: Vec<AssignmentSketch>,
    pub jobs: Vec<Job>,
}

/// Where a net of the module ends up.
enum Home<'j> {
    Own(NetId),
    Outer(&'j [Wire]),
}

type Homes<'j, 'a> = HashMap<Net<'a>, Home<'j>>;

struct Inliner<'j, 'a> {
    query: Query<'a>,
    scope: Scope<'a>,
    prefix: &'j [u8],
    /// The top's own nets have none, and stay what they are.
    homes: Homes<'j, 'a>,
    /// The ports that turned out to need a net of their own, and a name that cannot be moved.
    keeping_net: RefCell<HashSet<Net<'a>>>,
    immovable: RefCell<Option<BString>>,
}

pub fn refusal(module: Module<'_>, cause: &str) -> Error {
    Error::of_module(module, format!("cannot flatten module {}: {cause}", module.name()))
}

fn spell(wires: &[Wire]) -> Value {
    let is_run = |low: &Wire, high: &Wire| {
        low.net == high.net && low.offset + 1 == high.offset && low.spans.len() == 1
    };
    let part = |run: &[Wire]| {
        let Wire { net, spans, offset } = &run[0];
        match spans[..] {
            [] => Value::net(*net),
            [span] if run.len() > 1 && run.len() as u64 == span.len() => Value::net(*net),
            [span] => Value::net(*net)
                .select(span.index(offset + run.len() as u64 - 1), span.index(*offset)),
            _ => indices(spans, *offset)
                .into_iter()
                .fold(Value::net(*net), |base, at| base.select(at, at)),
        }
    };
    Value::concatenation(wires.chunk_by(is_run).rev().map(part).collect())
}

/// A constant with its width and sign.
fn literal(value: &constant::Value) -> Option<Value> {
    let of_number = |number: &Number| match number.integer() {
        Some(integer @ 0..) if number.is_signed && number.digits.len() == 32 => integer.to_string(),
        _ => {
            let extension = constant::ZERO;
            let digits = Number { is_sized: true, is_signed: false, extension, ..number.clone() };
            digits.to_string().replace('\'', if number.is_signed { "'s" } else { "'" })
        }
    };
    let text = match value {
        constant::Value::Number(number) => of_number(number),
        constant::Value::String(text) => return Some(Value::literal(text)),
        constant::Value::Real(bits) => {
            f64::from_bits(*bits).is_finite().then(|| value.to_string())?
        }
        constant::Value::Other(_) => return None,
    };
    let negated = |digits: &str| Value::literal(digits.as_bytes()).negated();
    Some(text.strip_prefix('-').map_or_else(|| Value::literal(text.as_bytes()), negated))
}

fn is_plain(declaration: Declaration<'_>) -> bool {
    matches!(declaration.data_type(), None | Some(DataType::Wire | DataType::Tri | DataType::Logic))
        && !declaration.is_signed()
        && declaration.value().is_none()
        && declaration.delays().next().is_none()
        && !declaration.attributes().any(NamedValue::protects)
}

/// Whether it settles what a net holds with no driver or several, which an `assign` does not pass on.
fn resolves_specially(data_type: DataType) -> bool {
    use DataType::{Tri0, Tri1, Triand, Trior, Trireg, Wand, Wor};
    matches!(data_type, Tri0 | Tri1 | Triand | Trior | Trireg | Wand | Wor)
}

/// Why an instance of `child` cannot be dissolved, if that is so.
fn obstacle<'a>(
    scope: &Scope<'a>,
    instance: Instance<'a>,
    child: Module<'a>,
    slots: &[PinSlot<'a>],
) -> Option<String> {
    if let Some(slot) = slots.iter().find(|it| it.formal.port.is_none() && it.expr.is_some()) {
        return Some(format!("{} has no port {}", child.name(), slot.label()));
    }
    let (module, mut pins) = (scope.module, child.ports().filter_map(|port| port.port_name()));
    let outputs = slots.iter().filter(|slot| slot.formal.direction == Output);
    let mut driven = outputs.filter_map(|slot| slot.expr).flat_map(Expr::nets);
    let cause = if let Some(cause) = module.hidden_user_of_instance(instance.name()) {
        cause
    } else if instance.is_guarded() {
        "synthesis skips it, for a translate_off, but would see its cells"
    } else if instance.has_far_defparams() {
        "a defparam with a longer path leads through it"
    } else if scope.array(instance).is_none() && instance.range().is_some() {
        "its range is no known constant"
    } else if pins.any(|pin| module.has_untaken_pin(pin)) {
        "an `ifdef branch that is not taken may connect it"
    } else if driven.any(|net| module.has_untaken_word(net.name())) {
        // Its cells would stand outside any `ifdef, and drive that net under all macros.
        "an `ifdef branch that is not taken may drive its output"
    } else {
        return None;
    };
    Some(cause.to_owned())
}

impl<'j, 'a> Inliner<'j, 'a> {
    fn new(query: Query<'a>, scope: Scope<'a>, prefix: &'j [u8], homes: Homes<'j, 'a>) -> Self {
        Self {
            query,
            scope,
            prefix,
            homes,
            keeping_net: RefCell::default(),
            immovable: RefCell::default(),
        }
    }

    fn wires(&self, net: Net<'a>, bits: std::ops::Range<u64>) -> Option<Vec<Wire>> {
        let id = match self.homes.get(&net) {
            Some(Home::Outer(wires)) => {
                return Some(wires[bits.start as usize..bits.end as usize].to_vec());
            }
            Some(Home::Own(id)) => *id,
            None => net.id(),
        };
        let spans: Rc<[Span]> = self.scope.spans(net)?.into();
        Some(bits.map(|offset| Wire { net: id, spans: spans.clone(), offset }).collect())
    }

    /// What is to stand for a name or a select, if not its parts.
    fn rewrite(&self, expr: Expr<'a>) -> Option<Value> {
        let mut base = expr;
        while is_select(base) {
            base = base.operands().next()?;
        }
        let value = match base.kind() {
            ExprKind::Net(net) => match (self.homes.get(&net)?, is_select(expr)) {
                (Home::Own(_), true) => return None,
                (Home::Own(id), false) => Some(Value::net(*id)),
                (Home::Outer(_), _) => {
                    let wires =
                        self.scope.selected(expr).and_then(|(net, bits)| self.wires(net, bits));
                    self.keeping_net.borrow_mut().extend(wires.is_none().then_some(net));
                    return wires.map(|wires| spell(&wires));
                }
            },
            // The top keeps its own names.
            _ if self.prefix.is_empty() => return None,
            ExprKind::Name(name) if !is_select(expr) => {
                self.scope.parameters.get(name).and_then(literal)
            }
            _ => None,
        };
        if value.is_none() {
            self.immovable.borrow_mut().get_or_insert_with(|| expr.to_verilog());
        }
        value
    }

    fn value(&self, expr: Expr<'a>) -> Value {
        Value::rewritten(expr, &mut |part| self.rewrite(part))
    }

    fn outside(
        &self,
        slot: &PinSlot<'a>,
        element: u64,
    ) -> std::result::Result<Option<Outside>, String> {
        let Some(expr) = slot.expr else { return Ok(None) };
        let fits = slot.stride > 0 || self.scope.width(expr) == Some(slot.width);
        let wire = |offset| match slot.outside(&self.scope, element, offset) {
            Found::Net(NetBit { net, offset }) => self.wires(net, offset..offset + 1)?.pop(),
            _ => None,
        };
        let is_signed =
            || expr.nets().any(|net| self.scope.is_signed(Expr::of_net(self.scope.module, net)));
        let is_plain = fits && (slot.stride > 0 || !is_signed());
        if is_plain && let Some(wires) = (0..slot.width).map(wire).collect() {
            return Ok(Some(Outside::Wires(wires)));
        }
        let is_nets =
            self.scope.pieces(expr).iter().all(|(piece, ..)| matches!(piece, Piece::Net(..)));
        match slot.stride == 0 && (slot.formal.direction == Input || is_nets) {
            true => Ok(Some(Outside::Other(self.value(expr)))),
            false => Err(format!("its pin {} is not on plain nets", slot.label())),
        }
    }

    /// One for each element of an instance of `child`.
    fn add_jobs(
        &self,
        instance: Instance<'a>,
        child: Module<'a>,
        jobs: &mut Vec<Job>,
    ) -> Result<()> {
        let refuse =
            |cause: &str| Error::of_instance(instance, format!("cannot flatten it: {cause}"));
        let (array, slots) = (self.scope.array(instance), self.query.slots(&self.scope, instance));
        let given = self.scope.given(instance, child);
        if let Some(cause) = obstacle(&self.scope, instance, child, &slots) {
            return Err(refuse(&cause));
        }
        for element in (0..array.map_or(1, Span::len)).rev() {
            let mut ports = Vec::from_iter(child.ports().map(|_| None));
            for (slot, port) in slots.iter().filter_map(|slot| Some((slot, slot.formal.port?))) {
                ports[port] = self.outside(slot, element).map_err(|cause| refuse(&cause))?;
            }
            let name = element_name(instance, array.map(|span| span.index(element)));
            let (prefix, given) = ([self.prefix, &name, b"/"].concat(), given.clone());
            jobs.push(Job { module: child.id(), instance: instance.id(), prefix, given, ports });
        }
        Ok(())
    }

    fn add_statements(&self, added: &mut Additions) -> Result<()> {
        for item in self.scope.module.items() {
            let rewrite = &mut |part| self.rewrite(part);
            match item {
                Item::Assign(assign) => {
                    added.assignments.push(AssignmentSketch::rewritten(assign, rewrite))
                }
                Item::Instance(instance) => match self.query.callee(instance).editable() {
                    Some(child) => self.add_jobs(instance, child, &mut added.jobs)?,
                    None if instance.has_wildcard() => {
                        let cause = "cannot move it up: it is connected by '.*'";
                        return Err(Error::of_instance(instance, cause));
                    }
                    None => {
                        let prefix = if instance.name().is_empty() { b"" } else { self.prefix };
                        let name = [prefix, instance.name()].concat();
                        let sketch = InstanceSketch::rewritten(instance, &name, rewrite);
                        added.instances.push((instance.id(), sketch));
                        for (parameter, value) in instance.defparams() {
                            let defparam =
                                AssignmentSketch::defparam(&name, parameter, self.value(value));
                            added.assignments.push(defparam);
                        }
                    }
                },
                _ => {}
            }
        }
        Ok(())
    }
}

impl Job {
    /// Those for the instances of modules in the top itself.
    pub fn of_top<'a>(query: Query<'a>, top: Module<'a>) -> Result<Vec<Self>> {
        let (inliner, mut jobs) =
            (Inliner::new(query, Scope::new(top, &[]), b"", Homes::new()), Vec::new());
        query.children(top).try_for_each(|(it, child)| inliner.add_jobs(it, child, &mut jobs))?;
        Ok(jobs)
    }

    /// `earlier` is the number of nets that the top will have gained before these.
    pub fn additions<'a>(
        &self,
        query: Query<'a>,
        top: Module<'a>,
        earlier: usize,
    ) -> Result<Additions> {
        let (module, mut keeping_net) = (query.netlist.editable(self.module)?, HashSet::new());
        let refuse = |cause: String| refusal(module, &cause);
        let mut declarations = HashMap::<_, Vec<_>>::new();
        for item in module.all_items() {
            if let Item::Declaration(declaration) = item
                && let Some(net) = declaration.net()
            {
                declarations.entry(net).or_default().push(declaration);
            }
        }
        let declared = |net| declarations.get(&net).map_or(&[][..], Vec::as_slice);
        let (usual, mut on_ports) =
            (module.implicit_type().unwrap_or(DataType::Wire), HashSet::new());
        let keeps_net = |&net: &Net<'a>| {
            !on_ports.insert(net)
                || usual != DataType::Wire
                || !declared(net).iter().copied().all(is_plain)
        };
        keeping_net.extend(module.ports().flat_map(|port| port.nets()).filter(keeps_net));
        loop {
            let (scope, mut added) = (Scope::new(module, &self.given), Additions::default());
            let (mut homes, mut links) = (HashMap::new(), Vec::new());
            for (port, outside) in module.ports().zip(&self.ports) {
                let whole = port.whole_net().filter(|net| !keeping_net.contains(net));
                let sized = whole.and_then(|net| Some((net, bit_count(&scope.spans(net)?))));
                if let (Some((net, count)), Some(Outside::Wires(wires))) = (sized, outside)
                    && count == wires.len() as u64
                {
                    homes.insert(net, Home::Outer(wires));
                } else {
                    links.extend(port.expr().zip(outside.as_ref()).map(|pair| (port, pair)));
                }
            }
            let own: Vec<_> = module.nets().filter(|net| !homes.contains_key(net)).collect();
            let future = |(at, &net)| (net, Home::Own(top.future_net(earlier + at)));
            homes.extend(own.iter().enumerate().map(future));
            let inliner = Inliner::new(query, scope, &self.prefix, homes);
            for (at, net) in own.into_iter().enumerate() {
                let mut sketch =
                    NetSketch::rewritten(declared(net), usual, &mut |part| inliner.rewrite(part));
                added.assignments.extend(sketch.take_initialiser(top.future_net(earlier + at)));
                added.nets.push(([&self.prefix[..], net.name()].concat(), sketch));
            }
            for (port, (inner, outside)) in links {
                let (direction, name) = (port_direction(module, port), || inner.to_verilog());
                let mut types = inner.nets().flat_map(&declared).filter_map(|it| it.data_type());
                let is_on_nets = matches!(outside, Outside::Wires(_)) || direction != Input;
                if is_on_nets && types.any(resolves_specially) {
                    let cause = "would not reach the net outside it";
                    return Err(refuse(format!("the net type of its port {} {cause}", name())));
                }
                if !matches!(direction, Input | Output) {
                    let cause = "goes both ways, and cannot become the net outside it";
                    return Err(refuse(format!("its port {} {cause}", name())));
                }
                let outer = match outside {
                    Outside::Wires(wires) => spell(wires),
                    Outside::Other(value) => value.clone(),
                };
                added.assignments.push(match direction {
                    Input => AssignmentSketch::assign(inliner.value(inner), outer),
                    _ => AssignmentSketch::assign(outer, inliner.value(inner)),
                });
            }
            inliner.add_statements(&mut added)?;
            if let Some(name) = inliner.immovable.take() {
                return Err(refuse(format!("{name} is neither a net nor a known constant")));
            }
            match inliner.keeping_net.take() {
                more if more.is_empty() => return Ok(added),
                more => keeping_net.extend(more),
            }
        }
    }
}
