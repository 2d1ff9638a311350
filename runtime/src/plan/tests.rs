//! The planner, with the limits that real devices report.

use super::*;
use crate::device::{DeviceKind, Quirks};
use crate::range::pad;
use cl_kernels_description::{AddedParameter, Parameter, ParameterId, ParameterKind};

fn gpu(max_group: usize, quirks: Quirks) -> DeviceInfo {
    DeviceInfo {
        name: "the GPU".into(),
        platform: String::new(),
        versions: String::new(),
        opencl_version: Some([3, 0]),
        quirks,
        kind: DeviceKind::Gpu,
        extensions: String::new(),
        available: true,
        fp64: true,
        int64: true,
        images: true,
        unified: false,
        compute_units: 60,
        address_bits: 64,
        memory: 16 << 30,
        max_allocation: 4 << 30,
        local_memory: 64 << 10,
        constant_memory: 64 << 10,
        max_constant_arguments: 8,
        max_parameter_bytes: 1024,
        stack: 8 << 20,
        base_alignment: 256,
        max_group,
        max_local: [1024; 3],
        max_image_2d: [16384; 2],
        max_image_3d: [2048; 3],
        max_image_layers: 2048,
        max_image_buffer: 1 << 27,
    }
}

fn amd() -> DeviceInfo {
    gpu(256, Quirks::default())
}

fn nvidia() -> DeviceInfo {
    gpu(1024, Quirks { understates_kernel_groups: true, chooses_groups_slowly: true, ..Quirks::default() })
}

fn pocl() -> DeviceInfo {
    let quirks = Quirks { keeps_groups_on_the_stack: true, truncates_group_counts: true, ..Quirks::default() };
    DeviceInfo { kind: DeviceKind::Cpu, compute_units: 16, max_local: [4096; 3], ..gpu(4096, quirks) }
}

fn kernel(max_group: usize) -> KernelLimits {
    KernelLimits { max_group, ..KernelLimits::default() }
}

fn splittable(max_group: usize) -> KernelLimits {
    KernelLimits { is_splittable: true, ..kernel(max_group) }
}

fn grid(global: &[usize], local: Option<&[usize]>) -> Grid {
    Grid { dimensions: global.len(), global: pad(global, 1), offset: [0; 3], local: local.map(|local| pad(local, 1)) }
}

/// The local size of each part.
fn locals(device: &DeviceInfo, kernel: &KernelLimits, global: &[usize]) -> Vec<Option<[usize; 3]>> {
    plan(device, kernel, grid(global, None)).unwrap().grids().iter().map(|part| part.local).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, part: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(part), "no {part:?} in: {message}");
}

#[test]
fn every_plan_tiles_its_grid_in_legal_groups() {
    let (mut random, mut splits) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..20_000 {
        let mut device = random.choice([amd, nvidia, pocl]).unwrap()();
        device.max_local = [1024, random.usize(1..300), random.usize(1..65)];
        let kernel = KernelLimits {
            max_group: random.usize(1..=device.max_group),
            required_local: None,
            private_bytes: (1 << random.u32(0..19)) - 1,
            is_splittable: random.bool(),
            needs_uniform_groups: random.bool(),
        };
        let global = [14, 10, 7].map(|bits| random.u32(0..bits)).map(|bits| random.usize(1..=1 << bits));
        let whole = Grid { offset: [(); 3].map(|()| random.usize(..9)), ..grid(&global, None) };
        let plan = plan(&device, &kernel, whole).unwrap();
        for part in plan.grids() {
            let group =
                part.local.map_or(kernel.max_group.min(global.iter().product()), |local| local.iter().product());
            assert!(
                group <= kernel.max_group
                    && group as u64 * kernel.private_bytes < device.group_stack().unwrap_or(u64::MAX)
            );
            match part.local {
                Some(local) => {
                    assert!((0..3).all(|d| part.global[d] > 0
                        && part.global[d] % local[d] == 0
                        && local[d] <= device.max_local[d]))
                }
                None => assert!(kernel.is_splittable || !kernel.needs_uniform_groups),
            }
        }
        match plan {
            Plan::Whole(part) => assert_eq!((part.global, part.offset), (global, whole.offset)),
            Plan::Split([bulk, tail]) => {
                splits += 1;
                let cut: Vec<_> = (0..3).filter(|&d| bulk.global[d] != global[d]).collect();
                let [d] = cut[..] else { panic!("{whole:?} was cut along {cut:?}") };
                let (mut rest, mut after) = (global, whole.offset);
                rest[d] -= bulk.global[d];
                after[d] += bulk.global[d];
                assert!(kernel.is_splittable);
                assert_eq!((bulk.offset, tail.offset, tail.global), (whole.offset, after, rest));
            }
        }
    }
    assert!(splits > 300, "only {splits} grids were split");
}

