//! Walks a design and states it in Verilog, counting what it states.

use std::io::{self, Write};

use crate::Style;
use crate::design::{Bit, ModulePlan, ModuleTree, STAGE, WORD};
use crate::layout::LineWriter;
use crate::library::{self, FILLERS, POWER_PINS};
use crate::names::{self, Namer};
use crate::random::{Purpose, Random};
use crate::text::join;

/// What a reader must find in a netlist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Module definitions.
    pub modules: u64,
    /// Entries in module headers.
    pub ports: u64,
    /// Instances of cells and modules, fillers included.
    pub instances: u64,
    /// Entries in connection lists.
    pub connections: u64,
    /// Continuous assignments.
    pub assigns: u64,
    /// Distinct net names per module, ports included. A bus counts once.
    pub nets: u64,
}

/// Direction, width and name.
type Port = (&'static str, Option<u64>, &'static str);

const SIGNAL_PORTS: [Port; 4] = [
    ("input", None, "clk"),
    ("input", None, "rst_n"),
    ("input", Some(WORD), "data_in"),
    ("output", Some(WORD), "data_out"),
];
const POWER_PORTS: [Port; 2] = [("inout", None, "VGND"), ("inout", None, "VPWR")];
const PINS_PER_BLOCK: u64 = 4;

/// Writes the design with only those stages that `keep` accepts. Leaving any out serves to estimate a size.
pub(crate) fn write(
    design: ModuleTree,
    style: Style,
    keep: &dyn Fn(&ModulePlan, u64) -> bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut layout = LineWriter::new(style, out);
    layout.banner();
    for module in design.modules() {
        let stages = (0..module.stages()).filter(|&stage| keep(&module, stage));
        ModuleWriter {
            layout: &mut layout,
            module: &module,
            names: Namer { style, module: &module },
            cell_prefix: library::prefix(design.is_flat()),
        }
        .write(stages)?;
    }
    layout.finish()
}

/// What [`write`] states when it keeps every stage.
pub(crate) fn count(design: ModuleTree, style: Style) -> Counts {
    let mut counts = Counts::default();
    let supplies = power_ports(style).len() as u64;
    let ports = SIGNAL_PORTS.len() as u64 + supplies;
    for module in design.modules() {
        counts.modules += 1;
        counts.ports += ports;
        counts.assigns += 1;
        counts.instances += module.cells + module.blocks;
        counts.connections += module.blocks * (PINS_PER_BLOCK + supplies);
        counts.nets += ports + module.blocks;
        for cell_type in (0..module.cells).map(|cell| module.cell_type(cell)) {
            counts.connections += cell_type.pins();
            counts.nets += cell_type.outputs.len() as u64;
        }
        let buses = (0..module.stages())
            .map(|stage| module.register(stage))
            .filter(|register| register.is_bus);
        counts.nets -= buses.map(|bus| bus.width - 1).sum::<u64>();
        if style == Style::OpenRoad {
            let fillers = module.cells;
            counts.instances += fillers;
            counts.connections += (module.cells + fillers) * POWER_PINS.len() as u64;
        }
    }
    counts
}

fn power_ports(style: Style) -> &'static [Port] {
    if style == Style::OpenRoad { &POWER_PORTS } else { &[] }
}

struct ModuleWriter<'a, 'out> {
    layout: &'a mut LineWriter<'out>,
    module: &'a ModulePlan,
    names: Namer<'a>,
    cell_prefix: &'static str,
}

impl ModuleWriter<'_, '_> {
    fn write(mut self, stages: impl Iterator<Item = u64> + Clone) -> io::Result<()> {
        let style = self.names.style;
        self.header();
        self.each(stages.clone(), Self::scalar_wires)?;
        self.layout.end_scalar_wires();
        self.each(stages.clone(), Self::bus_wire)?;
        self.each(0..self.module.blocks, |this, block| {
            this.layout.declare("wire", Some(WORD), names::block_output(block))
        })?;
        if style == Style::Dc {
            self.output_assign();
        }
        if style != Style::Yosys {
            self.layout.line("");
        }
        if style == Style::OpenRoad {
            self.each(stages.clone(), Self::fillers)?;
        }
        self.each(0..self.module.blocks, Self::block)?;
        self.each(stages.flat_map(|stage| self.module.cells_of(stage)), Self::cell)?;
        if style != Style::Dc {
            self.output_assign();
        }
        self.layout.end_module();
        Ok(())
    }

