//! Names and paths on their way between Rust and Python.

use gatebench_netlist::{Expr, PinKey};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyMapping, PyString};
use std::path::{Path, PathBuf};

/// Bytes that are a `str` in Python. Those that are not UTF-8 become surrogates, as in file names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Text(pub Vec<u8>);

pub fn string<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyString>> {
    PyString::from_bytes(py, bytes).or_else(|_| {
        let (encoding, errors) = (Some(c"utf-8"), Some(c"surrogateescape"));
        PyString::from_encoded_object(&PyBytes::new(py, bytes), encoding, errors)
    })
}

impl Text {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(bytes.as_ref().to_vec())
    }

    pub fn of_path(path: &Path) -> Self {
        Self::of(path.as_os_str().as_encoded_bytes())
    }

    /// Empty for an open pin.
    pub fn of_expr(expr: Option<Expr<'_>>) -> Self {
        Self(expr.map(|expr| expr.to_verilog().into()).unwrap_or_default())
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        String::from_utf8_lossy(&self.0).fmt(f)
    }
}

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let string = object.cast::<PyString>()?;
        let bytes = string.encode_utf8().or_else(|_| -> PyResult<_> {
            Ok(string.call_method1("encode", ("utf-8", "surrogateescape"))?.cast_into()?)
        })?;
        Ok(Self::of(bytes.as_bytes()))
    }
}

impl<'py> IntoPyObject<'py> for &Text {
    type Target = PyString;
    type Output = Bound<'py, PyString>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        string(py, &self.0)
    }
}

impl<'py> IntoPyObject<'py> for Text {
    type Target = PyString;
    type Output = Bound<'py, PyString>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        string(py, &self.0)
    }
}

/// A pin or a parameter: its name, or its position from 0.
#[derive(Clone, IntoPyObject, IntoPyObjectRef)]
pub enum Key {
    Name(Text),
    Position(usize),
}

impl Key {
    /// `.*`, whose name is empty in the model, is `*`.
    pub fn new(name: Option<impl AsRef<[u8]>>, position: usize) -> Self {
        match name.as_ref().map(AsRef::as_ref) {
            None => Self::Position(position),
            Some([]) => Self::Name(Text::of("*")),
            Some(name) => Self::Name(Text::of(name)),
        }
    }

    pub fn get(&self) -> PinKey<'_> {
        match self {
            Self::Name(name) => PinKey::Name(&name.0),
            Self::Position(position) => PinKey::Position(*position),
        }
    }
}

impl FromPyObject<'_, '_> for Key {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyInt>() {
            object.extract().map(Self::Position)
        } else {
            object.extract().map(Self::Name)
        }
    }
}

/// A mapping from pins to connections, or a sequence of connections by position.
pub struct Entries<T>(pub Vec<(Key, T)>);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Entries<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(match object.cast::<PyMapping>() {
            Ok(mapping) => mapping.items()?.extract()?,
            Err(_) => (0..).map(Key::Position).zip(object.extract::<Vec<T>>()?).collect(),
        }))
    }
}

/// One path, or any iterable of them.
#[derive(Default)]
pub struct Paths(pub Vec<PathBuf>);

impl FromPyObject<'_, '_> for Paths {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match (object.extract(), object.try_iter()) {
            (Ok(path), _) => Ok(Self(vec![path])),
            (Err(_), Ok(paths)) => {
                paths.map(|path| path?.extract()).collect::<PyResult<_>>().map(Self)
            }
            (Err(error), Err(_)) => Err(error),
        }
    }
}
