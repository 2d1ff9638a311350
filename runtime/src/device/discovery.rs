//! Finding devices, and choosing one.

use super::{Device, DeviceKind, Quirks, Shared};
use crate::driver::RawContext;
use crate::error::{Error, Result};
use crate::sync::lock;
use cl3::device::CL_DEVICE_TYPE_ALL;
use std::cmp::Reverse;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, Weak};

/// Its lock also keeps drivers' first steps apart: PoCL gives racing threads no devices.
static KNOWN: Mutex<Known> = Mutex::new(Known { found: Vec::new(), wrapped: Vec::new() });

struct Known {
    found: Vec<Device>,
    /// Devices in contexts that the user made.
    wrapped: Vec<Weak<Shared>>,
}

const INSTALL: &str = if cfg!(target_os = "linux") {
    "install your GPU's driver, or PoCL to run on the CPU (on Debian or Ubuntu: \
     `sudo apt install ocl-icd-libopencl1 pocl-opencl-icd`)"
} else {
    "install your GPU's driver, or an OpenCL runtime for the CPU such as PoCL"
};

pub(super) fn all() -> Result<Vec<Device>> {
    let mut known = lock(&KNOWN);
    if known.found.is_empty() {
        known.found = discover()?;
    }
    Ok(known.found.clone())
}

fn discover() -> Result<Vec<Device>> {
    let missing = |what: &str| Error::NoDevice { message: format!("{what}; {INSTALL}") };
    check_library_path()?;
    // A device that cannot be read is only skipped, so a bad name must be refused here.
    Quirks::default().force(&Quirks::forced())?;
    if let Err(why) = cl3::load_library() {
        return Err(missing(&format!("the OpenCL library could not be loaded ({why})")));
    }
    let platforms = match cl3::platform::get_platform_ids() {
        Ok(platforms) if !platforms.is_empty() => platforms,
        Err(cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE) => {
            return Err(missing("the library that was loaded is not OpenCL (check OPENCL_DYLIB_PATH)"));
        }
        _ => return Err(missing("no OpenCL driver is installed")),
    };
    // One broken driver must not hide the others.
    let devices: Vec<_> = platforms
        .into_iter()
        .flat_map(|platform| cl3::device::get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap_or_default())
        // SAFETY: a platform's own devices are never released.
        .filter_map(|id| unsafe { Device::new(id, None) }.ok())
        .filter(|device| device.info().available)
        .collect();
    if devices.is_empty() {
        return Err(missing("the installed OpenCL drivers found no usable device"));
    }
    Ok(devices)
}

/// `cl3` falls back on the system's library in silence if it cannot load any of those named.
fn check_library_path() -> Result<()> {
    let Some(paths) = std::env::var_os("OPENCL_DYLIB_PATH").filter(|paths| !paths.is_empty()) else { return Ok(()) };
    let mut why = "it is not UTF-8".to_owned();
    for path in paths.to_str().into_iter().flat_map(|paths| paths.split(';')) {
        match dlopen2::raw::Library::open(path) {
            Ok(library) => {
                // It is about to be loaded for good, and drivers do not survive being unloaded.
                std::mem::forget(library);
                return Ok(());
            }
            Err(error) => why = error.to_string(),
        }
    }
    Err(Error::NoDevice {
        message: format!("OPENCL_DYLIB_PATH={} could not be loaded ({why}); correct it or unset it", paths.display()),
    })
}

/// The one `Device` for this pair, so that everything in a context shares its programs.
///
/// # Safety
///
/// `id` must be a device of `context`.
pub(crate) unsafe fn wrap(context: RawContext, id: *mut c_void) -> Result<Device> {
    let mut known = lock(&KNOWN);
    known.wrapped.retain(|device| device.strong_count() > 0);
    let wrapped = known.wrapped.iter().filter_map(Weak::upgrade).map(Device);
    let existing = known
        .found
        .iter()
        .cloned()
        .chain(wrapped)
        .find(|device| device.id() == id && device.0.context.get().is_some_and(|own| own.get() == context.get()));
    if let Some(device) = existing {
        return Ok(device);
    }
    // SAFETY: the context keeps its devices alive.
    let device = unsafe { Device::new(id, Some(context)) }?;
    known.wrapped.push(Arc::downgrade(&device.0));
    Ok(device)
}

/// Runs `step` while no other thread is discovering devices or making a context.
pub(super) fn alone<T>(step: impl FnOnce() -> T) -> T {
    let _known = lock(&KNOWN);
    step()
}

pub(super) fn choose(devices: &[Device], wanted: &str) -> Result<Device> {
    let word = wanted.trim().to_lowercase();
    let index = word.parse::<usize>().ok();
    let named = |name: &str| name.to_lowercase().contains(&word);
    let fits = |&(position, device): &(usize, &Device)| match (word.as_str(), index) {
        ("gpu", _) => device.kind() == DeviceKind::Gpu,
        ("cpu", _) => device.kind() == DeviceKind::Cpu,
        // A number as large as 4090 is part of a name.
        (_, Some(index)) if index < devices.len().max(100) => position == index,
        _ => named(device.name()) || named(device.platform()),
    };
    let rank = |(_, device): &(usize, &Device)| {
        let info = device.info();
        let (gpu, cpu) = (info.kind == DeviceKind::Gpu, info.kind == DeviceKind::Cpu);
        Reverse((gpu, info.is_discrete(), !cpu, info.compute_units))
    };
    let best = devices.iter().enumerate().filter(fits).min_by_key(rank);
    best.map(|(_, device)| device.clone()).ok_or_else(|| {
        let list = devices.iter().enumerate().map(|(index, device)| format!("\n  {index}: {device}"));
        Error::NoDevice {
            message: format!(
                "CL_KERNELS_DEVICE={wanted} matches no device; set it to `gpu`, `cpu`, or an index or \
             part of a name from this list:{}",
                list.collect::<String>()
            ),
        }
    })
}
