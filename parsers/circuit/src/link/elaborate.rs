//! Makes a unit for each set of values that the parameters of a module are given.

use super::unit::Overrides;
use super::{Callee, Circuit, Definition, Key, Unit, element_name};
use crate::constant::{Span, nodes};
use crate::error::{Error, Result};
use crate::limits;
use bstr::{BString, ByteVec};
use gatebench_netlist::backend::words;
use gatebench_netlist::{Declaration, Expr, ExprKind, Instance, Item, Range, TextKind};
use hashbrown::{HashMap, HashSet};

impl<'a> Circuit<'a> {
    /// Makes the units from the top down, and counts them on the way.
    pub(super) fn make_units(&mut self) -> Result<()> {
        let own_unit = |(index, definition)| Unit {
            variants: is_shaped_by_parameters(definition).then(HashMap::new),
            ..Unit::new(index, definition, &Vec::new())
        };
        self.units = self.definitions.iter().enumerate().map(own_unit).collect();
        for &instance in &self.cycles {
            let endless = self.inside(self.callee(instance));
            endless.into_iter().for_each(|definition| self.units[definition].variants = None);
        }
        self.tops.iter().for_each(|&top| self.units[top].count = 1);
        for position in (0..self.bottom_up.len()).rev() {
            for unit in self.units_of(self.bottom_up[position]) {
                self.count_children(unit)?;
            }
        }
        Ok(())
    }

    /// The units of a definition that stand in the design.
    pub(crate) fn units_of(&self, definition: usize) -> Vec<usize> {
        let variants =
            self.units[definition].variants.iter().flat_map(|variants| variants.values().copied());
        let mut units: Vec<usize> =
            variants.chain([definition]).filter(|&unit| self.units[unit].count > 0).collect();
        units.sort_unstable();
        units
    }

    /// The units in which the hierarchy goes on, each after those that it instantiates.
    pub(crate) fn units_bottom_up(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.bottom_up.iter().flat_map(|&definition| self.units_of(definition))
    }

    fn count_children(&mut self, unit: usize) -> Result<()> {
        let definition = self.definition_of(unit);
        let varies = definition.children().any(|child| self.units[child].variants.is_some());
        let mut children: Vec<(Callee<'a>, Instance<'a>, u128)> = Vec::new();
        if definition.has_arrays || varies {
            let mut places = HashMap::new();
            for instance in definition.module.instances() {
                let (callee, array) = (self.callee(instance), self.units[unit].array(instance));
                self.units[unit].has_unknown_array |= array.is_none() && instance.range().is_some();
                let variant = callee.module().map(|child| self.make_variant(unit, instance, child));
                let key = (instance.shape().id(), variant.transpose()?);
                let place = *places.entry(key).or_insert_with(|| {
                    children.push((callee, instance, 0));
                    children.len() - 1
                });
                children[place].2 += u128::from(array.map_or(1, Span::len));
            }
        } else {
            children
                .extend(definition.uses.iter().map(|it| (it.callee, it.first, it.count.into())));
        }
        for &(callee, first, count) in &children {
            let Callee::Module(child) = callee else { continue };
            let (child, added) =
                (self.unit_of(unit, first, child), self.units[unit].count.saturating_mul(count));
            let child = &mut self.units[child];
            if child.count == 0 {
                child.parent = Some((unit, first));
            }
            child.count = child.count.saturating_add(added);
        }
        self.units[unit].children = children;
        Ok(())
    }

    fn make_variant(
        &mut self,
        holder: usize,
        instance: Instance<'a>,
        child: usize,
    ) -> Result<usize> {
        let Some(variants) = &self.units[child].variants else { return Ok(child) };
        let overrides = self.overrides(holder, instance);
        let known = variants.get(&overrides).copied().or(overrides.is_empty().then_some(child));
        if let Some(unit) = known {
            return Ok(unit);
        }
        let unit = self.units.len();
        if unit - self.definitions.len() == limits::VARIANTS {
            return Err(Error::too_many_variants(instance));
        }
        self.units.push(Unit::new(child, &self.definitions[child], &overrides));
        self.units[child].variants.get_or_insert_default().insert(overrides, unit);
        Ok(unit)
    }

