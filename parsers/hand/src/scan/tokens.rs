//! The parser's cursor over the scanner's window.

use super::window::{CAPACITY, Carry, Scan, WINDOW, Window};
use super::{kind, run};
use gatebench_netlist::backend::{PADDING, Span};
use gatebench_netlist::cpu::Cpu;

/// Tokens that are always in view from the current one on.
const LOOKAHEAD: usize = 16;
/// Tokens that are scanned after a jump, since the next jump may come soon.
const FIRST_SCAN: usize = 2 * LOOKAHEAD;

pub(crate) struct Tokens<'a> {
    padded: &'a [u8],
    cpu: Cpu,
    /// Below [`WINDOW`].
    position: usize,
    /// The position at which fewer than [`LOOKAHEAD`] tokens are in view.
    refill_at: usize,
    window: Window,
}

impl<'a> Tokens<'a> {
    /// [`Self::seek`] comes next.
    pub fn new(padded: &'a [u8], cpu: Cpu) -> Self {
        let window = Window {
            kinds: [0; CAPACITY],
            starts: [0; CAPACITY],
            ends: [0; CAPACITY],
            suspects: [0; CAPACITY],
            started: 0,
            ended: 0,
            wanted: FIRST_SCAN,
            offset: 0,
            carry: Carry::default(),
        };
        Self { padded, cpu, position: 0, refill_at: 0, window }
    }

    /// Goes on to the first token from `offset` on, which must not lie inside a token.
    #[inline]
    pub fn seek(&mut self, offset: usize) {
        let window = &mut self.window;
        if window.ended > 0 && offset <= window.starts[window.ended - 1] as usize {
            return self.advance_to(offset);
        }
        (window.started, window.ended, window.wanted) = (0, 0, FIRST_SCAN);
        (window.offset, window.carry, self.position) = (offset, Carry::default(), 0);
        self.refill();
    }

    /// The remainder changes nothing, but it spares each access its bounds check.
    #[inline(always)]
    fn index(&self, ahead: usize) -> usize {
        self.position % WINDOW + ahead
    }

    #[inline(always)]
    pub fn kind(&self, ahead: usize) -> u8 {
        self.window.kinds[self.index(ahead)]
    }

    /// Whether the next tokens have these kinds: one comparison for up to eight tokens.
    #[inline(always)]
    pub fn are<const N: usize>(&self, kinds: &[u8; N]) -> bool {
        let mut wanted = [0; 8];
        wanted[..N].copy_from_slice(kinds);
        let found = self.window.kinds[self.index(0)..][..8].try_into().expect("8 bytes");
        (u64::from_le_bytes(found) ^ u64::from_le_bytes(wanted)) << (64 - 8 * N) == 0
    }

    #[inline(always)]
    pub fn span(&self, ahead: usize) -> Span {
        Span {
            start: self.window.starts[self.index(ahead)],
            end: self.window.ends[self.index(ahead)],
        }
    }

    /// The offset of the current token.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.window.starts[self.index(0)] as usize
    }

    /// Steps over `count` tokens, at most [`LOOKAHEAD`].
    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
        if self.position >= self.refill_at {
            self.refill();
        }
    }

    /// Steps over every token that starts before `offset`.
    pub fn advance_to(&mut self, offset: usize) {
        while self.offset() < offset {
            self.advance(1);
        }
    }

    #[inline(never)]
    fn refill(&mut self) {
        let window = &mut self.window;
        let rest = self.position..window.started;
        window.kinds.copy_within(rest.clone(), 0);
        window.starts.copy_within(rest.clone(), 0);
        window.ends.copy_within(rest, 0);
        window.started -= self.position;
        window.ended -= self.position;
        self.position = 0;
        run(self.cpu, Scan { padded: self.padded, window });
        if window.started < window.wanted {
            let (filler, end) =
                (window.started..window.started + LOOKAHEAD, (self.padded.len() - PADDING) as u32);
            window.kinds[filler.clone()].fill(kind::END);
            window.starts[filler.clone()].fill(end);
            window.ends[filler.clone()].fill(end);
            (window.started, window.ended) = (filler.end, filler.end);
        }
        window.wanted = WINDOW.min(2 * window.wanted);
        self.refill_at = WINDOW.min(window.ended + 1 - LOOKAHEAD);
    }
}
