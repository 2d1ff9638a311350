//! The sizes of a launch.

use crate::error::{Result, invalid};

/// How many work-items a launch has in each of `D` dimensions. No size is zero.
///
/// Make one from constants with [`global!`](crate::global), or from run-time values with
/// [`Global::new`]. It also carries the launch's [`Local`] size and [`Offset`], if it has them.
///
/// ```
/// use cl_kernels::{Global, Local, Offset, global, local};
///
/// let fixed = global![640, 480].local(local![16, 16]).offset(Offset::new([0, 32]));
/// let chosen = Global::new([1000])?.round_up(Local::new([64])?);
/// assert_eq!(chosen.size(), [1024]);
/// # Ok::<(), cl_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global<const D: usize> {
    size: [usize; D],
    local: Option<Local<D>>,
    offset: Offset<D>,
}

/// How many work-items a work-group has in each of `D` dimensions. No size is zero.
///
/// Make one from constants with [`local!`](crate::local), or from run-time values with [`Local::new`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local<const D: usize>([usize; D]);

/// The first global id in each of `D` dimensions. Without one, ids start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Offset<const D: usize>([usize; D]);

/// The size of a `__local` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalMem(pub(crate) usize);

impl<const D: usize> Global<D> {
    /// A global size from run-time values.
    ///
    /// # Errors
    ///
    /// If a size is zero, since the kernel would never run.
    pub fn new(size: [usize; D]) -> Result<Self> {
        match Self::unless_empty(size) {
            Some(global) => Ok(global),
            None => invalid!(
                "the global size {size:?} has a zero, so the kernel would never run; to skip the \
                 launch for an empty input, use `Global::unless_empty`"
            ),
        }
    }

    /// A global size, or `None` if a size is zero. A launch takes either, and skips on `None`:
    /// `.launch(Global::unless_empty([input.len()]))`.
    pub fn unless_empty(size: [usize; D]) -> Option<Self> {
        (!size.contains(&0)).then_some(Self::from_size(size))
    }

    /// Sets the local size, which must divide the global size.
    ///
    /// Without one, a kernel's `reqd_work_group_size` applies, or else a good one is chosen.
    #[must_use]
    pub const fn local(mut self, local: Local<D>) -> Self {
        self.local = Some(local);
        self
    }

    /// Sets the local size, and raises the global size to a multiple of it. The kernel must test
    /// its ids, as in `if (i < count)`.
    #[must_use]
    pub fn round_up(mut self, local: Local<D>) -> Self {
        for (size, local) in self.size.iter_mut().zip(local.0) {
            // A size too large to raise is left for the launch to refuse.
            *size = size.checked_next_multiple_of(local).unwrap_or(*size);
        }
        self.local(local)
    }

    /// Sets the first global id.
    #[must_use]
    pub const fn offset(mut self, offset: Offset<D>) -> Self {
        self.offset = offset;
        self
    }

    /// The number of work-items in each dimension.
    pub const fn size(&self) -> [usize; D] {
        self.size
    }

    /// The local size, if one was set.
    pub fn local_size(&self) -> Option<[usize; D]> {
        self.local.map(|local| local.0)
    }

    /// The first global id in each dimension.
    pub const fn first_id(&self) -> [usize; D] {
        self.offset.0
    }

    const fn from_size(size: [usize; D]) -> Self {
        const { assert!(D >= 1 && D <= 3, "a launch has 1, 2 or 3 dimensions") };
        Self { size, local: None, offset: Offset([0; D]) }
    }

    #[inline]
    pub(crate) fn into_grid(self) -> Grid {
        Grid {
            dimensions: D,
            global: pad(&self.size, 1),
            offset: pad(&self.offset.0, 0),
            local: self.local.map(|local| pad(&local.0, 1)),
        }
    }
}

impl<const D: usize> Local<D> {
    /// A local size from run-time values.
    ///
    /// # Errors
    ///
    /// If a size is zero.
    pub fn new(size: [usize; D]) -> Result<Self> {
        if size.contains(&0) {
            invalid!("the local size {size:?} has a zero; a work-group needs at least one work-item");
        }
        Ok(Self(size))
    }

    /// The number of work-items in each dimension.
    pub const fn size(&self) -> [usize; D] {
        self.0
    }
}

