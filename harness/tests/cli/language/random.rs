//! Random netlists over the whole grammar of `docs/reference/language.md`.
//!
//! One seed chooses the meaning and another the spelling: layout, comments, macros, needless
//! escapes and redundant parentheses.

use fastrand::Rng;

const NAMES: &str = r"a b n1 n2 _3_ x$y logic cell a_name_of_more_than_thirty_two_bytes_in_all \a[3] \u/v;//w \wire \1 \(* \`é";
const NUMBERS: &str =
    "0 7 07 9999 10000 1_000 1'b0 4'sB1x?z 'hF_f 12'o17 8'd255 'dx 1.5 2e-3 1.0E+2 '0 'z 1ns";
const STRINGS: [&str; 4] = [r#""""#, r#""a; b""#, r#""\" // `no \\""#, r#""/* (*""#];
const UNARY: &str = "+ - ! ~ & ~& | ~| ^ ~^ ^~";
const BINARY: &str = "** * / % + - << >> <<< >>> < <= > >= == != === !== & ^ ~^ ^~ | && ||";
const NET_TYPES: &str = "wire reg supply0 supply1 tri tri0 tri1 triand trior trireg uwire wand wor";
const GATES: &str = "and nand or nor xor xnor buf not bufif0 bufif1 notif0 notif1 nmos pmos rnmos \
                     rpmos cmos rcmos tran rtran tranif0 tranif1 rtranif0 rtranif1 pullup pulldown";
const DIRECTIVES: [&str; 3] = ["`timescale 1ns/1ps", "`celldefine", "`default_nettype wire"];
const PRIMITIVE: &str =
    "primitive p ( o , i ) ; output o ; input i ; table 0 : 1 ; endtable endprimitive";
const KEPT: [&str; 10] = [
    "always_comb begin : c n2 = a ; end : c",
    "initial $display ( \"endmodule;\" , n1 ) ;",
    "always @ ( posedge a ) if ( b ) n2 <= 1 ; else begin n2 <= \\a[3] ; end",
    "function f ; input i ; f = ~ i ; endfunction",
    "task t ; ; endtask",
    "generate if ( 1 ) C g ( a ) ; endgenerate",
    "for ( i = 0 ; i < 2 ; i = i + 1 ) begin : l C g ( b ) ; end",
    "specify ( a => b ) = 1 ; endspecify",
    "integer i , n2 ;",
    "genvar g ;",
];
const GAPS: [&str; 9] = [
    " ",
    " ",
    " ",
    "\n",
    "\r\n",
    "\t",
    " /* ; \" ` */ ",
    " // ; /* \\x\n",
    "\n`ifdef NEVER\n ); \n`endif\n",
];

pub fn netlist(meaning: u64, spelling: u64) -> String {
    let (meaning, spelling) = (Rng::with_seed(meaning), Rng::with_seed(spelling));
    let text = "`define SAME(x) x\n".to_owned();
    let mut random = Random { meaning, spelling, text, ends_in_punctuation: false };
    for _ in 0..random.meaning.usize(1..4) {
        random.sometimes(5, Random::directive);
        random.sometimes(8, |r| r.put(PRIMITIVE));
        random.module();
    }
    random.text
}

struct Random {
    meaning: Rng,
    spelling: Rng,
    text: String,
    ends_in_punctuation: bool,
}

impl Random {
    fn module(&mut self) {
        self.attributes(1);
        let keyword = if self.spelling.u8(..5) == 0 { "macromodule" } else { "module" };
        self.put(keyword);
        self.name();
        self.sometimes(4, |r| r.around("# (", ")", |r| r.list(Self::parameters)));
        match self.meaning.u8(..5) {
            0 => {}
            1 => self.around("(", ")", |r| r.list(Self::port_declaration)),
            _ => self.around("(", ")", |r| r.list(Self::port)),
        }
        self.put(";");
        (0..self.meaning.usize(..12)).for_each(|_| self.item());
        self.put("endmodule");
    }

    fn port(&mut self) {
        match self.meaning.u8(..5) {
            0 => {}
            1 => self.named(|r| r.sometimes(2, Self::target)),
            _ => self.target(),
        }
    }

    fn item(&mut self) {
        match self.meaning.u8(..14) {
            0 => return self.directive(),
            1 => {
                self.attributes(1);
                let kept = self.meaning.choice(KEPT).unwrap();
                return self.put(kept);
            }
            2 => self.port_declaration(),
            3..=5 => {
                self.attributes(1);
                self.one_of(NET_TYPES);
                self.net_names();
            }
            6 => self.parameters(),
            7 => self.assign(),
            8 => self.around("defparam", "", |r| {
                r.list(|r| {
                    r.reference(1);
                    r.around("=", "", |r| r.min_typ_max(1));
                });
            }),
            9 => self.gates(),
            10 => {}
            _ => self.instances(),
        }
        self.put(";");
    }

    fn port_declaration(&mut self) {
        self.attributes(1);
        self.one_of("input output inout");
        self.sometimes(3, |r| r.one_of("wire reg tri integer time"));
        self.net_names();
    }

    fn net_names(&mut self) {
        self.strength();
        self.sometimes(9, |r| r.one_of("vectored scalared"));
        self.sometimes(6, |r| r.put("signed"));
        self.sometimes(2, Self::range);
        self.sometimes(8, Self::delay);
        self.list(|r| {
            r.name();
            (0..2).for_each(|_| r.sometimes(8, Self::range));
            r.sometimes(6, |r| r.around("=", "", |r| r.expression(2)));
        });
    }

    fn parameters(&mut self) {
        self.one_of("parameter localparam");
        self.sometimes(4, |r| r.one_of("integer real realtime time"));
        self.sometimes(4, |r| r.put("signed"));
        self.sometimes(3, Self::range);
        self.list(|r| {
            r.name();
            r.around("=", "", |r| r.min_typ_max(2));
        });
    }

    fn assign(&mut self) {
        self.attributes(1);
        self.put("assign");
        self.strength();
        self.sometimes(4, Self::delay);
        self.list(|r| {
            r.target();
            r.around("=", "", |r| r.expression(3));
        });
    }

    fn gates(&mut self) {
        self.attributes(1);
        self.one_of(GATES);
        self.strength();
        self.sometimes(3, Self::delay);
        self.list(|r| {
            r.sometimes(2, Self::instance_name);
            r.around("(", ")", |r| r.list(|r| r.expression(1)));
        });
    }

    fn instances(&mut self) {
        self.attributes(1);
        self.name();
        match self.meaning.u8(..8) {
            0 => self.delay(),
            1 => {
                self.around("# (", ")", |r| r.list(|r| r.named(|r| r.mostly(|r| r.min_typ_max(1)))))
            }
            _ => {}
        }
        self.list(|r| {
            r.mostly(Self::instance_name);
            let by_name = r.meaning.u8(..4) > 0;
            let value = |r: &mut Self| r.mostly(|r| r.expression(1));
            r.put("(");
            r.list(|r| {
                r.attributes(1);
                match r.meaning.u8(..12) {
                    _ if !by_name => value(r),
                    0 => r.around(".", "", Self::name),
                    1 => r.put(".*"),
                    _ => r.named(value),
                }
            });
            r.put(")");
        });
    }

    fn instance_name(&mut self) {
        self.name();
        self.sometimes(6, Self::range);
    }

    fn strength(&mut self) {
        let strength =
            self.meaning.choice(["( weak0 , pull1 )", "( highz1 , supply0 )", "( small )"]);
        self.sometimes(8, |r| r.put(strength.unwrap()));
    }

    fn delay(&mut self) {
        self.put("#");
        match self.meaning.u8(..3) {
            0 => self.one_of("1 2.5 n1"),
            _ => self.around("(", ")", |r| r.list(|r| r.min_typ_max(1))),
        }
    }

    fn range(&mut self) {
        self.around("[", ":", |r| r.expression(1));
        self.around("", "]", |r| r.expression(0));
    }

    fn attributes(&mut self, depth: u8) {
        while self.meaning.u8(..8) == 0 {
            self.put("(*");
            self.list(|r| {
                r.name();
                r.sometimes(2, |r| r.around("=", "", |r| r.expression(depth)));
            });
            self.put("*)");
        }
    }

    fn min_typ_max(&mut self, depth: u8) {
        self.expression(depth);
        self.sometimes(6, |r| (0..2).for_each(|_| r.around(":", "", |r| r.expression(depth))));
    }

    fn expression(&mut self, depth: u8) {
        let Some(inner) = depth.checked_sub(1) else { return self.primary(0) };
        match self.meaning.u8(..8) {
            0 => self.one_of(UNARY),
            1 | 2 => {
                self.expression(inner);
                self.one_of(BINARY);
            }
            3 => {
                self.expression(inner);
                self.put("?");
                self.attributes(0);
                self.expression(inner);
                return self.around(":", "", |r| r.expression(inner));
            }
            _ => return self.primary(depth),
        }
        self.attributes(0);
        self.expression(inner);
    }

    fn primary(&mut self, depth: u8) {
        let (open, close) = if self.spelling.u8(..8) == 0 { ("(", ")") } else { ("", "") };
        let inner = depth.saturating_sub(1);
        let arguments = |r: &mut Self| r.around("(", ")", |r| r.list(|r| r.expression(inner)));
        self.around(open, close, |r| match r.meaning.u8(..if depth == 0 { 6 } else { 13 }) {
            0 | 1 => r.one_of(NUMBERS),
            2 => {
                let string = r.meaning.choice(STRINGS).unwrap();
                r.token(string);
            }
            3..=5 => r.name(),
            6 | 7 => r.reference(inner),
            8 => r.concatenation(inner),
            9 => {
                r.put("$f");
                r.sometimes(2, arguments);
            }
            10 => {
                r.name();
                r.attributes(0);
                arguments(r);
            }
            _ => r.around("(", ")", |r| r.min_typ_max(inner)),
        });
    }

    fn target(&mut self) {
        if self.meaning.u8(..5) == 0 { self.concatenation(0) } else { self.reference(0) }
    }

    fn concatenation(&mut self, depth: u8) {
        self.put("{");
        if self.meaning.u8(..4) == 0 {
            self.expression(depth);
            self.around("{", "}", |r| r.list(|r| r.expression(depth)));
        } else {
            self.list(|r| r.expression(depth));
        }
        self.put("}");
    }

    fn reference(&mut self, depth: u8) {
        self.name();
        while self.meaning.bool() {
            if self.meaning.u8(..4) == 0 {
                self.around(".", "", Self::name);
                continue;
            }
            self.around("[", "", |r| r.expression(depth));
            self.sometimes(3, |r| {
                r.one_of(": +: -:");
                r.expression(depth);
            });
            self.put("]");
        }
    }

    fn named(&mut self, value: impl FnOnce(&mut Self)) {
        self.around(".", "(", Self::name);
        self.around("", ")", value);
    }

    fn name(&mut self) {
        let name = self.choose(NAMES);
        match self.spelling.u8(..12) {
            0 if !name.starts_with('\\') => self.token(&format!("\\{name}")),
            1 if !name.starts_with('\\') => self.token(&format!("`SAME({name})")),
            _ => self.token(name),
        }
    }

    fn directive(&mut self) {
        self.text += &format!("\n{}\n", self.meaning.choice(DIRECTIVES).unwrap());
    }

    fn list(&mut self, mut entry: impl FnMut(&mut Self)) {
        entry(self);
        (0..self.meaning.usize(..3)).for_each(|_| self.around(",", "", &mut entry));
    }

    fn around(&mut self, before: &str, after: &str, inside: impl FnOnce(&mut Self)) {
        self.put(before);
        inside(self);
        self.put(after);
    }

    fn sometimes(&mut self, one_in: u8, part: impl FnOnce(&mut Self)) {
        if self.meaning.u8(..one_in) == 0 {
            part(self);
        }
    }

    fn mostly(&mut self, part: impl FnOnce(&mut Self)) {
        if self.meaning.u8(..6) > 0 {
            part(self);
        }
    }

    fn choose(&mut self, words: &'static str) -> &'static str {
        self.meaning.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
    }

    fn one_of(&mut self, words: &'static str) {
        let word = self.choose(words);
        self.token(word);
    }

    fn put(&mut self, tokens: &str) {
        tokens.split_whitespace().for_each(|token| self.token(token));
    }

    fn token(&mut self, token: &str) {
        let is_punctuation = token.len() == 1 && "()[]{},;".contains(token);
        if !(is_punctuation || self.ends_in_punctuation) || self.spelling.bool() {
            self.text += self.spelling.choice(GAPS).unwrap();
        }
        self.text += token;
        if token.starts_with('\\') {
            self.text += self.spelling.choice([" ", "\t", "\n", "\r\n"]).unwrap();
        }
        self.ends_in_punctuation = is_punctuation;
    }
}
