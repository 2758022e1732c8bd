//! Takes a buffer out, and joins the nets on its two sides.

use super::assigns::is_assignable;
use super::editor::Editor;
use super::error::{Edit, EditError};
use super::key::PinKey;
use super::removal::{Removed, Wires};
use super::sketch::AssignmentSketch;
use super::value::{Value, ValueNode};
use crate::index::{BUS, Change, INITIALISED, PORT, READ, SPECIAL, User, for_each_use};
use crate::model::link::Target;
use crate::model::segment::{Form, Leaf, Node, Tree};
use crate::model::user_table::UserEntry;
use crate::{Declaration, Expr, InstanceId, Module, ModuleId, Netlist};

/// A buffer, with what a caller that knows its cell has found out.
#[derive(Clone, Copy)]
pub struct Buffer<'p> {
    /// Its input and its output.
    pub pins: [PinKey<'p>; 2],
    /// How many copies of the input make up the output, if that was measured.
    pub copies: Option<u64>,
    /// Whether the output's net has another driver, which an `assign` must keep from the input's net.
    pub is_shared: bool,
}

impl Editor<'_> {
    /// Removes an instance, and joins what its `output` drove to what its `input` took.
    ///
    /// The output's net gives way to the input's or, if it must keep its name, the other way round.
    /// Where neither can, as between two ports, an `assign` joins them. No net gives way to one that is
    /// declared only after a statement that names it.
    pub fn bypass(&mut self, id: InstanceId, input: PinKey<'_>, output: PinKey<'_>) -> Edit {
        self.bypass_buffer(id, Buffer { pins: [input, output], copies: None, is_shared: false })
    }

    #[doc(hidden)]
    pub fn bypass_buffer(&mut self, id: InstanceId, buffer: Buffer<'_>) -> Edit {
        let [from, to] = self.sides(id, buffer)?;
        let loosened = self.netlist.remove_instances(&[id], Wires::Keep)?.loosened_nets;
        if let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) {
            let module = self.module(id.module)?;
            let forwards = yielding_net(module, &to, &from).map(|net| (net, &from));
            let backwards = || yielding_net(module, &from, &to).map(|net| (net, &to));
            match forwards.or_else(backwards).filter(|_| !buffer.is_shared) {
                Some((net, other)) => self.netlist.substitute(id.module, net, other),
                None => AssignmentSketch::assign(to, from).append_to(self.netlist, id.module),
            }
        }
        let nets = loosened.into_iter().map(|net| net.index).collect();
        self.netlist.release(id.module, nets, Wires::Remove, &mut Removed::default());
        Ok(())
    }

    /// Refuses what [`Self::bypass_buffer`] would, and changes nothing.
    #[doc(hidden)]
    pub fn check_bypass(&self, id: InstanceId, buffer: Buffer<'_>) -> Edit {
        self.sides(id, buffer).map(drop)
    }

    fn sides(&self, id: InstanceId, buffer: Buffer<'_>) -> Edit<[Option<Value>; 2]> {
        let Buffer { pins: [input, output], copies, .. } = buffer;
        let (instance, module) = (self.instance(id)?, self.module(id.module)?);
        let refuse =
            |cause: &str| EditError::of_instance(instance, format!("cannot bypass it: {cause}"));
        self.check_removable(id)?;
        let positions = [instance.listed_pin(input)?, instance.listed_pin(output)?];
        if positions[0] == positions[1] {
            return Err(refuse("its input and its output are one pin"));
        }
        let [from, to] = positions
            .map(|at| Value::of_target(instance.context, instance.connection(at).wide.target));
        if to.as_ref().is_some_and(|to| !is_assignable(module, to)) {
            return Err(refuse("its output is on no net"));
        }
        if instance.is_guarded() {
            return Err(refuse(
                "synthesis skips it, for a translate_off, but would see its nets joined",
            ));
        }
        // The `assign` that keeps such a net would stand outside the buffer's own branch.
        let mut outputs = instance.connection(positions[1]).nets();
        if module.may_be_conditional(instance.name())
            && outputs.any(|net| module.has_untaken_word(net.name()))
        {
            return Err(refuse("it stands in an `ifdef branch, and another may drive its output"));
        }
        let is_unclear = |(from, to)| twin_bus(module, to, from).is_none();
        if copies.is_none()
            && instance.range().is_some()
            && from.as_ref().zip(to.as_ref()).is_some_and(is_unclear)
        {
            return Err(refuse("it is an array, and its two sides are not buses of one range"));
        }
        Ok([from.map(|from| from.repeated(copies.unwrap_or(1))), to])
    }
}

