//! Random circuits in random spellings. `diff` must agree with a plain comparison of what they mean.

use crate::{differences, strings};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

/// Name, then each pin with its width. `P` is the one parameter of all.
const CELLS: [(&str, &[(&str, usize)]); 4] = [
    ("INV", &[("A", 1), ("Y", 1)]),
    ("BUFFER", &[("A", 1), ("Y", 1)]),
    ("NAND", &[("A", 1), ("B", 1), ("Y", 1)]),
    ("WORD", &[("CK", 1), ("D", 4), ("Q", 4)]),
];
/// The first nets are the bits of the port `p`.
const PORT_BITS: usize = 4;
const NETS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    Net(usize),
    Constant(bool),
}

#[derive(Clone)]
struct Instance {
    name: usize,
    cell: usize,
    parameter: u8,
    /// The most significant bit first. An open pin has none.
    pins: Vec<Vec<Signal>>,
}

fn signal(rng: &mut Rng) -> Signal {
    match rng.u8(..10) {
        0 => Signal::Constant(rng.bool()),
        1 | 2 => Signal::Net(0),
        _ => Signal::Net(rng.usize(..NETS)),
    }
}

fn circuit(rng: &mut Rng) -> Vec<Instance> {
    let instance = |name| {
        let cell = rng.usize(..CELLS.len());
        let pin = |&(_, width): &(&str, usize)| match (rng.u8(..8), rng.usize(..NETS - 4)) {
            (0, _) => Vec::new(),
            (1..4, low) => (low..low + width).rev().map(Signal::Net).collect(),
            _ => (0..width).map(|_| signal(rng)).collect(),
        };
        let pins = CELLS[cell].1.iter().map(pin).collect();
        Instance { name, cell, pins, parameter: rng.u8(..) }
    };
    (0..12).map(instance).collect()
}

/// The instances, and the sets of things that are joined.
fn meaning(circuit: &[Instance]) -> BTreeSet<BTreeSet<String>> {
    let mut joined: BTreeMap<Signal, BTreeSet<String>> = BTreeMap::new();
    let mut join = |signal, name: String| joined.entry(signal).or_default().insert(name);
    (0..PORT_BITS).for_each(|bit| _ = join(Signal::Net(bit), format!("p[{bit}]")));
    join(Signal::Constant(false), "false".into());
    join(Signal::Constant(true), "true".into());
    for instance in circuit {
        for (pin, bits) in instance.pins.iter().enumerate() {
            bits.iter().enumerate().for_each(|(bit, &signal)| {
                _ = join(signal, format!("{}/{pin}/{bit}", instance.name))
            });
        }
    }
    let instances = circuit.iter().map(|it| format!("{} {} {}", it.name, it.cell, it.parameter));
    joined.into_values().filter(|set| set.len() > 1).chain([instances.collect()]).collect()
}

fn plant(circuit: &mut Vec<Instance>, kind: u64, rng: &mut Rng) {
    let chosen = rng.usize(..circuit.len());
    let instance = &mut circuit[chosen];
    match kind {
        0 => {
            let last = instance.pins.len() - 1;
            instance.pins.swap(last - 1, last);
        }
        1 => circuit.iter_mut().filter(|it| it.cell < 2).take(1).for_each(|it| it.cell ^= 1),
        2 => instance.parameter ^= 1 << rng.u8(..8),
        3 => drop(circuit.remove(chosen)),
        4 => {
            let (from, to) =
                (Signal::Net(rng.usize(PORT_BITS..NETS)), Signal::Net(rng.usize(..NETS)));
            let signals = circuit.iter_mut().flat_map(|instance| &mut instance.pins).flatten();
            signals.filter(|signal| **signal == from).for_each(|signal| *signal = to);
        }
        _ => {
            circuit.iter_mut().filter(|it| it.cell == 3).take(1).for_each(|it| it.pins[1].reverse())
        }
    }
}

/// Writes a circuit with each harmless choice made at random.
struct Speller<'r> {
    rng: &'r mut Rng,
    names: Vec<String>,
    /// Whether the inner nets are the bus `n`, in their own order.
    is_one_bus: bool,
    items: Vec<String>,
}

impl<'r> Speller<'r> {
    fn new(rng: &'r mut Rng) -> Self {
        let (is_one_bus, mut numbers) = (rng.bool(), (0..NETS).collect::<Vec<_>>());
        if !is_one_bus {
            rng.shuffle(&mut numbers);
        }
        let name = |net: usize| match net {
            ..PORT_BITS => format!("p[{net}]"),
            _ if is_one_bus || rng.bool() => format!("n[{}]", numbers[net]),
            _ => format!("\\w/{} ", numbers[net]),
        };
        Self { names: (0..NETS).map(name).collect(), rng, is_one_bus, items: Vec::new() }
    }

    fn signal(&mut self, signal: Signal) -> String {
        let text = match signal {
            Signal::Net(net) => self.names[net].clone(),
            Signal::Constant(value) => {
                format!("1'{}{}", self.rng.choice(["b", "h", "d", "B"]).unwrap(), u8::from(value))
            }
        };
        if self.rng.u8(..5) > 0 {
            return text;
        }
        let alias = format!("alias{}", self.items.len());
        self.items.push(format!("assign {alias} = {text};"));
        alias
    }

