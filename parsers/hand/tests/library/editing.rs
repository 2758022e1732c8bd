//! Edits, and the bytes that the original style gives for them.

use crate::{parse, written};
use gatebench_hand::Hand;
use gatebench_netlist::backend::read_in_chunks;
use gatebench_netlist::{
    Direction, EditError, Editor, InstanceId, Item, ModuleId, NetId, Netlist, Options, Source,
    Style, Wires, read,
};

/// An editor that finds things in the module `m` by name.
struct Session<'a>(Editor<'a>);

impl Session<'_> {
    fn module(&self) -> ModuleId {
        self.0.netlist().find_module("m").unwrap().id()
    }

    fn instance(&self, name: &str) -> InstanceId {
        self.0.netlist().find_module("m").unwrap().find_instance(name).unwrap().id()
    }

    fn net(&self, name: &str) -> NetId {
        self.0.netlist().find_module("m").unwrap().find_net(name).unwrap().id()
    }

    /// An edit as words, such as `connect u A n1`.
    fn run(&mut self, command: &str) -> Result<(), EditError> {
        let module = self.module();
        match command.split(' ').collect::<Vec<_>>()[..] {
            ["remove", name] => {
                self.0.remove_instances(&[self.instance(name)], Wires::Remove).map(drop)
            }
            ["rename", name, new] => self.0.rename_instance(self.instance(name), new),
            ["cell", name, cell] => self.0.set_cell(self.instance(name), cell),
            ["connect", name, pin, value] => self.0.connect(self.instance(name), pin.into(), value),
            ["set", name, key, value] => {
                self.0.set_parameter(self.instance(name), key.into(), value)
            }
            ["unset", name, key] => self.0.remove_parameter(self.instance(name), key),
            ["bypass", name] => self.0.bypass(self.instance(name), "A".into(), "Y".into()),
            ["add", cell, name, a, y] => {
                let pins = [("A".into(), a.as_bytes()), ("Y".into(), y.as_bytes())];
                self.0.add_instance(module, cell, name, &pins).map(drop)
            }
            ["wire", name] => self.0.add_net(module, name, None).map(drop),
            ["call", name, new] => self.0.rename_net(self.net(name), new),
            ["unwire", name] => self.0.remove_net(self.net(name)),
            ["assign", target, value] => self.0.add_assign(module, target, value),
            ["port", name] => {
                self.0.add_port(module, name, Direction::Input, Some((1, 0))).map(drop)
            }
            ["unport", name] => self.0.remove_port(module, name),
            ["copy", name] => self.0.copy_module(module, name).map(drop),
            ["drop"] => self.0.remove_module(module),
            _ => panic!("{command}"),
        }
    }
}

fn edit(netlist: &mut Netlist, commands: &str) -> Result<(), EditError> {
    let hand = Hand::default();
    let mut session = Session(netlist.edit(&hand));
    commands.split("; ").try_for_each(|command| session.run(command))
}

/// In `marked`, what the edits take out stands in `«»`, and what they put in stands in `‹›`.
#[track_caller]
fn assert_edits(commands: &str, marked: &str) {
    let side = |hidden: [char; 2], shown: [char; 2]| -> String {
        let parts = marked.split(hidden).step_by(2);
        parts.flat_map(|part| part.split(shown)).collect()
    };
    let (before, after) = (side(['‹', '›'], ['«', '»']), side(['«', '»'], ['‹', '›']));
    for (line_end, chunk_bytes) in [("\n", 1 << 16), ("\r\n", 1), ("\r", 30)] {
        let source = [Source::bytes("m.v", before.replace('\n', line_end))];
        let mut netlist =
            read_in_chunks(&Hand::default(), &source, &Options::default(), chunk_bytes).unwrap();
        edit(&mut netlist, commands).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(written(&netlist, Style::Original), after.replace('\n', line_end));
        assert_eq!(parse(&after).digest(), netlist.digest());
    }
}

#[test]
fn a_removal_takes_its_own_lines_and_its_wires() {
    assert_edits(
        "remove x1; remove x2; remove x3",
        "\u{feff}module m (a); // top\n  input a;\n«  wire own;\n»  wire «p, »q«,\n       r»;\n\
         «  C x1 ( .A(own),\n`ifdef POWER\n    .VDD(v),\n`endif\n    .Y(p) ); // synthesis keep\n»\
         \x20 «C x2 (r); »// a note\n  C «x3 (q), »u (q);\n«  defparam x1.P = 1;\n»endmodule",
    );
}

