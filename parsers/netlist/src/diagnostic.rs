//! Errors and warnings as users see them.

use bstr::ByteSlice;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Bytes of the source line that are shown on each side of the marker.
const EXCERPT_REACH: usize = 60;

/// An error or a warning. It displays as `FILE:LINE:COLUMN: error: CAUSE`, followed by the source
/// line with a marker and by a hint where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<DiagnosticParts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct DiagnosticParts {
    is_error: bool,
    location: Location,
    message: String,
    /// The source line, and how many characters precede the marker.
    excerpt: Option<(String, usize)>,
    hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub file: Arc<Path>,
    pub line: u64,
    pub column: u64,
}

impl Location {
    pub fn start_of(file: Arc<Path>) -> Self {
        Self { file, line: 1, column: 1 }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

impl Diagnostic {
    /// The file that the diagnostic is about.
    pub fn file(&self) -> &Path {
        &self.0.location.file
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> u64 {
        self.0.location.line
    }

    /// The byte in that line, from 1.
    pub fn column(&self) -> u64 {
        self.0.location.column
    }

    /// The cause, without the place, source line or hint.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn error(location: Location, message: impl Into<String>) -> Self {
        let message = printable(message.into().as_bytes());
        Self(Box::new(DiagnosticParts {
            is_error: true,
            location,
            message,
            excerpt: None,
            hint: None,
        }))
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.0.is_error = false;
        self
    }

    pub(crate) fn with_suffix(mut self, suffix: &str) -> Self {
        self.0.message.push_str(suffix);
        self
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(printable(hint.into().as_bytes()));
        self
    }

    /// Shows the line of `text` that holds `offset`, clipped if it is long.
    pub(crate) fn with_excerpt(mut self, text: &[u8], offset: usize) -> Self {
        let before = &text[offset.saturating_sub(EXCERPT_REACH)..offset];
        let after = &text[offset..text.len().min(offset + EXCERPT_REACH)];
        let before = match before.rfind_byte(b'\n') {
            Some(newline) => printable(&before[newline + 1..]),
            None if offset > EXCERPT_REACH => format!("...{}", printable(before)),
            None => printable(before),
        };
        let after = match after.find_byteset(b"\r\n") {
            Some(newline) => printable(&after[..newline]),
            None if offset + EXCERPT_REACH < text.len() => format!("{}...", printable(after)),
            None => printable(after),
        };
        let marker = before.chars().count();
        self.0.excerpt = Some((before + &after, marker)).filter(|(line, _)| !line.is_empty());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DiagnosticParts { is_error, location, message, excerpt, hint } = &*self.0;
        let severity = if *is_error { "error" } else { "warning" };
        write!(f, "{location}: {severity}: {message}")?;
        if let Some((line, marker)) = excerpt {
            write!(f, "\n  | {line}\n  | {:marker$}^", "")?;
        }
        if let Some(hint) = hint {
            write!(f, "\n  = hint: {hint}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

/// A name or token for use inside a message: in quotes, and clipped if it is long.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    match bytes.get(..EXCERPT_REACH).filter(|clipped| clipped.len() < bytes.len()) {
        Some(clipped) => format!("'{}...'", clipped.as_bstr()),
        None => format!("'{}'", bytes.as_bstr()),
    }
}

/// Keeps a file's control characters away from the terminal.
pub(crate) fn printable(bytes: &[u8]) -> String {
    let replace = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    bytes.chars().map(replace).collect()
}
