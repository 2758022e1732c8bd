//! How an edit names a connection or a parameter.

use crate::diagnostic::quoted;

/// One of an instance's connections or parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinKey<'a> {
    /// The name after the dot.
    Name(&'a [u8]),
    /// The place in a list that goes by position, from 0.
    Position(usize),
}

impl PinKey<'_> {
    /// Where it stands in a list of `count` entries, whose first is `named` or not. `count` itself
    /// means that it can be added.
    pub(super) fn place(
        self,
        count: usize,
        is_named: Option<bool>,
        find: impl FnOnce(&[u8]) -> Option<usize>,
    ) -> Result<usize, String> {
        match (self, is_named) {
            (Self::Name([]), _) => Err("a name cannot be empty".into()),
            (Self::Name(_), Some(false)) => Err("its list goes by position".into()),
            (Self::Position(_), Some(true)) => Err("its list goes by name".into()),
            (Self::Name(name), _) => Ok(find(name).unwrap_or(count)),
            (Self::Position(position), _) if position <= count => Ok(position),
            (Self::Position(_), _) => Err(format!("the next position is {count}")),
        }
    }
}

impl<'a> From<&'a str> for PinKey<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name.as_bytes())
    }
}

impl From<usize> for PinKey<'_> {
    fn from(position: usize) -> Self {
        Self::Position(position)
    }
}

impl std::fmt::Display for PinKey<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => f.write_str(&quoted(name)),
            Self::Position(position) => write!(f, "at position {position}"),
        }
    }
}
