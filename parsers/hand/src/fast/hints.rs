//! Hints to the compiler about which branches are hot.

/// Tells the compiler that a branch is the rarer one.
#[cold]
#[inline(always)]
pub(super) fn rarely() {}

/// Tells the compiler that `value` is seldom absent.
#[inline(always)]
pub(super) fn usually<T>(value: Option<T>) -> Option<T> {
    if value.is_none() {
        rarely();
    }
    value
}
