//! A hand-written, vectorised reader of gate-level Verilog netlists.
