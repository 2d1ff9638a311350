#define TILE 16

/* c = a * b, where a is m by k and b is k by n. */
__kernel void matmul(__global const float *a, __global const float *b, __global float *c, int m, int n, int k) {
    __local float tile_a[TILE][TILE];
    __local float tile_b[TILE][TILE];
    int tx = get_local_id(0), ty = get_local_id(1);
    int col = get_global_id(0), row = get_global_id(1);
    int tiles = (k + TILE - 1) / TILE;

    float sum = 0.0f;
    for (int t = 0; t < tiles; t++) {
        int a_col = t * TILE + tx;
        int b_row = t * TILE + ty;
        tile_a[ty][tx] = row < m && a_col < k ? a[row * k + a_col] : 0.0f;
        tile_b[ty][tx] = b_row < k && col < n ? b[b_row * n + col] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int i = 0; i < TILE; i++)
            sum += tile_a[ty][i] * tile_b[i][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}