#[test]
fn only_awkward_sizes_are_split() {
    let locals = |global: &[usize]| locals(&amd(), &splittable(256), global);
    for round in [&[1 << 24][..], &[1_000_000], &[1920, 1080], &[1021]] {
        assert_eq!(locals(round), [None]);
    }
    assert_eq!(locals(&[16_777_213]), [Some([256, 1, 1]), Some([253, 1, 1])]);
    assert_eq!(locals(&[4, 100_003]), [Some([4, 64, 1]), Some([4, 35, 1])]);
}

#[test]
fn nvidia_is_spared_the_choice_of_a_group() {
    for (global, local) in [(1, Some(1)), (61, Some(61)), (1 << 24, Some(256)), (1_000_000, Some(250)), (1021, None)] {
        assert_eq!(locals(&nvidia(), &splittable(256), &[global]), [local.map(|size| [size, 1, 1])]);
    }
}

#[test]
fn a_cpu_gets_large_groups_only_when_there_are_many() {
    let bulk = |global| locals(&pocl(), &splittable(4096), &[global])[0];
    assert_eq!([16_777_213, 100_003, 256 * 10_007].map(bulk), [Some([4096, 1, 1]), Some([256, 1, 1]), None]);
}

#[test]
fn amd_is_not_left_to_choose_uneven_groups() {
    let kernel = KernelLimits { needs_uniform_groups: true, ..kernel(256) };
    assert_eq!(locals(&amd(), &kernel, &[1000]), [Some([250, 1, 1])]);
    assert_eq!(locals(&amd(), &kernel, &[1021]), [Some([1, 1, 1])]);
    assert_eq!(locals(&amd(), &kernel, &[12, 100]), [Some([12, 20, 1])]);
}

#[test]
fn the_kernels_own_limit_decides_on_amd_and_the_devices_on_nvidia() {
    let large = grid(&[2048], Some(&[1024]));
    let required = KernelLimits { required_local: Some([1024, 1, 1]), ..kernel(1024) };
    assert_eq!(plan(&amd(), &required, grid(&[2048], None)).unwrap(), Plan::Whole(large));
    assert_eq!(plan(&amd(), &kernel(1024), large).unwrap(), Plan::Whole(large));
    assert_refused(plan(&amd(), &kernel(256), large), "at most 256");
    assert_eq!(plan(&nvidia(), &kernel(256), large).unwrap(), Plan::Whole(large));
    assert_refused(plan(&gpu(1024, Quirks::default()), &kernel(256), large), "this kernel at most 256");
}

#[test]
fn offsets_that_nvidia_would_cut_are_refused() {
    let nvidia = gpu(1024, Quirks { truncates_offsets: true, ..Quirks::default() });
    let at = |offset| Grid { offset: [offset, 0, 0], ..grid(&[4096], None) };
    for past in [at(1 << 31), grid(&[1, (1 << 31) + 32], None), grid(&[(1 << 31) + 1], None)] {
        assert_refused(plan(&nvidia, &splittable(256), past), "32-bit ids");
    }
    plan(&nvidia, &splittable(256), at((1 << 31) - 1)).unwrap();
    // Its tail would start too far out.
    let large = grid(&[4 * i32::MAX as usize], None);
    assert_eq!(plan(&nvidia, &splittable(256), large).unwrap(), Plan::Whole(large));
}

#[test]
fn ids_that_intel_would_cut_are_refused() {
    let intel = gpu(1024, Quirks { truncates_ids: true, ..Quirks::default() });
    let at = |offset| Grid { offset: [offset, 0, 0], ..grid(&[4099], None) };
    for past in [at((1 << 32) - 4099), at(1 << 32), grid(&[(1 << 32) + 256], None)] {
        assert_refused(plan(&intel, &splittable(256), past), "32-bit ids");
        plan(&amd(), &splittable(256), past).unwrap();
    }
    plan(&intel, &splittable(256), at((1 << 32) - 4100)).unwrap();
    plan(&intel, &splittable(256), grid(&[1 << 20, 1 << 20], None)).unwrap();
}

