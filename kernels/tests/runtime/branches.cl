kernel void see_fp16(global uint *answer) {
#ifdef cl_khr_fp16
    answer[0] = 16;
#else
    answer[0] = 32;
#endif
}
