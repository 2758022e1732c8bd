//! The editor: what it makes of a netlist, and what it refuses.

use crate::{assert_has, parsed, read};
use gatebench_circuit::{CircuitEditor, Error, Probe, Toward};
use gatebench_hand::Hand;
use gatebench_netlist::{InstanceId, Removal, Style};

const CELLS: &str = r#"
  cell (BF) { pg_pin (VDD) { } pin (I) { direction : input; } pin (O) { direction : output; function : "I"; } }
  cell (DLY) { pin (A) { direction : input; } pin (Z) { direction : output; function : "A"; } }
  cell (REV) { pin (O) { direction : input; } pin (I) { direction : output; function : "O"; } }
  cell (IV) { pin (I) { direction : input; } pin (O) { direction : output; function : "!I"; } }
  cell (ND) { pin (P, Q) { direction : input; } pin (O) { direction : output; function : "!(P&Q)"; } }
  cell (ND3) { pin (P, Q, R) { direction : input; } pin (O) { direction : output; function : "!(P&Q&R)"; } }
  cell (TB) { pin (I, E) { direction : input; } pin (O) { direction : output; function : "I"; three_state : "!E"; } }
  cell (DF) { ff (S, N) { next_state : "D"; clocked_on : "C"; } pin (D, C) { direction : input; }
              pin (Q) { direction : output; function : "S"; } }
  cell (LO) { pg_pin (VDD) { } pin (O) { direction : output; function : "0"; } }
  cell (BF2) { pg_pin (VDD) { } pg_pin (AUX) { } pin (I) { direction : input; } pin (O) { direction : output; function : "I"; } }
  cell (LO2) { pg_pin (VDD) { } pg_pin (AUX) { } pin (O) { direction : output; function : "0"; } }
  cell (FILL) { }"#;

