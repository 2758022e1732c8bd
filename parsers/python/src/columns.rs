//! All instances or pins of a netlist as lists of equal length.

use crate::text::{Key, Text, string};
use gatebench_netlist::{Instance, Netlist};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

type Object<'py> = Bound<'py, PyAny>;

pub fn instances<'py>(py: Python<'py>, netlist: &Netlist) -> PyResult<Bound<'py, PyDict>> {
    table(
        py,
        netlist,
        ["module", "name", "cell", "line"],
        |instance, [module, name, cell], _, row| {
            row([module, name, cell, &instance.line().into_bound_py_any(py)?])
        },
    )
}

pub fn pins<'py>(py: Python<'py>, netlist: &Netlist) -> PyResult<Bound<'py, PyDict>> {
    table(
        py,
        netlist,
        ["module", "instance", "cell", "pin", "connection"],
        |instance, [module, name, cell], pins, row| {
            pins.iter().zip(instance.connections()).try_for_each(|(pin, connection)| {
                row([
                    module,
                    name,
                    cell,
                    pin,
                    &Text::of_expr(connection.expr()).into_bound_py_any(py)?,
                ])
            })
        },
    )
}

/// `fill` gets each instance, the names of its module, itself and its cell, and those of its pins.
/// A name that repeats is one object.
fn table<'py, const N: usize>(
    py: Python<'py>,
    netlist: &Netlist,
    titles: [&str; N],
    fill: impl Fn(
        Instance<'_>,
        [&Object<'py>; 3],
        &[Object<'py>],
        &dyn Fn([&Object<'py>; N]) -> PyResult<()>,
    ) -> PyResult<()>,
) -> PyResult<Bound<'py, PyDict>> {
    let columns = titles.map(|_| PyList::empty(py));
    let row = |cells: [&Object<'py>; N]| {
        columns.iter().zip(cells).try_for_each(|(column, cell)| column.append(cell))
    };
    let of_shape =
        |shape: gatebench_netlist::Shape<'_>| -> PyResult<(Object<'py>, Vec<Object<'py>>)> {
            // A column has one type, so positions are strings too.
            let pin = |(position, name)| {
                Ok(Key::new(name, position).into_pyobject(py)?.str()?.into_any())
            };
            Ok((
                string(py, shape.cell())?.into_any(),
                shape.pins().enumerate().map(pin).collect::<PyResult<_>>()?,
            ))
        };
    let shapes = netlist.shapes().map(of_shape).collect::<PyResult<Vec<_>>>()?;
    for module in netlist.modules() {
        let module_name = string(py, module.name())?.into_any();
        for instance in module.instances() {
            py.check_signals()?;
            let (cell, pins) = &shapes[instance.shape().index()];
            fill(
                instance,
                [&module_name, &string(py, instance.name())?.into_any(), cell],
                pins,
                &row,
            )?;
        }
    }
    PyDict::from_sequence(&titles.into_iter().zip(columns).collect::<Vec<_>>().into_pyobject(py)?)
}
