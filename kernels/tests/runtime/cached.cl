// Alone in its file, so that every driver's cache takes it.
kernel void triple(global uint *values) {
    values[get_global_id(0)] *= 3;
}
