__kernel void opted_out(__global int *out) { *out = FACTOR + BIAS; }
