//! The binary, as users run it. One target holds all topics, to save link time.

mod circuits;
mod corpora;
mod editing;
mod evidence;
mod failures;
mod generate;
mod language;
mod lost_work;
mod machines;
mod own_tools;
mod parsing;
mod peers;
mod pins;
mod profile;
mod regressions;
mod report;
mod resume;
mod run;
mod splice;
mod splits;
mod stored;
mod studies;
mod support;
mod timing;
mod writing;
