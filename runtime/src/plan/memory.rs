//! The limits on a kernel's memory and parameters. They are checked before it is built, which can crash a driver.

use crate::device::DeviceInfo;
use crate::error::{Result, unsupported};
use cl_kernels_description::{AddedParameter, Parameter, ParameterKind};

/// More than this is a mistake in a run-time constant.
const MOST_PRIVATE_BYTES: u64 = 256 << 10;

/// The kernel has `own` bytes of `__local` variables and these `arguments`, and its form has `added` more.
pub(crate) fn check_local_memory<'a>(
    device: &DeviceInfo,
    arguments: impl Iterator<Item = (&'a str, u64)> + Clone,
    own: u64,
    added: u64,
) -> Result<()> {
    let total = arguments.clone().fold(own, |total, (_, bytes)| total.saturating_add(bytes));
    let (name, limit) = (&device.name, device.local_memory);
    if total > limit {
        let parts: String = arguments.map(|(name, bytes)| format!("{bytes} for `{name}`, ")).collect();
        unsupported!(
            "it needs {total} bytes of local memory ({parts}{own} for its own variables), but {name} has {limit}"
        );
    }
    if added > limit - total {
        unsupported!(
            "its {total} bytes of local memory fit in the {limit} of {name}, but a safe launch adds {added} of its \
             own; leave that much free, or use `launch_unchecked`"
        );
    }
    Ok(())
}

pub(crate) fn check_parameters(device: &DeviceInfo, parameters: &[Parameter]) -> Result<()> {
    let empty = parameters.iter().find(|parameter| parameter.kind == ParameterKind::Value { bytes: 0 });
    if let Some(Parameter { name, .. }) = empty.filter(|_| device.quirks.mishandles_empty_values) {
        unsupported!("`{name}` has no bytes, which {} cannot take; remove it, or give it a member", device.name);
    }
    let is_constant =
        |parameter: &&Parameter| matches!(parameter.kind, ParameterKind::Buffer { is_constant: true, .. });
    let count = parameters.iter().filter(is_constant).count();
    if count > device.max_constant_arguments as usize && !device.quirks.understates_argument_limits {
        unsupported!(
            "it has {count} `__constant` parameters, but {} allows {}; make some `__global const`",
            device.name,
            device.max_constant_arguments
        );
    }
    Ok(())
}

/// What every safe form of a kernel needs.
pub(crate) fn check_safe_kernel(device: &DeviceInfo, private_bytes: u64) -> Result<()> {
    if !device.int64 {
        unsupported!("a safe launch needs 64-bit integers, which {} lacks; use `launch_unchecked`", device.name);
    }
    if private_bytes > MOST_PRIVATE_BYTES {
        unsupported!(
            "each work-item needs {private_bytes} bytes of private memory, but a safe launch allows \
             {MOST_PRIVATE_BYTES}; keep large arrays in a buffer"
        );
    }
    Ok(())
}

/// Checks that the `added` parameters of a safe form fit. If the user's own do not, the driver decides.
pub(crate) fn check_safe_form(device: &DeviceInfo, parameters: &[Parameter], added: &[AddedParameter]) -> Result<()> {
    let pointer = u64::from(device.address_bits / 8);
    // A struct's alignment is not known here, but it divides its size.
    let append = |end: u64, bytes: u64| end.next_multiple_of(1 << (bytes | 16).trailing_zeros()).saturating_add(bytes);
    let own = parameters.iter().map(|parameter| match parameter.kind {
        ParameterKind::Value { bytes } => bytes,
        _ => pointer,
    });
    let ours = added.iter().map(|added| match added {
        AddedParameter::Size(_) => 8,
        AddedParameter::Launch => 4,
        AddedParameter::Record | AddedParameter::Shadow => pointer,
    });
    let (own, limit) = (own.fold(0, append), device.max_parameter_bytes);
    let total = ours.fold(own, append);
    if own <= limit && total > limit && !device.quirks.understates_argument_limits {
        unsupported!(
            "its parameters take {own} bytes and a safe launch adds {}, but {} allows {limit}; pass some in a \
             buffer, or use `launch_unchecked`",
            total - own,
            device.name
        );
    }
    Ok(())
}
