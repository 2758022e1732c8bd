//! What is declared of each net of a module, and how often it is used.

use crate::model::EntryId;
use crate::model::indexes::NetFacts;
use crate::model::segment::{DeclarationHead, RunKind};
use crate::{
    Connection, DataType, Declaration, DeclarationKind, Direction, Expr, ExprKind, Item, Module,
    NamedValue, Net,
};

pub(crate) const DECLARED: u8 = 1;
/// It has stood where a name makes no implicit net.
pub(crate) const READ: u8 = 2;
pub(crate) const PORT: u8 = 4;
/// It has an initialiser or stands in one.
pub(crate) const INITIALISED: u8 = 8;
/// It has a range or dimensions.
pub(crate) const BUS: u8 = 16;
/// Its type, strength, delay or `dont_touch` makes it more than a wire.
pub(crate) const SPECIAL: u8 = 32;
/// It has a declaration besides that of a port.
pub(crate) const WIRE: u8 = 64;
/// It has a declaration that says more than `wire`, or that follows an instance or an `assign`.
const DETAILED: u8 = 128;

impl NetFacts {
    pub fn is_used(&self, net: u32) -> bool {
        self.counts[net as usize] > 0 || self.knows(net, PORT)
    }

    /// Whether any of `facts` holds.
    pub fn knows(&self, net: u32, facts: u8) -> bool {
        self.facts.get(net as usize).is_some_and(|known| known & facts != 0)
    }

    pub fn note(&mut self, net: u32, facts: u8) {
        self.grow(net as usize + 1);
        self.facts[net as usize] |= facts;
    }

    pub fn note_all(&mut self, expr: Expr<'_>, facts: u8) {
        expr.nets().for_each(|net| self.note(net.id, facts));
    }

    fn remember(&mut self, Declaration { context, index, name_id }: Declaration<'_>) {
        self.note(name_id, DETAILED);
        self.declarations.insert((name_id, context.segment.number, index));
    }

    pub fn grow(&mut self, bound: usize) {
        if bound > self.counts.len() {
            self.counts.resize(bound, 0);
            self.facts.resize(bound, 0);
        }
    }

    #[inline]
    pub fn declare(&mut self, declaration: Declaration<'_>) {
        let (detail, net) = (declaration.detail(), declaration.name_id);
        let DeclarationHead { kind, data_type, strength, range, delay, attributes, .. } =
            detail.head;
        let is_wire =
            matches!(data_type, None | Some(DataType::Wire | DataType::Tri | DataType::Logic));
        let is_kept = attributes.is_some() && declaration.attributes().any(NamedValue::protects);
        let when = |holds: bool, fact: u8| if holds { fact } else { 0 };
        let facts = when(kind != DeclarationKind::Net, PORT)
            | when(detail.value.is_some(), INITIALISED)
            | when(range.or(detail.dimensions).is_some(), BUS)
            | when(!is_wire || is_kept || strength.or(delay).is_some(), SPECIAL);
        self.note(net, DECLARED | when(kind == DeclarationKind::Net, WIRE) | facts);
        if facts != 0 || detail.head.signed || attributes.is_some() {
            self.remember(declaration);
        }
        declaration.value().into_iter().for_each(|value| self.note_all(value, READ | INITIALISED));
    }
}

impl NamedValue<'_> {
    /// Whether it is a `dont_touch` or `keep` attribute that is not switched off.
    pub fn protects(self) -> bool {
        let is_one_of = |word: &[u8], words: &[&str]| {
            words.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()))
        };
        let is_off = match self.value.map(Expr::kind) {
            Some(ExprKind::String(text)) => is_one_of(text, &["\"false\"", "\"no\"", "\"0\""]),
            Some(ExprKind::Number(text)) => {
                let mut digits = text.iter().rev().take_while(|&&byte| byte != b'\'');
                !digits.any(|digit| (b'1'..=b'9').contains(digit))
            }
            _ => false,
        };
        self.name.is_some_and(|name| is_one_of(name, &["dont_touch", "keep"])) && !is_off
    }
}

impl<'a> Module<'a> {
    pub(crate) fn net_facts(self) -> &'a NetFacts {
        self.indexes().nets.get_or_init(|| {
            let (mut nets, mut counts) = (NetFacts::default(), vec![0; self.net_bound()]);
            nets.grow(self.net_bound());
            let note = |item| match item {
                Item::Declaration(declaration) => nets.declare(declaration),
                Item::Assign(assign) => nets.note_all(assign.value(), READ),
                _ => {}
            };
            self.survey(note, |entry| counts[entry.net as usize] += 1);
            for port in self.ports().filter_map(|port| port.expr()) {
                nets.note_all(port, DECLARED | PORT);
            }
            let is_statement = |kind| matches!(kind, RunKind::Instances | RunKind::Assigns);
            let later = self.runs().skip_while(|(_, run)| !is_statement(run.kind));
            for (context, run) in later.filter(|(_, run)| run.kind == RunKind::Declarations) {
                let live = run.entries.clone().filter_map(|at| Declaration::live(context, at));
                live.for_each(|declaration| nets.remember(declaration));
            }
            Box::new(NetFacts { counts, ..nets })
        })
    }

    /// The direction of a net that is declared as a port.
    pub fn direction_of(self, net: Net<'a>) -> Option<Direction> {
        self.declarations_of(net).find_map(|declaration| match declaration.kind() {
            DeclarationKind::Port(direction) => Some(direction),
            _ => None,
        })
    }

    /// The first declaration of each net that is a port, in the order of the text.
    pub fn port_declarations(self) -> impl Iterator<Item = Declaration<'a>> {
        let first = |net| self.declarations_of(net).find(|it| it.kind().is_port());
        let mut all: Vec<_> = self.ports().flat_map(Connection::nets).filter_map(first).collect();
        // What edits declare stands first in the body, or last in the header.
        all.sort_by_key(|it| (it.context.segment.source.is_some() != self.is_ansi(), it.id()));
        all.dedup_by_key(|it| it.id());
        all.into_iter()
    }

    /// The declarations of `net` that say more than `wire`: a direction, a range, a type and so on.
    /// Those that follow an instance or an `assign` of the module come too.
    pub fn declarations_of(self, net: Net<'a>) -> impl Iterator<Item = Declaration<'a>> {
        let (module, facts) = (self.id(), self.net_facts());
        let all = match facts.knows(net.id, DETAILED) {
            true => facts.declarations.range((net.id, 0, 0)..(net.id + 1, 0, 0)),
            false => Default::default(),
        };
        all.filter_map(move |&(_, segment, index)| {
            self.netlist.declaration(EntryId { module, segment, index })
        })
    }

    /// Whether it is an ordinary wire or port without a range, and so has one bit.
    #[inline]
    pub fn is_scalar_wire(self, net: Net<'a>) -> bool {
        !self.net_facts().knows(net.id, BUS | SPECIAL)
    }
}
