//! Our own kernels, on pictures of `w` by `h`.

use super::{Launch, launches};
use crate::argument::{floats, floats_by, output};
use std::f32::consts::PI;

pub fn shapes(w: usize, h: usize) -> Vec<Launch> {
    let n = w * h;
    let [x, y, z] = [w / 8, h / 8, 64];
    let (side, angles, bins) = (h / 2, 180, h);
    let step = PI / angles as f32;
    launches! {
        "shapes/shapes.cl" median_3x3 [w, h]: floats(n), output(n), w, h;
        "shapes/shapes.cl" window_1d_min_max [n]: floats(n), floats(17), output(n), n, 8;
        "shapes/shapes.cl" window_1d_ternary [n]: floats(n), floats(17), output(n), n, 17;
        "shapes/shapes.cl" window_2d_min_max [w, h]: floats(n), output(n), w, h, 3;
        "shapes/shapes.cl" window_2d_ternary [w, h]: floats(n), floats(49), output(n), w, h, 3;
        "shapes/shapes.cl" window_3d_min_max [x, y, z]: floats(n), output(n), [x, y, z, 0], 2;
        "shapes/shapes.cl" window_3d_ternary [n]: floats(n), output(n), x, y, z, 2;
        "shapes/shapes.cl" float_gather [side, side]:
            floats(angles * bins), floats_by(angles, move |at| (at as f32 * step).cos()),
            floats_by(angles, move |at| (at as f32 * step).sin()), output(side * side), side, angles, bins;
        "shapes/shapes.cl" stepped_index [w, h]: floats((w + 6) * (h + 6)), floats(49), output(n), w + 6, 7;
    }
}
