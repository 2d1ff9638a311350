#if ORDER != 2 && ORDER != 6
#error "the order is 2 or 6"
#endif

#ifndef DAMP
#define DAMP 0
#endif

kernel void cells(global int *out)
{
    int row[NX - 20], rows[NX / 128];
    for (int i = 0; i < NX - 20; i++)
        row[i] = i;
    for (int i = 0; i < NX / 128; i++)
        rows[i] = ORDER;
    out[0] = row[NX - 21] + rows[NX / 128 - 1];
#ifdef FORCE
    out[1] = FORCE;
#else
    out[1] = -1;
#endif
    out[2] = DAMP;
}
