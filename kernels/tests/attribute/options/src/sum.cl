#include <scale.h>

typedef struct { T total; uint count; } Summary;

__kernel void sum(__global const T *values, uint count, __global Summary *summary)
{
    T total = 0;
    for (uint i = 0; i < count; i++)
        total += SCALE(values[i]);
    summary->total = total + BIAS;
    summary->count = count;
}
