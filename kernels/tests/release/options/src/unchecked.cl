kernel void opted_out(global int *out) { *out = BIAS + 1; }
