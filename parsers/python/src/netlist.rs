//! `gatebench.Netlist` and `gatebench.diff`

use crate::background::{self, Stoppable};
use crate::cells::Cell;
use crate::collections::Modules;
use crate::errors::{Failure, warn, warn_of_gaps};
use crate::handles::{Instance, Module};
use crate::reports::{Difference, Finding};
use crate::signal::{Origin, Signal};
use crate::store::Shared;
use crate::text::{Key, Text};
use crate::{columns, views, writing};
use gatebench_circuit::{CellPin, Query};
use gatebench_netlist::{Counts, Drafts, OutputFile, Style};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use std::path::PathBuf;

/// A design, as `read` gives it.
#[pyclass(frozen, module = "gatebench")]
pub struct Netlist(pub Shared);

#[pymethods]
impl Netlist {
    /// The modules, in file order.
    #[getter]
    fn modules(&self) -> Modules {
        Modules(self.0.clone())
    }

    /// The top that was given to `read`, or else each module that nothing instantiates.
    #[getter]
    fn tops(&self) -> PyResult<Vec<Module>> {
        let handle =
            |top: gatebench_netlist::Module<'_>| Module { store: self.0.clone(), id: top.id() };
        Ok(self.0.ask(|query| Ok(query.tops()?.into_iter().map(handle).collect()))?)
    }

    /// The drivers and loads of the bit that `path` names, such as "core/sum[3]" or "core/U7/Y".
    fn net(&self, py: Python<'_>, path: Text) -> PyResult<Signal> {
        Signal::new(py, &self.0, Origin::Path(path))
    }

    /// The instance that `path` names, such as "core/alu/U7". An edit of it changes its module.
    fn instance(&self, path: Text) -> PyResult<Instance> {
        Ok(Instance::new(&self.0, self.0.ask(|query| query.occurrence(&path))?))
    }

