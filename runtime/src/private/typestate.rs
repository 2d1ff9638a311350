//! The traits that word rustc's messages about a launch.

use crate::range::{Global, Grid};

/// The state of an argument that has no value yet.
#[derive(Debug)]
pub enum Unset {}

/// The state of an argument that has its value.
#[derive(Debug)]
pub enum Set {}

/// The state of an argument that has its value from an earlier launch, and may be given another.
#[derive(Debug)]
pub enum Kept {}

/// A state in which a kernel can be launched.
pub trait HasValue {}

impl HasValue for Set {}
impl HasValue for Kept {}

/// A state in which a setter can be called.
pub trait TakesValue {}

impl TakesValue for Unset {}
impl TakesValue for Kept {}

/// The size of a launch, or `None` to skip it.
#[diagnostic::on_unimplemented(
    message = "a launch needs a global size, not `{Self}`",
    label = "write `global![…]` for constants, or `Global::new([…])?`"
)]
pub trait AnyDimensions {
    /// Forgets the number of dimensions.
    fn grid(self) -> Option<Grid>;
}

impl<const D: usize> AnyDimensions for Global<D> {
    #[inline]
    fn grid(self) -> Option<Grid> {
        Some(self.into_grid())
    }
}

impl<const D: usize> AnyDimensions for Option<Global<D>> {
    #[inline]
    fn grid(self) -> Option<Grid> {
        self.map(Global::into_grid)
    }
}

/// The size of a launch of a kernel that reads `D` dimensions.
pub trait Dimensions<const D: usize>: AnyDimensions {}

#[diagnostic::do_not_recommend]
impl<const D: usize> Dimensions<D> for Global<D> {}

#[diagnostic::do_not_recommend]
impl<const D: usize> Dimensions<D> for Option<Global<D>> {}

/// An element of a buffer that is passed to a `char *`.
#[diagnostic::on_unimplemented(
    message = "a `char *` argument takes a `Buffer<u8>` or a `Buffer<i8>`, not a `Buffer<{Self}>`",
    label = "wrong element type"
)]
pub trait Char: bytemuck::Pod {}

impl Char for i8 {}
impl Char for u8 {}

/// Names a type indirectly, which lets a `repr(packed)` struct hold an aligned one.
pub trait Same {
    /// The type itself.
    type Type;
}

impl<T> Same for T {
    type Type = T;
}