    /// The unit of `instance`, which stands in `holder` and instantiates `definition`.
    #[inline]
    pub(crate) fn unit_of(
        &self,
        holder: usize,
        instance: Instance<'a>,
        definition: usize,
    ) -> usize {
        let variants = self.units[definition].variants.as_ref().filter(|all| !all.is_empty());
        let variant = variants.and_then(|all| all.get(&self.overrides(holder, instance)).copied());
        variant.unwrap_or(definition)
    }

    /// What `instance` says after `#`, with what `defparam`s beside it say.
    pub(crate) fn overrides(&self, holder: usize, instance: Instance<'a>) -> Overrides<'a> {
        let Unit { definition, parameters, .. } = &self.units[holder];
        let callee = self.definition_named(instance.cell()).filter(|_| !instance.is_primitive());
        let mut names =
            callee.into_iter().flat_map(|callee| self.definitions[callee].open_parameters());
        let listed = instance.parameters().enumerate().filter_map(|(position, given)| {
            let key =
                given.name.or_else(|| names.next()).map_or(Key::Position(position), Key::Name);
            Some((key, given.value?))
        });
        let defparams =
            self.definitions[*definition].defparams.get(instance.name()).into_iter().flatten();
        let given = listed.chain(defparams.map(|&(name, value)| (Key::Name(name), value)));
        let mut overrides: Overrides<'a> =
            given.map(|(key, value)| (key, parameters.value(value))).collect();
        // Of several values for one name, the last holds.
        overrides.reverse();
        overrides.sort_by_key(|entry| entry.0);
        overrides.dedup_by_key(|entry| entry.0);
        overrides
    }

    /// The path of the first instance of `unit`, with a `/` after each name.
    pub(crate) fn prefix(&self, unit: usize) -> BString {
        let parents = std::iter::successors(self.units[unit].parent, |it| self.units[it.0].parent);
        let mut prefix = BString::default();
        for (holder, instance) in parents.collect::<Vec<_>>().into_iter().rev() {
            let index = self.units[holder].array(instance).map(|span| span.left);
            prefix.push_str(&*element_name(instance, index));
            prefix.push(b'/');
        }
        prefix
    }
}

/// Whether anything in the module reads a parameter. Of a leaf, only the widths matter.
fn is_shaped_by_parameters(definition: &Definition<'_>) -> bool {
    if definition.open_parameters().next().is_none() {
        return false;
    }
    let in_expr = |expr: Expr<'_>| nodes(expr).any(|node| matches!(node.kind(), ExprKind::Name(_)));
    let in_range = |range: Range<'_>| in_expr(range.left) || in_expr(range.right);
    let in_declaration = |declaration: Declaration<'_>| {
        declaration.net().is_some()
            && (declaration.range().into_iter().chain(declaration.dimensions()).any(in_range)
                || !definition.is_leaf
                    && declaration.value().into_iter().chain(declaration.delays()).any(in_expr))
    };
    let names: HashSet<_> = definition.parameters.iter().map(|it| it.name()).collect();
    let in_item = |item| match item {
        Item::Declaration(declaration) => in_declaration(declaration),
        _ if definition.is_leaf => false,
        Item::Instance(instance) => {
            instance.range().is_some_and(in_range)
                || instance.parameters().filter_map(|given| given.value).any(in_expr)
                || instance.connections().filter_map(|connection| connection.expr()).any(in_expr)
        }
        Item::Assign(assign) => {
            [assign.target(), assign.value()].into_iter().chain(assign.delays()).any(in_expr)
        }
        Item::Text(text) => {
            text.kind() == TextKind::Protected
                || words(text.text()).any(|word| names.contains(word))
        }
        Item::Defparam(defparam) => {
            in_expr(defparam.value())
                || defparam.target().operands().any(|step| step.kind() == ExprKind::Index)
        }
        _ => false,
    };
    definition.module.header_declarations().any(in_declaration)
        || definition.module.ports().filter_map(|port| port.expr()).any(in_expr)
        || definition.module.items().any(in_item)
}
