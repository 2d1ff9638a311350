// In a file of its own, since rusticl crashes when it builds this as written.
uint first_channel(read_only image2d_t source, int x) {
    return x % 2 ? 0 : read_imageui(source, (int2)(x, 0)).x;
}

kernel void read_even_pixels(read_only image2d_t source, global int *places) {
    size_t i = get_global_id(0);
    places[i] = first_channel(source, places[i]);
}
