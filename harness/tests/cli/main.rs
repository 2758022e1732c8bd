//! The binary, as users run it. One target holds all topics, to save link time.

mod failures;
mod generate;
mod own_tools;
mod peers;
mod profile;
mod regressions;
mod report;
mod resume;
mod run;
mod studies;
mod support;
