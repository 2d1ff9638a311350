//! The shapes of [`Image`](crate::Image). Most code uses the aliases, such as [`Image2d`](crate::Image2d).

use crate::device::DeviceInfo;
use cl3::memory::*;
use std::fmt::Debug;

/// One of OpenCL's image types.
pub trait Shape: sealed::Sealed + 'static {
    /// A size or a position, with an entry for each coordinate. An array's layer comes last.
    type Size: AsRef<[usize]> + Copy + Debug + PartialEq + Send + Sync;
}

pub(crate) mod sealed {
    pub trait Sealed {
        /// The `cl_mem_object_type`.
        const TYPE: u32;
        /// The name in OpenCL C.
        const NAME: &'static str;
    }
}

macro_rules! shapes {
    ($($(#[$doc:meta])* $name:ident: $coordinates:literal, $type:ident, $c_name:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}

        impl sealed::Sealed for $name {
            const TYPE: u32 = $type;
            const NAME: &'static str = $c_name;
        }

        impl Shape for $name {
            type Size = [usize; $coordinates];
        }
    )*};
}

shapes! {
    /// `[width]`.
    D1: 1, CL_MEM_OBJECT_IMAGE1D, "image1d_t";
    /// `[width, layers]`.
    D1Array: 2, CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t";
    /// `[width]`, which may be far larger than for [`D1`].
    D1Buffer: 1, CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t";
    /// `[width, height]`.
    D2: 2, CL_MEM_OBJECT_IMAGE2D, "image2d_t";
    /// `[width, height, layers]`.
    D2Array: 3, CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t";
    /// `[width, height, depth]`.
    D3: 3, CL_MEM_OBJECT_IMAGE3D, "image3d_t";
}

/// The largest size of an image of this type.
pub(super) fn limit(image_type: u32, info: &DeviceInfo) -> [usize; 3] {
    let [width, height] = info.max_image_2d;
    match image_type {
        CL_MEM_OBJECT_IMAGE1D => [width, 1, 1],
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, info.max_image_layers, 1],
        CL_MEM_OBJECT_IMAGE1D_BUFFER => [info.max_image_buffer, 1, 1],
        CL_MEM_OBJECT_IMAGE2D => [width, height, 1],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [width, height, info.max_image_layers],
        _ => info.max_image_3d,
    }
}

pub(super) fn descriptor(image_type: u32, [x, y, z]: [usize; 3]) -> cl3::types::cl_image_desc {
    let (image_height, image_depth, image_array_size) = match image_type {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => (0, 0, y),
        CL_MEM_OBJECT_IMAGE2D => (y, 0, 0),
        CL_MEM_OBJECT_IMAGE2D_ARRAY => (y, 0, z),
        CL_MEM_OBJECT_IMAGE3D => (y, z, 0),
        _ => (0, 0, 0),
    };
    cl3::types::cl_image_desc {
        image_type,
        image_width: x,
        image_height,
        image_depth,
        image_array_size,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: std::ptr::null_mut(),
    }
}
