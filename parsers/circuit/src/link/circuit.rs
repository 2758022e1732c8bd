//! The linked netlist itself.

use super::directives::Directives;
use super::{Binding, Callee, Definition, Unit, no_such_module};
use crate::error::Result;
use crate::{Cell, Library};
use bstr::{BStr, ByteSlice};
use gatebench_netlist::backend::words;
use gatebench_netlist::{Instance, Item, Module, Netlist, Text, TextKind};
use hashbrown::HashMap;
use std::fmt;
use std::sync::OnceLock;

/// A netlist with its instances bound to modules and to the cells of a library.
pub struct Circuit<'a> {
    pub(crate) netlist: &'a Netlist,
    pub(crate) library: &'a Library,
    /// One for each module, in the netlist's order.
    pub(crate) definitions: Vec<Definition<'a>>,
    by_name: HashMap<&'a BStr, usize>,
    /// The user-defined primitives.
    pub(crate) primitives: HashMap<&'a BStr, Text<'a>>,
    /// First each definition with its own parameters, under the same index; then the variants.
    pub(crate) units: Vec<Unit<'a>>,
    /// Definitions, each after those that it instantiates.
    pub(crate) bottom_up: Vec<usize>,
    pub(crate) tops: Vec<usize>,
    pub(crate) is_top_chosen: bool,
    /// Instances by which a module contains itself.
    pub(crate) cycles: Vec<Instance<'a>>,
    /// By shape.
    pub(super) bindings: Vec<OnceLock<Box<Binding<'a>>>>,
    /// The encrypted regions that stand between the modules.
    pub(crate) encrypted: Vec<Text<'a>>,
}

impl<'a> Circuit<'a> {
    /// Links `netlist`. Without a `top`, each module that nothing instantiates is one.
    ///
    /// # Errors
    /// Fails if `top` names no module, or if parameters make too many variants of modules.
    pub fn link(netlist: &'a Netlist, library: &'a Library, top: Option<&[u8]>) -> Result<Self> {
        let mut by_name = HashMap::with_capacity(netlist.modules().len());
        for is_library in [false, true] {
            let modules = netlist.modules().enumerate();
            for (index, module) in modules.filter(|(_, module)| module.is_library() == is_library) {
                by_name.entry(module.name()).or_insert(index);
            }
        }
        let mut circuit = Self {
            netlist,
            library,
            definitions: Vec::new(),
            by_name,
            primitives: HashMap::new(),
            units: Vec::new(),
            bottom_up: Vec::new(),
            tops: Vec::new(),
            is_top_chosen: top.is_some(),
            cycles: Vec::new(),
            bindings: (0..netlist.shapes().len()).map(|_| OnceLock::new()).collect(),
            encrypted: Vec::new(),
        };
        circuit.define_all();
        circuit.tops = match top {
            Some(name) => {
                let found = circuit.definition_named(name.as_bstr());
                vec![found.ok_or_else(|| no_such_module(netlist, name))?]
            }
            None => circuit.natural_tops(),
        };
        circuit.sort_definitions();
        circuit.make_units()?;
        Ok(circuit)
    }

    /// The top modules, in the order of their definitions.
    pub fn tops(&self) -> impl ExactSizeIterator<Item = Module<'a>> {
        self.tops.iter().map(|&top| self.definitions[top].module)
    }

    /// The pins of the Liberty cell or, failing that, of the module with this name.
    pub fn cell(&self, name: impl AsRef<[u8]>) -> Option<&Cell> {
        let name = name.as_ref().as_bstr();
        self.library.cell(name).or_else(|| Some(self.interface(self.definition_named(name)?)))
    }

    #[inline]
    pub(crate) fn definition_of(&self, unit: usize) -> &Definition<'a> {
        &self.definitions[self.units[unit].definition]
    }

    /// The modules of the design that only declare.
    pub(crate) fn stubs(&self) -> impl Iterator<Item = usize> {
        let all = self.definitions.iter().enumerate();
        all.filter(|(_, it)| it.is_leaf && !it.is_library_cell).map(|(index, _)| index)
    }

    /// The modules that the kept text of `holder` may instantiate.
    pub(crate) fn generated_by(&self, holder: usize) -> impl Iterator<Item = usize> {
        let texts = self.definitions[holder].generating_texts();
        texts.flat_map(|text| words(text.text())).filter_map(|word| self.definition_named(word))
    }

    pub(crate) fn definition_named(&self, name: &BStr) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn callee(&self, instance: Instance<'a>) -> Callee<'a> {
        let name = instance.cell();
        if instance.is_primitive() {
            Callee::Gate
        } else if let Some(cell) = self.library.cell(name) {
            Callee::Liberty(cell)
        } else if let Some(definition) = self.definition_named(name) {
            Callee::Module(definition)
        } else if self.primitives.contains_key(name) {
            Callee::Gate
        } else {
            Callee::Undefined
        }
    }

    /// The definition of `callee`, if the hierarchy goes on inside it.
    pub(crate) fn inside(&self, callee: Callee<'a>) -> Option<usize> {
        callee.module().filter(|&definition| !self.definitions[definition].is_leaf)
    }

    fn define_all(&mut self) {
        let (mut directives, mut last) = (Directives::default(), vec![None; self.bindings.len()]);
        for item in self.netlist.items() {
            let Item::Text(text) = item else { continue };
            match text.kind() {
                TextKind::Primitive => {
                    self.primitives.extend(words(text.text()).nth(1).map(|name| (name, text)))
                }
                TextKind::Protected => self.encrypted.push(text),
                _ => {}
            }
        }
        for item in self.netlist.items() {
            match item {
                Item::Text(text) if text.kind() == TextKind::Directive => directives.follow(text),
                Item::Module(module) => {
                    let callee = |instance| self.callee(instance);
                    let definition =
                        Definition::new(module, self.library, callee, &mut directives, &mut last);
                    self.definitions.push(definition);
                }
                _ => {}
            }
        }
    }
}

impl fmt::Debug for Circuit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Circuit").field(&self.tops().collect::<Vec<_>>()).finish()
    }
}
