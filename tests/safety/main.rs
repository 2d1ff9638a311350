//! The safe launch: what faults, what does not, and what is proved beforehand.

mod accesses;
mod barriers;
mod copies;
mod device_branches;
mod escapes;
mod faults;
mod generated;
mod generated_kernels;
mod gpu_forms;
#[allow(dead_code, reason = "the scripts use the rest")]
mod harness;
mod loop_forms;
mod proofs;
mod stored_pointers;
#[path = "../runtime/support.rs"]
#[expect(dead_code)]
mod support;
mod vendors;

use support::queue;
