//! The parts of one statement.

use super::Span;
use crate::backend::lexical::tokens;

/// The tokens of a span, where a pair of brackets and all between them is one.
pub(crate) fn atoms(text: &[u8], span: Span) -> impl Iterator<Item = Span> {
    let mut rest = tokens(&text[..span.end], span.start);
    std::iter::from_fn(move || {
        let mut atom = rest.next()?;
        let mut depth = usize::from(matches!(text[atom.start], b'(' | b'[' | b'{'));
        while depth > 0 {
            let token = rest.next()?;
            match text[token.start] {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
            atom.end = token.end;
        }
        Some(atom)
    })
}

/// Entries with commas between them.
pub(crate) struct List {
    /// From the first token of each to its last. An empty one stands before its comma.
    pub entries: Vec<Span>,
    pub commas: Vec<usize>,
    /// All that lies between its brackets, or before its `;`.
    pub inside: Span,
}

impl List {
    pub fn of_statement(text: &[u8], statement: &Span) -> Self {
        Self::of(text, statement.start..statement.end - 1)
    }

    pub fn in_brackets(text: &[u8], group: &Span) -> Self {
        Self::of(text, group.start + 1..group.end - 1)
    }

    fn of(text: &[u8], inside: Span) -> Self {
        let (mut entries, mut commas, mut open) = (Vec::new(), Vec::new(), None::<Span>);
        for atom in atoms(text, inside.clone()) {
            if text[atom.start] == b',' {
                entries.push(open.take().unwrap_or(atom.start..atom.start));
                commas.push(atom.start);
            } else {
                open = Some(open.map_or(atom.start, |entry| entry.start)..atom.end);
            }
        }
        entries.extend(open.or((!commas.is_empty()).then_some(inside.end..inside.end)));
        Self { entries, commas, inside }
    }
}

fn is_name(text: &[u8], atom: &Span) -> bool {
    matches!(text[atom.start], b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'\\')
}

/// The name in an entry of a declaration, which may have the statement's head before it.
pub(crate) fn declared_name(text: &[u8], entry: &Span) -> Span {
    let before_value = atoms(text, entry.clone()).take_while(|atom| text[atom.start] != b'=');
    before_value.filter(|atom| is_name(text, atom)).last().unwrap_or(entry.clone())
}

/// The two sides of an entry of an `assign` or a `defparam`, which may have the head before it.
pub(crate) fn sides(text: &[u8], entry: &Span) -> [Span; 2] {
    let all: Vec<Span> = atoms(text, entry.clone()).collect();
    let equals = all.iter().position(|atom| text[atom.start] == b'=').expect("it was parsed");
    let goes_on =
        |at: usize| matches!(text[all[at].start], b'[' | b'.') || text[all[at - 1].start] == b'.';
    let first = (1..equals).rev().find(|&at| !goes_on(at)).unwrap_or(0);
    [all[first].start..all[equals - 1].end, all[equals + 1].start..entry.end]
}

/// An entry of an instantiation. Only the first has a cell and parameters.
pub(crate) struct InstanceParts {
    pub cell: Option<Span>,
    /// From the `#` on.
    pub parameters: Option<Span>,
    /// Where there is none, it is empty and stands before the connections.
    pub name: Span,
    pub connections: Span,
}

impl InstanceParts {
    pub fn of(text: &[u8], entry: &Span, has_name: bool) -> Self {
        let mut head: Vec<Span> = atoms(text, entry.clone()).collect();
        let connections = head.pop().expect("it was parsed");
        head.pop_if(|range| text[range.start] == b'[');
        let name = head.pop_if(|_| has_name).unwrap_or(connections.start..connections.start);
        let hash = head.iter().find(|atom| text[atom.start] == b'#');
        Self {
            cell: head.iter().find(|atom| is_name(text, atom)).cloned(),
            parameters: hash.zip(head.last()).map(|(hash, last)| hash.start..last.end),
            name,
            connections,
        }
    }
}

/// The names in an expression that may be nets: not digits, attributes, functions or parts of paths.
pub(crate) fn net_names(text: &[u8], span: Span) -> Vec<Span> {
    let all: Vec<Span> = tokens(&text[..span.end], span.start).collect();
    let word = |at: usize| all.get(at).map_or(&b""[..], |token| &text[token.clone()]);
    let is_base = |word: &[u8]| {
        word.len() == 1 + usize::from(word.starts_with(b"s") || word.starts_with(b"S"))
    };
    let goes_on = |at: usize| {
        let mut sequel = atoms(text, all[at].end..span.end).map(|atom| text[atom.start]);
        word(at + 1) == b"("
            || matches!(word(at + 1), b"." | b"[")
                && matches!(sequel.find(|&first| first != b'['), Some(b'.' | b'('))
    };
    let (mut names, mut open_attributes) = (Vec::new(), 0_usize);
    for (at, token) in all.iter().enumerate() {
        let [earlier, previous] = [2, 1].map(|back| word(at.wrapping_sub(back)));
        match text[token.start..] {
            [b'(', b'*', ..] => open_attributes += 1,
            [b'*', b')', ..] => open_attributes = open_attributes.saturating_sub(1),
            _ if open_attributes > 0 || !is_name(text, token) => {}
            _ if matches!(previous, b"'" | b".") || goes_on(at) => {}
            // The digits of `4'h a`, and those after the `?` of `4'b1?x0`.
            _ if earlier == b"'" && is_base(previous) => {}
            _ if previous == b"?" && is_in_number(text, token.start) => {}
            _ => names.push(token.clone()),
        }
    }
    names
}

fn is_in_number(text: &[u8], at: usize) -> bool {
    let mut before = text[..at].iter().rev();
    before.find(|&&byte| !byte.is_ascii_alphanumeric() && !b"_?".contains(&byte)) == Some(&b'\'')
}
