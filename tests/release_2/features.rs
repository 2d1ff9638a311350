//! What each Cargo feature adds.

use crate::{implements, queue};
use cl_kernels::*;

#[cfg(feature = "mint")]
#[test]
fn mint_converts_vectors() {
    implements!(Float2, Int3, Double4 => mint::IntoMint);
    implements!(Float2 => From<mint::Point2<f32>> + Into<mint::Point2<f32>> + From<mint::Vector2<f32>> + Into<mint::Vector2<f32>>);
    implements!(Int4 => From<mint::Vector4<i32>> + Into<mint::Vector4<i32>>);
    let vector = Float3::from(mint::Point3::from([1.0, 2.0, 3.0]));
    assert_eq!(mint::Vector3::from(vector), mint::Vector3 { x: 1.0, y: 2.0, z: 3.0 });
}

#[cfg(feature = "runtime-source")]
#[test]
fn runtime_source_compiles_and_launches_text() -> Result<()> {
    implements!(Program => std::fmt::Debug + Send + Sync + 'static);
    implements!(Kernel<'static> => std::fmt::Debug);
    fn set<'a, Kind>(kernel: Kernel<'a>, name: &str, value: impl Argument<'a, Kind>) -> Kernel<'a> {
        kernel.arg(name, value)
    }
    let text = "kernel void add(global int *sums, global const int *more, global int *none, local int *tile, int a) {
                    sums[get_global_id(0)] += more[0] + a + N + (none != 0);
                }";
    let (program, queue) = (Program::compile(text, &["-DN=4"])?, queue());
    let _: &[String] = program.warnings();
    assert_eq!(Vec::from_iter(program.kernel_names()), ["add"]);
    program.check_safe("add")?;
    let (mut sums, more, mut null) = (Buffer::<i32>::zeroed(&queue, 2)?, Buffer::filled(&queue, 1, 10)?, Null);
    let kernel = program.kernel(&queue, "add")?.arg("sums", &mut sums).arg("more", &more).arg("none", &mut null);
    let kernel = set(kernel, "a", 1_i32).arg("tile", LocalMem::elements(1));
    kernel.build()?;
    assert!(kernel.max_local_size()? > 0_usize);
    kernel.launch(global![2])?;
    kernel.launch_with_event(global![1])?.wait()?;
    // SAFETY: the kernel stays in bounds.
    unsafe {
        kernel.launch_unchecked(global![2])?;
        kernel.launch_unchecked_with_event(global![1])?.wait()?;
    }
    assert_eq!(sums.to_vec()?, [60, 30]);
    assert!(matches!(Program::compile("kernel void", &[]), Err(Error::Build { .. })));
    Ok(())
}

/// Only compiled, since few drivers have pipes.
#[cfg(feature = "runtime-source")]
unsafe fn with_pipe<'a>(kernel: Kernel<'a>, pipe: &'a *mut std::ffi::c_void) -> Kernel<'a> {
    unsafe { kernel.raw_arg("source", pipe) }
}

#[cfg(feature = "sanitize")]
#[cl_kernels(source = "kernel void total(global int *sums) { sums[get_global_id(0) / 2] += 1; }")]
mod racy {}

#[cfg(feature = "sanitize")]
#[test]
fn sanitize_finds_a_race() -> Result<()> {
    let queue = Queue::with_sanitizer(&Device::best()?)?;
    let mut sums = Buffer::zeroed(&queue, 2)?;
    racy::Total::new(&queue).sums(&mut sums).launch(global![4])?;
    let Err(Error::Fault { details, .. }) = sums.to_vec() else { panic!("no fault") };
    assert_eq!(details.races_with.as_ref().unwrap().work_item[0], details.work_item[0] ^ 1);
    Ok(())
}
