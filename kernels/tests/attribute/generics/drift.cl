#include "real.h"

kernel void drift(global World *world, REAL3 velocity, REAL dt, global REAL *tiny)
{
    world->bodies[1].position += velocity * dt * STEPS;
    world->bodies[1].mass = world->bodies[0].mass + tiny[0];
    world->plain.count = REAL_BYTES;
    world->word.real = -0.0f;
    world->tight.last = dt;
    world->wide.lanes[1] = dt;
}
