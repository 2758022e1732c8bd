//! A window onto a file, or the text of one macro expansion.

use super::chunk_size::ChunkSize;
use super::search;
use crate::diagnostic::Location;
use crate::read::chunk::{Anchor, moved_over};
use crate::read::source::{Opened, RandomAccess, Stamp};
use crate::read::{Source, explain};
use crate::{Diagnostic, limits};
use std::io::{ErrorKind, Read};

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

pub(super) struct Input {
    /// Absent once all is read.
    reader: Option<Box<dyn Read + Send>>,
    /// The same bytes, unless they come from a stream or have to be unpacked.
    pub file: Option<RandomAccess>,
    stamp: Option<Stamp>,
    buffer: Vec<u8>,
    /// The bytes of the input that came before the buffer, or those of the file before the macro.
    passed: u64,
    /// `buffer[position..filled]` is still to be taken.
    position: usize,
    filled: usize,
    /// The text from `position` to here is known to be plain.
    plain_end: usize,
    /// The place of `buffer[located]`, or that of the macro's use.
    location: Location,
    located: usize,
    is_expansion: bool,
}

impl Input {
    /// `buffer` may be that of an input that is closed, which saves clearing a new one.
    pub fn open(
        source: &Source,
        size: &mut ChunkSize,
        mut buffer: Vec<u8>,
    ) -> Result<Self, Diagnostic> {
        let start = Location::start_of(source.name.clone());
        let cannot_read =
            |cause| Diagnostic::error(start.clone(), format!("cannot read the file: {cause}"));
        let Opened { reader, random, stamp } = source.open_at_random().map_err(cannot_read)?;
        size.add_text(random.as_ref().and_then(RandomAccess::len));
        buffer.resize(size.read_bytes().max(UTF8_MARK.len()), 0);
        let mut input = Self {
            reader: Some(reader),
            file: random,
            stamp,
            filled: 0,
            is_expansion: false,
            ..Self::expansion(buffer, start.clone(), 0)
        };
        input.refill()?;
        match input.rest() {
            [0xFF, 0xFE, ..]
            | [0xFE, 0xFF, ..]
            | [1..=0xFF, 0, 1..=0xFF, ..]
            | [0, 1..=0xFF, 0, ..] => {
                let error = Diagnostic::error(start, "the file is in UTF-16 or UTF-32");
                return Err(error.with_hint("save it as UTF-8 or ASCII"));
            }
            text if text.starts_with(UTF8_MARK) => (input.position, input.located) = (3, 3),
            _ => {}
        }
        Ok(input)
    }

    pub fn expansion(text: Vec<u8>, used_at: Location, position_in_file: u64) -> Self {
        let filled = text.len();
        Self {
            reader: None,
            file: None,
            stamp: None,
            buffer: text,
            passed: position_in_file,
            position: 0,
            filled,
            plain_end: 0,
            location: used_at,
            located: 0,
            is_expansion: true,
        }
    }

    pub fn check_unchanged(&self) -> Result<(), Diagnostic> {
        if !self.stamp.as_ref().is_some_and(Stamp::is_stale) {
            return Ok(());
        }
        let start = Location::start_of(self.location.file.clone());
        let error = Diagnostic::error(start, "the file changed while it was being read");
        Err(error.with_hint("wait for the program that writes it"))
    }

    pub fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }

    /// Goes on at another place of a [`Self::file`].
    pub fn jump_to(&mut self, Anchor { location, position, .. }: Anchor) {
        let file = self.file.clone().expect("only a plain file is read in stretches");
        self.reader = Some(Box::new(file.reader_from(position)));
        (self.location, self.passed) = (location, position);
        (self.position, self.located, self.plain_end, self.filled) = (0, 0, 0, 0);
    }

    pub fn is_expansion(&self) -> bool {
        self.is_expansion
    }

    /// Whether [`Self::rest`] reaches to the end of the input.
    pub fn is_complete(&self) -> bool {
        self.reader.is_none()
    }

    /// How many bytes are taken.
    pub fn offset(&self) -> u64 {
        self.passed + self.position as u64
    }

    /// The byte that [`Self::location`] is.
    pub fn position_in_file(&self) -> u64 {
        if self.is_expansion { self.passed } else { self.offset() }
    }

    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.position..self.filled]
    }

    /// The start of [`Self::rest`] that holds no directive, block comment or unfinished token.
    pub fn plain_text(&mut self) -> &[u8] {
        if self.plain_end <= self.position {
            self.plain_end = self.position + search::plain_length(self.rest(), self.is_complete());
        }
        &self.buffer[self.position..self.plain_end]
    }

    pub fn take(&mut self, length: usize) -> &[u8] {
        self.position += length;
        &self.buffer[self.position - length..self.position]
    }

    pub fn line_and_column(&mut self) -> (u64, u64) {
        if !self.is_expansion {
            let Location { line, column, .. } = &mut self.location;
            (*line, *column) =
                moved_over(&self.buffer[self.located..self.position], *line, *column);
            self.located = self.position;
        }
        (self.location.line, self.location.column)
    }

    pub fn location(&mut self) -> Location {
        self.line_and_column();
        self.location.clone()
    }

    #[cold]
    pub fn error(&mut self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location(), message)
            .with_excerpt(&self.buffer[..self.filled], self.position)
    }

    /// Reads on. The window doubles when the rest fills half of it, so searching that rest again
    /// after each refill takes linear time in all.
    #[inline(never)]
    pub fn refill(&mut self) -> Result<(), Diagnostic> {
        self.line_and_column();
        let kept = self.rest().len();
        if kept >= limits::STATEMENT_BYTES {
            return Err(self.error(explain::statement_too_long()));
        }
        self.passed = self.offset();
        self.buffer.copy_within(self.position..self.filled, 0);
        (self.position, self.located, self.plain_end, self.filled) = (0, 0, 0, kept);
        if 2 * kept > self.buffer.len() {
            self.buffer.resize((2 * self.buffer.len()).min(limits::STATEMENT_BYTES), 0);
        }
        while let Some(reader) = &mut self.reader
            && self.filled < self.buffer.len()
        {
            match reader.read(&mut self.buffer[self.filled..]) {
                Ok(0) => self.reader = None,
                Ok(length) => self.filled += length,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => {
                    self.position = self.filled;
                    return Err(Diagnostic::error(
                        self.location(),
                        format!("cannot read the file: {cause}"),
                    ));
                }
            }
        }
        let is_complete = self.is_complete();
        replace_lone_returns(&mut self.buffer[kept.saturating_sub(1)..self.filled], is_complete);
        Ok(())
    }
}

/// Makes a line feed of each carriage return that ends a line alone, so that nothing after this has
/// to know of such files. The last byte waits for the one after it.
fn replace_lone_returns(text: &mut [u8], is_complete: bool) {
    if let Some(first) = search::lone_return(text) {
        for index in first..text.len() - 1 {
            if text[index] == b'\r' && text[index + 1] != b'\n' {
                text[index] = b'\n';
            }
        }
    }
    if is_complete && let Some(last @ b'\r') = text.last_mut() {
        *last = b'\n';
    }
}
