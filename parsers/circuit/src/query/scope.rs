//! A module with values for its parameters, and the bits of the expressions in it.

use crate::bits::result_width;
use crate::constant::{Number, Parameters, Span, Value, ZERO, indexed, is_select, nodes};
use crate::limits;
use bstr::BString;
use gatebench_netlist::{
    DataType, DeclarationKind, Expr, ExprKind, Instance, Module, Net, Part, Parts,
};
use std::ops::Range;
use std::sync::Arc;

pub struct Scope<'a> {
    pub module: Module<'a>,
    pub parameters: Parameters<'a>,
    /// Equal for two scopes of a module if their parameters are.
    pub variant: u64,
}

/// One bit of a net, counted from the least significant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NetBit<'a> {
    pub net: Net<'a>,
    pub offset: u64,
}

/// What an expression other than a concatenation is.
pub enum Piece<'a> {
    Net(Net<'a>, Range<u64>),
    Constant(Number),
    Logic,
    /// It holds a hierarchical name, or a net whose range is not known.
    Vague,
}

/// What stands at one bit of an expression.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Net(NetBit<'a>),
    Constant(u8),
    /// A result of these operators.
    Logic(Expr<'a>),
    Vague,
    Nothing,
}

pub fn bit_count(spans: &[Span]) -> u64 {
    spans.iter().fold(1, |count, span| count.saturating_mul(span.len()))
}

/// An index for each of the ranges of a net.
pub fn indices(spans: &[Span], offset: u64) -> Vec<i64> {
    let index =
        |(at, span): (usize, &Span)| span.index(offset / bit_count(&spans[at + 1..]) % span.len());
    spans.iter().enumerate().map(index).collect()
}

fn is_concatenation(expr: Expr<'_>) -> bool {
    matches!(expr.kind(), ExprKind::Concatenation | ExprKind::Replication)
}

impl<'a> Scope<'a> {
    /// Of several values that are `given` for one parameter, the last holds.
    pub fn new(module: Module<'a>, given: &[(BString, Value)]) -> Self {
        let mut parameters = Parameters::default();
        for declaration in module.parameters() {
            let value = given.iter().rfind(|(name, _)| name == declaration.name());
            parameters.declare(declaration, value.map(|(_, value)| value));
        }
        Self { module, variant: parameters.fingerprint_of_all(), parameters }
    }

    /// The values that `instance`, which stands here, gives to the parameters of `child`.
    pub fn given(&self, instance: Instance<'a>, child: Module<'a>) -> Vec<(BString, Value)> {
        if child.parameters().next().is_none() {
            return Vec::new();
        }
        let mut open = child.parameters().filter(|it| it.kind() == DeclarationKind::Parameter);
        let listed = instance
            .parameters()
            .filter_map(|given| given.name.or_else(|| Some(open.next()?.name())).zip(given.value));
        let all = listed.chain(instance.defparams());
        all.map(|(name, value)| (name.to_owned(), self.parameters.value(value))).collect()
    }

    pub fn enter(&self, instance: Instance<'a>, child: Module<'a>) -> Self {
        Self::new(child, &self.given(instance, child))
    }

    /// The range of an instance array, if it can be worked out.
    pub fn array(&self, instance: Instance<'a>) -> Option<Span> {
        self.parameters.span(instance.range()?)
    }

    /// The ranges of a net, with that of a bus last, if they are known and within the limit.
    pub fn spans(&self, net: Net<'a>) -> Option<Vec<Span>> {
        if self.module.is_scalar_wire(net) {
            return Some(Vec::new());
        }
        for declaration in self.module.declarations_of(net) {
            let ranges = declaration.dimensions().chain(declaration.range());
            let mut spans: Vec<_> =
                ranges.map(|it| self.parameters.span(it)).collect::<Option<_>>()?;
            match declaration.data_type() {
                Some(DataType::Integer) => spans.push(Span { left: 31, right: 0 }),
                Some(DataType::Time) => spans.push(Span { left: 63, right: 0 }),
                Some(DataType::Real | DataType::Realtime) => return None,
                _ => {}
            }
            if !spans.is_empty() {
                return (bit_count(&spans) <= limits::WIDTH as u64).then_some(spans);
            }
        }
        Some(Vec::new())
    }

    /// Whether it is a whole net that is signed.
    pub fn is_signed(&self, expr: Expr<'a>) -> bool {
        matches!(expr.kind(), ExprKind::Net(net) if self.module.declarations_of(net).any(|it| it.is_signed()))
    }

    pub fn bit_name(&self, NetBit { net, offset }: NetBit<'a>) -> BString {
        indexed(net.name(), indices(&self.spans(net).unwrap_or_default(), offset))
    }

