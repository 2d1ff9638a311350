//! Structs, unions, enums and numeric defines.

use crate::{output, queue};
use cl_kernels::half::f16;
use cl_kernels::{Buffer, LocalMem, bytemuck, cl_kernels, global, local};
use kernels::types::{Body, Packed, PackedAndAligned, Particle, Spaced, StateT, Word};

#[cl_kernels("kernels/tests/attribute/types")]
mod kernels {}

#[test]
fn a_struct_from_a_shared_header_passes_between_files() {
    let model = Body { tag: 7, position: [1.0, 10.0, 3.0].into(), ..Default::default() };
    let particles = output::<Particle>(2, |queue, particles| {
        kernels::Spawn::new(queue).particles(particles).model(model).launch(global![2])?;
        kernels::Fall::new(queue).particles(particles).state(StateT::STATE_ALIVE).launch(global![2])
    });

    let mut history = [0; 40];
    history[39] = 16;
    assert_eq!(particles[1], Particle::new(7, [1.0, 0.5, 3.0].into(), StateT(6), history));
    assert!(matches!(particles[0].state, StateT::STATE_ALIVE));
}

#[test]
fn a_typedef_in_one_file_does_not_split_a_shared_struct() {
    let limits = kernels::spawn::types::SpawnLimits::new(1, 2);
    assert_eq!(limits, kernels::step::types::Limits::new(1, 2));
    assert_eq!(limits, kernels::types::Limits::new(1, 2));
}

#[test]
fn packed_and_aligned_members_reach_the_device() {
    let queue = queue();
    let item = Packed { tag: 2, colour: [1.0, 2.0, 3.0, 4.0].into(), word: Word { real: 1.5 } };
    let mut packed = Buffer::from_slice(&queue, &[item; 2]).unwrap();
    let mut both = Buffer::<PackedAndAligned>::zeroed(&queue, 2).unwrap();
    let spaced = Buffer::from_slice(&queue, &[Spaced::new(0, 40); 2]).unwrap();

    let kernel = kernels::Touch::new(&queue).packed(&mut packed).both(&mut both).spaced(&spaced);
    kernel.launch(global![1]).unwrap();

    let touched = Packed::new(2, [2.0, 3.0, 4.0, 5.0].into(), Word::from_real(-1.5));
    assert_eq!(packed.to_vec().unwrap(), [item, touched]);
    assert_eq!(both.to_vec().unwrap()[1], PackedAndAligned::new(0, 42));
}

#[test]
fn layouts_are_the_devices() {
    assert_eq!((size_of::<Particle>(), align_of::<Particle>()), (128, 16));
    assert_eq!((size_of::<Packed>(), align_of::<Packed>()), (21, 1));
    assert_eq!((size_of::<Spaced>(), align_of::<Spaced>()), (128, 64));
    assert_eq!(size_of::<PackedAndAligned>(), 8);
}

#[test]
fn padding_is_neither_compared_nor_shown() {
    let mut spaced = Spaced::new(1, 2);
    bytemuck::bytes_of_mut(&mut spaced)[1] = 0xff;
    assert_eq!(spaced, Spaced::new(1, 2));
    assert_ne!(spaced, Spaced::new(1, 3));
    assert_eq!(format!("{spaced:?}"), "Spaced { tag: 1, count: 2 }");
}

#[test]
fn a_union_has_no_uninitialised_bytes() {
    let mut word = Word::from_low(0x7f);
    assert_eq!(bytemuck::bytes_of(&word), [0x7f, 0, 0, 0]);
    word.set_real(1.0);
    word.set_low(1);
    assert_eq!(word.bits(), 0x3f80_0001);
}

#[test]
fn an_enum_holds_any_value() {
    assert_eq!(StateT::STATE_DEAD.0, -1);
    assert_eq!(format!("{:?}", [StateT::default(), StateT(9)]), "[STATE_NEW, StateT(9)]");
}

#[test]
fn numeric_defines_are_constants_of_their_c_type() {
    assert_eq!((kernels::TILE, kernels::K_HALF_TILE), (16i32, 8i32));
    assert_eq!((kernels::GRAVITY, kernels::HUGE_COUNT), (-9.5f32, 1u64 << 40));
    assert_eq!((kernels::spawn::STAGE, kernels::step::STAGE), (1, 2));
    assert_eq!((kernels::LANES, kernels::types::LANES), (4i32, 4i32));
}

#[test]
fn arrays_void_local_memory_and_vectors_are_arguments() {
    let sums = output::<i32>(2, |queue, sums| {
        let rows = Buffer::from_slice(queue, &[[1, 2, 3, 4], [10, 20, 30, 40]])?;
        kernels::SumRows::new(queue)
            .rows(&rows)
            .sums(sums)
            .scratch(LocalMem::elements(2))
            .bias([0, 1000].into())
            .launch(global![2].local(local![2]))
    });
    assert_eq!(sums, [1010, 1100]);
}

#[test]
fn half_is_f16() {
    let wide = output(2, |queue, wide| {
        let narrow = Buffer::from_slice(queue, &[f16::from_f32(0.5), f16::MAX])?;
        kernels::Widen::new(queue).narrow(&narrow).wide(wide).launch(global![2])
    });
    assert_eq!(wide, [0.5, 65504.0]);
}
