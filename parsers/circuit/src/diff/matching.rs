//! Pairs nameless parts by the nets that they are on.
//!
//! A part's signature sums up its label and what is known of its nets. Two parts that alone share a
//! signature are a pair, which pairs their other nets, which changes more signatures. Only where that
//! stalls is a pair guessed. Each pair is checked, so a wrong guess can only add differences.

use super::nets::{Partners, UNPAIRED};
use super::{NEW, OLD};
use crate::bits::{Bit, OPEN};
use crate::fingerprint;
use hashbrown::HashMap;

pub struct NamelessPart {
    pub label: u64,
    pub classes: Vec<Bit>,
}

/// The parts of each side that have one signature.
#[derive(Default)]
struct Bucket {
    counts: [usize; 2],
    /// Also parts that have moved on since.
    members: [Vec<usize>; 2],
}

/// A class that has no partner yet.
#[derive(Default)]
struct Unpaired {
    /// Each part that is on it, with the position there.
    terminals: Vec<(usize, usize)>,
    /// Sums up the labels and positions of those.
    colour: u64,
}

struct Matcher<'m> {
    parts: &'m [Vec<NamelessPart>; 2],
    partners: Partners,
    unpaired: [HashMap<Bit, Unpaired>; 2],
    /// None once a part is dealt with.
    signatures: [Vec<Option<u64>>; 2],
    buckets: HashMap<u64, Bucket>,
    /// Signatures that had one part on each side when they last changed.
    certain: Vec<u64>,
    /// Those that had more. The latest lie beside the last pairs, and are the best guesses.
    ambiguous: Vec<u64>,
}

/// The parts of each side that find no partner, and the classes that were paired on the way.
pub fn leftovers(
    parts: &[Vec<NamelessPart>; 2],
    partners: Partners,
) -> ([Vec<usize>; 2], Partners) {
    let mut matcher = Matcher::new(parts, partners);
    let mut is_paired = parts.each_ref().map(|parts| vec![false; parts.len()]);
    while let Some(pair) = matcher.next_pair() {
        if matcher.join(pair) {
            [OLD, NEW].into_iter().for_each(|side| is_paired[side][pair[side]] = true);
        }
    }
    let lone =
        |is_paired: Vec<bool>| (0..is_paired.len()).filter(|&part| !is_paired[part]).collect();
    (is_paired.map(lone), matcher.partners)
}

impl<'m> Matcher<'m> {
    fn new(parts: &'m [Vec<NamelessPart>; 2], partners: Partners) -> Self {
        let mut matcher = Self {
            parts,
            partners,
            unpaired: Default::default(),
            signatures: parts.each_ref().map(|parts| vec![None; parts.len()]),
            buckets: HashMap::new(),
            certain: Vec::new(),
            ambiguous: Vec::new(),
        };
        for side in [OLD, NEW] {
            for (index, part) in parts[side].iter().enumerate() {
                for (position, &class) in part.classes.iter().enumerate() {
                    if matcher.partners.of(side, class) == UNPAIRED {
                        let unpaired = matcher.unpaired[side].entry(class).or_default();
                        unpaired.terminals.push((index, position));
                        unpaired.colour =
                            unpaired.colour.wrapping_add(fingerprint((part.label, position)));
                    }
                }
            }
            for (index, part) in parts[side].iter().enumerate() {
                let term =
                    |(position, &class)| fingerprint((position, matcher.colour(side, class)));
                let terms = part.classes.iter().enumerate().map(term);
                matcher.sign(side, index, Some(terms.fold(part.label, u64::wrapping_add)));
            }
        }
        matcher
    }

    /// The same for two classes that are partners, or that might become partners.
    fn colour(&self, side: usize, class: Bit) -> u64 {
        match self.partners.of(side, class) {
            UNPAIRED => self.unpaired[side][&class].colour,
            OPEN if class != OPEN => fingerprint((side, class)),
            partner => (if side == OLD { class } else { partner }).into(),
        }
    }

    fn sign(&mut self, side: usize, part: usize, signature: Option<u64>) {
        let previous = std::mem::replace(&mut self.signatures[side][part], signature);
        for (signature, is_entering) in [(previous, false), (signature, true)] {
            let Some(signature) = signature else { continue };
            let bucket = self.buckets.entry(signature).or_default();
            if is_entering {
                bucket.counts[side] += 1;
                bucket.members[side].push(part);
            } else {
                bucket.counts[side] -= 1;
            }
            match bucket.counts {
                [0, 0] => drop(self.buckets.remove(&signature)),
                [1, 1] => self.certain.push(signature),
                [old, new] if is_entering && old.min(new) > 0 => self.ambiguous.push(signature),
                _ => {}
            }
        }
    }

    fn next_pair(&mut self) -> Option<[usize; 2]> {
        loop {
            let (signature, is_guess) = match self.certain.pop() {
                Some(signature) => (signature, false),
                None => (*self.ambiguous.last()?, true),
            };
            match self.buckets.get_mut(&signature) {
                Some(Bucket { counts, members })
                    if *counts == [1, 1] || is_guess && !counts.contains(&0) =>
                {
                    return Some([OLD, NEW].map(|side| {
                        let is_member =
                            |&part: &usize| self.signatures[side][part] == Some(signature);
                        std::iter::from_fn(|| members[side].pop())
                            .find(is_member)
                            .expect("it was counted")
                    }));
                }
                _ if is_guess => drop(self.ambiguous.pop()),
                _ => {}
            }
        }
    }

    /// Pairs the classes of two parts, and tells whether they all agree with the pairs so far.
    fn join(&mut self, pair: [usize; 2]) -> bool {
        [OLD, NEW].into_iter().for_each(|side| self.sign(side, pair[side], None));
        let [old, new] = [OLD, NEW].map(|side| &self.parts[side][pair[side]]);
        let mut agrees = old.label == new.label && old.classes.len() == new.classes.len();
        for classes in old.classes.iter().zip(&new.classes).map(|(&old, &new)| [old, new]) {
            if !self.partners.pair(classes) {
                agrees = false;
                continue;
            }
            for side in [OLD, NEW] {
                let Some(unpaired) = self.unpaired[side].remove(&classes[side]) else { continue };
                let colours = [unpaired.colour, self.colour(side, classes[side])];
                for (part, position) in unpaired.terminals {
                    let [old, new] = colours.map(|colour| fingerprint((position, colour)));
                    let signature = self.signatures[side][part];
                    self.sign(
                        side,
                        part,
                        signature.map(|it| it.wrapping_sub(old).wrapping_add(new)),
                    );
                }
            }
        }
        agrees
    }
}