    fn each(
        &mut self,
        mut items: impl Iterator<Item = u64>,
        write: impl Fn(&mut Self, u64),
    ) -> io::Result<()> {
        items.try_for_each(|item| {
            write(self, item);
            self.layout.drain()
        })
    }

    fn header(&mut self) {
        let ports = power_ports(self.names.style).iter().chain(&SIGNAL_PORTS);
        self.layout
            .begin_module(names::module(self.module.index), ports.clone().map(|port| port.2));
        for &(direction, width, name) in ports {
            self.layout.declare(direction, width, name);
            if self.names.style == Style::Yosys {
                self.layout.declare("wire", width, name);
            }
        }
    }

    fn scalar_wires(&mut self, stage: u64) {
        for cell in self.module.cells_of(stage) {
            if !self.module.register_of(cell).is_some_and(|register| register.is_bus) {
                self.layout.scalar_wire(self.names.bit(Bit::Output(cell)));
            }
            if self.module.cell_type(cell).outputs.len() == 2 {
                self.layout.scalar_wire(self.names.bit(Bit::SecondOutput(cell)));
            }
        }
    }

    fn bus_wire(&mut self, stage: u64) {
        let register = self.module.register(stage);
        if register.is_bus {
            self.layout.source_attribute(self.names.source_of(stage));
            self.layout.declare("wire", Some(register.width), self.names.bus(stage));
        }
    }

    fn output_assign(&mut self) {
        let word = self.module.word_into(self.module.blocks);
        self.layout.assign("data_out", word.into_iter().map(|bit| self.names.bit(bit)));
    }

    /// One filler for each cell of the stage.
    fn fillers(&mut self, stage: u64) {
        let prefix = self.cell_prefix;
        for cell in self.module.cells_of(stage) {
            let filler = *Random::at(self.module.seed, Purpose::Filler, cell).pick(&FILLERS);
            self.layout.begin_instance(
                join!(prefix, filler),
                join!("FILLER_", cell / 256, "_", cell % 256 * 7),
            );
            self.end_cell();
        }
    }

    fn block(&mut self, block: u64) {
        let word = self.module.word_into(block).map(|bit| self.names.bit(bit));
        if let Some(child) = self.module.child(block) {
            self.layout.begin_instance(names::module(child), join!("u_", names::module(child)));
            self.layout.pin("rst_n", "rst_n");
        } else {
            self.layout.begin_instance("fifo_16x64", join!("u_fifo_", block));
            self.layout.pin("enable", self.names.bit(Bit::Constant(true)));
        }
        self.layout.pin("clk", "clk");
        self.layout.bus_pin("data_in", word.into_iter());
        self.layout.pin("data_out", names::block_output(block));
        for &(_, _, supply) in power_ports(self.names.style) {
            self.layout.pin(supply, supply);
        }
        self.layout.end_instance();
    }

    fn cell(&mut self, cell: u64) {
        let (prefix, cell_type) = (self.cell_prefix, self.module.cell_type(cell));
        if self.module.register_of(cell).is_some() {
            self.layout.source_attribute(self.names.source_of(cell / STAGE));
        }
        self.layout.begin_instance(join!(prefix, cell_type.name), self.names.instance(cell));
        for (pin, bit) in cell_type.inputs.iter().zip(self.module.inputs(cell)) {
            self.layout.pin(pin, self.names.bit(bit));
        }
        for &(pin, net) in cell_type.controls {
            self.layout.pin(pin, net);
        }
        for (pin, bit) in cell_type.outputs.iter().zip([Bit::Output(cell), Bit::SecondOutput(cell)])
        {
            self.layout.pin(pin, self.names.bit(bit));
        }
        self.end_cell();
    }

    fn end_cell(&mut self) {
        if self.names.style == Style::OpenRoad {
            for (pin, supply) in POWER_PINS {
                self.layout.pin(pin, supply);
            }
        }
        self.layout.end_instance();
    }
}
