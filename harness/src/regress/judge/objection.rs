//! The two answers of a judge other than "shown right".

/// Each holds the reason, in words that can follow "since".
#[derive(Debug)]
pub enum Objection {
    Wrong(String),
    NotShown(String),
}

/// `T` can be made only by the judge that found it true.
pub type Evidence<T> = Result<T, Objection>;

impl Objection {
    pub fn reason(self) -> String {
        let (Self::Wrong(reason) | Self::NotShown(reason)) = self;
        reason
    }
}
