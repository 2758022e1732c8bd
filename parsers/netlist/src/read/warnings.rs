//! Warnings of items that are kept as text, of assertions, and of modules that are defined twice.

use super::chunk::Chunk;
use crate::diagnostic::{Location, quoted};
use crate::{Diagnostic, Module, Netlist, TextKind};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

/// The most modules that each get a warning of their own.
const REPEATS_NAMED: usize = 20;

/// One warning for each kind and file, at the first such item.
#[derive(Default)]
pub(super) struct KeptItemWarnings {
    /// Each warning, with its kind and the number of items that it stands for.
    warnings: Vec<(Diagnostic, TextKind, u64)>,
    indices: HashMap<(Arc<Path>, TextKind), usize>,
}

impl KeptItemWarnings {
    /// Counts the kept `items` of a chunk, given by offset. With `strict`, fails on the first.
    pub fn note(
        &mut self,
        chunk: &Chunk,
        mut items: Vec<(usize, TextKind)>,
        strict: bool,
    ) -> Result<(), Diagnostic> {
        items.sort_by_key(|(offset, _)| *offset);
        let mut locator = chunk.locator();
        for (offset, kind) in items {
            let Some((what, hint)) = describe(kind) else { continue };
            let location = locator.location(offset);
            match self.indices.entry((location.file.clone(), kind)) {
                Entry::Occupied(index) => self.warnings[*index.get()].2 += 1,
                Entry::Vacant(slot) => {
                    let mut found = Diagnostic::error(location, what).with_hint(hint);
                    if kind != TextKind::Protected {
                        found = found.with_excerpt(chunk.text(), offset);
                    }
                    if strict {
                        return Err(found.with_suffix(", which strict reading refuses"));
                    }
                    slot.insert(self.warnings.len());
                    self.warnings.push((found, kind, 1));
                }
            }
        }
        Ok(())
    }

    pub fn first_encrypted(&self) -> Option<&Diagnostic> {
        let found = self.warnings.iter().find(|(_, kind, _)| *kind == TextKind::Protected);
        found.map(|(warning, ..)| warning)
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        let word = |(warning, _, count): (Diagnostic, TextKind, u64)| {
            warning.into_warning().with_suffix(&format!("; kept as text ({count} in this file)"))
        };
        self.warnings.into_iter().map(word).collect()
    }
}

/// The message and the hint for a kind of item, unless it is kept silently.
fn describe(kind: TextKind) -> Option<(&'static str, &'static str)> {
    const SYNTHESISE: &str = "if this file is RTL, synthesise it first";
    Some(match kind {
        TextKind::Directive | TextKind::Specify | TextKind::Variable => return None,
        TextKind::Always => ("'always' is behavioural code", SYNTHESISE),
        TextKind::Initial => ("'initial' is behavioural code", SYNTHESISE),
        TextKind::Function => ("'function' is behavioural code", SYNTHESISE),
        TextKind::Task => ("'task' is behavioural code", SYNTHESISE),
        TextKind::Generate => ("'generate' is not expanded", "instances inside it are not counted"),
        TextKind::Primitive => {
            ("'primitive' defines a truth table", "it does not count as a module")
        }
        TextKind::Protected => ("this region is encrypted", "nothing inside it is counted"),
    })
}

/// By IEEE 1364, `assert property (a);` is an instance of `assert`. One warning stands for all.
pub(super) fn of_assertions(netlist: &Netlist) -> Option<Diagnostic> {
    let asserts = |cell: &[u8]| matches!(cell, b"assert" | b"assume" | b"cover" | b"restrict");
    netlist.shapes().find(|shape| asserts(shape.cell()))?;
    let mut found = netlist.modules().flat_map(Module::instances).filter(|instance| {
        asserts(instance.cell())
            && matches!(&**instance.name(), b"" | b"property" | b"final" | b"sequence")
    });
    let first = found.next()?;
    let location = Location { file: first.file().into(), line: first.line(), column: 1 };
    let message = format!(
        "this looks like a SystemVerilog assertion, and is read as an instance of {} ({} in all)",
        quoted(first.cell()),
        1 + found.count()
    );
    Some(Diagnostic::error(location, message).into_warning())
}

pub(super) fn of_repeated_modules(netlist: &Netlist) -> Vec<Diagnostic> {
    // Hashes rule repeats out far sooner than a table of modules does.
    let names = netlist
        .segments
        .iter()
        .flat_map(|segment| segment.headers.iter().map(|header| segment.symbols.get(header.name)));
    let mut hashes: Vec<u64> = names.map(xxh3_64).collect();
    hashes.sort_unstable();
    if hashes.is_sorted_by(|a, b| a < b) {
        return Vec::new();
    }
    let location = |module: Module<'_>| {
        let (_, header) = module.header();
        Location {
            file: header.file.clone(),
            line: header.line.into(),
            column: header.column.into(),
        }
    };
    let mut firsts = HashMap::with_capacity(netlist.modules.len());
    let mut repeats = netlist.modules().filter_map(|module| {
        firsts.try_insert(module.name(), module).err().map(|taken| (*taken.entry.get(), module))
    });
    let word = |(first, again): (Module<'_>, Module<'_>)| {
        let (name, place) = (quoted(again.name()), location(first));
        let message = format!("module {name} is defined twice, first at {place}; both are kept");
        Diagnostic::error(location(again), message).into_warning()
    };
    let mut warnings: Vec<_> = repeats.by_ref().take(REPEATS_NAMED).map(word).collect();
    if let unnamed @ 1.. = repeats.count() {
        let last = warnings
            .pop()
            .map(|last| last.with_suffix(&format!(", as are {unnamed} later repeats")));
        warnings.extend(last);
    }
    warnings
}
