//! Prints expressions and lists, from a stack of steps: a chain of operators may be very deep.

mod planner;

use super::printer::Printer;
use crate::limits::NESTING;
use crate::model::segment::{Leaf, Node, Tree};
use planner::TreePlanner;
pub(super) use planner::{Place, Step};

impl Printer<'_> {
    /// Attributes and a space, if there are any.
    #[inline(always)]
    pub fn attributes(&mut self, attributes: Option<Tree>) {
        if let Some(attributes) = attributes {
            self.tree(attributes, Place::EXPRESSION);
        }
    }

    /// A strength and a space, if there is one.
    #[inline(always)]
    pub fn strength(&mut self, strength: Option<Tree>) {
        let Some(strength) = strength else { return };
        let segment = self.context.segment;
        let words = &segment.nodes[strength.start(&segment.nodes)..strength.index()];
        for (index, word) in words.iter().enumerate() {
            self.put(if index == 0 { "(" } else { ", " });
            if let Node::Leaf(_, symbol) = *word {
                self.out.extend_from_slice(segment.symbols.get(symbol));
            }
        }
        self.put(") ");
    }

    /// A delay and a space, if there is one.
    #[inline(always)]
    pub fn delay(&mut self, delay: Option<Tree>) {
        if let Some(delay) = delay {
            self.put("#(");
            self.list(delay, ", ");
            self.put(") ");
        }
    }

    /// The children of a list.
    pub fn list(&mut self, list: Tree, separator: &str) {
        for (index, child) in crate::model::children(self.context, Some(list)).enumerate() {
            self.put(if index == 0 { "" } else { separator });
            self.tree(child, Place::VALUE);
        }
    }

    pub fn tree(&mut self, tree: Tree, place: Place) {
        if let Node::Leaf(leaf, id) = self.context.segment.nodes[tree.index()] {
            return self.leaf(leaf, id);
        }
        // Parentheses that are only good style must not take the text past the limit on nesting.
        // The item around a tree opens at most two brackets.
        let start = self.out.len();
        if self.walk(tree, place, false) + 2 > NESTING {
            self.out.truncate(start);
            self.walk(tree, place, true);
        }
    }

    /// Prints a tree, and gives the most brackets that were open at once.
    fn walk(&mut self, tree: Tree, place: Place, fewest_parentheses: bool) -> usize {
        let nodes = &self.context.segment.nodes;
        let (mut depth, mut deepest) = (0, 0);
        self.steps.push(Step::Tree(tree, place));
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Tree(tree, place) => match nodes[tree.index()] {
                    Node::Leaf(leaf, id) => self.leaf(leaf, id),
                    Node::Branch(form, _) => {
                        let (steps, pyverilog) =
                            (&mut self.steps, self.pyverilog && !fewest_parentheses);
                        TreePlanner { steps, nodes, pyverilog, fewest_parentheses }
                            .branch(tree, form, place);
                    }
                },
                Step::Text(text) => self.put(text),
                Step::Open(text) => {
                    depth += 1;
                    deepest = deepest.max(depth);
                    self.put(text);
                }
                Step::Close(text) => {
                    depth -= 1;
                    self.put(text);
                }
                Step::Prefix(operator) => {
                    // `a&&b` is not `a& &b`, nor is `~&a` `~ &a`.
                    if self.out.last().is_some_and(|last| b"+-*/%&|^~!<>=".contains(last)) {
                        self.put(" ");
                    }
                    self.put(operator.symbol());
                }
                Step::HangingLine => {
                    self.put("\n");
                    self.out.resize(self.out.len() + self.hanging_indent, b' ');
                }
            }
        }
        deepest
    }

    #[inline]
    fn leaf(&mut self, leaf: Leaf, id: u32) {
        match leaf {
            Leaf::Scoped => self.scoped(id),
            Leaf::Moved => {
                let steps = std::mem::take(&mut self.steps);
                self.tree(Tree::at(id as usize), Place::EXPRESSION);
                self.steps = steps;
            }
            Leaf::Name | Leaf::Label => self.symbol(id),
            Leaf::SystemName | Leaf::Number | Leaf::String => {
                self.out.extend_from_slice(self.context.segment.symbols.get(id));
            }
        }
    }
}
