//! What the things of a flattened design are called: in messages, and as keys for pairing.

use super::flat::{Action, Flat, NONE, Node, NodeOrigin, Statement};
use crate::bits::{FIRST_NET_BIT, Wiring, constant_name};
use crate::error::Place;
use crate::fingerprint;
use crate::link::element_name;
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::{Instance, Item};
use std::borrow::Cow;

/// How paths are compared. Neither way tells `/` in a name from a step down the hierarchy.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Exact,
    /// By letters and digits alone, since tools write `a/r[0]` as `a.r[0]` or `a_r_0_`.
    Loose,
}

/// The most names that a message lists in one place.
const LISTED: usize = 12;

/// `a, b and 3 more`
pub fn list(names: impl ExactSizeIterator<Item = BString>) -> String {
    let more = names.len().saturating_sub(LISTED);
    let names: Vec<String> = names.take(LISTED).map(|name| name.to_string()).collect();
    names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

impl<'a> Flat<'_, 'a> {
    pub fn instance(&self, origin: u32) -> Option<Instance<'a>> {
        match self.origin(origin).statement {
            Statement::Instance(id) => self.circuit.netlist.instance(id),
            _ => None,
        }
    }

    pub fn cell(&self, origin: u32) -> Option<&'a BStr> {
        self.instance(origin).map(Instance::cell)
    }

    fn wiring(&self, scope: u32) -> &Wiring<'a> {
        let wiring = &self.wirings[self.scopes[scope as usize].unit];
        wiring.as_ref().expect("a scope is entered with its wiring")
    }

    /// Its name in its module. What has none goes by a net.
    fn name(&self, origin: u32) -> Cow<'_, BStr> {
        let NodeOrigin { scope, detail, statement } = self.origin(origin);
        let unit = self.scopes[scope as usize].unit;
        match (statement, self.instance(origin).filter(|it| !it.name().is_empty())) {
            (_, Some(instance)) if detail == NONE => instance.name().into(),
            (_, Some(instance)) => {
                let span = self.circuit.units[unit].array(instance);
                element_name(instance, span.map(|span| span.index(detail.into())))
            }
            (Statement::Port(port), _) => {
                match self.circuit.interface(unit).pins()[port as usize].name() {
                    name if name.is_empty() => Cow::Owned(format!("<port {port}>").into()),
                    name => name.into(),
                }
            }
            _ if detail == NONE => BStr::new("<kept text>").into(),
            _ => Cow::Owned(self.wiring(scope).layout.name(detail)),
        }
    }

    /// A hash of its path.
    pub fn key(&self, origin: u32, spelling: Spelling) -> u64 {
        let scope = &self.scopes[self.origin(origin).scope as usize];
        let (start, name) = (scope.keys[spelling as usize], self.name(origin));
        let extend = |key, word: &[u8]| fingerprint((key, word));
        match spelling {
            Spelling::Exact => name.split_str("/").fold(start, extend),
            Spelling::Loose => {
                let words = name.split(|byte| !byte.is_ascii_alphanumeric());
                words.filter(|word| !word.is_empty()).fold(start, extend)
            }
        }
    }

    /// The instances above `scope` and itself, from the lowest.
    fn ancestors(&self, scope: u32) -> impl Iterator<Item = u32> {
        let instance_of =
            |scope: u32| Some(self.scopes[scope as usize].origin).filter(|&it| it != NONE);
        std::iter::successors(instance_of(scope), move |&origin| {
            instance_of(self.origin(origin).scope)
        })
    }

    fn in_scope(&self, scope: u32, name: Cow<'_, BStr>) -> BString {
        let mut names = vec![name];
        names.extend(self.ancestors(scope).map(|origin| self.name(origin)));
        bstr::join("/", names.iter().rev().map(|name| name.as_bytes())).into()
    }

    pub fn path(&self, origin: u32) -> BString {
        self.in_scope(self.origin(origin).scope, self.name(origin))
    }

    /// A bit of a port has its whole name in `pin`.
    pub fn pin_path(&self, origin: u32, pin: &[u8]) -> BString {
        match self.origin(origin).statement {
            _ if pin.is_empty() => self.path(origin),
            Statement::Port(_) => pin.into(),
            _ => [&self.path(origin)[..], b"/", pin].concat().into(),
        }
    }

    /// The name of the top module that it stands below.
    pub fn top(&self, origin: u32) -> &'a BStr {
        let highest = self.ancestors(self.origin(origin).scope).last().unwrap_or(origin);
        let scope = &self.scopes[self.origin(highest).scope as usize];
        self.circuit.units[scope.unit].module.name()
    }

    pub fn place(&self, origin: u32) -> Place {
        let NodeOrigin { scope, statement, .. } = self.origin(origin);
        let module = self.circuit.units[self.scopes[scope as usize].unit].module;
        let item = match statement {
            Statement::Item(item) => Some(self.items[item as usize]),
            _ => self.instance(origin).map(Item::Instance),
        };
        Place::of_item(item.unwrap_or(Item::Module(module)), module)
    }

    /// What drives `node`, in words.
    pub fn describe(&self, node: Node) -> BString {
        let (driver, op) = (self.drivers[node as usize], self.op(node));
        match op.action {
            _ if node == 0 => "nothing".into(),
            _ if node < FIRST_NET_BIT => constant_name(node).into(),
            Action::Floating if driver.origin == NONE => "nothing".into(),
            Action::Floating => {
                let name = self.wiring(driver.origin).layout.name(driver.first);
                format!("the undriven net {}", self.in_scope(driver.origin, Cow::Owned(name)))
                    .into()
            }
            Action::Resolve => {
                let drivers = self.inputs_of(node).iter().map(|&driver| self.describe(driver));
                format!("the net of {}", list(drivers)).into()
            }
            _ => self.pin_path(driver.origin, &op.output),
        }
    }
}
