//! Each kernel of a real file, launched in the same way for the sanitizer and for Oclgrind.

use crate::harness::{Form, Launch, Loaded};
use crate::random_launch::random_launch;
use cl_kernels::{Device, Queue, Result};
use cl_kernels_frontend::Job;
use fastrand::Rng;

/// The groups of each launch. All have one local size, since PoCL compiles a kernel again for each.
const GROUPS: [usize; 3] = [1, 2, 2];

pub fn run(device: &Device, seed: u64, file: &str, flags: &[&str], is_as_written: bool) -> Result<()> {
    assert!(!is_as_written || device.name().contains("Oclgrind"), "this is {}, not Oclgrind", device.name());
    let loaded =
        Loaded::new(&Job { flags: flags.iter().map(|&flag| flag.to_owned()).collect(), ..Job::new(".", file) });
    let (queue, mut rng) = (Queue::with_sanitizer(device)?, Rng::with_seed(seed));
    let kernels = loaded.program.kernels.iter().enumerate();
    for (index, kernel) in
        kernels.filter(|(_, kernel)| kernel.unsafe_because.is_none() && !kernel.parameters.is_empty())
    {
        let Launch { global: [x, y, z], local, .. } = random_launch(&mut rng, kernel, 0);
        for (trial, groups) in GROUPS.into_iter().enumerate() {
            let launch = Launch { global: [x * groups, y, z], local, ..random_launch(&mut rng, kernel, 0) };
            eprintln!("@ {} {trial}", kernel.name);
            // SAFETY: the unchecked form runs only on a simulator, which skips an access that is out of bounds.
            match unsafe {
                loaded.run(&queue, index, &launch, if is_as_written { Form::Unchecked } else { Form::Safe })
            } {
                Ok(_) => eprintln!("= clean"),
                Err(error) => eprintln!("= {}", error.to_string().replace('\n', " ")),
            }
        }
    }
    Ok(())
}
