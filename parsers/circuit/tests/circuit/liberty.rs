//! Liberty files as foundries write them, and broken ones.

use crate::{assert_has, parsed};
use gatebench_circuit::PinDirection::*;
use gatebench_circuit::{Cell, Library};

const ODD: &str = r#"/* a { comment */
library ("odd") {
  define (note, cell, string);
  voltage_map (VDD, 1.8) ;
  slew : 0.5 * VDD
  type ("w") { bit_width : 8; downto : true }
  lu_table_template (t) { index_1 ("1, \
     2"); note : "} \" {"; /* } */ }
  cell ("RAM") { // note
    area : 12.5 /* square microns */ ;
    pg_pin (VDD) { pg_type : primary_power; }
    type (address) { bit_from : 0; bit_to : 2; }
    bus (A) { bus_type : address; pin (A[0:2]) { direction : "input"; } }
    bus (Q) { bus_type : "w"; direction : output; pin (Q[7:0]) { three_state : "EN"; timing () { values ( \
      "1, 2", \
      "3, 4" ); } } }
    bundle (D) { members (D0, D1); direction : input; pin (D1) { direction : inout; } }
    pin (IQ) { direction : internal; }
    test_cell () { pin (SI) { direction : input; } }
  };
}
"#;

#[test]
fn pins_buses_and_bundles_are_read_however_the_file_was_saved() {
    let expected = [
        ("A", Input, 3),
        ("Q", ThreeState, 8),
        ("D0", Input, 1),
        ("D1", Inout, 1),
        ("VDD", Power, 1),
    ];
    for (mark, line_end) in [("", "\n"), ("", "\r\n"), ("", "\r"), ("\u{feff}", "\n")] {
        let (mut library, text) =
            (Library::default(), mark.to_owned() + &ODD.replace('\n', line_end));
        library.parse("odd.lib", text.as_bytes()).unwrap();
        let cell = library.cell("RAM").unwrap();
        let pins =
            cell.pins().iter().map(|pin| (pin.name(), pin.direction(), pin.width().unwrap()));
        assert_eq!(Vec::from_iter(pins), expected.map(|it| (it.0.into(), it.1, it.2)));
        assert_eq!(cell.area(), Some(12.5));
    }
}

#[test]
fn a_broken_library_is_refused_with_its_line() {
    let error =
        |text: &str| Library::default().parse("x.lib", text.as_bytes()).unwrap_err().to_string();
    for (from, to, expected) in [
        ("12.5", "big", "x.lib:10: error: this area is not a number"),
        ("internal", "up", "x.lib:18: error: a direction is"),
        (": address", ": other", "x.lib:13: error: the bus_type \"other\" is not defined"),
        ("area :", "area", "x.lib:10: error: expected ':' or '(' after 'area'"),
        ("  };", "", "x.lib:2: error: this 'library' group is never closed"),
        ("library", "module", "x.lib:2: error: expected 'library'"),
    ] {
        let message = error(&ODD.replace(from, to));
        assert!(message.starts_with(expected), "{message}");
    }
    (0..ODD.trim_end().len()).for_each(|cut| assert!(error(&ODD[..cut]).starts_with("x.lib:")));
    assert_has(error(&format!("library (x) {{ {}", "cell (c) {".repeat(100_000))), "never closed");
}

/// A cell whose output `Y` has `function`.
fn gate(name: &str, inputs: &str, function: &str) -> String {
    format!(
        "cell ({name}) {{ pin ({inputs}) {{ direction : input; }}
           pin (Y) {{ direction : output; function : {function}; }} }}"
    )
}

