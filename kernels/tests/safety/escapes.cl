typedef global int *restrict Destination;

kernel void shift_down(global const int *source, Destination destination) {
    destination[get_global_id(0)] = source[get_global_id(0) + 1];
}

kernel void through_tile(global int *out) {
    local int tile[CELLS];
    tile[CELLS - 1 - get_local_id(0)] = get_local_id(0) + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[CELLS - 2 + get_local_id(0)];
}

kernel void every_nth(global int *out) {
    int i = get_global_id(0);
    out[i] = i % PERIOD == 0 ? 10 / PERIOD : -1;
}

kernel void fill_up_to(global int *out) {
    for (int at = 0; at <= PERIOD; at++) out[at] = 1;
}
