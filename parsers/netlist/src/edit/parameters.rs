//! Changes the parameters and attributes of instances, and `defparam`s.

use super::editor::{Editor, check_spelling};
use super::error::{Edit, EditError};
use super::key::PinKey;
use super::sketch::{AssignmentSketch, InstanceSketch, ListEntry};
use super::text::Nameable;
use super::value::{Value, ValueNode};
use crate::diagnostic::quoted;
use crate::model::EntryId;
use crate::model::segment::Form;
use crate::{InstanceId, ModuleId, Netlist};

impl Editor<'_> {
    /// Gives a parameter a value. If a `defparam` of the same module sets it, that is what changes.
    pub fn set_parameter(
        &mut self,
        id: InstanceId,
        parameter: PinKey<'_>,
        text: impl AsRef<[u8]>,
    ) -> Edit {
        let instance = self.instance(id)?;
        let refuse = |cause: String| EditError::of_instance(instance, cause);
        let value = self.value(id.module, text.as_ref(), Nameable::Parameters)?;
        if let PinKey::Name(name) = parameter {
            check_spelling(name)?;
            if instance.is_primitive() {
                return Err(refuse("the delays of a gate primitive go by position".into()));
            }
            let defparams = self.defparams_of(id, name)?;
            if !defparams.is_empty() {
                for id in defparams {
                    self.netlist.change_defparam(id, |[_, old]| *old = value.clone());
                }
                return Ok(());
            }
            if let Some(module) = self.netlist.find_module(instance.cell())
                && !module.is_leaf()
                && !module.parameters().any(|parameter| parameter.name() == name)
            {
                let module = quoted(module.name());
                return Err(refuse(format!("{module} has no parameter {parameter}")));
            }
        }
        let mut sketch = InstanceSketch::of(instance);
        set_entry(&mut sketch.modifiers.parameters, Form::List, parameter, Some(value))
            .map_err(|cause| refuse(format!("it can have no parameter {parameter}: {cause}")))?;
        sketch.replace(self.netlist, id);
        Ok(())
    }

    /// Takes out the value of a parameter that is given by name, and its `defparam`.
    pub fn remove_parameter(&mut self, id: InstanceId, name: impl AsRef<[u8]>) -> Edit {
        let (instance, name) = (self.instance(id)?, name.as_ref());
        let (defparams, mut sketch) = (self.defparams_of(id, name)?, InstanceSketch::of(instance));
        if remove_entry(&mut sketch.modifiers.parameters, Form::List, name) {
            sketch.replace(self.netlist, id);
        } else if defparams.is_empty() {
            let cause = format!("it has no parameter {}", quoted(name));
            return Err(EditError::of_instance(instance, cause));
        }
        defparams.into_iter().for_each(|defparam| self.netlist.bury_assignment(defparam));
        Ok(())
    }

    /// Gives an instance an attribute. Empty text leaves it without a value, and `None` removes it.
    pub fn set_attribute(&mut self, id: InstanceId, name: &[u8], text: Option<&[u8]>) -> Edit {
        let mut sketch = InstanceSketch::of(self.instance(id)?);
        self.change_attribute(id.module, &mut sketch.modifiers.attributes, name, text)?;
        sketch.replace(self.netlist, id);
        Ok(())
    }

    /// [`Self::set_attribute`] for a module.
    pub fn set_module_attribute(&mut self, id: ModuleId, name: &[u8], text: Option<&[u8]>) -> Edit {
        let (context, tree) = self.module(id)?.attribute_tree();
        let mut list = tree.map(|tree| Value::of_tree(context, tree));
        self.change_attribute(id, &mut list, name, text)?;
        let tree = list.map(|list| list.store(self.netlist.side_segment(id)));
        self.netlist.module_edits(id).attributes = Some(tree);
        Ok(())
    }

    fn change_attribute(
        &self,
        module: ModuleId,
        list: &mut Option<Value>,
        name: &[u8],
        text: Option<&[u8]>,
    ) -> Edit {
        check_spelling(name)?;
        let Some(text) = text else {
            let missing = || EditError::new(format!("there is no attribute {}", quoted(name)));
            return remove_entry(list, Form::Attributes, name).then_some(()).ok_or_else(missing);
        };
        let value = (!text.is_empty()).then(|| self.value(module, text, Nameable::Parameters));
        set_entry(list, Form::Attributes, PinKey::Name(name), value.transpose()?)
            .map_err(EditError::new)
    }

    /// Those that set this parameter of the instance. One from afar would undo an edit here.
    fn defparams_of(&self, id: InstanceId, parameter: &[u8]) -> Edit<Vec<EntryId>> {
        let (instance, mut found) = (self.instance(id)?, Vec::new());
        for defparam in instance.near_defparams().into_iter().chain(instance.far_defparams()) {
            let (at, path) = (defparam.assignment.id(), defparam.assignment.path());
            if path[defparam.step + 1..] != [parameter] {
                continue;
            }
            if at.module != id.module || instance.range().is_some() {
                let [parameter, module] =
                    [parameter, defparam.assignment.context.module().name()].map(quoted);
                let cause =
                    format!("a defparam in {module} sets {parameter} for only a part of it");
                return Err(EditError::of_instance(instance, cause));
            }
            found.push(at);
        }
        Ok(found)
    }
}

