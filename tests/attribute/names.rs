//! Names that Rust cannot take as they are.

use crate::{answer, output};
use cl_kernels::{cl_kernels, global};
use kernels::types;

/// The module keeps what is written in it and on it.
#[cl_kernels("kernels/tests/attribute/names")]
#[allow(non_upper_case_globals, clippy::mixed_attributes_style)]
pub(crate) mod kernels {
    #![allow(non_snake_case)]

    pub const own_constant: i32 = A + 1;

    pub fn OwnFunction(queue: &cl_kernels::Queue) -> NoArguments<'_> {
        NoArguments::new(queue)
    }
}

#[test]
fn keywords_and_collisions_reach_the_right_argument() {
    let option = types::Option { r#type: 8, self_: 9, camel_case_2: 10, camel_case: 11 };
    let out = output(11, |queue, out| {
        kernels::Keywords::new(queue)
            .r#box(types::Buffer { some: option })
            .r#gen(7)
            .n_2(6)
            .n(5)
            .self_(4)
            .new_(3)
            .launch_(2)
            .r#in(1)
            .out(out)
            .launch(global![1])
    });
    assert_eq!(out, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
}

#[test]
fn kernels_that_differ_only_in_case_get_a_suffix() {
    assert_eq!((answer!(kernels::BlurRows), answer!(kernels::BlurRows_2)), (1, 2));
}

#[test]
fn a_kernel_name_may_recur_in_another_file() {
    assert_eq!(answer!(kernels::_2d_blur::Twice), 3);
    assert_eq!(answer!(kernels::image::r#match::Twice), 6);
    assert_eq!(answer!(kernels::r#match::Twice), 6);
}

#[test]
fn names_that_generated_code_uses_are_free() {
    assert_eq!((answer!(kernels::A0), answer!(kernels::Some)), (4, 5));
    assert_eq!(answer!(kernels::types_::f32::InTypes), 7);
    assert_eq!((kernels::VALUE, kernels::NONE, kernels::__PROGRAM_), (1, 5, 6));
    assert_eq!(types::Float4::default().only, 0);
    assert_eq!(types::Result::from_clone(3).set_clone(), 3);
    assert_eq!([types::Default::OK_2.0, types::Default::ERR.0, types::Default::OK.0], [0, 1, 2]);
}

#[test]
fn a_file_as_editors_save_it_runs() {
    assert_eq!(answer!(kernels::my_kernels::AsSaved), 8);
}

#[test]
fn the_users_own_items_are_kept() {
    assert_eq!(kernels::own_constant, 8);
    kernels::OwnFunction(&crate::queue()).launch(global![1]).unwrap();
}