    fn connection(&mut self, bits: &[Signal]) -> String {
        match *bits {
            [] => String::new(),
            [Signal::Constant(value)] if self.rng.bool() => u8::from(value).to_string(),
            [only] => self.signal(only),
            [.., Signal::Net(low @ PORT_BITS..)]
                if self.is_one_bus
                    && bits.iter().copied().eq((low..low + 4).rev().map(Signal::Net)) =>
            {
                if self.rng.bool() {
                    format!("n[{}:{low}]", low + 3)
                } else {
                    format!("n[{low} +: 4]")
                }
            }
            _ => format!("{{{}}}", strings(bits.iter().map(|&bit| self.signal(bit))).join(", ")),
        }
    }

    fn instance(&mut self, Instance { name, cell, parameter, pins }: &Instance) {
        let mut connections: Vec<String> = pins.iter().map(|bits| self.connection(bits)).collect();
        if self.rng.bool() {
            let pairs = CELLS[*cell].1.iter().zip(&connections);
            let named = pairs.filter(|(_, text)| !text.is_empty() || self.rng.bool());
            connections = named.map(|((pin, _), text)| format!(".{pin}({text})")).collect();
            self.rng.shuffle(&mut connections);
        }
        let parameter = match self.rng.u8(..3) {
            0 => format!("#({parameter})"),
            1 => format!("#(.P(8'h{parameter:x}))"),
            _ => {
                self.items.push(format!("defparam u{name}.P = 'b{parameter:b};"));
                String::new()
            }
        };
        let attribute = if self.rng.bool() { "(* keep *)" } else { "" };
        let (cell, connections) = (CELLS[*cell].0, connections.join(",\n"));
        self.items.push(format!("{attribute} {cell} {parameter} u{name} ({connections});"));
    }

    fn finish(mut self) -> String {
        self.rng.shuffle(&mut self.items);
        let stub = |(name, pins): &(&str, &[(&str, usize)])| {
            let ports: Vec<_> =
                pins.iter().map(|(pin, width)| format!("input [{}:0] {pin}", width - 1)).collect();
            format!("module {name} #(parameter P = 0) ({}); endmodule", ports.join(", "))
        };
        let mut modules: Vec<String> = CELLS.iter().map(stub).collect();
        let body = self.items.join("\n");
        modules.push(format!("module top (inout [3:0] p);\nwire [{NETS}:0] n;\n{body}\nendmodule"));
        self.rng.shuffle(&mut modules);
        modules.join("\n")
    }
}

fn spelled(circuit: &[Instance], rng: &mut Rng) -> String {
    let mut speller = Speller::new(rng);
    circuit.iter().for_each(|instance| speller.instance(instance));
    speller.finish()
}

#[test]
fn every_planted_change_is_caught_and_every_harmless_one_ignored() {
    let mut caught = [0; 6];
    for seed in 0..600 {
        let (rng, kind) = (&mut Rng::with_seed(seed), seed % 6);
        let original = circuit(rng);
        let (old, again) = (spelled(&original, rng), spelled(&original, rng));
        assert_eq!(differences(&old, &again), [""; 0], "seed {seed}:\n{old}\n{again}");

        let mut changed = original.clone();
        plant(&mut changed, kind, rng);
        let new = spelled(&changed, rng);
        let found = differences(&old, &new);
        let is_harmless = meaning(&original) == meaning(&changed);
        assert_eq!(found.is_empty(), is_harmless, "seed {seed}: {found:?}\n{old}\n{new}");
        assert!(found.len() <= 8, "seed {seed}: {found:?}");
        caught[kind as usize] += usize::from(!found.is_empty());
    }
    assert!(caught.iter().all(|&count| count >= 40), "{caught:?}");
}

#[test]
fn nameless_logic_is_compared_by_its_structure() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut gates: Vec<_> = (PORT_BITS..NETS)
            .map(|net| (rng.u8(..3), [net, rng.usize(..net), rng.usize(..net)]))
            .collect();
        let spelled = |gates: &[(u8, [usize; 3])], rng: &mut Rng| {
            let mut speller = Speller::new(rng);
            for (kind, nets) in gates {
                let [y, a, b] = nets.map(|net| speller.names[net].clone());
                speller.items.push(match kind {
                    0 => format!("nand ({y}, {a}, {b});"),
                    1 => format!("assign {y} = {a} & ~{b};"),
                    _ => format!("assign {y} = ~({a} ^ {b});"),
                });
            }
            let pins = vec![vec![Signal::Net(NETS - 1)], vec![]];
            speller.instance(&Instance { name: 0, cell: 0, parameter: 0, pins });
            speller.finish()
        };
        let old = spelled(&gates, rng);
        let again = spelled(&gates, rng);
        assert_eq!(differences(&old, &again), [""; 0], "seed {seed}:\n{old}\n{again}");
        // The last gate drives a named pin, so no change to it can be undone by a symmetry.
        let last = gates.last_mut().unwrap();
        match seed % 2 {
            0 => last.0 = (last.0 + 1) % 3,
            _ => last.1[1] = usize::from(last.1[1] == 0),
        }
        assert!(!differences(&old, &spelled(&gates, rng)).is_empty(), "seed {seed}");
    }
}
