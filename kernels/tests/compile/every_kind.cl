#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { int a, b, c, d, e, f, g, h; half narrow; double16 wide; } Many;
typedef struct { __global int *pointer; } HoldsAPointer;

__kernel void images(read_only image1d_t line, read_only image1d_array_t lines, read_only image1d_buffer_t row,
                     write_only image2d_t plane, read_write image2d_array_t planes, image3d_t volume,
                     sampler_t sampler) {}

__kernel void memory(__constant Many *many, __global void *any, __global atomic_int *counter,
                     __local float4 *scratch, __global char *text, uchar3 lanes, Many by_value) {}

__kernel void raw(read_only pipe int stream, __global HoldsAPointer *nodes) {}
