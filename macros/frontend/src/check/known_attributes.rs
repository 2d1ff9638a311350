//! What safe code does with each attribute. One that is in no list here rules out a safe launch.

/// Those that give a type or a name its meaning, which lowering spells out.
const MODELLED: &str = "_Alignas aligned packed ext_vector_type vector_size overloadable opencl_unroll_hint";

/// Those that choose how a function is compiled or launched, and let a compiler assume nothing about memory.
const KEPT: &str = "reqd_work_group_size work_group_size_hint always_inline noinline flatten \
    amdgpu_flat_work_group_size amdgpu_waves_per_eu amdgpu_num_sgpr amdgpu_num_vgpr \
    arm_thread_limit_hint \
    intel_reqd_sub_group_size intel_reqd_workgroup_walk_order \
    qcom_reqd_sub_group_size qcom_wave_pair_mode qcom_max_concurrent_subgroups";

/// Dropped, as a compiler may remove a check on the strength of a promise that is not kept.
const PROMISES: &str = "const pure leaf malloc noalias noescape noreturn nothrow nonnull returns_nonnull \
    assume assume_aligned align_value alloc_align alloc_size nosvm uninitialized loader_uninitialized \
    amdgpu_max_num_work_groups \
    max_work_group_size max_global_work_dim uses_global_work_offset local_mem_size \
    max_constant_size sub_group_uniform";

/// Dropped, as they bear only on warnings, debugging or the tuning of code that safe code replaces.
const REMARKS: &str = "unused maybe_unused used deprecated fallthrough warn_unused_result nodiscard format \
    annotate artificial nodebug visibility internal_linkage gnu_inline may_alias \
    cold hot minsize optnone convergent noduplicate nomerge vec_type_hint \
    num_simd_work_items num_compute_units";

fn find(list: &'static str, name: &str) -> Option<&'static str> {
    list.split(' ').find(|entry| *entry == name)
}

/// `name`, if safe code passes the attribute on to the driver.
pub(super) fn kept(name: &str) -> Option<&'static str> {
    find(KEPT, name)
}

pub(super) fn is_known(name: &str) -> bool {
    [MODELLED, KEPT, PROMISES, REMARKS].into_iter().any(|list| find(list, name).is_some())
}
