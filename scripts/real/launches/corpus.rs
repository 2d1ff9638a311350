//! Kernels of the corpus, launched much as their hosts launch them, on pictures of `w` by `h`.

use super::{Launch, launches};
use crate::argument::Element::{Byte, Int, UnorderedInt};
use crate::argument::*;
use std::f32::consts::PI;

pub fn gegl(w: usize, h: usize) -> Vec<Launch> {
    let n = w * h;
    let with_border = |border: usize| floats(4 * (w + 2 * border) * (h + 2 * border));
    launches! {
        "gegl/bilateral-filter.cl" bilateral_filter [w, h]: with_border(3), output(4 * n), 3.0, 8.0;
        "gegl/gblur-1d.cl" fir_hor_blur [w, h]: floats(4 * (w + 14) * h), output(4 * n), floats(15), 15;
        "gegl/snn-mean.cl" snn_mean [w, h]: with_border(3), w + 6, h + 6, output(4 * n), 3, 2;
        "gegl/noise-reduction.cl" noise_reduction_cl [w, h]: with_border(1), w + 2, output(4 * n), w;
        "gegl/contrast-curve.cl" cl_contrast_curve [n]: floats(2 * n), output(2 * n), floats(1024), 1024;
        // GEGL gives no local size, but PoCL's choice overflows its stack with 4 KiB a work-item.
        "gegl/oilify.cl" kernel_oilify [w / 4, h / 4] by [16, 8]:
            floats(4 * (w / 4 + 8) * (h / 4 + 8)), output(n / 4), 4, 128, 8.0;
        "gegl/motion-blur-linear.cl" motion_blur_linear [w, h]:
            with_border(6), w + 12, h + 12, -6, -6, output(4 * n), 0, 0, 11, 8.66, 5.0;
    }
}

pub fn opencv(w: usize, h: usize) -> Vec<Launch> {
    let (n, side, row) = (w * h, h / 2, 4 * w);
    let histograms = h / 16;
    let disc: Vec<_> = (0..25).map(|at| (at % 5 - 2, at / 5 - 2)).filter(|(x, y)| x * x + y * y <= 4).collect();
    let disc_offsets = ints_by(disc.len(), move |_, at| disc[at].1 * (w as i32 + 4) + disc[at].0);
    // The corners of 3 by 3 cells, somewhere in a window of 24 by 24.
    let features = structs::<16>(128, move |rng, _| {
        let (cell, x, y) = (rng.usize(1..5), rng.usize(..12), rng.usize(..12));
        std::array::from_fn(|corner| (y + corner / 4 * cell) * w + x + corner % 4 * cell)
    });
    // Three votes a stage, so that each stage rejects about half of the windows.
    let stages = structs(12, |_, stage| [3 * stage, 3, bits(0.0)]);
    let stumps = structs(36, |rng, _| [rng.usize(..128), 0, bits(1.0), bits(-1.0)]);
    launches! {
        "opencv/core/src/opencl/gemm.cl" gemm [side, side] by [16, 16]:
            floats(side * side), 4 * side, 0, floats(side * side), 4 * side, 0,
            output(side * side), 4 * side, 0, side, side, side, 1.0, 0.0;
        "opencv/core/src/opencl/transpose.cl" transpose [w, h / 4] by [32, 8]:
            floats(n), row, 0, h, w, output(n), 4 * h, 0;
        "opencv/core/src/opencl/convert.cl" convertTo [w, h / 4]:
            floats(n), row, 0, output(n), row, 0, h, w, 2.0, 0.5, 4;
        "opencv/imgproc/src/opencl/medianFilter.cl" medianFilter5 [w, h] by [16, 16]:
            floats(n), row, 0, output(n), row, 0, h, w;
        "opencv/imgproc/src/opencl/histogram.cl" calculate_histogram [histograms * 256] by [256]
            with ("-DHISTS_COUNT={histograms} -Dkercn=4 -DT=int -DHAVE_SRC_CONT"):
            bytes(4 * n), w, 0, 4 * h, w, output_of(Int, histograms * 256), 4 * n;
        "opencv/imgproc/src/opencl/bilateral.cl" bilateral [w, h] with ("-Dmaxk=13 -Dgauss_color_coeff=-0.0002f"):
            bytes((w + 4) * (h + 4)), w + 4, 0, output_of(Byte, n), w, 0, h, w, floats(13), disc_offsets;
        "opencv/imgproc/src/opencl/integral_sum.cl" integral_sum_cols [w] by [16] with ("-DsumT=int"):
            bytes(n), w, 0, h, w, output_of(Int, n), 4 * h, 0;
        "opencv/dnn/src/opencl/pooling.cl" MaxPoolForward [n / 2] by [128]:
            n / 2, floats(2 * n), 2, 64, h / 8, w / 8, h / 16, w / 16, 3, 3, 2, 2, 1, 1, 1, 1, output(n / 2);
        "opencv/dnn/src/opencl/im2col.cl" im2col [n / 2] by [256]:
            floats(n / 2), 0, 32, h / 8, w / 8, 3, 3, 1, 1, 1, 1, h / 8, w / 8, output(9 * n / 2), 0;
        "opencv/video/src/opencl/optical_flow_farneback.cl" polynomialExpansion [w.div_ceil(246) * 256, h] by [256, 1]:
            floats(n), w, output(5 * n), w, h, w, floats(6), floats(6), floats(6), local(3 * 256), [0.5; 4];
        "opencv/objdetect/src/opencl/cascadedetect.cl" runLBPClassifierStumpSimple [w * 2, 8] by [8, 8]
            with ("-DLBP -DN_STAGES=12 -DMAX_FACES=100000 -DLOCAL_SIZE_X=8 -DLOCAL_SIZE_Y=8 -DSPLIT_STAGE=1"):
            1, structs(1, move |_, _| [bits(1.0), w, h, 0, 2]), indices(n, 1 << 20), row, 0, features, stages, stumps,
            bytes(36 * 32), 8, output_of(UnorderedInt, 300_001), [24_usize, 24];
    }
}

