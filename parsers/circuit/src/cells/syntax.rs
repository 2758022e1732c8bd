//! Liberty's syntax: groups and attributes. Tables, which are most of a file, are stepped over.

use super::arithmetic::{self, Variables};
use crate::error::{Error, Place, Result};
use crate::limits;
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::Unpacked;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

/// `name : value ;`, `name (values) ;` or `name (values) { members }`.
pub struct LibertyStatement {
    pub name: BString,
    pub values: Vec<BString>,
    pub members: Vec<LibertyStatement>,
    /// What the value after a colon comes to, if it is arithmetic.
    pub number: Option<f64>,
    file: Rc<Path>,
    line: u64,
}

impl LibertyStatement {
    pub fn named(&self, name: &'static str) -> impl DoubleEndedIterator<Item = &Self> {
        self.members.iter().filter(move |member| member.name == name)
    }

    pub fn value(&self) -> &BStr {
        self.values.first().map_or(BStr::new(""), |value| value.trim_ascii().as_bstr())
    }

    /// Of several attributes with one name, the last holds.
    pub fn attribute(&self, name: &'static str) -> Option<&BStr> {
        self.named(name).next_back().map(Self::value)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::at(Place::new(&self.file, self.line), message)
    }
}

pub fn read_file(path: &Path) -> std::result::Result<Vec<u8>, String> {
    let mut text = Vec::new();
    let read = Unpacked::open(path).and_then(|mut file| file.read_to_end(&mut text));
    read.map(|_| text).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
}

/// The `library` groups of a file.
pub fn libraries(file: &Path, text: &[u8]) -> Result<Vec<LibertyStatement>> {
    let mut variables = Variables::new();
    let mut reader = StatementReader::new(file, text, &mut variables, 0);
    let mut libraries = Vec::new();
    while reader.peek()?.is_some() || libraries.is_empty() {
        if !reader.rest().starts_with(b"library") {
            let hint = match text {
                [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "the file is in UTF-16; save it as UTF-8",
                _ if libraries.is_empty() => "this is not a Liberty file in text form",
                _ => "a '}' before this line may be one too many",
            };
            return Err(reader.error(format!("expected 'library': {hint}")));
        }
        libraries.push(reader.statement(b"")?);
    }
    Ok(libraries)
}

/// Whether the members of a group matter, by the group that holds it. This also bounds recursion.
fn is_needed(holder: &[u8], group: &[u8]) -> bool {
    matches!(
        (holder, group),
        (b"", b"library")
            | (b"library", b"cell" | b"type")
            | (b"cell", b"pin" | b"pg_pin" | b"bus" | b"bundle" | b"type")
            | (b"cell", b"ff" | b"ff_bank" | b"latch" | b"latch_bank" | b"statetable")
            | (b"bus" | b"bundle", b"pin")
    )
}

/// The length of a `\` that continues its line, with the line's end, if `text` starts with one.
fn continuation(text: &[u8]) -> Option<usize> {
    let blanks = text.strip_prefix(b"\\")?.iter().take_while(|byte| b" \t".contains(byte)).count();
    match text[1 + blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\r' | b'\n', ..] => Some(blanks + 2),
        _ => None,
    }
}

/// Whether `text` starts with a name and then a `:` or a `(`.
fn starts_statement(text: &[u8]) -> bool {
    let name =
        text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    text.first().is_some_and(u8::is_ascii_alphabetic)
        && matches!(text[name..].trim_ascii_start(), [b':' | b'(', ..])
}

struct StatementReader<'t> {
    file: Rc<Path>,
    text: &'t [u8],
    at: usize,
    line_end: u8,
    /// An offset that has been passed, and its line.
    counted: (usize, u64),
    variables: &'t mut Variables,
    /// The files that include this one.
    depth: usize,
}

