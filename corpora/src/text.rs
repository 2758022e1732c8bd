//! Text that is put together from pieces, without allocating.

/// A name, or the text of a connection.
pub(crate) trait Text {
    fn append_to(self, text: &mut Vec<u8>);
}

impl Text for &str {
    fn append_to(self, text: &mut Vec<u8>) {
        text.extend_from_slice(self.as_bytes());
    }
}

impl Text for u64 {
    fn append_to(self, text: &mut Vec<u8>) {
        itoa::Buffer::new().format(self).append_to(text);
    }
}

impl<F: FnOnce(&mut Vec<u8>)> Text for F {
    fn append_to(self, text: &mut Vec<u8>) {
        self(text);
    }
}

/// Appends pieces of [`Text`]. `write!` would take most of the generator's time.
macro_rules! append {
    ($text:expr, $($piece:expr),+) => {{ $($crate::text::Text::append_to($piece, $text);)+ }};
}
pub(crate) use append;

/// Joins pieces into one [`Text`].
macro_rules! join {
    ($($piece:expr),+) => { move |text: &mut Vec<u8>| $crate::text::append!(text, $($piece),+) };
}
pub(crate) use join;
