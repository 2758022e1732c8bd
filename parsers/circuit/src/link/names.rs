//! Names as messages show them.

use crate::constant::indexed;
use crate::error::Error;
use bstr::{BStr, ByteSlice};
use gatebench_netlist::{Instance, Module, Netlist};
use std::borrow::Cow;

/// What an instance is called in paths. A gate that has no name is called by its line.
pub fn element_name(instance: Instance<'_>, index: Option<i64>) -> Cow<'_, BStr> {
    match (instance.name(), index) {
        (name, _) if name.is_empty() => {
            Cow::Owned(format!("<{} at line {}>", instance.cell(), instance.line()).into())
        }
        (name, None) => Cow::Borrowed(name),
        (name, index) => Cow::Owned(indexed(name, index)),
    }
}

/// Words that offer the name nearest to `typed`, if one is near.
pub fn suggestion<'n>(typed: &BStr, names: impl Iterator<Item = &'n BStr>) -> String {
    let typed = &typed[..typed.len().min(1000)];
    let score =
        |name: &'n BStr| (strsim::jaro_winkler(&typed.to_str_lossy(), &name.to_str_lossy()), name);
    let nearest = names
        .filter(|name| !name.is_empty())
        .map(score)
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    nearest.map_or(String::new(), |(_, name)| format!("; the nearest name is '{name}'"))
}

pub fn no_such_module(netlist: &Netlist, name: &[u8]) -> Error {
    let guess = suggestion(name.as_bstr(), netlist.modules().map(Module::name));
    Error::new(format!("there is no module '{}'{guess}", name.as_bstr()))
}
