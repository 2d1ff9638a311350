//! What a device says about itself, asked once.

use super::DeviceKind;
use super::quirks::{Identity, Quirks};
use crate::driver::query;
use crate::error::Result;
use cl3::device::*;
use cl3::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use std::ffi::c_void;

pub(crate) struct DeviceInfo {
    pub name: String,
    pub platform: String,
    /// The versions of the platform, device and driver.
    pub versions: String,
    /// The major and minor version of OpenCL that it has.
    pub opencl_version: Option<[u32; 2]>,
    pub quirks: Quirks,
    pub kind: DeviceKind,
    pub extensions: String,
    pub available: bool,
    pub fp64: bool,
    pub int64: bool,
    pub images: bool,
    /// The device works in the host's memory.
    pub unified: bool,
    pub compute_units: u32,
    pub address_bits: u32,
    pub memory: u64,
    pub max_allocation: u64,
    pub local_memory: u64,
    pub constant_memory: u64,
    pub max_constant_arguments: u32,
    pub max_parameter_bytes: u64,
    /// The bytes of stack that a CPU driver's thread has.
    pub stack: u64,
    /// The alignment of every buffer's start, in bytes.
    pub base_alignment: usize,
    pub max_group: usize,
    pub max_local: [usize; 3],
    pub max_image_2d: [usize; 2],
    pub max_image_3d: [usize; 3],
    pub max_image_layers: usize,
    pub max_image_buffer: usize,
}

impl DeviceInfo {
    /// # Safety
    ///
    /// `id` must be a live device.
    pub unsafe fn read(id: *mut c_void) -> Result<Self> {
        // SAFETY: the device is live.
        let ask = |name| unsafe { query!(clGetDeviceInfo(id, name)) };
        let platform_id = ask(CL_DEVICE_PLATFORM)?.handle();
        // SAFETY: platforms are never released.
        let ask_platform = |name| unsafe { query!(clGetPlatformInfo(platform_id, name)) };
        let flag = |name| ask(name).is_ok_and(|info| info.value::<u32>() != 0);
        // Devices with no images or doubles may refuse the questions about them.
        let limit = |name| ask(name).map_or(0, |info| info.value::<usize>());
        let max_local = ask(CL_DEVICE_MAX_WORK_ITEM_SIZES)?.list::<usize>();
        let (platform, driver) = (ask_platform(CL_PLATFORM_NAME)?.text(), ask(CL_DRIVER_VERSION)?.text());
        let (name, extensions) = (ask(CL_DEVICE_NAME)?.text(), ask(CL_DEVICE_EXTENSIONS)?.text());
        let (kind, vendor_id) = (kind(ask(CL_DEVICE_TYPE)?.value()), ask(CL_DEVICE_VENDOR_ID)?.value());
        let version = ask(CL_DEVICE_VERSION)?.text();
        let quirks = Quirks::of(&Identity {
            platform: &platform,
            device_version: &version,
            driver_version: &driver,
            vendor_id,
            kind,
        });
        Ok(Self {
            quirks: quirks.force(&Quirks::forced())?,
            name,
            platform,
            opencl_version: version.split(' ').nth(1).and_then(parse_version),
            versions: [ask_platform(CL_PLATFORM_VERSION)?.text(), version, driver].join("\n"),
            kind,
            int64: ask(CL_DEVICE_PROFILE)?.text() != "EMBEDDED_PROFILE"
                || extensions.split_whitespace().any(|extension| extension == "cles_khr_int64"),
            extensions,
            max_parameter_bytes: ask(CL_DEVICE_MAX_PARAMETER_SIZE)?.value::<usize>() as u64,
            stack: default_stack(),
            available: flag(CL_DEVICE_AVAILABLE) && flag(CL_DEVICE_COMPILER_AVAILABLE),
            fp64: ask(CL_DEVICE_DOUBLE_FP_CONFIG).is_ok_and(|info| info.value::<u64>() != 0),
            images: flag(CL_DEVICE_IMAGE_SUPPORT),
            unified: flag(CL_DEVICE_HOST_UNIFIED_MEMORY),
            compute_units: ask(CL_DEVICE_MAX_COMPUTE_UNITS)?.value(),
            address_bits: ask(CL_DEVICE_ADDRESS_BITS)?.value(),
            memory: ask(CL_DEVICE_GLOBAL_MEM_SIZE)?.value(),
            max_allocation: ask(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?.value(),
            local_memory: ask(CL_DEVICE_LOCAL_MEM_SIZE)?.value(),
            constant_memory: ask(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?.value(),
            max_constant_arguments: ask(CL_DEVICE_MAX_CONSTANT_ARGS)?.value(),
            base_alignment: (ask(CL_DEVICE_MEM_BASE_ADDR_ALIGN)?.value::<u32>() as usize / 8).max(1),
            max_group: ask(CL_DEVICE_MAX_WORK_GROUP_SIZE)?.value(),
            max_local: [0, 1, 2].map(|dimension| max_local.get(dimension).copied().unwrap_or(1)),
            max_image_2d: [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT].map(limit),
            max_image_3d: [CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH]
                .map(limit),
            max_image_layers: limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
            max_image_buffer: limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE),
        })
    }

    /// The stack that the private memory of a whole work-group must fit in, if any.
    pub fn group_stack(&self) -> Option<u64> {
        self.quirks.keeps_groups_on_the_stack.then_some(self.stack)
    }

    /// Whether transfers cross a bus.
    pub fn is_discrete(&self) -> bool {
        self.kind == DeviceKind::Gpu && !self.unified
    }
}

/// Reads a version such as `3.0`.
pub(crate) fn parse_version(text: &str) -> Option<[u32; 2]> {
    let (major, minor) = text.split_once('.')?;
    Some([major.parse().ok()?, minor.parse().ok()?])
}

/// A simulator claims every type at once, and must not be preferred to a real GPU.
fn kind(bits: u64) -> DeviceKind {
    if bits & CL_DEVICE_TYPE_CPU != 0 {
        DeviceKind::Cpu
    } else if bits & CL_DEVICE_TYPE_GPU != 0 {
        DeviceKind::Gpu
    } else {
        DeviceKind::Other
    }
}

/// The stack of a thread that a driver starts.
#[cfg(unix)]
fn default_stack() -> u64 {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are used only between a successful initialisation and their destruction.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &raw mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    if bytes == 0 { 1 << 20 } else { bytes as u64 }
}

#[cfg(not(unix))]
fn default_stack() -> u64 {
    1 << 20
}
