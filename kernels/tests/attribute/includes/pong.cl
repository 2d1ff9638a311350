#ifndef PONG_CL
#define PONG_CL
#include "ping.cl"
__kernel void pong(__global int *out) { *out = 4; }
#endif