type Edit<'e> = &'e dyn Fn(&mut CircuitEditor<'_>) -> Result<(), Error>;

/// The text after an edit, or the cause of its refusal, which must have changed nothing.
fn edited(text: &str, edit: Edit<'_>) -> Result<String, String> {
    let (mut netlist, library, mut out) = (read(text), parsed(CELLS), Vec::new());
    let outcome = edit(&mut CircuitEditor::new(&mut netlist, &library, None, &Hand::default()));
    netlist.write(&mut out, Style::Original, 1).unwrap();
    let written = String::from_utf8(out).unwrap();
    assert_eq!(netlist.first_difference(&read(&written)), None, "{written}");
    assert!(outcome.is_ok() || written == text, "{written}");
    outcome.map(|()| written).map_err(|error| error.message().to_owned())
}

/// In `marked`, what the edit takes out stands in `«»`, and what it puts in stands in `‹›`.
#[track_caller]
fn assert_edit(marked: &str, edit: Edit<'_>) {
    let side = |hidden: [char; 2], shown: [char; 2]| -> String {
        marked.split(hidden).step_by(2).flat_map(|part| part.split(shown)).collect()
    };
    let (before, after) = (side(['‹', '›'], ['«', '»']), side(['«', '»'], ['‹', '›']));
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(edited(&before, edit).map(|text| words(&text)), Ok(words(&after)));
}

#[track_caller]
fn assert_refused(text: &str, cause: &str, edit: Edit<'_>) {
    assert_has(edited(text, edit).unwrap_err(), cause);
}

fn top(body: &str) -> String {
    format!("module t (input a, output y);\n{body}\nendmodule\n")
}

fn named(editor: &CircuitEditor<'_>, glob: &str) -> Vec<InstanceId> {
    editor.select(&Removal::default().instance(glob)).matches.instances
}

fn swap(cell: &str) -> impl Fn(&mut CircuitEditor<'_>) -> Result<(), Error> {
    move |editor| editor.set_cell(named(editor, "u")[0], cell)
}

fn bypass(editor: &mut CircuitEditor<'_>) -> Result<(), Error> {
    editor.bypass(&named(editor, "b*")).map(drop)
}

fn sweep(editor: &mut CircuitEditor<'_>) -> Result<(), Error> {
    editor.remove_dead().map(drop)
}

fn flatten(editor: &mut CircuitEditor<'_>) -> Result<(), Error> {
    editor.flatten().map(drop)
}

#[test]
fn a_swap_puts_each_connection_on_the_pin_that_suits_it() {
    assert_edit(&top("«DLY»‹BF› u (.«A»‹I›(a), .«Z»‹O›(y));"), &swap("BF"));
    assert_edit(&top("«BF»‹REV› u (.«I»‹O›(a), .«O»‹I›(y));"), &swap("REV"));
    assert_edit(&top("«ND3»‹ND› u (.P(a), .Q(a), «.R(), ».O(y));"), &swap("ND"));
    assert_edit(&top("«BF»‹IV› u (.I(a), .O(y), .WELL(a));"), &swap("IV"));
    let models = "module p (input i, output o); endmodule module q (output o, input i); endmodule";
    assert_edit(&(top("«p»‹q› u («a, y»‹.i(a), .o(y)›);") + models), &swap("q"));
    for (instance, cell, cause) in [
        ("ND u (.P(a), .Q(a), .O(y));", "ND3", "the input 'R' of ND3 would be left open"),
        ("ND u (.P(a), .Q(a), .O(y));", "NDD", "there is no cell or module NDD"),
        ("ND u (.P(a), .Q(a), .O(y));", "IV", "IV has no pin 'P'"),
        ("IV u (.I(a), .O(y));", "REV", "another direction"),
        ("BF u (a, y);", "REV", "connected by position"),
        ("X u (.P(a), .O(y));", "ND", "the input 'Q'"),
    ] {
        assert_refused(&top(instance), cause, &swap(cell));
    }
}

#[test]
fn only_buffers_are_bypassed() {
    let others = "IV b1 (.I(«n»‹a›), .O(m)); TB b2 (.I(m), .E(a), .O(y)); not b3 (p, a);
                  (* dont_touch = \"true\" *) BF b4 (.I(a), .O(q)); flip b5 (a, r);";
    let model = "module flip (input i, output o); assign o = ~i; endmodule";
    assert_edit(&(top(&format!("«BF b0 (.I(a), .O(n));» {others}")) + model), &bypass);
    assert_refused(&top("X b (.I(a), .O(y));"), "its pins are unknown", &bypass);
    let one = |forced| {
        move |it: &mut CircuitEditor<'_>| {
            it.bypass_one(named(it, "u")[0], Some(["I".into(), "O".into()]), forced)
        }
    };
    assert_refused(&top("IV u (.I(a), .O(y));"), "IV is no buffer", &one(false));
    assert_edit(&top("«IV u (.I(a), .O(y));»‹assign y = a;›"), &one(true));
}

#[test]
fn an_array_of_buffers_is_bypassed() {
    let module = |body| format!("module t (input [3:0] a, output [3:0] y);\n{body}\nendmodule");
    let same = "«wire [3:0] n; BF b [3:0] (.I(a), .O(n));» IV g [3:0] (.I({«n»‹a›[3:1], «n»‹a›[0]}), .O(y));";
    assert_edit(&module(same), &bypass);
    assert_edit(&module("«BF b [3:0] (.I(a[1]), .O(y));»‹assign y = {4{a[1]}};›"), &bypass);
}

#[test]
fn what_an_untaken_branch_names_stays() {
    let branch = "\n`ifdef DEBUG\nIV probe (.I(n));\n`endif\n";
    assert_edit(&top(&format!("wire n; «BF b (.I(a), .O(n));»{branch}‹assign n = a;›")), &bypass);
    assert_edit(&top(&format!("wire n; BF b (.I(a), .O(n)); «BF c (.I(a));»{branch}")), &sweep);
    let text = top("sub u (a);") + &format!("module sub (input n); FILL f (); {branch} endmodule");
    assert_refused(&text, "an `ifdef branch that is not taken", &flatten);
}

#[test]
fn a_pin_must_be_one_that_the_cell_has() {
    let connect = |net: &'static str| {
        move |it: &mut CircuitEditor<'_>| it.connect(named(it, "u")[0], "FOO".into(), net)
    };
    assert_refused(&top("BF u (.I(a), .VDD(v));"), "BF has no pin 'FOO'", &connect("a"));
    assert_edit(&top("BF u (.I(a), .VDD(v)‹, .FOO(v)›);"), &connect("v"));
    assert_edit(
        &(top("«wire w;» BF u («.VDD(v), ».I(a)«, .VSS(w)»); sub s (.VDD(v));")
            + "module sub (input VDD); FILL f (); endmodule"),
        &|editor| editor.remove_matching_pins(&["V??"]).map(drop),
    );
}

