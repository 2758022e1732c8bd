//! Copies a draft into a segment of exact size, with ids for its names and lines for its offsets.
//!
//! This is the only time that the netlist's own memory is written, and it is written in order.

use super::chunk::Chunk;
use super::lines::Lines;
use super::resolve::Resolver;
use crate::ShapeId;
use crate::backend::draft::{Draft, DraftInstances};
use crate::cloned::cloned;
use crate::memory::collect;
use crate::model::column::Column;
use crate::model::link::{Link, Overflow, WideLink};
use crate::model::places::Places;
use crate::model::segment::{Declarators, Header, Instances, Leaf, Node, Segment};
use std::sync::Arc;

const UNUSED: u32 = u32::MAX;

/// Memory that sealing keeps from one chunk to the next.
#[derive(Default)]
pub(super) struct Sealer {
    /// For each of the draft's shapes, its index in the segment, or [`UNUSED`].
    shape_indices: Vec<u32>,
    numbers: Vec<u32>,
    names: Vec<u8>,
}

impl Sealer {
    /// The segment's shape ids are still those of the draft's own table.
    #[inline(never)]
    pub fn seal(&mut self, draft: &mut Draft, chunk: &Chunk, ids: &Resolver) -> Segment {
        cloned(
            #[inline(always)]
            || self.segment(draft, chunk, ids),
        )
    }

    #[inline(always)]
    fn segment(&mut self, draft: &mut Draft, chunk: &Chunk, ids: &Resolver) -> Segment {
        let node = |node: &Node| match *node {
            Node::Leaf(Leaf::Scoped, index) => Node::Leaf(Leaf::Scoped, ids.uses[index as usize]),
            other => other,
        };
        let mut overflow = Overflow::default();
        let port = |&port: &WideLink| {
            overflow.pack(WideLink {
                target: port.target.map_net(|net| ids.uses[net as usize]),
                ..port
            })
        };
        let ports = draft.ports.iter().map(port).collect();
        let links = links(draft, &ids.uses, &mut overflow);
        overflow.shrink_to_fit();
        let lines = Lines { line_feeds: &draft.line_feeds, anchors: &chunk.anchors };
        let mut symbols = std::mem::take(&mut draft.symbols).names;
        symbols.shrink_to_fit();
        Segment {
            runs: draft.runs.clone(),
            headers: locate_headers(draft, chunk),
            ports,
            declarators: Declarators {
                names: Column::counting(ids.declared.iter().copied()),
                tags: Column::of(draft.declared_tags.iter().copied()),
                details: draft.declaration_details.clone(),
                statements: Column::counting(draft.declarations.iter().map(|&(first, _)| first)),
                places: self.places(&lines, draft.declarations.iter().map(|&(_, at)| at)),
            },
            instances: self.instances(draft, &chunk.padded, &lines),
            links,
            overflow,
            connections: draft.connections,
            assignments: collect(draft.assignments.iter().copied()),
            assignment_places: self.places(&lines, draft.assignment_offsets.iter().copied()),
            nodes: collect(draft.nodes.iter().map(node)),
            texts: std::mem::take(&mut draft.texts),
            symbols,
            ..Segment::default()
        }
    }

    #[inline(always)]
    fn instances(&mut self, draft: &Draft, padded: &[u8], lines: &Lines<'_>) -> Instances {
        let DraftInstances { name_offsets, link_starts, tags, .. } = &draft.instances;
        if name_offsets.is_empty() {
            return Instances::default();
        }
        let shape_ids = self.number_shapes(draft);
        let shapes = Column::between(0, shape_ids.len() as u32 - 1, self.numbers.iter().copied());
        let names = self.copy_names(&draft.instances, padded);
        Instances {
            name_starts: Column::between(0, names.len() as u32, self.numbers.iter().copied()),
            names,
            link_starts: Column::between(0, draft.links.len() as u32, link_starts.iter().copied()),
            shapes,
            shape_ids,
            tags: Column::of(tags.iter().copied()),
            details: collect(draft.instance_details.iter().copied()),
            places: self.places(lines, name_offsets.iter().copied()),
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
    fn copy_names(&mut self, instances: &DraftInstances, padded: &[u8]) -> Vec<u8> {
        /// A copy of fixed size needs no call and no loop.
        const BLOCK: usize = 64;
        let DraftInstances { name_offsets, name_lengths, .. } = instances;
        let total = name_lengths.iter().sum::<u32>() as usize;
        self.names.resize(self.names.len().max(total + BLOCK), 0);
        let (names, starts) = (&mut self.names[..], &mut self.numbers[..]);
        cloned(
            #[inline(always)]
            move || {
                let mut end = 0;
                for ((&offset, &length), start) in name_offsets.iter().zip(name_lengths).zip(starts)
                {
                    let (offset, length) = (offset as usize, length as usize);
                    if length <= BLOCK {
                        names[end..end + BLOCK].copy_from_slice(&padded[offset..offset + BLOCK]);
                    } else {
                        names[end..end + length].copy_from_slice(&padded[offset..offset + length]);
                    }
                    (*start, end) = (end as u32, end + length);
                }
            },
        );
        collect(self.names[..total].iter().copied())
    }

    /// `offsets` rise.
    #[inline(always)]
    fn places(&mut self, lines: &Lines<'_>, offsets: impl Iterator<Item = u32>) -> Places {
        self.numbers.clear();
        self.numbers.extend(offsets);
        let mut files = Vec::new();
        lines.replace_offsets(&mut self.numbers, |index, file| {
            if files.last().is_none_or(|(_, last)| !Arc::ptr_eq(last, file)) {
                files.reserve_exact(files.is_empty().into());
                files.push((index as u32, file.clone()));
            }
        });
        Places { files, lines: Column::counting(self.numbers.iter().copied()) }
    }
}

#[inline(always)]
fn links(draft: &Draft, ids: &[u32], overflow: &mut Overflow) -> Vec<Link> {
    // A link that is no whole net holds 0 for now, also in a chunk without any names.
    let ids = if ids.is_empty() { &[0] } else { ids };
    let mut links = cloned(
        #[inline(always)]
        move || collect(draft.links.iter().map(move |&net| Link::net(ids[net as usize]))),
    );
    for &(index, target) in &draft.selects {
        let target = target.map_net(|net| ids[net as usize]);
        links[index as usize] = overflow.pack(target.into());
    }
    for &(index, attributes) in &draft.link_attributes {
        let link = &mut links[index as usize];
        *link = overflow.pack(WideLink { attributes: Some(attributes), ..overflow.unpack(*link) });
    }
    links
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

pub(super) fn narrow(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
