//! All instances or pins of a netlist as lists of equal length.

use crate::text::{Key, Text, string};
use gatebench_netlist::{Instance, Netlist};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList};

type Object<'py> = Bound<'py, PyAny>;

pub fn instances<'py>(py: Python<'py>, netlist: &Netlist) -> PyResult<Bound<'py, PyDict>> {
    let table = Table::new(py, ["module", "name", "cell", "line"]);
    for_each_instance(py, netlist, |instance, [module, name, cell], _| {
        table.add([module, name, cell, &instance.line().into_bound_py_any(py)?])
    })?;
    table.0.into_py_dict(py)
}

pub fn pins<'py>(py: Python<'py>, netlist: &Netlist) -> PyResult<Bound<'py, PyDict>> {
    let table = Table::new(py, ["module", "instance", "cell", "pin", "connection"]);
    for_each_instance(py, netlist, |instance, [module, name, cell], pins| {
        pins.iter().zip(instance.connections()).try_for_each(|(pin, connection)| {
            let text = Text::of_expr(connection.expr()).into_bound_py_any(py)?;
            table.add([module, name, cell, pin, &text])
        })
    })?;
    table.0.into_py_dict(py)
}

/// The title and the list of each column.
struct Table<'py, const N: usize>([(&'static str, Bound<'py, PyList>); N]);

impl<'py, const N: usize> Table<'py, N> {
    fn new(py: Python<'py>, titles: [&'static str; N]) -> Self {
        Self(titles.map(|title| (title, PyList::empty(py))))
    }

    fn add(&self, row: [&Object<'py>; N]) -> PyResult<()> {
        self.0.iter().zip(row).try_for_each(|((_, column), cell)| column.append(cell))
    }
}

/// `visit` also gets the names of the instance's module, itself and its cell, and those of its pins.
/// A name that repeats is one object.
fn for_each_instance<'py>(
    py: Python<'py>,
    netlist: &Netlist,
    visit: impl Fn(Instance<'_>, [&Object<'py>; 3], &[Object<'py>]) -> PyResult<()>,
) -> PyResult<()> {
    let (text, mut shapes) = (|bytes: &[u8]| string(py, bytes).map(Bound::into_any), Vec::new());
    // A column has one type, so positions are strings too.
    let pin = |(at, name)| Ok(Key::new(name, at).into_pyobject(py)?.str()?.into_any());
    for shape in netlist.shapes() {
        let pins: PyResult<Vec<_>> = shape.pins().enumerate().map(pin).collect();
        shapes.push((text(shape.cell())?, pins?));
    }
    for module in netlist.modules() {
        let module_name = text(module.name())?;
        for instance in module.instances() {
            py.check_signals()?;
            let (cell, pins) = &shapes[instance.shape().index()];
            visit(instance, [&module_name, &text(instance.name())?, cell], pins)?;
        }
    }
    Ok(())
}
