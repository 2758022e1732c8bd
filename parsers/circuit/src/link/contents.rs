//! What a module holds beside instances and plain wires, which are nearly all of it.

use gatebench_netlist::{Assignment, DataType, Declaration, DeclarationKind, Item, Module};

/// The net is declared as a wire or with another type.
pub const HAS_TYPE: u8 = 1;
pub const HAS_DIRECTION: u8 = 2;

#[derive(Default)]
pub struct Contents<'a> {
    /// Those of ports, and of nets that have a range, a value or a type other than `wire`.
    pub declarations: Vec<Declaration<'a>>,
    pub assigns: Vec<Assignment<'a>>,
    /// For each net, the flags above.
    pub stated: Vec<u8>,
    /// Declarations that state what was stated before.
    pub repeats: Vec<Declaration<'a>>,
}

impl<'a> Contents<'a> {
    pub fn of(module: Module<'a>) -> Self {
        let mut contents = Self { stated: vec![0; module.net_bound()], ..Self::default() };
        module.header_declarations().for_each(|declaration| contents.declare(declaration));
        module.items().for_each(|item| match item {
            Item::Declaration(declaration) => contents.declare(declaration),
            Item::Assign(assign) => contents.assigns.push(assign),
            _ => {}
        });
        contents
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
            && declaration.dimensions().next().is_none();
        if !is_plain {
            self.declarations.push(declaration);
        }
    }
}
