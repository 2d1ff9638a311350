/* Under -Werror, a warning about the rewritten code would fail a build that works as written. */
#pragma clang diagnostic ignored "-Weverything"

typedef struct {
    uint kind, launch, site, object;
    long at[2];
    ulong extent[3];
    ulong work_item[3];
} clk__record;

typedef struct {
    volatile __global clk__record *record;
    volatile __local int *ballot;
    uint launch;
    int clk__faulted;
    int reports_by_call;
} clk__state;

/* The first fault of all claims the record. */
STATIC void clk__report(volatile __global clk__record *record, uint launch, uint kind, uint site,
                        uint object, long a, long b, long c, ulong x, ulong y, ulong z) {
    if (record->kind == 0 && atomic_cmpxchg(&record->kind, 0u, kind) == 0) {
        record->launch = launch;
        record->site = site;
        record->object = object;
        record->at[0] = kind == 3 ? (long)((ulong)(uint)a | (ulong)b << 32) : a;
        record->at[1] = kind == 3 ? c : b;
        record->extent[0] = x;
        record->extent[1] = y;
        record->extent[2] = z;
        record->work_item[0] = clk__global_id(0);
        record->work_item[1] = clk__global_id(1);
        record->work_item[2] = clk__global_id(2);
    }
}

/* With the report out of line, NVIDIA's compiler unrolls a checked loop, but uses more registers. */
#ifdef __NV_CL_C_VERSION
STATIC __attribute__((noinline)) void clk__report_by_call(volatile __global clk__record *record, uint launch,
        uint kind, uint site, uint object, long a, long b, long c, ulong x, ulong y, ulong z) {
    clk__report(record, launch, kind, site, object, a, b, c, x, y, z);
}
#else
#define clk__report_by_call clk__report
#endif

/* Whether any work-item has faulted. */
INLINE uint clk__any_fault(__private clk__state *s) {
    return s->record->kind;
}

/* Offsets are unsigned, so that they wrap, and a negative one is too large. */
INLINE int clk__within(__private clk__state *s, uint site, uint object, ulong offset, ulong bytes,
                       ulong size, uint misalignment, uint align) {
    int inside = (bytes <= size) & (offset <= size - bytes);
    if (__builtin_expect(inside & (misalignment == 0), 1))
        return 1;
    s->clk__faulted = 1;
    if (s->reports_by_call)
        clk__report_by_call(s->record, s->launch, inside ? 2 : 1, site, object, offset, bytes, align, size, 0, 0);
    else
        clk__report(s->record, s->launch, inside ? 2 : 1, site, object, offset, bytes, align, size, 0, 0);
    return 0;
}

/* Keeps a 64-bit index from wrapping back into bounds when it is scaled. */
INLINE long clk__narrow(long index) {
    return index > 0x10000000000L ? 0x10000000000L : index < -0x10000000000L ? -0x10000000000L : index;
}

INLINE int clk__lane(__private clk__state *s, uint site, uint object, long lane, ulong lanes) {
    return clk__within(s, site, object, lane, 1, lanes, 0, 1) ? (int)lane : 0;
}

/* The bytes from the first to the last of `count` elements. */
INLINE ulong clk__span(ulong count, ulong stride, ulong bytes) {
    return (count | stride) >> 40 || mul_hi(count, stride) || (count * stride) >> 48
        ? (count ? (ulong)1 << 62 : 0)
        : (count ? ((count - 1) * stride + 1) * bytes : 0);
}

INLINE long clk__floor(float position) {
    return position >= 0.0f && position < 0x1p40f ? (long)position
         : position < 0.0f && position > -0x1p40f ? (long)floor(position) : -0x10000000000L;
}

/* An extent of zero marks a dimension that the image lacks. */
INLINE int clk__pixel(__private clk__state *s, uint site, uint object, long x, long y, long z,
                      ulong width, ulong height, ulong depth) {
    int inside = ((ulong)x < width) & (height == 0 | (ulong)y < height) & (depth == 0 | (ulong)z < depth);
    if (__builtin_expect(inside, 1))
        return 1;
    s->clk__faulted = 1;
    clk__report(s->record, s->launch, 3, site, object, x, y, z, width, height, depth);
    return 0;
}

/* Whether `yes` holds for any work-item of the group, all of which must call this. */
INLINE int clk__any(__private clk__state *s, int yes) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0)
        *s->ballot = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (yes)
        atomic_or(s->ballot, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *s->ballot;
}
