#include "helper.h"
__kernel void one(__global int *out) { *out = helper(); }
