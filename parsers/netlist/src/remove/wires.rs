//! Decides which nets go with the removed instances.

use super::Marks;
use crate::backend::lexical::tokens;
use crate::model::segment::{Form, Node, RunKind};
use crate::{DataType, Declaration, DeclarationKind, Item, Module, NetId, Netlist, Text, TextKind};
use hashbrown::HashSet;

#[derive(Default)]
pub(super) struct Wires {
    pub gone: Vec<NetId>,
    /// Implicit nets that stay, though the pin that brought them into being may have gone.
    pub to_declare: Vec<(NetId, DataType)>,
    pub lost_a_pin: u64,
}

/// What is known of a name in a module's scope, as bits.
type Facts = u8;
const LOST_A_PIN: Facts = 1;
const STILL_USED: Facts = 2;
const DECLARED: Facts = 4;
/// It stands where a name makes no implicit net.
const READ: Facts = 8;

pub(super) fn decide(netlist: &Netlist, instances: &Marks) -> Wires {
    let mut wires = Wires::default();
    let members = hierarchical_members(netlist);
    for (module, implicit_type) in modules_with_implicit_types(netlist) {
        let facts = gather_facts(module, instances);
        let mentions = Mentions::of(module);
        for (id, &known) in (0..).zip(&facts).filter(|(_, known)| *known & LOST_A_PIN != 0) {
            let Some(net) = module.entry.scope.net(id) else { continue };
            let is_mentioned = || mentions.include(net.name()) || members.contains(&**net.name());
            if known & STILL_USED == 0 && !is_mentioned() {
                wires.gone.push(net.id());
                continue;
            }
            wires.lost_a_pin += 1;
            // Encrypted text may hold the declaration.
            let is_read =
                !mentions.has_encrypted_text && (known & READ != 0 || mentions.include(net.name()));
            if known & DECLARED == 0 && (is_read || known & STILL_USED == 0) {
                wires.to_declare.push((net.id(), implicit_type));
            }
        }
    }
    wires
}

/// Each module, with the type that `` `default_nettype `` gives to its implicit nets.
fn modules_with_implicit_types(netlist: &Netlist) -> impl Iterator<Item = (Module<'_>, DataType)> {
    let mut in_force = DataType::Wire;
    netlist.items().filter_map(move |item| {
        match item {
            Item::Module(module) => return Some((module, in_force)),
            Item::Text(text) if text.kind() == TextKind::Directive => {
                match words(text.text()).collect::<Vec<_>>()[..] {
                    [_, b"resetall"] => in_force = DataType::Wire,
                    [_, b"default_nettype", name] => {
                        in_force = DataType::from_keyword(name).unwrap_or(DataType::Wire);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        None
    })
}

fn gather_facts(module: Module<'_>, instances: &Marks) -> Vec<Facts> {
    let mut facts = vec![0; module.net_bound()];
    let mut note = |id: u32, fact: Facts| facts[id as usize] |= fact;
    module.items().for_each(|item| match item {
        Item::Instance(instance) => {
            let fact = if instances.contains(instance) { LOST_A_PIN } else { STILL_USED };
            for connection in instance.connections() {
                match connection.wide.target.net() {
                    Some(net) => note(net, fact),
                    None => connection.nets().for_each(|net| note(net.id, fact)),
                }
            }
        }
        Item::Declaration(declaration) => {
            let value = declaration.value();
            let is_bare = declaration.kind() == DeclarationKind::Net && value.is_none();
            note(declaration.name_id, if is_bare { DECLARED } else { DECLARED | STILL_USED });
            if let Some(value) = value {
                value.nets().for_each(|net| note(net.id, STILL_USED | READ));
            }
        }
        Item::Assign(assign) => {
            assign.target().nets().for_each(|net| note(net.id, STILL_USED));
            assign.value().nets().for_each(|net| note(net.id, STILL_USED | READ));
        }
        _ => {}
    });
    for value in module.header_declarations().filter_map(Declaration::value) {
        value.nets().for_each(|net| note(net.id, STILL_USED));
    }
    for port in module.ports().filter_map(|port| port.expr()) {
        port.nets().for_each(|net| note(net.id, DECLARED | STILL_USED));
    }
    facts
}

/// The names in a module's kept text.
struct Mentions<'a> {
    names: HashSet<&'a [u8]>,
    /// Encrypted text may mention any net.
    has_encrypted_text: bool,
}

impl<'a> Mentions<'a> {
    fn of(module: Module<'a>) -> Self {
        let mut mentions = Self { names: HashSet::new(), has_encrypted_text: false };
        for (context, run) in module.runs().filter(|(_, run)| run.kind == RunKind::Text) {
            let text = Text::new(context, run.entries.start);
            match text.kind() {
                TextKind::Directive => {}
                TextKind::Protected => mentions.has_encrypted_text = true,
                _ => mentions.names.extend(words(text.text()).map(unescaped)),
            }
        }
        mentions
    }

    fn include(&self, name: &[u8]) -> bool {
        self.has_encrypted_text || self.names.contains(name)
    }
}

/// The names after the dots of hierarchical references, which may reach a net from any module.
fn hierarchical_members(netlist: &Netlist) -> HashSet<&[u8]> {
    let mut members = HashSet::new();
    for segment in &netlist.segments {
        for pair in segment.nodes.windows(2) {
            if let [Node::Leaf(_, name), Node::Branch(Form::Member, _)] = *pair {
                members.insert(segment.symbols.get(name));
            }
        }
        for entry in segment.texts.iter().filter(|entry| entry.kind != TextKind::Protected) {
            let words: Vec<_> = words(&entry.text).collect();
            // After `(` or `,` a dot starts a pin.
            let references = words
                .windows(3)
                .filter(|three| three[1] == b"." && !matches!(three[0], b"(" | b","));
            members.extend(references.map(|three| unescaped(three[2])));
        }
    }
    members
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    tokens(text, 0).map(|range| &text[range])
}

fn unescaped(word: &[u8]) -> &[u8] {
    word.strip_prefix(b"\\").unwrap_or(word)
}