#[test]
fn a_list_of_wires_that_spans_many_segments_is_edited_as_one() {
    let text = |nets: &[usize], pins: &str| {
        let names: Vec<_> = nets.iter().map(|net| format!("n{net}")).collect();
        format!("module m;\n  wire {};\n{pins}endmodule\n", names.join(",\n    "))
    };
    let all: Vec<usize> = (0..2000).collect();
    for gone in [0..900, 300..1500, 1100..2000] {
        let pins: Vec<_> = gone.clone().map(|net| format!("n{net}")).collect();
        let source = [Source::bytes("m.v", text(&all, &format!("  C x ({});\n", pins.join(", "))))];
        let mut netlist =
            read_in_chunks(&Hand::default(), &source, &Options::default(), 500).unwrap();
        let declarations = netlist.modules().flat_map(|module| module.items());
        let lines = declarations.filter_map(|item| {
            if let Item::Declaration(wire) = item { Some(wire.line()) } else { None }
        });
        assert!(lines.max() > Some(1000), "the list is not cut");
        edit(&mut netlist, "remove x").unwrap();
        let kept = [&all[..gone.start], &all[gone.end..]].concat();
        // A name that stays keeps its line.
        let expected = text(&kept, "").replace("wire n900", "wire\n    n900");
        assert_eq!(written(&netlist, Style::Original), expected);
    }
}

#[test]
fn a_change_touches_only_its_words() {
    assert_edits(
        "cell u D; rename u v/1; connect v/1 A b; connect v/1 E 1'b0; set v/1 Q 2; unset v/1 P; call a n[0]",
        "module m;\n  wire «a»‹\\n[0] ›, b;\n  «C»‹D› #(«.P(1), ».Q(«(1)»‹2›)) «u»‹\\v/1› (\n    .A ( «a»‹b› ), // first\n\
         \x20   .B ( {«a»‹\\n[0] ›, 4'h a} )‹,› // last‹\n    .E ( 1'b0 )›\n  );\n  C w (.a‹(\\n[0] )›);\nendmodule\n",
    );
    assert_edits(
        "cell v D; set w P 1",
        "module m; C u ()«,»‹;› ‹D ›v ()«,»‹;› ‹C #(.P(1)) ›w (); endmodule",
    );
    assert_edits(
        "rename u v; set v P 2",
        "module m; C «u»‹v› (); defparam «u»‹v›.P = «1»‹2›; endmodule",
    );
}

#[test]
fn new_statements_look_like_their_neighbours() {
    assert_edits(
        "wire n; add BUF b a n; assign a 1'b1",
        "module m (a);\n‹\twire n;\n›\tinput a;\n\tINV  i ( .A(a), .Y() );\n\tFILL f ();\n\
         ‹\tBUF  b ( .A(a), .Y(n) );\n\tassign a = 1'b1;\n›endmodule\n",
    );
    assert_edits(
        "add BUF b a a",
        "module m;\n  INV i (\n    .A(a),\n    .Y(a)\n  );\n‹  BUF b (\n    .A(a),\n    .Y(a)\n  );\n›endmodule\n",
    );
}

#[test]
fn new_text_stays_outside_conditionals_and_guards() {
    assert_edits(
        "wire n; connect u B n; port p",
        "`ifndef X\nmodule m (a‹, p›);\n`else\nmodule m (a, x);\n`endif\n‹  wire n;\n  input [1:0] p;\n›\
         \x20 C u (.A(a)\n`ifndef X\n, .V(a)\n`endif\n‹, .B(n)›);\nendmodule\n",
    );
}

#[test]
fn ports_change_with_the_pins_of_their_instances() {
    assert_edits(
        "unport a; call b c; port d",
        "module m (\n  «input [1:0] a, b»‹input [1:0] c›,\n  output y‹,\n  input [1:0] d›\n);\nendmodule\n\
         module top; wire p, q; m u («.a(p), ».«b»‹c›(q)), v («p, q»‹q›); endmodule\n",
    );
}

#[test]
fn a_copy_has_the_text_of_its_original() {
    assert_edits(
        "copy m2; remove u",
        "module m; // note\n«  C u ();\n»endmodule : m‹\n\nmodule m2; // note\n  C u ();\nendmodule : m2›\n",
    );
    assert_edits(
        "drop",
        "module a; endmodule\n«module m;\n  wire w;\nendmodule\n»module b; endmodule\n",
    );
}

#[test]
fn a_bypass_keeps_the_names_of_ports() {
    assert_edits(
        "bypass b1; bypass b2; bypass b3",
        "module m (a, y, z);\n  input a;\n  output y, z;\n«  wire n, o;\n  B b1 (.A(a), .Y(n));\n»\
         \x20 C c (.A({«n»‹a›, 1'b0}), .Y(«o»‹y›));\n«  B b2 (.A(o), .Y(y));\n  B b3 (.A(n), .Y(z));\n»‹  assign z = a;\n›endmodule\n",
    );
}

#[test]
fn a_macro_may_go_whole_but_its_expansion_is_not_edited() {
    let macros = "`define CELL INV\n`define TWO INV a (n); INV b (n);\n";
    assert_edits("remove c", &format!("{macros}module m;\n  `TWO\n«  `CELL c ();\n»endmodule\n"));
    for commands in ["remove a", "remove b", "call n o", "cell c BUF"] {
        let mut netlist = parse(&format!("{macros}module m;\n  `TWO `CELL c ();\nendmodule\n"));
        edit(&mut netlist, commands).unwrap();
        let error = netlist.write(&mut Vec::new(), Style::Original, 1).unwrap_err().to_string();
        assert!(
            error.contains(":4:") && error.contains("inside the expansion of a macro"),
            "{error}"
        );
    }
}

