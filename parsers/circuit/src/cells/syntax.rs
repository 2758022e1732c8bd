//! Liberty's syntax: groups and attributes. Tables, which are most of a file, are stepped over.

use crate::error::{Error, Place, Result};
use bstr::{BStr, ByteSlice};
use std::path::Path;

/// `name : value ;`, `name (values) ;` or `name (values) { members }`.
pub struct Statement<'t> {
    pub name: &'t BStr,
    pub values: Vec<&'t BStr>,
    pub members: Vec<Statement<'t>>,
    pub offset: usize,
}

impl<'t> Statement<'t> {
    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.members.iter().filter(move |member| member.name == name)
    }

    pub fn attribute(&self, name: &'static str) -> Option<&'t BStr> {
        self.named(name).next()?.values.first().copied()
    }
}

/// Whether the members of a group matter, by the group that holds it. This also bounds recursion.
fn is_needed(holder: &[u8], group: &[u8]) -> bool {
    matches!(
        (holder, group),
        (b"", b"library")
            | (b"library", b"cell" | b"type")
            | (b"cell", b"pin" | b"pg_pin" | b"bus" | b"bundle" | b"type")
            | (b"bus" | b"bundle", b"pin")
    )
}

pub struct Reader<'t> {
    file: &'t Path,
    text: &'t [u8],
    at: usize,
}

impl<'t> Reader<'t> {
    pub fn new(file: &'t Path, text: &'t [u8]) -> Self {
        Self { file, text: text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text), at: 0 }
    }

    pub fn error(&self, offset: usize, message: impl Into<String>) -> Error {
        let before = &self.text[..offset];
        let lines = |end| memchr::memchr_iter(end, before).count() as u64;
        Error::at(Place::new(self.file, 1 + lines(b'\n').max(lines(b'\r'))), message)
    }

    /// The `library` groups of the file.
    pub fn libraries(&mut self) -> Result<Vec<Statement<'t>>> {
        let mut libraries = Vec::new();
        while self.peek()?.is_some() || libraries.is_empty() {
            if !self.text[self.at..].starts_with(b"library") {
                let hint = match self.text {
                    [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                        "the file is in UTF-16; save it as UTF-8"
                    }
                    _ if libraries.is_empty() => "this is not a Liberty file in text form",
                    _ => "a '}' before this line may be one too many",
                };
                return Err(self.error(self.at, format!("expected 'library': {hint}")));
            }
            libraries.push(self.statement(b"")?);
        }
        Ok(libraries)
    }

    fn statement(&mut self, holder: &[u8]) -> Result<Statement<'t>> {
        let offset = self.at;
        let name = self.word(b":", "the name of an attribute or a group")?;
        let mut statement = Statement { name, values: Vec::new(), members: Vec::new(), offset };
        if self.take(b':')? {
            statement.values.push(self.simple_value()?);
        } else if self.take(b'(')? {
            while !self.take(b')')? {
                statement.values.push(self.word(b"", "a value or ')'")?);
                self.take(b',')?;
            }
            if self.take(b'{')? {
                match is_needed(holder, name) {
                    true => self.members(&mut statement)?,
                    false => self.skip_members(&statement)?,
                }
            } else if is_needed(holder, name) {
                return Err(self.expected("'{'"));
            }
        } else {
            return Err(self.expected(&format!("':' or '(' after '{name}'")));
        }
        while self.take(b';')? {}
        Ok(statement)
    }

    fn members(&mut self, group: &mut Statement<'t>) -> Result<()> {
        while !self.take(b'}')? {
            if self.at == self.text.len() {
                return Err(self.unclosed(group));
            }
            let member = self.statement(group.name)?;
            if member.name == "cell" && group.name != "library" {
                return Err(self.unclosed(group));
            }
            group.members.push(member);
        }
        Ok(())
    }

    fn skip_members(&mut self, group: &Statement<'t>) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            let rest = &self.text[self.at..];
            let found = rest.iter().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b'/'));
            self.at += found.ok_or_else(|| self.unclosed(group))?;
            match self.text[self.at..] {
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
    fn simple_value(&mut self) -> Result<&'t BStr> {
        if self.peek()? == Some(b'"') {
            return self.string();
        }
        let rest = &self.text[self.at..];
        let line = &rest[..rest.find_byteset(b";}\r\n").unwrap_or(rest.len())];
        let value = &line[..line.find("/*").or(line.find("//")).unwrap_or(line.len())];
        self.at += value.len();
        Ok(value.trim_ascii().as_bstr())
    }

    fn word(&mut self, also_ended_by: &[u8], what: &str) -> Result<&'t BStr> {
        if self.peek()? == Some(b'"') {
            return self.string();
        }
        let rest = &self.text[self.at..];
        let ends = |byte: &u8| {
            byte.is_ascii_whitespace() || b"(){},;\"".contains(byte) || also_ended_by.contains(byte)
        };
        match rest.iter().position(ends).unwrap_or(rest.len()) {
            0 => Err(self.expected(what)),
            length => {
                self.at += length;
                Ok(rest[..length].as_bstr())
            }
        }
    }

    fn string(&mut self) -> Result<&'t BStr> {
        let rest = &self.text[self.at + 1..];
        let is_unescaped = |&end: &usize| {
            rest[..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
        };
        let length = memchr::memchr_iter(b'"', rest).find(is_unescaped);
        let length = length.ok_or_else(|| self.error(self.at, "this string is never closed"))?;
        self.at += length + 2;
        Ok(rest[..length].as_bstr())
    }

    /// Steps over white space, comments and continued lines, and gives the byte after them.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            self.at += match &self.text[self.at..] {
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [b'\\', next, ..] if next.is_ascii_whitespace() => 1,
                [b'/', b'/', rest @ ..] => 2 + rest.find_byteset(b"\r\n").unwrap_or(rest.len()),
                [b'/', b'*', rest @ ..] => {
                    4 + rest
                        .find("*/")
                        .ok_or_else(|| self.error(self.at, "this comment is never closed"))?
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

    fn expected(&self, what: &str) -> Error {
        let found = match self.text.get(self.at) {
            Some(byte) => format!("'{}'", byte.escape_ascii()),
            None => "the end of the file".to_owned(),
        };
        self.error(self.at, format!("expected {what}, found {found}"))
    }

    fn unclosed(&self, group: &Statement<'t>) -> Error {
        self.error(group.offset, format!("this '{}' group is never closed", group.name))
    }
}