impl<'t> StatementReader<'t> {
    fn new(file: &Path, text: &'t [u8], variables: &'t mut Variables, depth: usize) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let line_end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
        Self { file: file.into(), text, at: 0, line_end, counted: (0, 1), variables, depth }
    }

    fn rest(&self) -> &'t [u8] {
        &self.text[self.at..]
    }

    fn line(&mut self) -> u64 {
        let ends = memchr::memchr_iter(self.line_end, &self.text[self.counted.0..self.at]).count();
        self.counted = (self.at, self.counted.1 + ends as u64);
        self.counted.1
    }

    fn error(&mut self, message: impl Into<String>) -> Error {
        let line = self.line();
        Error::at(Place::new(&self.file, line), message)
    }

    fn statement(&mut self, holder: &[u8]) -> Result<LibertyStatement> {
        let (file, line) = (self.file.clone(), self.line());
        let name = self.word(b":=", "the name of an attribute or a group")?;
        let (values, members) = (Vec::new(), Vec::new());
        let mut statement = LibertyStatement { name, values, members, number: None, file, line };
        let is_variable = self.take(b'=')?;
        if is_variable || self.take(b':')? {
            let value = self.simple_value()?;
            statement.number = arithmetic::evaluate(&value, self.variables);
            statement.values.push(value);
            if is_variable {
                let name = std::mem::take(&mut statement.name);
                self.variables.insert(name, statement.number.unwrap_or(f64::NAN));
            }
        } else if self.take(b'(')? {
            while !self.take(b')')? {
                statement.values.push(self.argument()?);
                self.take(b',')?;
            }
            match (self.take(b'{')?, is_needed(holder, &statement.name)) {
                (true, true) => self.members(&mut statement, false)?,
                (true, false) => self.skip_members(&statement)?,
                (false, true) => return Err(self.expected("'{'")),
                (false, false) => {}
            }
        } else {
            return Err(self.expected(&format!("':' or '(' after '{}'", statement.name)));
        }
        while self.take(b';')? {}
        Ok(statement)
    }

    /// Reads up to the group's `}`, or to the end of a file that the group includes.
    fn members(&mut self, group: &mut LibertyStatement, is_included: bool) -> Result<()> {
        while if is_included { self.peek()?.is_some() } else { !self.take(b'}')? } {
            if self.rest().is_empty() {
                return Err(unclosed(group));
            }
            let member = self.statement(&group.name)?;
            match &member.name[..] {
                b"cell" if group.name != "library" => return Err(unclosed(group)),
                b"include_file" => self.include(&member, group)?,
                _ => group.members.push(member),
            }
        }
        Ok(())
    }

    /// The file is sought beside this one, and then in the working folder.
    fn include(&mut self, include: &LibertyStatement, group: &mut LibertyStatement) -> Result<()> {
        if self.depth == limits::LIBERTY_INCLUDES {
            return Err(include.error(format!("files include each other {} deep", self.depth)));
        }
        let name = include.value().to_path_lossy();
        let beside = self.file.parent().unwrap_or(Path::new("")).join(&name);
        let path = if beside.exists() || !name.exists() { &*beside } else { &*name };
        let text = read_file(path).map_err(|message| include.error(message))?;
        StatementReader::new(path, &text, self.variables, self.depth + 1).members(group, true)
    }

    fn skip_members(&mut self, group: &LibertyStatement) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            let found =
                self.rest().iter().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b'/'));
            self.at += found.ok_or_else(|| unclosed(group))?;
            match self.rest() {
                [b'"', ..] => drop(self.string()?),
                [b'/', b'*' | b'/', ..] => drop(self.peek()?),
                [b'{', ..] => (depth, self.at) = (depth + 1, self.at + 1),
                [b'}', ..] => (depth, self.at) = (depth - 1, self.at + 1),
                _ => self.at += 1,
            }
        }
        Ok(())
    }

    /// The value after a colon. It may be an expression, and many libraries leave out the `;`.
    fn simple_value(&mut self) -> Result<BString> {
        let mut value = BString::default();
        self.peek()?;
        loop {
            let from = self.at;
            let next = self.peek()?;
            let gap = &self.text[from..self.at];
            let is_operator = |byte: Option<&u8>| byte.is_some_and(|b| b"+-*/&|^!(".contains(b));
            let is_new_line = gap.find_byteset(b"\r\n").is_some() && !gap.contains(&b'\\');
            let is_joined =
                value.is_empty() || is_operator(value.last()) || is_operator(next.as_ref());
            if matches!(next, None | Some(b';' | b'{' | b'}'))
                || !is_joined && (is_new_line || !gap.is_empty() && starts_statement(self.rest()))
            {
                return Ok(value);
            }
            value.extend((!gap.is_empty()).then_some(b' '));
            match next {
                Some(b'(' | b')' | b',') => (_, self.at) = (value.extend(next), self.at + 1),
                _ => value.extend_from_slice(&self.word(b"", "a value")?),
            }
        }
    }

    /// One value in round brackets, or a part of an expression in brackets of its own.
    fn argument(&mut self) -> Result<BString> {
        let (mut value, mut depth) = (BString::default(), 0usize);
        loop {
            if self.take(b'(')? {
                depth += 1;
            } else if depth > 0 && self.take(b')')? {
                depth -= 1;
            } else {
                value.extend_from_slice(&self.word(b"", "a value or ')'")?);
            }
            if depth == 0 {
                return Ok(value);
            }
        }
    }

    fn word(&mut self, also_ended_by: &[u8], what: &str) -> Result<BString> {
        if self.peek()? == Some(b'"') {
            let (mut rest, mut joined) = (self.string()?, BString::default());
            while let Some(at) = rest.find_byte(b'\\') {
                let length = continuation(&rest[at..]);
                joined.extend_from_slice(&rest[..at + usize::from(length.is_none())]);
                rest = &rest[at + length.unwrap_or(1)..];
            }
            joined.extend_from_slice(rest);
            return Ok(joined);
        }
        let rest = self.rest();
        let ends = |&at: &usize| match rest[at..] {
            [b'(' | b')' | b'{' | b'}' | b',' | b';' | b'"', ..] | [b'/', b'*' | b'/', ..] => true,
            [b'\\', next, ..] => next.is_ascii_whitespace(),
            _ => rest[at].is_ascii_whitespace() || also_ended_by.contains(&rest[at]),
        };
        match (0..rest.len()).find(ends).unwrap_or(rest.len()) {
            0 => Err(self.expected(what)),
            length => {
                self.at += length;
                Ok(rest[..length].into())
            }
        }
    }

    fn string(&mut self) -> Result<&'t [u8]> {
        let rest = &self.rest()[1..];
        let is_unescaped = |&end: &usize| {
            rest[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
        };
        let length = memchr::memchr_iter(b'"', rest).find(is_unescaped);
        let length = length.ok_or_else(|| self.error("this string is never closed"))?;
        self.at += length + 2;
        Ok(&rest[..length])
    }

    /// Steps over white space, comments and continued lines, and gives the byte after them.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            self.at += match self.rest() {
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [b'\\', next, ..] if next.is_ascii_whitespace() => 1,
                [b'/', b'/', rest @ ..] => 2 + rest.find_byteset(b"\r\n").unwrap_or(rest.len()),
                [b'/', b'*', rest @ ..] => {
                    4 + rest.find("*/").ok_or_else(|| self.error("this comment is never closed"))?
                }
                rest => return Ok(rest.first().copied()),
            };
        }
    }

    fn take(&mut self, sign: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(sign);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    fn expected(&mut self, what: &str) -> Error {
        let found = match self.rest().first() {
            Some(byte) => format!("'{}'", byte.escape_ascii()),
            None => "the end of the file".to_owned(),
        };
        self.error(format!("expected {what}, found {found}"))
    }
}

fn unclosed(group: &LibertyStatement) -> Error {
    group.error(format!("this '{}' group is never closed", group.name))
}
