//! The vector types.

use crate::implements;
use cl_kernels::bytemuck::{self, Pod};
use cl_kernels::half::f16;
use cl_kernels::*;
use std::fmt::Debug;

macro_rules! check {
    ($lane:ty: $($vector:ident $lanes:literal),*) => {$({
        implements!($vector => Copy + Debug + Default + PartialEq + Pod + Send + Sync);
        const ZERO: $lane = <$lane>::from_ne_bytes([0; size_of::<$lane>()]);
        const LANES: [$lane; $lanes] = $vector::new([ZERO; $lanes]).to_array();
        let other = <$lane>::from_ne_bytes([1; size_of::<$lane>()]);
        let mut vector = $vector::from(LANES);
        assert_eq!(vector, $vector::default());
        vector[1] = other;
        assert_eq!((vector[1], vector.len(), <[$lane; $lanes]>::from(vector)[1]), (other, $lanes, other));
        let bytes = size_of::<$lane>() * usize::next_power_of_two($lanes);
        assert_eq!((bytemuck::bytes_of(&vector).len(), align_of::<$vector>()), (bytes, bytes));
    })*};
}

#[test]
fn vectors_convert_index_and_have_the_devices_layout() {
    check!(i8: Char2 2, Char3 3, Char4 4, Char8 8, Char16 16);
    check!(u8: Uchar2 2, Uchar3 3, Uchar4 4, Uchar8 8, Uchar16 16);
    check!(i16: Short2 2, Short3 3, Short4 4, Short8 8, Short16 16);
    check!(u16: Ushort2 2, Ushort3 3, Ushort4 4, Ushort8 8, Ushort16 16);
    check!(i32: Int2 2, Int3 3, Int4 4, Int8 8, Int16 16);
    check!(u32: Uint2 2, Uint3 3, Uint4 4, Uint8 8, Uint16 16);
    check!(i64: Long2 2, Long3 3, Long4 4, Long8 8, Long16 16);
    check!(u64: Ulong2 2, Ulong3 3, Ulong4 4, Ulong8 8, Ulong16 16);
    check!(f16: Half2 2, Half3 3, Half4 4, Half8 8, Half16 16);
    check!(f32: Float2 2, Float3 3, Float4 4, Float8 8, Float16 16);
    check!(f64: Double2 2, Double3 3, Double4 4, Double8 8, Double16 16);
}
