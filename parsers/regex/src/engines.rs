//! The two engines that run the patterns. Both take linear time and compile in microseconds.

use gatebench_netlist::backend::Span;
use regex_automata::dfa::onepass;
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, hybrid};

/// Patterns match bytes, and spaces in them are only for the eye.
fn syntax() -> syntax::Config {
    syntax::Config::new().unicode(false).utf8(false).ignore_whitespace(true)
}

/// Patterns that each stand for a kind of text, run together as one lazy DFA.
pub(crate) struct Choice<Kind> {
    kinds: Vec<Kind>,
    dfa: hybrid::dfa::DFA,
    cache: hybrid::dfa::Cache,
}

impl<Kind: Copy> Choice<Kind> {
    /// Where several patterns match at one place, the first wins.
    pub(crate) fn new(choices: &[(Kind, &str)]) -> Self {
        let (kinds, patterns): (Vec<Kind>, Vec<&str>) = choices.iter().copied().unzip();
        let dfa = hybrid::dfa::DFA::builder().syntax(syntax()).build_many(&patterns);
        let dfa = dfa.expect("the patterns are valid");
        Self { kinds, cache: dfa.create_cache(), dfa }
    }

    /// The kind and the end of the first match from `at` on.
    #[inline]
    pub(crate) fn find(
        &mut self,
        text: &[u8],
        at: usize,
        anchored: Anchored,
    ) -> Option<(Kind, usize)> {
        let input = Input::new(text).range(at..).anchored(anchored);
        let found = self.dfa.try_search_fwd(&mut self.cache, &input);
        let found = found.expect("the DFA is not set to give up")?;
        Some((self.kinds[found.pattern()], found.offset()))
    }
}

/// An anchored pattern with groups. It must be one-pass: each byte decides how the match goes on.
/// That lets a DFA fill the groups, several times as fast as the general engines do.
pub(crate) struct Piece<const GROUPS: usize> {
    dfa: onepass::DFA,
    cache: onepass::Cache,
}

const MOST_GROUPS: usize = 5;

impl<const GROUPS: usize> Piece<GROUPS> {
    pub(crate) fn new(pattern: &str) -> Self {
        let mut builder = onepass::DFA::builder();
        builder.syntax(syntax()).thompson(thompson::Config::new().utf8(false));
        let dfa = builder.build(pattern).expect("the pattern is valid and one-pass");
        Self { cache: dfa.create_cache(), dfa }
    }

    /// The groups and the end of a match that starts at `at`.
    #[inline]
    pub(crate) fn captures(
        &mut self,
        text: &[u8],
        at: usize,
    ) -> Option<([Option<Span>; GROUPS], usize)> {
        let mut slots = [None; 2 + 2 * MOST_GROUPS];
        let slots = &mut slots[..2 + 2 * GROUPS];
        let input = Input::new(text).range(at..).anchored(Anchored::Yes);
        self.dfa
            .try_search_slots(&mut self.cache, &input, slots)
            .expect("the search is anchored")?;
        let group = |index: usize| {
            Some(Span::new(slots[2 * index + 2]?.get(), slots[2 * index + 3]?.get()))
        };
        Some((std::array::from_fn(group), slots[1]?.get()))
    }
}
