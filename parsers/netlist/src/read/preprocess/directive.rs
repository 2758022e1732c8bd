//! Reads one compiler directive or use of a macro.

use super::conditionals::Branch;
use super::macros::{self, Definition, Macros};
use crate::TextKind;
use crate::backend::lexical::{end_of, skip_trivia, tokens};
use crate::diagnostic::quoted;
use crate::keywords::{is_space, is_word};
use bstr::ByteSlice;

/// What the preprocessor is to do.
pub(super) enum Directive {
    /// Nothing: it stands in a branch that is not taken.
    Ignored,
    Broken(String),
    /// `ifdef` or `ifndef`, and whether its condition holds.
    If(bool),
    Branch(Branch),
    Define(Vec<u8>, Definition),
    /// One macro, or all.
    Undefine(Option<Vec<u8>>),
    Include(Vec<u8>),
    /// A macro's name, and the text that takes its place.
    Expand(Vec<u8>, Vec<u8>),
    Keep(TextKind, Vec<u8>),
}

/// Reads the directive that `text` starts with, and gives its length too. Where more text might
/// change the answer, the length reaches to the end of `text`.
pub(super) fn parse(text: &[u8], macros: &Macros, is_active: bool) -> (Directive, usize) {
    let word_end = end_of(text, 1, is_word);
    let word = &text[1..word_end];
    let with_name = |directive: &dyn Fn(&[u8]) -> Directive| {
        let start = skip_trivia(text, word_end);
        match macros::name_at(text, start) {
            Some((name, end)) => (directive(name), end),
            None => (
                Directive::Broken(format!("expected a macro name after `{}", word.as_bstr())),
                start,
            ),
        }
    };
    match word {
        b"ifdef" => with_name(&|name| Directive::If(macros.get(name).is_some())),
        b"ifndef" => with_name(&|name| Directive::If(macros.get(name).is_none())),
        b"elsif" => {
            with_name(&|name| Directive::Branch(Branch::ElseIf(macros.get(name).is_some())))
        }
        b"else" => (Directive::Branch(Branch::Else), word_end),
        b"endif" => (Directive::Branch(Branch::End), word_end),
        b"define" => match macros::parse_definition(text, word_end) {
            (_, end) if !is_active => (Directive::Ignored, end),
            (Ok((name, definition)), end) => (Directive::Define(name, definition), end),
            (Err(cause), end) => (Directive::Broken(cause), end),
        },
        b"protected" | b"protected128" => encrypted_region(text, "`endprotected", is_active),
        b"pragma" if begins_protection(&text[word_end..]) => {
            encrypted_region(text, "end_protected", is_active)
        }
        _ if !is_active => (Directive::Ignored, word_end),
        b"undef" => with_name(&|name| Directive::Undefine(Some(name.to_vec()))),
        b"undefineall" => (Directive::Undefine(None), word_end),
        b"include" => include(text, word_end, macros),
        _ => {
            // Only the standard's directives are barred as names of macros.
            let vendors = || vendor_arguments_end(word, text, word_end);
            let vendors = || vendors().filter(|_| macros.get(word).is_none());
            match arguments_end(word, text, word_end).or_else(vendors) {
                Some(end) => kept(text, word_end, end, macros),
                None => expansion(text, macros),
            }
        }
    }
}

fn skip_blanks(text: &[u8], at: usize) -> usize {
    end_of(text, at, |byte| is_space(byte) && byte != b'\n')
}

fn argument_end(text: &[u8], at: usize) -> usize {
    end_of(text, skip_blanks(text, at), |byte| is_word(byte) || b"\".-".contains(&byte))
}

/// For a directive of the standard that is kept for writing, the end of its arguments.
fn arguments_end(word: &[u8], text: &[u8], at: usize) -> Option<usize> {
    Some(match word {
        b"resetall"
        | b"celldefine"
        | b"endcelldefine"
        | b"nounconnected_drive"
        | b"end_keywords" => at,
        b"default_nettype" | b"unconnected_drive" | b"begin_keywords" => argument_end(text, at),
        b"timescale" => timescale_end(text, at),
        b"pragma" | b"line" => macros::line_text_end(text, at),
        _ => return None,
    })
}

/// Likewise for the directives of simulators and netlisters.
fn vendor_arguments_end(word: &[u8], text: &[u8], at: usize) -> Option<usize> {
    Some(match word {
        b"delay_mode_distributed"
        | b"delay_mode_path"
        | b"delay_mode_unit"
        | b"delay_mode_zero"
        | b"suppress_faults"
        | b"nosuppress_faults"
        | b"enable_portfaults"
        | b"disable_portfaults"
        | b"accelerate"
        | b"noaccelerate"
        | b"autoexpand_vectornets"
        | b"expand_vectornets"
        | b"noexpand_vectornets"
        | b"remove_gatenames"
        | b"noremove_gatenames"
        | b"remove_netnames"
        | b"noremove_netnames"
        | b"portcoerce"
        | b"noportcoerce"
        | b"noview"
        | b"noworklib"
        | b"protect"
        | b"endprotect" => at,
        b"default_decay_time" | b"default_trireg_strength" | b"view" | b"worklib" => {
            argument_end(text, at)
        }
        b"uselib" => macros::line_text_end(text, at),
        _ => return None,
    })
}

