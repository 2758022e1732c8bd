//! Copies a draft into a segment of exact size, with ids for its names and lines for its offsets.
//!
//! This is the only time that the netlist's own memory is written, and it is written in order.

use super::chunk::Chunk;
use super::lines::{Lines, narrow};
use super::resolve::Resolver;
use crate::ShapeId;
use crate::array::Array;
use crate::backend::draft::{Draft, DraftInstances};
use crate::cpu::Cpu;
use crate::model::column::Column;
use crate::model::link::{Link, Links, Overflow, WideLink};
use crate::model::names::{are_mostly_short, copy_name};
use crate::model::places::Places;
use crate::model::segment::{Declarators, Header, Instances, Leaf, Node, Segment};
use crate::pool::Pool;
use bytes::BytesMut;
use std::hint::select_unpredictable;
use std::sync::Arc;

const UNUSED: u32 = u32::MAX;

/// Memory that sealing keeps from one chunk to the next.
#[derive(Default)]
pub(super) struct Sealer {
    /// For each of the draft's shapes, its index in the segment, or [`UNUSED`].
    shape_indices: Vec<u32>,
    numbers: Vec<u32>,
    cpu: Cpu,
}

impl Sealer {
    /// The segment's shape ids are still those of the draft's own table.
    #[inline(never)]
    pub fn seal(
        &mut self,
        draft: &mut Draft,
        chunk: &Chunk,
        ids: &Resolver,
        pool: &Pool,
        cpu: Cpu,
    ) -> Segment {
        self.cpu = cpu;
        cpu.run(
            #[inline(always)]
            || self.segment(draft, chunk, ids, pool),
        )
    }

    #[inline(always)]
    fn segment(
        &mut self,
        draft: &mut Draft,
        chunk: &Chunk,
        ids: &Resolver,
        pool: &Pool,
    ) -> Segment {
        // Which leaves are nets cannot be predicted.
        let node = |&node: &Node| {
            let (Node::Leaf(_, index) | Node::Branch(_, index)) = node;
            let is_net = matches!(node, Node::Leaf(Leaf::Scoped, _));
            let id = ids.uses.get(select_unpredictable(is_net, index as usize, 0));
            select_unpredictable(is_net, Node::Leaf(Leaf::Scoped, *id.unwrap_or(&0)), node)
        };
        let mut overflow = Overflow::default();
        let port = |&port: &WideLink| {
            overflow.pack(WideLink {
                target: port.target.map_net(|net| ids.uses[net as usize]),
                ..port
            })
        };
        let ports = draft.ports.iter().map(port).collect();
        let links = links(pool, draft, &ids.uses, &mut overflow);
        overflow.shrink_to_fit();
        let lines = Lines { line_feeds: &draft.line_feeds, anchors: &chunk.anchors };
        Segment {
            runs: Array::collect(pool, draft.runs.iter().cloned()),
            headers: locate_headers(draft, chunk),
            ports,
            declarators: Declarators {
                names: Column::counting(pool, ids.declared.iter().copied()),
                tags: Column::of(pool, draft.declared_tags.iter().copied()),
                details: Array::collect(pool, draft.declaration_details.iter().copied()),
                statements: Column::counting(
                    pool,
                    draft.declarations.iter().map(|&(first, _)| first),
                ),
                places: self.places(pool, &lines, draft.declarations.iter().map(|&(_, at)| at)),
            },
            instances: self.instances(pool, draft, &chunk.padded, &lines),
            links,
            overflow,
            connections: draft.connections,
            assignments: Array::collect(pool, draft.assignments.iter().copied()),
            assignment_places: self.places(pool, &lines, draft.assignment_offsets.iter().copied()),
            nodes: Array::collect(pool, draft.nodes.iter().map(node)),
            texts: std::mem::take(&mut draft.texts),
            symbols: draft.symbols.stored(&chunk.padded, pool, self.cpu),
            ..Segment::default()
        }
    }

    #[inline(always)]
    fn instances(
        &mut self,
        pool: &Pool,
        draft: &Draft,
        padded: &[u8],
        lines: &Lines<'_>,
    ) -> Instances {
        let DraftInstances { name_offsets, link_starts, tags, .. } = &draft.instances;
        if name_offsets.is_empty() {
            return Instances::default();
        }
        let shape_ids = self.number_shapes(draft);
        let shapes =
            Column::between(pool, 0, shape_ids.len() as u32 - 1, self.numbers.iter().copied());
        let names = self.copy_names(pool, &draft.instances, padded);
        Instances {
            name_starts: Column::between(pool, 0, names.len() as u32, self.numbers.iter().copied()),
            names,
            link_starts: Column::between(
                pool,
                0,
                draft.links.len() as u32,
                link_starts.iter().copied(),
            ),
            shapes,
            shape_ids,
            tags: Column::of(pool, tags.iter().copied()),
            details: Array::collect(pool, draft.instance_details.iter().copied()),
            places: self.places(pool, lines, name_offsets.iter().copied()),
        }
    }