#[test]
fn a_group_fits_the_stack_of_a_cpu() {
    let kernel = KernelLimits { private_bytes: 2048, ..kernel(4096) };
    assert_eq!(locals(&pocl(), &kernel, &[65536]), [Some([256, 1, 1])]);
    assert_eq!(locals(&nvidia(), &kernel, &[65536]), [None]);
    assert_eq!(largest_group(&pocl(), &kernel), 3072);
    plan(&pocl(), &kernel, grid(&[3072], Some(&[3072]))).unwrap();
    assert_refused(plan(&pocl(), &kernel, grid(&[4096], Some(&[4096]))), "at most 3072");
    assert_refused(plan(&pocl(), &KernelLimits { private_bytes: 16 << 20, ..kernel }, grid(&[1], None)), "at most 0");
}

#[test]
fn pocl_is_not_given_more_groups_than_it_counts() {
    assert_refused(plan(&pocl(), &kernel(4096), grid(&[1 << 33], Some(&[2]))), "4294967296 work-groups");
    plan(&pocl(), &kernel(4096), grid(&[1 << 33], Some(&[4]))).unwrap();
}

#[test]
fn what_a_safe_launch_adds_is_blamed_on_it() {
    let local = |own, added| check_local_memory(&amd(), [("scratch", 1024)].into_iter(), own, added);
    local(63 << 10, 0).unwrap();
    assert_refused(local(63 << 10, 4), "a safe launch adds 4");
    assert_refused(local(1 << 32, 4), "1024 for `scratch`, 4294967296 for its own variables");

    let kind = ParameterKind::Buffer { is_constant: false, is_written: true, is_restrict: false, align: 4 };
    let form = |count| {
        let parameters = vec![Parameter { name: "p".into(), kind }; count];
        check_safe_form(&amd(), &parameters, &vec![AddedParameter::Size(ParameterId(0)); count])
    };
    form(64).unwrap();
    assert_refused(form(65), "take 520 bytes and a safe launch adds 520");
    assert_refused(check_safe_kernel(&DeviceInfo { int64: false, ..amd() }, 0), "64-bit integers");
}

#[test]
fn no_written_object_overlaps_another() {
    let (mut random, mut copies, mut shared) = (fastrand::Rng::with_seed(3), 0, 0);
    for _ in 0..5000 {
        let writer = random.usize(..4);
        let regions = [0, 1, 2].map(|position| {
            let offset = random.usize(..4);
            let (len, writes) = (random.usize(1..=4 - offset), position == writer);
            let is_constant = !writes && random.u8(..4) == 0;
            Region { position, memory: (1, 4), offset, len, writes, is_constant, can_be_part: offset != 1 }
        });
        let bindings = regions.map(|region| binding(&region, regions.into_iter()));
        let span = |position: usize| match bindings[position] {
            Binding::Whole => 0..4,
            Binding::Part(owner) => regions[owner].offset..regions[owner].offset + regions[owner].len,
            Binding::Copy(_) => 0..0,
        };
        for (region, own) in regions.into_iter().zip(bindings) {
            let Region { position, offset, len, writes, is_constant, can_be_part, .. } = region;
            assert!(can_be_part || matches!(own, Binding::Copy(_)), "{regions:?}");
            if let Binding::Copy(owner) = own {
                assert!(!writes || !can_be_part, "{regions:?}");
                let same = (0..3).filter(|&other| (regions[other].offset, regions[other].len) == (offset, len));
                assert!(same.clone().any(|other| other == owner), "{regions:?}");
                assert!(same.clone().all(|other| bindings[other] == own), "{regions:?} gave {bindings:?}");
                copies += 1;
                continue;
            }
            let own_span = span(position);
            assert!(
                own_span.start == offset && own_span.len() >= len && (!is_constant || own_span.len() == len),
                "{regions:?}"
            );
            for other in (0..3).filter(|&other| writes && other != position) {
                let overlaps = span(other).any(|byte| own_span.contains(&byte));
                assert!(!overlaps || bindings[other] == own, "{regions:?} gave {bindings:?}");
                shared += usize::from(overlaps);
            }
        }
    }
    assert!(copies > 100 && shared > 100, "{copies} copies, {shared} shared");
}
