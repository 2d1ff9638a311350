//! The program that soundness.py runs under Oclgrind: `soundness SEED FILE [FLAGS...]`.
//!
//! It launches each safe kernel of the file with small buffers and random scalars. Progress goes
//! to stderr, among Oclgrind's reports, so that each report can be tied to a launch.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/safety/harness.rs"]
mod harness;

use cl_kernels::{Device, Error, Queue};
use cl_kernels_frontend::Job;
use cl_kernels_frontend::model::{DataType, ImageShape, Kernel, ParameterKind, Scalar};
use fastrand::Rng;
use harness::{Form, IMAGE_SIDE, Launch, Loaded};

const TRIALS: u32 = 4;
const LAST: u32 = TRIALS - 1;

fn element(ty: Option<&DataType>) -> Scalar {
    match ty {
        Some(DataType::Scalar(scalar) | DataType::Vector(scalar, _)) => *scalar,
        Some(DataType::Array(inner, _)) => element(Some(inner)),
        _ => Scalar::Int,
    }
}

fn numbers(len: u64, scalar: Scalar, mut integer: impl FnMut() -> i64) -> Vec<u8> {
    let one = |_| match (scalar, integer()) {
        (Scalar::Float, value) => (value as f32 * 0.37).to_ne_bytes().to_vec(),
        (Scalar::Double, value) => (value as f64 * 0.37).to_ne_bytes().to_vec(),
        (_, value) => value.to_le_bytes()[..scalar.size() as usize].to_vec(),
    };
    (0..len.div_ceil(scalar.size())).flat_map(one).take(len as usize).collect()
}

/// The first trials are gentle, so that many launches finish and can be compared. The rest have
/// small buffers and wilder scalars, and the last has zeros among them.
fn random_launch(rng: &mut Rng, kernel: &Kernel, trial: u32) -> Launch {
    let is_gentle = trial < TRIALS / 2;
    let scalars: &[i64] = match trial {
        _ if is_gentle => &[1, 4, 4, 8],
        LAST => &[-1, 0, 0, 1, 2, 5, 16],
        _ => &[-3, -1, 1, 2, 3, 7, 12, 23],
    };
    let arguments = kernel.parameters.iter().map(|parameter| {
        let size = parameter.metadata.layout.map_or(4, |layout| layout.size);
        let (count, limit) = if is_gentle { ((8192 / size).max(1), 4) } else { (rng.u64(1..40), 60) };
        match &parameter.kind {
            ParameterKind::Value(ty) => {
                let scalar = element(Some(ty));
                // As an unsigned count, a negative number would loop for hours.
                let fit = |value: i64| {
                    if scalar.is_unsigned() { value.abs() } else { value }
                };
                numbers(size, scalar, || fit(scalars[rng.usize(..scalars.len())]))
            }
            ParameterKind::Buffer { element: ty, .. } => {
                numbers(count * size, element(ty.as_ref()), || rng.i64(0..limit))
            }
            ParameterKind::Local(_) => vec![0; (count.min(256) * size) as usize],
            ParameterKind::Image { shape, .. } => {
                let pixels = IMAGE_SIDE.pow(if *shape == ImageShape::Image3d { 3 } else { 2 });
                numbers(pixels as u64 * 16, Scalar::Float, || rng.i64(0..4))
            }
            _ => Vec::new(),
        }
    });
    let arguments = arguments.collect();
    let dimensions = kernel.dimensions.unwrap_or(1).into();
    let required = kernel.required_local_size.map(|sizes| sizes.map(|size| size as usize));
    let local =
        required.unwrap_or(std::array::from_fn(|axis| if axis < dimensions { rng.choice([2, 4]).unwrap() } else { 1 }));
    let groups = if is_gentle { 1 } else { 3 };
    Launch { arguments, global: [local[0] * groups, local[1], local[2]], local: Some(local) }
}

fn main() -> cl_kernels::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (Some(Ok(seed)), Some(path)) = (arguments.next().map(|seed| seed.parse()), arguments.next()) else {
        panic!("usage: soundness SEED FILE [FLAGS...]");
    };
    let loaded = Loaded::new(&Job { flags: arguments.collect(), ..Job::new(".", path) });
    let device = Device::best()?;
    assert!(device.name().contains("Oclgrind"), "this is {}, not Oclgrind", device.name());
    let (queue, mut rng) = (Queue::new(&device)?, Rng::with_seed(seed));
    for (index, kernel) in loaded
        .program
        .kernels
        .iter()
        .enumerate()
        .filter(|(_, kernel)| kernel.unsafe_because.is_none() && !kernel.parameters.is_empty())
    {
        for trial in 0..TRIALS {
            let launch = random_launch(&mut rng, kernel, trial);
            let run = |form| {
                eprintln!("@ {} {trial} {form:?}", kernel.name);
                // SAFETY: the unchecked form follows a checked one that found no fault, on a simulator.
                unsafe { loaded.run(&queue, index, &launch, form) }
            };
            let outcome = match (run(Form::Checked), run(Form::Safe)) {
                (Ok(_) | Err(Error::Fault { .. }), Err(Error::Fault { .. })) => "faulted".to_owned(),
                // A division by zero may give any value, so there is nothing to compare with.
                (Ok(_), Ok(_)) if trial == LAST => "finished".to_owned(),
                (Ok(checked), Ok(_)) => if checked == run(Form::Unchecked)? { "equal" } else { "different" }.to_owned(),
                (Err(Error::Fault { message: fault, .. }), Ok(_)) => format!("misproved {fault}"),
                (Err(error), _) | (_, Err(error)) => {
                    format!("refused {}", error.to_string().replace('\n', " "))
                }
            };
            eprintln!("= {outcome}");
        }
    }
    Ok(())
}
