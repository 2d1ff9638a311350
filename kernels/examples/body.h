#pragma once

// Keeps close bodies from pulling infinitely hard.
#define SOFTENING 0.01f

typedef struct {
    float3 position;
    float3 velocity;
    float mass;
} Body;
