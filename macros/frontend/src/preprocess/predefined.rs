//! The macros that exist before a file's first line: the standard's, and a driver's own.

use crate::builtins::is_function;
use crate::flags::Flags;

/// The macros whose value the specification fixes.
const FIXED: &str = "\
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define CL_VERSION_3_1 310
#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647-1)
#define UINT_MAX 0xffffffff
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-0x7fffffffffffffffL-1)
#define ULONG_MAX 0xffffffffffffffffUL
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP +38
#define FLT_MAX_EXP +128
#define FLT_MIN_10_EXP -37
#define FLT_MIN_EXP -125
#define FLT_RADIX 2
#define __kernel_exec(_X, _T) __kernel __attribute__((work_group_size_hint(_X, 1, 1))) \
__attribute__((vec_type_hint(_T)))
#define kernel_exec(_X, _T) __kernel_exec(_X, _T)
";

/// Clang's names for the integer types and their limits. The embedded text gives them to other compilers.
const CLANG: &str = "\
#define __SIZE_TYPE__ size_t
#define __PTRDIFF_TYPE__ ptrdiff_t
#define __INTPTR_TYPE__ intptr_t
#define __UINTPTR_TYPE__ uintptr_t
#define __INT8_TYPE__ signed char
#define __INT16_TYPE__ short
#define __INT32_TYPE__ int
#define __INT64_TYPE__ long int
#define __UINT8_TYPE__ unsigned char
#define __UINT16_TYPE__ unsigned short
#define __UINT32_TYPE__ unsigned int
#define __UINT64_TYPE__ long unsigned int
#define __CHAR_BIT__ 8
#define __SCHAR_MAX__ 127
#define __SHRT_MAX__ 32767
#define __INT_MAX__ 2147483647
#define __LONG_MAX__ 9223372036854775807L
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_FLOAT__ 4
";

/// `__DATE__` and `__TIME__` are constant, so that builds are reproducible.
pub(super) const DATE: &str = "\"Jan  1 1970\"";
pub(super) const TIME: &str = "\"00:00:00\"";

pub(super) const DEVICE_VERSION: &str = "__OPENCL_VERSION__";

pub(super) fn standard_definitions(version: u32) -> String {
    format!("{FIXED}{CLANG}#define __OPENCL_C_VERSION__ {version}\n#define __DATE__ {DATE}\n#define __TIME__ {TIME}\n")
}

/// The line that defines `name`, if it is one of clang's macros.
pub(super) fn clang_definition(name: &str) -> Option<&'static str> {
    CLANG.lines().find(|line| line.split(' ').nth(1) == Some(name))
}

/// The least `__OPENCL_VERSION__` of a device that accepts the flags. Some report 1.2 and yet
/// compile later versions of the language.
pub(super) fn least_device_version(flags: &Flags) -> u32 {
    flags.version.min(120)
}

/// What a name that the user has neither defined nor undefined means to a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// No driver is expected to define it.
    Nothing,
    /// Every driver defines it. Bindings assume the value given.
    Always(i128),
    /// Some drivers do. Bindings assume the value given, or that it is undefined.
    Sometimes(Option<i128>),
    /// A driver may define it, but it is as likely to be a user's include guard.
    Reserved,
    /// A keyword or built-in function, which a driver may define as its own name for the same thing.
    Alias,
    /// The run-time constant with this index.
    Constant(usize),
}

/// Reserved names that announce a language other than OpenCL C.
const NEVER: &str = "__cplusplus __OPENCL_CPP_VERSION__ __OBJC__ __ASSEMBLER__ __CUDACC__ \
    __CUDACC_RTC__ __HIPCC__ __HIP_DEVICE_COMPILE__ __METAL_VERSION__ __METAL_MACOS__ __METAL_IOS__ \
    __SYCL_DEVICE_ONLY__ __NVCC__";

/// Keywords that a driver may supply as macros, as PoCL does `inline`.
const KEYWORDS: &str = "__global __local __constant __private __generic __kernel __read_only \
    __write_only __read_write global local constant private kernel read_only write_only \
    __attribute__ inline __inline __inline__ restrict __restrict __restrict__ bool true false";

const ALWAYS: &str = "FLT_MAX FLT_MIN FLT_EPSILON MAXFLOAT HUGE_VALF INFINITY NAN FP_ILOGB0 FP_ILOGBNAN";

