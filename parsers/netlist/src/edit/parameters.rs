//! Changes the parameters of instances.

use super::sketch::{Entry, Sketch, place_of};
use super::value::{Names, Part, Value};
use super::{Edit, EditError, Editor, PinKey, check_spelling};
use crate::InstanceId;
use crate::diagnostic::quoted;
use crate::model::segment::{Form, Leaf};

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
        let value = self.value(id.module, text.as_ref(), Names::Parameters)?;
        if let PinKey::Name(name) = parameter {
            check_spelling(name)?;
            if instance.is_primitive() {
                return Err(refuse("the delays of a gate primitive go by position".into()));
            }
            let defparams = self.defparams_of(id, name)?;
            if !defparams.is_empty() {
                defparams
                    .into_iter()
                    .for_each(|defparam| self.netlist.set_defparam(defparam, &value));
                return Ok(());
            }
        }
        let mut sketch = Sketch::of(instance);
        let mut entries = entries_of(&sketch);
        let place = place_of(parameter, entries.iter().map(|entry| entry.name.as_deref()))
            .map_err(|cause| refuse(format!("it can have no parameter {parameter}: {cause}")))?;
        if place == entries.len() {
            entries.push(Entry::new(parameter));
        }
        entries[place].value = Some(value);
        sketch.parameters = list_of(entries);
        sketch.replace(self.netlist, id);
        Ok(())
    }

    /// Takes out the value of a parameter that is given by name, and its `defparam`.
    pub fn remove_parameter(&mut self, id: InstanceId, name: impl AsRef<[u8]>) -> Edit {
        let (instance, name) = (self.instance(id)?, name.as_ref());
        let defparams = self.defparams_of(id, name)?;
        let mut sketch = Sketch::of(instance);
        let (gone, kept): (Vec<_>, _) =
            entries_of(&sketch).into_iter().partition(|entry| entry.name.as_deref() == Some(name));
        if gone.is_empty() && defparams.is_empty() {
            return Err(EditError::of_instance(
                instance,
                format!("it has no parameter {}", quoted(name)),
            ));
        }
        if !gone.is_empty() {
            sketch.parameters = list_of(kept);
            sketch.replace(self.netlist, id);
        }
        defparams.into_iter().for_each(|defparam| self.netlist.remove_defparam(defparam));
        Ok(())
    }
}

fn entries_of(sketch: &Sketch) -> Vec<Entry> {
    let entry = |value: Value| match &value.0[..] {
        [Part::Word(_, name), .., Part::Branch(Form::Named, _)] => {
            Entry { value: value.children().into_iter().nth(1), ..Entry::new(PinKey::Name(name)) }
        }
        _ => Entry { value: Some(value), ..Entry::default() },
    };
    sketch.parameters.iter().flat_map(Value::children).map(entry).collect()
}

fn list_of(entries: Vec<Entry>) -> Option<Value> {
    let child = |Entry { name, value, .. }| match name {
        Some(name) => Some(Value::branch(
            Form::Named,
            [Value::word(Leaf::Name, &name)].into_iter().chain(value),
        )),
        None => value,
    };
    (!entries.is_empty()).then(|| Value::branch(Form::List, entries.into_iter().filter_map(child)))
}
