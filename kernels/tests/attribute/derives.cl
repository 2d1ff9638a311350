#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

typedef enum { LOW, HIGH } Level;
typedef union { uint bits; uchar low; } Word;
typedef struct { char tag; int count; Level level; } Key;
typedef struct __attribute__((packed)) { char tag; int3 cells[2]; Word word; } Tight;
typedef struct { char tag; REAL mass; JOIN(REAL, 3) position; uchar history[33]; Key key; } Body;

kernel void dirty_padding(global Key *key, REAL unused)
{
    *key = (Key){1, 2, HIGH};
    ((global uchar *)key)[1] = 0xff;
}
