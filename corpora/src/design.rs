//! The circuit, apart from how it is written.
//!
//! Nothing is stored: any cell is a function of the seed and its index, so a module of any size can be
//! walked twice, for its declarations and for its instances, in constant memory.
//!
//! Cells come in *words* of 16 and words in *stages* of 8. The first word of a stage is a register and the
//! rest are gates. A gate reads only registers and gates at a lower position of their word, wherever in the
//! module that word is, so there is no combinational loop.

use std::ops::Range;

use crate::library::{CellType, FLIP_FLOPS, GATE_MIX};
use crate::random::{Purpose, Random};

pub(crate) const WORD: u64 = 16;
pub(crate) const STAGE: u64 = 8 * WORD;
pub(crate) const MODULE_INSTANCES: u64 = 20_000;
const SMALLEST_MODULE_INSTANCES: u64 = 50;
const CHILDREN: u64 = 4;
const INSTANCES_PER_MEMORY: u64 = 2048;
/// The chance that an input other than a gate's first comes from anywhere in the module.
/// It makes a fifth of all connections far ones.
const FAR_PERCENT: u64 = 53;

/// A tree of modules, numbered from the top in breadth-first order.
#[derive(Clone, Copy)]
pub(crate) struct ModuleTree {
    seed: u64,
    instances: u64,
    modules: u64,
}

impl ModuleTree {
    /// Flat unless there is a number of instances for each module.
    pub fn new(instances: u64, module_instances: Option<u64>, seed: u64) -> Self {
        let instances = instances.max(1);
        let several = (instances / SMALLEST_MODULE_INSTANCES).clamp(1, 1 + CHILDREN);
        let modules = module_instances
            .map_or(1, |each| instances.div_ceil(each.max(SMALLEST_MODULE_INSTANCES)).max(several));
        Self { seed, instances, modules }
    }

    pub fn is_flat(self) -> bool {
        self.modules == 1
    }

    /// Every module, children before their parents.
    pub fn modules(self) -> impl Iterator<Item = ModulePlan> {
        (0..self.modules).rev().map(move |index| {
            let instances =
                self.instances / self.modules + u64::from(index < self.instances % self.modules);
            let first_child = |parent: u64| (parent * CHILDREN + 1).min(self.modules);
            let children = first_child(index)..first_child(index + 1);
            let blocks = children.end - children.start + instances / INSTANCES_PER_MEMORY;
            let seed = Random::at(self.seed, Purpose::Module, index).next();
            ModulePlan { index, seed, cells: instances - blocks, blocks, children }
        })
    }
}

pub(crate) struct ModulePlan {
    pub index: u64,
    pub seed: u64,
    /// How many library cells it holds.
    pub cells: u64,
    /// How many instances with bus pins it holds: its children, then memories.
    pub blocks: u64,
    children: Range<u64>,
}

/// One bit that a pin can be connected to.
#[derive(Clone, Copy)]
pub(crate) enum Bit {
    /// The first output of a cell.
    Output(u64),
    SecondOutput(u64),
    BlockOutput {
        block: u64,
        bit: u64,
    },
    DataIn(u64),
    Constant(bool),
}

/// The flip-flops at the start of a stage.
pub(crate) struct Register {
    pub cell_type: &'static CellType,
    /// Whether it drives a bus, or else single nets whose escaped names recall one.
    pub is_bus: bool,
    pub width: u64,
    /// Random bits to choose a name by.
    pub name: u64,
}

impl ModulePlan {
    pub fn stages(&self) -> u64 {
        self.cells.div_ceil(STAGE)
    }

    pub fn cells_of(&self, stage: u64) -> Range<u64> {
        stage * STAGE..self.cells.min((stage + 1) * STAGE)
    }

    pub fn register(&self, stage: u64) -> Register {
        let mut random = Random::at(self.seed, Purpose::Register, stage);
        Register {
            cell_type: random.pick(&FLIP_FLOPS),
            is_bus: random.percent(60),
            width: WORD.min(self.cells - stage * STAGE),
            name: random.next(),
        }
    }

    /// The register that a cell is part of, unless it is a gate.
    pub fn register_of(&self, cell: u64) -> Option<Register> {
        (cell % STAGE < WORD).then(|| self.register(cell / STAGE))
    }

