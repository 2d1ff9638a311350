//! The built-in types, constants and functions of OpenCL C.

mod collectives;
mod constants;
mod overload;
mod table;
mod type_names;

pub(crate) use collectives::{Collective, CollectiveKind, Identity};
pub(crate) use constants::{constant_names, constant_type, float_constant};
pub(crate) use overload::{Mismatch, resolve};
pub(crate) use type_names::{type_named, type_names};

use crate::model::Scalar;
use cl_kernels_description::proof::Query;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// What a built-in function does beyond computing its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Pure,
    /// An id or a size along one axis.
    WorkItem(Query),
    /// `get_work_dim`.
    Dimensions,
    /// An id that mixes all axes, or a sub-group's id or size.
    LinearId,
    /// How many sub-groups a group has, or how large they can be.
    SubGroupShape,
    /// A fence, or a result that can differ between work-items whatever the arguments.
    Ordering,
    /// Every work-item of the group must reach it.
    Barrier,
    /// The same, and all of them get the same result.
    GroupValue,
    /// Writes one element through its last argument.
    OutPointer,
    /// `vloadn`: its last two arguments are an offset and a pointer.
    Load(Transfer),
    /// `vstoren`: its last two arguments are an offset and a pointer.
    Store(Transfer),
    /// Reads, and may write, one element through each pointer argument.
    Atomic {
        writes: bool,
    },
    AsyncCopy,
    WaitEvents,
    Prefetch,
    ReadImage,
    WriteImage,
    Printf,
    /// A vendor's, or one that is not modelled.
    Unknown,
    /// No function of the source: a test that only the sanitizer's form makes.
    #[cfg(feature = "sanitize")]
    Assertion(crate::sanitize::Assertion),
}

/// How a vector load or store walks memory, in elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Transfer {
    pub count: u8,
    pub stride: u8,
    pub align: u8,
}

/// Overloads of a function, one for each element type and width.
pub(crate) struct Family {
    /// In the notation of [`table`].
    signature: &'static str,
    elements: &'static [Scalar],
    widths: &'static [u8],
    pub effect: Effect,
    /// The first version of OpenCL C that has it.
    pub since: u32,
}

fn functions() -> &'static FxHashMap<String, Vec<Family>> {
    static FUNCTIONS: OnceLock<FxHashMap<String, Vec<Family>>> = OnceLock::new();
    FUNCTIONS.get_or_init(table::build)
}

pub(crate) fn families(name: &str) -> Option<&'static [Family]> {
    functions().get(name).map(Vec::as_slice)
}

pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    functions().keys().map(String::as_str)
}

pub(crate) fn is_function(name: &str) -> bool {
    families(name).is_some() || conversion(name).is_some()
}

pub(crate) fn is_numeric_type(name: &str) -> bool {
    type_names::numeric(name).is_some()
}

/// A `convert_` or `as_` function.
pub(crate) struct Conversion {
    pub scalar: Scalar,
    pub lanes: u8,
    /// `as_`, which keeps the bits and needs equal sizes rather than equal lane counts.
    pub reinterprets: bool,
    pub saturates: bool,
    /// A suffix such as `_rte`, or nothing.
    pub rounding: &'static str,
}

pub(crate) fn conversion(name: &str) -> Option<Conversion> {
    let reinterprets = name.starts_with("as_");
    let mut target = name.strip_prefix(if reinterprets { "as_" } else { "convert_" })?;
    let (mut saturates, mut rounding) = (false, "");
    if !reinterprets {
        rounding = table::ROUNDINGS.into_iter().find(|mode| target.ends_with(mode)).unwrap_or("");
        target = &target[..target.len() - rounding.len()];
        saturates = target.ends_with("_sat");
        target = target.strip_suffix("_sat").unwrap_or(target);
    }
    let (scalar, lanes) = match target {
        "size_t" | "uintptr_t" if reinterprets => (Scalar::Ulong, 1),
        "ptrdiff_t" | "intptr_t" if reinterprets => (Scalar::Long, 1),
        _ => type_names::numeric(target)?,
    };
    (!(saturates && scalar.is_float())).then_some(Conversion { scalar, lanes, reinterprets, saturates, rounding })
}

fn starts_with_any(name: &str, prefixes: &str) -> bool {
    prefixes.split(' ').any(|prefix| name.starts_with(prefix))
}

/// Whether a function that we do not know may still be a driver's.
pub(crate) fn may_be_vendors(name: &str) -> bool {
    const PREFIXES: &str = "__ _cl_ amd_ intel_ arm_ img_ qcom_ nv_ sub_group_ get_sub_group_ work_group_ \
        get_kernel_ dot_acc_sat dot_4x8packed_ clock_read_ bitfield_ async_work_group_copy_ named_barrier_";
    starts_with_any(name, PREFIXES)
}

/// The same for a type.
pub(crate) fn may_be_vendors_type(name: &str) -> bool {
    starts_with_any(name, "__ _Float _BitInt intel_ qcom_ counter32_t counter64_t")
}

/// The same for a constant.
pub(crate) fn may_be_vendors_constant(name: &str) -> bool {
    const PREFIXES: &str = "__ CL_ POCL_ FP_FAST_ CLK_AVC_ cles_ cl_khr_ cl_ext_ cl_amd_ cl_arm_ cl_img_ cl_intel_ \
        cl_nv_ cl_qcom_ cl_clang_ cl_APPLE_ QCOM_CLK_";
    const VENDORS: [&str; 8] = ["INTEL", "AMD", "ARM", "IMG", "QCOM", "KHR", "EXT", "APPLE"];
    // A lost letter in a standard `CLK_` name should still be caught.
    starts_with_any(name, PREFIXES) || (name.starts_with("CLK_") && name.split('_').any(|part| VENDORS.contains(&part)))
}
