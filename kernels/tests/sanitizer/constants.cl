kernel void transpose(global int *values, int overrun)
{
    local int tile[SIDE][SIDE];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = values[y * SIDE + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[y * SIDE + x] = tile[x][x == 0 ? y + overrun : y];
}
