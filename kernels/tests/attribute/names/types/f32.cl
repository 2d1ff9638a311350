__kernel void in_types(__global int *out) { *out = 7; }
