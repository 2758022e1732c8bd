//! The errors that have an exit status of their own.

/// A mistake on the command line that clap cannot see. It exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

impl From<anyhow::Error> for UsageError {
    fn from(error: anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

/// The user asked us to stop. It exits with status 130, as shells do.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;
