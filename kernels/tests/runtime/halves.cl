#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void double_halves(global half *values) {
    values[get_global_id(0)] *= (half)2;
}
