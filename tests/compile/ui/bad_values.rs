use cl_kernels::{Float4, Image2d, Result, cl_kernels};
use std::collections::HashSet;

#[cl_kernels(
    source = "
        typedef struct { float mass; } Body;
        kernel void weigh(global Body *body) {
        #ifdef FORCE
            body->mass = NX;
        #endif
        }",
    constants(NX: u32, FORCE: bool = false),
    derive(Eq, Hash),
)]
mod kernels {}

pub fn a_required_constant_has_no_default() {
    //~ no function or associated item named `default`
    let _ = kernels::Constants::default();
    //~ takes 1 argument but 0 arguments were supplied
    let _ = kernels::Constants::new();
}

pub fn a_bool_is_not_a_number() -> kernels::Constants {
    //~ expected `bool`, found integer
    kernels::Constants { force: 1, ..kernels::Constants::new(64) }
}

pub fn floats_are_not_keys(body: kernels::types::Body, vector: Float4) {
    //~ `Body: Eq` is not satisfied
    //~ `Body: Hash` is not satisfied
    HashSet::new().insert(body);
    //~ Float4: Eq` is not satisfied
    //~ Float4: Hash` is not satisfied
    HashSet::new().insert(vector);
}

pub fn an_image_is_filled_with_its_own_pixel(image: &mut Image2d<[u8; 4]>) -> Result<()> {
    //~ expected an array with a size of 4
    image.fill([0, 0])
}

fn main() {}
