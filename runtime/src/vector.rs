//! OpenCL's vector types.

use bytemuck::{Pod, Zeroable};
use half::f16;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

// Every method is `#[inline]`, so that a build compiles only those of the types that it uses.
macro_rules! vector {
    ($name:ident, $lane:ty, $lanes:literal, $bytes:literal) => {
        #[doc = concat!("OpenCL's vector of ", $lanes, " `", stringify!($lane), "`, with a size and alignment of ", $bytes, " bytes.")]
        ///
        /// It converts to and from an array, and dereferences to one.
        #[derive(Clone, Copy, Default)]
        #[repr(C, align($bytes))]
        pub struct $name([$lane; $bytes / size_of::<$lane>()]);

        // SAFETY: the array of numbers fills the whole struct, even the spare lane of a 3-vector.
        unsafe impl Zeroable for $name {}
        // SAFETY: as for `Zeroable`.
        unsafe impl Pod for $name {}

        impl $name {
            /// A vector with these lanes.
            #[inline]
            pub const fn new(lanes: [$lane; $lanes]) -> Self {
                // SAFETY: zero is a value of every number type.
                let mut vector: Self = unsafe { std::mem::zeroed() };
                *vector.0.first_chunk_mut().unwrap() = lanes;
                vector
            }

            /// Its lanes.
            #[inline]
            pub const fn to_array(self) -> [$lane; $lanes] {
                *self.0.first_chunk().unwrap()
            }
        }

        impl From<[$lane; $lanes]> for $name {
            #[inline]
            fn from(lanes: [$lane; $lanes]) -> Self {
                Self::new(lanes)
            }
        }

        impl From<$name> for [$lane; $lanes] {
            #[inline]
            fn from(vector: $name) -> Self {
                vector.to_array()
            }
        }

        impl Deref for $name {
            type Target = [$lane; $lanes];

            #[inline]
            fn deref(&self) -> &Self::Target {
                self.0.first_chunk().unwrap()
            }
        }

        impl DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                self.0.first_chunk_mut().unwrap()
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                **self == **other
            }
        }

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&**self).finish()
            }
        }
    };
}

/// Methods that read lanes by name.
macro_rules! lanes {
    ($name:ident, $lane:ty: $($method:ident $index:literal),*) => {
        impl $name {$(
            #[doc = concat!("Lane ", $index, ".")]
            #[inline]
            pub const fn $method(self) -> $lane {
                self.0[$index]
            }
        )*}
    };
}

/// The vectors of 2, 3, 4, 8 and 16 lanes, each with its size in bytes.
macro_rules! family {
    ($lane:ty: $v2:ident $b2:tt, $v3:ident $b3:tt, $v4:ident $b4:tt, $v8:ident $b8:tt, $v16:ident $b16:tt) => {
        vector!($v2, $lane, 2, $b2);
        vector!($v3, $lane, 3, $b3);
        vector!($v4, $lane, 4, $b4);
        vector!($v8, $lane, 8, $b8);
        vector!($v16, $lane, 16, $b16);
        lanes!($v2, $lane: x 0, y 1);
        lanes!($v3, $lane: x 0, y 1, z 2);
        lanes!($v4, $lane: x 0, y 1, z 2, w 3);
    };
}

/// A family whose vectors can be keys.
macro_rules! integer_family {
    ($lane:ty: $($name:ident $bytes:tt),*) => {
        family!($lane: $($name $bytes),*);
        $(
            impl Eq for $name {}

            impl Hash for $name {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    (**self).hash(state);
                }
            }
        )*
    };
}

integer_family!(i8: Char2 2, Char3 4, Char4 4, Char8 8, Char16 16);
integer_family!(u8: Uchar2 2, Uchar3 4, Uchar4 4, Uchar8 8, Uchar16 16);
integer_family!(i16: Short2 4, Short3 8, Short4 8, Short8 16, Short16 32);
integer_family!(u16: Ushort2 4, Ushort3 8, Ushort4 8, Ushort8 16, Ushort16 32);
integer_family!(i32: Int2 8, Int3 16, Int4 16, Int8 32, Int16 64);
integer_family!(u32: Uint2 8, Uint3 16, Uint4 16, Uint8 32, Uint16 64);
integer_family!(i64: Long2 16, Long3 32, Long4 32, Long8 64, Long16 128);
integer_family!(u64: Ulong2 16, Ulong3 32, Ulong4 32, Ulong8 64, Ulong16 128);
family!(f16: Half2 4, Half3 8, Half4 8, Half8 16, Half16 32);
family!(f32: Float2 8, Float3 16, Float4 16, Float8 32, Float16 64);
family!(f64: Double2 16, Double3 32, Double4 32, Double8 64, Double16 128);
