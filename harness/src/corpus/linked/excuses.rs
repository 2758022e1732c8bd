//! Which statement of the original, if any, explains a difference in what a tool wrote.
//!
//! An excuse covers the statements that it is about, what the tool wrote in their place, and the
//! nets that they join. It covers nothing else in their module or their file.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;
use bstr::{BStr, BString, ByteSlice};
use gatebench_circuit::{Difference, DifferenceKind, Subject};
use gatebench_netlist::backend::words;
use gatebench_netlist::{Expr, ExprKind, Instance, Item, Module, Netlist, TextKind};
use gatebench_worker::protocol::Feature;

use super::conditional::{self, GuardedStatement};

pub(super) struct Excuses<'a> {
    pub allowed: BTreeSet<Feature>,
    /// The files that were named for reading. Any other is included.
    files: &'a [OsString],
    conditional: HashMap<&'a Path, Vec<GuardedStatement>>,
    conditional_words: HashMap<BString, Feature>,
    modules: HashMap<&'a BStr, Rewritable<'a>>,
    /// The gates that the tool wrote, by module and name.
    written_gates: HashSet<(&'a BStr, &'a BStr)>,
    /// Whether there is a user-defined primitive or encrypted text between the modules.
    has_outer_text: bool,
}

/// The statements of one module that some tools rewrite.
#[derive(Default)]
struct Rewritable<'a> {
    definitions: Vec<Module<'a>>,
    features: BTreeSet<Feature>,
    gates: HashSet<&'a BStr>,
    /// Of instances and of nets.
    arrays: HashSet<&'a BStr>,
    /// The instances that are given parameters.
    parameters: HashSet<&'a BStr>,
    /// The words of its `generate` blocks, which name the instances that those make.
    generated: HashSet<&'a BStr>,
    /// Nets that an `assign` joins, or that become one if a statement with that feature is rewritten.
    joins: Vec<(Option<Feature>, Vec<&'a BStr>)>,
}

impl<'a> Excuses<'a> {
    pub fn new(
        [original, written]: [&'a Netlist; 2],
        files: &'a [OsString],
        allowed: BTreeSet<Feature>,
    ) -> Result<Self> {
        let mut conditional = HashMap::new();
        if allowed.contains(&Feature::Macros) || allowed.contains(&Feature::Pragmas) {
            for file in original.files() {
                conditional.insert(file, conditional::statements(&fs::read(file)?));
            }
        }
        let statements = conditional.values().flatten();
        let conditional_words = statements
            .flat_map(|it| it.words.iter().map(|word| (word.clone(), it.feature)))
            .collect();
        let mut modules: HashMap<_, Rewritable> = HashMap::new();
        for (module, features) in gatebench_worker::features(original) {
            let rewritable = modules.entry(module.name()).or_default();
            rewritable.features.extend(features);
            rewritable.add(module);
        }
        let gates = |module: Module<'a>| {
            module
                .instances()
                .filter(|it| it.is_primitive())
                .map(move |it| (module.name(), it.name()))
        };
        let is_code = |item| matches!(item, Item::Text(text) if text.kind() != TextKind::Directive);
        Ok(Self {
            allowed,
            files,
            conditional,
            conditional_words,
            modules,
            written_gates: written.modules().flat_map(gates).collect(),
            has_outer_text: original.items().any(is_code),
        })
    }

    /// The feature that explains each difference.
    pub fn explain(&self, differences: &[Difference]) -> Vec<Option<Feature>> {
        let mut excuses: Vec<_> = differences.iter().map(|it| self.of_statement(it)).collect();
        // Only a statement that was indeed rewritten explains what else changed around it.
        let mut rewritten: HashMap<&BStr, BTreeSet<Feature>> = HashMap::new();
        for (difference, excuse) in differences.iter().zip(&excuses) {
            rewritten.entry(module_of(difference)).or_default().extend(excuse);
        }
        let mut joined = HashMap::new();
        for (difference, excuse) in differences.iter().zip(&mut excuses) {
            let name = module_of(difference);
            let (Some(module), None) = (self.modules.get(name), &excuse) else { continue };
            *excuse = match difference.kind {
                DifferenceKind::Connection => {
                    let nets = || self.joined_nets(module, &rewritten[name]);
                    joined.entry(name).or_insert_with(nets).explain(difference, module)
                }
                _ if difference.old.is_none() => self.of_addition(difference, &rewritten[name]),
                _ => None,
            };
        }
        excuses
    }