#[test]
fn a_path_leads_to_one_instance_with_its_defparams() {
    let text = "module leaf; X i (); X j (); endmodule
                module mid; leaf l (); defparam l.i.P = 1, l.j.P = 2; endmodule
                module t; mid u (); mid v (); endmodule";
    let written = edited(text, &|editor| editor.remove_paths(&["u/l/i"]).map(drop)).unwrap();
    assert_has(&written, "module mid_1; leaf_1 l (); defparam l.j.P = 2; endmodule");
    assert_has(&written, "module mid; leaf l (); defparam l.i.P = 1, l.j.P = 2;");
}

#[test]
fn a_sweep_leaves_what_reaches_a_port_or_is_protected() {
    assert_edit(
        &top("BF live (.I(a), .O(y)); «DF loop (.D(q), .C(a), .Q(q)); BF d (.I(a), .O(m)); assign k = m;»
              BF fed (.I(a), .O(n)); X unknown (.A(n)); FILL f ();
              BF spare_in (.I(a), .O(s)); (* keep *) IV spare (.I(s));"),
        &sweep,
    );
    // Each bit of a port counts for itself, and a module's instances count together.
    assert_edit(
        "module t (input [2:0] a, output [1:0] y); wire [2:0] n;
           BF x0 (.I(a[0]), .O(n[0])); BF x1 (.I(a[1]), .O(n[1])); «BF x2 (.I(a[2]), .O(n[2]));»
           sub u (n, {p, q, y[0]}); sub v (n, {r, y[1], s}); «sub w (a, ); only z (a, e);»
         endmodule
         module sub (input [2:0] i, output [2:0] o);
           IV g0 (.I(i[0]), .O(o[0])); IV g1 (.I(i[1]), .O(o[1])); «IV g2 (.I(i[2]), .O(o[2]));»
         endmodule
         «module only (input [2:0] i, output o); IV g (.I(i[0]), .O(o)); endmodule»",
        &sweep,
    );
}

#[test]
fn only_bits_that_lost_their_driver_are_tied() {
    let drop_and_tie = |cell: &'static str| {
        move |editor: &mut CircuitEditor<'_>| {
            editor.remove_paths(&["u"])?;
            let lost = editor.lost_drivers()?;
            assert!(lost.doubtful.is_empty());
            editor.tie_off_with(&lost, false, cell).map(drop)
        }
    };
    let body = "«BF u (.I(a), .O(y));» BF g (.I(floating), .VDD(v)); X x (.A(a)); ‹LO tie_1 (.O(y), .VDD(v));›";
    assert_edit(&top(body), &drop_and_tie("LO"));
    for (cell, cause) in [("BF", "no cell that ties to 0"), ("L0", "there is no cell L0")] {
        let tie = |editor: &mut CircuitEditor<'_>| {
            editor.tie_off_with(&editor.undriven()?, false, cell).map(drop)
        };
        assert_refused(&top("FILL f ();"), cause, &tie);
    }
}

#[test]
fn uniquifying_leaves_one_instance_of_each_module_and_no_other_module() {
    assert_edit(
        "module leaf; FILL f (); endmodule ‹module leaf_1; FILL f (); endmodule›
         module mid; leaf l (); endmodule ‹module mid_1; leaf_1 l (); endmodule›
         «module stub; endmodule» module t; mid u (); «mid»‹mid_1› v (); endmodule",
        &|editor| editor.uniquify().map(drop),
    );
}

#[test]
fn flattening_puts_the_tops_nets_in_place_of_ports() {
    assert_edit(
        r"«module sub #(parameter W = 1) (input [0:1] i, input k, output o); wire [W:0] n;
             X #(.N(W)) x (.A(i[0]), .B(i), .K(k), .N(n[W]), .Y(o)); defparam x.Q = W;
           endmodule»
           module t (input [3:0] a, output y); ‹wire \u/k ; wire [3:0] \u/n ;›
             «sub #(3) u (a[2:1], 1'b0, y);»
             ‹X #(.N(3)) \u/x (.A(a[2]), .B(a[2:1]), .K(\u/k ), .N(\u/n [3]), .Y(y));
              assign \u/k = 1'b0; defparam \u/x .Q = 3;›
           endmodule",
        &flatten,
    );
    for (body, cause) in [
        ("initial $finish;", "kept unparsed"),
        ("assign w = t.a;", "a hierarchical name"),
        ("FILL \\x/y ();", "is taken"),
        ("sub inner ();", "contains itself"),
    ] {
        let text = top("sub u (); FILL \\u/x/y ();") + &format!("module sub; {body} endmodule");
        assert_refused(&text, cause, &flatten);
    }
}

