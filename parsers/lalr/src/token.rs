//! The terminals of the grammar, from which logos makes one automaton.

use gatebench_netlist::backend::Span;
use gatebench_netlist::{DataType, DeclarationKind, Direction, Operator};
use logos::{Lexer, Logos};

/// Words and operators that the grammar treats alike share a terminal, which keeps its tables small.
#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(utf8 = false)]
#[logos(skip r"[ \t-\r]+")]
#[logos(skip(r"(?-u)//[^\n]*", allow_greedy = true))]
#[logos(skip r"(?-u)/\*([^*]|\*+[^*/])*\*+/")]
#[logos(subpattern digits = r"[0-9][0-9_]*")]
#[logos(subpattern gap = r"(?-u:[ \t-\r]|//[^\n]*\n|/\*([^*]|\*+[^*/])*\*+/)*")]
#[logos(subpattern base = r"((?&digits)(?&gap))?'[sS]?")]
// With a narrower tag, tokens are copied in odd pieces, and loading those stalls the parser.
#[repr(u64)]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_$]*", span, priority = 1)]
    #[regex(r"(?-u)\\[^ \t-\r]+", span)]
    Name(Span),
    #[regex(r"\$[A-Za-z0-9_$]+", span)]
    SystemName(Span),
    #[regex(r"(?&digits)(\.(?&digits))?([eE][+-]?(?&digits)|[munpf]?s)?", number)]
    #[regex("'[01xXzZ]", number)]
    #[regex(r"(?&base)[bB](?&gap)[01xXzZ?][01xXzZ?_]*", number)]
    #[regex(r"(?&base)[oO](?&gap)[0-7xXzZ?][0-7xXzZ?_]*", number)]
    #[regex(r"(?&base)[hH](?&gap)[0-9a-fA-FxXzZ?][0-9a-fA-FxXzZ?_]*", number)]
    #[regex(r"(?&base)[dD](?&gap)((?&digits)|[xXzZ?]_*)", number)]
    Number(Span),
    #[regex(r#"(?-u)"([^"\\\n]|\\[^\n])*""#, span)]
    String(Span),

    #[regex("module|macromodule", span)]
    Module(Span),
    #[token("endmodule")]
    EndModule,
    #[token("assign")]
    Assign,
    #[token("defparam")]
    Defparam,
    #[token("parameter", |_| DeclarationKind::Parameter)]
    #[token("localparam", |_| DeclarationKind::LocalParameter)]
    Parameter(DeclarationKind),
    #[regex("input|output|inout", |lexer| Direction::from_keyword(lexer.slice()))]
    Direction(Direction),
    #[regex("wire|reg|tri[01]?|triand|trior|trireg|uwire|wand|wor", data_type)]
    NetType(DataType),
    /// Both a type of net and a strength.
    #[regex("supply[01]", span)]
    Supply(Span),
    #[regex("integer|real|realtime|time", data_type)]
    VariableType(DataType),
    #[regex("(strong|pull|weak|highz)[01]|small|medium|large", span)]
    Strength(Span),
    #[token("vectored", |_| true)]
    #[token("scalared", |_| false)]
    Vectored(bool),
    #[token("signed")]
    Signed,
    #[regex("n?and|n?or|xn?or|buf|not|(buf|not)if[01]|r?[npc]mos|r?tran(if[01])?", span)]
    #[regex("pullup|pulldown", span)]
    Gate(Span),
    /// The first word of an item that is kept as text. The lexer steps over the rest.
    #[regex("always|initial|function|task|generate|for|if|case|specify|specparam", span)]
    #[regex("primitive|event|genvar", span)]
    Kept(Span),

    #[token("(")]
    OpenParenthesis,
    #[token(")")]
    CloseParenthesis,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("(*")]
    OpenAttributes,
    #[token("*)")]
    CloseAttributes,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token("+:")]
    PlusColon,
    #[token("-:")]
    MinusColon,
    #[token("#")]
    Hash,
    #[token("=")]
    Equals,
    #[token("?")]
    Question,

    #[token("!", |_| Operator::LogicalNot)]
    #[token("~", |_| Operator::Not)]
    #[token("~&", |_| Operator::Nand)]
    #[token("~|", |_| Operator::Nor)]
    Negation(Operator),
    #[token("**", |_| Operator::Power)]
    Power(Operator),
    #[token("*", |_| Operator::Multiply)]
    #[token("/", |_| Operator::Divide)]
    #[token("%", |_| Operator::Modulo)]
    Product(Operator),
    #[token("+", |_| Operator::Plus)]
    #[token("-", |_| Operator::Minus)]
    Sum(Operator),
    #[token("<<", |_| Operator::ShiftLeft)]
    #[token(">>", |_| Operator::ShiftRight)]
    #[token("<<<", |_| Operator::ArithmeticShiftLeft)]
    #[token(">>>", |_| Operator::ArithmeticShiftRight)]
    Shift(Operator),
    #[token("<", |_| Operator::Less)]
    #[token("<=", |_| Operator::LessOrEqual)]
    #[token(">", |_| Operator::Greater)]
    #[token(">=", |_| Operator::GreaterOrEqual)]
    Order(Operator),
    #[token("==", |_| Operator::Equal)]
    #[token("!=", |_| Operator::NotEqual)]
    #[token("===", |_| Operator::CaseEqual)]
    #[token("!==", |_| Operator::CaseNotEqual)]
    Equality(Operator),
    #[token("&", |_| Operator::And)]
    And(Operator),
    #[token("^", |_| Operator::Xor)]
    #[regex(r"~\^|\^~", |_| Operator::Xnor)]
    Xor(Operator),
    #[token("|", |_| Operator::Or)]
    Or(Operator),
    #[token("&&", |_| Operator::LogicalAnd)]
    LogicalAnd(Operator),
    #[token("||", |_| Operator::LogicalOr)]
    LogicalOr(Operator),

    /// The lexer makes these of names, where they are none.
    Logic,
    Var,
    /// The `*` of `.*`, and the `:` after `endmodule`.
    Wildcard,
    Label,
    /// Stands for no text: the lexer puts one after each item.
    EndOfItem,
    /// What no rule accepts: a broken token, or a keyword that belongs inside a kept item.
    #[token("/*")]
    #[regex("automatic|begin|case[xz]|deassign|default|disable|edge|else|force|forever|fork")]
    #[regex("end(case|function|generate|primitive|specify|table|task)?|ifnone|join|negedge")]
    #[regex("(no)?showcancelled|posedge|pulsestyle_on(detect|event)|release|repeat|table")]
    #[regex("unsigned|wait|while")]
    Invalid,
}

fn span(lexer: &mut Lexer<'_, Token>) -> Span {
    Span::new(lexer.span().start, lexer.span().end)
}

fn data_type(lexer: &mut Lexer<'_, Token>) -> Option<DataType> {
    DataType::from_keyword(lexer.slice())
}

/// A number that runs straight into a name is neither.
fn number(lexer: &mut Lexer<'_, Token>) -> Option<Span> {
    match lexer.remainder().first() {
        Some(b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'_' | b'$') => None,
        _ => Some(span(lexer)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gatebench_netlist::backend::RESERVED_WORDS;

    #[test]
    fn a_reserved_word_is_no_name_but_may_start_one() {
        let first = |text: &str| Token::lexer(text.as_bytes()).next();
        for word in RESERVED_WORDS {
            assert!(!matches!(first(word), Some(Ok(Token::Name(_)))), "{word}");
            let name = Token::Name(Span::new(0, word.len() + 1));
            assert_eq!(first(&format!("{word}$")), Some(Ok(name)));
        }
    }
}
