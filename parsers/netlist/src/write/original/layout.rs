//! How a module lays out its instances, so that new ones look like the others.

use super::splicer::is_blank;
use crate::backend::lexical::end_of;
use crate::model::Context;
use crate::model::segment::{Run, RunKind};
use crate::outline::{InstanceParts, List, Span, atoms};
use crate::write::printer::Printer;
use crate::write::spelling::spelled;
use crate::{Instance, ModuleId, Netlist};
use bstr::ByteSlice;
use hashbrown::HashMap;

/// The white space of one instance statement.
pub(super) struct Layout {
    pub indent: Vec<u8>,
    before_name: Vec<u8>,
    before_list: Vec<u8>,
    after_opening: Vec<u8>,
    separator: Vec<u8>,
    before_closing: Vec<u8>,
    pin: PinLayout,
}

/// That of `.A ( n1 )`.
#[derive(Default)]
pub(super) struct PinLayout {
    before_value: Vec<u8>,
    padding: Vec<u8>,
}

/// For each module that gains instances, its last one with several pins and what is learnt from it.
pub(super) struct Layouts(HashMap<ModuleId, ((u32, u32), Option<Layout>)>);

impl Layouts {
    pub fn of(netlist: &Netlist) -> Self {
        let growing = netlist.modules().filter(|module| module.added_runs(false).next().is_some());
        let samples = growing.filter_map(|module| {
            let runs =
                module.own_runs().map(|(context, run)| (context, &context.segment.runs[run]));
            let runs: Vec<_> = runs.filter(|(_, run)| run.kind == RunKind::Instances).collect();
            let mut instances = runs.iter().rev().flat_map(|(context, run)| {
                run.entries.clone().rev().map(|index| Instance::as_read(*context, index))
            });
            let last = instances.clone().next()?;
            let is_typical = |one: &Instance<'_>| one.shape().pins().flatten().count() > 1;
            let id = instances.find(is_typical).unwrap_or(last).id();
            Some((module.id(), ((id.segment, id.index), None)))
        });
        Self(samples.collect())
    }

    /// The index of the module's sample, if it is in this run.
    pub fn sample_in(&self, context: Context<'_>, run: &Run) -> Option<u32> {
        let ((segment, index), _) =
            self.0.get(&context.scope.module).filter(|_| run.kind == RunKind::Instances)?;
        (*segment == context.segment.number && run.entries.contains(index)).then_some(*index)
    }

    pub fn learn(&mut self, context: Context<'_>, text: &[u8], statement: &Span) {
        let Some(((_, index), layout)) = self.0.get_mut(&context.scope.module) else { return };
        let first = (0..=*index).rfind(|&at| !context.segment.instances.continues(at)).unwrap_or(0);
        let has_name = !Instance::as_read(context, first).name().is_empty();
        let parts =
            InstanceParts::of(text, &List::of_statement(text, statement).entries[0], has_name);
        let list = List::in_brackets(text, &parts.connections);
        let line = &text[..statement.start];
        let indent =
            &line[line.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)..];
        let is_plain = parts.parameters.is_none() && has_name;
        let after = |span: Option<&Span>, end: usize| {
            span.map(|span| gap(text, span, end)).unwrap_or_default()
        };
        let own_gap = Some(after(parts.cell.as_ref(), parts.name.start)).filter(|_| is_plain);
        let before_list = has_name.then(|| gap(text, &parts.name, parts.connections.start));
        let first_entry = list.entries.first().map_or(list.inside.start, |first| first.start);
        *layout = Some(Layout {
            indent: indent.into(),
            before_name: own_gap.filter(|gap| !gap.is_empty()).unwrap_or(b" ".into()),
            before_list: before_list.unwrap_or(b" ".into()),
            after_opening: white(&text[list.inside.start..first_entry]),
            separator: separator(text, &list),
            before_closing: after(list.entries.last(), list.inside.end),
            pin: PinLayout::of(text, &list),
        });
    }

    pub fn of_module(&self, module: ModuleId) -> Option<&Layout> {
        self.0.get(&module)?.1.as_ref()
    }
}