#[test]
fn a_cone_ends_at_registers() {
    let text = top(
        "DF r (.D(m), .C(a), .Q(q)); IV before (.I(a), .O(m)); sub s (q, n); ND g (.P(n & a), .Q(a), .O(y));",
    ) + "module sub (input i, output o); BF b (.I(i), .O(o)); endmodule";
    assert_edit(&text, &|editor| {
        let names = |path: &str, toward| {
            let cone = editor.query().cone(Probe::Path(path.as_bytes()), toward).unwrap();
            let name = |id| editor.netlist().instance(id).unwrap().name().to_string();
            Vec::from_iter(cone.instances.iter().map(|it| name(it.instance))).join(" ")
        };
        assert_eq!([names("y", Toward::Drivers), names("q", Toward::Loads)], ["g b r", "b g"]);
        assert_eq!(names("m", Toward::Loads), "r");
        Ok(())
    });
}

#[test]
fn a_bypass_keeps_another_driver_from_the_input() {
    let rest = "TB d (.I(a), .E(a), .O(n)); IV g (.I(n), .O(y));";
    assert_edit(&top(&format!("«BF b (.I(a), .O(n));» {rest} ‹assign n = a;›")), &bypass);
    let parallel = "«BF b1 (.I(a), .O(n)); BF b2 (.I(a), .O(n));» IV g (.I(«n»‹a›), .O(y));";
    assert_edit(&top(parallel), &bypass);
}

#[test]
fn a_buffer_that_another_branch_connects_is_not_bypassed() {
    let buffer = |pins: &str| top(&format!("BF b (\n`ifdef OTHER\n{pins}.O(y));"));
    assert_refused(&buffer(".I(k),\n`else\n.I(a),\n`endif\n"), "may connect it", &bypass);
    let replaced = top("`ifdef OTHER\nassign y = k;\n`else\nBF b (.I(a), .O(y));\n`endif");
    assert_refused(&replaced, "may drive its output", &bypass);
    assert!(edited(&buffer(".VDD(v),\n`endif\n.I(a), "), &bypass).is_ok());
}

#[test]
fn a_port_that_its_type_drives_is_neither_swept_nor_cut_off() {
    let text = |kind: &str| {
        top("sub u (y);") + &format!("module sub (o); output o; {kind} o; FILL f (); endmodule")
    };
    assert_edit(&text("supply1").replace("FILL f ();", "«IV g (.I(o));»"), &sweep);
    assert_refused(&text("tri1"), "net type of its port o", &flatten);
}

#[test]
fn protection_reaches_down_and_outlasts_the_hierarchy() {
    let sub = "module sub (input i); BF b (.I(i)); endmodule";
    let marked = top("(* dont_touch *) sub u (a);") + sub;
    assert_edit(&marked, &bypass);
    let flat = edited(&marked, &|editor| flatten(editor).and_then(|()| sweep(editor))).unwrap();
    assert!(flat.contains("dont_touch") && flat.contains("u/b"), "{flat}");
    let shared = top("sub u (a); sub v (a);")
        + "module sub (input i, output o); BF b (.I(i), .O(o)); endmodule";
    for (glob, flattens, expected) in [("b", true, 2), ("v", true, 1), ("sub", false, 2)] {
        let written = edited(&shared, &|editor| {
            editor.keep(glob);
            if flattens { flatten(editor) } else { editor.uniquify().map(drop) }?;
            sweep(editor)
        });
        assert_eq!(written.unwrap().matches("BF").count(), expected, "{glob}");
    }
}

#[test]
fn a_bus_that_has_another_driver_is_not_tied() {
    let drop_and_tie = |editor: &mut CircuitEditor<'_>| {
        editor.remove_paths(&["u/d"])?;
        editor.tie_off(&editor.lost_drivers()?, true).map(drop)
    };
    let sub = |tie| {
        format!("module sub (input i, output o); «TB d (.I(i), .E(i), .O(o));» {tie} endmodule")
    };
    assert_edit(&(top("sub u (a, y); TB other (.I(a), .E(a), .O(y));") + &sub("")), &drop_and_tie);
    assert_edit(&(top("sub u (a, y);") + &sub("‹assign o = 1'b1;›")), &drop_and_tie);
}

