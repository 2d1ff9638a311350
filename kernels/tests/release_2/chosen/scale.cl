#include "bias.h"

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

typedef struct { REAL factor; int count; } Scaling;

kernel void scale(Scaling scaling, JOIN(REAL, 4) shift, global REAL *values, global const int *mask) {
    int i = get_global_id(0);
    if (i >= COUNT || (mask && !mask[i])) return;
    values[i] = values[i] * scaling.factor + shift.w;
#ifdef BIASED
    values[i] += BIAS;
#endif
}
