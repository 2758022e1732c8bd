//! The compiler directives that bear on what a module means.

use crate::fingerprint;
use gatebench_netlist::backend::words;
use gatebench_netlist::{DataType, Text};

#[derive(Clone, Copy, Default)]
pub struct Directives {
    pub in_cell_define: bool,
    pub forbids_implicit_nets: bool,
    /// The type of implicit nets, unless they are plain wires.
    pub net_type: Option<DataType>,
    /// The value that `` `unconnected_drive `` gives to open inputs.
    pub open_inputs: Option<bool>,
    /// A fingerprint of the unit and precision of time.
    pub timescale: u64,
}

impl Directives {
    pub fn follow(&mut self, directive: Text<'_>) {
        let mut words = words(directive.text()).filter(|&word| word != "`");
        let [name, argument] = [(); 2].map(|()| words.next().map_or(&[][..], |word| word));
        match name {
            b"celldefine" => self.in_cell_define = true,
            b"endcelldefine" => self.in_cell_define = false,
            b"default_nettype" => {
                let is_plain =
                    |it: &_| matches!(it, DataType::Wire | DataType::Tri | DataType::Uwire);
                self.forbids_implicit_nets = argument == b"none";
                self.net_type = DataType::from_keyword(argument).filter(|it| !is_plain(it));
            }
            b"unconnected_drive" => self.open_inputs = Some(argument == b"pull1"),
            b"nounconnected_drive" => self.open_inputs = None,
            b"timescale" => self.timescale = fingerprint(directive.canonical()),
            b"timeunit" | b"timeprecision" => {
                self.timescale = fingerprint((self.timescale, directive.canonical()));
            }
            b"resetall" => *self = Self::default(),
            _ => {}
        }
    }
}
