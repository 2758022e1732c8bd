//! Feeds tokens to the parser, and sees to what a grammar cannot: depth, items kept as text, and
//! tokens whose meaning depends on their place.

use crate::token::Token;
use gatebench_netlist::backend::{
    NESTING, SoftKeyword, Span, SyntaxError, opaque_end, soft_keyword,
};
use logos::Logos;

pub(crate) struct Lexer<'a> {
    tokens: logos::Lexer<'a, Token>,
    open_brackets: usize,
    after: After,
    /// What is to follow the open attribute, if that stands before an item.
    after_attribute: After,
}

/// What the last token means for the next.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// An LALR parser reduces only on a lookahead that it can accept. With [`Token::EndOfItem`] as
    /// that lookahead, an item is committed whatever follows it.
    Item,
    /// Likewise, and a label may follow.
    EndModule,
    /// An item starts here, or after `EndOfModule` a label.
    EndOfItem,
    EndOfModule,
    LabelColon,
    /// `integer` and its like are types after these two. Anywhere else they start a kept item.
    Direction,
    Parameter,
    /// A type that `logic` may follow.
    Type,
    /// A `.` that touches a `*`.
    Dot,
    Other,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self {
            tokens: Token::lexer(text),
            open_brackets: 0,
            after: After::EndOfItem,
            after_attribute: After::Other,
        }
    }

    /// The token for a name that may be a word of SystemVerilog, or a label.
    #[inline]
    fn name_after(&mut self, after: After, name: Span) -> Token {
        let starts_item = matches!(after, After::EndOfItem | After::EndOfModule);
        let starts_type = starts_item || after == After::Direction;
        if after == After::LabelColon {
            self.after = After::Item;
        }
        match soft_keyword(self.tokens.source(), name) {
            Some(SoftKeyword::Kept) if starts_item => self.step_over_kept_item(),
            Some(SoftKeyword::Logic) if starts_type || after == After::Type => Token::Logic,
            Some(SoftKeyword::Var) if starts_type => {
                self.after = After::Type;
                Token::Var
            }
            _ => Token::Name(name),
        }
    }

    /// If the item is broken, the builder says how when the parser hands it over.
    #[cold]
    fn step_over_kept_item(&mut self) -> Token {
        let keyword = self.tokens.span();
        if let Some(end) = opaque_end(self.tokens.source(), keyword.start) {
            self.tokens.bump(end - keyword.end);
        }
        self.after = After::Item;
        Token::Kept(Span::new(keyword.start, keyword.end))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<(u32, Token, u32), SyntaxError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let after = std::mem::replace(&mut self.after, After::Other);
        let end = self.tokens.span().end as u32;
        match after {
            After::Item | After::EndModule => {
                self.after =
                    if after == After::Item { After::EndOfItem } else { After::EndOfModule };
                return Some(Ok((end, Token::EndOfItem, end)));
            }
            // The longest token would be the `*)` of `(.*)`.
            After::Dot => {
                self.tokens.bump(1);
                return Some(Ok((end, Token::Wildcard, end + 1)));
            }
            _ => {}
        }
        let mut token = self.tokens.next()?.unwrap_or(Token::Invalid);
        let span = self.tokens.span();
        match token {
            Token::OpenParenthesis
            | Token::OpenBracket
            | Token::OpenBrace
            | Token::OpenAttributes => {
                if self.open_brackets == NESTING {
                    return Some(Err(SyntaxError::too_deep(span.start)));
                }
                self.open_brackets += 1;
                if matches!(after, After::EndOfItem | After::EndOfModule) {
                    self.after_attribute = After::EndOfItem;
                }
            }
            Token::CloseParenthesis
            | Token::CloseBracket
            | Token::CloseBrace
            | Token::CloseAttributes => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
                if token == Token::CloseAttributes && self.open_brackets == 0 {
                    self.after = std::mem::replace(&mut self.after_attribute, After::Other);
                }
            }
            Token::Name(name) if after != After::Other => token = self.name_after(after, name),
            Token::Dot if self.tokens.remainder().starts_with(b"*") => self.after = After::Dot,
            Token::Semicolon => self.after = After::Item,
            Token::EndModule => self.after = After::EndModule,
            Token::Colon if after == After::EndOfModule => {
                (token, self.after) = (Token::Label, After::LabelColon);
            }
            Token::Direction(_) => self.after = After::Direction,
            Token::Parameter(_) => self.after = After::Parameter,
            Token::NetType(_) | Token::Supply(_) => self.after = After::Type,
            Token::VariableType(_) if matches!(after, After::Direction | After::Parameter) => {}
            Token::VariableType(_) | Token::Kept(_) => token = self.step_over_kept_item(),
            _ => {}
        }
        Some(Ok((span.start as u32, token, span.end as u32)))
    }
}
