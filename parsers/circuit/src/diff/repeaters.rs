//! Tells the pins that only moved across added or removed buffers from those that moved elsewhere.
//!
//! This only orders the differences, so any instance on just two nets is taken for a buffer.

use super::drivers::SHARED;
use super::pairing::Leftovers;
use super::side::Side;
use super::{NEW, OLD};
use crate::PinDirection;
use crate::bits::{Bit, Classes, FIRST_NET_BIT};
use crate::link::Slot;

/// The classes of both sides, joined where they seem to carry one signal.
pub struct Signals(Classes);

fn node(side: usize, class: Bit) -> Bit {
    class << 1 | side as Bit
}

impl Signals {
    /// Joins the two nets of each buffer that only one side has.
    pub fn across<'a>(sides: &[Side<'_, 'a>; 2], leftovers: &Leftovers<'a>) -> Self {
        let mut joined = Classes::default();
        for (at, side) in sides.iter().enumerate() {
            let mut pins = side.pins();
            for (_, element) in &leftovers.lone[at] {
                let Some((binding, bits)) = pins.scalars(element.instance) else { continue };
                let is_signal = |&(slot, &bit): &(&Slot<'a>, &Bit)| {
                    let may_be_rail = side.states[bit as usize] & SHARED != 0;
                    slot.direction != PinDirection::Power && !may_be_rail
                };
                let signals = binding.slots.iter().zip(bits).filter(is_signal);
                let classes = signals.map(|(_, &bit)| side.class(bit));
                let classes: Vec<Bit> = classes.filter(|&class| class >= FIRST_NET_BIT).collect();
                if let [first, second] = classes[..] {
                    joined.join(node(at, first), node(at, second));
                }
            }
        }
        Self(joined)
    }

    pub fn pair(&mut self, [old, new]: [Bit; 2]) {
        self.0.join(node(OLD, old), node(NEW, new));
    }

    pub fn are_one(&mut self, [old, new]: [Bit; 2]) -> bool {
        self.0.find(node(OLD, old)) == self.0.find(node(NEW, new))
    }
}
