//! The kinds of declaration, direction, type and kept text.

/// What a declaration declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeclarationKind {
    /// A net or a `reg`.
    #[default]
    Net,
    /// A port.
    Port(Direction),
    /// A `parameter`.
    Parameter,
    /// A `localparam`.
    LocalParameter,
}

impl DeclarationKind {
    pub(crate) fn is_port(self) -> bool {
        matches!(self, Self::Port(_))
    }

    pub(crate) fn is_parameter(self) -> bool {
        matches!(self, Self::Parameter | Self::LocalParameter)
    }

    /// The keyword that starts such a declaration. That of a net starts with its type.
    pub(crate) fn keyword(self) -> Option<&'static str> {
        match self {
            Self::Net => None,
            Self::Port(direction) => Some(direction.keyword()),
            Self::Parameter => Some("parameter"),
            Self::LocalParameter => Some("localparam"),
        }
    }
}

macro_rules! keyword_enum {
    ($(#[$attribute:meta])* $name:ident { $($variant:ident = $keyword:literal),* $(,)? }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $variant),*
        }

        impl $name {
            /// The keyword that stands for it.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword),*
                }
            }

            /// What `keyword` stands for.
            pub fn from_keyword(keyword: &[u8]) -> Option<Self> {
                $(if keyword == $keyword.as_bytes() { return Some(Self::$variant); })*
                None
            }
        }
    };
}

keyword_enum! {
    /// The direction of a port.
    Direction { Input = "input", Output = "output", Inout = "inout" }
}

keyword_enum! {
    /// The type of a net, a port or a parameter.
    DataType {
        Wire = "wire", Reg = "reg", Supply0 = "supply0", Supply1 = "supply1", Tri = "tri",
        Tri0 = "tri0", Tri1 = "tri1", Triand = "triand", Trior = "trior", Trireg = "trireg",
        Uwire = "uwire", Wand = "wand", Wor = "wor", Integer = "integer", Real = "real",
        Realtime = "realtime", Time = "time", Logic = "logic", Var = "var",
    }
}

/// The kinds of item that are kept as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextKind {
    /// A compiler directive such as `timescale`.
    Directive,
    /// An `initial` block.
    Initial,
    /// An `always` block.
    Always,
    /// A function.
    Function,
    /// A task.
    Task,
    /// A `generate` region, or a `for`, `if` or `case` that stands for one.
    Generate,
    /// A `specify` block or a `specparam`.
    Specify,
    /// A user-defined primitive.
    Primitive,
    /// A declaration of variables, such as `integer` or `genvar`.
    Variable,
    /// An encrypted region.
    Protected,
}
