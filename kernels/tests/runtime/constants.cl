kernel void show_constants(global long *integers, global float *real) {
    integers[0] = 1-SHIFT;
    integers[1] = HUGE_COUNT;
    real[0] = 1.0f*GAIN;
}

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void show_group(global uint *sizes) {
    sizes[get_global_id(0)] = get_local_size(0);
}
