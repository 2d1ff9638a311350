#pragma once
__kernel void fill(__global int *out) { *out = 1; }

#ifndef AS_INCLUDE
__kernel void self_test(__global int *out) { *out = 2; }
#endif
