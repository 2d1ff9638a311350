#include "shared.h"
#define STAGE 2
enum { LANES = 4 };

__kernel void fall(__global Particle *particles, state_t state)
{
    size_t i = get_global_id(0);
    particles[i].position.y += GRAVITY;
    particles[i].state = state + i;
}

typedef union { float real; uint bits; uchar low; } Word;
typedef struct __attribute__((packed)) { char tag; float4 colour; Word word; } Packed;
typedef struct __attribute__((packed, aligned(8))) { char tag; int count; } PackedAndAligned;
typedef struct { char tag; int count __attribute__((aligned(64))); } Spaced;

__kernel void touch(__global Packed *packed, __global PackedAndAligned *both, __global Spaced *spaced)
{
    packed[1].colour += 1.0f;
    packed[1].word.bits ^= 0x80000000u;
    both[1].count = spaced[1].count + packed[1].tag;
}

__kernel void sum_rows(__global const int (*rows)[LANES], __global void *sums, __local int *scratch, int2 bias)
{
    size_t i = get_global_id(0), own = get_local_id(0);
    scratch[own] = rows[i][0] + rows[i][1] + rows[i][2] + rows[i][3];
    ((__global int *)sums)[i] = scratch[own] + bias.y;
}

__kernel void widen(__global const half *narrow, __global float *wide)
{
    wide[get_global_id(0)] = vload_half(get_global_id(0), narrow);
}
