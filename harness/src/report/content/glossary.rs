//! What the names, statuses and columns of a report mean.

use super::cells::{is_ours, tools};
use crate::report::document::Block;
use crate::report::ranking::distinct;
use crate::store::{Results, Status};

const TIMES: &str = "Times are medians of fresh processes, and leave out start-up and exit. Spread \
    is the median distance from the median. Brackets hold the 95% interval, where there are seven \
    samples or more. Each tool builds something different, so equal times are not equal work.";
const OURS: &str = "Without @, they use one thread, as the peers do. A number or `all` after @ is \
    the most threads to use, and a word after a colon names a CPU variant.";
const CHECKED: &str = "Checked pins: the tool wrote back what it built, and every pin is on the \
    right net. Checked counts: only its numbers of modules, instances and the like were compared.";
const LINKING: &str = "Linking is loading cell definitions and, where the tool does that apart from \
    reading, linking the netlist to them. It is from one run, and is not in the median.";
const GIVEN: &str = "Given is what gatebench put in place of the input. A stub is an empty cell with \
    the pins that the netlist connects. It replaces a library's \
    cell that is connected by a power pin or an unknown one.";

pub fn blocks(results: &Results) -> Vec<Block> {
    let rows = || results.rows.iter();
    let ours: Vec<_> = tools(results).into_iter().filter(|tool| is_ours(results, tool)).collect();
    let ours = (!ours.is_empty()).then(|| format!("Ours: {}. {OURS}", ours.join(", ")));
    let statuses = distinct(rows().map(|row| row.status)).into_iter().map(|status| {
        let meaning = match status {
            Status::Ok => {
                "it finished, and what it reported of the netlist agrees with our reference. If it \
                 reported nothing to compare, it is marked unverified"
            }
            Status::Wrong => "it finished, but with another netlist than our reference",
            Status::Refused => "it stopped with an error, or reported one",
            Status::Crashed => "it died of a signal or a panic",
            Status::Timeout => "it was stopped at the time limit",
            Status::MemoryLimit => "it was stopped at the memory limit",
            Status::Unavailable => "it was not run, as it is not installed or lacks this workload",
        };
        format!("Status {status}: {meaning}.")
    });
    let is_timed = !results.study.untimed;
    let columns = [
        (true, CHECKED),
        (is_timed, TIMES),
        (is_timed && rows().any(|row| row.link_seconds.is_some()), LINKING),
        (is_timed && rows().any(|row| !row.given.is_empty()), GIVEN),
    ];
    let columns = columns.into_iter().filter(|column| column.0).map(|column| column.1.to_owned());
    vec![Block::Detail(vec![Block::Notes(
        ours.into_iter().chain(columns).chain(statuses).collect(),
    )])]
}
