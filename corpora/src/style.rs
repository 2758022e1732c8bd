//! The ways of writing a netlist.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// The tool whose way of writing a netlist is imitated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Style {
    /// Design Compiler: long lists of wires, and wrapped lines.
    #[default]
    Dc,
    /// yosys: one declaration and one pin per line, attributes and long escaped names.
    Yosys,
    /// OpenROAD: power pins on every cell, and as many fillers as cells.
    OpenRoad,
}

impl Style {
    /// Every style.
    pub const ALL: &[Self] = &[Self::Dc, Self::Yosys, Self::OpenRoad];

    /// Its name on the command line and in a manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dc => "dc",
            Self::Yosys => "yosys",
            Self::OpenRoad => "openroad",
        }
    }
}

impl fmt::Display for Style {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Style {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL
            .iter()
            .copied()
            .find(|style| style.name() == name)
            .ok_or_else(|| Error::UnknownStyle(name.into()))
    }
}
