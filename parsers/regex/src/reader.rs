//! A place in a statement, and the ways to match what stands there.

use crate::engines::Piece;
use crate::patterns::{Kind, Patterns, is_name_byte};
use gatebench_netlist::backend::{
    Builder, Form, NESTING, RESERVED_WORDS, SoftKeyword, Span, SyntaxError, Tree, soft_keyword,
};
use regex_automata::Anchored;

pub(crate) type Parsed<T = ()> = Result<T, SyntaxError>;

#[derive(Clone, Copy)]
pub(crate) struct Token<'text> {
    pub kind: Kind,
    pub span: Span,
    pub text: &'text [u8],
}

/// An operator whose last operand is still being read.
pub(crate) struct Pending {
    pub form: Form,
    /// Its first child, unless that last operand is the only one.
    pub first: Option<Tree>,
    pub precedence: u8,
}

pub(crate) struct Reader<'a, 'text> {
    pub builder: &'a mut Builder<'text>,
    /// Operators that wait for their last operand.
    pub pending: Vec<Pending>,
    /// The offset after the last `endmodule`, where a label may stand.
    pub module_end: Option<usize>,
    patterns: &'a mut Patterns,
    /// The chunk, up to the end of the statement.
    text: &'text [u8],
    at: usize,
    /// The token after `at`, once it has been matched.
    next: Option<Token<'text>>,
    open_brackets: usize,
}

impl<'a, 'text> Reader<'a, 'text> {
    pub fn new(builder: &'a mut Builder<'text>, patterns: &'a mut Patterns) -> Self {
        Self {
            builder,
            pending: Vec::new(),
            module_end: None,
            patterns,
            text: &[],
            at: 0,
            next: None,
            open_brackets: 0,
        }
    }

    pub fn begin(&mut self, text: &'text [u8], at: usize) {
        (self.text, self.at, self.next) = (text, at, None);
    }

    /// The offset after what has been read.
    pub fn at(&self) -> usize {
        self.at
    }

    /// Reads a whole piece, if it stands here and its last byte is among `endings`.
    ///
    /// Gives its groups. The last byte, a mark, is left as the next token.
    #[inline]
    pub fn piece<const GROUPS: usize>(
        &mut self,
        pattern: impl FnOnce(&mut Patterns) -> &mut Piece<GROUPS>,
        endings: &[u8],
    ) -> Option<[Option<Span>; GROUPS]> {
        let text = self.text;
        let (mut groups, end) = pattern(self.patterns).captures(text, self.at)?;
        let mark = &text[end - 1..end];
        if !endings.contains(&mark[0]) || text[end - 1..].starts_with(b"(*") {
            return None;
        }
        for group in groups.iter_mut().flatten() {
            match &text[group.range()] {
                [b'\\', ..] => group.end -= 1,
                word if is_reserved(word) => return None,
                _ => {}
            }
        }
        self.at = end - 1;
        self.next = Some(Token { kind: Kind::Mark, span: Span::new(end - 1, end), text: mark });
        Some(groups)
    }