    /// Whether the pins of an instance are compared, although these features were excused.
    pub fn compares(&self, module: Module, instance: Instance, used: &BTreeSet<Feature>) -> bool {
        let governing = self.governing(instance.file(), instance.line());
        let repeated = self.modules[module.name()].features.get(&Feature::Duplicates).copied();
        let is_cell = !instance.is_primitive() && instance.range().is_none();
        is_cell
            && instance.connections().len() > 0
            && governing.into_iter().chain(repeated).all(|feature| !used.contains(&feature))
    }

    /// What excuses the very statement that differs.
    fn of_statement(&self, difference: &Difference) -> Option<Feature> {
        let (name, empty) = (difference.name.as_bstr(), Rewritable::default());
        let known = self.modules.get(module_of(difference));
        let module = known.unwrap_or(&empty);
        let is_in = |names: &HashSet<&BStr>| stems(name).any(|stem| names.contains(stem));
        let is_in_array = |name: &BStr| stems(name).any(|stem| module.arrays.contains(stem));
        let has = |feature| module.features.contains(&feature);
        let is_old = difference.old.is_some();
        let (feature, applies) = match (difference.kind, difference.subject) {
            (DifferenceKind::Module, _) if known.is_none() && self.has_outer_text => {
                (Feature::Opaque, true)
            }
            // A tool may make a module of its own for each set of values.
            (DifferenceKind::Module, _) => {
                let is_given = |it: &Rewritable| !it.parameters.is_empty();
                (Feature::Parameters, known.is_none() && self.modules.values().any(is_given))
            }
            (DifferenceKind::Parameter, _) => {
                let is_of_module = !name.contains(&b'.');
                (Feature::Parameters, is_of_module || is_in(&module.parameters))
            }
            (DifferenceKind::Cell, _) => (Feature::Parameters, is_in(&module.parameters)),
            (_, Subject::Defparam) => (Feature::Parameters, is_old),
            (DifferenceKind::Instance, _) if !is_old => (Feature::Opaque, is_in(&module.generated)),
            (DifferenceKind::Instance, _) => (Feature::Gates, is_in(&module.gates)),
            (_, Subject::Gate) => (Feature::Gates, is_old),
            (_, Subject::Expression) => (Feature::Operators, is_old && has(Feature::Operators)),
            (_, Subject::KeptText) => (Feature::Opaque, is_old),
            _ => (Feature::Opaque, false),
        };
        let mut pins = difference.pins.iter().map(|pin| pin.as_bstr());
        let is_array = is_in_array(name) && pins.all(is_in_array)
            || difference.nets[0].as_ref().is_some_and(|net| is_in_array(net.as_bstr()));
        let conditional = match &difference.old {
            Some(place) => self.governing(&place.file, place.line),
            None => self.conditional_words.get(name).copied(),
        };
        let candidates = [
            applies.then_some(feature),
            is_array.then_some(Feature::Arrays),
            has(Feature::Duplicates).then_some(Feature::Duplicates),
            conditional,
        ];
        candidates.into_iter().flatten().find(|feature| self.allowed.contains(feature))
    }

    /// What the tool may have written in place of a statement that it rewrote.
    fn of_addition(&self, added: &Difference, rewritten: &BTreeSet<Feature>) -> Option<Feature> {
        let is_gate = self.written_gates.contains(&(added.module.as_bstr(), added.name.as_bstr()));
        let is_logic = added.kind == DifferenceKind::Logic || is_gate;
        rewritten.iter().copied().find(|&feature| is_logic && feature != Feature::Parameters)
    }

    fn governing(&self, file: &Path, line: u64) -> Option<Feature> {
        if !self.files.iter().any(|named| named == file) {
            return Some(Feature::Macros);
        }
        let statements = self.conditional.get(file)?;
        let next = statements.get(statements.partition_point(|it| *it.lines.end() < line))?;
        next.lines.contains(&line).then_some(next.feature)
    }

    fn joined_nets(
        &'a self,
        module: &Rewritable<'a>,
        rewritten: &BTreeSet<Feature>,
    ) -> JoinedNets<'a> {
        let mut nets = JoinedNets::default();
        for (feature, names) in &module.joins {
            if feature.is_none_or(|feature| rewritten.contains(&feature)) {
                nets.join(*feature, names.iter().copied());
            }
        }
        let is_net = |word: &&BStr| module.has_net(word);
        let joins = |it: &&GuardedStatement| {
            let joins = ["assign", "supply0", "supply1", "="].map(BStr::new);
            self.allowed.contains(&it.feature) && joins.iter().any(|&word| it.words.contains(word))
        };
        for statement in self.conditional.values().flatten().filter(joins) {
            nets.join(
                Some(statement.feature),
                statement.words.iter().map(|it| it.as_bstr()).filter(is_net),
            );
        }
        nets
    }
}

