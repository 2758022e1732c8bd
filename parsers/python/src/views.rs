//! The mappings of `_views.py`, which call back into their owner's private methods.

use crate::text::Text;
use gatebench_netlist::NamedValue;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

type Object<'py> = Bound<'py, PyAny>;

/// A mapping over the methods `_NOUN_names` and `_find_NOUN` of `owner`.
pub fn by_name<'py>(owner: &Object<'py>, noun: &str) -> PyResult<Object<'py>> {
    let (names, find) =
        (owner.getattr(format!("_{noun}_names"))?, owner.getattr(format!("_find_{noun}"))?);
    owner.py().import("gatebench._views")?.call_method1("View", (noun, names, find))
}

/// A mapping over the methods `_attributes` and `_set_attribute` of `owner`.
pub fn attributes<'py>(owner: &Object<'py>) -> PyResult<Object<'py>> {
    let methods = (owner.getattr("_attributes")?, owner.getattr("_set_attribute")?);
    owner.py().import("gatebench._views")?.call_method1("Attributes", methods)
}

pub fn attribute_texts<'py, 'a>(
    py: Python<'py>,
    all: impl Iterator<Item = NamedValue<'a>>,
) -> PyResult<Bound<'py, PyDict>> {
    all.map(|it| (Text::of(it.name.unwrap_or_default()), Text::of_expr(it.value))).into_py_dict(py)
}
