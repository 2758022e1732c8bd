//! What to generate, and the search for the design that has a given size.

use std::io::{self, Write};

use crate::design::{MODULE_INSTANCES, ModulePlan, ModuleTree};
use crate::random::{Purpose, Random};
use crate::{Counts, Style, verilog};

/// Part of every cached file's name. Raise it with any change to what a spec generates.
const GENERATOR_VERSION: u32 = 2;
/// A larger design's size is estimated from about this many of its instances.
const SAMPLED_INSTANCES: u64 = 120_000;

/// How large a netlist to generate. The smallest has one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// This many bytes, to within 1% from 20 kB up.
    Bytes(u64),
    /// Exactly this many instances, fillers aside. The circuit is then the same in every style.
    Instances(u64),
}

/// A synthetic netlist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spec {
    /// How it is written.
    pub style: Style,
    /// How large it is.
    pub size: Size,
    /// One module, in place of a tree of modules.
    pub flat: bool,
    /// About how many instances each module of a large tree has: 20,000 unless it is set.
    pub module_instances: u64,
    /// Chooses among the designs of this size.
    pub seed: u64,
}

impl Spec {
    /// A hierarchical netlist with seed 1.
    pub fn new(style: Style, size: Size) -> Self {
        Self { style, size, flat: false, module_instances: MODULE_INSTANCES, seed: 1 }
    }

    /// Streams the netlist to `out`, which needs no buffer of its own.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<Counts> {
        let design = self.design();
        verilog::write(design, self.style, &|_, _| true, out)?;
        Ok(verilog::count(design, self.style))
    }

    /// The counts that [`write`](Self::write) returns, in a fraction of its time.
    pub fn counts(&self) -> Counts {
        verilog::count(self.design(), self.style)
    }

    /// The same circuit with its size given in instances, so that it stays the same under another style.
    pub fn by_instances(&self) -> Self {
        Self { size: Size::Instances(self.instances()), ..*self }
    }

    /// A name that no other netlist has.
    pub fn file_name(&self) -> String {
        let size = match self.size {
            Size::Bytes(bytes) => format!("{bytes}-bytes"),
            Size::Instances(instances) => format!("{instances}-instances"),
        };
        let shape = match self.module_instances {
            _ if self.flat => "flat".to_owned(),
            MODULE_INSTANCES => "tree".to_owned(),
            each => format!("tree{each}"),
        };
        format!("{}-{size}-{shape}-seed{}-v{GENERATOR_VERSION}.v", self.style, self.seed)
    }

    fn design(&self) -> ModuleTree {
        self.design_of(self.instances())
    }

    fn design_of(&self, instances: u64) -> ModuleTree {
        ModuleTree::new(instances, (!self.flat).then_some(self.module_instances), self.seed)
    }

    fn instances(&self) -> u64 {
        let target = match self.size {
            Size::Instances(instances) => return instances,
            Size::Bytes(bytes) => bytes,
        };
        // Bytes are nearly proportional to instances, so scaling by the miss converges in a few steps.
        let mut instances = (target / 100).max(1);
        let mut best = (u64::MAX, instances);
        for _ in 0..12 {
            let bytes = self.estimate_bytes(instances);
            best = best.min((bytes.abs_diff(target), instances));
            if best.0 <= target / 500 {
                break;
            }
            instances = scale(instances, target, bytes).max(1);
        }
        best.1
    }

    /// Writes a sample of the stages, and scales up what they add to the rest of the text.
    fn estimate_bytes(&self, instances: u64) -> u64 {
        let design = self.design_of(instances);
        let one_in = instances.div_ceil(SAMPLED_INSTANCES);
        let sampled = |module: &ModulePlan, stage| {
            Random::at(module.seed, Purpose::Sample, stage).below(one_in) == 0
        };
        let (mut cells, mut sampled_cells) = (0, 0);
        for module in design.modules() {
            cells += module.cells;
            let stages = (0..module.stages()).filter(|&stage| sampled(&module, stage));
            sampled_cells += stages.map(|stage| module.cells_of(stage).count() as u64).sum::<u64>();
        }
        let bytes_with = |keep: &dyn Fn(&ModulePlan, u64) -> bool| {
            let mut counter = ByteCounter(0);
            verilog::write(design, self.style, keep, &mut counter)
                .expect("counting bytes cannot fail");
            counter.0
        };
        let frame = bytes_with(&|_, _| false);
        frame + scale(bytes_with(&sampled) - frame, cells, sampled_cells)
    }
}

/// In integers, so that every platform finds the same design.
fn scale(value: u64, numerator: u64, denominator: u64) -> u64 {
    ((u128::from(value) * u128::from(numerator) + u128::from(denominator / 2))
        / u128::from(denominator.max(1))) as u64
}

struct ByteCounter(u64);

impl Write for ByteCounter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
