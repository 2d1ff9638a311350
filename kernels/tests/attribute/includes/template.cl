// Does not compile alone.
__kernel void apply(__global int *out) { *out = 6 OP 3; }