/// The bus that `side` is, if `other` is a bus with the same range and sign.
fn twin_bus(module: Module<'_>, side: &Value, other: &Value) -> Option<[u32; 2]> {
    let (&[ValueNode::Scoped(net)], &[ValueNode::Scoped(other)]) = (&side.0[..], &other.0[..])
    else {
        return None;
    };
    let form = |net| {
        let net = module.entry.scope.net(net)?;
        let all = || module.declarations_of(net);
        let range = all().find_map(Declaration::range)?;
        let is_array = all().any(|it| it.dimensions().next().is_some());
        (!is_array).then(|| {
            ([range.left, range.right].map(Expr::to_verilog), all().any(Declaration::is_signed))
        })
    };
    (form(net)? == form(other)?).then_some([net, other])
}

/// The net that `side` is, if `other` can stand wherever it does.
fn yielding_net(module: Module<'_>, side: &Value, other: &Value) -> Option<u32> {
    let (facts, scope) = (module.net_facts(), &module.entry.scope);
    let [ValueNode::Scoped(net)] = side.0[..] else { return None };
    let is_signed = |net| module.declarations_of(net).any(Declaration::is_signed);
    let is_array = |net| module.declarations_of(net).any(|it| it.dimensions().next().is_some());
    let is_scalar = |net| !facts.knows(net, BUS) && !scope.net(net).is_some_and(is_signed);
    let (source, fits) = match other.0[..] {
        [ValueNode::Scoped(source)] => {
            (source, is_scalar(net) && is_scalar(source) || twin_bus(module, side, other).is_some())
        }
        [
            ValueNode::Scoped(bus),
            ValueNode::Word(Leaf::Number, _),
            ValueNode::Branch(Form::Index, _),
        ] => (bus, is_scalar(net) && !is_array(scope.net(bus)?)),
        _ => return None,
    };
    let is_plain = !facts.knows(net, PORT | INITIALISED | SPECIAL)
        && module.hidden_user_of_net(scope.net(net)?.name()).is_none();
    // A variable cannot take the place of a net that something drives.
    let source = scope.net(source).filter(|_| !facts.knows(source, SPECIAL))?;
    let is_early = |entry: UserEntry| module.declares_after(source, User::of(module.id(), &entry));
    let is_in_order =
        || module.declarations_of(source).next().is_none() || !module.entries_of(net).any(is_early);
    (fits && is_plain && is_in_order()).then_some(net)
}

impl Netlist {
    /// Puts `other` wherever `net` stands. That costs the same in a wide instance or concatenation.
    fn substitute(&mut self, module: ModuleId, net: u32, other: &Value) {
        let entries = |netlist: &Self| Vec::from_iter(netlist.any_module(module).entries_of(net));
        for entry in entries(self) {
            match User::of(module, &entry) {
                User::Instance(id) => self.move_aside(id),
                User::Assign(id) => {
                    let read = self.assignment(id).filter(|it| it.context.segment.source.is_some());
                    read.map(AssignmentSketch::of).into_iter().for_each(|it| it.replace(self, id));
                }
                User::Port(..) | User::Initialiser(_) => unreachable!("such a net does not yield"),
            }
        }
        for entry in entries(self) {
            match User::of(module, &entry) {
                User::Instance(id) if entry.node == 0 => {
                    let Some(instance) = self.instance(id) else { continue };
                    let value = match entry.select.checked_sub(1).map(i64::from) {
                        Some(bit) if other.0.len() == 1 => other.clone().select(bit, bit),
                        _ => other.clone(),
                    };
                    self.set_pin(id, instance.shape().position(entry.serial), Some(value));
                }
                _ => self.replace_leaf(module, entry, other),
            }
        }
    }

    fn replace_leaf(&mut self, module: ModuleId, entry: UserEntry, other: &Value) {
        let side = self.side_segment(module);
        let tree = other.store(side);
        // Where an earlier edit put a select of the net, that select stays.
        let at = match side.nodes[entry.node as usize] {
            Node::Leaf(Leaf::Moved, root) => Tree::at(root as usize).start(&side.nodes),
            _ => entry.node as usize,
        };
        side.nodes[at] = match side.nodes[tree.index()] {
            leaf @ Node::Leaf(..) => leaf,
            Node::Branch(..) => Node::Leaf(Leaf::Moved, tree.index() as u32),
        };
        let number = side.number;
        self.update(module, |netlist, indexes| {
            indexes.count_use(entry, Change::Goes);
            let context = netlist.any_module(module).context(number);
            for_each_use(context, Target::Expression(tree), entry, &mut |new| {
                // A select that stood on the old net now stands on the new one.
                let select = if other.0.len() == 1 { entry.select } else { new.select };
                indexes.count_use(UserEntry { select, ..new }, Change::Comes);
                indexes.nets.get_mut().into_iter().for_each(|nets| nets.note(new.net, READ));
            });
        });
    }
}
