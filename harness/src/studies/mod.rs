//! What the measuring commands find out, each from its measurements to its part of the report.

pub mod bench;
pub mod forecast;
pub mod profiles;
pub mod rendering;
pub mod reproduce;
pub mod splice;
pub mod stages;
pub mod survey;
pub mod sweep;
#[cfg(test)]
mod tests;
