//! The order in which a netlist's parts are encoded.

use crate::{Item, Module, Netlist};

/// A step of the walk over a whole netlist. An [`Item::Module`] stands for the header alone.
#[derive(Clone, Copy)]
pub(super) enum Record<'a> {
    Item(Item<'a>),
    EndModule,
}

pub(super) fn parts(netlist: &Netlist) -> impl Iterator<Item = Record<'_>> {
    netlist.items().flat_map(|item| {
        let module = if let Item::Module(module) = item { Some(module) } else { None };
        std::iter::once(Record::Item(item)).chain(module.into_iter().flat_map(parts_after_header))
    })
}

/// What a header declares counts as if it stood first in the body.
pub(super) fn parts_after_header(module: Module<'_>) -> impl Iterator<Item = Record<'_>> {
    let items = module.all_items();
    items.map(Record::Item).chain([Record::EndModule])
}
