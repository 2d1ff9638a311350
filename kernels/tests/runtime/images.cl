kernel void sample_row(read_only image2d_t source, sampler_t sampler, float step, global float *red) {
    size_t i = get_global_id(0);
    red[i] = read_imagef(source, sampler, (float2)(i * step, 0.5f)).x;
}

kernel void number_pixels(write_only image2d_t target) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(target, at, (uint4)(at.x, at.y, 7, 9));
}

kernel void last_pixels(read_only image1d_t line, read_only image1d_array_t lines,
                        read_only image2d_array_t layers, read_only image3d_t volume,
                        global uint *last) {
    last[0] = read_imageui(line, 4).x;
    last[1] = read_imageui(lines, (int2)(4, 2)).x;
    last[2] = read_imageui(layers, (int4)(4, 2, 1, 0)).x;
    last[3] = read_imageui(volume, (int4)(4, 2, 1, 0)).x;
}

kernel void look_up(read_only image1d_buffer_t table, global uint *values) {
    values[0] = read_imageui(table, (int)values[0]).x;
}