impl<'a> Rewritable<'a> {
    fn add(&mut self, module: Module<'a>) {
        self.definitions.push(module);
        for item in module.header_declarations().map(Item::Declaration).chain(module.items()) {
            match item {
                Item::Instance(instance) => self.add_instance(instance),
                Item::Assign(assign) => {
                    let nets = assign.target().nets().chain(assign.value().nets());
                    if !gatebench_worker::computes(assign.value()) {
                        self.joins.push((None, nets.map(|net| net.name()).collect()));
                    }
                }
                Item::Declaration(net) if net.dimensions().next().is_some() => {
                    self.arrays.insert(net.name());
                }
                Item::Defparam(defparam) => {
                    self.parameters.extend(names_in(defparam.target()));
                }
                Item::Text(text) if text.kind() != TextKind::Directive => {
                    let is_generate = text.kind() == TextKind::Generate;
                    self.generated.extend(words(text.text()).filter(|_| is_generate));
                    if is_generate || text.text().contains(&b'=') {
                        let nets = words(text.text()).filter(|it| module.find_net(it).is_some());
                        self.joins.push((Some(Feature::Opaque), nets.collect()));
                    }
                }
                _ => {}
            }
        }
    }

    fn has_net(&self, name: &BStr) -> bool {
        self.definitions.iter().any(|module| module.find_net(name).is_some())
    }

    fn add_instance(&mut self, instance: Instance<'a>) {
        self.arrays.extend(instance.range().map(|_| instance.name()));
        self.parameters.extend(instance.parameters().next().map(|_| instance.name()));
        if instance.is_primitive() {
            self.gates.insert(instance.name());
            let cell = instance.cell();
            let has_one_input = instance.connections().len() == 2;
            if cell == "buf"
                || has_one_input && ["and", "or", "xor", "tran"].iter().any(|it| cell == it)
            {
                let nets = instance.connections().flat_map(|pin| pin.nets());
                self.joins.push((Some(Feature::Gates), nets.map(|net| net.name()).collect()));
            }
        }
    }
}

/// Groups of nets that may have become one, each with the feature that would make them so.
#[derive(Default)]
struct JoinedNets<'a> {
    groups: HashMap<&'a BStr, usize>,
    /// A union-find over the groups.
    parents: Vec<(usize, Option<Feature>)>,
}

impl<'a> JoinedNets<'a> {
    fn join(&mut self, feature: Option<Feature>, nets: impl Iterator<Item = &'a BStr>) {
        let group = self.parents.len();
        self.parents.push((group, feature));
        for net in nets {
            let earlier = self.groups.insert(net, group);
            if let Some(root) = earlier.map(|earlier| self.root(earlier)) {
                self.parents[group].1 = self.parents[group].1.or(self.parents[root].1);
                self.parents[root].0 = group;
            }
        }
    }

    fn root(&mut self, mut group: usize) -> usize {
        while self.parents[group].0 != group {
            self.parents[group].0 = self.parents[self.parents[group].0].0;
            group = self.parents[group].0;
        }
        group
    }

    /// A pin may move within its group. The other net may also be a constant or the tool's own.
    fn explain(&mut self, moved: &Difference, module: &Rewritable) -> Option<Feature> {
        let [old, new] = moved.nets.each_ref().map(|net| {
            let group = *stems(net.as_ref()?.as_bstr()).find_map(|it| self.groups.get(it))?;
            Some(self.root(group))
        });
        let is_foreign = |net: &BStr| !module.has_net(net);
        let stays = new == old
            || moved.nets[1].as_ref().is_some_and(|net| stems(net.as_bstr()).all(is_foreign));
        self.parents[old.filter(|_| stays)?].1
    }
}

fn names_in(path: Expr<'_>) -> Vec<&BStr> {
    match path.kind() {
        ExprKind::Name(name) => vec![name],
        _ => path.operands().flat_map(names_in).collect(),
    }
}

/// Its name in the original.
fn module_of(difference: &Difference) -> &BStr {
    difference.old_module.as_ref().unwrap_or(&difference.module).as_bstr()
}

/// A name, and what it may be a part of: `u[3]/A` is of `u`, and `loop[0].u` of `loop`.
fn stems(name: &BStr) -> impl Iterator<Item = &BStr> {
    let ends = name.iter().enumerate().filter(|(_, byte)| b"[/.".contains(byte));
    ends.map(|(end, _)| name[..end].as_bstr()).chain([name])
}
