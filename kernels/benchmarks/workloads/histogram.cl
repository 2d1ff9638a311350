#define BINS 256

__kernel void histogram(__global const uchar *data, __global uint *counts, int n) {
    __local uint partial[BINS];
    int lid = get_local_id(0);
    for (int bin = lid; bin < BINS; bin += get_local_size(0))
        partial[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&partial[data[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = lid; bin < BINS; bin += get_local_size(0))
        atomic_add(&counts[bin], partial[bin]);
}
