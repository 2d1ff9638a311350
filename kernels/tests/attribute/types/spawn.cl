#include "shared.h"
#define STAGE 1
typedef struct limits SpawnLimits;

__kernel void spawn(__global Particle *particles, Body model)
{
    size_t i = get_global_id(0);
    particles[i] = model;
    particles[i].history[39] = i * TILE;
}
