//! Which part of reading a netlist each sample of our backends belongs to.

use std::collections::BTreeMap;

use gatebench_worker::profile::{Frame, Owner, Trace};

use crate::store::Phase;

/// The modules of `gatebench_netlist` that mark a phase, the first that fits. Any other is a
/// helper, and works for its caller.
const MODEL: [(Phase, &[&str]); 3] = [
    (Phase::Resolve, &["resolve", "names", "shared_scope"]),
    (Phase::Store, &["backend", "seal", "sequencer", "job", "pipeline"]),
    (Phase::Read, &["preprocess", "source", "chunk", "feed", "stretch"]),
];
/// A helper within a module that marks a phase: it copies the names of instances too.
const SHARED_COPY: &str = "::names::store::copy_name";
/// How the names in each part of a backend start, the first that fits. `None` marks helpers.
const BACKENDS: [(&str, Option<Phase>); 9] = [
    ("gatebench_hand::fast::", Some(Phase::ScanAndParse)),
    ("gatebench_hand::scan::", Some(Phase::Scan)),
    ("gatebench_hand::parse::", Some(Phase::Parse)),
    ("gatebench_hand::", None),
    ("gatebench_lalr::lexer::", Some(Phase::Scan)),
    ("gatebench_lalr::token::", Some(Phase::Scan)),
    ("gatebench_lalr::", Some(Phase::Parse)),
    ("gatebench_regex::splitter::", Some(Phase::Scan)),
    ("gatebench_regex::engines::", None),
];

/// The samples of each phase.
pub fn phases(traces: &[Trace]) -> BTreeMap<Phase, u64> {
    let mut phases = BTreeMap::new();
    for trace in traces {
        *phases.entry(phase(&trace.frames)).or_default() += trace.weight;
    }
    phases
}

/// The innermost frame that marks a phase decides.
fn phase(frames: &[Frame]) -> Phase {
    let mut marked = frames.iter().rev().filter_map(|frame| Some((marked_phase(frame)?, frame)));
    match marked.next() {
        // The fast path borrows the scanner's vector code, and makes no tokens with it.
        Some((Phase::Scan, _)) => match marked.find(|(phase, _)| *phase != Phase::Scan) {
            Some((phase, caller)) if caller.function.starts_with(BACKENDS[0].0) => phase,
            _ => Phase::Scan,
        },
        Some((phase, _)) => phase,
        None => Phase::Other,
    }
}

fn marked_phase(frame: &Frame) -> Option<Phase> {
    match frame.owner {
        Owner::Kernel => Some(Phase::Kernel),
        Owner::Library => None,
        Owner::Model if frame.function.contains(SHARED_COPY) => None,
        Owner::Model => {
            let (modules, _) = frame.function.rsplit_once("::")?;
            let is_in = |names: &[&str]| modules.split("::").any(|module| names.contains(&module));
            MODEL.iter().find(|(_, names)| is_in(names)).map(|&(phase, _)| phase)
        }
        // Of any other code in a backend, all that is known is that it does one or both.
        Owner::Tool => {
            let part = BACKENDS.iter().find(|(start, _)| frame.function.starts_with(start));
            part.map_or(Some(Phase::ScanAndParse), |&(_, phase)| phase)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn helpers_work_for_their_caller_and_fused_code_stays_fused() {
        for (stack, expected) in [
            ("hand::fast::with;hand::parse::items;hand::scan::refill", Phase::Scan),
            ("hand::parse::items;hand::keywords::find", Phase::Parse),
            ("hand::parse::items;hand::fast::name;hand::scan::avx2::load", Phase::ScanAndParse),
            ("hand::fast::name;netlist::backend::connect;netlist::memory::reserve", Phase::Store),
            ("netlist::read::resolve::all;netlist::memory::reserve", Phase::Resolve),
            ("netlist::read::seal::names;netlist::model::names::store::copy_name", Phase::Store),
            ("regex::Regex::parse;regex::splitter::end;regex::engines::find", Phase::Scan),
            ("regex::instances::one;regex::engines::find", Phase::ScanAndParse),
            ("netlist::read::preprocess::fill", Phase::Read),
            ("netlist::read::read", Phase::Other),
        ] {
            let frames =
                stack.split(';').map(|name| Frame::in_worker(&format!("gatebench_{name}")));
            assert_eq!(phase(&frames.collect::<Vec<_>>()), expected, "{stack}");
        }
    }
}
