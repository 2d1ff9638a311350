#define CLK__INLINE CLK__HELPER __attribute__((always_inline))

typedef struct {
    uint is_filled, launch, site, object;
    long at[2];
    ulong extent[3], work_item[3];
} clk__record;

/* A work-item keeps its first fault here, and reports it when it ends. */
typedef struct {
    clk__key key;
    long at, more;
    volatile __global clk__record *record;
    volatile __local int *ballot;
} clk__state;

#define CLK__FAULTED (CLK__CAN_FAULT && state->key)
#define CLK__ANY_FAULTED (CLK__CAN_FAULT && (state->key || state->record->is_filled))

/* Notes a fault unless `holds`, which it returns. */
CLK__INLINE int clk__test(__private clk__state *state, int holds, clk__key key, long at) {
#if CLK__AVOIDS_BRANCHES
    int is_first = !holds & !state->key;
    clk__key old_key = state->key;
    long old_at = state->at;
    state->key = is_first ? key : old_key;
    state->at = is_first ? at : old_at;
#else
    if (__builtin_expect(!holds, 0) && !state->key) {
        state->key = key;
        state->at = at;
    }
#endif
#ifdef CLK__WAKES_OTHERS
    /* One that waits for this work-item may keep it from ever reaching its report. */
    if (!holds)
        atomic_or(&state->record->is_filled, 2u);
#endif
    return holds;
}

CLK__INLINE int clk__test_more(__private clk__state *state, int holds, clk__key key, long at, long more) {
    long old = state->more;
    state->more = state->key ? old : more;
    return clk__test(state, holds, key, at);
}

/* How many offsets `bytes` can start at. Offsets are unsigned, so a negative one is too large. */
CLK__INLINE ulong clk__room(ulong size, ulong bytes) {
    return size < bytes ? 0 : size - bytes + 1;
}

CLK__INLINE int clk__has_int(ulong count, int index) {
    return (uint)index < (count >> 31 ? 0x80000000u : (uint)count);
}

CLK__INLINE int clk__has_uint(ulong count, uint index) {
    return (index < (uint)count) | (count >> 32 != 0);
}

/* Keeps a 64-bit index from wrapping back into bounds when it is scaled. */
CLK__INLINE long clk__index(long index) {
    long raised = index < -0x10000000000L ? -0x10000000000L : index;
    return raised > 0x10000000000L ? 0x10000000000L : raised;
}

/* The first report of a launch claims the record. */
CLK__INLINE void clk__report(__private clk__state *state, uint launch, ulong x, ulong y, ulong z) {
    volatile __global clk__record *record = state->record;
    if (record->is_filled & 1 || atomic_or(&record->is_filled, 1u) & 1)
        return;
    record->launch = launch;
    record->site = (state->key >> CLK__OBJECT_BITS) - 1;
    record->object = CLK__OBJECT(state->key);
    record->at[0] = state->at;
    record->at[1] = state->more;
    record->extent[0] = x;
    record->extent[1] = y;
    record->extent[2] = z;
    /* After a barrier, PoCL 7 can give a stale global id. */
    record->work_item[0] = get_group_id(0) * get_local_size(0) + get_local_id(0) + get_global_offset(0);
    record->work_item[1] = get_group_id(1) * get_local_size(1) + get_local_id(1) + get_global_offset(1);
    record->work_item[2] = get_group_id(2) * get_local_size(2) + get_local_id(2) + get_global_offset(2);
}
