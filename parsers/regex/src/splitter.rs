//! Cuts text into statements.

use crate::engines::Choice;
use crate::patterns::{BLOCK_COMMENT, ENDED_ESCAPED_NAME, LINE_COMMENT, STRING, is_name_byte};
use regex_automata::Anchored;

const END_MODULE: &str = "endmodule";

#[derive(Clone, Copy)]
enum Landmark {
    Semicolon,
    EndModule,
    /// Text in which neither counts.
    Cover,
    /// A comment or a string that is never closed, where reading will stop.
    Unclosed,
}

pub(crate) struct Splitter(Choice<Landmark>);

impl Splitter {
    pub(crate) fn new() -> Self {
        Self(Choice::new(&[
            (Landmark::Semicolon, ";"),
            (Landmark::EndModule, END_MODULE),
            (Landmark::Cover, &[LINE_COMMENT, BLOCK_COMMENT, STRING, ENDED_ESCAPED_NAME].join("|")),
            (Landmark::Unclosed, r#" /\* | " "#),
        ]))
    }

    /// The offset after the next `;` or `endmodule`, or else the end of the text.
    #[inline(never)]
    pub(crate) fn statement_end(&mut self, text: &[u8], mut at: usize) -> usize {
        while let Some((landmark, end)) = self.0.find(text, at, Anchored::No) {
            match landmark {
                Landmark::Semicolon => return end,
                Landmark::EndModule if is_whole_word(text, end - END_MODULE.len(), end) => {
                    return end;
                }
                Landmark::EndModule | Landmark::Cover => at = end,
                Landmark::Unclosed => break,
            }
        }
        text.len()
    }
}

fn is_whole_word(text: &[u8], start: usize, end: usize) -> bool {
    !is_name_byte(text, end)
        && start.checked_sub(1).is_none_or(|before| !is_name_byte(text, before))
}
