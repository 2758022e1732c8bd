//! The cells that designs are made of, named as in the open SKY130 library.

/// What stands before each cell type's name. One flat module numbers its nets into the millions, so
/// it takes a shorter prefix to hold as many instances per byte as a hierarchy does.
pub(crate) fn prefix(is_flat: bool) -> &'static str {
    if is_flat { "hd__" } else { "sky130_fd_sc_hd__" }
}

/// Each power pin of a cell, and the supply that it is tied to.
pub(crate) const POWER_PINS: [(&str, &str); 4] =
    [("VGND", "VGND"), ("VNB", "VGND"), ("VPB", "VPWR"), ("VPWR", "VPWR")];

pub(crate) const FILLERS: [&str; 8] =
    ["fill_1", "fill_1", "fill_2", "decap_3", "decap_4", "decap_6", "decap_8", "decap_12"];

pub(crate) struct CellType {
    pub name: &'static str,
    /// Pins on nets that span the module, with the net's name.
    pub controls: &'static [(&'static str, &'static str)],
    pub inputs: &'static [&'static str],
    /// One or two.
    pub outputs: &'static [&'static str],
}

impl CellType {
    pub fn pins(&self) -> u64 {
        (self.controls.len() + self.inputs.len() + self.outputs.len()) as u64
    }
}

const fn gate(
    name: &'static str,
    inputs: &'static [&'static str],
    outputs: &'static [&'static str],
) -> CellType {
    CellType { name, controls: &[], inputs, outputs }
}

const CLOCK: (&str, &str) = ("CLK", "clk");
const RESET: (&str, &str) = ("RESET_B", "rst_n");

pub(crate) static FLIP_FLOPS: [CellType; 3] = [
    CellType { name: "dfxbp_1", controls: &[CLOCK], inputs: &["D"], outputs: &["Q", "Q_N"] },
    CellType { name: "dfrtp_1", controls: &[CLOCK, RESET], inputs: &["D"], outputs: &["Q"] },
    CellType { name: "dfrbp_1", controls: &[CLOCK, RESET], inputs: &["D"], outputs: &["Q", "Q_N"] },
];

/// Each gate with its share in per cent. As in real netlists, ten types make up about three quarters.
static GATES: [(usize, CellType); 26] = [
    (12, gate("nand2_1", &["A", "B"], &["Y"])),
    (7, gate("inv_1", &["A"], &["Y"])),
    (6, gate("nor2_1", &["A", "B"], &["Y"])),
    (15, gate("o21ai_0", &["A1", "A2", "B1"], &["Y"])),
    (14, gate("a21oi_1", &["A1", "A2", "B1"], &["Y"])),
    (5, gate("a22oi_1", &["A1", "A2", "B1", "B2"], &["Y"])),
    (6, gate("mux2_1", &["A0", "A1", "S"], &["X"])),
    (3, gate("xnor2_1", &["A", "B"], &["Y"])),
    (7, gate("nand3_1", &["A", "B", "C"], &["Y"])),
    (3, gate("fa_1", &["A", "B", "CIN"], &["SUM", "COUT"])),
    (2, gate("buf_2", &["A"], &["X"])),
    (2, gate("xor2_1", &["A", "B"], &["X"])),
    (2, gate("o22ai_1", &["A1", "A2", "B1", "B2"], &["Y"])),
    (4, gate("nor3_1", &["A", "B", "C"], &["Y"])),
    (1, gate("ha_1", &["A", "B"], &["SUM", "COUT"])),
    (1, gate("and2_0", &["A", "B"], &["X"])),
    (1, gate("or2_2", &["A", "B"], &["X"])),
    (1, gate("clkinv_4", &["A"], &["Y"])),
    (1, gate("nand2b_1", &["A_N", "B"], &["Y"])),
    (1, gate("nand4_1", &["A", "B", "C", "D"], &["Y"])),
    (1, gate("nor4_1", &["A", "B", "C", "D"], &["Y"])),
    (1, gate("maj3_1", &["A", "B", "C"], &["X"])),
    (1, gate("a31oi_1", &["A1", "A2", "A3", "B1"], &["Y"])),
    (1, gate("o211ai_1", &["A1", "A2", "B1", "C1"], &["Y"])),
    (1, gate("a221oi_1", &["A1", "A2", "B1", "B2", "C1"], &["Y"])),
    (1, gate("a222oi_1", &["A1", "A2", "B1", "B2", "C1", "C2"], &["Y"])),
];

/// Every gate, repeated by its share, so that a uniform pick follows the mix.
pub(crate) static GATE_MIX: std::sync::LazyLock<Vec<&CellType>> = std::sync::LazyLock::new(|| {
    GATES.iter().flat_map(|(share, gate)| std::iter::repeat_n(gate, *share)).collect()
});