    /// The bits that it names, if it is a net or a select of one by constants within its range.
    pub fn selected(&self, expr: Expr<'a>) -> Option<(Net<'a>, Range<u64>)> {
        let (mut base, mut selects) = (expr, Vec::new());
        while is_select(base) {
            selects.push(base);
            base = base.operands().next()?;
        }
        let ExprKind::Net(net) = base.kind() else { return None };
        let spans = self.spans(net).filter(|spans| spans.len() >= selects.len())?;
        let mut bits = 0..bit_count(&spans);
        for (select, span) in selects.into_iter().rev().zip(spans) {
            let mut bounds = select.operands().skip(1).map(|it| self.parameters.integer(it));
            let first = bounds.next()??;
            let last = match select.kind() {
                ExprKind::Index => first,
                ExprKind::PartSelect => bounds.next()??,
                ExprKind::PartSelectUp => first.checked_add(bounds.next()??.checked_sub(1)?)?,
                _ => first.checked_sub(bounds.next()??.checked_sub(1)?)?,
            };
            let (ends, step) =
                ([span.offset(first)?, span.offset(last)?], (bits.end - bits.start) / span.len());
            if select.kind() == ExprKind::PartSelect && ends[0] < ends[1] {
                return None;
            }
            bits = bits.start + step * ends[0].min(ends[1])
                ..bits.start + step * (ends[0].max(ends[1]) + 1);
        }
        Some((net, bits))
    }

