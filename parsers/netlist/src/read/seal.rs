//! Copies a draft into a segment of exact size, with ids for its names and lines for its offsets.
//!
//! This is the only time that the netlist's own memory is written, and it is written in order.

use super::chunk::Chunk;
use super::lines::Lines;
use super::resolve::Resolver;
use crate::backend::draft::Draft;
use crate::memory::collect;
use crate::model::segment::{
    Declarator, Header, InstanceEntry, Leaf, Link, Node, Segment, WideLink,
};
use std::path::Path;
use std::sync::Arc;

#[inline(never)]
pub(super) fn seal(draft: &mut Draft, chunk: &Chunk, ids: &Resolver) -> Segment {
    let resolved = |link: &Link| match link.names_a_net() {
        true => Link { target: ids.uses[link.target as usize], ..*link },
        false => *link,
    };
    let node = |node: &Node| match *node {
        // Node 0 is a placeholder, which a chunk without any names has too.
        Node::Leaf(Leaf::Scoped, index) => {
            Node::Leaf(Leaf::Scoped, *ids.uses.get(index as usize).unwrap_or(&0))
        }
        other => other,
    };
    let declarators = ids.declared.iter().zip(&draft.declared_details);
    let (instances, instance_files) = locate_instances(&draft.instances, chunk);
    Segment {
        runs: draft.runs.clone(),
        headers: locate_headers(draft, chunk),
        ports: draft.ports.iter().map(resolved).collect(),
        declarators: collect(declarators.map(|(&name, &detail)| Declarator { name, detail })),
        declaration_details: draft.declaration_details.clone(),
        instances,
        instance_details: draft.instance_details.clone(),
        instance_names: collect(draft.instance_names.iter().copied()),
        instance_files,
        links: collect(draft.links.iter().map(resolved)),
        wide_links: draft
            .wide_links
            .iter()
            .map(|wide| WideLink { link: resolved(&wide.link), ..*wide })
            .collect(),
        assignments: draft.assignments.clone(),
        nodes: collect(draft.nodes.iter().map(node)),
        texts: std::mem::take(&mut draft.texts),
        symbols: draft.symbols.take_names(),
    }
}

type FileChanges = Vec<(u32, Arc<Path>)>;

#[inline(never)]
fn locate_instances(
    instances: &[InstanceEntry],
    chunk: &Chunk,
) -> (Vec<InstanceEntry>, FileChanges) {
    if instances.is_empty() {
        return Default::default();
    }
    let mut lines = Lines::new(chunk);
    let mut files = FileChanges::new();
    let locate = |(index, instance): (usize, &InstanceEntry)| {
        let (file, line) = lines.at(instance.line as usize);
        if files.last().is_none_or(|(_, last)| !Arc::ptr_eq(last, file)) {
            files.push((index as u32, file.clone()));
        }
        InstanceEntry { line: narrow(line), ..*instance }
    };
    (collect(instances.iter().enumerate().map(locate)), files)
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

fn narrow(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
