typedef struct {
    bool is_leaf;
    int key;
    bool visited[3];
    enum { RED, BLACK } colour;
} Node;

kernel void visit(global Node *nodes) {
    global Node *node = nodes + get_global_id(0);
    node->key = node->is_leaf;
    node->visited[1] = 256;
    node->colour = BLACK;
}

kernel void scribble(global Node *nodes) { *(global uchar *)nodes = 200; }

kernel void count(global const bool *typed, global int *out) { *out = typed[0] + typed[1] + typed[2]; }
