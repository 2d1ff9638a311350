//! The drivers' bugs that the runtime works around. No other file asks which driver it has.

use super::DeviceKind;
use crate::error::{Result, invalid};
use cl_kernels_description::Dialect;

/// Who a device says that it is.
pub(super) struct Identity<'a> {
    pub platform: &'a str,
    pub device_version: &'a str,
    pub driver_version: &'a str,
    pub vendor_id: u32,
    pub kind: DeviceKind,
}

macro_rules! quirks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A field for each bug, set once for a device.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub(crate) struct Quirks {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Quirks {
            const NAMES: &[&str] = &[$(stringify!($name)),*];

            fn field(&mut self, name: &str) -> Option<&mut bool> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

quirks! {
    /// Past a barrier that a group may skip, such as those that it adds to loops, all can take the first one's branch.
    miscompiles_conditional_barriers,
    /// A `static` function that is always passed one `__local` variable gets other memory, which all groups share.
    loses_locals_in_helpers,
    /// After a barrier, it loads a value again in place of keeping it, though the memory may have changed.
    repeats_loads,
    /// It crashes, or takes the wrong case, if a `switch` has a case for every value that it can get.
    miscompiles_full_switches,
    /// It crashes if the arms of nested branches all join at a barrier in a loop.
    miscompiles_nested_joins,
    /// If the axis of `get_num_groups` or its kin varies, it fails to load the kernel, and runs other code.
    needs_fixed_axes,
    /// In a kernel with barriers, `get_global_id` can be wrong, even outside the range that a proof assumes.
    has_stale_global_ids,
    /// Its loops over a group go wrong after a test of an id, or when work-items take different jumps to a barrier.
    miscompiles_group_loops,
    /// Its vectoriser can get conditions, ids and the rounds of loops wrong, and crash.
    vectorises_wrongly,
    /// It crashes on a loop with two ways in, ends it early, or goes wrong at a barrier after it.
    miscompiles_jumps_into_loops,
    /// A loop with no way out breaks a kernel with barriers, even if no work-item enters it.
    miscompiles_endless_loops,
    /// Such a loop breaks a kernel with no barrier of its own too.
    crashes_on_endless_loops,
    /// It goes wrong when a function with a barrier calls another, unless they are inlined.
    miscompiles_barrier_calls,
    /// In a loop with two exits, it drops one whose counter starts at a value that it does not know.
    drops_loop_exits,
    /// It takes a counter that starts a known distance from its limit to move towards it.
    miscounts_rounds,
    /// It merges the atomics of work-items that are in different rounds of a loop, at one of their addresses.
    misplaces_atomics,
    /// Without `__opencl_c_images`, it leaves the image built-ins out of OpenCL C 1.x.
    hides_image_functions,
    /// It declares `wait_group_events` for OpenCL C 1.x but lacks it, and aborts when a kernel calls it.
    lacks_wait_group_events,
    /// To give a program's binary, it compiles every kernel again.
    recompiles_for_binaries,
    /// To give a program's binary, it loads every kernel, and aborts if one calls a function that it lacks.
    loads_kernels_for_binaries,
    /// It aborts, or gives a wrong result, when it is passed a struct with no members.
    mishandles_empty_values,
    /// It frees a sampler that an enqueued launch has yet to read.
    frees_samplers_in_use,
    /// An unmap can free the bookkeeping of another thread's unfinished map of the same bytes.
    confuses_mappings,
    /// It crashes if a sub-buffer is freed while a command uses the parent, or another part of it.
    races_on_sub_buffers,
    /// If sub-buffers are used before their parent has been, it can give one the bytes of another, or crash.
    misplaces_early_sub_buffers,
    /// It gives a kernel the start of a sub-buffer's parent in place of the sub-buffer.
    ignores_sub_buffer_origins,
    /// An image array that is made with its pixels gets only the first layer of them.
    truncates_image_arrays,
    /// Copying between an image and a buffer goes wrong unless it starts at the buffer's first byte.
    misplaces_image_copies,
    /// It keeps the private memory of a whole work-group on one thread's stack.
    keeps_groups_on_the_stack,
    /// It counts a launch's work-groups in 32 bits.
    truncates_group_counts,
    /// It cuts global sizes and offsets to 32 bits, though its addresses have 64.
    truncates_ids,
    /// It keeps a global offset in an `int`, as it does those by which it splits a launch of too many groups.
    truncates_offsets,
    /// It reports the least limits on arguments that OpenCL allows, but has none.
    understates_argument_limits,
    /// It reports a limit of 256 work-items for kernels that run well with 1,024.
    understates_kernel_groups,
    /// It takes a tenth longer over a launch whose local size it must choose.
    chooses_groups_slowly,
    /// A branch costs it more than a few selects do.
    branches_slowly,
}

impl Quirks {
    pub(super) fn of(device: &Identity<'_>) -> Self {
        const INTEL: u32 = 0x8086;
        let major = device.driver_version.split('.').next().and_then(|major| major.parse::<u32>().ok());
        let is_pocl = device.platform == "Portable Computing Language";
        let is_remote = is_pocl && device.device_version.contains("pocl-remote");
        let is_rusticl = device.platform == "rusticl";
        let is_nvidia = device.platform == "NVIDIA CUDA";
        let is_intel = device.vendor_id == INTEL || device.platform.starts_with("Intel");
        let is_intel_cpu = device.platform.starts_with("Intel") && device.kind != DeviceKind::Gpu;
        Self {
            miscompiles_conditional_barriers: is_pocl,
            loses_locals_in_helpers: is_pocl,
            repeats_loads: is_pocl && major >= Some(7),
            miscompiles_full_switches: is_pocl && major < Some(7),
            miscompiles_nested_joins: is_pocl && major == Some(5),
            needs_fixed_axes: is_pocl && major >= Some(7),
            has_stale_global_ids: is_pocl && major >= Some(7),
            miscompiles_group_loops: is_intel_cpu,
            vectorises_wrongly: is_intel_cpu,
            miscompiles_jumps_into_loops: is_nvidia || is_pocl || is_rusticl,
            miscompiles_endless_loops: is_pocl,
            crashes_on_endless_loops: is_pocl && major >= Some(7),
            miscompiles_barrier_calls: is_intel_cpu || is_rusticl,
            drops_loop_exits: is_rusticl,
            miscounts_rounds: is_nvidia,
            misplaces_atomics: is_nvidia,
            hides_image_functions: is_pocl,
            lacks_wait_group_events: is_pocl && matches!(major, Some(4..=6)),
            recompiles_for_binaries: is_pocl,
            loads_kernels_for_binaries: is_pocl && major < Some(7),
            mishandles_empty_values: is_remote || is_pocl && major < Some(6),
            frees_samplers_in_use: is_pocl,
            confuses_mappings: is_pocl,
            races_on_sub_buffers: is_nvidia || is_pocl && major >= Some(7),
            misplaces_early_sub_buffers: is_nvidia,
            ignores_sub_buffer_origins: is_remote,
            truncates_image_arrays: is_remote,
            misplaces_image_copies: is_rusticl,
            keeps_groups_on_the_stack: device.kind == DeviceKind::Cpu && device.platform != "Oclgrind",
            truncates_group_counts: is_pocl,
            truncates_ids: is_intel && device.kind == DeviceKind::Gpu,
            truncates_offsets: is_nvidia,
            understates_argument_limits: is_pocl,
            understates_kernel_groups: is_nvidia,
            chooses_groups_slowly: is_nvidia,
            branches_slowly: device.kind == DeviceKind::Gpu,
        }
    }

    /// The work-arounds that go in a safe launch's code.
    pub fn dialect(&self) -> Dialect {
        Dialect {
            unconditional_barriers: self.miscompiles_conditional_barriers,
            avoids_branches: self.branches_slowly,
            disables_vectoriser: self.vectorises_wrongly,
            hides_ids: self.miscompiles_group_loops,
            hides_goals: self.miscompiles_group_loops,
            single_entry_loops: self.miscompiles_jumps_into_loops,
            keeps_loop_exits: self.miscompiles_endless_loops,
            keeps_all_loop_exits: self.crashes_on_endless_loops,
            exports_helpers: self.loses_locals_in_helpers,
            pins_loads: self.repeats_loads,
            hides_selectors: self.miscompiles_full_switches,
            inlines_barriers: self.miscompiles_barrier_calls,
            separates_joins: self.miscompiles_nested_joins,
            computes_global_ids: self.has_stale_global_ids,
            fixes_axes: self.needs_fixed_axes,
            hides_conditions: self.drops_loop_exits,
            hides_limits: self.miscounts_rounds,
            separates_atomics: self.misplaces_atomics,
        }
    }

    /// The names in `CL_KERNELS_QUIRKS`.
    pub(super) fn forced() -> String {
        std::env::var_os("CL_KERNELS_QUIRKS").unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Adds those with these names. None can be turned off, since safe launches rely on them.
    pub(super) fn force(mut self, names: &str) -> Result<Self> {
        for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match self.field(name) {
                Some(field) => *field = true,
                None => invalid!("CL_KERNELS_QUIRKS names `{name}`, but the quirks are {}", Self::NAMES.join(", ")),
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drivers_are_known_by_platform_version_and_vendor() {
        let of = |platform, driver_version, vendor_id, kind| {
            Quirks::of(&Identity { platform, device_version: "OpenCL 3.0", driver_version, vendor_id, kind })
        };
        let pocl = |version| of("Portable Computing Language", version, 0x8086, DeviceKind::Cpu);
        assert!(pocl("3.1+debian").loads_kernels_for_binaries && !pocl("3.1+debian").races_on_sub_buffers);
        assert!(pocl("7.1").races_on_sub_buffers && !pocl("7.1").truncates_ids);
        assert!(of("Intel(R) OpenCL Graphics", "25.18", 0x8086, DeviceKind::Gpu).truncates_ids);
        let intel_cpu = of("Intel(R) OpenCL", "2026.2", 0x8086, DeviceKind::Cpu);
        assert!(intel_cpu.miscompiles_group_loops && intel_cpu.vectorises_wrongly);
        assert!(!pocl("7.1").miscompiles_group_loops && !pocl("7.1").vectorises_wrongly);
        let amd = of("AMD Accelerated Parallel Processing", "3649.0", 0x1002, DeviceKind::Gpu);
        assert_eq!(amd, Quirks { branches_slowly: true, ..Quirks::default() });
    }

    #[test]
    fn quirks_are_forced_by_name() {
        let forced = Quirks::default().force("truncates_ids, confuses_mappings").unwrap();
        assert_eq!(forced, Quirks { truncates_ids: true, confuses_mappings: true, ..Quirks::default() });
        assert!(forced.force("slow").unwrap_err().to_string().contains("`slow`, but the quirks are miscompiles"));
    }

    #[test]
    fn the_manual_lists_every_quirk() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/drivers.md")).unwrap();
        for name in Quirks::NAMES {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
