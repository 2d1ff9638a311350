/* Next to no work, so that its launch is all that costs. The sums show that every launch ran. */
__kernel void accumulate(__global const uint *a, __global const uint *b, __global uint *sums,
                         uint scale, uint bias, uint n) {
    size_t i = get_global_id(0);
    if (i < n)
        sums[i] += scale * a[i] + b[i] + bias;
}
