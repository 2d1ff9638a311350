//! Vectors as `mint`'s, which `glam`, `nalgebra` and `cgmath` convert to and from.
//!
//! The lanes must agree in type and number:
//!
//! ```
//! let _ = cl_kernels::Float3::from(cl_kernels::mint::Vector3::from([1.0f32; 3]));
//! ```
//!
//! ```compile_fail,E0277
//! let _ = cl_kernels::Float4::from(cl_kernels::mint::Vector3::from([1.0f32; 3]));
//! ```

use crate::vector::*;
use half::f16;

macro_rules! convert {
    ($vector:ident, $lane:ty: $($theirs:ident),*) => {$(
        impl From<mint::$theirs<$lane>> for $vector {
            fn from(theirs: mint::$theirs<$lane>) -> Self {
                Self::new(theirs.into())
            }
        }

        impl From<$vector> for mint::$theirs<$lane> {
            fn from(vector: $vector) -> Self {
                vector.to_array().into()
            }
        }
    )*};
}

macro_rules! families {
    ($($lane:ty: $v2:ident $v3:ident $v4:ident;)*) => {$(
        convert!($v2, $lane: Vector2, Point2);
        convert!($v3, $lane: Vector3, Point3);
        convert!($v4, $lane: Vector4);

        impl mint::IntoMint for $v2 {
            type MintType = mint::Vector2<$lane>;
        }

        impl mint::IntoMint for $v3 {
            type MintType = mint::Vector3<$lane>;
        }

        impl mint::IntoMint for $v4 {
            type MintType = mint::Vector4<$lane>;
        }
    )*};
}

families! {
    i8: Char2 Char3 Char4;
    u8: Uchar2 Uchar3 Uchar4;
    i16: Short2 Short3 Short4;
    u16: Ushort2 Ushort3 Ushort4;
    i32: Int2 Int3 Int4;
    u32: Uint2 Uint3 Uint4;
    i64: Long2 Long3 Long4;
    u64: Ulong2 Ulong3 Ulong4;
    f16: Half2 Half3 Half4;
    f32: Float2 Float3 Float4;
    f64: Double2 Double3 Double4;
}
