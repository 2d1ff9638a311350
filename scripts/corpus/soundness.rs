//! The program that soundness.py runs under Oclgrind: `soundness SEED FILE [FLAGS...]`.
//!
//! It launches each safe kernel of the file with small buffers and random scalars. Progress goes
//! to stderr, among Oclgrind's reports, so that each report can be tied to a launch.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/safety/harness.rs"]
mod harness;
mod random_launch;

use cl_kernels::{Device, Error, Queue};
use cl_kernels_frontend::Job;
use fastrand::Rng;
use harness::{Form, Loaded};
use random_launch::{LAST, TRIALS, random_launch};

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