/// The `CLK_` names of OpenCL C 1.2, without that prefix.
const CLK: &str = "LOCAL_MEM_FENCE GLOBAL_MEM_FENCE ADDRESS_NONE ADDRESS_CLAMP ADDRESS_CLAMP_TO_EDGE \
    ADDRESS_REPEAT ADDRESS_MIRRORED_REPEAT NORMALIZED_COORDS_TRUE NORMALIZED_COORDS_FALSE \
    FILTER_NEAREST FILTER_LINEAR R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx \
    SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 \
    SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT";

/// The names that OpenCL C 2.0 adds.
const SINCE_2_0: &str = "CLK_IMAGE_MEM_FENCE CLK_sRGB CLK_sRGBA CLK_sRGBx CLK_sBGRA CLK_ABGR CLK_SUCCESS \
    CLK_NULL_EVENT CLK_NULL_QUEUE CLK_NULL_RESERVE_ID CLK_ENQUEUE_FLAGS_NO_WAIT \
    CLK_ENQUEUE_FLAGS_WAIT_KERNEL CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP ATOMIC_VAR_INIT ATOMIC_FLAG_INIT";

/// Defined by a device with the Khronos extensions and a compiler of today.
const USUAL: &str = "__ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __STDC__ __opencl_c_int64 NULL HUGE_VAL CLK_DEPTH \
    __has_attribute __has_builtin __has_extension __has_feature __has_warning";

/// The mathematical constants, after `M_` and before `_F` or `_H`.
const MATH: &str = "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2";

fn listed(list: &str, name: &str) -> bool {
    list.contains(name) && list.split(' ').any(|entry| entry == name)
}

/// A name such as `_COMMON_H_`, other than those of a compiler's own headers.
fn is_header_guard(name: &str) -> bool {
    let stem = name.trim_matches('_');
    name.starts_with('_') && stem.ends_with("_H") && !stem.starts_with("OPENCL_")
}

pub(super) fn meaning(name: &str, flags: &Flags) -> Meaning {
    let assumed = |defined: bool| Meaning::Sometimes(defined.then_some(1));
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_math = |suffix| {
        let middle = name.strip_prefix("M_").and_then(|rest| rest.strip_suffix(suffix));
        middle.is_some_and(|middle| listed(MATH, middle))
    };
    if name == DEVICE_VERSION {
        Meaning::Always(flags.version.max(120).into())
    } else if name == "__STDC_VERSION__" {
        Meaning::Sometimes(Some(199_901))
    } else if name == "__FAST_RELAXED_MATH__" {
        assumed(flags.has("-cl-fast-relaxed-math"))
    } else if listed(NEVER, name) || is_header_guard(name) {
        Meaning::Nothing
    } else if listed(KEYWORDS, name) || is_function(name) {
        Meaning::Alias
    } else if listed(ALWAYS, name) || is_math("_F") || name.strip_prefix("CLK_").is_some_and(|rest| listed(CLK, rest)) {
        Meaning::Always(1)
    } else if let Some(value) = float_limit(name) {
        Meaning::Sometimes(Some(value))
    } else if listed(USUAL, name) || is_math("") || is_math("_H") || starts(&["cl_khr_"]) {
        assumed(true)
    } else if listed(SINCE_2_0, name) || starts(&["__opencl_c_"]) {
        assumed(flags.version >= 200)
    } else if starts(&["cl_", "cles_", "FP_FAST_"]) {
        assumed(false)
    } else if starts(&["__", "CL_", "CLK_", "POCL_", "LLVM_", "CLANG_"])
        || matches!(name.as_bytes(), [b'_', b'A'..=b'Z', ..])
    {
        Meaning::Reserved
    } else {
        Meaning::Nothing
    }
}

/// Whether only some drivers define `name`, and bindings assume one that does not.
pub(super) fn is_vendors(name: &str, flags: &Flags) -> bool {
    matches!(meaning(name, flags), Meaning::Reserved | Meaning::Sometimes(None))
}

/// The limits of `double` and `half`. Those that are not integers are given as 1.
fn float_limit(name: &str) -> Option<i128> {
    let (ty, limit) = name.split_once('_')?;
    let (double, half) = match limit {
        "DIG" => (15, 3),
        "MANT_DIG" => (53, 11),
        "MAX_10_EXP" => (308, 4),
        "MAX_EXP" => (1024, 16),
        "MIN_10_EXP" => (-307, -4),
        "MIN_EXP" => (-1021, -13),
        "RADIX" => (2, 2),
        "MAX" | "MIN" | "EPSILON" => (1, 1),
        _ => return None,
    };
    match ty {
        "DBL" => Some(double),
        "HALF" => Some(half),
        _ => None,
    }
}
