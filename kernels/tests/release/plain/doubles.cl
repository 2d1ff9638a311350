#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void add_double(double step, global double2 *values) { values[0] += step; }
