// The constants' names are also those of variables in the checks. No proof holds, as `out[0]` is an index.

int same(int value) { return value; }

kernel void scale(global long *out, int by) {
    global long *results = out + out[0];
    results[0] = by * size;
    results[1] += same(by) + size;
    results[2] = 10000000000L / (by + size);
    results[3] = (uint)by * offset;
}
