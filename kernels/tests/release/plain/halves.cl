#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void pass_half(half value, global half *out) { *out = value; }