#[test]
fn an_edit_that_cannot_be_made_rightly_changes_nothing() {
    let text = "module leaf (p); endmodule\nmodule m (a); input a; parameter W = 1; wire seen, far, star;
        C u (.A(a)), probed (); and g (a, a); leaf l (); wild w (.*); initial $display(seen, probed.x);
        endmodule module wild (star); endmodule module top; m i (); assign o = i.far; endmodule";
    for (command, cause) in [
        ("wire u", "already an instance named 'u'"),
        ("rename u W", "already a parameter"),
        ("add C a a a", "already a net named 'a'"),
        ("wire \t", "holds white space"),
        ("call seen x1", "kept text mentions it"),
        ("call far x1", "a hierarchical name may mention it"),
        ("unwire star", "a '.*' may connect it"),
        ("unwire a", "it is a port"),
        ("remove probed", "kept text mentions it"),
        ("connect u A typo", "there is no net 'typo'"),
        ("connect u A a),.B(a", "its brackets do not pair up"),
        ("connect u A {a", "is not a Verilog expression"),
        ("connect l q a", "'leaf' has no port 'q'"),
        ("connect g A a", "its list goes by position"),
        ("set u P a", "there is no parameter 'a'"),
        ("cell u top", "would contain itself"),
        ("assign ~a a", "cannot be assigned to"),
        ("copy top", "already a module"),
        ("drop", "'top' uses it"),
    ] {
        let mut netlist = parse(text);
        let error = edit(&mut netlist, command).expect_err(command);
        assert!(error.message().contains(cause), "{command}: {error}");
        assert_eq!(
            (netlist.digest(), &written(&netlist, Style::Original)[..]),
            (parse(text).digest(), text)
        );
    }
}

#[test]
fn the_id_of_what_was_removed_names_nothing() {
    let (mut netlist, hand) = (parse("module m; C u (.A(n)); endmodule"), Hand::default());
    let mut session = Session(netlist.edit(&hand));
    let (instance, net) = (session.instance("u"), session.net("n"));
    ["remove u", "wire n", "add C u n n"].iter().for_each(|command| session.run(command).unwrap());
    assert!(session.0.set_cell(instance, "D").unwrap_err().message().contains("has been removed"));
    assert!(netlist.instance(instance).is_none() && netlist.net(net).is_none());
}

#[test]
fn a_source_that_has_changed_is_an_error_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let [source, out] = ["m.v", "out.v"].map(|name| folder.path().join(name));
    let text = "`timescale 1ns/1ps\nmodule m; // a\n`ifdef X\nwire a;\n`endif\nendmodule\n";
    for changed in [
        text.replace("// a", "// b"),
        text.replace("1ns", "1ps"),
        text.replace("wire a", "wire b"),
        format!("{text}\n"),
        text[..30].into(),
    ] {
        std::fs::write(&source, text).unwrap();
        let netlist =
            read(&Hand::default(), &[Source::file(&source)], &Options::default()).unwrap();
        std::fs::write(&source, &changed).unwrap();
        let error = netlist.write_file(&out, Style::Original, 1).unwrap_err();
        assert!(error.to_string().contains("has changed since it was read"), "{error}");
        assert!(!out.exists());
    }
}

#[test]
fn the_compact_style_keeps_the_comments_that_tools_act_on() {
    let text = "// Synopsys made this\nmodule m (a) /* synthesis syn_black_box */;\nwire a; // synthesis keep\n\
                // synopsys translate_off\n`celldefine\nC x (a); // synopsys translate_on\n\
                C y (.A(a) /* synthesis p */, .B()); C \\//synthesis (); // prose\nendmodule\n// pragma last\n";
    let expected = "module m (a) /* synthesis syn_black_box */;\n  wire a; // synthesis keep\n\
                    \x20 // synopsys translate_off\n`celldefine\n  C x (a);\n  // synopsys translate_on\n\
                    \x20 C y (.A(a) /* synthesis p */, .B());\n  C \\//synthesis  ();\nendmodule\n\n  // pragma last\n";
    for chunk_bytes in [1, 1 << 16] {
        let source = [Source::bytes("m.v", text)];
        let mut netlist =
            read_in_chunks(&Hand::default(), &source, &Options::default(), chunk_bytes).unwrap();
        assert_eq!(written(&netlist, Style::Compact), expected);
        assert!(netlist.write_warnings(Style::Compact).is_empty());
        assert!(netlist.write_warnings(Style::Pyverilog)[0].message().ends_with("(6 in all)"));

        edit(&mut netlist, "remove x; cell y D").unwrap();
        assert_eq!(written(&netlist, Style::Compact).matches("translate_").count(), 2);
        let warning = &netlist.write_warnings(Style::Compact)[0];
        assert!(warning.line() == 7 && warning.message().ends_with("(1 in all)"), "{warning}");
    }
}
