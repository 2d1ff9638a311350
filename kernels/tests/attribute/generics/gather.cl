#include "real.h"

typedef struct { INDEX at; REAL scale; } Pick;

kernel void gather(global const Body *bodies, Pick pick, global const REAL *bias, global REAL *out)
{
    *out = bodies[pick.at].mass * pick.scale + (bias ? *bias : 0);
}