    /// A mapping from the name of each Liberty cell, and of each module that is a leaf, to its Cell.
    #[getter]
    fn cells<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        views::by_name(this, "cell")
    }

    fn _cell_names(&self) -> PyResult<Vec<Text>> {
        Ok(self.0.ask(|query| Ok(query.leaves().into_iter().map(Text::of).collect()))?)
    }

    fn _find_cell(&self, name: Text) -> PyResult<Option<Cell>> {
        let find = |query: Query<'_>| query.is_leaf(&name.0).then(|| Cell::find(query, name))?;
        Ok(self.0.ask(|query| Ok(find(query)))?)
    }

    /// The direction of each pin of a Liberty cell or a module, or None if the cell is undefined.
    ///
    /// A direction is "input", "output", "three-state", "inout", "power" or "unknown".
    fn pin_directions<'py>(
        &self,
        py: Python<'py>,
        cell: Text,
    ) -> PyResult<Option<Bound<'py, PyDict>>> {
        let describe = |pin: &CellPin| (Text::of(pin.name()), pin.direction().name());
        let pins: Option<Vec<_>> = self.0.ask(|query| {
            Ok(query.cell(&cell).map(|cell| cell.pins().iter().map(describe).collect()))
        })?;
        pins.map(|pins| pins.into_py_dict(py)).transpose()
    }

    /// Each undefined cell, with the width of the widest connection on each of its pins.
    fn undefined_cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let describe = |(position, pin): (usize, &CellPin)| {
            (Key::new(Some(pin.name()).filter(|name| !name.is_empty()), position), pin.width())
        };
        let (design, all) = (self.0.design(), PyDict::new(py));
        for (name, cell) in design.link()?.undefined_cells().map_err(Failure::from)? {
            let pins = cell.pins().iter().enumerate().map(describe).into_py_dict(py)?;
            all.set_item(Text::of(name), pins)?;
        }
        Ok(all)
    }

    /// Removes the one instance that each path names. A module on the way that is also used
    /// elsewhere is copied first.
    #[pyo3(signature = (*paths))]
    fn remove_paths(&self, py: Python<'_>, paths: Vec<Text>) -> PyResult<()> {
        self.0.edit(py, |editor| editor.remove_paths(&paths).map(drop))
    }

    /// Removes the cells with outputs that reach no port of the top, and the modules that it does not
    /// use. Gives the number of instances that went.
    ///
    /// Unknown cells, `dont_touch` instances and the cells or instances that match a glob of `keep`
    /// stay, with what they read.
    #[pyo3(signature = (*, keep=Vec::new()), text_signature = "($self, *, keep=())")]
    fn remove_dead(&self, py: Python<'_>, keep: Vec<Text>) -> PyResult<usize> {
        self.0.edit(py, |editor| {
            keep.iter().for_each(|glob| editor.keep(glob));
            editor.remove_dead().map(|swept| swept.instances.len())
        })
    }

    /// Ties each bit that has a load and no driver to 0 or 1, and gives their number.
    ///
    /// That takes an `assign`, or an instance of `cell`. With `only_lost`, bits that were read without a
    /// driver stay so, as with `write --tie-off`.
    #[pyo3(signature = (value, cell=None, *, only_lost=false))]
    fn tie_off(
        &self,
        py: Python<'_>,
        value: u8,
        cell: Option<Text>,
        only_lost: bool,
    ) -> PyResult<u64> {
        if value > 1 {
            return Err(PyValueError::new_err("a bit is tied to 0 or 1"));
        }
        self.0.edit(py, |editor| {
            let bits = if only_lost { editor.lost_drivers() } else { editor.undriven() }?;
            match cell {
                Some(cell) => editor.tie_off_with(&bits, value == 1, cell),
                None => editor.tie_off(&bits, value == 1),
            }
        })
    }

    /// Gives each instance of a module its own copy, and removes the modules that are not used.
    fn uniquify(&self, py: Python<'_>) -> PyResult<()> {
        self.0.edit(py, |editor| editor.uniquify().map(drop))
    }

    /// Dissolves the hierarchy into the top, joining names with "/", and removes the other modules.
    fn flatten(&self, py: Python<'_>) -> PyResult<()> {
        self.0.edit(py, |editor| editor.flatten().map(drop))
    }

    /// How often each leaf cell stands in the flattened design, the most used first.
    fn cell_usage<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let design = self.0.design();
        let usage = design.link()?.usage().map_err(Failure::from)?;
        warn_of_gaps(py, &usage.gaps)?;
        usage.cells.iter().map(|cell| (Text::of(cell.name), cell.count)).into_py_dict(py)
    }

    /// The structural faults. Nets on the pins of undefined cells are never called undriven.
    fn check(&self, py: Python<'_>) -> PyResult<Vec<Finding>> {
        let design = self.0.design();
        let checked = background::run(py, move |_| Ok(design.link()?.check()?))?;
        warn_of_gaps(py, &checked.gaps)?;
        if let Some(first) = checked.undefined.first() {
            let which = format!("{} in all, such as {first}", checked.undefined.len());
            warn(py, [format!("the pins of undefined cells were not checked: {which}")])?;
        }
        Ok(checked.findings.into_iter().map(Finding).collect())
    }

    /// The counts of `gatebench stats`.
    fn counts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let counts = self.0.netlist().counts();
        let counts = [
            ("modules", counts.modules),
            ("ports", counts.ports),
            ("instances", counts.instances),
            ("connections", counts.connections),
            ("assigns", counts.assigns),
            ("nets", counts.nets),
            ("opaque", counts.opaque),
        ];
        counts.into_py_dict(py)
    }

    /// The fingerprint of `gatebench stats --digest`.
    fn digest(&self, py: Python<'_>) -> PyResult<String> {
        let netlist = self.0.netlist();
        background::run(py, move |_| Ok(netlist.digest().to_string()))
    }

    /// Every instance as a row of the lists "module", "name", "cell" and "line".
    ///
    /// `pandas.DataFrame` and `polars.DataFrame` take the result as it is.
    fn instance_columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        columns::instances(py, &self.0.netlist())
    }

    /// Every pin as a row of the lists "module", "instance", "cell", "pin" and "connection".
    fn pin_columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        columns::pins(py, &self.0.netlist())
    }

    /// Adds an empty module.
    fn add_module(&self, py: Python<'_>, name: Text) -> PyResult<Module> {
        let id = self.0.edit(py, |editor| editor.add_module(name))?;
        Ok(Module { store: self.0.clone(), id })
    }

    /// Writes one file, whole or not at all, and compressed if its ending says so.
    ///
    /// The style "original" keeps the input's bytes but for the edited statements. The others are
    /// "compact" and "pyverilog".
    #[pyo3(signature = (path, style="original"))]
    fn write(&self, py: Python<'_>, path: PathBuf, style: &str) -> PyResult<()> {
        let style = match style {
            "original" => Style::Original,
            "compact" => Style::Compact,
            "pyverilog" => Style::Pyverilog,
            _ => {
                let message =
                    format!("a style is 'original', 'compact' or 'pyverilog', not '{style}'");
                return Err(PyValueError::new_err(message));
            }
        };
        let (netlist, threads) = (self.0.netlist(), self.0.threads);
        warn(py, netlist.write_warnings(style))?;
        let written = writing::write(py, &path, move |path, stop, announce| {
            let (mut file, mut drafts) =
                (Stoppable(OutputFile::create_announced(path, announce)?, stop), Drafts::default());
            netlist.write_as(path, &mut file, style, threads)?;
            drafts.add(file.0).map(|()| drafts)
        });
        written.map(drop)
    }

    /// Writes each file of the design into `folder`, in the original style, and gives their paths.
    fn write_files(&self, py: Python<'_>, folder: PathBuf) -> PyResult<Vec<PathBuf>> {
        let netlist = self.0.netlist();
        warn(py, netlist.write_warnings(Style::Original))?;
        writing::write(py, &folder, move |folder, _, announce| {
            netlist.draft_files(folder, announce)
        })
    }

    fn __repr__(&self) -> String {
        let Counts { modules, instances, nets, .. } = self.0.netlist().counts();
        format!("<Netlist: modules {modules}, instances {instances}, nets {nets}>")
    }
}

/// How two netlists differ as circuits. The list is empty if they are the same circuit.
///
/// With `logic`, what they compute is compared, as by `gatebench diff --logic`.
/// If only one was read with `liberty` or `top`, that holds for both.
#[pyfunction]
#[pyo3(signature = (old, new, *, logic = false))]
pub fn diff(
    py: Python<'_>,
    old: &Netlist,
    new: &Netlist,
    logic: bool,
) -> PyResult<Vec<Difference>> {
    let (old, new) = (old.0.design(), new.0.design());
    let (old, new) = (old.or(&new), new.or(&old));
    let compared = background::run(py, move |_| {
        let (old, new) = (old.link()?, new.link()?);
        Ok(match logic {
            true => gatebench_circuit::diff_logic(&old, &new)?.compared,
            false => gatebench_circuit::diff(&old, &new)?,
        })
    })?;
    warn_of_gaps(py, &compared.gaps)?;
    Ok(compared.differences.into_iter().map(Difference).collect())
}
