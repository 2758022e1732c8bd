//! Raw bytes, for the preprocessor and the tokenisers.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| gatebench_fuzz::check(text));
