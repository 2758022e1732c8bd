//! Which branches of `ifdef` and its family are taken.
//!
//! A conditional must end in the file or macro that opened it. So each call has a `depth`: the number
//! of inputs that are open.

/// The conditionals that are open, outermost first.
#[derive(Default)]
pub(super) struct Conditionals(Vec<Conditional>);

struct Conditional {
    /// Its line and column.
    opened: (u64, u64),
    depth: usize,
    is_active: bool,
    /// No later branch can be active.
    is_settled: bool,
    has_else: bool,
}

/// A directive that ends a branch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Branch {
    /// With whether its condition holds.
    ElseIf(bool),
    Else,
    End,
}

impl Conditionals {
    /// Whether the text here is to be read.
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|conditional| conditional.is_active)
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn open(&mut self, holds: bool, opened: (u64, u64), depth: usize) {
        let (is_active, is_settled) = (self.is_active() && holds, !self.is_active() || holds);
        self.0.push(Conditional { opened, depth, is_active, is_settled, has_else: false });
    }

    pub fn branch(&mut self, branch: Branch, depth: usize) -> Result<(), String> {
        let open = self.0.last_mut().filter(|open| open.depth == depth);
        let open = open.ok_or("no `ifdef or `ifndef is open here")?;
        if branch == Branch::End {
            self.0.pop();
        } else if open.has_else {
            return Err(format!("the `ifdef on line {} already has its `else", open.opened.0));
        } else {
            let holds = branch != Branch::ElseIf(false);
            open.is_active = holds && !open.is_settled;
            open.is_settled |= holds;
            open.has_else = branch == Branch::Else;
        }
        Ok(())
    }

    /// Where the innermost input opened a conditional that it has not ended.
    pub fn left_open(&self, depth: usize) -> Option<(u64, u64)> {
        self.0.last().filter(|open| open.depth == depth).map(|open| open.opened)
    }
}
