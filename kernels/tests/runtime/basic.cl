kernel void add(global const uint *input, uint amount, global uint *output) {
    size_t i = get_global_id(0);
    output[i] = input[i] + amount;
}

// Its indices come from memory, so it always runs with checks.
kernel void scatter(global const int *places, uint value, global uint *output) {
    output[places[get_global_id(0)]] = value;
}

kernel void visit(uint width, uint height, global uint *visits) {
    atomic_inc(&visits[(get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0)]);
}

kernel void see_grouping(global uint *seen) {
    seen[get_global_id(0)] = get_global_size(0) + get_global_offset(0);
}

kernel void sum_groups(constant uint *input, local uint *scratch, global uint *sums) {
    scratch[get_local_id(0)] = input[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        uint sum = 0;
        for (size_t i = 0; i < get_local_size(0); i++) sum += scratch[i];
        sums[get_group_id(0)] = sum;
    }
}

// Takes long enough for a missing wait to show.
kernel void churn(uint rounds, global uint *values) {
    size_t i = get_global_id(0);
    uint value = values[i];
    for (uint round = 0; round < rounds; round++) value = value * 1664525u + 1013904223u;
    values[i] = value;
}

kernel void add_restricted(global const int *restrict a, global const int *restrict b, global int *__restrict sum)
{
    sum[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}

kernel void see_ids(global ulong *ids) {
    ids[get_local_id(0)] = get_global_id(0);
}

// It writes nothing, but can still read out of bounds.
kernel void peek(global const int *places) {
    if (places[places[0]] == 12345) printf("found\n");
}

kernel void name_lanes(float4 four, global float3 *named) {
    *named = (float3)(four.w, four.z, four.x + 10 * four.y);
}
