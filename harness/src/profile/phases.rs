//! Which part of reading a netlist each sample of our backends belongs to.

use std::collections::BTreeMap;

use gatebench_worker::profile::{Frame, Owner, Trace};

use crate::store::Phase;

/// The modules of `gatebench_netlist` that mark a phase, the first that fits. Any other is a
/// helper, and works for its caller.
const MODEL: [(Phase, &[&str]); 3] = [
    (Phase::Resolve, &["resolve", "names"]),
    (Phase::Store, &["backend", "seal", "sequencer", "pipeline"]),
    (Phase::Read, &["preprocess", "source", "input", "chunk", "unpack"]),
];
/// The modules in which backends find tokens or the ends of statements.
const SCANNERS: [&str; 4] = ["scan", "lexer", "token", "splitter"];
/// The modules in which backends work on tokens. In any other, they match the text directly.
const PARSERS: [&str; 2] = ["gatebench_hand::parse::", "gatebench_lalr::"];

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
    let mut marked = frames.iter().rev().filter_map(marked_phase).peekable();
    let innermost = marked.peek().copied().unwrap_or(Phase::Other);
    // What fused code asks of the scanner is part of the same work.
    let in_fused = innermost == Phase::Scan
        && frames.iter().any(|frame| frame.function.starts_with("gatebench_hand::"))
        && marked.find(|&phase| phase != Phase::Scan) == Some(Phase::ScanAndParse);
    if in_fused { Phase::ScanAndParse } else { innermost }
}

fn marked_phase(frame: &Frame) -> Option<Phase> {
    let modules = frame.function.rsplit_once("::").map_or("", |(modules, _)| modules);
    let is_in = |names: &[&str]| modules.split("::").any(|module| names.contains(&module));
    match frame.owner {
        Owner::Kernel => Some(Phase::Kernel),
        Owner::Library => None,
        Owner::Model => MODEL.iter().find(|(_, names)| is_in(names)).map(|&(phase, _)| phase),
        Owner::Tool if is_in(&SCANNERS) => Some(Phase::Scan),
        Owner::Tool if PARSERS.iter().any(|start| frame.function.starts_with(start)) => {
            Some(Phase::Parse)
        }
        Owner::Tool => Some(Phase::ScanAndParse),
    }
}
