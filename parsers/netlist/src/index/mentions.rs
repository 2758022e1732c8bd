//! The names that edits cannot follow: those in kept text, in hierarchical names and behind `.*`.

use crate::backend::lexical::tokens;
use crate::model::indexes::{Mentions, References};
use crate::model::segment::{Form, Node, RunKind, Segment};
use crate::{Connection, Expr, Instance, Item, Module, ModuleId, Netlist, Text, TextKind};
use hashbrown::HashSet;

pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    tokens(text, 0).map(|range| &text[range])
}

pub(super) fn unescaped(word: &[u8]) -> &[u8] {
    word.strip_prefix(b"\\").unwrap_or(word)
}

/// The word before each dot of a hierarchical name, without its selects, and the word after it.
pub(super) fn dotted<'w>(words: &[&'w [u8]]) -> impl Iterator<Item = [&'w [u8]; 2]> {
    let (mut before, mut bases) = (&b"("[..], Vec::new());
    words.windows(2).filter_map(move |pair| {
        match pair[0] {
            b"[" => bases.push(before),
            b"]" => before = bases.pop().unwrap_or(before),
            // After `(` or `,` a dot starts a pin.
            b"." if !matches!(before, b"(" | b",") => {
                return Some([before, pair[1]].map(unescaped));
            }
            word => before = word,
        }
        None
    })
}

