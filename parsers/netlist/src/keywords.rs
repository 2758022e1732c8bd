//! The reserved words and the classes of bytes, as the standard gives them.

/// The keywords of IEEE 1364-2005, sorted.
///
/// Those of configurations (`cell`, `design`, `library` and so on) are left out: no netlist holds a
/// configuration, and older tools use those words as names.
#[rustfmt::skip]
pub const RESERVED_WORDS: &[&str] = &[
    "always", "and", "assign", "automatic", "begin", "buf", "bufif0", "bufif1", "case", "casex",
    "casez", "cmos", "deassign", "default", "defparam", "disable", "edge", "else", "end", "endcase",
    "endfunction", "endgenerate", "endmodule", "endprimitive", "endspecify", "endtable", "endtask",
    "event", "for", "force", "forever", "fork", "function", "generate", "genvar", "highz0",
    "highz1", "if", "ifnone", "initial", "inout", "input", "integer", "join", "large", "localparam",
    "macromodule", "medium", "module", "nand", "negedge", "nmos", "nor", "noshowcancelled", "not",
    "notif0", "notif1", "or", "output", "parameter", "pmos", "posedge", "primitive", "pull0",
    "pull1", "pulldown", "pullup", "pulsestyle_ondetect", "pulsestyle_onevent", "rcmos", "real",
    "realtime", "reg", "release", "repeat", "rnmos", "rpmos", "rtran", "rtranif0", "rtranif1",
    "scalared", "showcancelled", "signed", "small", "specify", "specparam", "strong0", "strong1",
    "supply0", "supply1", "table", "task", "time", "tran", "tranif0", "tranif1", "tri", "tri0",
    "tri1", "triand", "trior", "trireg", "unsigned", "uwire", "vectored", "wait", "wand", "weak0",
    "weak1", "while", "wire", "wor", "xnor", "xor",
];

/// Words that we read as names, but that IEEE 1800 reserves.
pub(crate) const SYSTEMVERILOG_WORDS: &str = "\
    accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit \
    break byte chandle checker class clocking const constraint context continue cover covergroup \
    coverpoint cross dist do endchecker endclass endclocking endgroup endinterface endpackage \
    endprogram endproperty endsequence enum eventually expect export extends extern final \
    first_match foreach forkjoin global iff ignore_bins illegal_bins implements implies import \
    inside int interconnect interface intersect join_any join_none let local logic longint matches \
    modport nettype new nexttime null package packed priority program property protected pure rand \
    randc randcase randsequence ref reject_on restrict return s_always s_eventually s_nexttime \
    s_until s_until_with sequence shortint shortreal soft solve static string strong struct super \
    sync_accept_on sync_reject_on tagged this throughout timeprecision timeunit type typedef union \
    unique unique0 until until_with untyped var virtual void wait_order weak wildcard with within";

pub(crate) fn is_systemverilog(word: &[u8]) -> bool {
    SYSTEMVERILOG_WORDS.split(' ').any(|reserved| reserved.as_bytes() == word)
}

pub(crate) fn is_reserved(word: &[u8]) -> bool {
    RESERVED_WORDS.binary_search_by(|reserved| reserved.as_bytes().cmp(word)).is_ok()
}

/// Whether `byte` separates tokens and ends an escaped name.
pub(crate) const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whether `byte` may stand in a plain name, after its first byte.
#[inline(always)]
pub(crate) const fn is_word(byte: u8) -> bool {
    const ALL: &[bool; 256] = &{
        let (mut all, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            all[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        all
    };
    ALL[byte as usize]
}

#[cfg(test)]
mod tests {
    #[test]
    fn reserved_words_are_sorted_for_binary_search() {
        assert!(super::RESERVED_WORDS.is_sorted());
    }
}
