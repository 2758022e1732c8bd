//! The operators of expressions.

macro_rules! operators {
    ($($variant:ident = $symbol:literal),* $(,)?) => {
        /// A unary or binary operator, by its spelling: `&` is `And` with one operand or two.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Operator {
            $(#[doc = concat!("`", $symbol, "`")] $variant),*
        }

        impl Operator {
            /// How the operator is written. `^~` is written `~^`.
            #[inline]
            pub fn symbol(self) -> &'static str {
                match self {
                    $(Self::$variant => $symbol),*
                }
            }
        }
    };
}

operators! {
    Plus = "+", Minus = "-", Multiply = "*", Divide = "/", Modulo = "%", Power = "**",
    Not = "~", And = "&", Nand = "~&", Or = "|", Nor = "~|", Xor = "^", Xnor = "~^",
    LogicalNot = "!", LogicalAnd = "&&", LogicalOr = "||",
    ShiftLeft = "<<", ShiftRight = ">>", ArithmeticShiftLeft = "<<<", ArithmeticShiftRight = ">>>",
    Less = "<", LessOrEqual = "<=", Greater = ">", GreaterOrEqual = ">=",
    Equal = "==", NotEqual = "!=", CaseEqual = "===", CaseNotEqual = "!==",
}