impl Netlist {
    fn change_defparam(&mut self, id: EntryId, change: impl FnOnce(&mut [Value; 2])) {
        if let Some(mut sketch) = self.assignment(id).map(AssignmentSketch::of_defparam) {
            change(&mut sketch.sides);
            sketch.replace(self, id);
        }
    }

    /// Changes one name on the path of each of these `defparam`s.
    pub(super) fn rename_steps(&mut self, steps: &[(EntryId, usize)], name: &[u8]) {
        for &(id, step) in steps {
            self.change_defparam(id, |[path, _]| {
                let ends_member = |at: &usize| {
                    path.0.get(at + 1) == Some(&ValueNode::Branch(Form::Member, at + 1))
                };
                let at = (0..path.0.len()).filter(|at| *at == 0 || ends_member(at)).nth(step);
                if let Some(ValueNode::Word(_, old)) = at.map(|at| &mut path.0[at]) {
                    *old = name.into();
                }
            });
        }
    }
}

fn entries_of(list: &Option<Value>) -> Vec<ListEntry> {
    let entry = |value: Value| match &value.0[..] {
        [ValueNode::Word(_, name), .., ValueNode::Branch(Form::Named, _)] => {
            ListEntry::new(PinKey::Name(name), value.children().into_iter().nth(1))
        }
        _ => ListEntry { value: Some(value), ..ListEntry::default() },
    };
    list.iter().flat_map(Value::children).map(entry).collect()
}

fn list_of(form: Form, entries: Vec<ListEntry>) -> Option<Value> {
    let child = |ListEntry { name, value, .. }| match name {
        Some(name) => {
            Some(Value::branch(Form::Named, [Value::name(&name)].into_iter().chain(value)))
        }
        None => value,
    };
    (!entries.is_empty()).then(|| Value::branch(form, entries.into_iter().filter_map(child)))
}

fn set_entry(
    list: &mut Option<Value>,
    form: Form,
    key: PinKey<'_>,
    value: Option<Value>,
) -> Result<(), String> {
    let mut entries = entries_of(list);
    let find = |name: &[u8]| entries.iter().rposition(|entry| entry.name.as_deref() == Some(name));
    let place =
        key.place(entries.len(), entries.first().map(|first| first.name.is_some()), find)?;
    entries.splice(place..entries.len().min(place + 1), [ListEntry::new(key, value)]);
    *list = list_of(form, entries);
    Ok(())
}

/// Says whether it was there.
fn remove_entry(list: &mut Option<Value>, form: Form, name: &[u8]) -> bool {
    let (gone, kept): (Vec<_>, _) =
        entries_of(list).into_iter().partition(|entry| entry.name.as_deref() == Some(name));
    *list = list_of(form, kept);
    !gone.is_empty()
}
