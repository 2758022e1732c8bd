//! A graph of what keeps what alive.

use std::ops::Range;

pub type Vertex = u32;

const END: u32 = u32::MAX;

#[derive(Default)]
pub struct Liveness {
    /// For each node, how many live ones must still need it before it lives too.
    missing: Vec<u8>,
    /// The edges of each node, as a linked list of the needed node and the next edge.
    first: Vec<u32>,
    edges: Vec<(Vertex, u32)>,
}

impl Liveness {
    pub fn len(&self) -> Vertex {
        self.first.len() as Vertex
    }

    pub fn add(&mut self, count: usize) -> Range<Vertex> {
        let start = self.len();
        self.missing.resize(self.missing.len() + count, 1);
        self.first.resize(self.missing.len(), END);
        start..self.len()
    }

    #[inline]
    pub fn needs(&mut self, node: Vertex, needed: Vertex) {
        let next = std::mem::replace(&mut self.first[node as usize], self.edges.len() as u32);
        self.edges.push((needed, next));
    }

    /// `needed` lives if both of `nodes` do.
    pub fn both_need(&mut self, nodes: [Vertex; 2], needed: Vertex) {
        let gate = self.add(1).start;
        self.missing[gate as usize] = 2;
        nodes.into_iter().for_each(|node| self.needs(node, gate));
        self.needs(gate, needed);
    }

    pub fn is_live(&self, node: Vertex) -> bool {
        self.missing[node as usize] == 0
    }

    /// Brings `roots` to life, and all that they need.
    pub fn spread(&mut self, mut waiting: Vec<Vertex>) {
        while let Some(node) = waiting.pop() {
            let missing = &mut self.missing[node as usize];
            if std::mem::replace(missing, missing.saturating_sub(1)) == 1 {
                let mut edge = self.first[node as usize];
                while let Some(&(needed, next)) = self.edges.get(edge as usize) {
                    waiting.push(needed);
                    edge = next;
                }
            }
        }
    }
}
