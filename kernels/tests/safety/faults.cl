// Launched through the attribute.

kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}

kernel void paint(write_only image2d_t picture, int x) {
    write_imagef(picture, (int2)(x, 1), (float4)(1));
}

kernel void paint_layer(write_only image2d_array_t layers, int layer) {
    write_imagef(layers, (int4)(0, 0, layer, 0), (float4)(1));
}

kernel void fetch(read_only image3d_t volume, int z, global float *out) {
    *out = read_imagef(volume, (int4)(1, 1, z, 0)).x;
}

constant sampler_t unclamped = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t clamped = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void sample(read_only image2d_t picture, float x, global float *out) {
    out[0] = read_imagef(picture, clamped, (float2)(9.0f, 0.0f)).x;
    out[1] = read_imagef(picture, unclamped, (float2)(x, 0.0f)).x;
}

kernel void window(global int *out, int i) {
    int recent[WIDTH];
    for (int k = 0; k < WIDTH; k++) recent[k] = k;
#if WIDTH > 4
    out[1] = recent[i + 4];
#endif
    out[0] = recent[i];
}

kernel void on_this_device(global int *out, int i) {
#ifdef cl_imaginary_vendor
    out[0] = 1;
#elif __OPENCL_VERSION__ >= 200
    out[i] = 2;
#else
    out[i] = 3;
#endif
}

uint entry(read_only image1d_buffer_t table, int at) {
    return read_imageui(table, at).x;
}

kernel void look_up(read_only image1d_buffer_t table, int at, global uint *out) {
    *out = entry(table, at) + get_image_width(table);
}

kernel void guarded(global int *out, int groups, int n) {
    local int tile[4];
    int id = get_local_id(0);
    if (get_group_id(0) >= groups) return;
    tile[id] = id + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < n) {
        if (tile[id]) out[id] = tile[0];
    }
}
