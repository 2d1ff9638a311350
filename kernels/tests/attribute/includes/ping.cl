#ifndef PING_CL
#define PING_CL
#include "pong.cl"
__kernel void ping(__global int *out) { *out = 3; }
#endif
