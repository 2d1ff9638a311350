//! A user's program that uses every public item and attribute option of release 0.1.0.
//!
//! NEVER EDIT this folder or kernels/tests/release: `tests/release_is_frozen.rs` holds their checksum.
//! If this stops compiling or passing, a change has broken the programs of that release's users.

// Lints and formatting move on, and these files cannot follow them.
#![allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(rustfmt, rustfmt::skip)]

#[rustfmt::skip] mod attribute;
#[rustfmt::skip] mod buffers;
#[rustfmt::skip] mod devices;
#[rustfmt::skip] mod features;
#[rustfmt::skip] mod images;
#[rustfmt::skip] mod launches;
#[rustfmt::skip] mod values;

use cl_kernels::{Buffer, Device, Queue, Result, bytemuck::Pod, cl_kernels};
use std::task::{Context, Poll, Waker};

#[cl_kernels("kernels/tests/release/plain/")]
mod kernels {}

fn queue() -> Queue {
    Queue::new(&Device::best().unwrap()).unwrap()
}

/// What a launch leaves in a buffer of one element.
fn output<T: Pod>(launch: impl FnOnce(&Queue, &mut Buffer<T>) -> Result<()>) -> T {
    let queue = queue();
    let mut buffer = Buffer::zeroed(&queue, 1).unwrap();
    launch(&queue, &mut buffer).unwrap();
    buffer.to_vec().unwrap()[0]
}

fn block_on<F: Future + Unpin + Send>(mut future: F) -> F::Output {
    loop {
        match std::pin::Pin::new(&mut future).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => return output,
            Poll::Pending => std::thread::sleep(std::time::Duration::from_millis(1)),
        }
    }
}

/// Fails to compile unless each type has the traits.
macro_rules! implements {
    ($($type:ty),+ => $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}
use implements;