    #[inline]
    pub fn peek(&mut self) -> Token<'text> {
        let token = self.next.unwrap_or_else(|| self.match_token(self.at));
        self.next = Some(token);
        token
    }

    /// The token after the next one.
    pub fn peek_second(&mut self) -> Token<'text> {
        let first = self.peek();
        self.match_token(first.span.end as usize)
    }

    #[inline]
    pub fn take(&mut self) -> Token<'text> {
        let token = self.peek();
        (self.at, self.next) = (token.span.end as usize, None);
        token
    }

    #[inline(never)]
    fn match_token(&mut self, mut start: usize) -> Token<'text> {
        loop {
            let unmatched = if start == self.text.len() { Kind::End } else { Kind::Invalid };
            let found = self.patterns.token.find(self.text, start, Anchored::Yes);
            let (kind, mut end) = found.unwrap_or((unmatched, start));
            if kind == Kind::Name {
                end -= usize::from(has_delimiter(&self.text[start..end]));
            }
            let text = &self.text[start..end];
            let kind = match kind {
                Kind::Gap => {
                    start = end;
                    continue;
                }
                Kind::Name if is_reserved(text) => Kind::Keyword,
                Kind::Number if is_name_byte(self.text, end) => Kind::Invalid,
                kind => kind,
            };
            return Token { kind, span: Span::new(start, end), text };
        }
    }

    /// Whether this mark or keyword comes next.
    #[inline]
    pub fn sees(&mut self, spelling: &str) -> bool {
        self.peek().text == spelling.as_bytes()
    }

    #[inline]
    pub fn accept(&mut self, spelling: &str) -> bool {
        self.accept_as(|text| (text == spelling.as_bytes()).then_some(())).is_some()
    }

    /// Reads the next token if `meaning` knows it.
    #[inline]
    pub fn accept_as<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let meant = meaning(self.peek().text)?;
        self.take();
        Some(meant)
    }

    #[inline]
    pub fn expect(&mut self, spelling: &str, expected: &'static str) -> Parsed {
        if self.accept(spelling) { Ok(()) } else { self.fail(expected) }
    }

    /// What the next token means, if it is a word of SystemVerilog and no name here.
    #[inline]
    pub fn soft_keyword(&mut self) -> Option<SoftKeyword> {
        soft_keyword(self.builder.text(), self.peek().span)
    }

    /// Reads a `*` that touches the token before it. As a token it might be the `*)` of `(.*)`.
    pub fn accept_wildcard(&mut self) -> bool {
        let found = self.text.get(self.at) == Some(&b'*');
        if found {
            (self.at, self.next) = (self.at + 1, None);
        }
        found
    }

    pub fn name(&mut self) -> Parsed<Span> {
        if self.peek().kind == Kind::Name { Ok(self.take().span) } else { self.fail("a name") }
    }

    /// Reads the opening `bracket`, if it comes next.
    #[inline]
    pub fn opens(&mut self, bracket: &str) -> Parsed<bool> {
        if !self.accept(bracket) {
            return Ok(false);
        }
        if self.open_brackets == NESTING {
            return Err(SyntaxError::too_deep(self.at - bracket.len()));
        }
        self.open_brackets += 1;
        Ok(true)
    }

    #[inline]
    pub fn open_parenthesis(&mut self) -> Parsed {
        if self.opens("(")? { Ok(()) } else { self.fail("'('") }
    }

    #[inline]
    pub fn close(&mut self, bracket: &str, expected: &'static str) -> Parsed {
        self.open_brackets -= 1;
        self.expect(bracket, expected)
    }

    /// Reads entries with commas between them, and gives the first.
    #[inline]
    pub fn list<T>(&mut self, mut entry: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let first = entry(self)?;
        while self.accept(",") {
            entry(self)?;
        }
        Ok(first)
    }

    /// Reads the `;` after a list, and gives the offset after it.
    #[inline]
    pub fn end_of_list(&mut self) -> Parsed<usize> {
        self.expect(";", "',' or ';'").map(|()| self.at)
    }

    #[cold]
    pub fn fail<T>(&mut self, expected: &'static str) -> Parsed<T> {
        Err(SyntaxError::expected(self.peek().span.start as usize, expected))
    }
}

/// Whether the match of a name took the byte after it, as it does unless the text ends.
#[inline]
fn has_delimiter(matched: &[u8]) -> bool {
    match matched {
        [b'\\', .., last] => matches!(last, b' ' | b'\t'..=b'\r'),
        _ => !is_name_byte(matched, matched.len() - 1),
    }
}

/// By the low bits of its first two bytes, a bit for each length that a keyword has.
static KEYWORD_LENGTHS: [[u32; 32]; 32] = {
    let (mut lengths, mut index) = ([[0; 32]; 32], 0);
    while index < RESERVED_WORDS.len() {
        let word = RESERVED_WORDS[index].as_bytes();
        lengths[word[0] as usize % 32][word[1] as usize % 32] |= 1 << word.len();
        index += 1;
    }
    lengths
};

/// Few names start like a keyword of their length, and the others need no search.
#[inline]
fn is_reserved(word: &[u8]) -> bool {
    let [first, second, ..] = *word else { return false };
    let lengths = KEYWORD_LENGTHS[usize::from(first) % 32][usize::from(second) % 32];
    lengths >> word.len().min(31) & 1 != 0
        && RESERVED_WORDS.binary_search_by(|reserved| reserved.as_bytes().cmp(word)).is_ok()
}
