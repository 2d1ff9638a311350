//! The device time of a safe launch, as a ratio to that of the kernel as written.

use crate::Result;
use crate::compare::difference;
use crate::launcher::{Form, Launcher, upload};
use crate::launches::Launch;
use crate::report::{self, Table};
use crate::safe_form::SafeForm;
use crate::sources::Sources;
use cl_kernels::{Device, Queue};
use std::env;
use std::process::{Command, Stdio};
use std::time::Duration;

const MOST_ROUNDS: usize = 21;
const FEWEST_ROUNDS: usize = 5;
/// A kernel that has taken this long gets no more than its fewest rounds.
const TIME_PER_KERNEL: Duration = Duration::from_secs(2);

// How a child's lines start.
const STAGE: &str = "stage: ";
const ROW: &str = "row: ";
const FAILURE: &str = "failure: ";

/// Each launch gets a process of its own, so that a driver's crash costs only one row.
pub fn run(device: &Device, launches: &[Launch]) -> Result {
    let mut table = Table::start(device, &["Kernel", "As written", "Safe", "Guards on", "Other checks on"]);
    for name in launches.iter().map(Launch::name) {
        let mut child = Command::new(env::current_exe()?);
        let output =
            child.args(env::args_os().skip(1)).args(["--child-time", &name]).stderr(Stdio::inherit()).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let last = |label| text.lines().rev().find_map(|line| line.strip_prefix(label));
        if let Some((ratio, cells)) = last(ROW).and_then(|row| row.split_once(' ')) {
            table.row(&name, Some(ratio.parse()?), &[cells.to_owned()]);
        }
        match last(FAILURE) {
            Some(failure) => table.fail(&name, failure),
            None if output.status.success() => {}
            None => table.fail(&name, format!("{}, in {}", output.status, last(STAGE).unwrap_or("the set-up"))),
        }
    }
    table.finish()
}

/// The child's side.
pub fn run_one(device: &Device, sources: &Sources, launch: &Launch) -> Result {
    if let Err(error) = measure(&Queue::with_profiling(device)?, sources, launch) {
        let error = error.to_string();
        let (summary, details) = error.split_once('\n').unwrap_or((&error, ""));
        println!("{FAILURE}{summary}");
        details.lines().for_each(|line| eprintln!("{line}"));
    }
    Ok(())
}

fn measure(queue: &Queue, sources: &Sources, launch: &Launch) -> Result {
    let launcher = Launcher::for_launch(sources, launch)?;
    let time = |arguments: &mut [_], form| -> Result<Duration> {
        // SAFETY: the table's inputs are valid, and stay so, since no kernel indexes by what an earlier launch wrote
        // without testing it. To catch a mistake in the table, the safe launch goes first.
        Ok(unsafe { launcher.run(queue, launch, arguments, form) }?.device_time()?)
    };
    let (mut arguments, mut expected) = (upload(queue, launch)?, upload(queue, launch)?);
    println!("{STAGE}the first safe launch");
    time(&mut arguments, Form::Safe)?;
    println!("{STAGE}the first launch as written");
    time(&mut expected, Form::AsWritten)?;
    println!("{STAGE}the timed launches");
    let difference = difference(launcher.kernel(), &expected, &arguments)?;
    drop(expected);

    let (mut as_written, mut safe) = (Vec::new(), Vec::new());
    while safe.len() < FEWEST_ROUNDS
        || safe.len() < MOST_ROUNDS && as_written.iter().chain(&safe).sum::<Duration>() < TIME_PER_KERNEL
    {
        as_written.push(time(&mut arguments, Form::AsWritten)?);
        safe.push(time(&mut arguments, Form::Safe)?);
    }
    let (as_written, safe) = (median(as_written), median(safe));
    let (form, ratio) = (SafeForm::new(queue.device(), &launcher, launch)?, safe.div_duration_f64(as_written));
    let cells = [report::duration(as_written), report::ratio(ratio), form.guards(), form.other_checks()];
    println!("{ROW}{ratio} {}", cells.join(" | "));
    difference.map_or(Ok(()), |difference| Err(difference.into()))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
