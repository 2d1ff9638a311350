//! A user's program that uses every public item and attribute option that the second release added.
//!
//! NEVER EDIT this folder or kernels/tests/release_2: `tests/release_is_frozen.rs` holds their checksum.
//! If this stops compiling or passing, a change has broken the programs of that release's users.

// Lints and formatting move on, and these files cannot follow them.
#![allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(rustfmt, rustfmt::skip)]

#[rustfmt::skip] mod attribute;
#[rustfmt::skip] mod features;
#[rustfmt::skip] mod runtime;

use cl_kernels::{Device, Queue};

fn queue() -> Queue {
    Queue::new(&Device::best().unwrap()).unwrap()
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
