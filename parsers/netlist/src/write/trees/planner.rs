//! The punctuation of each form of expression, and where it needs parentheses.

use crate::Operator;
use crate::model::segment::{Form, Node, Tree};

/// How tightly a form binds. Binary operators lie between `CONDITIONAL` and `UNARY`.
pub(super) type Precedence = u8;
pub(super) const MIN_TYP_MAX: Precedence = 0;
pub(super) const CONDITIONAL: Precedence = 1;
const EQUALITY: Precedence = 7;
const SHIFT: Precedence = 9;
const UNARY: Precedence = 13;
const PRIMARY: Precedence = 14;

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Place {
    /// What binds less tightly than this needs parentheses.
    needs: Precedence,
    /// Whether pyverilog puts any operator here in parentheses.
    wraps: bool,
    /// Whether pyverilog leaves out the spaces, as it does in ranges.
    tight: bool,
    in_attributes: bool,
}

impl Place {
    pub const VALUE: Self =
        Self { needs: MIN_TYP_MAX, wraps: false, tight: false, in_attributes: false };
    pub const EXPRESSION: Self = Self { needs: CONDITIONAL, ..Self::VALUE };

    fn inner(self, needs: Precedence) -> Self {
        Self { needs, wraps: false, in_attributes: false, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Step {
    Tree(Tree, Place),
    Text(&'static str),
    Open(&'static str),
    Close(&'static str),
    Prefix(Operator),
    HangingLine,
}

/// Turns one branch into steps. Both its children and the steps go from last to first.
pub(super) struct TreePlanner<'a> {
    pub steps: &'a mut Vec<Step>,
    pub nodes: &'a [Node],
    pub pyverilog: bool,
    pub fewest_parentheses: bool,
}

impl TreePlanner<'_> {
    pub fn branch(&mut self, tree: Tree, form: Form, place: Place) {
        let binding = binding(form);
        if binding < place.needs || (self.pyverilog && place.wraps && binding < PRIMARY) {
            let inside = Step::Tree(tree, place.inner(MIN_TYP_MAX));
            return self.prepend(&[Step::Open("("), inside, Step::Close(")")]);
        }
        let nodes = self.nodes;
        let last = Tree::at(tree.index() - 1);
        let is_attributes =
            |child: &Tree| matches!(nodes[child.index()], Node::Branch(Form::Attributes, _));
        let attributes = tree.children_reversed(nodes).find(is_attributes);
        let attributes =
            attributes.map_or(Step::Text(""), |tree| Step::Tree(tree, Place::EXPRESSION));
        let operands = || tree.children_reversed(nodes).filter(|child| !is_attributes(child));
        let operand = |from_last| operands().nth(from_last).expect("a form has all its operands");
        let expression = |tree| Step::Tree(tree, place.inner(CONDITIONAL));
        let bound = |tree| Step::Tree(tree, Place { tight: true, ..place.inner(CONDITIONAL) });
        use Step::{Close, Open, Text};
        match form {
            Form::Unary(operator) => {
                // The standard wants a primary here, though most readers take `- -a` too.
                let needs = if self.fewest_parentheses { UNARY } else { PRIMARY };
                let operand = Step::Tree(last, place.inner(needs));
                self.prepend(&[Step::Prefix(operator), attributes, operand]);
            }
            Form::Binary(operator) => {
                let space = Text(if self.pyverilog && place.tight { "" } else { " " });
                let left = self.side(operand(1), place.inner(binding));
                let right = self.side(last, place.inner(binding + 1));
                self.prepend(&[left, space, Text(operator.symbol()), space, attributes, right]);
            }
            Form::Conditional => {
                let (condition, then) = (operand(2), expression(operand(1)));
                self.prepend(&[expression(last)]);
                if self.pyverilog
                    && matches!(nodes[last.index()], Node::Branch(Form::Conditional, _))
                {
                    self.prepend(&[Step::HangingLine]);
                }
                self.prepend(&[attributes, then, Text(" : ")]);
                if self.pyverilog {
                    self.prepend(&[Open("("), expression(condition), Close(")? ")]);
                } else {
                    let condition = Step::Tree(condition, place.inner(CONDITIONAL + 1));
                    self.prepend(&[condition, Text(" ? ")]);
                }
            }
            Form::MinTypMax => self.separated(operands().map(expression), ":"),
            Form::Concatenation | Form::Replication => {
                self.prepend(&[Close(if self.pyverilog { " }" } else { "}" })]);
                let separator = if form == Form::Replication { "" } else { ", " };
                self.separated(operands().map(expression), separator);
                self.prepend(&[Open(if self.pyverilog { "{ " } else { "{" })]);
            }
            Form::Index => {
                self.prepend(&[expression(operand(1)), Open("["), expression(last), Close("]")])
            }
            Form::Range | Form::PartSelect | Form::PartSelectUp | Form::PartSelectDown => {
                let colon = match form {
                    Form::PartSelectUp => "+:",
                    Form::PartSelectDown => "-:",
                    _ => ":",
                };
                self.prepend(&[Open("["), bound(operand(1)), Text(colon), bound(last), Close("]")]);
                self.steps.extend(operands().nth(2).map(expression));
            }
            Form::Member => self.separated(operands().map(expression), "."),
            Form::Call => {
                let arguments = operands().count() - 1;
                let wrapped = Place { wraps: true, ..place.inner(CONDITIONAL) };
                self.prepend(&[Close(")")]);
                let steps = operands().take(arguments).map(|tree| Step::Tree(tree, wrapped));
                self.separated(steps, ", ");
                self.prepend(&[expression(operand(arguments)), attributes, Open("(")]);
            }
            Form::Named if place.in_attributes => self.separated(operands().map(expression), " = "),
            Form::Named => {
                let name = Tree::at(tree.start(nodes));
                let value = if name == last { Text("") } else { Step::Tree(last, Place::VALUE) };
                self.prepend(&[Text("."), expression(name), Open("("), value, Close(")")]);
            }
            Form::Attributes => {
                let entry = Place { in_attributes: true, ..Place::EXPRESSION };
                self.prepend(&[Close(" *) ")]);
                self.separated(operands().map(|tree| Step::Tree(tree, entry)), ", ");
                self.prepend(&[Open("(* ")]);
            }
            Form::List => {
                self.separated(operands().map(|tree| Step::Tree(tree, Place::VALUE)), ", ")
            }
        }
    }

    /// An operand of a binary operator. pyverilog never drops the parentheses of some.
    fn side(&self, tree: Tree, place: Place) -> Step {
        let wraps = match self.nodes[tree.index()] {
            Node::Branch(form @ Form::Binary(_), _) => (EQUALITY..=SHIFT).contains(&binding(form)),
            _ => false,
        };
        Step::Tree(tree, Place { wraps, ..place })
    }

    /// Puts `steps`, given in the order of the text, before all that is planned.
    fn prepend(&mut self, steps: &[Step]) {
        self.steps.extend(steps.iter().rev());
    }

    fn separated(&mut self, reversed: impl Iterator<Item = Step>, separator: &'static str) {
        self.steps.extend(reversed.flat_map(|step| [Step::Text(separator), step]).skip(1));
    }
}

fn binding(form: Form) -> Precedence {
    use Operator::*;
    match form {
        Form::MinTypMax => MIN_TYP_MAX,
        Form::Conditional => CONDITIONAL,
        Form::Binary(LogicalOr) => 2,
        Form::Binary(LogicalAnd) => 3,
        Form::Binary(Or) => 4,
        Form::Binary(Xor | Xnor) => 5,
        Form::Binary(And) => 6,
        Form::Binary(Equal | NotEqual | CaseEqual | CaseNotEqual) => EQUALITY,
        Form::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) => 8,
        Form::Binary(ShiftLeft | ShiftRight | ArithmeticShiftLeft | ArithmeticShiftRight) => SHIFT,
        Form::Binary(Plus | Minus) => 10,
        Form::Binary(Multiply | Divide | Modulo) => 11,
        Form::Binary(_) => 12,
        Form::Unary(_) => UNARY,
        _ => PRIMARY,
    }
}
