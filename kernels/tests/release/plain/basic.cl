#define TILE 4
#define kMask 15u
#define HALF_STEP 0.5f

kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void number(global uint *out, uint width, uint height) {
    size_t at = (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0);
    out[at] = at + 1;
}

kernel __attribute__((reqd_work_group_size(TILE, 1, 1))) void reverse(global int *values, local int *tile) {
    tile[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = tile[TILE - 1 - get_local_id(0)];
}

kernel void numbers(char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h, int3 v, global long *sum) {
    *sum = a + b + c + d + e + (long)f + g + (long)h + v.z;
}

kernel void pointers(constant int *table, global const char *text, global const void *any,
                     global const float (*rows)[4], global const half *halves, global int *out) {
    out[0] = table[1];
    out[1] = text[1];
    out[2] = ((global const uchar *)any)[1];
    out[3] = rows[1][2];
    out[4] = vload_half(1, halves);
}
