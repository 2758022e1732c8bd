//! Takes the marked entries out of the segments, in place. Runs may end up empty.

use super::Marks;
use super::wires::Wires;
use crate::model::segment::{
    CONTINUES, DeclarationDetail, Declarator, InstanceEntry, Run, RunKind, Segment,
};
use crate::model::{RunIndex, TopLevel};
use crate::{DataType, Netlist};

pub(super) fn apply(netlist: &mut Netlist, instances: &Marks, defparams: &Marks, wires: Wires) {
    for (index, segment) in netlist.segments.iter_mut().enumerate() {
        if instances.0[index].contains(&true) {
            drop_instances(segment, &instances.0[index]);
        }
        for run in &mut segment.runs {
            match run.kind {
                RunKind::Defparams => {
                    shrink(
                        run,
                        &mut segment.assignments,
                        &defparams.0[index],
                        |entry, in_statement| {
                            entry.continues &= in_statement;
                            entry.continues
                        },
                    );
                }
                RunKind::Declarations => {
                    let marks = &wires.declarators.0[index];
                    shrink(run, &mut segment.declarators, marks, |entry, in_statement| {
                        continue_only_if(&mut entry.detail, in_statement)
                    });
                }
                _ => {}
            }
        }
    }
    for (index, decided) in wires.modules.into_iter().enumerate() {
        let non_nets = &mut netlist.modules[index].scope.non_nets;
        non_nets.extend(decided.gone);
        non_nets.sort_unstable();
        if !decided.to_declare.is_empty() {
            let header = netlist.modules[index].header;
            declare_nets(netlist, header, decided.implicit_type, &decided.to_declare);
        }
    }
}

/// Moves the entries of `run` that stay to its front. `regroup` is told whether an earlier entry
/// of the statement stays, and says whether the entry still continues one.
fn shrink<T: Copy>(
    run: &mut Run,
    entries: &mut [T],
    goes: &[bool],
    regroup: impl Fn(&mut T, bool) -> bool,
) {
    let (mut end, mut in_statement) = (run.entries.start, false);
    for index in run.entries.clone().map(|index| index as usize) {
        let mut entry = entries[index];
        in_statement = regroup(&mut entry, in_statement);
        if !goes[index] {
            entries[end as usize] = entry;
            (end, in_statement) = (end + 1, true);
        }
    }
    run.entries.end = end;
}

fn continue_only_if(flags: &mut u32, in_statement: bool) -> bool {
    if !in_statement {
        *flags &= !CONTINUES;
    }
    *flags & CONTINUES != 0
}

/// An instance's name and links end where the next one's begin, so these arrays can have no gaps.
fn drop_instances(segment: &mut Segment, goes: &[bool]) {
    let Segment { instances, instance_names, links, .. } = segment;
    let past_last = (instance_names.len() as u32, links.len() as u32);
    let (mut kept, mut name_start, mut links_start) = (0, 0, 0);
    let mut in_statement = false;
    let mut new_indices = Vec::with_capacity(goes.len() + 1);
    for (index, &goes) in goes.iter().enumerate() {
        new_indices.push(kept as u32);
        let mut entry = instances[index];
        in_statement = continue_only_if(&mut entry.cell, in_statement);
        if goes {
            continue;
        }
        let next = instances.get(index + 1);
        let (name_end, links_end) =
            next.map_or(past_last, |next| (next.name_start, next.links_start));
        instance_names
            .copy_within(entry.name_start as usize..name_end as usize, name_start as usize);
        links.copy_within(entry.links_start as usize..links_end as usize, links_start as usize);
        instances[kept] = InstanceEntry { name_start, links_start, ..entry };
        name_start += name_end - entry.name_start;
        links_start += links_end - entry.links_start;
        (kept, in_statement) = (kept + 1, true);
    }
    new_indices.push(kept as u32);
    instances.truncate(kept);
    instance_names.truncate(name_start as usize);
    links.truncate(links_start as usize);

    let runs = segment.runs.iter_mut().filter(|run| run.kind == RunKind::Instances);
    let bounds = runs.flat_map(|run| [&mut run.entries.start, &mut run.entries.end]);
    for index in bounds.chain(segment.instance_files.iter_mut().map(|(first, _)| first)) {
        *index = new_indices[*index as usize];
    }
}

/// Declares `names` right after their module's header.
fn declare_nets(netlist: &mut Netlist, header: RunIndex, data_type: DataType, names: &[u32]) {
    let segment = &mut netlist.segments[header.segment as usize];
    let mut wire = DeclarationDetail::default();
    wire.head.data_type = Some(data_type);
    let (detail, start) =
        (segment.declaration_details.len() as u32, segment.declarators.len() as u32);
    segment.declaration_details.push(wire);
    segment.declarators.extend(names.iter().map(|&name| Declarator { name, detail }));
    let run = Run { kind: RunKind::Declarations, entries: start..start + names.len() as u32 };
    segment.runs.insert(header.run as usize + 1, run);

    // Only this segment's items are visited, or many modules would take quadratic time.
    let Netlist { modules, top_level, .. } = netlist;
    let first = top_level.partition_point(|item| match *item {
        TopLevel::Text(at) => at.segment < header.segment,
        TopLevel::Module(index) => modules[index].end.segment < header.segment,
    });
    let shift = |at: &mut RunIndex| {
        at.run += u32::from(at.segment == header.segment && at.run > header.run);
        at.segment
    };
    for item in &mut top_level[first..] {
        let segment = match item {
            TopLevel::Text(at) => shift(at),
            TopLevel::Module(index) => {
                shift(&mut modules[*index].header);
                shift(&mut modules[*index].end)
            }
        };
        if segment > header.segment {
            break;
        }
    }
}
