#include "../body.h"

// Lets each body fall for `dt`, and notes its kinetic energy.
__kernel void fall(__global Body *bodies, __global float *energies, float dt)
{
    __global Body *me = &bodies[get_global_id(0)];
    me->velocity.y -= 9.81f * dt;
    me->position += me->velocity * dt;
    energies[get_global_id(0)] = 0.5f * me->mass * dot(me->velocity, me->velocity);
}
