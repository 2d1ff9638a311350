#define CLK__INLINE CLK__STATIC __attribute__((always_inline))

/* An optimiser can move the address of a `__local` variable into a static function, where PoCL does not look for it. */
#if CLK__EXPORTS_HELPERS && defined(CLK__HAS_BARRIERS)
#define CLK__HELPER
#else
#define CLK__HELPER CLK__STATIC
#endif

typedef struct {
    uint is_filled, launch, site, object;
    long at[2];
    ulong extent[3], work_item[3];
} clk__record;

/* A work-item keeps its first fault here, and reports it when it ends. */
typedef struct {
    clk__key key;
    uint low, high;
    long more;
    uint polls;
    volatile __global clk__record *record;
    volatile __local int *ballot;
#ifdef CLK__MAY_PART
    uint number, is_attended, has_parted, role;
#endif
#ifdef CLK__KNOWN_OBJECTS
    CLK__KNOWN_OBJECTS
#endif
} clk__state;

/* The goals of a work-item that is idle to the end of a function. */
#define CLK__RETURNED ~0u
#define CLK__NOWHERE ~1u

/* Intel's compiler gets some work-items wrong once an optimiser has followed differing goals through the jumps. */
#if CLK__HIDES_GOALS && defined(CLK__MAY_PART)
#define CLK__GOAL volatile uint
#else
#define CLK__GOAL uint
#endif

/* Its vectoriser goes wrong in many ways. It leaves a group alone if the kernel claims to use vectors already,
   but each of the kernel's own loops must be kept from it too. */
#if CLK__DISABLES_VECTORISER
#define CLK__KERNEL_HINT __attribute__((vec_type_hint(float4)))
#define CLK__LOOP_HINT _Pragma("clang loop vectorize(disable)")
#define CLK__IN_LOOP_OF_JUMPS { volatile int hindrance = 0; }
#else
#define CLK__KERNEL_HINT
#define CLK__LOOP_HINT
#define CLK__IN_LOOP_OF_JUMPS ;
#endif

/* When a helper with a barrier calls another, Intel's compiler mixes up their arguments, and rusticl crashes. */
#if CLK__INLINES_BARRIERS
#define CLK__WITH_BARRIER(attributes) __attribute__((always_inline))
#else
#define CLK__WITH_BARRIER(attributes) attributes
#endif

#if CLK__PINS_LOADS || CLK__SEPARATES_JOINS || CLK__KEEPS_LOOP_EXITS
__constant int clk__zero = 0;
#define CLK__LOADED_ZERO *(volatile __constant int *)&clk__zero
#endif

/* PoCL 7 keeps no value across a barrier that it can compute again, even by a load, unless that is volatile. */
#if CLK__PINS_LOADS && defined(CLK__HAS_BARRIERS)
#define CLK__ONCE + CLK__LOADED_ZERO
#else
#define CLK__ONCE
#endif

/* Older PoCLs go wrong once an optimiser has seen that a `switch` never takes its default. This zero could be anything. */
#if CLK__HIDES_SELECTORS && defined(CLK__HAS_BARRIERS)
#define CLK__HIDDEN(value) \
    ({ __auto_type own = value; __builtin_constant_p(own) ? own : own ^ (int)(get_work_dim() >> 2); })
#else
#define CLK__HIDDEN(value) value
#endif

/* NVIDIA takes a counter that starts near its limit to move towards it. This zero hides how near. */
#if CLK__HIDES_LIMITS
#define CLK__LIMIT(value) (value ^ (int)(get_work_dim() >> 2))
#else
#define CLK__LIMIT(value) value
#endif

/* A GPU's work-items come together again only where all their ways meet, leaving out ways that end the kernel.
   If a `return` led to the same report as the last statement does, they would stay apart until there. */
#if CLK__AVOIDS_BRANCHES && CLK__CAN_FAULT
#define CLK__FINISH goto finished;
#else
#define CLK__FINISH
#endif

/* NVIDIA merges atomics whose address seems to be the same for all, even those of work-items that are in different
   rounds of a loop. That takes work-items that have stayed apart. This zero seems to be each one's own. */
#if CLK__SEPARATES_ATOMICS && defined(CLK__MAY_STAY_APART)
#define CLK__APART + (get_work_dim() >> 2) * (get_local_id(0) + get_local_id(1) + get_local_id(2))
#else
#define CLK__APART
#endif

/* The roles of those whose first fault is that their group parted. */
#define CLK__ABSENTEE 1
#define CLK__BYSTANDER 2

/* An optimiser that could follow the test of a loop of barriers would give it several exits, on which PoCL aborts. */
#if CLK__UNCONDITIONAL_BARRIERS
#define CLK__ROUND_FLAG volatile int
#define CLK__DRIVER_BARRIER barrier(CLK_LOCAL_MEM_FENCE);
#else
#define CLK__ROUND_FLAG int
#define CLK__DRIVER_BARRIER
#endif

/* In a loop of barriers, PoCL drops an asynchronous copy that it can see to be of a few elements or none. */
#if CLK__UNCONDITIONAL_BARRIERS
#define CLK__COPY_COUNT volatile ulong
#else
#define CLK__COPY_COUNT ulong
#endif

#define CLK__FAULTED (CLK__CAN_FAULT && state->key)
/* Most loops that could wait are soon over, so they never read the record. */
#define CLK__ANY_FAULTED \
    (CLK__CAN_FAULT && (state->key || ++state->polls >= 256 && (state->record->is_filled || (state->polls = 0))))

#if CLK__SINGLE_ENTRY_LOOPS
#define CLK__THROUGH_HUB(id, number, label) { spoke##id = number; goto hub##id; }
#else
#define CLK__THROUGH_HUB(id, number, label) goto label;
#endif

