//! Tells statements apart by their first word, and reads headers and assignments.

use crate::patterns::Kind;
use crate::reader::{Parsed, Reader};
use gatebench_netlist::backend::{Modifiers, SoftKeyword, Tree};
use gatebench_netlist::{DataType, Direction};

impl<'text> Reader<'_, 'text> {
    /// Reads the item that starts at `at`, and gives the offset after it.
    pub fn statement(&mut self, text: &'text [u8], at: usize) -> Parsed<usize> {
        self.begin(text, at);
        let attributes = self.attributes()?;
        let first = self.peek();
        let (start, end) = (first.span.start as usize, first.span.end as usize);
        if first.kind == Kind::Name {
            return match self.soft_keyword() {
                None => self.instances(attributes, false),
                Some(SoftKeyword::Logic | SoftKeyword::Var) => self.nets(attributes),
                Some(SoftKeyword::Kept) => self.builder.opaque(start, attributes),
            };
        }
        match first.text {
            b"module" | b"macromodule" => self.header(attributes),
            b"assign" => self.assign(attributes),
            b"defparam" => self.defparam(attributes),
            b"parameter" | b"localparam" => self.parameters(attributes),
            b"always" | b"initial" | b"function" | b"task" | b"generate" | b"for" | b"if"
            | b"case" | b"specify" | b"specparam" | b"primitive" | b"integer" | b"real"
            | b"realtime" | b"time" | b"event" | b"genvar" => {
                self.builder.opaque(start, attributes)
            }
            b"and" | b"nand" | b"or" | b"nor" | b"xor" | b"xnor" | b"buf" | b"not" | b"bufif0"
            | b"bufif1" | b"notif0" | b"notif1" | b"nmos" | b"pmos" | b"rnmos" | b"rpmos"
            | b"cmos" | b"rcmos" | b"tran" | b"rtran" | b"tranif0" | b"tranif1" | b"rtranif0"
            | b"rtranif1" | b"pullup" | b"pulldown" => self.instances(attributes, true),
            word if DataType::from_keyword(word).is_some()
                || Direction::from_keyword(word).is_some() =>
            {
                self.nets(attributes)
            }
            b"endmodule" if attributes.is_none() => {
                self.builder.end_module(end);
                self.module_end = Some(end);
                Ok(end)
            }
            b":" if attributes.is_none() && self.module_end == Some(at) => {
                self.take();
                let end = self.name()?.end as usize;
                self.builder.empty_item(end);
                Ok(end)
            }
            b";" if attributes.is_none() => {
                self.builder.empty_item(end);
                Ok(end)
            }
            _ if first.kind == Kind::End && attributes.is_none() => Ok(end),
            _ => self.fail("a declaration, an instance or 'endmodule'"),
        }
    }

    #[inline(never)]
    fn header(&mut self, attributes: Option<Tree>) -> Parsed<usize> {
        let keyword = self.take().span;
        let name = self.name()?;
        self.builder.header(keyword.start as usize, name, attributes);
        if self.accept("#") {
            self.open_parenthesis()?;
            if !self.sees(")") {
                self.header_parameters()?;
            }
            self.close(")", "',' or ')'")?;
        }
        if self.opens("(")? {
            if self.sees_port_declaration() {
                self.header_port_declarations()?;
            } else if !self.sees(")") {
                self.list(Self::port)?;
            }
            self.close(")", "',' or ')'")?;
        }
        self.expect(";", "';'")?;
        self.builder.end_header(self.at());
        Ok(self.at())
    }

    fn port(&mut self) -> Parsed {
        let (mut external_name, mut target) = (None, None);
        if let Some([Some(net)]) = self.piece(|patterns| &mut patterns.listed_name, b",)") {
            target = Some(self.builder.name(net));
        } else if self.accept(".") {
            external_name = Some(self.name()?);
            target = self.in_parentheses(Self::target)?;
        } else if !self.sees(",") && !self.sees(")") {
            target = Some(self.target()?);
        }
        self.builder.port(external_name, target);
        Ok(())
    }

    #[inline(never)]
    fn assign(&mut self, attributes: Option<Tree>) -> Parsed<usize> {
        self.take();
        let modifiers =
            Modifiers { attributes, strength: self.strength()?, parameters: self.delay()? };
        self.builder.assignments(modifiers);
        self.list(Self::assignment)?;
        self.end_of_list().inspect(|&end| self.builder.end_assign(end))
    }

    fn assignment(&mut self) -> Parsed {
        let (target, value) = match self.piece(|patterns| &mut patterns.assignment, b",;") {
            Some([net, bit, value @ ..]) => {
                let sides = self.plain_value([net, bit, None]).zip(self.plain_value(value));
                sides.expect("the pattern has a value on each side")
            }
            None => {
                let target = self.target()?;
                self.expect("=", "'='")?;
                (target, self.expression()?)
            }
        };
        self.builder.assignment(target, value);
        Ok(())
    }

    #[inline(never)]
    fn defparam(&mut self, attributes: Option<Tree>) -> Parsed<usize> {
        self.take();
        self.builder.assignments(Modifiers { attributes, ..Modifiers::default() });
        self.list(|reader| {
            let target = reader.reference()?;
            reader.expect("=", "'='")?;
            reader.min_typ_max().map(|value| reader.builder.assignment(target, value))
        })?;
        self.end_of_list().inspect(|&end| self.builder.end_defparam(end))
    }
}
