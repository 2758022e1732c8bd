//! The words in the `ifdef` branches that were not taken. The original style writes those branches
//! back, so what they name must stay. They are found by reading the sources again.

use super::mentions::{dotted, unescaped, words};
use crate::backend::lexical::tokens;
use crate::model::indexes::Untaken;
use crate::read::replay::Replay;
use crate::{Diagnostic, Module, ModuleId, Netlist};

impl Untaken {
    fn of(netlist: &Netlist) -> Result<Self, Diagnostic> {
        let (mut replay, mut raw) = (Replay::new(netlist)?.with_untaken(), Vec::new());
        // For each module, its branches and those before it.
        let mut branches = vec![Vec::new()];
        for _ in &netlist.sources {
            let mut ends_source = false;
            while !ends_source {
                raw.clear();
                let piece = replay.next(&mut raw)?;
                let ends =
                    tokens(piece.text, 0).filter(|at| piece.text[at.clone()] == *b"endmodule");
                let (first, ends): (_, Vec<_>) = (branches.len() - 1, ends.collect());
                branches.resize(first + 1 + ends.len(), Vec::new());
                for (offset, text) in &piece.untaken {
                    branches[first + ends.partition_point(|end| end.end <= *offset)].extend(text);
                }
                ends_source = piece.ends_source;
            }
        }
        let mut all = Self::default();
        (0..).zip(&branches).for_each(|(module, text)| all.add(ModuleId(module), text));
        all.taken.extend(words(replay.taken()).map(|word| unescaped(word).into()));
        Ok(all)
    }

    fn add(&mut self, module: ModuleId, text: &[u8]) {
        let words: Vec<_> = words(text).collect();
        self.steps.extend(dotted(&words).flatten().map(Box::from));
        // Whole modules that were not taken name nothing inside the one that follows them.
        let own = words.iter().rposition(|word| *word == b"endmodule").map_or(0, |last| last + 1);
        let mut depth = 0usize;
        for (at, word) in words.iter().map(|word| unescaped(word)).enumerate() {
            let previous = words[at.saturating_sub(1)];
            depth = match words[at] {
                b"(" => depth + 1,
                b")" => depth.saturating_sub(1),
                b";" => 0,
                _ => depth,
            };
            if at >= own && depth == 0 && previous == b"." {
                self.lone_pins.entry(module).or_default().insert(word.into());
            }
            let starts_statement = at == 0 || !matches!(previous, b"." | b"(" | b"," | b"module");
            if starts_statement {
                let holders = self.cells.entry_ref(word).or_default();
                let holder = (at >= own).then_some(module);
                holders.extend((holders.last() != Some(&holder)).then_some(holder));
            }
            if at >= own {
                let names = if previous == b"." { &mut self.pins } else { &mut self.words };
                names.entry(module).or_default().get_or_insert_with(word, |word| word.into());
            }
        }
    }
}

impl Netlist {
    /// Sources that cannot be read again cannot be written in the original style either.
    fn untaken(&self) -> &Untaken {
        self.indexes.untaken.get_or_init(|| {
            self.has_untaken.then(|| Untaken::of(self).ok()).flatten().unwrap_or_default()
        })
    }

    pub(super) fn has_untaken_step(&self, name: &[u8]) -> bool {
        self.untaken().steps.contains(name)
    }
}

impl<'a> Module<'a> {
    /// Whether it holds an `ifdef` branch that was not taken.
    pub fn has_untaken_branch(self) -> bool {
        self.netlist.untaken().words.contains_key(&self.original())
    }

    /// Whether such a branch has this word, other than as the name of a pin.
    pub fn has_untaken_word(self, name: &[u8]) -> bool {
        self.netlist.untaken().words.get(&self.original()).is_some_and(|all| all.contains(name))
    }

    /// Whether an instance of this name may stand in a branch that was taken, and so may be absent
    /// where another is.
    pub(crate) fn may_be_conditional(self, instance: &[u8]) -> bool {
        let taken = &self.netlist.untaken().taken;
        instance.is_empty() && !taken.is_empty() || taken.contains(instance)
    }

    /// Whether a branch that was not taken connects a pin of this name.
    pub fn has_untaken_pin(self, name: &[u8]) -> bool {
        self.netlist.untaken().pins.get(&self.original()).is_some_and(|all| all.contains(name))
    }

    /// Whether such a pin stands alone in its branch, and so belongs to an instance that was taken.
    pub fn has_lone_untaken_pin(self, name: &[u8]) -> bool {
        self.netlist.untaken().lone_pins.get(&self.original()).is_some_and(|all| all.contains(name))
    }

    /// The modules whose branches may instantiate it. `None` stands for a module that was not taken.
    pub(super) fn untaken_holders(self) -> impl Iterator<Item = Option<Module<'a>>> {
        let holders = self.netlist.untaken().cells.get(&**self.name()).into_iter().flatten();
        holders.flat_map(move |holder| {
            let modules = holder.iter().flat_map(move |&id| self.netlist.with_copies(id));
            modules.map(Some).chain(holder.is_none().then_some(None))
        })
    }
}