    /// `place` is the width of the place that it stands in, or 0 where it keeps its own.
    pub fn piece(&self, expr: Expr<'a>, place: u64) -> Piece<'a> {
        if let Some((net, bits)) = self.selected(expr) {
            return Piece::Net(net, bits);
        }
        match self.parameters.known(expr, Some(place as usize)).and_then(|value| value.number()) {
            Some(number) => Piece::Constant(number),
            None if expr.is_hierarchical() || expr.nets().any(|net| self.spans(net).is_none()) => {
                Piece::Vague
            }
            None => Piece::Logic,
        }
    }

    /// The width of a whole connection or side, unless it takes that of its place or is not known.
    pub fn width(&self, whole: Expr<'a>) -> Option<u64> {
        if is_concatenation(whole) {
            return self.parts(whole).by_start.last().map(|part| part.end);
        }
        match self.piece(whole, 0) {
            Piece::Net(_, bits) => Some(bits.end - bits.start),
            Piece::Constant(number) if number.is_sized => Some(number.digits.len() as u64),
            _ => None,
        }
    }

    /// The width that any expression has by itself.
    pub fn own_width(&self, expr: Expr<'a>) -> Option<u64> {
        // Reversed, this order has the operands of each node just before it, from left to right.
        let (all, mut widths) = (Vec::from_iter(nodes(expr)), Vec::<Option<usize>>::new());
        for node in all.into_iter().rev() {
            let operands = widths.split_off(widths.len() - node.operands().count());
            let known = || operands.iter().copied().collect::<Option<Vec<_>>>();
            let width = match node.kind() {
                _ if is_select(node) => self.select_width(node),
                ExprKind::Net(net) => self.spans(net).map(|spans| bit_count(&spans) as usize),
                ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Name(_) => self
                    .parameters
                    .known(node, Some(0))
                    .and_then(|it| Some(it.number()?.digits.len())),
                ExprKind::Concatenation => known().map(|all| all.iter().sum()),
                ExprKind::Replication => {
                    let count = node.operands().next().and_then(|it| self.parameters.integer(it));
                    count.and_then(|count| operands[1]?.checked_mul(count.try_into().ok()?))
                }
                _ => known().and_then(|all| result_width(node, &all)),
            };
            widths.push(width.filter(|&width| width <= limits::WIDTH));
        }
        widths.pop()?.map(|width| width as u64)
    }

    /// A select has a width even where it reaches outside its net, or its start is no constant.
    fn select_width(&self, select: Expr<'a>) -> Option<usize> {
        if let Some((_, bits)) = self.selected(select) {
            return Some((bits.end - bits.start) as usize);
        }
        let bound = |at| self.parameters.integer(select.operands().nth(at)?);
        match select.kind() {
            ExprKind::Index => {
                (self.spans(select.operands().next()?.nets().next()?)?.len() <= 1).then_some(1)
            }
            ExprKind::PartSelect => Some(bound(1)?.abs_diff(bound(2)?).checked_add(1)? as usize),
            _ => bound(2)?.try_into().ok(),
        }
    }

    fn parts(&self, whole: Expr<'a>) -> Arc<Parts> {
        whole.parts(self.variant, || {
            let mut by_start = Vec::new();
            if self.add_parts(whole, &mut by_start).is_none() {
                by_start.clear();
            }
            let mut by_place = by_start.clone();
            by_place.sort_unstable();
            Parts { by_start, by_place }
        })
    }

    /// This recurses only through braces, whose depth the reader limits.
    fn add_parts(&self, expr: Expr<'a>, parts: &mut Vec<Part>) -> Option<()> {
        let operands: Vec<_> = expr.operands().collect();
        match expr.kind() {
            ExprKind::Concatenation => {
                operands.iter().rev().try_for_each(|&it| self.add_parts(it, parts))
            }
            ExprKind::Replication => {
                let count = self
                    .parameters
                    .integer(operands[0])
                    .filter(|&it| it <= limits::WIDTH as i64)?;
                (0..count).try_for_each(|_| self.add_parts(operands[1], parts))
            }
            _ => {
                let start = parts.last().map_or(0, |last| last.end);
                let end = start + self.width(expr).or_else(|| self.own_width(expr))?;
                parts.push(Part { place: expr.place(), start, end });
                (end <= limits::WIDTH as u64).then_some(())
            }
        }
    }

    /// The pieces of a whole, from the least significant, each with its expression and its bits there.
    /// One that is no concatenation stands at all bits.
    pub fn pieces(&self, whole: Expr<'a>) -> Vec<(Piece<'a>, Expr<'a>, Range<u64>)> {
        if !is_concatenation(whole) {
            return vec![(self.piece(whole, 0), whole, 0..u64::MAX)];
        }
        let describe = |part: &Part| {
            let expr = whole.part_at(part.place);
            (self.piece(expr, 0), expr, part.start..part.end)
        };
        match &self.parts(whole).by_start[..] {
            [] => vec![(Piece::Vague, whole, 0..u64::MAX)],
            parts => parts.iter().map(describe).collect(),
        }
    }

    /// What stands at one bit of a whole. If it is `read` by a place of that width, it is widened.
    pub fn at(&self, whole: Expr<'a>, position: u64, read: Option<u64>) -> Found<'a> {
        let beyond = if read.is_some() { Found::Constant(ZERO) } else { Found::Nothing };
        let (mut expr, mut offset, mut place) = (whole, position, read.unwrap_or(0));
        if is_concatenation(whole) {
            let parts = &self.parts(whole).by_start;
            match parts.get(parts.partition_point(|part| part.end <= position)) {
                Some(part) => {
                    (expr, offset, place) = (whole.part_at(part.place), position - part.start, 0)
                }
                None if parts.is_empty() => return Found::Vague,
                None => return beyond,
            }
        }
        match self.piece(expr, place) {
            Piece::Net(net, bits) if offset < bits.end - bits.start => {
                Found::Net(NetBit { net, offset: bits.start + offset })
            }
            Piece::Net(net, bits) if read.is_some() && self.is_signed(whole) => {
                Found::Net(NetBit { net, offset: bits.end - 1 })
            }
            Piece::Net(..) => beyond,
            Piece::Constant(number) => Found::Constant(
                number.digits.get(offset as usize).copied().unwrap_or(number.extension),
            ),
            Piece::Logic => Found::Logic(expr),
            Piece::Vague => Found::Vague,
        }
    }

    /// The piece of a whole that holds the node at `place`, and each bit of the whole at which it starts.
    pub fn around(&self, whole: Expr<'a>, place: u32) -> (Piece<'a>, Expr<'a>, Vec<u64>) {
        if !is_concatenation(whole) {
            return (self.piece(whole, 0), whole, vec![0]);
        }
        let parts = &self.parts(whole).by_place;
        let later = &parts[parts.partition_point(|part| part.place < place)..];
        let Some(first) = later.first() else { return (Piece::Vague, whole, Vec::new()) };
        let same = later.iter().take_while(|part| part.place == first.place);
        let expr = whole.part_at(first.place);
        (self.piece(expr, 0), expr, same.map(|part| part.start).collect())
    }

    /// All the bits that an expression may read. A net of unknown range has one.
    pub fn operands(&self, expr: Expr<'a>) -> Vec<(Net<'a>, Range<u64>)> {
        let (mut waiting, mut found) = (vec![expr], Vec::new());
        while let Some(node) = waiting.pop() {
            match (self.selected(node), node.kind()) {
                (Some(selected), _) => found.push(selected),
                (None, ExprKind::Net(net)) => found.push((net, 0..1)),
                _ => waiting.extend(node.operands()),
            }
        }
        found
    }
}
