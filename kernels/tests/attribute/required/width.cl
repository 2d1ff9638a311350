kernel void width(global int *out, int with_constants) { *out = NX + with_constants; }

kernel void constants(global int *out) { *out = NX; }
