#include "helper.h"
__kernel void two(__global int *out) { *out = helper(); }
