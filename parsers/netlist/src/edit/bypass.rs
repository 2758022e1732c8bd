//! Takes a buffer out, and joins the nets on its two sides.

use super::instances::listed_pin;
use super::sketch::Sketch;
use super::uses::{BUS, INITIALISED, PORT, SPECIAL, User};
use super::value::{Part, Value};
use super::{Edit, EditError, Editor, PinKey, Removed, Wires};
use crate::model::link::Target;
use crate::{InstanceId, Module, ModuleId, Netlist};

impl Editor<'_> {
    /// Removes an instance, and joins what its `output` drove to what its `input` took.
    ///
    /// The output's net gives way to the input's or, if it must keep its name, the other way round.
    /// Where neither can, as between two ports, an `assign` joins them.
    pub fn bypass(&mut self, id: InstanceId, input: PinKey<'_>, output: PinKey<'_>) -> Edit {
        let [from, to] = self.sides(id, input, output)?;
        let loosened = self.netlist.take_out(&[id], Wires::Keep).loosened_nets;
        if let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) {
            let module = self.module(id.module)?;
            match (yielding_net(module, &to, &from), yielding_net(module, &from, &to)) {
                (Some(net), _) => self.netlist.substitute(id.module, net, &from),
                (None, Some(net)) => self.netlist.substitute(id.module, net, &to),
                (None, None) => self.netlist.assign(id.module, &to, &from),
            }
        }
        let nets = loosened.into_iter().map(|net| net.index).collect();
        self.netlist.release(id.module, nets, Wires::Remove, &mut Removed::default());
        Ok(())
    }

    /// Refuses what [`Self::bypass`] would, and changes nothing.
    pub fn check_bypass(&self, id: InstanceId, input: PinKey<'_>, output: PinKey<'_>) -> Edit {
        self.sides(id, input, output).map(drop)
    }

    fn sides(
        &self,
        id: InstanceId,
        input: PinKey<'_>,
        output: PinKey<'_>,
    ) -> Edit<[Option<Value>; 2]> {
        let (instance, module) = (self.instance(id)?, self.module(id.module)?);
        let refuse =
            |cause: &str| EditError::of_instance(instance, format!("cannot bypass it: {cause}"));
        self.check_removable(id)?;
        let positions = [listed_pin(instance, input)?, listed_pin(instance, output)?];
        if positions[0] == positions[1] {
            return Err(refuse("its input and its output are one pin"));
        }
        if instance.range().is_some() {
            return Err(refuse("it is an array"));
        }
        let [from, to] = positions
            .map(|at| Value::of_target(instance.context, instance.connection(at).wide.target));
        if to.as_ref().is_some_and(|to| !super::nets::is_assignable(module, to)) {
            return Err(refuse("its output is on no net"));
        }
        Ok([from, to])
    }
}

/// The net that `side` is, if `other` can stand wherever it does.
fn yielding_net(module: Module<'_>, side: &Value, other: &Value) -> Option<u32> {
    let (uses, scope) = (module.uses(), &module.entry.scope);
    let [Part::Scoped(net)] = side.0[..] else { return None };
    let is_one_bit = match other.as_net_or_bit()? {
        Target::Net(other) => scope.net(other).is_some() && !uses.knows(other, BUS | SPECIAL),
        Target::Bit(other, _) => scope.net(other).is_some() && !uses.knows(other, SPECIAL),
        _ => false,
    };
    let is_plain = !uses.knows(net, PORT | INITIALISED | BUS | SPECIAL)
        && module.hidden_user_of_net(scope.net(net)?.name()).is_none();
    (is_one_bit && is_plain).then_some(net)
}

impl Netlist {
    fn substitute(&mut self, module: ModuleId, net: u32, other: &Value) {
        let users = self.module(module).map(|module| module.users().on(net));
        for user in users.unwrap_or_default() {
            match user {
                User::Instance(id) => {
                    let Some(mut sketch) = self.instance(id).map(Sketch::of) else { continue };
                    let values = sketch.pins.iter_mut().filter_map(|pin| pin.value.as_mut());
                    let values = values.filter(|value| value.nets().any(|named| named == net));
                    if values.map(|value| value.substitute(net, other)).count() > 0 {
                        sketch.replace(self, id);
                    }
                }
                User::Assign(segment, index) => {
                    let Some(assign) = self.assignment(module, segment, index) else { continue };
                    let mut sides = [assign.entry.target, assign.entry.value]
                        .map(|tree| Value::of_tree(assign.context, tree));
                    sides.iter_mut().for_each(|side| side.substitute(net, other));
                    self.count_user(module, user, -1);
                    self.change_assignment(segment, index, |entry, segment| {
                        [entry.target, entry.value] = sides.map(|side| side.store(segment));
                    });
                    self.count_user(module, user, 1);
                }
            }
        }
    }
}
