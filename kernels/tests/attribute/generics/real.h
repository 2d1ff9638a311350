#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define REAL3 JOIN(REAL, 3)
#define REAL_BYTES ((int)sizeof(REAL))
#define AXES 3

#define BITS_float uint
#define BITS_double ulong

typedef struct { int id; REAL mass; REAL3 position; } Body;
typedef struct { int count; } Plain;
typedef union { REAL real; JOIN(BITS_, REAL) bits; uchar low; } Word;
typedef struct __attribute__((packed)) { char tag; REAL3 vector; REAL last; } Tight;
typedef struct __attribute__((aligned(32))) { REAL lanes[16 / sizeof(REAL)]; } Wide;
typedef struct { Body bodies[2]; Plain plain; Word word; Tight tight; Wide wide; } World;
typedef Body Planet;
