//! What a module holds beside instances and plain wires, which are nearly all of it.

use gatebench_netlist::backend::words;
use gatebench_netlist::{
    Assignment, DataType, Declaration, DeclarationKind, Item, Module, Net, Text, TextKind,
};

/// The net is declared as a wire or with another type.
pub const HAS_TYPE: u8 = 1;
pub const HAS_DIRECTION: u8 = 2;

#[derive(Default)]
pub struct Contents<'a> {
    /// Those of ports, and of nets that have a range, a sign, a delay, a value or a type other than `wire`.
    pub declarations: Vec<Declaration<'a>>,
    pub assigns: Vec<Assignment<'a>>,
    /// For each net, the flags above.
    pub stated: Vec<u8>,
    /// Declarations that state what was stated before.
    pub repeats: Vec<Declaration<'a>>,
    /// The nets that kept text may read or drive, sorted by index.
    pub in_text: Vec<Net<'a>>,
}

impl<'a> Contents<'a> {
    pub fn of(module: Module<'a>, texts: &[Text<'a>]) -> Self {
        let mut contents = Self { stated: vec![0; module.net_bound()], ..Self::default() };
        module.header_declarations().for_each(|declaration| contents.declare(declaration));
        module.items().for_each(|item| match item {
            Item::Declaration(declaration) => contents.declare(declaration),
            Item::Assign(assign) => contents.assigns.push(assign),
            _ => {}
        });
        let words = texts.iter().flat_map(|text| words(text.text()));
        contents.in_text = match texts.iter().copied().any(reaches_all) {
            true => module.nets().collect(),
            false => words.filter_map(|word| module.find_net(word)).collect(),
        };
        contents.in_text.sort_unstable_by_key(|net| net.index());
        contents.in_text.dedup();
        contents
    }

    /// Whether an array is one of variables that kept text names. Its bits are never told apart.
    pub fn is_memory(&self, array: Declaration<'a>) -> bool {
        is_variable(array) && array.net().is_some_and(|net| self.is_in_text(net))
    }

    pub fn is_in_text(&self, net: Net<'a>) -> bool {
        self.in_text.binary_search_by_key(&net.index(), |net| net.index()).is_ok()
    }

    #[inline]
    fn declare(&mut self, declaration: Declaration<'a>) {
        let Some(net) = declaration.net() else { return };
        // Tools write `output wire y; wire y;`, and readers take it, so a port's own type is not counted.
        let states =
            if declaration.kind() == DeclarationKind::Net { HAS_TYPE } else { HAS_DIRECTION };
        if self.stated[net.index()] & states != 0 {
            self.repeats.push(declaration);
        }
        self.stated[net.index()] |= states;
        let is_plain = states == HAS_TYPE
            && declaration.data_type() == Some(DataType::Wire)
            && declaration.range().is_none()
            && declaration.value().is_none()
            && !declaration.is_signed()
            && declaration.delays().next().is_none()
            && declaration.dimensions().next().is_none();
        if !is_plain {
            self.declarations.push(declaration);
        }
    }
}

pub fn is_supply(declaration: Declaration<'_>) -> bool {
    matches!(declaration.data_type(), Some(DataType::Supply0 | DataType::Supply1))
}

pub fn is_variable(declaration: Declaration<'_>) -> bool {
    use DataType::*;
    matches!(declaration.data_type(), Some(Reg | Logic | Var | Integer | Time | Real | Realtime))
}

/// Whether the text may use nets that it does not name: it is encrypted, or has a `.*`.
pub fn reaches_all(text: Text<'_>) -> bool {
    let words = || words(text.text());
    text.kind() == TextKind::Protected
        || words().zip(words().skip(1)).any(|(first, second)| first == "." && second == "*")
}
