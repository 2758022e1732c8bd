//! Tells keywords from names with one multiplication, and says what each means.

use crate::scan::kind;
use gatebench_netlist::backend::{Name, RESERVED_WORDS};
use gatebench_netlist::{DataType, DeclarationKind, Direction};

/// What a reserved word means to the parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Module,
    EndModule,
    Direction(Direction),
    NetType(DataType),
    VariableType(DataType),
    Parameter(DeclarationKind),
    Assign,
    Defparam,
    Gate,
    /// Starts an item that is kept as text.
    Kept,
    Signed,
    Vectored(bool),
    Strength,
    Other,
}

impl Keyword {
    pub fn is_strength(self) -> bool {
        matches!(self, Self::Strength | Self::NetType(DataType::Supply0 | DataType::Supply1))
    }
}

#[rustfmt::skip]
const fn meaning(word: &[u8]) -> Keyword {
    use DataType::*;
    use Keyword::{NetType, VariableType};
    match word {
        b"module" | b"macromodule" => Keyword::Module,
        b"endmodule" => Keyword::EndModule,
        b"input" => Keyword::Direction(Direction::Input),
        b"output" => Keyword::Direction(Direction::Output),
        b"inout" => Keyword::Direction(Direction::Inout),
        b"wire" => NetType(Wire), b"reg" => NetType(Reg), b"uwire" => NetType(Uwire),
        b"supply0" => NetType(Supply0), b"supply1" => NetType(Supply1),
        b"tri" => NetType(Tri), b"tri0" => NetType(Tri0), b"tri1" => NetType(Tri1),
        b"triand" => NetType(Triand), b"trior" => NetType(Trior), b"trireg" => NetType(Trireg),
        b"wand" => NetType(Wand), b"wor" => NetType(Wor),
        b"integer" => VariableType(Integer), b"real" => VariableType(Real),
        b"realtime" => VariableType(Realtime), b"time" => VariableType(Time),
        b"parameter" => Keyword::Parameter(DeclarationKind::Parameter),
        b"localparam" => Keyword::Parameter(DeclarationKind::LocalParameter),
        b"assign" => Keyword::Assign,
        b"defparam" => Keyword::Defparam,
        b"and" | b"nand" | b"or" | b"nor" | b"xor" | b"xnor" | b"buf" | b"not" | b"bufif0"
        | b"bufif1" | b"notif0" | b"notif1" | b"nmos" | b"pmos" | b"rnmos" | b"rpmos" | b"cmos"
        | b"rcmos" | b"tran" | b"rtran" | b"tranif0" | b"tranif1" | b"rtranif0" | b"rtranif1"
        | b"pullup" | b"pulldown" => Keyword::Gate,
        b"always" | b"initial" | b"function" | b"task" | b"generate" | b"for" | b"if" | b"case"
        | b"specify" | b"specparam" | b"primitive" | b"event" | b"genvar" => Keyword::Kept,
        b"signed" => Keyword::Signed,
        b"vectored" => Keyword::Vectored(true),
        b"scalared" => Keyword::Vectored(false),
        b"strong0" | b"strong1" | b"pull0" | b"pull1" | b"weak0" | b"weak1" | b"highz0" | b"highz1"
        | b"small" | b"medium" | b"large" => Keyword::Strength,
        _ => Keyword::Other,
    }
}

/// The reserved words and a lone backslash, which the scanner takes for a name and which is none.
const COUNT: usize = RESERVED_WORDS.len() + 1;
const SLOT_BITS: u32 = 11;

struct Reserved {
    word: &'static [u8],
    head: u64,
    keyword: Keyword,
}

/// Row 0 stands in every empty slot. It equals the last, whose own slot is not empty.
static ENTRIES: [Reserved; COUNT + 1] = {
    const HEAD: u64 = Name::head([b'\\'; 8], 1);
    let mut entries =
        [const { Reserved { word: b"\\", head: HEAD, keyword: Keyword::Other } }; COUNT + 1];
    let mut index = 0;
    while index < RESERVED_WORDS.len() {
        let word = RESERVED_WORDS[index].as_bytes();
        let head = Name::head(first_bytes(word), word.len());
        index += 1;
        entries[index] = Reserved { word, head, keyword: meaning(word) };
    }
    entries
};

/// Zeros follow a short word.
pub(crate) const fn first_bytes(word: &[u8]) -> [u8; 8] {
    let (mut bytes, mut at) = ([0; 8], 0);
    while at < word.len() && at < 8 {
        bytes[at] = word[at];
        at += 1;
    }
    bytes
}

/// Any odd number under which no two words share a slot. The build fails if two do.
pub(crate) const MULTIPLIER: u64 = 0xA11D_459A_2F97_8D87;

const SLOTS: &[u8; 1 << SLOT_BITS] = &{
    let mut slots = [0; 1 << SLOT_BITS];
    let mut index = 1;
    while index <= COUNT {
        let slot = slot(ENTRIES[index].head, ENTRIES[index].word.len());
        assert!(slots[slot] == 0, "two keywords share a slot");
        slots[slot] = index as u8;
        index += 1;
    }
    slots
};

#[inline(always)]
const fn slot(head: u64, length: usize) -> usize {
    (head.wrapping_add(length as u64).wrapping_mul(MULTIPLIER) >> (64 - SLOT_BITS)) as usize
}

/// The kind of the word at `padded[start..start + length]`: that of a name, or of its keyword.
#[inline(always)]
pub(crate) fn kind_of_word(padded: &[u8], start: usize, length: usize) -> u8 {
    let head = Name::head(*padded[start..].first_chunk().expect("the text is padded"), length);
    let index = SLOTS[slot(head, length)];
    let entry = &ENTRIES[usize::from(index)];
    let is_likely = (entry.head == head) & (entry.word.len() == length);
    if is_likely & (length > 8) && entry.word != &padded[start..start + length] {
        return kind::NAME;
    }
    std::hint::select_unpredictable(is_likely, kind::KEYWORDS + index, kind::NAME)
}

/// Whether a word with this [`Name::head`] and length is reserved, or is long and nearly so.
#[inline(always)]
pub(crate) fn looks_reserved(head: u64, length: usize) -> bool {
    let index = usize::from(SLOTS[slot(head, length)]);
    ENTRIES[index].head == head && ENTRIES[index].word.len() == length
}

/// The keyword that a token's kind stands for.
#[inline(always)]
pub(crate) fn of_kind(kind: u8) -> Option<Keyword> {
    kind.checked_sub(kind::KEYWORDS).map(|index| ENTRIES[usize::from(index)].keyword)
}
