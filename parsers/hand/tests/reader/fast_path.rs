//! The fast path gives what the general parser gives, on text that repeats itself as netlists do
//! and then departs from its own pattern.

use crate::*;
use gatebench_hand::cpu_variants;
use gatebench_hand::netlist::{Item, Style};

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

/// Statements with `N` for a name, `V` for a value and `O` for an operator. Each space may become any gap.
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "INV N ( . A ( V ) , . Y ( V ) ) ;", "INV N ( . Y ( V ) , . A ( ) ) ;", "INV N ( V , V ) ;",
    "INV N ( ) ;", "INV N ( . AB ( V ) , . Y ( V ) ) ;", "nand N ( V , V , V ) ;", "not ( V , V ) ;",
    "FILL N ( . VDD ( vdd ) , . VSS ( vss ) ) ;", "FILL N ( . VDD ( vdd ) , . VSS ( vss2 ) ) ;",
    r"\wire_ N ( . \d[0]_ ( V ) , . a_pin_with_a_name_too_long_for_a_phrase ( V ) ) ;",
    "a_cell_whose_name_goes_on_past_the_first_half_1 N ( . A ( V ) ) ;",
    "a_cell_whose_name_goes_on_past_the_first_half_2 N ( . A ( V ) ) ;",
    "LUT # ( . INIT ( 4'h6 ) , . S ( V ) ) N ( . I ( V ) ) ;", "INV N ( . A ( V ) ) , N ( . A , .* ) ;",
    r#"(* src = "a\\b" , keep *) (* k *) INV N ( . A ( V ) , . Y ( V ) ) ;"#,
    "wire~N ;", "wire~N , N , N ;", "input [ 3 : 0 ] N ;", "output~N ;", "wire~logic~N ;",
    "(* k *) wire~N ;", "logic~N ;", "assign~N = V ;", "defparam~N . p = 16'hF0 ;",
    "assign~N = V O V O V ;", "assign { N , N[1] } = V ? V O V : V ? V : V ;", "assign~N [ V ] = O ( V O V ) O O V ;",
    "nand ( V , V ) ;", "nand ( V , V O V , V ) ;", "INV N ( . A ( ) , . Y ( 1'b0 ) ) ;", "defparam~N . N . p = V O V ;",
    "(* k = V *) wire [ V O V : 0 ] N , N ;", "LUT # ( . INIT ( 1'b0 ) ) N ( . I ( 1'b0 ) ) ;",
    "INV N ( \n`ifdef~P\n~.VDD(a_supply_that_is_left_out),\n`endif\n . A ( V ) ) ;",
    "\n`celldefine\n", "endmodule~module~N ( N , N ) ;", "endmodule : m~module~N ;", "specify ; endspecify~",
];
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "n1", "n2", "n12345678", "vdd", "logic_", "wires", "parameter_", r"\a/b[3]_", r"\wire_", r"\;)_", r"\n1_",
    "a_name_of_more_than_fifty_six_bytes_which_is_as_far_as_one_load_of_a_bitmap_sees",
    r"\an_escaped_name/that_fills_two_whole_blocks_of_sixty_four_bytes/wherever_it_starts/so_that_`being_escaped`/is_handed_on_from_block_to_block/through_some_that_have_no_white_space_at_all/(and);ends_",
];
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "N", "N", "N", "N", "N", "N[3]", "N[1023]", "N [ 9999 ]", "N[10000]", "N[03]", "N[3:0]", "1'b0",
    "1'b1", "1'b01", "4 'hF", r#""\\""#, "{ N , N[1] , 1'b0 }", "{ 2 { N } }", "!N", "N . N", "N ( N )",
    "( N )", "( N[3] )", "N [ 3 ]", "1'b0 & N", "{ { N } , N[3] ^ N }",
];
const OPERATORS: &[&str] =
    &["&", "|", "^", "+", "-", "^~", "&", "|", "-", "+", "*", "<=", "&&", "**"];
const GAPS: &[&str] = &["", "", "", " ", "\n    ", "\r\n\t", r"/*\*/", " // ;)\\\n"];
#[rustfmt::skip]
const DAMAGE: &[&str] = &[
    "", "", " ", ",", ";", "(", ")", ".", "[", "]", "\\", "*", "/", "\"", "0", "'", "=", "#", "\0", " wire ", "or",
];

fn spell(
    pattern: &str,
    random: &mut Random,
    gaps: &mut dyn FnMut(&mut Random) -> &'static str,
) -> String {
    let mut text = String::new();
    for (index, piece) in pattern.split(' ').enumerate() {
        let gap = if index == 0 { "" } else { gaps(random) };
        let is_word = |byte: char| byte.is_alphanumeric() || byte == '_';
        let merges = text.ends_with(is_word) && piece.starts_with(is_word) && gap.is_empty();
        text += if merges { " " } else { gap };
        for part in piece.split_inclusive('~') {
            let (token, space) = part.strip_suffix('~').map_or((part, ""), |token| (token, " "));
            let token = match token.trim_start_matches('!').split_at_checked(1) {
                Some(("V", "")) => spell(random.pick(VALUES), random, gaps),
                Some(("O", "")) => random.pick(OPERATORS).to_owned(),
                Some(("N", rest)) if !rest.starts_with(is_word) => {
                    let name = spell(random.pick(NAMES), random, gaps);
                    token.replace('N', &name)
                }
                _ if token.starts_with('\\') => format!("{} ", token.trim_end_matches('_')),
                _ => token.to_owned(),
            };
            text.extend([&token, space]);
        }
    }
    text
}

