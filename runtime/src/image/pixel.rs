//! Pixel formats.

use crate::vector::*;
use bytemuck::Pod;
use cl3::memory::*;
use half::f16;
use std::marker::PhantomData;

/// The format of an [`Image`](crate::Image)'s pixels.
///
/// A pixel is one channel (`CL_R`), or an array or vector of two (`CL_RG`) or four (`CL_RGBA`).
///
/// | Channel | Kernels use |
/// |---|---|
/// | `f32`, `f16` | `read_imagef`, `write_imagef` |
/// | `i8`, `i16`, `i32` | `read_imagei`, `write_imagei` |
/// | `u8`, `u16`, `u32` | `read_imageui`, `write_imageui` |
/// | 8 or 16 bits in [`Normalized`] | `read_imagef`, `write_imagef` |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pixel format",
    note = "a pixel has 1, 2 or 4 channels, such as `f32`, `[u32; 2]` or `Normalized<[u8; 4]>`"
)]
pub trait Pixel: sealed::Sealed + 'static {
    /// A pixel as the host holds it.
    type Data: Pod;
}

/// Integer pixels that kernels see as floats: from 0 to 1 if unsigned, and from -1 to 1 if signed.
///
/// An ordinary photo is an `Image2d<Normalized<[u8; 4]>>`, and its data is `[u8; 4]`.
#[derive(Debug)]
pub struct Normalized<P>(PhantomData<P>);

pub(crate) mod sealed {
    pub trait Sealed {
        const FORMAT: Format;
    }

    #[derive(Clone, Copy)]
    pub struct Format {
        pub order: u32,
        pub channel_type: u32,
        /// The suffix of the `read_image` functions that suit it.
        pub suffix: &'static str,
        pub name: &'static str,
    }
}

macro_rules! pixels {
    ($type:ident, $suffix:literal: $($order:ident $pixel:ty => $data:ty, $name:expr);*) => {$(
        impl Pixel for $pixel {
            type Data = $data;
        }

        impl sealed::Sealed for $pixel {
            const FORMAT: sealed::Format =
                sealed::Format { order: $order, channel_type: $type, suffix: $suffix, name: $name };
        }
    )*};
}

macro_rules! channel {
    ($c:ty, $two:ty, $four:ty, $type:ident, $suffix:literal $(, $normalized:ident)?) => {
        pixels!($type, $suffix:
            CL_R $c => $c, stringify!($c);
            CL_RG [$c; 2] => [$c; 2], concat!("[", stringify!($c), "; 2]");
            CL_RGBA [$c; 4] => [$c; 4], concat!("[", stringify!($c), "; 4]");
            CL_RG $two => $two, stringify!($two);
            CL_RGBA $four => $four, stringify!($four)
        );
        $(pixels!($normalized, "f":
            CL_R Normalized<$c> => $c, concat!("Normalized<", stringify!($c), ">");
            CL_RG Normalized<[$c; 2]> => [$c; 2], concat!("Normalized<[", stringify!($c), "; 2]>");
            CL_RGBA Normalized<[$c; 4]> => [$c; 4], concat!("Normalized<[", stringify!($c), "; 4]>")
        );)?
    };
}

channel!(f32, Float2, Float4, CL_FLOAT, "f");
channel!(f16, Half2, Half4, CL_HALF_FLOAT, "f");
channel!(i8, Char2, Char4, CL_SIGNED_INT8, "i", CL_SNORM_INT8);
channel!(i16, Short2, Short4, CL_SIGNED_INT16, "i", CL_SNORM_INT16);
channel!(i32, Int2, Int4, CL_SIGNED_INT32, "i");
channel!(u8, Uchar2, Uchar4, CL_UNSIGNED_INT8, "ui", CL_UNORM_INT8);
channel!(u16, Ushort2, Ushort4, CL_UNSIGNED_INT16, "ui", CL_UNORM_INT16);
channel!(u32, Uint2, Uint4, CL_UNSIGNED_INT32, "ui");
