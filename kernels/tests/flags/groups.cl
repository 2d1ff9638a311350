kernel void see_group(global uint *sizes) {
#if __OPENCL_C_VERSION__ >= 200
    sizes[get_global_id(0)] = get_enqueued_local_size(0) - get_local_size(0) + 1;
#else
    sizes[get_global_id(0)] = 1;
#endif
}
