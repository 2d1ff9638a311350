// Leaves one sum for each group, whose size must be a power of two.
__kernel void sum(__global const float *values, uint count, __global float *sums, __local float *scratch)
{
    size_t me = get_local_id(0);
    float total = 0.0f;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        total += values[i];
    scratch[me] = total;

    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step)
            scratch[me] += scratch[me + step];
    }
    if (me == 0)
        sums[get_group_id(0)] = scratch[0];
}