fn text(seed: u64) -> Vec<u8> {
    let random = &mut Random(seed);
    let habits: Vec<_> = (0..1 + random.below(5)).map(|_| random.pick(STATEMENTS)).collect();
    let (usual_gap, oddness) = (random.pick(&GAPS[..6]), [4, 30, 1000][random.below(3)]);
    let mut gaps = |random: &mut Random| {
        if random.below(oddness) == 0 { random.pick(GAPS) } else { usual_gap }
    };
    let statements = (0..40).map(|_| spell(random.pick(&habits), random, &mut gaps));
    let mut text = module(&statements.collect::<Vec<_>>().join("\n  ")).into_bytes();
    if seed % 2 == 1 {
        let at = random.below(text.len());
        text.splice(at..at + random.below(2), random.pick(DAMAGE).bytes());
    }
    // The hot loops leave the last bytes of a chunk alone.
    text.extend([b'\n'; 100]);
    text
}

/// All that a user can see: more than the digest holds.
fn everything(result: &Result<Netlist, Diagnostic>) -> String {
    let netlist = match result {
        Ok(netlist) => netlist,
        Err(error) => return error.to_string(),
    };
    let mut written = Vec::new();
    netlist.write(&mut written, Style::Compact, 1).unwrap();
    let nets: Vec<_> = netlist.modules().flat_map(|module| module.nets()).collect();
    let line = |item| match item {
        Item::Declaration(declaration) => declaration.line(),
        Item::Assign(assignment) | Item::Defparam(assignment) => assignment.line(),
        _ => 0,
    };
    let lines: Vec<_> = netlist.modules().flat_map(|module| module.items()).map(line).collect();
    format!("{} {nets:?} {lines:?} {}", outcome(result), written.escape_ascii())
}

#[test]
fn the_fast_path_agrees_with_the_general_parser() {
    let variants = cpu_variants().filter(|variant| variant.supported);
    let variants: Vec<_> = variants.map(|variant| Hand::with_cpu(variant.name).unwrap()).collect();
    let seeds = std::env::var("GATEBENCH_SEEDS").map_or(600, |seeds| seeds.parse().unwrap());
    let (mut options, mut accepted) = (Options::default(), 0);
    for seed in 0..seeds {
        let sources = [Source::bytes("top.v", text(seed))];
        let chunk_bytes = [1 << 16, 700, 150][seed as usize % 3];
        options.threads = 1;
        let general =
            read_in_chunks(&variants[0].without_fast_path(), &sources, &options, chunk_bytes);
        accepted += u64::from(general.is_ok());
        let expected = everything(&general);
        for (index, hand) in variants.iter().enumerate() {
            options.threads = 1 + index;
            let found = everything(&read_in_chunks(hand, &sources, &options, chunk_bytes));
            let text = || String::from_utf8_lossy(&text(seed)).into_owned();
            assert_eq!(found, expected, "seed {seed} with {}:\n{}", hand.cpu(), text());
        }
    }
    assert!((seeds / 3..seeds * 9 / 10).contains(&accepted), "{accepted} of {seeds} were valid");
}

#[test]
fn more_cells_and_pins_than_are_remembered_are_read() {
    let pins: Vec<_> = (0..20_000).map(|pin| format!(".p{pin}(n{pin})")).collect();
    let cells: String = (0..9000).map(|cell| format!("c{cell} u (.a(n));\n").repeat(3)).collect();
    let wide = format!("W u ({});\n", pins[..300].join(", ")).repeat(3);
    let sources =
        [Source::bytes("top.v", module(&format!("X u ({});{cells}{wide}", pins.join(", "))))];
    let [fast, general] = [Hand::default(), Hand::default().without_fast_path()]
        .map(|hand| outcome(&read(&hand, &sources, &Options::default())));
    assert_eq!(fast, general);
}

#[test]
fn more_literals_than_are_remembered_keep_their_spellings() {
    let statement = |index: usize| {
        let (init, bit) = (index % 3000, index % 40);
        format!(
            "(* at = \"line {init}\" *) L #(.I(16 'd{init})) u{index} (.a({{d[{bit}], 1'b0}}));\n"
        )
    };
    let text = format!("module m ();\n{}endmodule", String::from_iter((0..7000).map(statement)));
    let mut written = Vec::new();
    let netlist = read(&Hand::default(), &[Source::bytes("top.v", &*text)], &Options::default());
    netlist.unwrap().write(&mut written, Style::Compact, 1).unwrap();
    let visible = |text: &[u8]| Vec::from_iter(text.iter().copied().filter(u8::is_ascii_graphic));
    assert!(visible(&written) == visible(text.as_bytes()));
}
