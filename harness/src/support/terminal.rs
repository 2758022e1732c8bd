//! Text for a terminal, and the one way to standard error.

use std::io::{self, Write};

/// Like `eprintln!`, but a closed stream is no reason to stop, and no name can steer the terminal.
macro_rules! say {
    ($($arguments:tt)*) => { $crate::support::terminal::say_lines(&format!($($arguments)*)) };
}
pub(crate) use say;

pub fn say_lines(text: &str) {
    for line in text.lines() {
        let _ = writeln!(io::stderr(), "{}", printable(&line.replace('\t', "    ")));
    }
}

/// Text on one line, with nothing that a terminal would obey.
pub fn printable(text: &str) -> String {
    let show = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(show).collect()
}
