//! The type names that OpenCL C adds to C.

use crate::model::{Access, ImageShape, Scalar};
use crate::typed::{Image, Kind, Type};

const IMAGES: [(&str, Option<ImageShape>); 12] = [
    ("image1d_t", Some(ImageShape::Image1d)),
    ("image1d_array_t", Some(ImageShape::Image1dArray)),
    ("image1d_buffer_t", Some(ImageShape::Image1dBuffer)),
    ("image2d_t", Some(ImageShape::Image2d)),
    ("image2d_array_t", Some(ImageShape::Image2dArray)),
    ("image3d_t", Some(ImageShape::Image3d)),
    ("image2d_depth_t", None),
    ("image2d_array_depth_t", None),
    ("image2d_msaa_t", None),
    ("image2d_array_msaa_t", None),
    ("image2d_msaa_depth_t", None),
    ("image2d_array_msaa_depth_t", None),
];

/// A scalar's or vector's name, such as `uint` or `float4`.
pub(super) fn numeric(name: &str) -> Option<(Scalar, u8)> {
    let element = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == element)?;
    let lanes = match &name[element.len()..] {
        "" => 1,
        lanes @ ("2" | "3" | "4" | "8" | "16") => lanes.parse().ok()?,
        _ => return None,
    };
    Some((scalar, lanes))
}

/// Every built-in type name that is no keyword of C, with the version that brought it.
pub(crate) fn type_names() -> Vec<(String, Type, u32)> {
    let mut names = Vec::new();
    let mut add = |name: &str, ty: Type, since| names.push((name.to_owned(), ty, since));
    for scalar in Scalar::ALL {
        if scalar.is_unsigned() || scalar == Scalar::Half {
            add(scalar.name(), scalar.into(), 100);
        }
        for lanes in [2, 3, 4, 8, 16] {
            add(&format!("{}{lanes}", scalar.name()), Type::with_lanes(scalar, lanes), 100);
        }
        if scalar >= Scalar::Int {
            add(&format!("atomic_{}", scalar.name()), Kind::Atomic(scalar).into(), 200);
        }
    }
    let device_sized = [
        ("size_t", Scalar::Ulong),
        ("uintptr_t", Scalar::Ulong),
        ("ptrdiff_t", Scalar::Long),
        ("intptr_t", Scalar::Long),
    ];
    for (name, scalar) in device_sized {
        add(name, Type::device_sized(name, scalar), 100);
        let name = format!("atomic_{name}");
        add(&name, Type { kind: Kind::Atomic(scalar), ..Type::device_sized(&name, scalar) }, 200);
    }
    for (name, shape) in IMAGES {
        add(name, Kind::Image(Image { name, shape, access: Access::ReadOnly }).into(), 100);
    }
    for name in ["queue_t", "clk_event_t", "reserve_id_t", "ndrange_t"] {
        add(name, Kind::Opaque(name).into(), 200);
    }
    for name in ["memory_order", "memory_scope"] {
        add(name, Scalar::Uint.into(), 200);
    }
    for name in ["kernel_enqueue_flags_t", "clk_profiling_info"] {
        add(name, Scalar::Int.into(), 200);
    }
    add("atomic_flag", Kind::Atomic(Scalar::Int).into(), 200);
    add("cl_mem_fence_flags", Scalar::Uint.into(), 100);
    add("bool", Kind::Bool.into(), 100);
    add("sampler_t", Kind::Sampler.into(), 100);
    add("event_t", Kind::Event.into(), 100);
    names
}

/// The version that brought the built-in type `name`.
pub(crate) fn type_named(name: &str) -> Option<u32> {
    type_names().into_iter().find_map(|(known, _, since)| (known == name).then_some(since))
}
