//! Module headers, and declarations of ports, nets and parameters.

use super::{Parse, Parser};
use crate::keywords::Keyword;
use gatebench_netlist::backend::{DeclarationHead, Form, SoftKeyword, Tree};
use gatebench_netlist::{DataType, DeclarationKind};

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) fn header(&mut self, attributes: Option<Tree>) -> Parse {
        let keyword = self.take();
        let name = self.name("a module name")?;
        self.builder.header(keyword.start as usize, name, attributes);
        if self.accept(b'#') {
            self.header_parameters()?;
        }
        let expected = if self.at_parenthesis() {
            self.port_list()?;
            "';'"
        } else {
            "'(' or ';'"
        };
        let end = self.semicolon(expected)?;
        self.builder.end_header(end);
        Ok(())
    }

    fn header_parameters(&mut self) -> Parse {
        self.open_parenthesis("'('")?;
        if matches!(self.keyword(), Some(Keyword::Parameter(_))) {
            self.list(|parser| {
                if let Some(Keyword::Parameter(kind)) = parser.keyword() {
                    parser.parameter_head(None, kind)?;
                }
                parser.parameter()
            })?;
            self.close(b')', "an operator, ',' or ')'")
        } else {
            self.close(b')', "'parameter' or ')'")
        }
    }

    fn port_list(&mut self) -> Parse {
        self.enter(1)?;
        if self.at_attribute() || matches!(self.keyword(), Some(Keyword::Direction(_))) {
            self.list(Self::ansi_port)?;
        } else if self.tokens.kind(0) != b')' {
            self.list(Self::port)?;
        }
        self.close(b')', "',' or ')'")
    }

    fn ansi_port(&mut self) -> Parse {
        let attributes = self.attributes()?;
        match self.keyword() {
            Some(keyword @ Keyword::Direction(_)) => self.declaration_head(attributes, keyword)?,
            _ if attributes.is_some() => return Err(self.expected("'input', 'output' or 'inout'")),
            _ => {}
        }
        self.declarator()
    }

    fn port(&mut self) -> Parse {
        let (name, value) = match self.tokens.kind(0) {
            b',' | b')' => (None, None),
            b'.' => self.named_value(Self::target).map(|(name, value)| (Some(name), value))?,
            _ => (None, Some(self.target()?)),
        };
        self.builder.port(name, value);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn declaration(&mut self, attributes: Option<Tree>, keyword: Keyword) -> Parse {
        self.declaration_head(attributes, keyword)?;
        loop {
            self.declarator()?;
            if !self.accept(b',') {
                break;
            }
        }
        let end = self.semicolon("',' or ';'")?;
        self.builder.end_declaration(end);
        Ok(())
    }

    /// Everything before the first name, from the direction or the net type on.
    #[inline(always)]
    fn declaration_head(&mut self, attributes: Option<Tree>, keyword: Keyword) -> Parse {
        self.take();
        let mut head = DeclarationHead { attributes, ..DeclarationHead::default() };
        match keyword {
            Keyword::Direction(direction) => head.kind = DeclarationKind::Port(direction),
            Keyword::NetType(data_type) => head.data_type = Some(data_type),
            _ => {}
        }
        if !self.at_name() || self.soft_keyword().is_some() {
            self.qualifiers(&mut head)?;
        }
        self.builder.declaration(head);
        Ok(())
    }

    #[inline(never)]
    fn qualifiers(&mut self, head: &mut DeclarationHead) -> Parse {
        let mut may_say_logic = head.data_type != Some(DataType::Logic);
        if head.data_type.is_none() {
            head.data_type = match (self.keyword(), self.soft_keyword()) {
                (Some(Keyword::NetType(data_type)), _) => Some(data_type),
                (Some(Keyword::VariableType(data_type)), _) => {
                    may_say_logic = false;
                    Some(data_type)
                }
                (_, Some(SoftKeyword::Var)) => Some(DataType::Var),
                _ => None,
            };
            self.tokens.advance(head.data_type.is_some().into());
        }
        if may_say_logic && self.soft_keyword() == Some(SoftKeyword::Logic) {
            self.take();
            head.data_type.get_or_insert(DataType::Logic);
        }
        head.strength = self.strength()?;
        if let Some(Keyword::Vectored(vectored)) = self.keyword() {
            self.take();
            head.vectored = Some(vectored);
        }
        head.signed = self.accept_keyword(Keyword::Signed);
        head.range = self.range()?;
        head.delay = self.delay()?;
        Ok(())
    }

    #[inline(always)]
    fn declarator(&mut self) -> Parse {
        let name = self.name("a net name")?;
        if matches!(self.tokens.kind(0), b'[' | b'=') {
            let (dimensions, value) = self.dimensions_and_value()?;
            self.builder.declare_with(name, dimensions, value);
        } else {
            self.builder.declare(name);
        }
        Ok(())
    }

    #[cold]
    fn dimensions_and_value(&mut self) -> Parse<(Option<Tree>, Option<Tree>)> {
        let first = self.range()?;
        while self.range()?.is_some() {}
        let dimensions = first.map(|first| self.builder.branch(Form::List, first));
        Ok((dimensions, self.accept_equals().then(|| self.expression()).transpose()?))
    }

    #[inline(never)]
    pub(super) fn parameter_declaration(
        &mut self,
        attributes: Option<Tree>,
        kind: DeclarationKind,
    ) -> Parse {
        self.parameter_head(attributes, kind)?;
        self.list(Self::parameter)?;
        let end = self.semicolon("an operator, ',' or ';'")?;
        self.builder.end_declaration(end);
        Ok(())
    }

    fn parameter_head(&mut self, attributes: Option<Tree>, kind: DeclarationKind) -> Parse {
        self.take();
        let mut head = DeclarationHead { attributes, kind, ..DeclarationHead::default() };
        if let Some(Keyword::VariableType(data_type)) = self.keyword() {
            self.take();
            head.data_type = Some(data_type);
        }
        head.signed = self.accept_keyword(Keyword::Signed);
        head.range = self.range()?;
        self.builder.declaration(head);
        Ok(())
    }

    fn parameter(&mut self) -> Parse {
        let name = self.name("a parameter name")?;
        if !self.accept_equals() {
            return Err(self.expected("'='"));
        }
        let value = self.min_typ_max()?;
        self.builder.declare_with(name, None, Some(value));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn range(&mut self) -> Parse<Option<Tree>> {
        if self.tokens.kind(0) == b'[' { self.bounds().map(Some) } else { Ok(None) }
    }

    #[inline(never)]
    fn bounds(&mut self) -> Parse<Tree> {
        self.enter(1)?;
        let left = self.expression()?;
        self.expect(b':', "an operator or ':'")?;
        self.expression()?;
        self.close(b']', "an operator or ']'")?;
        Ok(self.builder.branch(Form::Range, left))
    }
}