/// What is left of a gap without its comments, its directives and its empty lines.
fn white(gap: &[u8]) -> Vec<u8> {
    let last_line = gap.rfind_byte(b'\n').map_or(gap, |newline| &gap[newline..]);
    let start = usize::from(last_line.starts_with(b"\n"));
    last_line[..end_of(last_line, start, is_blank)].into()
}

/// The gap after a token, without the space that ends an escaped name.
fn gap(text: &[u8], token: &Span, end: usize) -> Vec<u8> {
    let gap = &text[token.end..end];
    let ends_name = text[token.clone()].starts_with(b"\\") && gap.starts_with(b"  ");
    white(&gap[usize::from(ends_name)..])
}

/// A comma and its white space, as most of the list's first few have it.
pub(super) fn separator(text: &[u8], list: &List) -> Vec<u8> {
    let around = |(&comma, pair): (&usize, &[Span])| {
        let before = white(&text[pair[0].end..comma]);
        let before = if before.starts_with(b"\n") { &before[..] } else { &[] };
        [before, b",", &white(&text[comma + 1..pair[1].start])].concat()
    };
    let seen: Vec<Vec<u8>> =
        list.commas.iter().zip(list.entries.windows(2)).take(8).map(around).collect();
    let commonest = seen.iter().max_by_key(|one| seen.iter().filter(|other| other == one).count());
    let before_first =
        list.entries.first().map(|first| white(&text[list.inside.start..first.start]));
    let own_line =
        before_first.filter(|gap| gap.starts_with(b"\n")).map(|gap| [b",", &gap[..]].concat());
    commonest.cloned().or(own_line).unwrap_or(b", ".into())
}

impl PinLayout {
    /// Spaces that line values up depend on the pin's length, so at most one is taken over.
    pub fn of(text: &[u8], list: &List) -> Self {
        let last: Vec<Span> =
            list.entries.last().into_iter().flat_map(|last| atoms(text, last.clone())).collect();
        match &last[..] {
            [.., dot, pin, value] if text[dot.start] == b'.' && text[value.start] == b'(' => {
                let space = |is_there: bool| if is_there { b" ".into() } else { Vec::new() };
                let ends_name = usize::from(text[pin.start] == b'\\');
                Self {
                    before_value: space(value.start > pin.end + ends_name),
                    padding: space(text[value.start + 1] == b' '),
                }
            }
            _ => Self::default(),
        }
    }

    pub fn entry(&self, name: Option<&[u8]>, value: &[u8]) -> Vec<u8> {
        let Some(name) = name else { return value.into() };
        if name.is_empty() {
            return b".*".into();
        }
        let Self { before_value, padding } = self;
        [b".", &spelled(name)[..], before_value, b"(", padding, value, padding, b")"].concat()
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            indent: b"  ".into(),
            before_name: b" ".into(),
            before_list: b" ".into(),
            after_opening: Vec::new(),
            separator: b", ".into(),
            before_closing: Vec::new(),
            pin: PinLayout::default(),
        }
    }
}

impl Layout {
    /// Whether it has only the parts that a layout knows.
    pub fn suits(instance: Instance<'_>) -> bool {
        let is_plain = instance.connections().all(|pin| pin.wide.attributes.is_none());
        is_plain && instance.range().is_none() && !instance.name().is_empty()
    }

    /// A whole statement, without its indent.
    pub fn instance(&self, instance: Instance<'_>) -> Vec<u8> {
        let entries = instance.connections().map(|connection| {
            let value = connection.expr().map(|expr| expr.to_verilog()).unwrap_or_default();
            self.pin.entry(connection.pin().map(|pin| &**pin), &value)
        });
        let mut text =
            Printer::fragment(instance.context, |printer| printer.instance_head(instance));
        let mut put_gap = |word: &[u8], gap: &[u8]| {
            text.extend_from_slice(word);
            text.pop_if(|last| *last == b' ' && !gap.is_empty());
            text.extend_from_slice(gap);
        };
        put_gap(b"", &self.before_name);
        put_gap(&spelled(instance.name()), &self.before_list);
        let list = bstr::join(&self.separator, entries);
        let [opening, closing] = [&self.after_opening, &self.before_closing]
            .map(|gap| if list.is_empty() { &[][..] } else { gap });
        [&text, &b"("[..], opening, &list, closing, b");"].concat()
    }
}
