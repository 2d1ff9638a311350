// A kernel for each kind of access. `data` holds 0..16, and four work-items form one group.
// The comment on an access gives an `i` that is in bounds, one that is not, and the fault.

#define CASE(name) kernel void name(global int *data, constant int *table, local int *scratch, int i)
#define ID ((int)get_global_id(0))
#define ONCE if (ID != 0) return
#define AT(pointer, index) ((pointer)[index])

typedef struct { int tag; int values[3]; } Record;
typedef struct __attribute__((packed)) { char flag; int value; } Packed;
constant int primes[4] = {2, 3, 5, 7};

CASE(index_write) { ONCE;
    data[i] = 1; // 15 16 wrote `data[16]`, but `data` has 16 elements
}
CASE(index_negative) { ONCE;
    data[0] = data[i]; // 3 -1 read `data[-1]`
}
CASE(index_reversed) { ONCE;
    i[data] += 2; // 15 16 wrote `data[16]`
}
CASE(index_that_wraps) { ONCE;
    data[(ulong)i << 62] = 9; // 0 1 wrote `data[
}
CASE(dereference) { ONCE;
    int n = 7, *unused = &n;
    global int *p = data + 2, *q = p + i;
    *q = n; // 13 14 wrote `data[16]`
}
CASE(leaves_and_returns) { ONCE;
    global int *p = data - 1000000;
    p += 1000000 + i;
    (*p)++; // 15 16 wrote `data[16]`
}
CASE(walks) { ONCE;
    int sum = 0;
    for (global const int *p = data, *end = data + i; p < end; )
        sum += *p++; // 16 17 read `data[16]`
    data[0] = sum + (int)(&data[9] - data) + (int)sizeof *data;
}
CASE(member) { ONCE;
    global Record *record = (global Record *)data + i;
    record->tag = 5; // 3 4 wrote `data[16]`
}
CASE(member_array) { ONCE;
    ((global Record *)data)[3].values[i] = 5; // 2 3 wrote `data[16]`
}
CASE(whole_struct) { ONCE;
    Record copy = ((global Record *)(data + 1))[i]; // 2 3 read `data[13..17]`
    ((global Record *)data)[0] = copy;
}
CASE(packed_member) { ONCE;
    data[0] = ((global Packed *)data)[i].value; // 11 12 read `data[15..17]`
}
CASE(cast_to_bytes) { ONCE;
    data[0] = as_char(((global uchar *)data)[i]); // 60 64 read `data[16]`
}
CASE(cast_misaligned) { ONCE;
    *(global int *)((global char *)data + i) = 3; // 4 2 wrote `data` at byte 2, but that access must be aligned to 4 bytes
}
CASE(cast_to_vector) { ONCE;
    ((global int4 *)(data + i))->yz = (int2)(8, 9); // 4 1 wrote `data` at byte 4, but that access must be aligned to 16 bytes
}
CASE(vector_after_cast) { ONCE;
    global int4 *vectors = (global int4 *)data;
    vstore4((int4)vectors[i].y, 0, data); // 3 4 read `data[16..20]`
}
CASE(pointer_to_array) { ONCE;
    global int (*rows)[4] = (global int (*)[4])data;
    rows[i][3] = 1; // 3 4 wrote `data[19]`
}
CASE(chosen_at_run_time) { ONCE;
    int small[2] = {0, 1}, large[8] = {0};
    int *chosen = i > 4 ? small : large;
    chosen[i] = 4; // 4 5 wrote `small[5]`, but `small` has 2 elements
    data[0] = large[4];
}
CASE(null_pointer) { ONCE;
    global int *p = i ? 0 : data;
    data[1] = p != 0 && !!p;
    *p = 3; // 0 1 wrote through a null pointer
}
global int *row(global int *base, int index) { return base + 4 * index; }
void put(global int *to, int value) {
    to[3] = value; // 3 4 wrote `data[19]`
}
CASE(through_helpers) { ONCE;
    put(row(data, i), 6);
}
CASE(inside_macro) { ONCE;
    AT(data, i) = 2; // 15 16 wrote `data[16]`
}
CASE(private_array) { ONCE;
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    data[0] = grid[i][2]; // 1 2 read `grid[8]`, but `grid` has 6 elements
}
CASE(private_scalar) { ONCE;
    int value = 4, *p = &value;
    p[i] = 5; // 0 1 wrote `value[1]`, but `value` has 1 element
    data[0] = value;
}
CASE(private_union) { ONCE;
    union { float real[2]; int bits[2]; } pun = {{1.0f, 2.0f}};
    data[0] = pun.bits[i]; // 1 2 read `pun[1]`
}
CASE(local_array) {
    local int tile[4];
    tile[ID + i] = ID; // 0 1 wrote `tile[4]`, but `tile` has 4 elements
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = tile[3 - ID];
}
CASE(local_argument) {
    scratch[ID + i] = ID; // 12 13 wrote `scratch[16]`, but `scratch` has 16 elements
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = scratch[15 - ID];
}
CASE(constant_array) { ONCE;
    data[0] = primes[i]; // 3 4 read `primes[4]`, but `primes` has 4 elements
}
CASE(constant_argument) { ONCE;
    data[0] = table[i]; // 15 16 read `table[16]`
}
CASE(string_literal) { ONCE;
    data[0] = "abc"[i]; // 2 4 read `a string literal[4]`
}
CASE(vector_lane) { ONCE;
    int4 v = vload4(1, data);
    v[i] = 0; // 3 4 wrote `v[4]`, but `v` has 4 elements
    vstore4(v, 0, data);
}
CASE(side_effects_once) { ONCE;
    int k = i, calls = 0;
    data[k++] += ++calls; // 15 16 wrote `data[16]`
    data[0] = k * 10 + calls;
}
CASE(vector_load) { ONCE;
    data[0] = vload3(i, data).z; // 4 5 read `data[15..18]`
}
CASE(vector_store) { ONCE;
    vstore2((int2)(1, 2), 0, data + i); // 14 15 wrote `data[15..17]`
}
CASE(half_store) { ONCE;
    vstore_half(1.5f, i, (global half *)data); // 31 32 wrote `data[16]`
}
CASE(half_load_aligned) { ONCE;
    data[0] = 1 + as_int(vloada_half4(0, (global half *)data + i).y); // 4 2 read `data` at byte 4, but that access must be aligned to 8 bytes
}
CASE(atomic_global) {
    atomic_add(data + i, ID); // 15 16 wrote `data[16]`
}
CASE(atomic_local) {
    scratch[ID + 12] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&scratch[i]); // 15 16 wrote `scratch[16]`
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = scratch[15];
}
CASE(async_copy) {
    event_t done = async_work_group_copy(scratch, data + 8, i, 0); // 8 9 read `data[8..17]`
    wait_group_events(1, &done);
    data[ID] = scratch[ID];
}
CASE(async_strided_copy) {
    scratch[ID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t done = async_work_group_strided_copy(data, scratch, 4, i, 0); // 5 6 wrote `data[0..19]`
    wait_group_events(1, &done);
}
CASE(out_pointer) { ONCE;
    data[0] = (int)(8 * frexp(24.0f, data + i)); // 15 16 wrote `data[16]`
}
CASE(out_pointer_private) { ONCE;
    float whole[2] = {0, 0};
    data[0] = (int)(4 * fract(2.5f, whole + i) + whole[1]); // 1 2 wrote `whole[2]`
}
CASE(endless_search) { ONCE;
    int k = 0;
    while (data[k] != i) // 15 99 read `data[16]`
        k++;
    data[0] = k;
}
CASE(endless_goto) { ONCE;
    int k = -1;
again:
    if (data[++k] != i) // 15 99 read `data[16]`
        goto again;
    data[0] = k;
}
CASE(fault_before_barriers) {
    int s, sum = 0;
    for (s = ID; s < i; s += 4)
        sum += data[s]; // 16 17 read `data[16]`
    scratch[ID] = sum;
    for (s = 2; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ID < s) scratch[ID] += scratch[ID + s];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    data[ID] = scratch[0];
}
CASE(endless_barrier_loop) {
    int k = 0;
    while (table[k] != i) { // 9 99 read `table[16]`
        barrier(CLK_LOCAL_MEM_FENCE);
        k++;
    }
    data[ID] = k;
}
CASE(failed_read_as_divisor) { ONCE;
    int total = 1000, divisor = data[i]; // 7 16 read `data[16]`
    total /= divisor;
    data[1] %= divisor;
    data[0] = total + 100 % divisor + ((char4)(9) / (char)divisor + (char4)(20) % (char4)((char)divisor)).x;
}
typedef struct { int tag; union { int number; struct { short halves[2]; }; }; } Tagged;
CASE(anonymous_members) { ONCE;
    global Tagged *items = (global Tagged *)data;
    items[0].number = items[i].halves[0]; // 7 8 read `data[17]`
}
typedef struct { uchar path[4]; bool hit; } Hit;
Hit hit_at(int at) {
    Hit found = {{0}, false};
    found.path[at] = 1; // 2 5 wrote `found[1]`
    return found;
}
CASE(struct_with_bool) { ONCE;
    Hit first = hit_at(i), *same = &first;
    same->hit = !hit_at(0).hit;
    data[0] = first.path[2] + 2 * first.hit + 4 * same->hit;
}
CASE(narrow_counter) { ONCE;
    int k = 0;
    for (uchar round = 0; round < 256; round++)
        if (data[k++] == i) break; // 15 99 read `data[16]`
    data[0] = k;
}
int smaller(int a, int b) { if (a < b) return a; return b; }
CASE(helper_for_group_and_item) {
    int rounds = smaller(table[i], 2); // 3 16 read `table[16]`
    while (rounds--)
        barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = smaller(ID, 1) + 10 * smaller(2, ID);
}
CASE(jump_to_barrier) {
    scratch[ID] = 0;
    if (ID >= 3) goto meet;
    scratch[ID] = table[ID + i]; // 13 14 read `table[16]`
meet:
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = scratch[3 - ID];
}
CASE(jump_from_barrier_loop) {
    int k = 0;
    for (;; k++) {
        if (table[k] == i) goto found; // 9 99 read `table[16]`
        barrier(CLK_LOCAL_MEM_FENCE);
    }
found:
    data[ID] = k;
}
CASE(pointer_above_null) { ONCE;
    data[i] = (data > 0) + 2 * (0 < data + 1); // 15 16 wrote `data[16]`
}
CASE(through_array_of_pointers) { ONCE;
    global int *rows[] = {data, data + 4, 0}, *spare[2], *last = data + 12;
    spare[1] = rows[2] = last;
    rows[2][i] = sizeof(rows) / sizeof(rows[0]) + sizeof(*rows[0]) + *spare[1]; // 3 4 wrote `data[16]`
}
CASE(array_of_pointers) { ONCE;
    global int *halves[2] = {data, data + 8};
    *halves[i] = 5; // 1 2 read `halves[2]`, but `halves` has 2 elements
}
void never_called(void) {
#pragma pack(push, 1)
}
typedef struct { char flag; int value; } PackedByPragma;
#pragma pack(pop)
CASE(packed_from_within_a_function) { ONCE;
    ((global PackedByPragma *)data)[i].value = 1; // 11 12 wrote `data[15..17]`
}
CASE(after_a_barrier_under_if) {
    scratch[ID] = ID + 1;
    if (i) {
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0) * i] = scratch[0]; // 5 6 wrote `data[18]`
    }
}
CASE(after_a_return_and_a_barrier) {
    if (i == 0) return;
    scratch[ID] = ID + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0) * i] = scratch[0]; // 5 6 wrote `data[18]`
}
CASE(beside_a_skipped_barrier) {
    scratch[ID] = ID + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (table[1] > 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        data[ID] = scratch[0];
    } else
        data[ID * i] = 7; // 5 6 wrote `data[18]`
}
CASE(after_a_skipped_barrier_and_a_return) {
    if (i == 0) return;
    scratch[ID] = ID + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ID == i - 5) return;
    data[get_global_id(0) * i] = scratch[0]; // 4 6 wrote `data[18]`
}
CASE(after_a_loop_of_barriers) {
    scratch[ID] = 1;
    for (int k = 0; k < i; k++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        scratch[ID] += k;
    }
    data[get_global_id(0) * i] = scratch[ID]; // 5 6 wrote `data[18]`
}
float third(int n) { return n / 3.0f; }
CASE(product_fused_with_a_sum) { ONCE;
    global float *real = (global float *)data;
    real[15] = -1.0f;
    real[i] += third(table[1]) * (float)table[3]; // 15 16 wrote `data[16]`
}
CASE(range_from_memory) { ONCE;
    int sum = 0;
    for (int k = table[2]; k < table[9] + i; k++)
        sum += data[k]; // 7 20 read `data[16]`
    data[0] = sum;
}
CASE(falling_range_from_memory) { ONCE;
    for (int k = table[9]; k >= table[3] - i; k -= 2)
        data[k] = k * 3; // 3 9 wrote `data[-1]`
}
CASE(range_that_wraps_into_bounds) { ONCE;
    for (int k = 0; k < table[3]; k++)
        data[k * i * table[1]] = 5; // 2 -2147483648 wrote `data[-2147483648]`
}
CASE(first_of_several_gathers) { ONCE;
    int sum = 0;
    global int *row = data + table[2];
    for (int k = 0; k < table[8]; k++)
        sum += row[table[k] * i]; // 1 5 read `data[17]`
    data[0] = sum;
}
CASE(gather_that_decides_a_return) { ONCE;
    data[0] = 3;
    for (int k = 1; k < table[8]; k++)
        if (data[table[k] * i] == 15) return; // 2 20 read `data[20]`
    data[1] = 4;
}
CASE(misaligned_range) { ONCE;
    for (int k = 0; k < table[4]; k++)
        *(global int *)((global char *)data + k * i * table[1]) = 8; // 8 6 wrote
}
CASE(step_that_is_never_taken) {
    int at = i;
    for (int round = 0; round < 4; round++) {
        data[at] = 7; // 15 16 wrote `data[16]`
        if (ID >= i - 100) break;
        for (int k = 0; k < get_local_id(0); k++) at++;
    }
}
CASE(clamped_float) { ONCE;
    data[(int)ceil(fmin(fmax(table[15] * 9.5f, 0.0f), i - 1.0f))] = 1; // 16 17 wrote `data[16]`
}
CASE(lane_of_a_swizzle) { ONCE;
    int4 v = (int4)(1, 2, 3, 4), w = (int4)((bool)table[3]);
    v.hi[1] = 50;
    v.lo[i] = 60; // 1 2 wrote
    vstore4(v + w, 0, data);
}
CASE(array_of_events) {
    event_t copies[2];
    copies[0] = async_work_group_copy(scratch, data + 8, 4, 0);
    copies[1] = async_work_group_copy(scratch + 4, data + i, 4, 0); // 12 13 read `data[13..17]`
    wait_group_events(2, copies);
    data[ID] = scratch[ID] + scratch[4 + ID];
}
CASE(after_a_jump_past_declarations) { ONCE;
    switch (table[1]) {
        int cells[4];
    case 1:
        cells[i] = 9; // 3 4 wrote `cells[4]`
        data[0] = cells[3];
    }
}
CASE(after_a_barrier_loop_with_two_exits) {
    int sum = ID;
    for (int k = 0; k < i; k++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (k == 1) break;
    }
    for (int k = 0; k < i; k++) sum += table[k]; // 16 17 read `table[16]`
    data[ID] = sum;
}
CASE(gather_of_vectors) { ONCE;
    int4 sum = 0;
    for (int k = 0; k < table[2]; k++)
        sum += *(constant int4 *)(table + 4 * data[k + i]); // 1 3 read `table[16..20]`
    vstore4(sum, 1, data);
}
CASE(misaligned_gather) { ONCE;
    int sum = 0;
    for (int k = 0; k < table[4]; k++)
        sum += *(global int *)((global char *)data + table[k] * i); // 8 6 read `data` at byte 6
    data[0] = sum;
}
