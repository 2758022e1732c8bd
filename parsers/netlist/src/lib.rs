//! A compact model of gate-level Verilog netlists, with its preprocessor and writer.
