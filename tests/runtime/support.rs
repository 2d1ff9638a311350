//! What the tests share.

use cl_kernels::opencl3::{command_queue::CommandQueue, context::Context};
use cl_kernels::{Device, Queue, Result};
use std::fmt::Debug;
use std::process::Command;

pub fn queue() -> Queue {
    Queue::new(&Device::best().unwrap()).unwrap()
}

/// A queue made by `opencl3`, in a context of its own.
pub fn foreign_queue() -> (Context, CommandQueue) {
    let context = Context::from_device(&Device::best().unwrap().to_opencl3()).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    (context, queue)
}

pub fn wrap(queue: &CommandQueue) -> Queue {
    // SAFETY: the queue is one that `opencl3` made.
    unsafe { Queue::from_opencl3(queue) }.unwrap()
}

#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

/// A stress test's rounds. Mesa compiles a kernel again for each launch, and a server is a round trip away.
pub fn scaled(rounds: usize) -> usize {
    let device = Device::best().unwrap();
    let is_slow = device.platform() == "rusticl" || device.to_opencl3().version().unwrap().contains("remote");
    if is_slow { rounds / 25 } else { rounds }
}

const CHILD: &str = "CL_KERNELS_TEST_CHILD";

/// Whether this process was started by [`child`].
pub fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

/// A command that runs one test of this program in a fresh process.
pub fn child(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture"]).env(CHILD, "1");
    // Oclgrind would empty the log that this process writes to.
    command.env_remove("OCLGRIND_LOG");
    command
}

/// Runs a [`child`], which must pass, and returns what it printed.
#[track_caller]
pub fn pass(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("1 passed"), "{}\n{printed}", output.status);
    printed
}
