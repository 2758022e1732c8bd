//! The regular expressions that read a statement.

use crate::engines::{Choice, Piece};

pub(crate) const LINE_COMMENT: &str = r"// [^\n]*";
pub(crate) const BLOCK_COMMENT: &str = r"/\* (?: [^*] | \*+ [^*/] )* \*+ /";
pub(crate) const STRING: &str = r#" " (?: [^"\\\n] | \\ [^\n] )* " "#;
const ESCAPED_NAME: &str = r"\\ \S+";
/// With the byte after it. A lazy DFA is slow in a state that matches, and so meets only one.
pub(crate) const ENDED_ESCAPED_NAME: &str = r"\\ \S+ (?: \s | $ )";
const WORD: &str = r"[A-Za-z_] [\w$]*";

/// `GAP` stands for white space and comments.
const NUMBER: &str = r"
      (?: \d[\d_]* GAP )? ' [sS]? (?: [bB] GAP [01xXzZ?]        [01xXzZ?_]*
                                    | [oO] GAP [0-7xXzZ?]       [0-7xXzZ?_]*
                                    | [hH] GAP [\da-fA-FxXzZ?]  [\da-fA-FxXzZ?_]*
                                    | [dD] GAP (?: \d[\d_]* | [xXzZ?] _* ) )
    | ' [01xXzZ]
    | \d[\d_]* (?: \. \d[\d_]* )? (?: [eE] [+-]? \d[\d_]* | [munpf]? s )?";

const MARK: &str = r"
      \(\* | \*\) | [+-]: | \*\* | <<<? | >>>? | [=!]==? | [<>]= | && | \|\| | ~[&|^] | \^~
    | [-+*/%<>=!~&|^?:;,.\#(){}\[\]]";

/// What a single token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// White space or a comment.
    Gap,
    Name,
    Keyword,
    SystemName,
    Number,
    String,
    /// Punctuation or an operator.
    Mark,
    Invalid,
    /// The end of the statement's text.
    End,
}

/// Each piece but `range` ends with the mark that follows it, so it never stops inside a token.
pub(crate) struct Patterns {
    /// `u1 (`: the name.
    pub instance: Piece<1>,
    /// `.A(n[3]),`: the pin and a value.
    pub pin: Piece<4>,
    /// `n[3],`: a value.
    pub terminal: Piece<3>,
    /// `n1,` in a declaration or a list of ports: the name.
    pub listed_name: Piece<1>,
    /// `[7:0]`: the bounds.
    pub range: Piece<2>,
    /// `y[0] = a;`: a net, its bit and a value.
    pub assignment: Piece<5>,
    pub token: Choice<Kind>,
}

impl Patterns {
    pub(crate) fn new() -> Self {
        // The group of an escaped name includes the space that ends it, or it would not be one-pass.
        let name = format!(r"( {WORD} | {ESCAPED_NAME} \s ) \s*");
        let net = format!(r"{name} (?: \[ \s* (\d+) \s* \] \s* )?");
        // Three groups: a net and its bit, or a constant.
        let value = format!(r"(?: {net} | ( \d+ ' [bh] [01xz]+ ) \s* )");
        let gap = format!(r"(?: \s | {LINE_COMMENT} \n | {BLOCK_COMMENT} )*");
        Self {
            instance: Piece::new(&format!(r"\s* {name} \(")),
            pin: Piece::new(&format!(r"\s* \. \s* {name} \( \s* {value}? \) \s* [,)]")),
            terminal: Piece::new(&format!(r"\s* {value} [,)]")),
            listed_name: Piece::new(&format!(r"\s* {name} [,;)]")),
            range: Piece::new(r"\s* \[ \s* (\d+) \s* : \s* (\d+) \s* \]"),
            assignment: Piece::new(&format!(r"\s* {net} = \s* {value} [,;]")),
            token: Choice::new(&[
                (Kind::Gap, &format!(r"(?: \s | {LINE_COMMENT} | {BLOCK_COMMENT} )+")),
                (Kind::Invalid, r"/\*"),
                (Kind::Name, &format!(r"{WORD} (?: [^\w$] | $ ) | {ENDED_ESCAPED_NAME}")),
                (Kind::SystemName, r"\$ [\w$]+"),
                (Kind::Number, &NUMBER.replace("GAP", &gap)),
                (Kind::String, STRING),
                (Kind::Mark, MARK),
            ]),
        }
    }
}

/// Whether a byte of a plain name stands at `at`. These engines cannot look around a match.
pub(crate) fn is_name_byte(text: &[u8], at: usize) -> bool {
    text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$'))
}
