//! A seeded generator of realistic gate-level Verilog netlists.
