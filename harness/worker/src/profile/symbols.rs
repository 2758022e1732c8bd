//! From addresses in this process to frames.

use std::collections::HashMap;
use std::ffi::c_void;
use std::hint::black_box;

use super::names;
use super::trace::Frame;
use crate::sys;

/// Marks where the profiler's frames end in a stack.
#[inline(never)]
pub fn profiled_call<T>(parse: &mut dyn FnMut() -> T) -> T {
    black_box(black_box(parse)())
}

#[derive(Default)]
pub struct Symbols(HashMap<usize, Vec<Frame>>);

impl Symbols {
    /// The real function before a return address, and then those that are inlined there.
    pub fn at(&mut self, return_address: usize) -> &[Frame] {
        self.0.entry(return_address).or_insert_with(|| look_up(return_address))
    }

    /// The frames of return addresses that are given innermost first, without those that lead to
    /// the parse or that start one of its threads.
    pub fn within_parse(&mut self, return_addresses: &[usize]) -> Vec<Frame> {
        let is_start = |frame: &Frame| {
            ["::profiled_call", "__rust_begin_short_backtrace"]
                .iter()
                .any(|start| frame.function.ends_with(start))
        };
        let start = return_addresses.iter().position(|&address| is_start(&self.at(address)[0]));
        let mut frames = Vec::new();
        for &address in return_addresses[..start.unwrap_or(return_addresses.len())].iter().rev() {
            frames.extend_from_slice(self.at(address));
        }
        frames
    }
}

fn look_up(return_address: usize) -> Vec<Frame> {
    let mut frames = Vec::new();
    backtrace::resolve(return_address as *mut c_void, |symbol| {
        let Some(name) = symbol.name() else { return };
        let file = symbol.filename().map(|file| file.to_string_lossy().into_owned());
        frames.push(Frame {
            inlined: true,
            place: file.zip(symbol.lineno().filter(|&line| line > 0)),
            ..Frame::in_worker(&names::readable(&format!("{name:#}")))
        });
    });
    frames.reverse();
    if frames.is_empty() {
        let library = sys::library_at(return_address);
        frames.push(Frame::in_worker(&format!("[{}]", library.as_deref().unwrap_or("unknown"))));
    }
    frames[0].inlined = false;
    frames
}
