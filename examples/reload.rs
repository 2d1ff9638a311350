//! Runs a kernel again whenever its file changes. While the file has an error, the last good version stays.
//!
//! Given a path, it watches that file until it is stopped. Otherwise it edits a file of its own a few times.

use cl_kernels::{Buffer, Device, Program, Queue, global};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, thread};

const FIRST: &str = "kernel void wave(global int *y) { int x = get_global_id(0); y[x] = x * GAIN; }";
const EDITS: [(&str, &str); 2] = [("x * GAIN", "x * x * GIAN"), ("GIAN", "GAIN")];

fn run(queue: &Queue, program: &Program) -> cl_kernels::Result<Vec<i32>> {
    let mut y = Buffer::<i32>::zeroed(queue, 5)?;
    program.kernel(queue, "wave")?.arg("y", &mut y).launch(global![5])?;
    y.to_vec()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let queue = Queue::new(&Device::best()?)?;
    let (given, folder) = (env::args_os().nth(1).map(PathBuf::from), tempfile::tempdir()?);
    let path = given.clone().unwrap_or_else(|| folder.path().join("wave.cl"));
    if given.is_none() {
        fs::write(&path, FIRST)?;
    }

    let (mut seen, mut program, mut results, mut edits) = (String::new(), None, Vec::new(), EDITS.iter());
    loop {
        let text = fs::read_to_string(&path)?;
        if text != seen {
            match Program::compile(&text, &["-DGAIN=2"]) {
                // Dropping the old program frees what the driver built for it.
                Ok(new) => program = Some(new),
                Err(error) => println!("Not reloaded: {error}"),
            }
            // An edit that goes out of bounds, or renames an argument, is an error and not a crash.
            if let Some(result) = program.as_ref().map(|program| run(&queue, program)) {
                println!("{result:?}");
                results.push(result);
            }
            seen = text;
        }
        if given.is_none() {
            let Some((old, new)) = edits.next() else { break };
            fs::write(&path, seen.replace(old, new))?;
        }
        thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(results, [[0, 2, 4, 6, 8], [0, 2, 4, 6, 8], [0, 2, 8, 18, 32]].map(|y| Ok(y.to_vec())));
    Ok(())
}
