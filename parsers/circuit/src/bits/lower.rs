//! From expressions to bits.

use super::{Bit, Layout, Logic, OPEN, ZERO};
use crate::constant::{Number, ONE, Span, is_select};
use crate::error::{Error, Place, Result};
use crate::link::Unit;
use crate::{fingerprint, limits};
use gatebench_netlist::{Connection, Expr, ExprKind, Item, Net};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Exact,
    /// It takes the width of its place: a plain number, the result of operators, or nothing at all.
    Elastic,
    /// Its bits are not known. One bit stands for all.
    Unknown,
}

/// The bits of one expression: a stretch of [`Lowerer::bits`], from the least significant.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub start: usize,
    pub len: usize,
    /// The bit that widens it.
    pub extension: Bit,
    pub size: Size,
    pub is_signed: bool,
}

/// The width of a place where an expression keeps its own, such as a part of a concatenation.
pub const OWN_WIDTH: Option<usize> = Some(0);

/// A select that reaches outside its net.
pub struct BadSelect<'a> {
    pub net: Net<'a>,
    pub message: String,
    pub item: Item<'a>,
}

pub struct Lowerer<'u, 'a> {
    pub(super) unit: &'u Unit<'a>,
    pub(super) layout: &'u Layout<'a>,
    /// What is being lowered.
    pub item: Item<'a>,
    pub bits: Vec<Bit>,
    /// What was more than wiring. Its results are bits of their own.
    pub logic: Vec<Logic<'a>>,
    pub next_bit: Bit,
    pub bad_selects: Vec<BadSelect<'a>>,
}

impl<'u, 'a> Lowerer<'u, 'a> {
    pub fn new(unit: &'u Unit<'a>, layout: &'u Layout<'a>, next_bit: Bit) -> Self {
        let (item, (bits, logic, bad_selects)) = (Item::Module(unit.module), Default::default());
        Self { unit, layout, item, bits, logic, next_bit, bad_selects }
    }

    pub fn bit(&self, run: Run, offset: usize) -> Bit {
        if offset < run.len { self.bits[run.start + offset] } else { run.extension }
    }

    /// The bit of a connection that is a scalar net or one bit of a bus.
    #[inline(always)]
    pub fn single_bit(&self, connection: Connection<'a>) -> Option<Bit> {
        let (net, index) = connection.as_net()?;
        let (first, extent) = self.layout.of(net);
        match (index, &extent.spans[..]) {
            (None, []) if !extent.is_unknown => Some(first),
            (Some(index), [span]) => Some(first + span.offset(index.into())? as Bit),
            _ => None,
        }
    }

    /// As [`Lowerer::expr`].
    pub fn connection(&mut self, connection: Connection<'a>, width: Option<usize>) -> Result<Run> {
        let is_signed = |(net, _)| self.layout.of(net).1.is_signed;
        match self.single_bit(connection).filter(|_| !connection.as_net().is_some_and(is_signed)) {
            Some(bit) => Ok(self.exact(bit..bit + 1, false)),
            None => connection.expr().map_or(Ok(self.nothing()), |expr| self.expr(expr, width)),
        }
    }

    pub fn nothing(&self) -> Run {
        let start = self.bits.len();
        Run { start, len: 0, extension: OPEN, size: Size::Elastic, is_signed: false }
    }

    /// Appends the bits of `expr`. Operators give `width` bits, where their place has a known width.
    pub fn expr(&mut self, expr: Expr<'a>, width: Option<usize>) -> Result<Run> {
        match self.wiring(expr)?.or_else(|| self.constant(expr, width)) {
            Some(run) => Ok(run),
            None => self.operators(expr, width.unwrap_or(0)),
        }
    }

    /// As [`Lowerer::expr`], but gives nothing if the outermost node is an operator. This recurses
    /// only through brackets, whose depth the reader limits.
    pub(super) fn wiring(&mut self, expr: Expr<'a>) -> Result<Option<Run>> {
        let start = self.bits.len();
        let size = match expr.kind() {
            ExprKind::Net(net) => return Ok(Some(self.net(net))),
            ExprKind::Number(text) if matches!(**text, [b'1', b'\'', b'b' | b'h', b'0' | b'1']) => {
                self.bits.push(if text[3] == b'0' { ZERO } else { ONE.into() });
                Size::Exact
            }
            ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Name(_) => {
                return Ok(self.constant(expr, None));
            }
            _ if is_select(expr) => return Ok(self.select(expr)),
            ExprKind::Concatenation => {
                let mut size = Size::Exact;
                for part in expr.operands().collect::<Vec<_>>().into_iter().rev() {
                    if self.expr(part, OWN_WIDTH)?.size == Size::Unknown {
                        size = Size::Unknown;
                    }
                    self.within_limit(self.bits.len() - start)?;
                }
                size
            }
            ExprKind::Replication => {
                let mut operands = expr.operands();
                let count = operands.next().and_then(|count| self.unit.parameters.integer(count));
                let (Some(Ok(count)), Some(part)) = (count.map(usize::try_from), operands.next())
                else {
                    return Ok(None);
                };
                let part = self.expr(part, OWN_WIDTH)?;
                let len = self.within_limit(part.len.saturating_mul(count))?;
                while self.bits.len() < start + len {
                    self.bits.extend_from_within(start..start + part.len);
                }
                self.bits.truncate(start + len);
                part.size
            }
            _ => return Ok(None),
        };
        if size == Size::Unknown {
            return Ok(Some(self.vague(start, fingerprint("joined"))));
        }
        Ok(Some(Run {
            start,
            len: self.bits.len() - start,
            extension: ZERO,
            size,
            is_signed: false,
        }))
    }

