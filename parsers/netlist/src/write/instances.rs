//! Prints instances and their connections. Nearly all of a netlist's bytes come from here.

use super::printer::Printer;
use super::spelling::push_name;
use super::trees::Place;
use crate::Instance;
use crate::model::bit_digits;
use crate::model::segment::{CONTINUES, InstanceDetail, Link, Tree};
use std::ops::Range;

impl Printer<'_> {
    /// The style is a constant here, so that all punctuation is copied in fixed sizes.
    pub fn instances<const PYVERILOG: bool>(&mut self, indices: Range<u32>) {
        for index in indices.clone() {
            let instance = Instance::new(self.context, index);
            let detail = instance.detail();
            if index == indices.start {
                self.instantiation::<PYVERILOG>(instance, &detail);
            } else if instance.entry().cell & CONTINUES != 0 {
                self.put(if PYVERILOG { ",\n" } else { ",\n    " });
            } else {
                self.put(if PYVERILOG { ";\n\n" } else { ";\n" });
                self.instantiation::<PYVERILOG>(instance, &detail);
            }
            self.instance::<PYVERILOG>(instance, detail.range);
        }
        if !indices.is_empty() {
            self.put(if PYVERILOG { ";\n\n" } else { ";\n" });
        }
    }

    #[inline(always)]
    fn instantiation<const PYVERILOG: bool>(
        &mut self,
        first: Instance<'_>,
        detail: &InstanceDetail,
    ) {
        self.put(if PYVERILOG { "\n  " } else { "  " });
        self.attributes(detail.modifiers.attributes);
        if first.is_primitive() {
            self.out.extend_from_slice(first.cell());
        } else {
            self.symbols.push(&mut self.out, detail.cell);
        }
        if detail.modifiers.strength.is_some() {
            self.put(" ");
            self.strength(detail.modifiers.strength);
            self.out.pop();
        }
        if let Some(parameters) = detail.modifiers.parameters {
            self.either(" #(", "\n  #(\n    ");
            self.list(parameters, if PYVERILOG { ",\n    " } else { ", " });
            self.either(")", "\n  )");
        }
        self.put(if PYVERILOG { "\n" } else { " " });
    }

    #[inline(always)]
    fn instance<const PYVERILOG: bool>(&mut self, instance: Instance<'_>, range: Option<Tree>) {
        let length = instance.name().len();
        if length > 0 {
            self.put(if PYVERILOG { "  " } else { "" });
            let names = &self.context.segment.instance_names;
            push_name(&mut self.out, &names[instance.entry().name_start as usize..], length);
            if let Some(range) = range {
                self.tree(range, Place::EXPRESSION);
            }
            self.put(if PYVERILOG { "" } else { " " });
        }
        self.put(if PYVERILOG { "\n  (" } else { "(" });
        for (index, &link) in instance.links().iter().enumerate() {
            if index > 0 {
                self.put(if PYVERILOG { ",\n    " } else { ", " });
            } else if PYVERILOG {
                self.put("\n    ");
            }
            self.link(link);
        }
        self.put(if PYVERILOG { "\n  )" } else { ")" });
    }

    /// A connection or a port.
    #[inline(always)]
    pub fn link(&mut self, link: Link) {
        if link.select == Link::WIDE {
            self.wide_link(link.target);
        } else {
            self.pin_and_target((link.pin != Link::POSITIONAL).then_some(link.pin.into()), link);
        }
    }

    #[cold]
    fn wide_link(&mut self, index: u32) {
        let wide = self.context.segment.wide_links[index as usize];
        self.attributes(wide.attributes);
        if wide.pin.is_some_and(|pin| self.context.segment.symbols.get(pin).is_empty()) {
            return self.put(".*");
        }
        self.pin_and_target(wide.pin, wide.link);
    }

    #[inline(always)]
    fn pin_and_target(&mut self, pin: Option<u32>, link: Link) {
        if let Some(pin) = pin {
            self.put(".");
            self.symbols.push(&mut self.out, pin);
            self.put("(");
        }
        if link.names_a_net() {
            self.scoped.push(&mut self.out, link.target);
            if link.select != Link::WHOLE {
                self.put("[");
                self.out.extend_from_slice(bit_digits(link.select));
                self.put("]");
            }
        } else if link.select == Link::EXPRESSION {
            self.tree(Tree::at(link.target as usize), Place::EXPRESSION);
        }
        if pin.is_some() {
            self.put(")");
        }
    }
}
