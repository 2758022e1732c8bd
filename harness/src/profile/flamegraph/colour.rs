//! What the colours mean. Each is pale enough for dark text, and has a dark twin for light text.

use gatebench_worker::profile::Owner;
pub use inferno::flamegraph::color::Color as Colour;

pub const GREW: Colour = Colour::new(255, 100, 100);
pub const SHRANK: Colour = Colour::new(100, 100, 255);
pub const UNCHANGED: Colour = Colour::new(228, 231, 236);

/// [`GREW`] or [`SHRANK`] for a change of 1 or -1, and paler for a smaller one.
pub fn of_change(change: f64) -> Colour {
    let pale = (200.0 - 100.0 * change.abs()) as u8;
    if change > 0.0 { Colour::new(255, pale, pale) } else { Colour::new(pale, pale, 255) }
}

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

/// As inferno writes it.
pub(super) fn css(Colour { r, g, b }: Colour) -> String {
    format!("rgb({r},{g},{b})")
}
