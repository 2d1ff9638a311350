#include "factor.h"
typedef struct { T total; int count; } Summary;
kernel void sum(T value, global Summary *summary) {
    summary->total = value * FACTOR + BIAS;
    summary->count = RADIUS;
}
