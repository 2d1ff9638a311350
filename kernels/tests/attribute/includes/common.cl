__kernel void clear(__global int *out) { *out = -1; }
