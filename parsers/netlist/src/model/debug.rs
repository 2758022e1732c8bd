//! `Debug` for views.

/// Makes a view's `Debug` show what one of its methods gives, and not the whole netlist behind it.
macro_rules! debug_as {
    ($view:ident, $method:ident) => {
        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($view)).field(&self.$method()).finish()
            }
        }
    };
}
pub(crate) use debug_as;
