int is_given(global const void *pointer) {
    return pointer != 0;
}

// Each bit of `seen` says that an argument was given, and each is tested in another way.
kernel void see_optional(global const uint *input, constant uint *table, global const char *text,
                         global const void *anything, global uint *copy, global uint *seen) {
    global const uint *either = input ? input : copy;
    *seen = !!input | (table != 0) << 1 | (text ? 4 : 0) | is_given(anything) << 3 | (either != 0) << 4;
    if (copy) *copy = (input ? *input : 0) + (table ? *table : 0);
}

// It forgets to test its pointers. `result` starts with a count, and the way to use them.
kernel void use_blindly(global const uint *input, global uint *output, global uint *result) {
    local uint staged[2];
    uint way = result[1], sum = 0;
    if (way == 0) sum = input[3];
    if (way == 1) atomic_inc(output);
    if (way == 2) for (uint i = 0; i < *result; i++) sum += input[i];
    if (way == 3) for (uint i = 0; i < *result; i++) sum += input[i * i % 5];
    if (way == 4) vstore2(vload2(0, result), 0, output);
    if (way == 5) {
        event_t copied = async_work_group_copy(staged, input, 2, 0);
        wait_group_events(1, &copied);
    }
    result[1] = sum;
}
