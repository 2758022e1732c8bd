//! A reader of gate-level Verilog netlists built on regular expressions.