fn timescale_end(text: &[u8], at: usize) -> usize {
    let time_end = |at| {
        let start = skip_trivia(text, at);
        match end_of(text, start, |byte| byte.is_ascii_digit() || byte == b'.') {
            unit if unit == start => start,
            unit => end_of(text, skip_blanks(text, unit), |byte| byte.is_ascii_alphabetic()),
        }
    };
    let unit_end = time_end(at);
    let next = skip_trivia(text, unit_end);
    match text.get(next) {
        Some(b'/') => time_end(next + 1),
        Some(_) => unit_end,
        None => next,
    }
}

/// A kept directive whose arguments are `text[arguments..end]`, unless a macro gives some of them.
fn kept(text: &[u8], arguments: usize, end: usize, macros: &Macros) -> (Directive, usize) {
    let is_cut_short =
        end > arguments && !text[end - 1].is_ascii_alphabetic() && text.get(end) == Some(&b'`');
    let mut marks = tokens(&text[..end], arguments).map(|token| token.start);
    if let Some(mark) = marks.find(|&at| text[at] == b'`').or(is_cut_short.then_some(end)) {
        return with_macro_expanded(text, mark, macros);
    }
    let kept = match &text[..arguments] {
        b"`timescale" => macros::one_line(&text[..end]),
        _ => text[..end].trim_ascii_end().to_vec(),
    };
    (Directive::Keep(TextKind::Directive, kept), end)
}

fn include(text: &[u8], at: usize, macros: &Macros) -> (Directive, usize) {
    let start = skip_trivia(text, at);
    let end = match text[start..] {
        [b'`', ..] => return with_macro_expanded(text, start, macros),
        [b'"', ..] => {
            text.len().min(end_of(text, start + 1, |byte| byte != b'"' && byte != b'\n') + 1)
        }
        _ => start,
    };
    match &text[start..end] {
        [b'"', name @ .., b'"'] => (Directive::Include(name.to_vec()), end),
        _ => {
            (Directive::Broken("expected a file name in double quotes after `include".into()), end)
        }
    }
}

/// Expands the macro at `mark`, among a directive's arguments, and has the directive read again.
/// The arguments may go on after the macro, up to the line's end, a `;` or another directive.
fn with_macro_expanded(text: &[u8], mark: usize, macros: &Macros) -> (Directive, usize) {
    match expansion(&text[mark..], macros) {
        (Directive::Expand(name, expanded), length) => {
            let after = mark + length;
            let line = &text[..macros::line_text_end(text, after)];
            let ends_arguments = |&at: &usize| match line[at] {
                b'`' => macros::name_at(line, at + 1).is_none_or(|(n, _)| macros.get(n).is_none()),
                byte => byte == b';',
            };
            let mut starts = tokens(line, after).map(|token| token.start);
            let end = starts.find(ends_arguments).unwrap_or(line.len());
            (Directive::Expand(name, [&text[..mark], &expanded, &text[after..end]].concat()), end)
        }
        (broken, length) => (broken, mark + length),
    }
}

fn expansion(text: &[u8], macros: &Macros) -> (Directive, usize) {
    let Some((name, name_end)) = macros::name_at(text, 1) else {
        return (Directive::Broken("expected a directive or a macro name after '`'".into()), 1);
    };
    let Some(definition) = macros.get(name) else {
        let cause = format!("macro {} is not defined; define it first, or with -D", quoted(name));
        return (Directive::Broken(cause), name_end);
    };
    match definition.expand(text, name_end) {
        (Ok(expanded), end) => (Directive::Expand(name.to_vec(), expanded), end),
        (Err(cause), end) => (Directive::Broken(format!("macro {} {cause}", quoted(name))), end),
    }
}

fn begins_protection(after_pragma: &[u8]) -> bool {
    let words = after_pragma[skip_blanks(after_pragma, 0)..].strip_prefix(b"protect");
    words.is_some_and(|rest| rest[skip_blanks(rest, 0)..].starts_with(b"begin_protected"))
}

/// The cipher text may look like anything, so only its closing word ends the region.
fn encrypted_region(text: &[u8], closer: &str, is_active: bool) -> (Directive, usize) {
    let Some(at) = text.find(closer) else {
        let cause = format!("this encrypted region has no {closer}; the file may be cut short");
        return (Directive::Broken(cause), text.len());
    };
    let end = end_of(text, at + closer.len(), is_word);
    match is_active {
        true => (Directive::Keep(TextKind::Protected, text[..end].replace("\r\n", "\n")), end),
        false => (Directive::Ignored, end),
    }
}