#[test]
fn a_function_is_read_exactly_or_not_at_all() {
    let rows = |text: &str| {
        let library = parsed(&gate("G", "C, B, A", text));
        let function = library.cell("G").unwrap().pin("Y").unwrap().function()?;
        let names: String = function.inputs().map(ToString::to_string).collect();
        let rows: String = function.table().rows().map(|row| if row { '1' } else { '0' }).collect();
        Some(format!("{names} {rows}"))
    };
    for (text, expected) in [
        (r#""A B + C""#, "ABC 00011111"),
        (r#""C | (B*A)""#, "ABC 00011111"),
        ("A & B \\\n | C", "ABC 00011111"),
        ("\"A & \\\r\n B | C\"", "ABC 00011111"),
        (r#""A & B ^ C""#, "ABC 00010100"),
        (r#""(A+B)'C""#, "ABC 00001000"),
        (r#""!A'""#, "A 01"),
        (r#""B + A !A""#, "B 01"),
        ("1", " 1"),
    ] {
        assert_eq!(rows(text).as_deref(), Some(expected), "{text}");
    }
    let deep = format!("{}A{}", "(".repeat(100_000), ")".repeat(100_000));
    for text in ["A B ^ C", "A +", "A ? B : C", "D", "Y", "(A", "A)", "", "~A", &deep] {
        assert_eq!(rows(&format!("\"{text}\"")), None, "{text}");
    }
}

#[test]
fn cells_are_told_by_their_functions() {
    let library = parsed(
        &[
            gate("BUF", "A", "A"),
            gate("INV", "A", "\"A'\""),
            gate("TRIM", "A, S", "A"),
            gate("TRI", "A, E", "A; three_state : E"),
            gate("MUX", "A, B, S", "\"A !S + B S\""),
            gate("MX", "SEL, A, I0", "\"(!SEL + A) (SEL + I0)\""),
            gate("AO", "A, B, C, D, E, F, G, H, I", "\"A B C + D E F + G H I\""),
            gate("AO2", "P, Q, R, S, T, U, V, W, X", "\"P S V + Q T W + R U X\""),
            "cell (HI) { pin (H) { direction : output; driver_type : open_drain; function : 1 } }
             cell (FF) { ff (S, N) { clocked_on : CK; next_state : D; }
               pin (CK, D) { direction : input; } pin (Q) { direction : output; function : S; } }
             cell (FD) { ff (I, J) { clocked_on : C; next_state : X; }
               pin (X, C) { direction : input; } pin (O) { direction : output; function : \"!J\"; } }
             cell (LD) { latch (S, N) { enable : CK; data_in : D; }
               pin (CK, D) { direction : input; } pin (Q) { direction : output; function : S; } }"
                .to_owned(),
        ]
        .concat(),
    );
    let cell = |name: &str| library.cell(name).unwrap();
    let having = |trait_of: fn(&Cell) -> bool| -> Vec<&str> {
        let all = ["BUF", "INV", "TRIM", "TRI", "HI", "FF", "LD"];
        all.into_iter().filter(|name| trait_of(cell(name))).collect()
    };
    assert_eq!(having(Cell::is_buffer), ["BUF"]);
    assert_eq!(having(Cell::is_inverter), ["INV"]);
    assert_eq!(having(Cell::is_sequential), ["FF", "LD"]);
    assert_eq!(having(|cell| cell.tie_pin(true).is_some()), ["HI"]);
    assert_eq!(having(|cell| !cell.has_known_function()), ["TRIM"]);
    let renaming = |from, to| {
        let pairs = cell(from).pin_renaming(cell(to))?;
        Some(pairs.iter().map(|(from, to)| format!("{from}={to}")).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(renaming("MUX", "MX").unwrap(), "A=I0 B=A S=SEL Y=Y");
    assert_eq!(renaming("FF", "FD").unwrap(), "CK=C D=X Q=O");
    assert_eq!(renaming("AO", "AO2").unwrap(), "A=P B=S C=V D=Q E=T F=W G=R H=U I=X Y=Y");
    assert_eq!(renaming("BUF", "INV").or(renaming("FF", "LD")).or(renaming("TRIM", "TRIM")), None);
}

#[test]
fn variables_continuations_repeated_pins_and_bit_directions_are_read() {
    let library = parsed(
        "UNIT = 1.5; type (two) { bit_from : 1; bit_to : 0; }
         cell\\\n (M) { area : (UNIT + 5e-1) * 3;
           pin (A, B) { direction : input\\\n; } pin\\\n(A) { capacitance : 1 direction : inout }
           bus (S) { bus_type : two; pin (S[1]) { direction : output; function : \"!S[0]\" }
                     pin (S[0]) { direction : input; } } }",
    );
    let cell = library.cell("M").unwrap();
    let bits = cell.pins().iter().flat_map(|pin| pin.bits());
    assert_eq!(bits.map(|bit| bit.direction()).collect::<Vec<_>>(), [Inout, Input, Input, Output]);
    assert!(cell.pin("S").unwrap().bits()[1].function().unwrap().inputs().eq(["S[0]"]));
    assert_eq!(cell.area(), Some(6.0));
}

#[test]
fn included_files_are_followed() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("liberty_includes");
    std::fs::create_dir_all(&folder).unwrap();
    let read = |included: &str| {
        std::fs::write(folder.join("pins.inc"), included).unwrap();
        let (mut library, text) =
            (Library::default(), b"library (x) { cell (C) { include_file (pins.inc); } }");
        library
            .parse(folder.join("x.lib"), text)
            .map(|()| library)
            .map_err(|error| error.to_string())
    };
    assert!(read("pin (A) { direction : input; }").unwrap().cell("C").unwrap().pin("A").is_some());
    assert_has(read("\ninclude_file (pins.inc);").unwrap_err(), "pins.inc:2: error: files include");
    assert_has(read("include_file (absent);").unwrap_err(), "pins.inc:1: error: cannot read");
}
