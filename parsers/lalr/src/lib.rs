//! An LALR(1) reader of gate-level Verilog netlists.
