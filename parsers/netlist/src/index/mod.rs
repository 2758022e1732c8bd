//! Gathers the indexes of `model::indexes`, answers questions from them, and keeps them up to date.

mod defparams;
mod former;
mod guards;
mod hierarchy;
mod mentions;
mod nets;
mod order;
mod parts;
mod pins;
mod summary;
mod tracking;
mod untaken;
mod users;

pub(crate) use defparams::Defparam;
pub(crate) use mentions::words;
pub(crate) use nets::{BUS, DECLARED, INITIALISED, PORT, READ, SPECIAL, WIRE};
pub(crate) use users::{Change, User, for_each_use};
pub use users::{NetUse, Site};
