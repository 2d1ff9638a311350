//! The traits that word rustc's messages about a launch.

use crate::Global;
use crate::range::Grid;

/// The state of an argument that has no value yet.
#[derive(Debug)]
pub enum Unset {}

/// The state of an argument that has its value.
#[derive(Debug)]
pub enum Set {}

/// Required of every argument by `launch`.
#[diagnostic::on_unimplemented(
    message = "argument `{Argument}` of kernel `{Kernel}` is not set",
    label = "set `{Argument}` before this call"
)]
pub trait IsSet<Argument, Kernel> {}

#[diagnostic::do_not_recommend]
impl<Argument, Kernel> IsSet<Argument, Kernel> for Set {}

/// Required of an argument by its setter.
#[diagnostic::on_unimplemented(
    message = "argument `{Argument}` of kernel `{Kernel}` is set twice",
    label = "`{Argument}` already has a value"
)]
pub trait IsUnset<Argument, Kernel> {}

#[diagnostic::do_not_recommend]
impl<Argument, Kernel> IsUnset<Argument, Kernel> for Unset {}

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
#[diagnostic::on_unimplemented(
    message = "kernel `{Kernel}` is {D}-dimensional, so it needs a `Global<{D}>`, not `{Self}`",
    label = "write `global![…]` or `Global::new([…])?`, with one size for each dimension"
)]
pub trait Dimensions<const D: usize, Kernel>: AnyDimensions {}

#[diagnostic::do_not_recommend]
impl<const D: usize, Kernel> Dimensions<D, Kernel> for Global<D> {}

#[diagnostic::do_not_recommend]
impl<const D: usize, Kernel> Dimensions<D, Kernel> for Option<Global<D>> {}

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
