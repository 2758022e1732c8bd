//! The netlist behind a set of handles.
//!
//! Readers take a share of it and hold no lock, so Python code that runs meanwhile cannot deadlock.
//! An edit needs the only share.

use crate::background;
use crate::errors::Failure;
use crate::text::{Key, Text};
use gatebench_circuit::{Circuit, CircuitEditor, Library, Query};
use gatebench_hand::Hand;
use gatebench_netlist::{Netlist, Shape};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// All that linking needs. It can go to another thread.
#[derive(Clone)]
pub struct Design {
    pub netlist: Arc<Netlist>,
    pub library: Arc<Library>,
    pub top: Option<Text>,
}

impl Design {
    /// With the library and the top of `other`, where it has none.
    pub fn or(&self, other: &Self) -> Self {
        let library = if self.library.is_empty() { &other.library } else { &self.library };
        let top = self.top.clone().or(other.top.clone());
        Self { netlist: self.netlist.clone(), library: library.clone(), top }
    }

    pub fn query(&self) -> Query<'_> {
        Query::new(&self.netlist, &self.library, self.top.as_ref().map(AsRef::as_ref))
    }

    pub fn link(&self) -> Result<Circuit<'_>, Failure> {
        Ok(Circuit::link(&self.netlist, &self.library, self.top.as_ref().map(AsRef::as_ref))?)
    }
}

struct State {
    design: Design,
    /// The pins of each shape as Python's objects, which then are made and hashed once.
    keys: Vec<Option<Py<PyTuple>>>,
}

pub struct Store {
    state: Mutex<State>,
    parser: Hand,
    pub threads: usize,
}

/// A share in a store. Those of one store are equal.
#[derive(Clone)]
pub struct Shared(Arc<Store>);

impl Shared {
    pub fn new(design: Design, threads: usize) -> Self {
        let state = Mutex::new(State { design, keys: Vec::new() });
        Self(Arc::new(Store { state, parser: Hand::default(), threads }))
    }
}

impl std::ops::Deref for Shared {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.0
    }
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Shared {}

impl std::hash::Hash for Shared {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Store {
    /// No Python code may run while this is held.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn netlist(&self) -> Arc<Netlist> {
        self.state().design.netlist.clone()
    }

    pub fn design(&self) -> Design {
        self.state().design.clone()
    }

    /// The chosen top stays that under a new name.
    pub fn follow_top(&self, old: &Text, new: Text) {
        if let Some(top) = self.state().design.top.as_mut().filter(|top| *top == old) {
            *top = new;
        }
    }

    pub fn ask<T>(
        &self,
        question: impl FnOnce(Query<'_>) -> Result<T, gatebench_circuit::Error>,
    ) -> Result<T, Failure> {
        Ok(question(self.state().design.query())?)
    }

    /// Waits while other threads write or check the netlist.
    pub fn edit<T, E: Into<Failure>>(
        &self,
        py: Python<'_>,
        edit: impl FnOnce(&mut CircuitEditor<'_>) -> Result<T, E>,
    ) -> PyResult<T> {
        loop {
            let was_busy = background::is_busy();
            let mut state = self.state();
            let Design { netlist, library, top } = &mut state.design;
            if let Some(netlist) = Arc::get_mut(netlist) {
                let top = top.as_ref().map(AsRef::as_ref);
                let outcome = edit(&mut CircuitEditor::new(netlist, library, top, &self.parser));
                drop(state);
                return Ok(outcome.map_err(Into::into)?);
            }
            drop(state);
            if !was_busy {
                let cause =
                    "the netlist cannot be edited in the middle of another call that reads it";
                return Err(Failure::new(cause).into());
            }
            py.detach(|| std::thread::sleep(Duration::from_millis(1)));
            py.check_signals()?;
        }
    }

    pub fn keys<'py>(&self, py: Python<'py>, shape: Shape<'_>) -> PyResult<Bound<'py, PyTuple>> {
        if let Some(Some(keys)) = self.state().keys.get(shape.index()) {
            return Ok(keys.bind(py).clone());
        }
        let keys = PyTuple::new(py, shape.pins().enumerate().map(|(at, name)| Key::new(name, at)))?;
        if shape.may_change() {
            return Ok(keys);
        }
        let known = &mut self.state().keys;
        known.resize_with(known.len().max(shape.index() + 1), || None);
        known[shape.index()] = Some(keys.clone().unbind());
        Ok(keys)
    }
}
