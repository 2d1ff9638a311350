kernel void t(global int *out) { *out = 7; }
