//! One chunk on its way from text to a segment, and all that earlier chunks in the same memory made.

use super::chunk::Ending;
use super::feed::Supply;
use super::parsed::{Origin, Parsed};
use super::resolve::Resolver;
use super::seal::Sealer;
use super::sequencer::Plan;
use super::stretch;
use crate::cpu::Cpu;
use crate::model::Scope;
use crate::model::segment::{Segment, SourceRange};
use crate::outline::pragmas;
use crate::pool::Pool;
use crate::{Backend, Netlist};

#[derive(Default)]
pub(super) struct Job {
    pub parsed: Parsed,
    pub origin: Origin,
    /// After this chunk in its file, if that is known.
    bytes_left: Option<u64>,
    resolver: Resolver,
    sealer: Sealer,
    /// Their shapes are in the draft's table.
    segments: Vec<Segment>,
    /// Of the modules that the last chunk closed, until the sequencer has filed them.
    pub scopes: Vec<Scope>,
}

impl Job {
    pub fn parse(&mut self, supply: Supply, backend: &dyn Backend) {
        self.bytes_left = None;
        self.origin = match supply {
            Supply::Preprocessed => Origin::Preprocessor,
            Supply::Stretch(stretch, first) => {
                self.bytes_left = stretch.bytes_left;
                Origin::Stretch { first, loaded: stretch.load(&mut self.parsed.chunk) }
            }
        };
        if !matches!(self.origin, Origin::Stretch { loaded: Err(_), .. }) {
            self.parsed.parse(backend);
        }
        // This comes last, since a backend that has seen each byte may spare it.
        if let Origin::Stretch { loaded: loaded @ Ok(()), .. } = &mut self.origin
            && !self.parsed.draft.is_bare
        {
            *loaded = stretch::check_plain(self.parsed.chunk.source_text());
        }
    }

    pub fn finish(&mut self, plan: Plan, pool: &Pool, cpu: Cpu) {
        let has_next_file = matches!(self.parsed.chunk.ending, Ending::File { is_last: false, .. });
        if self.bytes_left.is_some() || has_next_file {
            pool.note_progress(plan.text.end, self.bytes_left);
        }
        let Parsed { chunk, draft, .. } = &mut self.parsed;
        self.resolver.resolve(draft, &chunk.padded, plan.parts, &mut self.scopes, (pool, cpu));
        chunk.reopen_list();
        let text = &chunk.source_text()[..(plan.text.end - plan.text.start) as usize];
        let parsed = &chunk.text()[..chunk.text().len() - chunk.source_text().len() + text.len()];
        let (segment, mut locator) =
            (self.sealer.seal(draft, chunk, &self.resolver, pool, cpu), chunk.locator());
        let commented = if draft.is_bare { &[] } else { parsed };
        self.segments.push(Segment {
            number: plan.segment as u32,
            source: Some(SourceRange::new(plan.text.start, text)),
            pragmas: pragmas::find(&segment, commented, &draft.text_offsets, |at| {
                locator.location(at)
            }),
            ..segment
        });
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        let ids = self.segments.iter().flat_map(|segment| &segment.instances.shape_ids);
        let shapes = ids.map(|&id| self.parsed.draft.shapes.get(id));
        shapes.filter(|shape| !shape.is_primitive()).map(|shape| &**shape.cell())
    }

    /// Whether its table holds just the shapes that its segments use, in the order of their first uses.
    fn has_shapes_in_order(&self) -> bool {
        let mut ids = self.segments.iter().flat_map(|segment| &segment.instances.shape_ids);
        let next = |seen, id: usize| (id <= seen).then_some(seen + usize::from(id == seen));
        ids.try_fold(0, |seen, id| next(seen, id.index())) == Some(self.parsed.draft.shapes.len())
    }

    pub fn modules(&self) -> impl Iterator<Item = &[u8]> {
        self.segments.iter().flat_map(|segment| {
            segment.headers.iter().map(|header| segment.symbols.get(header.name))
        })
    }
}

/// Moves what the jobs made into the netlist. Shapes are numbered in the order of their first
/// instances, whichever job met them.
pub(super) fn gather(netlist: &mut Netlist, mut jobs: Vec<Job>) {
    for scope in jobs.iter_mut().flat_map(|job| job.scopes.drain(..)) {
        let module = scope.module.index();
        netlist.modules[module].scope = scope;
    }
    if let [job] = &mut jobs[..]
        && job.has_shapes_in_order()
    {
        netlist.shapes = std::mem::take(&mut job.parsed.draft.shapes);
        netlist.segments = std::mem::take(&mut job.segments);
        return;
    }
    let mut owners = vec![0; jobs.iter().map(|job| job.segments.len()).sum()];
    for (index, job) in jobs.iter().enumerate() {
        job.segments.iter().for_each(|segment| owners[segment.number as usize] = index);
    }
    let output = |job: &mut Job| {
        let shapes = std::mem::take(&mut job.parsed.draft.shapes);
        (std::mem::take(&mut job.segments).into_iter(), vec![None; shapes.len()], shapes)
    };
    let mut outputs: Vec<_> = jobs.iter_mut().map(output).collect();
    drop(jobs);
    let next = |owner: usize| {
        let (segments, adopted, table) = &mut outputs[owner];
        let mut segment = segments.next().expect("a job makes its segments in order");
        for id in &mut segment.instances.shape_ids {
            *id = *adopted[id.index()].get_or_insert_with(|| netlist.shapes.adopt(table, *id));
        }
        segment
    };
    netlist.segments = owners.into_iter().map(next).collect();
}