#[test]
fn a_model_that_is_not_shown_to_be_a_buffer_stays() {
    let table = "primitive flip (o, i); output o; input i; table 0:1; 1:0; endtable endprimitive";
    assert_edit(&(top("flip b (y, a);") + table), &bypass);
    let model = "module flip (input i, output o); nand (o, i, i); endmodule";
    assert_edit(&(top("flip b (a, y);") + model), &bypass);
}

#[test]
fn an_instance_that_another_branch_replaces_is_not_flattened() {
    let text = top("`ifdef OTHER\nassign y = a;\n`else\nsub u (a, y);\n`endif")
        + "module sub (input i, output o); IV g (.I(i), .O(o)); endmodule";
    assert_refused(&text, "may drive its output", &flatten);
}

#[test]
fn nothing_is_moved_out_of_a_region_that_synthesis_skips() {
    let guarded =
        |text| format!("// synopsys translate_off\n{text}\n/* synopsys translate_on */\n");
    let (buffer, cause) = ("BF b (.I(a), .O(y));", "synthesis skips it");
    for body in [
        guarded(buffer),
        guarded("IV g (.I(a)); wire n; /* synthesis keep */ BF b (.I(a), .O(n));")
            + "IV h (.I(n));",
        format!("BF b (.I(a) {});", guarded(", .O(y)")),
    ] {
        assert_refused(&top(&body), cause, &bypass);
    }
    let (other, bypassed) = (guarded("IV g (.I(a));"), format!("«{buffer}»"));
    assert_edit(&top(&format!("{other}{bypassed}\n{other}‹assign y = a;›")), &bypass);
    let whole = top(&format!("{bypassed}‹assign y = a;›"));
    assert_edit(&guarded(&whole), &bypass);
    let sub = "module sub (input i); IV g (.I(i)); endmodule";
    assert_refused(&(top(&guarded("sub u (a);")) + sub), cause, &flatten);
    assert_refused(&(top("sub u (a);") + &guarded(sub)), "a translate_off before it", &flatten);
    assert!(
        edited(&(other + &top("sub u (a);") + sub).replace("IV g (.I(a));", ""), &flatten).is_ok()
    );
}

#[test]
fn no_net_comes_to_stand_before_its_declaration() {
    for body in [
        // The net that is declared in time takes the place of the other.
        "wire n; assign y = n; «wire m;» IV g (.I(a), .O(«m»‹n›)); «BF b (.I(m), .O(n));»",
        "wire n; IV g (.I(n), .O(y)); wire [1:0] m; «BF b (.I(m[1]), .O(n));»‹assign n = m[1];›",
        "FILL f (); wire m; «wire n;» IV g (.I(«n»‹m›), .O(y)); «BF b (.I(m), .O(n));»",
    ] {
        assert_edit(&top(body), &bypass);
    }
    let connect = |it: &mut CircuitEditor<'_>| it.connect(named(it, "u")[0], "I".into(), "m[0]");
    assert_refused(&top("IV u (.I(a)); wire [1:0] m;"), "'m' is declared only after it", &connect);
    assert_edit(&top("FILL f (); wire [1:0] m; IV u (.I(«a»‹m[0]›));"), &connect);
}

#[test]
fn a_new_cell_gets_all_its_power_where_the_others_have_theirs() {
    let cause = "the power pin 'AUX' of BF2 would be left open";
    assert_refused(&top("BF u (.I(a), .O(y), .VDD(v));"), cause, &swap("BF2"));
    assert_refused(&top("X u (.I(a), .O(y), .VDD(v));"), cause, &swap("BF2"));
    let models =
        "module p (input i, inout VDD); endmodule module q (input i, inout VDD, VDDA); endmodule";
    assert_refused(&(top("p u (.i(a), .VDD(v));") + models), "the power pin 'VDDA'", &swap("q"));
    assert_edit(&top("«BF»‹BF2› u (.I(a), .O(y));"), &swap("BF2"));
    assert_edit(&top("«BF»‹BF2› u (.I(a), .O(y), .VDD(v), .AUX(v));"), &swap("BF2"));
    let tie = |it: &mut CircuitEditor<'_>| it.tie_off_with(&it.undriven()?, false, "LO2").map(drop);
    assert_refused(&top("BF u (.I(a), .VDD(v));"), "AUX would be left open", &tie);
    assert_edit(&top("BF2 u (.I(a), .VDD(v)); ‹LO2 tie_1 (.O(y), .VDD(v));›"), &tie);
}
