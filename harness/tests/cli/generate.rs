//! `generate`, and whether readers find what the generator says that it wrote.

use crate::support::{Exits, Folder, install_peers, stdout};

#[test]
fn a_file_and_standard_output_get_the_same_netlist() {
    let folder = Folder::new();
    let generate =
        |out| folder.command(&format!("generate --size 50KB --flat --seed 9 -o {out}")).exits(0);
    generate("flat.v");
    assert_eq!(stdout(&generate("-")), folder.read("flat.v"));
    assert_eq!(folder.read("flat.v").matches("endmodule").count(), 1);
}

#[test]
fn exactly_one_sensible_amount_is_required() {
    for amount in ["", "--size 1MB --instances 5", "--size 0", "--size big", "--instances 0"] {
        Folder::new().command(&format!("generate {amount} -o x.v")).exits(2);
    }
}

#[test]
fn readers_agree_with_the_generators_counts_in_every_style() {
    install_peers();
    let folder = Folder::new();
    let entry = |style| {
        format!(
            "[[corpus]]\nname = '{style}'\nstyle = '{style}'\ninstances = 2100\nflat = {}\n",
            style == "dc"
        )
    };
    folder.write("tools.toml", ["dc", "yosys", "openroad"].map(entry).concat());
    folder.run("dc yosys openroad --runs 1 --tools hand,yosys,slang,pyverilog").exits(0);
    assert_eq!(folder.column("status"), ["ok"; 12]);
}
