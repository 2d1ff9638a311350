// Its indices come from memory, so the array cannot live in registers.
kernel void shuffle_privately(global const uint *places, global uint *output) {
    uint table[PRIVATE_WORDS];
    size_t i = get_global_id(0);
    for (uint k = 0; k < PRIVATE_WORDS; k++) table[(k + places[0]) % PRIVATE_WORDS] = k + i;
    output[i] = table[places[1] % PRIVATE_WORDS];
}

kernel void share_locally(global int *output) {
    local int table[LOCAL_WORDS];
    table[get_local_id(0)] = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) output[0] = table[output[0]];
}
