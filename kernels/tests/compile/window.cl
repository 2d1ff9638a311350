typedef struct { float taps[TAPS]; } Filter;

__kernel void window(__global Filter *filter) { filter->taps[0] = RADIUS; }
