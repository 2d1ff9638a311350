#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void wide(global double *out) { *out = WIDE; }
