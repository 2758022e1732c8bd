//! Units: modules with values for their parameters. Most modules have one, however often they are used.

use super::{Callee, Definition, Key};
use crate::constant::{Parameters, Span, Value};
use crate::{Cell, fingerprint};
use gatebench_netlist::backend::words;
use gatebench_netlist::{Expr, Instance, Module};
use hashbrown::HashMap;
use std::sync::OnceLock;

/// The values that an instance gives to parameters, sorted by name.
pub type Overrides<'a> = Vec<(Key<'a>, Value)>;

pub struct Unit<'a> {
    pub definition: usize,
    pub module: Module<'a>,
    pub parameters: Parameters<'a>,
    /// On a definition's own unit: the others, if its parameters can change a width.
    pub variants: Option<HashMap<Overrides<'a>, usize>>,
    /// How often it stands in the flattened design.
    pub count: u128,
    /// The first instance of it, and the unit that holds that.
    pub parent: Option<(usize, Instance<'a>)>,
    /// Instances of each callee, by the first of them. Arrays count by their elements.
    pub children: Vec<(Callee<'a>, Instance<'a>, u128)>,
    pub has_unknown_array: bool,
    pub(crate) interface: OnceLock<Cell>,
}

impl<'a> Unit<'a> {
    pub fn new(index: usize, definition: &Definition<'a>, overrides: &Overrides<'a>) -> Self {
        let mut parameters = Parameters::default();
        for &declaration in &definition.parameters {
            let given = overrides.binary_search_by_key(&Key::Name(declaration.name()), |it| it.0);
            parameters.declare(declaration, given.ok().map(|given| &overrides[given].1));
        }
        // Expressions may read a `specparam`, which stands before a `=`.
        let all = if definition.timing.is_empty() { 0 } else { parameters.fingerprint_of_all() };
        for text in &definition.timing {
            let (label, words) = (fingerprint((text.canonical(), all)), || words(text.text()));
            for (name, _) in words().zip(words().skip(1)).filter(|&(_, next)| next == "=") {
                parameters.declare_unknown(name, label);
            }
        }
        Self {
            definition: index,
            module: definition.module,
            parameters,
            variants: None,
            count: 0,
            parent: None,
            children: Vec::new(),
            has_unknown_array: false,
            interface: OnceLock::new(),
        }
    }

    /// The fingerprint of the values after a `#`, if there are any, in the module's unit of time.
    pub fn delay(
        &self,
        definition: &Definition<'a>,
        values: impl Iterator<Item = Expr<'a>>,
    ) -> Option<u64> {
        let values: Vec<_> = values.map(|value| self.parameters.value(value).canonical()).collect();
        (!values.is_empty()).then(|| fingerprint((values, definition.directives.timescale)))
    }

    /// The range of an instance array, if it can be worked out.
    #[inline]
    pub fn array(&self, instance: Instance<'a>) -> Option<Span> {
        self.parameters.span(instance.range()?)
    }
}
