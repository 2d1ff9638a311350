kernel void transpose(global int *values, int overrun)
{
    local int tile[SIDE * SIDE];
    local int (*rows)[SIDE] = (local int (*)[SIDE])tile;
    int x = get_local_id(0), y = get_local_id(1);
    rows[y][x] = values[y * SIDE + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[y * SIDE + x] = rows[x][x == 0 ? y + overrun : y];
}
