//! `.cl` files that include each other.

use crate::answer;
use cl_kernels::cl_kernels;
use std::any::TypeId;

/// Each of these would clash with a generated item of its name.
#[cl_kernels("kernels/tests/attribute/includes")]
mod kernels {
    mod common {}
    mod pong {}
    mod template {}
    pub struct Apply;
}

#[cl_kernels("kernels/tests/attribute/includes", file("common.cl"))]
mod named {}

#[test]
fn a_kernel_that_two_files_include_is_bound_once() {
    assert_eq!(TypeId::of::<kernels::add::Clear>(), TypeId::of::<kernels::divide::Clear>());
    assert_eq!(answer!(kernels::Clear), -1);
}

#[test]
fn a_template_is_bound_for_each_file_that_fills_it_in() {
    assert_eq!((answer!(kernels::add::Apply), answer!(kernels::divide::Apply)), (9, 2));
    assert_eq!(size_of_val(&kernels::Apply), 0);
}

#[test]
fn an_included_file_is_bound_for_the_kernels_that_it_alone_has() {
    assert_eq!((answer!(kernels::library::SelfTest), answer!(kernels::Fill)), (2, 1));
}

#[test]
fn a_cycle_is_bound_from_its_first_file() {
    assert_eq!((answer!(kernels::Ping), answer!(kernels::ping::Pong)), (3, 4));
}

#[test]
fn naming_an_included_file_binds_it() {
    assert_eq!(TypeId::of::<named::common::Clear>(), TypeId::of::<named::add::Clear>());
    assert_eq!(answer!(named::common::Clear), -1);
}
