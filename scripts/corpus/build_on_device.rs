//! The program of bind.py's scratch crate: builds every bound kernel on the default device.
//!
//! Arguments, if any, are the files to take, so that several processes can share the work.
#![allow(deprecated, reason = "warnings about the kernels are not this program's concern")]

use cl_kernels::{Device, Queue, Result};
use opencl3::context::Context;
use opencl3::program::Program;
use std::process::ExitCode;

struct Case {
    path: &'static str,
    flags: &'static [&'static str],
    kernels: &'static [fn(&Queue) -> Result<()>],
}

macro_rules! case {
    ($path:literal, $flags:expr, [$($kernel:ty),*]) => {
        Case { path: $path, flags: &$flags, kernels: &[$(|queue| <$kernel>::new(queue).build()),*] }
    };
}

include!("bindings.rs");

/// Gives the file straight to the driver, which finds the includes itself.
fn original_builds(case: &Case, device: &Device) -> bool {
    let (mut options, mut source) = ("-cl-std=CL1.2 -I.".to_owned(), String::new());
    let mut flags = case.flags.iter();
    while let Some(&flag) = flags.next() {
        if flag == "-include" {
            source += &format!("#include \"{}\"\n", flags.next().expect("a file after -include"));
        } else {
            options += &format!(" {flag}");
        }
    }
    source += &format!("#include \"{}\"\n", case.path);
    let context = Context::from_device(&device.to_opencl3()).expect("a context");
    Program::create_and_build_from_source(&context, &source, &options).is_ok()
}

fn main() -> Result<ExitCode> {
    let device = Device::best()?;
    let queue = Queue::new(&device)?;
    let (mut built, mut excused) = (0, 0);
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let cases: Vec<&Case> =
        CASES.iter().filter(|case| wanted.is_empty() || wanted.iter().any(|path| path == case.path)).collect();
    for case in &cases {
        match case.kernels.iter().try_for_each(|build| build(&queue)) {
            Ok(()) => built += 1,
            Err(error) if original_builds(case, &device) => println!("{}: {error}", case.path),
            Err(_) => {
                println!("{}: the driver refuses the original too", case.path);
                excused += 1;
            }
        }
    }
    let expected = cases.len() - excused;
    println!(
        "{built}/{expected} programs build on {}, which refuses {excused} more as their authors wrote them",
        device.name()
    );
    Ok(if built == expected { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
