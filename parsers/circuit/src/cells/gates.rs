//! Verilog's built-in gates and switches.

use super::cell::PinDirection::{self, Inout, Input, Output, ThreeState};

/// The direction of one of the `count` terminals of a gate or of a user-defined primitive.
pub fn terminal_direction(gate: &[u8], position: usize, count: usize) -> PinDirection {
    let (direction, driving) = match gate {
        b"buf" | b"not" => (Output, count.saturating_sub(1)),
        b"bufif0" | b"bufif1" | b"notif0" | b"notif1" | b"nmos" | b"pmos" | b"cmos" | b"rnmos"
        | b"rpmos" | b"rcmos" => (ThreeState, 1),
        b"pullup" | b"pulldown" => (ThreeState, count),
        b"tran" | b"tranif0" | b"tranif1" | b"rtran" | b"rtranif0" | b"rtranif1" => (Inout, 2),
        _ => (Output, 1),
    };
    if position < driving { direction } else { Input }
}

pub fn is_three_state_gate(gate: &[u8]) -> bool {
    terminal_direction(gate, 0, 2) != Output
}
