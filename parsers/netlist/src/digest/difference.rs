//! Finds and describes the first item in which two netlists differ.

use super::encoder::Encoder;
use super::parts::{Record, parts};
use crate::write::snippet;
use crate::{Item, Netlist};
use std::fmt;

/// The first place where two netlists differ. Its `Display` names the module and both items.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    module: Option<String>,
    first: String,
    second: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.module {
            Some(module) => write!(f, "in module {module}")?,
            None => f.write_str("outside modules")?,
        }
        write!(f, ", the first has {} where the second has {}", self.first, self.second)
    }
}

impl Netlist {
    /// The first item in which this netlist and `other` differ, if their digests do.
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        let mut sides = [self, other].map(|netlist| (parts(netlist), Encoder::new(netlist)));
        let mut module = None;
        loop {
            let [first, second] = sides.each_mut().map(|(parts, encoder)| {
                encoder.bytes.clear();
                parts.next().inspect(|&part| encoder.part(part))
            });
            if let Some(Record::Item(Item::Module(entered))) = first {
                module = Some(entered);
            }
            if sides[0].1.bytes != sides[1].1.bytes {
                let module = module.map(|module| module.name().to_string());
                let [first, second] = [first, second].map(describe);
                return Some(Difference { module, first, second });
            }
            if let Record::EndModule = first? {
                module = None;
            }
        }
    }
}

fn describe(part: Option<Record<'_>>) -> String {
    match part {
        Some(Record::Item(item)) => format!("`{}`", snippet(item)),
        Some(Record::EndModule) => "`endmodule`".to_owned(),
        None => "nothing more".to_owned(),
    }
}
