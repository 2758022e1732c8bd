//! Prints instances and their connections. Nearly all of a netlist's bytes come from here.

use super::printer::Printer;
use super::spelling::{Spellings, push_name};
use super::trees::Place;
use crate::model::link::{Link, Target};
use crate::model::segment::{InstanceDetail, Tree};
use crate::model::{Context, bit_digits};
use crate::{Connection, Instance};
use std::ops::Range;

impl<'a> Printer<'a> {
    /// The style is a constant here, so that all punctuation is copied in fixed sizes.
    pub fn instances<const PYVERILOG: bool>(&mut self, indices: Range<u32>) {
        let home = self.context;
        // Each instance is a statement of its own, has no details, and is as it was read.
        let is_plain = home.changes().is_none() && home.segment.instances.tags.is_all_zeros();
        if let Some(spellings) = self.glue().filter(|_| is_plain) {
            return home.netlist.cpu.run(
                #[inline(always)]
                || self.plain_instances::<PYVERILOG>(spellings, indices),
            );
        }
        // Whether a statement lacks its `;`, and whether the next instance may join it.
        let (mut is_open, mut may_join) = (false, false);
        for index in indices {
            may_join &= home.segment.instances.continues(index);
            let Some(instance) = Instance::live(home, index) else { continue };
            let detail = instance.detail();
            self.context.segment = instance.context.segment;
            if may_join && !instance.is_replaced() {
                self.put(if PYVERILOG { ",\n" } else { ",\n    " });
            } else {
                if is_open {
                    self.put(if PYVERILOG { ";\n\n" } else { ";\n" });
                }
                self.put(if PYVERILOG { "\n  " } else { "  " });
                self.instantiation::<PYVERILOG>(instance, &detail);
            }
            self.instance::<PYVERILOG>(instance, detail.range);
            (is_open, may_join) = (true, !instance.is_replaced());
        }
        self.context = home;
        if is_open {
            self.put(if PYVERILOG { ";\n\n" } else { ";\n" });
        }
    }

    /// The spellings, if the glue in them is all that stands between this segment's values.
    #[inline(always)]
    fn glue(&self) -> Option<[&'a Spellings; 2]> {
        self.spellings.filter(|_| self.context.segment.overflow.has_only_targets())
    }

    /// A short cut for statements that are only a cell, one name and its connections.
    #[inline(always)]
    fn plain_instances<const PYVERILOG: bool>(
        &mut self,
        spellings: [&Spellings; 2],
        indices: Range<u32>,
    ) {
        let Context { netlist, segment, .. } = self.context;
        let instances = &segment.instances;
        for index in indices {
            let shape =
                netlist.shapes.get(instances.shape_ids[instances.shapes.get(index) as usize]);
            let (words, name) = (shape.words(), instances.name_range(index));
            self.put(if PYVERILOG { "\n  " } else { "  " });
            if shape.is_primitive() {
                self.out.extend_from_slice(shape.cell());
            } else {
                spellings[0].push(&mut self.out, words.start);
            }
            if name.is_empty() {
                self.put(if PYVERILOG { "\n\n  (" } else { " (" });
            } else {
                self.put(if PYVERILOG { "\n  " } else { " " });
                push_name(&mut self.out, &instances.names[name.start..], name.len());
                self.put(if PYVERILOG { "\n  (" } else { " (" });
            }
            let links = &segment.links[instances.link_starts.get(index) as usize..];
            self.glued_connections(spellings, words.start, &links[..words.len() - 1]);
            self.put(if PYVERILOG { ";\n\n" } else { ";\n" });
        }
    }

    /// All that follows an instance's `(`, given the word of its cell.
    #[inline(always)]
    fn glued_connections(
        &mut self,
        [shapes, scoped]: [&Spellings; 2],
        cell: usize,
        links: &[Link],
    ) {
        for (word, &link) in (cell + 1..).zip(links) {
            shapes.push_glue(&mut self.out, word);
            match link.as_net() {
                Some(net) => scoped.push(&mut self.out, net as usize),
                None => self.target(self.context.segment.overflow.unpack(link).target),
            }
        }
        shapes.push_glue(&mut self.out, cell);
    }

    #[inline(always)]
    fn instantiation<const PYVERILOG: bool>(
        &mut self,
        first: Instance<'_>,
        detail: &InstanceDetail,
    ) {
        self.attributes(detail.modifiers.attributes);
        if first.is_primitive() {
            self.out.extend_from_slice(first.cell());
        } else {
            self.shape_word(first.shape().words().start);
        }
        if detail.modifiers.strength.is_some() {
            self.put(" ");
            self.strength(detail.modifiers.strength);
            self.out.pop();
        }
        self.parameters(detail.modifiers.parameters);
        self.put(if PYVERILOG { "\n" } else { " " });
    }

    /// All that stands before an instance's name, with a space after it.
    pub fn instance_head(&mut self, instance: Instance<'_>) {
        self.instantiation::<false>(instance, &instance.detail());
    }

    #[inline(always)]
    pub fn parameters(&mut self, parameters: Option<Tree>) {
        if let Some(parameters) = parameters {
            self.either(" #(", "\n  #(\n    ");
            self.list(parameters, if self.pyverilog { ",\n    " } else { ", " });
            self.either(")", "\n  )");
        }
    }

    #[inline(always)]
    fn instance<const PYVERILOG: bool>(&mut self, instance: Instance<'_>, range: Option<Tree>) {
        let instances = &self.context.segment.instances;
        let name = instances.name_range(instance.index);
        if !name.is_empty() {
            self.put(if PYVERILOG { "  " } else { "" });
            push_name(&mut self.out, &instances.names[name.start..], name.len());
            if let Some(range) = range {
                self.tree(range, Place::EXPRESSION);
            }
            self.put(if PYVERILOG { "" } else { " " });
        }
        self.put(if PYVERILOG { "\n  (" } else { "(" });
        if let Some(spellings) = self.glue() {
            let (words, links) = (instance.shape().words(), instance.links());
            return self.glued_connections(spellings, words.start, links);
        }
        for (index, connection) in instance.connections().enumerate() {
            if index > 0 {
                self.put(if PYVERILOG { ",\n    " } else { ", " });
            } else if PYVERILOG {
                self.put("\n    ");
            }
            self.connection(connection);
        }
        self.put(if PYVERILOG { "\n  )" } else { ")" });
    }

    /// A connection or a port.
    #[inline(always)]
    pub fn connection(&mut self, connection: Connection<'_>) {
        let Connection { pin_word, wide, .. } = connection;
        self.attributes(wide.attributes);
        let pin = connection.pin();
        if pin.is_some_and(|pin| pin.is_empty()) {
            return self.put(".*");
        }
        if pin.is_some() {
            self.put(".");
            match pin_word {
                Some(word) => self.shape_word(word),
                None => wide.port_name.into_iter().for_each(|name| self.symbol(name)),
            }
            self.put("(");
        }
        self.target(wide.target);
        if pin.is_some() {
            self.put(")");
        }
    }

    #[inline(always)]
    pub fn target(&mut self, target: Target) {
        match target {
            Target::Net(net) => self.scoped(net),
            Target::Bit(net, bit) => {
                self.scoped(net);
                self.put("[");
                self.out.extend_from_slice(bit_digits(bit));
                self.put("]");
            }
            Target::Open => {}
            Target::Expression(tree) => self.tree(tree, Place::EXPRESSION),
        }
    }
}
