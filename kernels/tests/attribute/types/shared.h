#pragma once
#define TILE 16
#define GRAVITY (-9.5f)
#define HUGE_COUNT (1UL << 40)
#define kHalfTile (TILE / 2)

typedef enum { STATE_NEW, STATE_ALIVE = 5, STATE_DEAD = -1 } state_t;

// A body in motion.
typedef struct particle {
    char tag;
    float3 position;
    state_t state;
    ushort history[40];
} Particle;
typedef Particle Body;

struct limits { int low, high; };
