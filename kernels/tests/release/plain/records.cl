typedef struct { char tag; float3 position; } Particle;
typedef Particle Body;
typedef union { float real; uint bits; uchar low; } Word;
typedef enum { STATE_DEAD, STATE_ALIVE = 5 } State;
enum { kLimit = 9 };
typedef struct __attribute__((packed)) { char tag; int value; } Packed;
typedef struct __attribute__((aligned(32))) { int value; } Aligned;
typedef struct { struct { int x; } inner; union { int whole; short part; }; int counts[2]; } Parent;

kernel void records(Particle particle, global Body *body, global Word *word, global State *state,
                    global Packed *packed, global Aligned *aligned, global Parent *parent) {
    body->tag = particle.tag + 1;
    body->position = particle.position * 2;
    word->bits += 1;
    *state = STATE_ALIVE;
    packed[1].value = kLimit;
    aligned[1].value = 3;
    parent->counts[1] = parent->inner.x + parent->whole;
}
