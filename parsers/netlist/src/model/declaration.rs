//! Declarations of ports, nets and parameters.

use super::segment::DeclarationDetail;
use super::{
    Context, DataType, DeclarationKind, EntryId, Expr, NamedValue, Net, Range, debug_as, expr,
};
use bstr::{BStr, ByteSlice};
use std::path::Path;

/// One name of a declaration. A port that is declared again as a wire has two.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) index: u32,
    /// In the module's scope.
    pub(crate) name_id: u32,
}

impl<'a> Declaration<'a> {
    /// The declarator at `index`, unless an edit has removed it or its net.
    #[inline(always)]
    pub(crate) fn live(context: Context<'a>, index: u32) -> Option<Self> {
        let Context { segment, scope, .. } = context;
        let name_id = scope.names.original(segment.declarators.names.get(index));
        let is_removed = scope.is_removed(name_id)
            || context.changes().is_some_and(|to| to.removed_declarators.contains(index));
        (!is_removed).then_some(Self { context, index, name_id })
    }

    pub(crate) fn id(self) -> EntryId {
        let Self { context, index, .. } = self;
        EntryId { module: context.scope.module, segment: context.segment.number, index }
    }

    /// The name that is declared.
    #[inline]
    pub fn name(self) -> &'a BStr {
        self.context.scope.names.get(self.name_id).as_bstr()
    }

    /// The net that is declared, unless it is a parameter.
    pub fn net(self) -> Option<Net<'a>> {
        self.context.scope.net(self.name_id)
    }

    /// The file that it stands in.
    pub fn file(self) -> &'a Path {
        let file = self.context.segment.declarators.places.file(self.statement());
        file.unwrap_or_else(|| self.context.file())
    }

    /// The line of the first name of its statement, or 0 if an edit added it. A list of thousands
    /// of wires may count as several statements.
    pub fn line(self) -> u64 {
        self.context.segment.declarators.places.line(self.statement())
    }

    /// Whether it declares a port, a net or a parameter.
    pub fn kind(self) -> DeclarationKind {
        self.detail().head.kind
    }

    /// The type, where the declaration states one.
    pub fn data_type(self) -> Option<DataType> {
        self.detail().head.data_type
    }

    /// Whether it says `signed`.
    pub fn is_signed(self) -> bool {
        self.detail().head.signed
    }

    /// The range before the name.
    pub fn range(self) -> Option<Range<'a>> {
        self.detail().head.range.map(|tree| Range::of(self.context, tree))
    }

    /// The ranges after the name.
    pub fn dimensions(self) -> impl Iterator<Item = Range<'a>> {
        let ranges = expr::children(self.context, self.detail().dimensions);
        ranges.map(move |tree| Range::of(self.context, tree))
    }

    /// A net's initialiser, or a parameter's value.
    pub fn value(self) -> Option<Expr<'a>> {
        self.detail().value.map(|tree| Expr::of(self.context, tree))
    }

    /// The keywords of its drive or charge strength.
    pub fn strength(self) -> impl Iterator<Item = &'a BStr> {
        expr::words(self.context, self.detail().head.strength)
    }

    /// The values after `#`.
    pub fn delays(self) -> impl Iterator<Item = Expr<'a>> {
        expr::values(self.context, self.detail().head.delay)
    }

    /// The attributes of its statement.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        expr::named_values(self.context, self.detail().head.attributes)
    }

    #[inline]
    pub(crate) fn detail(self) -> &'a DeclarationDetail {
        self.context.segment.declarators.detail(self.index)
    }

    fn statement(self) -> u32 {
        self.context.segment.declarators.statements.count_up_to(self.index).saturating_sub(1)
    }
}

debug_as!(Declaration, name);
