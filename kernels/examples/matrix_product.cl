// REAL comes from a flag, and TILE is a run-time constant.

// c = a * b, for square matrices of any size.
__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void multiply(__global const REAL *a, __global const REAL *b, __global REAL *c, int size)
{
    __local REAL a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);

    REAL total = 0;
    for (int start = 0; start < size; start += TILE) {
        a_tile[y][x] = row < size && start + x < size ? a[row * size + start + x] : 0;
        b_tile[y][x] = column < size && start + y < size ? b[(start + y) * size + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            total += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < size && column < size)
        c[row * size + column] = total;
}
