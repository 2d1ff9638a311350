//! What a device says about itself, asked once.

use super::DeviceKind;
use crate::Result;
use crate::driver::query;
use cl3::device::*;
use cl3::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use std::ffi::c_void;

const POCL: &str = "Portable Computing Language";

pub(crate) struct DeviceInfo {
    pub name: String,
    pub platform: String,
    /// The versions of the platform, device and driver.
    pub versions: String,
    pub is_pocl_since_7: bool,
    pub kind: DeviceKind,
    pub extensions: String,
    pub available: bool,
    pub fp64: bool,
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
        let major = driver.split('.').next().and_then(|major| major.parse::<u32>().ok());
        Ok(Self {
            is_pocl_since_7: platform == POCL && major >= Some(7),
            name: ask(CL_DEVICE_NAME)?.text(),
            platform,
            versions: [ask_platform(CL_PLATFORM_VERSION)?.text(), ask(CL_DEVICE_VERSION)?.text(), driver].join("\n"),
            kind: kind(ask(CL_DEVICE_TYPE)?.value()),
            extensions: ask(CL_DEVICE_EXTENSIONS)?.text(),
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

    pub fn is_pocl(&self) -> bool {
        self.platform == POCL
    }

    pub fn is_nvidia(&self) -> bool {
        self.platform == "NVIDIA CUDA"
    }

    /// Whether transfers cross a bus.
    pub fn is_discrete(&self) -> bool {
        self.kind == DeviceKind::Gpu && !self.unified
    }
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