pub fn darktable(w: usize, h: usize) -> Vec<Launch> {
    let n = w * h;
    let [x, y, z] = [w / 16 + 1, h / 16 + 1, 9];
    launches! {
        "darktable/gaussian.cl" gaussian_column_4c [w] by [64]:
            floats(4 * n), output(4 * n), w, h, 0.1, 0.02, 0.09, -0.05, -1.3, 0.45, 0.6, 0.4, [1.0; 4], [0.0; 4];
        "darktable/atrous.cl" eaw_decompose [w, h]: image(w, h), image(w, h), image(w, h), w, h, 1, 0.5, floats(25);
        "darktable/bilateral.cl" splat [w, h] by [16, 16]:
            image(w, h), output(x * y * z), w, h, x, y, z, 16.0, 0.125, local(256), local(8 * 256);
        "darktable/bilateral.cl" blur_line [32, h / 8]:
            floats(n / 2), output(n / 2), n / 64, w / 8, 1, 32, h / 8, w / 8;
        "darktable/sharpen.cl" sharpen_hblur [w, h] by [256, 1]:
            image(w, h), image(w, h), floats(9), 4, w, h, 256, local(256 + 8);
        "darktable/lut3d.cl" lut3d_tetrahedral [w, h]: image(w, h), image(w, h), w, h, floats(3 * 33 * 33 * 33), 33;
    }
}

/// pyFAI, silx and PyOpenCL.
pub fn scientific(w: usize, h: usize) -> Vec<Launch> {
    let n = w * h;
    let (bins, table_bins, side, angles) = (n / 256, n / 64, h / 2, h / 4);
    let (axis, step) = ((side - 1) as f32 / 2.0, PI / angles as f32);
    launches! {
        "pyfai/ocl_azim_CSR.cl" csr_integrate [bins * 32] by [32]:
            floats(n), floats(n), indices(n, n), ints_by(bins + 1, |_, bin| bin as i32 * 256), bins, 0_i8, 0.0, 1,
            output(bins), output(bins), output(bins);
        "pyfai/ocl_azim_LUT.cl" lut_integrate4 [table_bins] by [32] with ("-DNBINS={table_bins} -DNLUT=64"):
            floats(4 * n), structs(n, move |rng, _| [rng.usize(..n), bits(rng.f32())]), 0.0,
            output(8 * table_bins), output(table_bins), output(table_bins);
        "silx/convolution.cl" convol_2D_XY [w, h, 1]: floats(n), output(n), floats(25), 5, 5, w, h, 1;
        "silx/image/max_min.cl" max_min_reduction_stage1 [256 * 256] by [256]:
            floats(4 * n), output(2 * 256), 4 * n, local(256);
        "silx/backproj.cl" backproj_cpu_kernel [side / 2, side / 2] by [16, 16]:
            angles, side, axis, output(side * side), floats(angles * side), 0.0, 0.0,
            floats_by(angles, move |at| (at as f32 * step).cos()),
            floats_by(angles, move |at| (at as f32 * step).sin()), floats_by(angles, move |_| axis), local(3 * 256);
        "pyopencl/ranlux.cl" ranlux_fill [n / 256] with ("-Ipyopencl"):
            output_of(Int, n / 256 * 28), output(n), n / 4, 1;
    }
}
