typedef struct { int next; } Node;

kernel void unlink(global Node *nodes) { nodes->next = -1; }
