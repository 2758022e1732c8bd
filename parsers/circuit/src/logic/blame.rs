//! Walks back from the points that read unequal values to the first cells at which the designs part.
//! The verdict is settled before this, so names may guide the walk without making it unsound.

use super::evaluate::Evaluation;
use super::flat::{Action, Flat, NONE, Node, PinNames};
use super::names::{Spelling, list};
use super::values::{Value, Values};
use super::{NEW, OLD};
use crate::diff::{Difference, DifferenceKind};
use bstr::{BStr, BString, ByteSlice};
use hashbrown::{HashMap, HashSet};

/// The most buffers before a pin that are looked at for a message.
const CHAIN: usize = 64;

/// A pin of a pair of parts that reads unequal values.
pub struct Mismatch {
    pub origins: [u32; 2],
    pub pin: u32,
    pub nodes: [Node; 2],
    pub values: [Value; 2],
}

/// A pin that reads unequal values.
#[derive(Clone, Copy)]
struct UnequalPin<'b> {
    origins: [u32; 2],
    pin: &'b BStr,
    nodes: [Node; 2],
}

struct Blame<'b, 'a> {
    flats: &'b [Flat<'b, 'a>; 2],
    values: [&'b [Value]; 2],
    graph: &'b Values,
    /// Origins that are reported as added or removed.
    lone: &'b [HashSet<u32>; 2],
    /// By vertex: whether a node of the old design has it.
    is_old: Vec<bool>,
    /// A node of the old design for the key of each origin.
    namesakes: HashMap<u64, Node>,
    /// By node: what drives it, behind any buffers and inverters.
    sources: [Vec<Node>; 2],
    /// Pairs of nodes to compare. One whose old node is [`NONE`] has a value that the old design lacks.
    waiting: Vec<[Node; 2]>,
    seen: HashSet<[Node; 2]>,
    /// The pin that the walk began at, if simulation shows that it differs.
    witness: Option<BString>,
    /// The pins that moved from one signal to another, with their witness.
    moves: Vec<(Vec<UnequalPin<'b>>, Option<BString>)>,
    move_places: HashMap<[usize; 2], usize>,
    blamed: HashSet<u32>,
    differences: Vec<Difference>,
}

/// Gives at least one difference, unless `lone` explains all.
pub fn blame<'b, 'a>(
    flats: &'b [Flat<'b, 'a>; 2],
    evaluations: &'b [Evaluation; 2],
    graph: &'b Values,
    pins: &'b PinNames<'a>,
    lone: &'b [HashSet<u32>; 2],
    mismatches: &[Mismatch],
) -> Vec<Difference> {
    let mut is_old = vec![false; graph.bound()];
    evaluations[OLD].values.iter().for_each(|value| is_old[value.vertex()] = true);
    let namesake =
        |node| Some((flats[OLD].key(flats[OLD].origin_of(node)?, Spelling::Loose), node));
    let mut blame = Blame {
        flats,
        values: evaluations.each_ref().map(|evaluation| &evaluation.values[..]),
        graph,
        lone,
        is_old,
        namesakes: flats[OLD].nodes().filter_map(namesake).collect(),
        sources: flats.each_ref().map(|flat| vec![NONE; flat.drivers.len()]),
        waiting: Vec::new(),
        seen: HashSet::new(),
        witness: None,
        moves: Vec::new(),
        move_places: HashMap::new(),
        blamed: HashSet::new(),
        differences: Vec::new(),
    };
    let reader = |it: &Mismatch| UnequalPin {
        origins: it.origins,
        pin: pins.names[it.pin as usize].as_bstr(),
        nodes: it.nodes,
    };
    let shown =
        graph.are_shown_to_differ(&mismatches.iter().map(|it| it.values).collect::<Vec<_>>());
    for is_shown in [true, false] {
        for (mismatch, _) in mismatches.iter().zip(&shown).filter(|it| *it.1 == is_shown) {
            let reader = reader(mismatch);
            blame.witness = is_shown.then(|| flats[NEW].pin_path(reader.origins[NEW], reader.pin));
            blame.follow(reader);
            while let Some(nodes) = blame.waiting.pop() {
                match nodes {
                    [NONE, new] => blame.find_first_new(new),
                    _ => blame.compare(nodes),
                }
            }
        }
    }
    if blame.differences.is_empty() && blame.moves.is_empty() && lone.iter().all(HashSet::is_empty)
    {
        blame.moves.push((vec![reader(&mismatches[0])], None));
    }
    for (readers, witness) in std::mem::take(&mut blame.moves) {
        blame.witness = witness;
        blame.report_move(&readers);
    }
    blame.differences
}

impl<'b> Blame<'b, '_> {
    fn value(&self, side: usize, node: Node) -> Value {
        self.values[side][node as usize]
    }

    fn differ(&self, nodes: [Node; 2]) -> bool {
        self.value(OLD, nodes[OLD]) != self.value(NEW, nodes[NEW])
    }

    fn is_new(&self, node: Node) -> bool {
        !self.is_old[self.value(NEW, node).vertex()]
    }

    fn key(&self, side: usize, node: Node) -> Option<u64> {
        Some(self.flats[side].key(self.flats[side].origin_of(node)?, Spelling::Loose))
    }

    fn namesake(&self, node: Node) -> Option<Node> {
        self.namesakes.get(&self.key(NEW, node)?).copied()
    }

    fn cells(&self, nodes: [Node; 2]) -> [Option<&'b BStr>; 2] {
        [OLD, NEW].map(|side| self.flats[side].cell(self.flats[side].origin_of(nodes[side])?))
    }

    /// Whether both are the same output of instances of one name.
    fn are_namesakes(&self, nodes: [Node; 2]) -> bool {
        let ([old, new], [old_cell, new_cell]) =
            ([OLD, NEW].map(|side| self.key(side, nodes[side])), self.cells(nodes));
        let output = |side: usize| &self.flats[side].op(nodes[side]).output;
        old.is_some() && old == new && (output(OLD) == output(NEW) || old_cell != new_cell)
    }

    fn source(&mut self, side: usize, mut node: Node) -> Node {
        let (flat, sources, mut passed) = (&self.flats[side], &mut self.sources[side], Vec::new());
        while sources[node as usize] == NONE {
            sources[node as usize] = node;
            if flat.op(node).is_repeater {
                passed.push(node);
                node = flat.inputs_of(node)[0];
            }
        }
        let source = sources[node as usize];
        passed.iter().for_each(|&node| sources[node as usize] = source);
        source
    }

    fn sources(&mut self, nodes: [Node; 2]) -> [Node; 2] {
        [OLD, NEW].map(|side| self.source(side, nodes[side]))
    }

    fn visit(&mut self, nodes: [Node; 2]) {
        self.waiting.extend(self.seen.insert(nodes).then_some(nodes));
    }

    /// Either the cells that drive the pin differ, or the pin has moved to another signal.
    fn follow(&mut self, reader: UnequalPin<'b>) {
        let sources = self.sources(reader.nodes);
        let origin = |side: usize| self.flats[side].origin_of(sources[side]);
        let is_lone = |side: usize| origin(side).is_some_and(|it| self.lone[side].contains(&it));
        if is_lone(OLD) || is_lone(NEW) {
            return;
        }
        let ops = [OLD, NEW].map(|side| self.flats[side].op(sources[side]));
        let drivers = |side: usize| -> HashSet<_> {
            self.flats[side].inputs_of(sources[side]).iter().map(|&it| self.key(side, it)).collect()
        };
        let is_computed =
            |side: usize| !matches!(ops[side].action, Action::Floating | Action::Source);
        let is_inverse =
            self.value(OLD, sources[OLD]).vertex() == self.value(NEW, sources[NEW]).vertex();
        let has_changed = || match ops.map(|op| op.action == Action::Resolve) {
            [false, false] => {
                self.are_namesakes(sources)
                    || self.is_new(sources[NEW])
                    || is_inverse && ops[NEW].arity > 0 && self.namesake(sources[NEW]).is_none()
            }
            both => both == [true; 2] && drivers(OLD) == drivers(NEW),
        };
        let signals = [OLD, NEW].map(|side| self.value(side, reader.nodes[side]).vertex());
        if let Some(&place) =
            self.move_places.get(&signals).filter(|_| !self.seen.contains(&sources))
        {
            self.moves[place].0.push(reader);
        } else if self.seen.contains(&sources)
            || is_computed(OLD) && is_computed(NEW) && self.differ(sources) && has_changed()
        {
            self.visit(sources);
        } else {
            self.move_places.insert(signals, self.moves.len());
            self.moves.push((vec![reader], self.witness.clone()));
        }
    }

    /// For each input of the new node, the place of the input of the old one that it stands for.
    fn match_inputs(&mut self, inputs: [&[Node]; 2]) -> Vec<usize> {
        let values = [OLD, NEW].map(|side| {
            inputs[side].iter().map(|&it| Some(self.value(side, it).0.into())).collect::<Vec<_>>()
        });
        let keys = [OLD, NEW].map(|side| {
            let sources: Vec<Node> =
                inputs[side].iter().map(|&input| self.source(side, input)).collect();
            sources.into_iter().map(|source| self.key(side, source)).collect::<Vec<_>>()
        });
        let count = inputs[NEW].len();
        let (mut places, mut is_taken) = (vec![None; count], vec![false; count]);
        for traits in [values, keys, [vec![None; count], vec![None; count]]] {
            let mut free: HashMap<Option<u64>, Vec<usize>> = HashMap::new();
            for at in (0..count).rev() {
                if places[at].is_none() && !is_taken[at] && traits[OLD][at] == traits[NEW][at] {
                    (places[at], is_taken[at]) = (Some(at), true);
                } else if !is_taken[at] {
                    free.entry(traits[OLD][at]).or_default().push(at);
                }
            }
            for (place, key) in places.iter_mut().zip(&traits[NEW]).filter(|it| it.0.is_none()) {
                *place = free.get_mut(key).and_then(Vec::pop).inspect(|&at| is_taken[at] = true);
            }
        }
        places.into_iter().flatten().collect()
    }

    /// Compares two drivers that stand for each other, and have unequal values.
    fn compare(&mut self, nodes: [Node; 2]) {
        let flats = self.flats;
        let [old, new] = [OLD, NEW].map(|side| flats[side].op(nodes[side]));
        let inputs = [OLD, NEW].map(|side| flats[side].inputs_of(nodes[side]));
        let in_order: Vec<usize> = (0..new.arity).collect();
        let places = match (old.action, new.action) {
            _ if old.arity != new.arity => None,
            (Action::Table(old), Action::Table(new)) => {
                let [old, new] = [old, new].map(|table| self.graph.table(table));
                [self.match_inputs(inputs), in_order].into_iter().find(|places| {
                    new.rewired(places.len(), |input, row| row >> places[input] & 1 == 1) == *old
                })
            }
            (Action::Resolve, _) => Some(self.match_inputs(inputs)),
            (old, new) => (old == new).then_some(in_order),
        };
        let Some(places) = places else { return self.report_function(nodes) };
        for (at, place) in places.into_iter().enumerate() {
            let read = [inputs[OLD][place], inputs[NEW][at]];
            // The drivers of one net have no pin that reads them.
            let origin = |side: usize| {
                flats[side].origin_of(nodes[side]).or(flats[side].origin_of(read[side]))
            };
            if let ([Some(old), Some(origin)], true) = ([OLD, NEW].map(origin), self.differ(read)) {
                let pin = new.inputs.get(at).map_or(BStr::new(""), |pin| pin.as_bstr());
                self.follow(UnequalPin { origins: [old, origin], pin, nodes: read });
            }
        }
    }

    fn report_function(&mut self, nodes: [Node; 2]) {
        let (is_first, are_namesakes) =
            (!self.visit_new_inputs(nodes[NEW]), self.are_namesakes(nodes));
        let origins = [OLD, NEW].map(|side| self.flats[side].origin_of(nodes[side]));
        match (self.cells(nodes), origins) {
            ([Some(old), Some(new)], [_, Some(origin)]) if are_namesakes && old != new => {
                if !self.blamed.insert(origin) {
                    return;
                }
                let (name, message) =
                    (self.flats[NEW].path(origin), format!("was {old} and is now {new}"));
                let cells = [old, new].map(|cell| Some(cell.into()));
                self.add(DifferenceKind::Cell, name, origins[OLD], origin, message).cells = cells;
            }
            _ if is_first || are_namesakes => self.report_new(nodes[NEW], Some(nodes[OLD])),
            _ => {}
        }
    }

    /// Tells whether `node` has inputs that are worked out, and whose values the old design lacks.
    fn visit_new_inputs(&mut self, node: Node) -> bool {
        let (flat, mut has_any) = (&self.flats[NEW], false);
        for &input in flat.inputs_of(node) {
            let source = self.source(NEW, input);
            if self.is_new(source) && flat.op(source).arity > 0 && source != node {
                let is_fit = |&old: &Node| {
                    self.are_namesakes([old, source]) && self.flats[OLD].op(old).arity > 0
                };
                self.visit([self.namesake(source).filter(is_fit).unwrap_or(NONE), source]);
                has_any = true;
            }
        }
        has_any
    }

    fn find_first_new(&mut self, node: Node) {
        if !self.visit_new_inputs(node) {
            self.report_new(node, None);
        }
    }

    fn report_new(&mut self, node: Node, old: Option<Node>) {
        let flat = &self.flats[NEW];
        let origin =
            [node].iter().chain(flat.inputs_of(node)).find_map(|&node| flat.origin_of(node));
        let Some(origin) = origin.filter(|&origin| self.blamed.insert(origin)) else { return };
        let cell = flat.cell(origin).map_or(String::new(), |cell| format!("({cell}) "));
        let message = match old.map(|old| (self.are_namesakes([old, node]), old)) {
            Some((true, _)) => format!("{cell}has another function"),
            Some((_, old)) => format!("{cell}stands in place of {}", self.flats[OLD].describe(old)),
            None => format!("{cell}is new logic"),
        };
        let old = old.and_then(|old| self.flats[OLD].origin_of(old));
        self.add(DifferenceKind::Logic, flat.path(origin), old, origin, message);
    }

    /// The buffers and inverters before `node`, from the nearest.
    fn chain(&self, side: usize, node: Node) -> Vec<Node> {
        let flat = &self.flats[side];
        let nodes =
            std::iter::successors(Some(node), |&node| flat.inputs_of(node).first().copied());
        let repeaters = nodes.take_while(|&node| flat.op(node).is_repeater).take(CHAIN);
        repeaters.filter(|&node| flat.op(node).action != Action::Assign).collect()
    }

    /// The buffer or inverter of the new design that most likely took the pins away.
    fn culprit(&self, readers: &[UnequalPin<'_>], is_inverse: bool) -> Option<Node> {
        let (flat, chain) = (&self.flats[NEW], self.chain(NEW, readers[0].nodes[NEW]));
        let added = || chain.iter().copied().filter(|&node| self.namesake(node).is_none());
        let inverts =
            |&node: &Node| self.value(NEW, node) != self.value(NEW, flat.inputs_of(node)[0]);
        let feeds_all =
            |node: &Node| readers.iter().all(|it| self.chain(NEW, it.nodes[NEW]).contains(node));
        let is_changed =
            |&node: &Node| self.namesake(node).is_some_and(|old| self.differ([old, node]));
        let changed = chain.iter().copied().rfind(is_changed);
        changed
            .or_else(|| added().find(inverts).filter(|_| is_inverse))
            .or_else(|| added().find(feeds_all).filter(|_| readers.len() > 1))
    }

    fn report_move(&mut self, readers: &[UnequalPin<'_>]) {
        let (flat, UnequalPin { origins, nodes, .. }) = (&self.flats[NEW], readers[0]);
        let sources = self.sources(nodes);
        let [old, new] = [OLD, NEW].map(|side| {
            let (flat, chain) = (&self.flats[side], self.chain(side, nodes[side]));
            let chain =
                list(chain.iter().rev().map(|&node| flat.path(flat.drivers[node as usize].origin)));
            let through = if chain.is_empty() { chain } else { format!(" through {chain}") };
            format!("{}{through}", flat.describe(sources[side]))
        });
        let is_inverse = self.value(OLD, nodes[OLD]).0 ^ self.value(NEW, nodes[NEW]).0 == 1;
        let inverse = if is_inverse { ", which is the inverse" } else { "" };
        let mut message = format!("was on {old} and is now on {new}{inverse}");
        let mut known = HashSet::new();
        let pins = readers.iter().map(|reader| flat.pin_path(reader.origins[NEW], reader.pin));
        let mut pins: Vec<BString> = pins.filter(|pin| known.insert(pin.clone())).collect();
        if pins.len() > 1 {
            message += &format!("; {} moved too", list(pins[1..].iter().cloned()));
        }
        let mut origins = origins.map(Some);
        if let Some(culprit) = self.culprit(readers, is_inverse) {
            let old = self.namesake(culprit).and_then(|old| self.flats[OLD].origin_of(old));
            origins = [old, flat.origin_of(culprit)];
            message = format!("feeds {}, which {message}", pins[0]);
            pins.insert(0, flat.describe(culprit));
        }
        let origin = origins[NEW].unwrap_or(readers[0].origins[NEW]);
        self.add(DifferenceKind::Connection, pins[0].clone(), origins[OLD], origin, message).pins =
            pins.clone();
    }

    fn add(
        &mut self,
        kind: DifferenceKind,
        name: BString,
        old: Option<u32>,
        new: u32,
        message: String,
    ) -> &mut Difference {
        let places = [old.map(|old| self.flats[OLD].place(old)), Some(self.flats[NEW].place(new))];
        let message = match &self.witness {
            Some(witness) if *witness == name => message,
            Some(witness) => format!("{message}; {witness} differs"),
            None => format!("{message}; the logic is not shown to be the same"),
        };
        let difference = Difference::new(kind, self.flats[NEW].top(new), &name, places, message);
        self.differences.push(Difference { is_shown: self.witness.is_some(), ..difference });
        self.differences.last_mut().expect("one was added")
    }
}
