//! Declarations of ports, nets and parameters, in a module's body or in its header.

use crate::patterns::Kind;
use crate::reader::{Parsed, Reader};
use gatebench_netlist::backend::{DeclarationHead, Form, SoftKeyword, Tree};
use gatebench_netlist::{DataType, DeclarationKind, Direction};

impl Reader<'_, '_> {
    #[inline(never)]
    pub fn nets(&mut self, attributes: Option<Tree>) -> Parsed<usize> {
        self.net_head(attributes)?;
        self.list(Self::declarator)?;
        self.end_of_list().inspect(|&end| self.builder.end_declaration(end))
    }

    pub fn sees_port_declaration(&mut self) -> bool {
        self.sees("(*") || self.sees_direction()
    }

    fn sees_direction(&mut self) -> bool {
        Direction::from_keyword(self.peek().text).is_some()
    }

    pub fn header_port_declarations(&mut self) -> Parsed {
        self.list(|reader| {
            if reader.sees_port_declaration() {
                let attributes = reader.attributes()?;
                if !reader.sees_direction() {
                    return reader.fail("a direction");
                }
                reader.net_head(attributes)?;
            }
            reader.declarator()
        })
    }

    fn net_head(&mut self, attributes: Option<Tree>) -> Parsed {
        let direction = self.accept_as(Direction::from_keyword);
        let head = DeclarationHead {
            attributes,
            kind: direction.map_or(DeclarationKind::Net, DeclarationKind::Port),
            data_type: self.data_type(),
            strength: self.strength()?,
            vectored: self.accept_as(|word| match word {
                b"vectored" => Some(true),
                b"scalared" => Some(false),
                _ => None,
            }),
            signed: self.accept("signed"),
            range: self.range()?,
            delay: self.delay()?,
        };
        self.builder.declaration(head);
        Ok(())
    }

    fn data_type(&mut self) -> Option<DataType> {
        if let Some(variable) = self.accept_as(variable_type) {
            return Some(variable);
        }
        let is_name = self.peek().kind == Kind::Name;
        let first = (!is_name || self.soft_keyword() == Some(SoftKeyword::Var))
            .then(|| self.accept_as(DataType::from_keyword))
            .flatten();
        let says_logic = self.soft_keyword() == Some(SoftKeyword::Logic) && self.accept("logic");
        first.or(says_logic.then_some(DataType::Logic))
    }

    fn declarator(&mut self) -> Parsed {
        if let Some([Some(name)]) = self.piece(|patterns| &mut patterns.listed_name, b",;)") {
            self.builder.declare(name);
            return Ok(());
        }
        let name = self.name()?;
        let first_range = self.range()?;
        while self.range()?.is_some() {}
        let dimensions = first_range.map(|first| self.builder.branch(Form::List, first));
        let value = if self.accept("=") { Some(self.expression()?) } else { None };
        self.builder.declare_with(name, dimensions, value);
        Ok(())
    }

    #[inline(never)]
    pub fn parameters(&mut self, attributes: Option<Tree>) -> Parsed<usize> {
        self.parameter_head(attributes)?;
        self.list(Self::parameter)?;
        self.end_of_list().inspect(|&end| self.builder.end_declaration(end))
    }

    pub fn header_parameters(&mut self) -> Parsed {
        if parameter_kind(self.peek().text).is_none() {
            return self.fail("'parameter' or ')'");
        }
        self.list(|reader| reader.parameter_head(None).and_then(|()| reader.parameter()))
    }

    /// Begins a declaration, if `parameter` or `localparam` comes next.
    fn parameter_head(&mut self, attributes: Option<Tree>) -> Parsed {
        let Some(kind) = self.accept_as(parameter_kind) else { return Ok(()) };
        let head = DeclarationHead {
            attributes,
            kind,
            data_type: self.accept_as(variable_type),
            signed: self.accept("signed"),
            range: self.range()?,
            ..DeclarationHead::default()
        };
        self.builder.declaration(head);
        Ok(())
    }

    fn parameter(&mut self) -> Parsed {
        let name = self.name()?;
        self.expect("=", "'='")?;
        self.min_typ_max().map(|value| self.builder.declare_with(name, None, Some(value)))
    }
}

fn parameter_kind(word: &[u8]) -> Option<DeclarationKind> {
    match word {
        b"parameter" => Some(DeclarationKind::Parameter),
        b"localparam" => Some(DeclarationKind::LocalParameter),
        _ => None,
    }
}

fn variable_type(word: &[u8]) -> Option<DataType> {
    use DataType::{Integer, Real, Realtime, Time};
    DataType::from_keyword(word).filter(|found| matches!(found, Integer | Real | Realtime | Time))
}
