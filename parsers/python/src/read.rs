//! `gatebench.read`

use crate::background::{self, Stoppable};
use crate::errors::{Failure, warn};
use crate::netlist::Netlist;
use crate::store::{Design, Shared};
use crate::text::{Paths, Text};
use gatebench_circuit::Library;
use gatebench_hand::Hand;
use gatebench_netlist::{Options, RelativeTo};
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};
use std::sync::Arc;

/// Reads the files of one design, compressed or not.
///
/// `paths`, and each option that takes paths, is one path or several. `defines` maps macros to their
/// text, or lists them as "NAME" or "NAME=TEXT". `liberty` gives pin directions, and so do the cell
/// models of `library_files` and `library_dirs`, which are Verilog's -v and -y. `file_lists` is -f.
/// `threads` is the most to use in reading and writing; the default is one per core.
#[pyfunction]
#[pyo3(signature = (
    paths=None, *, liberty=None, defines=None, include_dirs=None, library_files=None,
    library_dirs=None, file_lists=None, top=None, threads=None, strict=false,
))]
#[expect(clippy::too_many_arguments)]
pub fn read(
    py: Python<'_>,
    paths: Option<Paths>,
    liberty: Option<Paths>,
    defines: Option<Bound<'_, PyAny>>,
    include_dirs: Option<Paths>,
    library_files: Option<Paths>,
    library_dirs: Option<Paths>,
    file_lists: Option<Paths>,
    top: Option<Text>,
    threads: Option<usize>,
    strict: bool,
) -> PyResult<Netlist> {
    let list = |paths: Option<Paths>| paths.unwrap_or_default().0;
    let (mut files, threads) = (gatebench_netlist::Design::default(), threads.unwrap_or(0));
    (files.options.threads, files.options.strict) = (threads, strict);
    (files.options.include_dirs, files.options.library_dirs) =
        (list(include_dirs), list(library_dirs));
    let defines = defines.map_or(Ok(Vec::new()), |defines| macros(&defines))?;
    let (design, mut warnings) = background::run(py, move |stop| {
        list(file_lists).iter().try_for_each(|it| files.add_list(it, RelativeTo::WorkingFolder))?;
        files.files.extend(list(paths));
        if files.files.is_empty() {
            return Err(Failure::new("there is no file to read"));
        }
        list(library_files).into_iter().for_each(|path| files.add_library_file(path));
        files.options.defines.extend(defines);
        let mut library = Library::default();
        list(liberty).iter().try_for_each(|path| library.read(path))?;
        let parser = Stoppable(Hand::default(), stop);
        let netlist = gatebench_netlist::read(&parser, &files.sources(), &files.options)?;
        let design = Design { netlist: Arc::new(netlist), library: Arc::new(library), top };
        if design.top.is_some() {
            design.query().tops()?;
        }
        Ok((design, files.warnings))
    })?;
    warnings.extend_from_slice(design.netlist.warnings());
    warn(py, warnings)?;
    Ok(Netlist(Shared::new(design, threads)))
}

fn macros(defines: &Bound<'_, PyAny>) -> PyResult<Vec<(String, String)>> {
    let texts: Vec<String> = if let Ok(mapping) = defines.cast::<PyMapping>() {
        let entries: Vec<(String, Option<Bound<'_, PyAny>>)> = mapping.items()?.extract()?;
        let spell = |(name, text): (String, Option<Bound<'_, PyAny>>)| {
            let Some(text) = text else { return name };
            text.extract::<i64>()
                .map_or_else(|_| format!("{name}={text}"), |it| format!("{name}={it}"))
        };
        entries.into_iter().map(spell).collect()
    } else if defines.is_instance_of::<PyString>() {
        vec![defines.extract()?]
    } else {
        defines.try_iter()?.map(|text| text?.extract()).collect::<PyResult<_>>()?
    };
    texts.iter().map(|text| Ok(Options::parse_define(text).map_err(Failure::new)?)).collect()
}