    pub fn cell_type(&self, cell: u64) -> &'static CellType {
        match self.register_of(cell) {
            Some(register) => register.cell_type,
            None => Random::at(self.seed, Purpose::CellType, cell).pick::<&CellType>(&GATE_MIX),
        }
    }

    /// What a cell's data inputs read, in the order of its pins.
    pub fn inputs(&self, cell: u64) -> impl Iterator<Item = Bit> {
        let mut random = Random::at(self.seed, Purpose::Wiring, cell);
        (0..).map(move |pin| match (cell % STAGE < WORD, pin) {
            (true, _) => self.flip_flop_input(cell, &mut random),
            (false, 0) if !cell.is_multiple_of(WORD) => Bit::Output(cell - 1),
            (false, _) => self.gate_input(cell, &mut random),
        })
    }

    /// The module that a block instantiates, unless it is a memory.
    pub fn child(&self, block: u64) -> Option<u64> {
        Some(self.children.start + block).filter(|child| self.children.contains(child))
    }

    /// The word that feeds a block or, for the index after the last block, the module's output.
    pub fn word_into(&self, block: u64) -> [Bit; WORD as usize] {
        let mut random = Random::at(self.seed, Purpose::Block, block);
        std::array::from_fn(|_| {
            if random.percent(10) {
                return Bit::Constant(false);
            }
            let stage = random.below(self.stages());
            Bit::Output(stage * STAGE + random.below(self.register(stage).width))
        })
    }

    fn flip_flop_input(&self, cell: u64, random: &mut Random) -> Bit {
        let (stage, bit) = (cell / STAGE, cell % WORD);
        let stages_per_block = (self.stages() / self.blocks.max(1)).max(1);
        let block = stage / stages_per_block;
        if stage % stages_per_block == stages_per_block - 1 && block < self.blocks {
            return Bit::BlockOutput { block, bit };
        }
        if stage == 0 {
            return Bit::DataIn(bit);
        }
        // The last gate of each word in the stage before comes first, since no gate reads it.
        let gate_words = STAGE / WORD - 1;
        let position = if bit < gate_words { WORD - 1 } else { random.below(WORD) };
        Bit::Output((stage - 1) * STAGE + (1 + bit % gate_words) * WORD + position)
    }

    fn gate_input(&self, cell: u64, random: &mut Random) -> Bit {
        if random.below(500) == 0 {
            return Bit::Constant(random.percent(50));
        }
        let word = if random.percent(FAR_PERCENT) {
            random.below(self.cells) / WORD
        } else {
            (cell / WORD).saturating_sub(1 + random.below(2))
        };
        let (word_start, position) = (word * WORD, cell % WORD);
        let (first, choices) = if position == 0 || word_start % STAGE == 0 {
            (word_start - word_start % STAGE, WORD)
        } else {
            (word_start, position)
        };
        let driver = first + random.below(choices.min(self.cells - first));
        if self.cell_type(driver).outputs.len() == 2 && random.percent(50) {
            Bit::SecondOutput(driver)
        } else {
            Bit::Output(driver)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every (reader, driver) pair of cells.
    fn edges(module: &ModulePlan) -> impl Iterator<Item = (u64, u64)> {
        (0..module.cells).flat_map(move |cell| {
            module.inputs(cell).take(module.cell_type(cell).inputs.len()).filter_map(move |bit| {
                match bit {
                    Bit::Output(driver) | Bit::SecondOutput(driver) => Some((cell, driver)),
                    _ => None,
                }
            })
        })
    }

    #[test]
    fn a_fifth_of_connections_reach_evenly_across_the_module() {
        let module = ModuleTree::new(40_000, None, 1).modules().next().unwrap();
        let connections: u64 = (0..module.cells).map(|cell| module.cell_type(cell).pins()).sum();
        let mut far_by_quarter = [0.0; 4];
        for (_, driver) in
            edges(&module).filter(|(cell, driver)| cell.abs_diff(*driver) > 2 * STAGE)
        {
            far_by_quarter[(driver * 4 / module.cells) as usize] += 1.0 / connections as f64;
        }
        assert!(
            far_by_quarter.iter().all(|share| (0.05..0.056).contains(share)),
            "{far_by_quarter:?}"
        );
    }

    #[test]
    fn every_input_is_driven_and_no_gates_form_a_loop() {
        for module in (1..400).chain([5000]).flat_map(|instances| {
            ModuleTree::new(instances, Some(MODULE_INSTANCES), instances).modules()
        }) {
            let depth = |cell| if module.register_of(cell).is_some() { 0 } else { 1 + cell % WORD };
            for (cell, driver) in edges(&module) {
                assert!(driver < module.cells);
                assert!(depth(cell) == 0 || depth(driver) < depth(cell));
            }
        }
    }

    #[test]
    fn every_module_but_the_top_is_instantiated_once() {
        let mut children: Vec<u64> = ModuleTree::new(1_000_000, Some(MODULE_INSTANCES), 1)
            .modules()
            .flat_map(|module| (0..module.blocks).filter_map(move |block| module.child(block)))
            .collect();
        children.sort_unstable();
        assert_eq!(children, (1..50).collect::<Vec<_>>());
    }
}
