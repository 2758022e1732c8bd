//! Compares, profiles and tracks readers of gate-level Verilog netlists.

fn main() {}
