//! What the colours mean. Each is pale enough for dark text, and has a dark twin for light text.

use gatebench_worker::profile::Owner;
pub use inferno::flamegraph::color::Color as Colour;

/// The ends of inferno's scale for differences.
pub const GREW: Colour = Colour::new(255, 100, 100);
pub const SHRANK: Colour = Colour::new(100, 100, 255);
pub const UNCHANGED: Colour = Colour::new(228, 231, 236);

pub fn of_owner(owner: Owner) -> Colour {
    match owner {
        Owner::Tool => Colour::new(255, 192, 132),
        Owner::Model => Colour::new(150, 200, 250),
        Owner::Library => Colour::new(205, 212, 220),
        Owner::Kernel => Colour::new(218, 172, 240),
    }
}

/// The same hue, as far from black as it was from white.
pub(super) fn in_the_dark(Colour { r, g, b }: Colour) -> Colour {
    let shift = 275 - i16::from(r.max(g).max(b)) - i16::from(r.min(g).min(b));
    let shifted = |channel| (i16::from(channel) + shift).clamp(0, 255) as u8;
    Colour::new(shifted(r), shifted(g), shifted(b))
}

pub(super) fn hex(Colour { r, g, b }: Colour) -> String {
    format!("{r:02x}{g:02x}{b:02x}")
}

/// Reads `rgb(1,2,3)`.
pub(super) fn parse(text: &str) -> Option<Colour> {
    let mut channels = text.strip_prefix("rgb(")?.strip_suffix(')')?.split(',');
    let mut next = || channels.next()?.parse().ok();
    Some(Colour::new(next()?, next()?, next()?))
}