    /// Gives the shapes that are used, and leaves each instance's index of those in `numbers`.
    #[inline(never)]
    fn number_shapes(&mut self, draft: &Draft) -> Vec<ShapeId> {
        let (mut shape_ids, shapes) = (Vec::new(), &draft.instances.shapes);
        self.shape_indices.resize(draft.shapes.len(), UNUSED);
        self.numbers.clone_from(shapes);
        let indices = &mut self.shape_indices[..];
        for shape in &mut self.numbers {
            let index = &mut indices[*shape as usize];
            if *index == UNUSED {
                *index = shape_ids.len() as u32;
                shape_ids.push(ShapeId(*shape));
            }
            *shape = *index;
        }
        shape_ids.iter().for_each(|shape| indices[shape.index()] = UNUSED);
        shape_ids.shrink_to_fit();
        shape_ids
    }

    /// Gives the names end to end, and leaves where each starts in `numbers`.
    #[inline(always)]
    fn copy_names(&mut self, pool: &Pool, instances: &DraftInstances, padded: &[u8]) -> BytesMut {
        let mut names = pool.bytes(instances.name_lengths.iter().sum::<u32>() as usize);
        if are_mostly_short(instances.len(), names.len()) {
            copy_all::<32>(self.cpu, instances, padded, &mut names, &mut self.numbers);
        } else {
            copy_all::<128>(self.cpu, instances, padded, &mut names, &mut self.numbers);
        }
        names
    }

    /// `offsets` rise.
    #[inline(always)]
    fn places(
        &mut self,
        pool: &Pool,
        lines: &Lines<'_>,
        offsets: impl Iterator<Item = u32>,
    ) -> Places {
        self.numbers.clear();
        self.numbers.extend(offsets);
        let mut files = Vec::new();
        lines.replace_offsets(&mut self.numbers, |index, file| {
            if files.last().is_none_or(|(_, last)| !Arc::ptr_eq(last, file)) {
                files.reserve_exact(files.is_empty().into());
                files.push((index as u32, file.clone()));
            }
        });
        Places { files, lines: Column::counting(pool, self.numbers.iter().copied()) }
    }
}

#[inline(always)]
fn copy_all<const FIXED: usize>(
    cpu: Cpu,
    instances: &DraftInstances,
    padded: &[u8],
    names: &mut [u8],
    starts: &mut [u32],
) {
    cpu.run(
        #[inline(always)]
        move || {
            let (names, text, mut end) = (&mut *names, padded, 0);
            let spans = instances.name_offsets.iter().zip(&instances.name_lengths);
            for ((&offset, &length), start) in spans.zip(starts) {
                copy_name::<FIXED>(names, end, text, offset as usize, length as usize);
                (*start, end) = (end, end + length);
            }
        },
    );
}

#[inline(always)]
fn links(pool: &Pool, draft: &Draft, ids: &[u32], overflow: &mut Overflow) -> Links {
    const GROUP: usize = 8;
    // A link that is no whole net holds 0 for now, also in a chunk without any names.
    let ids = if ids.is_empty() { &[0] } else { ids };
    let mut all = Links::with_len(pool, draft.links.len());
    let links = &mut all[..];
    let one_by_one = |links: &mut [Link], uses: &[u32]| {
        links.iter_mut().zip(uses).for_each(|(link, &net)| *link = Link::net(ids[net as usize]));
    };
    let ((groups, last), (uses, last_uses)) =
        (links.as_chunks_mut::<GROUP>(), draft.links.as_chunks::<GROUP>());
    for (group, uses) in groups.iter_mut().zip(uses) {
        // Most links are names that were used one after the other.
        let is_run = *uses == std::array::from_fn(|at| uses[0].wrapping_add(at as u32));
        match ids[uses[0] as usize..].first_chunk::<GROUP>() {
            Some(ids) if is_run => *group = ids.map(Link::net),
            _ => one_by_one(group, uses),
        }
    }
    one_by_one(last, last_uses);
    for &(index, target) in &draft.selects {
        let target = target.map_net(|net| ids[net as usize]);
        links[index as usize] = overflow.pack(target.into());
    }
    for &(index, attributes) in &draft.link_attributes {
        let link = &mut links[index as usize];
        *link = overflow.pack(WideLink { attributes: Some(attributes), ..overflow.unpack(*link) });
    }
    all
}

fn locate_headers(draft: &Draft, chunk: &Chunk) -> Vec<Header> {
    let mut locator = chunk.locator();
    let headers = draft.headers.iter().map(|header| {
        let location = locator.location(header.at as usize);
        Header {
            name: header.name,
            attributes: header.attributes,
            ports: header.ports.clone(),
            declarators: header.declarators.clone(),
            file: location.file,
            line: narrow(location.line),
            column: narrow(location.column),
        }
    });
    headers.collect()
}