/// The expressions of an item that hold a hierarchical name, but for the path of a `defparam`.
pub(super) fn hierarchical(item: Item<'_>) -> Vec<Expr<'_>> {
    let mut exprs = match item {
        Item::Instance(it) => {
            let values = it.parameters().filter_map(|parameter| parameter.value);
            it.connections().filter_map(Connection::expr).chain(values).collect()
        }
        Item::Assign(it) => vec![it.target(), it.value()],
        Item::Defparam(it) => vec![it.value()],
        Item::Declaration(it) => Vec::from_iter(it.value()),
        _ => Vec::new(),
    };
    exprs.retain(|expr| expr.is_hierarchical());
    exprs
}

impl References {
    fn of(netlist: &Netlist) -> Self {
        let has_wildcards = netlist.shapes.names().any(|name| name.is_some_and(<[u8]>::is_empty));
        let mut all = Self { has_wildcards, ..Self::default() };
        let is_member = |node: &Node| matches!(node, Node::Branch(Form::Member, _));
        let may_refer = |it: &Segment| !it.texts.is_empty() || it.nodes.iter().any(is_member);
        let may_refer: Vec<bool> = netlist.segments.iter().map(may_refer).collect();
        for item in netlist.items() {
            match item {
                Item::Text(text) if text.kind() == TextKind::Primitive => {
                    let has_state = words(text.text()).any(|word| word == b"reg");
                    let name = words(text.text()).nth(1).map(unescaped);
                    all.primitives.extend(name.map(|name| (name.to_vec(), has_state)))
                }
                Item::Module(module @ Module { entry, .. }) => {
                    let segments = entry.header.segment..=entry.end.segment;
                    if segments.chain(entry.side).any(|number| may_refer[number as usize]) {
                        module.items().for_each(|item| all.add(module.original(), item));
                    }
                }
                _ => {}
            }
        }
        all
    }

    fn add(&mut self, module: ModuleId, item: Item<'_>) {
        let mut add_names = |text: &[u8]| {
            for pair in dotted(&words(text).collect::<Vec<_>>()) {
                self.members.insert(pair[1].into());
                self.steps.extend(pair.map(Box::from));
                self.holders.insert(module);
            }
        };
        hierarchical(item).into_iter().for_each(|expr| add_names(&expr.to_verilog()));
        let Item::Text(text) = item else { return };
        if !matches!(text.kind(), TextKind::Protected | TextKind::Directive) {
            add_names(text.text());
        }
        for word in words(text.text()).filter(|_| text.kind() == TextKind::Generate) {
            self.generated.entry_ref(unescaped(word)).or_default().push(module);
        }
    }
}

impl Netlist {
    pub(crate) fn references(&self) -> &References {
        self.indexes.references.get_or_init(|| References::of(self))
    }

    /// Whether this is the name of a user-defined primitive.
    pub fn is_primitive(&self, cell: &[u8]) -> bool {
        self.references().primitives.contains_key(cell)
    }

    /// Whether this is the name of a user-defined primitive that holds a state.
    pub fn is_sequential_primitive(&self, cell: &[u8]) -> bool {
        self.references().primitives.get(cell) == Some(&true)
    }

    /// Whether a hierarchical name outside a `defparam` has this as one of its parts.
    pub fn is_step(&self, name: &[u8]) -> bool {
        self.references().steps.contains(name) || self.has_untaken_step(name)
    }

    /// The parts of all hierarchical names, but for the targets of `defparam`s outside kept text.
    #[doc(hidden)]
    pub fn hierarchical_names(&self) -> impl Iterator<Item = &[u8]> {
        self.references().steps.iter().map(|name| &**name)
    }
}

impl Mentions {
    fn of(module: Module<'_>) -> Self {
        let mut all = Self::default();
        let runs = module.runs().filter(|(_, run)| run.kind == RunKind::Text);
        for text in runs.map(|(context, run)| Text::new(context, run.entries.start)) {
            all.reaches_all |= text.kind() == TextKind::Protected;
            if !matches!(text.kind(), TextKind::Directive | TextKind::Protected) {
                let mut previous = &b""[..];
                for word in words(text.text()) {
                    all.reaches_all |=
                        std::mem::replace(&mut previous, word) == b"." && word == b"*";
                    *all.kept_words.entry_ref(unescaped(word)).or_default() |=
                        text.kind() != TextKind::Specify;
                }
            }
        }
        if module.netlist.references().has_wildcards {
            let mut cells = HashSet::new();
            for instance in module.instances().filter(|it| it.has_wildcard()) {
                all.wildcards.push(instance.id());
                match module.netlist.find_module(instance.cell()) {
                    Some(child) if cells.insert(child.id()) => {
                        let ports = child.ports().filter_map(|port| port.port_name());
                        all.implied_nets.extend(ports.map(|name| Box::from(&**name)));
                    }
                    Some(_) => {}
                    None => all.implies_unknown_nets = true,
                }
            }
        }
        all
    }
}

impl<'a> Module<'a> {
    pub(crate) fn mentions(self) -> &'a Mentions {
        self.indexes().mentions.get_or_init(|| Mentions::of(self).into())
    }

    /// Whether kept text other than timing may read or drive the net of this name.
    pub fn text_reaches(self, net: &[u8]) -> bool {
        self.mentions().reaches_all || self.mentions().kept_words.get(net) == Some(&true)
    }

    /// Its instances that connect by `.*`.
    pub fn wildcard_instances(self) -> impl Iterator<Item = Instance<'a>> {
        self.mentions().wildcards.iter().filter_map(move |&id| self.netlist.instance(id))
    }

    /// The other modules whose `generate` regions may hold an instance of this one.
    pub(super) fn generators(self) -> impl Iterator<Item = Module<'a>> {
        let holders = self.netlist.references().generated.get(&**self.name()).into_iter().flatten();
        let modules = holders.flat_map(move |&id| self.netlist.with_copies(id));
        modules.filter(move |holder| holder.id() != self.id())
    }

    /// Those, and the ones that may in an `ifdef` branch that was not taken. `None` stands for a
    /// module that lies in such a branch as a whole.
    pub fn hidden_holders(self) -> impl Iterator<Item = Option<Module<'a>>> {
        let untaken =
            self.untaken_holders().filter(move |it| it.map(Module::id) != Some(self.id()));
        self.generators().map(Some).chain(untaken)
    }

    /// Why a new net or instance cannot have this name, if text that edits cannot follow has it.
    pub(crate) fn hidden_word(self, name: &[u8]) -> Option<&'static str> {
        if self.mentions().kept_words.contains_key(name) {
            return Some("kept text mentions it");
        }
        self.has_untaken_word(name).then_some("an `ifdef branch that is not taken mentions it")
    }

    /// What may name this net, apart from the ports, instances and assignments of the module.
    pub fn hidden_user_of_net(self, name: &[u8]) -> Option<&'static str> {
        let (mentions, netlist) = (self.mentions(), self.netlist);
        if let Some(cause) = self.hidden_word(name) {
            Some(cause)
        } else if mentions.reaches_all {
            Some("kept or encrypted text may mention it")
        } else if mentions.implies_unknown_nets || mentions.implied_nets.contains(name) {
            Some("a '.*' may connect it")
        } else {
            let is_member = netlist.references().members.contains(name);
            (is_member || netlist.has_untaken_step(name))
                .then_some("a hierarchical name may mention it")
        }
    }

    /// What may name this instance, apart from `defparam`s and encrypted text.
    pub fn hidden_user_of_instance(self, name: &[u8]) -> Option<&'static str> {
        if self.mentions().kept_words.contains_key(name) {
            return Some("kept text mentions it");
        }
        self.netlist.is_step(name).then_some("a hierarchical name may lead through it")
    }

    /// What may hold an instance of this module that edits cannot reach.
    pub(crate) fn hidden_instance(self) -> Option<&'static str> {
        let cause = "kept text, or an `ifdef branch that is not taken, may hold an instance of it";
        self.hidden_holders().next().map(|_| cause)
    }
}
