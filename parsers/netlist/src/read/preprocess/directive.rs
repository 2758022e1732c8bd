//! Reads one compiler directive or use of a macro.

use super::macros::{self, Definition, Macros};
use crate::TextKind;
use crate::backend::lexical::{end_of, skip_trivia};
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
    ElseIf(bool),
    Else,
    EndIf,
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
        b"elsif" => with_name(&|name| Directive::ElseIf(macros.get(name).is_some())),
        b"else" => (Directive::Else, word_end),
        b"endif" => (Directive::EndIf, word_end),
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
        _ => match arguments_end(word, text, word_end) {
            Some(end) => kept(text, word_end, end, macros),
            None => expansion(text, macros),
        },
    }
}

fn skip_blanks(text: &[u8], at: usize) -> usize {
    end_of(text, at, |byte| is_space(byte) && byte != b'\n')
}

/// For a directive that is kept for writing, the end of its arguments.
fn arguments_end(word: &[u8], text: &[u8], at: usize) -> Option<usize> {
    let word_end =
        |at| end_of(text, skip_blanks(text, at), |byte| is_word(byte) || b"\".-".contains(&byte));
    let time_end = |at| {
        let unit = end_of(text, at, |byte| byte.is_ascii_digit() || b" \t".contains(&byte));
        end_of(text, unit, |byte| byte.is_ascii_alphabetic())
    };
    Some(match word {
        b"resetall"
        | b"celldefine"
        | b"endcelldefine"
        | b"nounconnected_drive"
        | b"end_keywords"
        | b"delay_mode_distributed"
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
        | b"protect"
        | b"endprotect" => at,
        b"default_nettype"
        | b"unconnected_drive"
        | b"begin_keywords"
        | b"default_decay_time"
        | b"default_trireg_strength" => word_end(at),
        b"timescale" => match skip_blanks(text, time_end(at)) {
            slash if text.get(slash) == Some(&b'/') => time_end(slash + 1),
            end => end,
        },
        b"pragma" | b"line" | b"uselib" => macros::line_text_end(text, at),
        _ => return None,
    })
}

/// A kept directive whose arguments are `text[arguments..end]`, or else come from macros.
fn kept(text: &[u8], arguments: usize, end: usize, macros: &Macros) -> (Directive, usize) {
    let has_macro = end > arguments && text.get(end) == Some(&b'`');
    let end = if has_macro { macros::line_text_end(text, arguments) } else { end };
    let kept = [&text[..arguments], &macros.substitute_plain(&text[arguments..end])].concat();
    (Directive::Keep(TextKind::Directive, kept.trim_ascii_end().to_vec()), end)
}

fn include(text: &[u8], at: usize, macros: &Macros) -> (Directive, usize) {
    let start = skip_trivia(text, at);
    let end = match text[start..] {
        [b'`', ..] => end_of(text, start + 1, is_word),
        [b'"', ..] => {
            text.len().min(end_of(text, start + 1, |byte| byte != b'"' && byte != b'\n') + 1)
        }
        _ => start,
    };
    match macros.substitute_plain(&text[start..end]).trim_ascii() {
        [b'"', name @ .., b'"'] => (Directive::Include(name.to_vec()), end),
        _ => {
            (Directive::Broken("expected a file name in double quotes after `include".into()), end)
        }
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
