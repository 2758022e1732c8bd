//! Liberty files as foundries write them, and broken ones.

use gatebench_circuit::Library;
use gatebench_circuit::PinDirection::*;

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
    for text in [
        ODD.to_owned(),
        ODD.replace('\n', "\r\n"),
        ODD.replace('\n', "\r"),
        format!("\u{feff}{ODD}"),
    ] {
        let mut library = Library::default();
        library.parse("odd.lib", text.as_bytes()).unwrap();
        let cell = library.cell("RAM").unwrap();
        let pins: Vec<_> = cell
            .pins()
            .iter()
            .map(|pin| (pin.name().to_string(), pin.direction(), pin.width().unwrap()))
            .collect();
        let expected = [
            ("A", Input, 3),
            ("Q", ThreeState, 8),
            ("D0", Input, 1),
            ("D1", Inout, 1),
            ("VDD", Power, 1),
        ];
        assert_eq!(
            pins,
            expected.map(|(name, direction, width)| (name.to_owned(), direction, width))
        );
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
        (
            "bus_type : address",
            "bus_type : other",
            "x.lib:13: error: the bus_type \"other\" is not defined",
        ),
        ("area :", "area", "x.lib:10: error: expected ':' or '(' after 'area'"),
        ("  };", "", "x.lib:2: error: this 'library' group is never closed"),
        ("library", "module", "x.lib:2: error: expected 'library'"),
    ] {
        let message = error(&ODD.replace(from, to));
        assert!(message.starts_with(expected), "{message}");
    }
    (0..ODD.trim_end().len()).for_each(|cut| assert!(error(&ODD[..cut]).starts_with("x.lib:")));
    assert!(
        error(&format!("library (x) {{ {}", "cell (c) {".repeat(100_000))).contains("never closed")
    );
}