impl<const D: usize> Offset<D> {
    /// An offset at which global ids start.
    pub const fn new(first_id: [usize; D]) -> Self {
        Self(first_id)
    }

    /// The first global id in each dimension.
    pub const fn first_id(&self) -> [usize; D] {
        self.0
    }
}

impl LocalMem {
    /// Room for `count` elements in each work-group; for a `void *`, that many bytes.
    pub const fn elements(count: usize) -> Self {
        Self(count)
    }

    /// The number of elements.
    pub const fn count(&self) -> usize {
        self.0
    }
}

/// Widens a list of at most three values.
#[inline]
pub(crate) fn pad(values: &[usize], filler: usize) -> [usize; 3] {
    let at = |index| values.get(index).copied().unwrap_or(filler);
    [at(0), at(1), at(2)]
}

/// A launch's sizes in three dimensions, of which the unused have one work-item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) dimensions: usize,
    pub(crate) global: [usize; 3],
    pub(crate) offset: [usize; 3],
    pub(crate) local: Option<[usize; 3]>,
}

/// A [`Global`] size from one to three constants of any integer type.
///
/// A size that is zero or negative fails `cargo check`. For run-time values, use [`Global::new`].
///
/// ```compile_fail
/// let nothing = cl_kernels::global![0];
/// ```
#[macro_export]
macro_rules! global {
    ($($size:expr),+ $(,)?) => {{
        // An item, because `cargo check` does not evaluate an inline `const`. rustc quotes its
        // name when a size is not constant.
        #[allow(clippy::unnecessary_cast, clippy::cast_lossless, trivial_numeric_casts)]
        const __FOR_RUN_TIME_SIZES_USE_GLOBAL_NEW: $crate::Global<{ [$(stringify!($size)),+].len() }> =
            $crate::__private::constant_global([$($crate::__private::integer($size) as i128),+]);
        __FOR_RUN_TIME_SIZES_USE_GLOBAL_NEW
    }};
}

/// A [`Local`] size from one to three constants of any integer type.
///
/// A size that is zero or negative fails `cargo check`. For run-time values, use [`Local::new`].
///
/// ```compile_fail
/// let nothing = cl_kernels::local![16, -1];
/// ```
#[macro_export]
macro_rules! local {
    ($($size:expr),+ $(,)?) => {{
        #[allow(clippy::unnecessary_cast, clippy::cast_lossless, trivial_numeric_casts)]
        const __FOR_RUN_TIME_SIZES_USE_LOCAL_NEW: $crate::Local<{ [$(stringify!($size)),+].len() }> =
            $crate::__private::constant_local([$($crate::__private::integer($size) as i128),+]);
        __FOR_RUN_TIME_SIZES_USE_LOCAL_NEW
    }};
}

/// A type that a size can be written in.
#[diagnostic::on_unimplemented(message = "a size must be an integer, not `{Self}`")]
pub trait Integer {}

macro_rules! integers {
    ($($integer:ty)*) => { $(impl Integer for $integer {})* };
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// Keeps a cast from accepting a float or a `bool`.
pub const fn integer<T: Integer>(size: T) -> T {
    size
}

/// The value of [`global!`](crate::global). It panics on a bad size, which fails the build.
#[track_caller]
pub const fn constant_global<const D: usize>(size: [i128; D]) -> Global<D> {
    Global::from_size(positive(size, "a global size cannot be zero or negative: the kernel would never run"))
}

/// The value of [`local!`](crate::local). It panics on a bad size, which fails the build.
#[track_caller]
pub const fn constant_local<const D: usize>(size: [i128; D]) -> Local<D> {
    Local(positive(size, "a local size cannot be zero or negative"))
}

#[track_caller]
const fn positive<const D: usize>(size: [i128; D], complaint: &str) -> [usize; D] {
    assert!(D <= 3, "a launch has 1, 2 or 3 dimensions");
    let mut result = [0; D];
    let mut index = 0;
    while index < D {
        assert!(size[index] > 0, "{}", complaint);
        assert!(size[index] <= usize::MAX as i128, "a size must fit in a `usize`");
        result[index] = size[index] as usize;
        index += 1;
    }
    result
}