    pub fn net(&mut self, net: Net<'a>) -> Run {
        let (first, extent) = self.layout.of(net);
        let run = self.exact(first..first + extent.width, extent.is_signed);
        if extent.is_unknown { self.vague(run.start, fingerprint(extent)) } else { run }
    }

    #[inline]
    fn exact(&mut self, bits: std::ops::Range<Bit>, is_signed: bool) -> Run {
        let (start, extension) = (self.bits.len(), if is_signed { bits.end - 1 } else { ZERO });
        self.bits.extend(bits);
        Run { start, len: self.bits.len() - start, extension, size: Size::Exact, is_signed }
    }

    fn constant(&mut self, expr: Expr<'a>, width: Option<usize>) -> Option<Run> {
        let Number { digits, extension, is_sized, is_signed } =
            self.unit.parameters.known(expr, width)?.number()?;
        let (start, size) = (self.bits.len(), if is_sized { Size::Exact } else { Size::Elastic });
        self.bits.extend(digits.iter().map(|&digit| Bit::from(digit)));
        Some(Run { start, len: digits.len(), extension: extension.into(), size, is_signed })
    }

    /// Gives nothing unless constants select bits that a net has.
    fn select(&mut self, expr: Expr<'a>) -> Option<Run> {
        let (mut base, mut selects) = (expr, Vec::new());
        let net = loop {
            let mut operands = base.operands();
            let inner = operands.next();
            let mut bound = || self.unit.parameters.integer(operands.next()?);
            let select = match base.kind() {
                ExprKind::Net(net) => break net,
                ExprKind::Index => bound().map(|index| (index, index)),
                _ if is_select(base) => bound().zip(bound()),
                _ => None,
            };
            let (Some(inner), Some(select)) = (inner, select) else { return None };
            selects.push((base.kind(), select));
            base = inner;
        };
        let (mut first, extent) = self.layout.of(net);
        let (mut width, mut spans) = (u64::from(extent.width), extent.spans.iter());
        for &(kind, (start, other)) in selects.iter().rev() {
            let span = spans.next().copied();
            let is_rising = span.is_some_and(|span| span.left < span.right);
            let up = start.saturating_add(other).saturating_sub(1);
            let down = start.saturating_sub(other).saturating_add(1);
            let (left, right) = match (kind, is_rising) {
                (ExprKind::PartSelectUp, true) => (start, up),
                (ExprKind::PartSelectUp, false) => (up, start),
                (ExprKind::PartSelectDown, true) => (down, start),
                (ExprKind::PartSelectDown, false) => (start, down),
                _ => (start, other),
            };
            let offsets =
                span.and_then(|span| Some((span, span.offset(left)?, span.offset(right)?)));
            let Some((span, high, low)) = offsets.filter(|(_, high, low)| high >= low) else {
                if !extent.is_unknown {
                    self.note_bad_select(net, span, Span { left, right });
                }
                return None;
            };
            let step = width / span.len();
            (first, width) = (first + (low * step) as Bit, (high - low + 1) * step);
            if kind != ExprKind::Index {
                spans = [].iter();
            }
        }
        // A word of an array keeps the sign that a part of a word loses.
        let is_word = selects.len() == extent.dimensions;
        Some(self.exact(first..first + width as Bit, extent.is_signed && is_word))
    }

    fn note_bad_select(&mut self, net: Net<'a>, span: Option<Span>, select: Span) {
        let select =
            if select.len() == 1 { format!("[{}]", select.left) } else { select.to_string() };
        let message = match span {
            Some(span) => format!("is selected by {select}, but its range is {span}"),
            None => format!("is selected by {select}, but has no such range"),
        };
        self.bad_selects.push(BadSelect { net, message, item: self.item });
    }

    pub fn within_limit(&self, count: usize) -> Result<usize> {
        if count <= limits::WIDTH && self.next_bit < Bit::MAX - 2 * limits::WIDTH as Bit {
            return Ok(count);
        }
        let message = format!("an expression or an instance array is wider than {}", limits::WIDTH);
        Err(Error::at(Place::of_item(self.item, self.unit.module), message))
    }
}
