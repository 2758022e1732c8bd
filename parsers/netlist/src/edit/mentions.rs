//! The names that edits cannot follow: those in kept text, in hierarchical names and behind `.*`.

use crate::backend::lexical::tokens;
use crate::model::bits::Bits;
use crate::model::segment::{Form, Node, RunKind, Segment};
use crate::{Instance, Module, Netlist, Text, TextKind};
use hashbrown::HashSet;

type NameSet = HashSet<Box<[u8]>>;

/// What one module may name.
#[derive(Default)]
pub(super) struct Mentions {
    kept_words: NameSet,
    /// Encrypted text may name or declare anything.
    pub has_encrypted_text: bool,
    /// The ports of the modules that are connected by `.*`.
    implied_nets: NameSet,
    implies_unknown_nets: bool,
}

impl Mentions {
    pub fn of(module: Module<'_>) -> Self {
        let mut mentions = Self::default();
        for (context, run) in module.runs().filter(|(_, run)| run.kind == RunKind::Text) {
            let text = Text::new(context, run.entries.start);
            match text.kind() {
                TextKind::Directive => {}
                TextKind::Protected => mentions.has_encrypted_text = true,
                _ => mentions.kept_words.extend(words(text.text()).map(unescaped)),
            }
        }
        if module.netlist.references().has_wildcards {
            let cells = module.instances().filter(has_wildcard).map(Instance::cell);
            for cell in cells.collect::<HashSet<_>>() {
                let Some(child) = module.netlist.find_module(cell) else {
                    mentions.implies_unknown_nets = true;
                    continue;
                };
                let ports = child.ports().filter_map(super::ports::name_of);
                mentions.implied_nets.extend(ports.map(Box::from));
            }
        }
        mentions
    }

    pub fn in_kept_text(&self, name: &[u8]) -> bool {
        self.kept_words.contains(name)
    }
}

impl Module<'_> {
    /// What may name this net, apart from the ports, instances and assignments of the module.
    pub(super) fn hidden_user_of_net(self, name: &[u8]) -> Option<&'static str> {
        let mentions = self.mentions();
        Some(match name {
            _ if mentions.in_kept_text(name) => "kept text mentions it",
            _ if mentions.has_encrypted_text => "encrypted text may mention it",
            _ if mentions.implies_unknown_nets || mentions.implied_nets.contains(name) => {
                "a '.*' may connect it"
            }
            _ if self.netlist.references().members.contains(name) => {
                "a hierarchical name may mention it"
            }
            _ => return None,
        })
    }

    /// What may name this instance, apart from `defparam`s and encrypted text.
    pub(super) fn hidden_user_of_instance(self, name: &[u8]) -> Option<&'static str> {
        Some(match name {
            _ if self.mentions().in_kept_text(name) => "kept text mentions it",
            _ if self.netlist.references().steps.contains(name) => {
                "a hierarchical name may lead through it"
            }
            _ => return None,
        })
    }
}

/// The parts of hierarchical names, which may reach into any module.
#[derive(Default)]
pub(super) struct References {
    /// The names after dots.
    members: NameSet,
    /// The names on both sides of dots, outside `defparam`s.
    steps: NameSet,
    pub has_wildcards: bool,
}

impl Netlist {
    /// The parts of all hierarchical names, but for the targets of `defparam`s outside kept text.
    #[doc(hidden)]
    pub fn hierarchical_names(&self) -> impl Iterator<Item = &[u8]> {
        self.references().steps.iter().map(|name| &**name)
    }
}

impl References {
    pub fn of(netlist: &Netlist) -> Self {
        let has_wildcards = netlist.shapes.names().any(|name| name.is_some_and(<[u8]>::is_empty));
        let mut references = Self { has_wildcards, ..Self::default() };
        for segment in &netlist.segments {
            references.add_expressions(segment);
            for entry in segment.texts.iter().filter(|entry| entry.kind != TextKind::Protected) {
                let words: Vec<_> = words(&entry.text).collect();
                // After `(` or `,` a dot starts a pin.
                let is_reference =
                    |three: &&[&[u8]]| three[1] == b"." && !matches!(three[0], b"(" | b",");
                for three in words.windows(3).filter(is_reference) {
                    references.members.insert(unescaped(three[2]));
                    references.steps.extend([three[0], three[2]].map(unescaped));
                }
            }
        }
        references
    }

    fn add_expressions(&mut self, segment: &Segment) {
        let mut in_defparams = Bits::default();
        for run in segment.runs.iter().filter(|run| run.kind == RunKind::Defparams) {
            for index in run.entries.clone() {
                let target = segment.assignments[index as usize].target;
                let nodes = target.start(&segment.nodes)..=target.index();
                nodes.for_each(|node| in_defparams.insert(node as u32));
            }
        }
        for (at, pair) in (0..).zip(segment.nodes.windows(2)) {
            if let [Node::Leaf(_, member), Node::Branch(Form::Member, start)] = *pair
                && let Node::Leaf(_, first) = segment.nodes[start as usize]
            {
                let [first, member] = [first, member].map(|name| segment.symbols.get(name));
                self.members.get_or_insert_with(member, |name| name.into());
                if !in_defparams.contains(at) {
                    self.steps.extend([first, member].map(Box::from));
                }
            }
        }
    }
}

pub(super) fn has_wildcard(instance: &Instance<'_>) -> bool {
    instance.shape().pins().any(|pin| pin.is_some_and(|pin| pin.is_empty()))
}

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    tokens(text, 0).map(|range| &text[range])
}

fn unescaped(word: &[u8]) -> Box<[u8]> {
    word.strip_prefix(b"\\").unwrap_or(word).into()
}
