kernel void in_types(global int *out) { *out = 7; }
