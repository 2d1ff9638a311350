//! The attribute's options, and the names and types that it generates.

use crate::kernels::{self, types};
use crate::{implements, output, queue};
use cl_kernels::{Buffer, Error, Queue, Result, bytemuck::Pod, cl_kernels, global};
use std::{fmt::Debug, hash::Hash};

#[cl_kernels(
    "kernels/tests/release/options/src/",
    flags = [
        "-Ikernels/tests/release/options/vendor", "-include", "kernels/tests/release/options/vendor/bias.h",
        "-DLEVEL=3", "-cl-std=CL1.2", "-cl-mad-enable",
    ],
    exclude = ["templates/skeleton.cl"],
    file("sum.cl", flags = ["-DT=float"], allow(printf_format)),
    file("sum.cl", module = sum_i64, flags = ["-DT=long"]),
    file("unchecked.cl", check = false),
    constants(RADIUS: u32 = 4),
    allow(divergent_barrier, printf_format, zero_length_array, undefined_function, device_branch, warning_directive),
)]
pub(crate) mod options {
    pub const OWN: i32 = LEVEL + 1;
}

#[cl_kernels(
    "kernels/tests/release/options/",
    only = ["constants.cl"],
    constants(A: i8 = -1, B: u8 = 2, C: i16 = -3, D: u16 = 4, E: i32 = -5, F: u32 = 6, G: i64 = -7, H: u64 = 8, GAIN: f32 = 0.5),
)]
mod constants {}

#[cl_kernels("kernels/tests/release/options/wide_constant.cl", constants(WIDE: f64 = 0.25))]
mod wide {}

#[cl_kernels("kernels/tests/release/options/raw.cl", flags = ["-cl-std=CL2.0"])]
mod raw {}

/// Only compiled, since few drivers have pipes.
unsafe fn drain(queue: &Queue, pipe: &*mut std::ffi::c_void, out: &mut Buffer<i32>) -> Result<()> {
    // SAFETY: the caller passes a live pipe, and room for one result.
    unsafe { raw::Drain::new(queue).source(pipe).out(out).launch(global![1]) }
}

implements!(types::Particle, types::Word, types::State, types::Packed, types::Parent => Copy + Debug + Default + PartialEq + Pod + Send + Sync);
implements!(types::State => Eq + Hash);

#[test]
fn flags_and_variants_reach_the_kernels() {
    use options::{sum, sum_i64};
    let float = output(|queue, out| sum::Sum::new(queue).value(0.5).summary(out).launch(global![1]));
    assert_eq!(float, sum::types::Summary::new(101.0, 4));
    let long = output(|queue, out| sum_i64::Sum::new(queue).radius(9).value(1 << 40).summary(out).launch(global![1]));
    assert_eq!(long, sum_i64::types::Summary::new((1 << 41) + 100, 9));
    assert_eq!((size_of::<options::types::Summary>(), size_of::<options::types::Summary_2>()), (8, 16));
    assert_eq!((options::OWN, options::BIAS, sum::FACTOR), (4, 100, 2));
    // SAFETY: the kernel writes one `int`, and the buffer has one.
    assert_eq!(output(|queue, out| unsafe { options::OptedOut::new(queue).out(out).launch(global![1]) }), 101);
}

#[test]
fn constants_have_defaults_and_setters() {
    assert_eq!(output(|queue, out| constants::Integers::new(queue).sum(out).launch(global![1])), 4);
    let sum = output(|queue, out| {
        let kernel = constants::Integers::new(queue).a(1i8).b(1u8).c(1i16).d(1u16).e(1i32).f(1u32).g(1i64).h(1u64);
        kernel.sum(out).launch(global![1])
    });
    assert_eq!(sum, 8);
    assert_eq!(output(|queue, out| constants::Scale::new(queue).gain(3.0).gain_2(2.0f32).out(out).launch(global![1])), 6.0);
    let queue = queue();
    if queue.device().has_fp64() {
        assert_eq!(output(|queue, out| wide::Wide::new(queue).wide(1.5f64).out(out).launch(global![1])), 1.5);
    } else {
        assert!(matches!(wide::Wide::new(&queue).build(), Err(Error::Unsupported { .. } | Error::Build { .. })));
    }
}

#[test]
fn names_follow_the_rules() {
    let digits = output(|queue, out| {
        let kernel: kernels::RgbToGray<'_> = kernels::_2d_names::RgbToGray::new(queue);
        kernel.src_step(1).r#in(2).self_(3).new_(4).launch_(5).n_2(6).n(7).out(out).launch(global![1])
    });
    assert_eq!(digits, 1234567);
    assert_eq!(output(|queue, out| kernels::types_::InTypes::new(queue).out(out).launch(global![1])), 7);
    let defines: (i32, u32, f32, i32, i32) =
        (kernels::TILE, kernels::basic::K_MASK, kernels::HALF_STEP, kernels::K_LIMIT, types::K_LIMIT);
    assert_eq!(defines, (4, 15, 0.5, 9, 9));
}

#[test]
fn generated_types_have_the_devices_layout() -> Result<()> {
    use types::*;
    const PARTICLE: Particle = Particle::new(7, cl_kernels::Float3::new([1.0, 2.0, 3.0]));
    let queue = queue();
    let mut body = Buffer::<Body>::zeroed(&queue, 1)?;
    let mut word = Buffer::from_slice(&queue, &[Word::from_low(1)])?;
    let mut state = Buffer::from_slice(&queue, &[State(9)])?;
    let mut packed = Buffer::<kernels::records::types::Packed>::zeroed(&queue, 2)?;
    let mut aligned = Buffer::<Aligned>::zeroed(&queue, 2)?;
    let mut first = Parent { inner: ParentInner { x: 20 }, ..Default::default() };
    first.anonymous_1.set_whole(3);
    let mut parent = Buffer::from_slice(&queue, &[first])?;
    kernels::Records::new(&queue)
        .particle(PARTICLE).body(&mut body).word(&mut word).state(&mut state)
        .packed(&mut packed).aligned(&mut aligned).parent(&mut parent)
        .launch(global![1])?;
    assert_eq!(body.to_vec()?, [Particle { tag: 8, position: [2.0, 4.0, 6.0].into(), ..Default::default() }]);
    assert_eq!(word.to_vec()?[0].bits(), 2);
    assert!(matches!(state.to_vec()?[0], State::STATE_ALIVE));
    assert_eq!((State::STATE_DEAD.0, State::STATE_ALIVE.0), (0, 5));
    assert_eq!(packed.to_vec()?[1], Packed { tag: 0, value: 9 });
    assert_eq!(aligned.to_vec()?[1].value, 3);
    assert_eq!(parent.to_vec()?[0].counts, [0, 23]);
    assert_eq!((size_of::<Particle>(), size_of::<Packed>(), align_of::<Aligned>()), (32, 5, 32));

    let mut word = Word { real: 1.5 };
    word.set_low(1);
    assert_eq!((word.low(), word), (1, Word::from_bits(1.5f32.to_bits() + 1)));
    word.set_real(2.0);
    assert_eq!((word.real(), word), (2.0, Word::from_real(2.0)));
    Ok(())
}
