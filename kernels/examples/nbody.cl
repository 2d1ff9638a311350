#include "body.h"

// Moves each body by `dt` under the gravity of all the others.
__kernel void advance(__global const Body *bodies, __global Body *next, uint count, float dt)
{
    Body me = bodies[get_global_id(0)];
    for (uint other = 0; other < count; other++) {
        float3 towards = bodies[other].position - me.position;
        float inverse = rsqrt(dot(towards, towards) + SOFTENING);
        me.velocity += towards * (bodies[other].mass * inverse * inverse * inverse * dt);
    }
    me.position += me.velocity * dt;
    next[get_global_id(0)] = me;
}
