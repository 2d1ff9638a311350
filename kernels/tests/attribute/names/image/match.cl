__kernel void twice(__global int *out) { *out = 6; }