/* PoCL puts barriers of its own in a loop that it thinks the whole group runs, and they can stand under a condition.
   This jump is never made, but leaves it in doubt about all that follows. It goes once the ids' range is known. */
#if CLK__UNCONDITIONAL_BARRIERS
#define CLK__BYPASS(label) if (get_local_id(0) == ~0u) goto label;
#else
#define CLK__BYPASS(label)
#endif

/* PoCL can reuse the whole group's memory for a variable once its lifetime ends in the first work-item.
   clang marks no lifetime for a variable that a jump passes over. */
#if CLK__UNCONDITIONAL_BARRIERS
#define CLK__NO_LIFETIMES(label) if (0) goto label;
#else
#define CLK__NO_LIFETIMES(label)
#endif

/* PoCL goes wrong if the optimiser finds a loop with no way out. So one that may be endless counts its rounds, and
   after 2^64 of them seems to leave, though it waits for ever. These are the clauses of its `for`. */
#if CLK__KEEPS_LOOP_EXITS && (defined(CLK__HAS_BARRIERS) || CLK__KEEPS_ALL_LOOP_EXITS)
#define CLK__WITH_WAY_OUT(label) ulong rounds = 0;; ({ if (!++rounds) { while (!CLK__LOADED_ZERO); goto label; } })
#else
#define CLK__WITH_WAY_OUT(label) ;;
#endif

/* PoCL 5 crashes if the arms of nested branches all join at a barrier in a loop. They join here first.
   No two of these tests are the same, or an optimiser could jump from one past the next, into a loop. */
#if CLK__SEPARATES_JOINS && defined(CLK__HAS_BARRIERS)
#define CLK__JOIN if (get_local_id(0) == ~1u - __COUNTER__) CLK__LOADED_ZERO;
#else
#define CLK__JOIN ;
#endif

/* For the fast copy of a loop, which goes to `repeat` if it has gone astray: on a GPU, only once it ends.
   There a flag spares a register, which lets more loads overlap, but is slower to set, which tells with many `clamps`. */
#if CLK__AVOIDS_BRANCHES
#define CLK__EXPECT_ZERO(bits, repeat) stray |= bits;
#define CLK__EXPECT_AT_MOST(index, most, clamps, repeat) \
    stray |= clamps <= 4 ? index > most : index ^ min(index, most); index = min(index, most);
#else
#define CLK__EXPECT_ZERO(bits, repeat) if (__builtin_expect((bits) != 0, 0)) goto repeat;
#define CLK__EXPECT_AT_MOST(index, most, clamps, repeat) if (__builtin_expect(index > most, 0)) goto repeat;
#endif

/* Notes a fault unless `holds`, which it returns. Until there is one, the details may be anything. */
CLK__INLINE int clk__test(__private clk__state *state, int holds, clk__key key, uint low) {
#if CLK__AVOIDS_BRANCHES
    clk__key old_key = state->key;
    uint old_low = state->low;
    state->low = old_key ? old_low : low;
    /* Not one select on an `|`, which NVIDIA's assembler can turn into an `&` in a chain of these tests. */
    state->key = old_key ? old_key : holds ? 0 : key;
#else
    if (__builtin_expect(!holds, 0) && !state->key) {
        state->key = key;
        state->low = low;
    }
#endif
#ifdef CLK__WAKES_OTHERS
    /* One that waits for this work-item may keep it from ever reaching its report. */
    if (!holds)
        atomic_or(&state->record->is_filled, 2u);
#endif
    return holds;
}

CLK__INLINE int clk__test_long(__private clk__state *state, int holds, clk__key key, ulong at) {
    uint old = state->high;
    if (CLK__AVOIDS_BRANCHES || __builtin_expect(!holds, 0))
        state->high = state->key ? old : at >> 32;
    return clk__test(state, holds, key, at);
}

CLK__INLINE int clk__test_longs(__private clk__state *state, int holds, clk__key key, ulong at, long more) {
    long old = state->more;
    if (CLK__AVOIDS_BRANCHES || __builtin_expect(!holds, 0))
        state->more = state->key ? old : more;
    return clk__test_long(state, holds, key, at);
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

CLK__INLINE int clk__has_long(ulong count, long index) {
    return (ulong)index < count;
}

/* Whether a loop makes a number of rounds that fits an `int`. If so, `last` counts them from zero.
   It is never INT_MAX, since rusticl hangs while it compiles a loop up to that. */
CLK__INLINE int clk__count(long distance, long step, __private int *last) {
    int is_counted = ((ulong)distance - 1 < 0x7fffffff) & ((ulong)step - 1 < 0x7fffffff);
    *last = min(((uint)distance - 1) / max((uint)step, 1u), 0x7ffffffeu);
    return is_counted;
}

/* Whether `first`, and that plus each multiple of `step` up to `last`, are among the `count` numbers from `low`. */
CLK__INLINE int clk__stays(long first, long step, uint last, long low, ulong count) {
    ulong start = (ulong)first - low;
    return (start < count) & (start + (long)(int)step * (int)last < count) & (step == (int)step);
}

CLK__INLINE uint clk__most(ulong most) {
    return most >> 31 ? 0x7fffffff : most;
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
    record->at[0] = (ulong)state->high << 32 | state->low;
    record->at[1] = state->more;
    record->extent[0] = x;
    record->extent[1] = y;
    record->extent[2] = z;
    record->work_item[0] = get_global_id(0);
    record->work_item[1] = get_global_id(1);
    record->work_item[2] = get_global_id(2);
}
