kernel void differences(global const int *from, global int *to)
{
    size_t i = get_global_id(0);
    to[i] = from[i] - (i == 3 ? from[2] : 0);
}

kernel void reverse(global int *values, local int *tile, int has_barrier)
{
    size_t l = get_local_id(0);
    tile[l] = values[get_global_id(0)];
    if (has_barrier)
        barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = tile[get_local_size(0) - 1 - l];
}

/* Each work-item writes an element of its own, but the one with id `stray` writes the first one's. */
kernel void number(global uchar *out, ulong step, ulong stray)
{
    size_t i = get_global_id(0);
    out[i == stray ? 0 : (i - get_global_offset(0)) * step] = i == stray ? 2 : 1;
}

kernel void scatter(global uint *out, uint stray)
{
    size_t i = get_global_id(0);
    out[i == stray ? 0 : i] = i;
}

uint4 first_pixel(read_only image2d_t picture, sampler_t sampler)
{
    return read_imageui(picture, sampler, (float2)(0.5f, 0.5f));
}

kernel void sample(read_only image2d_t picture, sampler_t sampler, global uint *out, int is_by_index)
{
    out[0] = is_by_index ? read_imageui(picture, sampler, (int2)(0, 0)).x : first_pixel(picture, sampler).x;
}

kernel void paint(write_only image2d_t picture, int most)
{
    int x = get_global_id(0), y = get_global_id(1);
    write_imageui(picture, (int2)(y == 1 ? min(x, most) : x, y), x);
}
