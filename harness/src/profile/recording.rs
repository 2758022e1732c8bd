//! What a profiler saw, and the views of it.

use std::collections::BTreeMap;
use std::time::SystemTime;

use gatebench_worker::profile::{Frame, Owner, Trace};

use super::stacks::Stacks;
use crate::support::units::{bytes, count, percent};

const SPOTS_KEPT: usize = 20;
/// A spot with less would be listed as 0.0%.
const LEAST_SHARE: f64 = 0.0005;

pub struct Recording {
    pub profiler: &'static str,
    pub traces: Vec<Trace>,
    pub extent: Extent,
    /// When the program was built, if it was compiled. A later source file may not match its lines.
    pub built: Option<SystemTime>,
    /// What the profiler could not see.
    pub caveat: Option<&'static str>,
}

/// What the weights of the traces add up to.
#[derive(Clone, Copy)]
pub enum Extent {
    /// Samples over this much time.
    Time { seconds: f64, parses: u64 },
    /// The bytes at the heap's peak. A run without the profiler gave the resident memory.
    Heap { peak_rss_bytes: u64 },
}

/// One of the tool's own functions or lines, with all that the libraries did on its behalf.
#[derive(Debug, PartialEq)]
pub struct Spot {
    pub function: String,
    pub place: Option<(String, u32)>,
    pub weight: u64,
    pub allocations: u64,
}

impl Recording {
    pub fn new(profiler: &'static str, mut traces: Vec<Trace>, extent: Extent) -> Self {
        for Trace { frames, .. } in &mut traces {
            // What is inlined from a library, such as an iterator, is part of the line that uses it.
            frames.retain(|frame| frame.is_own() || !frame.inlined);
            // A function without a symbol is named `[its library]`. A run of those says no more than one.
            frames.dedup_by(|inner, outer| {
                inner.function.starts_with('[') && inner.function == outer.function
            });
        }
        traces.retain(|trace| trace.weight > 0 && !trace.frames.is_empty());
        Self { profiler, traces, extent, built: None, caveat: None }
    }

    pub fn weight(&self) -> u64 {
        self.traces.iter().map(|trace| trace.weight).sum()
    }

    /// How much of the resident memory a heap explains, in a line.
    pub fn heap_summary(&self) -> Option<String> {
        let Extent::Heap { peak_rss_bytes } = self.extent else { return None };
        let (live, resident) = (self.weight() as f64, peak_rss_bytes as f64);
        let allocations = count(self.traces.iter().map(|trace| trace.allocations).sum());
        Some(format!(
            "{}: {} live at the peak in {allocations} allocations, {} of the peak resident memory of {}{}",
            self.profiler,
            bytes(live),
            percent(live / resident),
            bytes(resident),
            if live > resident { ", since some was never touched" } else { "" }
        ))
    }

    pub fn stacks(&self, with_inlined: bool) -> Stacks {
        let mut stacks = Stacks::default();
        for trace in &self.traces {
            let frames = self.shown(trace, with_inlined);
            stacks.add(frames.iter().map(|frame| &frame.function), trace.weight);
        }
        stacks
    }

    /// The owner of each function, under its name in [`Self::stacks`].
    pub fn owners(&self) -> BTreeMap<String, Owner> {
        let frames = self.traces.iter().flat_map(|trace| &trace.frames);
        let owners: BTreeMap<_, _> = frames.map(|frame| (&frame.function, frame.owner)).collect();
        owners.into_iter().map(|(name, owner)| (Stacks::frame_name(name), owner)).collect()
    }

    /// The functions in which the stacks end, heaviest first.
    pub fn sites(&self, with_inlined: bool) -> Vec<Spot> {
        self.spots(|trace| Some((&self.shown(trace, with_inlined).last().copied()?.function, None)))
    }

    /// The share of the tool's own weight that has a line.
    pub fn share_with_lines(&self) -> f64 {
        let (mut placed, mut all) = (0, 0);
        for trace in &self.traces {
            if let Some(frame) = trace.frames.iter().rfind(|frame| frame.is_own()) {
                all += trace.weight;
                placed += frame.place.as_ref().map_or(0, |_| trace.weight);
            }
        }
        placed as f64 / all.max(1) as f64
    }

    /// The tool's own lines, heaviest first.
    pub fn lines(&self) -> Vec<Spot> {
        self.spots(|trace| {
            let frame = trace.frames.iter().rfind(|frame| frame.is_own())?;
            Some((&frame.function, Some(frame.place.as_ref()?)))
        })
    }

    fn spots<'a>(
        &'a self,
        spot_of: impl Fn(&'a Trace) -> Option<(&'a String, Option<&'a (String, u32)>)>,
    ) -> Vec<Spot> {
        let mut spots = BTreeMap::new();
        for trace in &self.traces {
            let Some((function, place)) = spot_of(trace) else { continue };
            // A line counts once, however many closures or instances of a template it is part of.
            let spot = spots.entry(place.ok_or(function)).or_insert_with(|| Spot {
                function: function.clone(),
                place: place.cloned(),
                weight: 0,
                allocations: 0,
            });
            spot.weight += trace.weight;
            spot.allocations += trace.allocations;
        }
        let least = (self.weight() as f64 * LEAST_SHARE) as u64;
        let mut spots: Vec<Spot> = spots.into_values().filter(|spot| spot.weight > least).collect();
        spots.sort_by_key(|spot| std::cmp::Reverse(spot.weight));
        spots.truncate(SPOTS_KEPT);
        spots
    }

    /// A heap's stacks end at the tool's own code: beyond it lies only the way to the allocator.
    fn shown<'a>(&self, trace: &'a Trace, with_inlined: bool) -> Vec<&'a Frame> {
        let mut frames: Vec<_> =
            trace.frames.iter().filter(|frame| with_inlined || !frame.inlined).collect();
        if let (Extent::Heap { .. }, Some(last)) =
            (self.extent, frames.iter().rposition(|frame| frame.is_own()))
        {
            frames.truncate(last + 1);
        }
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `main` has `fill` inlined, and `fill` a library's `push` and `reserve`, which calls `malloc`.
    fn recording(extent: Extent) -> Recording {
        let frame = |function, owner, inlined, line| Frame {
            inlined,
            place: Some(("a.c".into(), line)),
            ..Frame::new(function, owner)
        };
        let frames = vec![
            frame("main", Owner::Tool, false, 1),
            frame("fill", Owner::Tool, true, 2),
            frame("push", Owner::Library, true, 3),
            frame("reserve", Owner::Library, true, 4),
            frame("malloc", Owner::Library, false, 5),
        ];
        Recording::new("", vec![Trace { frames, weight: 8, allocations: 2 }], extent)
    }

    #[test]
    fn a_librarys_time_falls_on_the_line_that_called_it() {
        let time = recording(Extent::Time { seconds: 1.0, parses: 1 });
        assert_eq!(time.stacks(false).to_string(), "main;malloc 8\n");
        assert_eq!(time.stacks(true).to_string(), "main;fill;malloc 8\n");
        assert_eq!(time.lines()[0].place, Some(("a.c".into(), 2)));
    }

    #[test]
    fn a_heaps_site_is_the_tools_own_function() {
        let heap = recording(Extent::Heap { peak_rss_bytes: 10 });
        assert_eq!(heap.stacks(true).to_string(), "main;fill 8\n");
        assert_eq!(
            heap.sites(false),
            [Spot { function: "main".into(), place: None, weight: 8, allocations: 2 }]
        );
        assert!(
            heap.heap_summary().unwrap().ends_with("80.0% of the peak resident memory of 10 B")
        );
    }
}
