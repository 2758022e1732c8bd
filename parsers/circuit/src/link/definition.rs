//! What one pass over a module tells, before any parameter is known.

use super::contents::Contents;
use super::directives::Directives;
use super::{Callee, Gap};
use crate::Library;
use bstr::BStr;
use gatebench_netlist::{
    Assignment, Declaration, DeclarationKind, Expr, ExprKind, Instance, Item, Module, Text,
    TextKind,
};
use hashbrown::HashMap;
use std::sync::OnceLock;

/// The instances of one shape in a module. An array counts once.
pub struct Use<'a> {
    pub callee: Callee<'a>,
    pub first: Instance<'a>,
    pub count: u64,
}

/// For each shape, the module that used it last and its place among that module's uses.
type LastUses = [Option<(usize, usize)>];

pub struct Definition<'a> {
    pub module: Module<'a>,
    /// Those in force at its header, but for the time scale, which its body may set.
    pub directives: Directives,
    /// Whether a directive in its body changes the type of implicit nets.
    pub changes_net_type: bool,
    /// Whether its instances count as cells, whatever it holds.
    pub is_leaf: bool,
    /// Whether it only describes a cell of a library, and is no part of the design.
    pub is_library_cell: bool,
    pub uses: Vec<Use<'a>>,
    pub has_arrays: bool,
    /// Whether it has an `assign` or an initialiser.
    has_assignments: bool,
    pub parameters: Vec<Declaration<'a>>,
    /// `defparam instance.name = value`, by instance.
    pub defparams: HashMap<&'a BStr, Vec<(&'a BStr, Expr<'a>)>>,
    /// The `defparam`s with any other path.
    pub far_defparams: Vec<Assignment<'a>>,
    /// Kept text, but for directives and timing.
    pub texts: Vec<Text<'a>>,
    /// `specify` blocks and `specparam`s.
    pub timing: Vec<Text<'a>>,
    contents: OnceLock<Contents<'a>>,
}

impl<'a> Definition<'a> {
    /// Also follows the `directives` in the module.
    pub fn new(
        module: Module<'a>,
        library: &Library,
        callee: impl Fn(Instance<'a>) -> Callee<'a>,
        directives: &mut Directives,
        last_uses: &mut LastUses,
    ) -> Self {
        let mut definition = Self {
            module,
            directives: *directives,
            changes_net_type: false,
            is_leaf: false,
            is_library_cell: false,
            uses: Vec::new(),
            has_arrays: false,
            has_assignments: false,
            parameters: Vec::new(),
            defparams: HashMap::new(),
            far_defparams: Vec::new(),
            texts: Vec::new(),
            timing: Vec::new(),
            contents: OnceLock::new(),
        };
        module.header_declarations().for_each(|declaration| definition.declare(declaration));
        module.items().for_each(|item| match item {
            Item::Declaration(declaration) => definition.declare(declaration),
            Item::Instance(instance) => definition.count(instance, &callee, last_uses),
            Item::Assign(_) => definition.has_assignments = true,
            Item::Defparam(defparam) => definition.note_defparam(defparam),
            Item::Text(text) => match text.kind() {
                TextKind::Directive => {
                    directives.follow(text);
                    definition.directives.timescale = directives.timescale;
                    definition.changes_net_type |=
                        directives.net_type != definition.directives.net_type;
                }
                TextKind::Specify => definition.timing.push(text),
                _ => definition.texts.push(text),
            },
            _ => {}
        });
        let holds_cells = definition.uses.iter().any(|used| !matches!(used.callee, Callee::Gate));
        let is_model =
            module.is_library() && (definition.directives.in_cell_define || !holds_cells);
        let only_declares = definition.uses.is_empty()
            && !definition.has_assignments
            && definition.texts.iter().all(|text| text.kind() == TextKind::Variable);
        definition.is_library_cell = is_model || library.cell(module.name()).is_some();
        definition.is_leaf = definition.is_library_cell || only_declares;
        definition
    }

    #[inline]
    fn declare(&mut self, declaration: Declaration<'a>) {
        match declaration.kind() {
            DeclarationKind::Parameter | DeclarationKind::LocalParameter => {
                self.parameters.push(declaration)
            }
            _ => self.has_assignments |= declaration.value().is_some(),
        }
    }

    #[inline]
    fn count(
        &mut self,
        instance: Instance<'a>,
        callee: impl Fn(Instance<'a>) -> Callee<'a>,
        last_uses: &mut LastUses,
    ) {
        self.has_arrays |= instance.range().is_some();
        let (last, module) = (&mut last_uses[instance.shape().index()], self.module.id().index());
        match *last {
            Some((user, place)) if user == module => self.uses[place].count += 1,
            _ => {
                *last = Some((module, self.uses.len()));
                self.uses.push(Use { callee: callee(instance), first: instance, count: 1 });
            }
        }
    }

    fn note_defparam(&mut self, defparam: Assignment<'a>) {
        let target = defparam.target();
        match (target.kind(), &target.operands().map(Expr::kind).collect::<Vec<_>>()[..]) {
            (ExprKind::Member, &[ExprKind::Name(instance), ExprKind::Name(name)])
                if self.module.find_instance(instance).is_some() =>
            {
                self.defparams.entry(instance).or_default().push((name, defparam.value()));
            }
            _ => self.far_defparams.push(defparam),
        }
    }

    /// Gathered on first use, since counting cells does not need it.
    pub fn contents(&self) -> &Contents<'a> {
        self.contents.get_or_init(|| Contents::of(self.module, &self.texts))
    }

    /// The parameters that an instance may set, in the order that it sets them by position.
    pub fn open_parameters(&self) -> impl Iterator<Item = &'a BStr> {
        let open = self.parameters.iter().filter(|it| it.kind() == DeclarationKind::Parameter);
        open.map(|parameter| parameter.name())
    }

    /// The definitions that it instantiates.
    pub fn children(&self) -> impl Iterator<Item = usize> {
        self.uses.iter().filter_map(|used| used.callee.module())
    }

    /// The kept text that could hold instances.
    pub fn generating_texts(&self) -> impl Iterator<Item = &Text<'a>> {
        let generates = |kind| matches!(kind, TextKind::Generate | TextKind::Protected);
        self.texts.iter().filter(move |text| generates(text.kind()))
    }

    /// What could hide instances or, if `of_bits`, drivers and loads too.
    pub fn gaps(&self, of_bits: bool) -> impl Iterator<Item = Gap> {
        let holds = |kind| self.texts.iter().any(|text| text.kind() == kind);
        Gap::all_of(self.module, holds, !self.far_defparams.is_empty(), of_bits).into_iter()
    }
}
