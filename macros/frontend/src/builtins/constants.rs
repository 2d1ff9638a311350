//! The built-in constants that stay names after preprocessing, as their spelling is the driver's.

use crate::model::Scalar;
use std::f64::consts;

const INTEGERS: &str = "CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE CLK_IMAGE_MEM_FENCE \
    CLK_NORMALIZED_COORDS_TRUE CLK_NORMALIZED_COORDS_FALSE CLK_ADDRESS_NONE CLK_ADDRESS_CLAMP \
    CLK_ADDRESS_CLAMP_TO_EDGE CLK_ADDRESS_REPEAT CLK_ADDRESS_MIRRORED_REPEAT CLK_FILTER_NEAREST \
    CLK_FILTER_LINEAR CLK_SNORM_INT8 CLK_SNORM_INT16 CLK_UNORM_INT8 CLK_UNORM_INT16 CLK_UNORM_INT24 \
    CLK_UNORM_SHORT_565 CLK_UNORM_SHORT_555 CLK_UNORM_INT_101010 CLK_UNORM_INT_101010_2 \
    CLK_SIGNED_INT8 CLK_SIGNED_INT16 CLK_SIGNED_INT32 CLK_UNSIGNED_INT8 CLK_UNSIGNED_INT16 \
    CLK_UNSIGNED_INT32 CLK_HALF_FLOAT CLK_FLOAT CLK_A CLK_R CLK_Rx CLK_RG CLK_RGx CLK_RA CLK_RGB \
    CLK_RGBx CLK_RGBA CLK_ARGB CLK_BGRA CLK_ABGR CLK_INTENSITY CLK_LUMINANCE CLK_DEPTH \
    CLK_DEPTH_STENCIL CLK_sRGB CLK_sRGBx CLK_sRGBA CLK_sBGRA FP_ILOGB0 FP_ILOGBNAN \
    HALF_DIG HALF_MANT_DIG HALF_MAX_10_EXP HALF_MAX_EXP HALF_MIN_10_EXP HALF_MIN_EXP HALF_RADIX \
    DBL_DIG DBL_MANT_DIG DBL_MAX_10_EXP DBL_MAX_EXP DBL_MIN_10_EXP DBL_MIN_EXP DBL_RADIX";

const INTEGERS_SINCE_2_0: &str = "memory_order_relaxed memory_order_acquire memory_order_release \
    memory_order_acq_rel memory_order_seq_cst memory_scope_work_item memory_scope_sub_group \
    memory_scope_work_group memory_scope_device memory_scope_all_svm_devices \
    memory_scope_all_devices ATOMIC_FLAG_INIT CLK_SUCCESS CLK_ENQUEUE_FAILURE CLK_INVALID_QUEUE \
    CLK_INVALID_NDRANGE CLK_INVALID_EVENT_WAIT_LIST CLK_DEVICE_QUEUE_FULL CLK_INVALID_ARG_SIZE \
    CLK_EVENT_ALLOCATION_FAILURE CLK_OUT_OF_RESOURCES CLK_ENQUEUE_FLAGS_NO_WAIT \
    CLK_ENQUEUE_FLAGS_WAIT_KERNEL CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP CLK_NULL_QUEUE CLK_NULL_EVENT \
    CLK_NULL_RESERVE_ID CLK_PROFILING_COMMAND_EXEC_TIME MAX_WORK_DIM";

/// Each also comes with `_F` for `float` and `_H` for `half`.
const MATH: [(&str, f64); 13] = [
    ("M_E", consts::E),
    ("M_LOG2E", consts::LOG2_E),
    ("M_LOG10E", consts::LOG10_E),
    ("M_LN2", consts::LN_2),
    ("M_LN10", consts::LN_10),
    ("M_PI", consts::PI),
    ("M_PI_2", consts::FRAC_PI_2),
    ("M_PI_4", consts::FRAC_PI_4),
    ("M_1_PI", consts::FRAC_1_PI),
    ("M_2_PI", consts::FRAC_2_PI),
    ("M_2_SQRTPI", consts::FRAC_2_SQRT_PI),
    ("M_SQRT2", consts::SQRT_2),
    ("M_SQRT1_2", consts::FRAC_1_SQRT_2),
];

const LIMITS: [(&str, Scalar, f64); 14] = [
    ("FLT_MAX", Scalar::Float, f32::MAX as f64),
    ("MAXFLOAT", Scalar::Float, f32::MAX as f64),
    ("FLT_MIN", Scalar::Float, f32::MIN_POSITIVE as f64),
    ("FLT_EPSILON", Scalar::Float, f32::EPSILON as f64),
    ("HUGE_VALF", Scalar::Float, f64::INFINITY),
    ("INFINITY", Scalar::Float, f64::INFINITY),
    ("NAN", Scalar::Float, f64::NAN),
    ("DBL_MAX", Scalar::Double, f64::MAX),
    ("DBL_MIN", Scalar::Double, f64::MIN_POSITIVE),
    ("DBL_EPSILON", Scalar::Double, f64::EPSILON),
    ("HUGE_VAL", Scalar::Double, f64::INFINITY),
    ("HALF_MAX", Scalar::Half, 65504.0),
    ("HALF_MIN", Scalar::Half, 1.0 / 16384.0),
    ("HALF_EPSILON", Scalar::Half, 1.0 / 1024.0),
];

fn float(name: &str) -> Option<(Scalar, f64)> {
    if let Some(&(_, scalar, value)) = LIMITS.iter().find(|limit| limit.0 == name) {
        return Some((scalar, value));
    }
    let (stem, scalar) = match (name.strip_suffix("_F"), name.strip_suffix("_H")) {
        (Some(stem), _) => (stem, Scalar::Float),
        (_, Some(stem)) => (stem, Scalar::Half),
        _ => (name, Scalar::Double),
    };
    MATH.iter().find(|constant| constant.0 == stem).map(|&(_, value)| (scalar, value))
}

pub(crate) fn float_constant(name: &str) -> Option<f64> {
    Some(float(name)?.1)
}

/// A built-in constant's type, and the version that brought it.
pub(crate) fn constant_type(name: &str) -> Option<(Scalar, u32)> {
    let listed = |names: &str| names.split(' ').any(|known| known == name);
    match float(name) {
        Some((scalar, _)) => Some((scalar, 100)),
        None if listed(INTEGERS) => Some((Scalar::Int, 100)),
        None => listed(INTEGERS_SINCE_2_0).then_some((Scalar::Int, 200)),
    }
}

pub(crate) fn constant_names() -> impl Iterator<Item = &'static str> {
    let floats = LIMITS.iter().map(|limit| limit.0).chain(MATH.iter().map(|constant| constant.0));
    INTEGERS.split(' ').chain(floats).chain(["M_PI_F", "NULL", "true", "false"])
}
