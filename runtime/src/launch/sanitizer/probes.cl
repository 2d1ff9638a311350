/* What the probes of sanitized code call.

   An access has a party, which is a work-item or a group, and a kind. Two accesses race if they differ in both,
   and no barrier lies between them. So a cell need only keep two: the first, and the first that differs from it.
   Whichever order they come in, a set of accesses with a race has one that differs from a kept one in both.
   Each is kept by one compare-and-exchange of 32 bits, so nothing here waits or retries.

   A cell that barriers apply to stamps its words with the number of barriers that the group has passed, its epoch.
   A word from an earlier epoch counts as empty. */

/* A `static` function that is not called costs no build time. */
#if __OPENCL_C_VERSION__ >= 120
#define CLK__STATIC static
#else
#define CLK__STATIC
#endif
/* Large kernels have thousands of probes. Calls also keep PoCL from running these loops in step across a group. */
#define CLK__APART CLK__STATIC __attribute__((noinline))
#define CLK__ALWAYS CLK__STATIC __attribute__((always_inline))

#define CLK__READ 0
#define CLK__ATOMIC 1
#define CLK__WRITE 2
/* Of another value than the cell's first write. */
#define CLK__OTHER_WRITE 3
#define CLK__KIND_BITS 2
/* These two are never kept. A peek is a read that cannot race, and an atomic store sets its memory. */
#define CLK__PEEK 4
#define CLK__ATOMIC_STORE 5

/* A cell's words: two accesses, a witness for each, and a hash of the first value that was written. */
#define CLK__WITNESSES 2
#define CLK__VALUE 4

/* The stamp of a cell that no barrier applies to. */
#define CLK__FOR_EVER 0x80000000u
/* A hash has room for only this much of its epoch, and one bit that is always set. A stale one can only hide a race. */
#define CLK__HASH_STAMP 0x7ffu
#define CLK__MOST_TRIES 256

typedef ushort __attribute__((may_alias)) clk__any_ushort;
typedef uint __attribute__((may_alias)) clk__any_uint;
typedef volatile __global uint *clk__words;

typedef struct {
    /* Any vector fits, and a built-in may store one here. */
    ulong scratch[16] __attribute__((aligned(128)));
    __global uint *shadow;
    __global const clk__object *objects;
    clk__words region, lease;
    /* The cell of the latest access, and the last step of a tree reduction that had an odd stride. */
    clk__words last_cell, fold_cell;
    ulong fold_offset;
    uint fold_probe, fold_object, fold_stride, fold_access;
    /* How many cells that step stored, of which `fold_cell` is the last. */
    uint fold_count;
    uint number, group, first_in_group, position, shape[2], group_size;
    /* Its party within the group, and how many bits that and a kind take. */
    uint member, stamp_shift;
    /* For global memory, and then for `__local`. Zero once there have been too many barriers to count. */
    uint epoch[2];
    /* A race has been found, and its cell must stay as it is until the launch has been concluded. */
    uint is_over;
    uint result_note;
} clk__sanitizer;
typedef char clk__sanitizer_has_its_size[sizeof(clk__sanitizer) <= CLK__STATE_BYTES ? 1 : -1];

#define CLK__SCRATCH ((__private uchar *)sanitizer->scratch)
#define CLK__IS_TRACKED(object) (sanitizer->objects[object].flags != 0)

CLK__ALWAYS void clk__start(__private clk__sanitizer *sanitizer, __global uint *shadow) {
    __global const clk__header *header = CLK__HEADER(shadow);
    uint width = header->size[0], height = header->size[1];
    uint x = get_global_id(0) - header->offset[0], y = get_global_id(1) - header->offset[1];
    uint z = get_global_id(2) - header->offset[2];
    uint local_x = get_local_id(0), local_y = get_local_id(1), local_z = get_local_id(2);
    sanitizer->shadow = shadow;
    sanitizer->objects = CLK__OBJECTS(shadow);
    sanitizer->number = (z * height + y) * width + x;
    sanitizer->first_in_group = sanitizer->number - ((local_z * height + local_y) * width + local_x);
    sanitizer->group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    sanitizer->shape[0] = get_local_size(0);
    sanitizer->shape[1] = get_local_size(1);
    sanitizer->group_size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    sanitizer->member = sanitizer->position = (local_z * sanitizer->shape[1] + local_y) * sanitizer->shape[0] + local_x;
    sanitizer->stamp_shift = 32 - clz(sanitizer->group_size) + CLK__KIND_BITS;
    sanitizer->epoch[0] = sanitizer->epoch[1] = 1;
}

/* Returns whether this is the launch's first finding of its kind. */
CLK__APART int clk__find(__private clk__sanitizer *sanitizer, uint kind, uint probe, uint object, long first, long second) {
    volatile __global clk__finding *finding = CLK__FINDING(sanitizer->shadow, kind);
    if (finding->is_claimed || atomic_xchg(&finding->is_claimed, 1))
        return 0;
    finding->probe = probe;
    finding->object = object;
    finding->work_item = sanitizer->number;
    finding->at[0] = first;
    finding->at[1] = second;
    return 1;
}

CLK__APART void clk__pass_barrier(__private clk__sanitizer *sanitizer, uint fences) {
    uint global_epoch = sanitizer->epoch[0], local_epoch = sanitizer->epoch[1], most = ~0u >> sanitizer->stamp_shift;
    sanitizer->epoch[0] = (global_epoch + (global_epoch && (fences & ~CLK_LOCAL_MEM_FENCE))) & most;
    sanitizer->epoch[1] = (local_epoch + (local_epoch && (fences & CLK_LOCAL_MEM_FENCE))) & most;
    sanitizer->is_over = CLK__FINDING(sanitizer->shadow, CLK__Race)->is_claimed;
}

/* A lease is its group's number plus one, and how many of the group are still running. */
CLK__APART void clk__lease_region(__private clk__sanitizer *sanitizer) {
    if (sanitizer->position != 0)
        return;
    clk__words leases = sanitizer->shadow + CLK__HEADER(sanitizer->shadow)->leases;
    uint count = CLK__HEADER(sanitizer->shadow)->region_count, at = sanitizer->group % count;
    /* Only running groups hold leases, so one comes free. */
    while (leases[2 * at] || atomic_cmpxchg(leases + 2 * at, 0, sanitizer->group + 1))
        at = at + 1 < count ? at + 1 : 0;
    atomic_xchg(leases + 2 * at + 1, sanitizer->group_size);
}

CLK__APART void clk__clear_region(__private clk__sanitizer *sanitizer) {
    __global const clk__header *header = CLK__HEADER(sanitizer->shadow);
    clk__words leases = sanitizer->shadow + header->leases;
    uint count = header->region_count, words = header->region_words, at = sanitizer->group % count;
    for (uint tries = 1; tries < count && leases[2 * at] != sanitizer->group + 1; tries++)
        at = at + 1 < count ? at + 1 : 0;
    sanitizer->lease = leases + 2 * at;
    sanitizer->region = sanitizer->shadow + header->regions + (ulong)at * words;
    sanitizer->is_over = CLK__FINDING(sanitizer->shadow, CLK__Race)->is_claimed;
    if (sanitizer->is_over)
        return;
    for (uint word = 4 * sanitizer->position; word < words; word += 4 * sanitizer->group_size)
        *(volatile __global uint4 *)(sanitizer->region + word) = (uint4)0;
}

CLK__APART void clk__leave_region(__private clk__sanitizer *sanitizer) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_dec(sanitizer->lease + 1) == 1)
        atomic_xchg(sanitizer->lease, 0);
}

/* What `word` holds under the stamp of `own`, which is put there if it is the first. */
CLK__ALWAYS uint clk__keep(clk__words word, uint own, uint stamp_mask, __private int *is_first) {
    uint old = *word;
    *is_first = 0;
    if (!((old ^ own) & stamp_mask))
        return old;
    uint seen = atomic_cmpxchg(word, old, own);
    *is_first = seen == old;
    return (seen ^ own) & stamp_mask ? own : seen;
}

/* Adds an access to a cell. Returns the witness of one that it races with, and that one's party; or else null. */
CLK__ALWAYS clk__words clk__visit(
    clk__words cell, uint stamp, uint stamp_mask, __private uint *party, uint kind, uint hash, uint hash_mask, uint witness
) {
    int is_first;
    if (kind == CLK__WRITE && clk__keep(cell + CLK__VALUE, hash, hash_mask, &is_first) != hash)
        kind = CLK__OTHER_WRITE;
    uint own = stamp | *party << CLK__KIND_BITS | kind;
    uint kept = clk__keep(cell, own, stamp_mask, &is_first), differs = kept ^ own;
    if (differs && !((differs & 3) && (differs >> CLK__KIND_BITS))) {
        kept = clk__keep(++cell, own, stamp_mask, &is_first);
        differs = kept ^ own;
    }
    if (is_first)
        cell[CLK__WITNESSES] = witness;
    *party = (kept & ~stamp_mask) >> CLK__KIND_BITS;
    return (differs & 3) && (differs >> CLK__KIND_BITS) ? cell + CLK__WITNESSES : (clk__words)0;
}

CLK__ALWAYS uint clk__hash(__private const uchar *value, uint bytes) {
    uint hash = bytes == 1 ? *value : bytes == 2 ? *(__private const clk__any_ushort *)value : *(__private const clk__any_uint *)value;
    for (uint at = 4; at < bytes; at += 4)
        hash = rotate(hash * 0x9e3779b1u, 15u) + *(__private const clk__any_uint *)(value + at);
    return (hash ^ hash >> 16) * 0x85ebca6bu;
}

/* The number of the place where a cell of global memory is kept, or -1 if there is no room. */
CLK__APART long clk__page_in(__global uint *shadow, ulong cell) {
    clk__words keys = shadow + CLK__HEADER(shadow)->keys;
    uint count = CLK__HEADER(shadow)->page_count, key = (cell >> CLK__PAGE_BITS) + 1;
    uint at = mul_hi(key * 0x9e3779b1u, count), owner = 0;
    for (uint tries = 0; tries < CLK__MOST_TRIES; tries++) {
        owner = keys[at] ? keys[at] : atomic_cmpxchg(keys + at, 0, key);
        if (owner == 0 || owner == key)
            return (ulong)at << CLK__PAGE_BITS | (cell & ((1 << CLK__PAGE_BITS) - 1));
        at = at + 1 < count ? at + 1 : 0;
    }
    return -1;
}

/* The witness may not be written yet, so it is read when the launch is concluded. */
CLK__APART void clk__find_race(
    __private clk__sanitizer *sanitizer, uint probe, uint object, ulong offset, clk__words witness, uint other, int is_group
) {
    volatile __global clk__finding *finding = CLK__FINDING(sanitizer->shadow, CLK__Race);
    if (clk__find(sanitizer, CLK__Race, probe, object, offset, 0)) {
        finding->witness = witness - sanitizer->shadow;
        finding->other = other;
        finding->shape[0] = is_group ? sanitizer->shape[0] : 0;
        finding->shape[1] = sanitizer->shape[1];
    }
}

CLK__ALWAYS void clk__look_for_race(
    __private clk__sanitizer *sanitizer, uint probe, uint object, ulong offset, clk__words cell, int is_local, uint kind, uint hash
) {
    uint own = probe << CLK__MEMBER_BITS | CLK__MEMBER(sanitizer->position), party;
    clk__words witness;
    if (!is_local) {
        int is_group = CLK__HEADER(sanitizer->shadow)->orders_global;
        party = is_group ? sanitizer->first_in_group : sanitizer->number;
        witness = clk__visit(cell, CLK__FOR_EVER, CLK__FOR_EVER, &party, kind, hash | 1, 1, own);
        if (witness)
            clk__find_race(sanitizer, probe, object, offset, witness, party, is_group);
        /* Once two groups share memory, any two kinds are a race. So the members' cell is left to the first group. */
        if (!is_group || (*cell & ~CLK__FOR_EVER) >> CLK__KIND_BITS != sanitizer->first_in_group)
            return;
        cell += CLK__CELL_WORDS;
    }
    uint epoch = is_local ? sanitizer->epoch[1] : sanitizer->epoch[0], shift = sanitizer->stamp_shift;
    if (!epoch)
        return;
    sanitizer->last_cell = cell;
    /* A work-item needs no barrier to read its own partial result, and then the cell does not show the read. */
    if (kind != CLK__WRITE && cell <= sanitizer->fold_cell && cell + sanitizer->fold_count * CLK__CELL_WORDS > sanitizer->fold_cell)
        sanitizer->fold_cell = 0;
    party = sanitizer->member;
    hash = (hash & ~CLK__HASH_STAMP) | ((epoch << 1 | 1) & CLK__HASH_STAMP);
    witness = clk__visit(cell, epoch << shift, ~0u << shift, &party, kind, hash, CLK__HASH_STAMP, own);
    if (witness)
        clk__find_race(sanitizer, probe, object, offset, witness, sanitizer->first_in_group, 1);
}

CLK__APART void clk__mark(__global uint *shadow, __global const clk__object *output, ulong offset, ulong bytes, uint kind) {
    clk__words tally = shadow + output->marks, bits = tally + CLK__TALLY_WORDS;
    ulong last = (offset + bytes - 1) / output->element_bytes;
    for (ulong element = offset / output->element_bytes; element <= last && !tally[CLK__IS_INPUT]; element++) {
        if (bits[element / 32] >> element % 32 & 1)
            continue;
        if (kind == CLK__WRITE)
            atomic_or(bits + element / 32, 1u << element % 32);
        else
            atomic_xchg(tally + CLK__IS_INPUT, 1);
    }
}

/* `value` points to what a write stores. */
CLK__APART void clk__access(
    __private clk__sanitizer *sanitizer, uint probe, uint object, ulong offset, ulong bytes, uint kind, __private const uchar *value
) {
    __global uint *shadow = sanitizer->shadow;
    __global const clk__header *header = CLK__HEADER(shadow);
    __global const clk__object *tracked = sanitizer->objects + object;
    uint flags = tracked->flags, shift = tracked->shift, count = bytes >> shift;
    int is_local = (flags & CLK__IS_LOCAL) != 0, sets = kind == CLK__WRITE || kind == CLK__ATOMIC_STORE;
    sanitizer->last_cell = 0;
    /* The host has no cells for an array whose size only the driver knows. */
    if (!count || offset >= tracked->bytes || bytes > tracked->bytes - offset)
        return;
    if (flags & CLK__IS_OUTPUT)
        clk__mark(shadow, tracked, offset, bytes, kind);
    if (!(flags & (CLK__IS_LOCAL | CLK__MAY_RACE)) || sanitizer->is_over)
        return;
    /* A vector or a struct may be read whole for the part of it that is set. */
    int is_set = !is_local || sets;
    for (uint step = 0; step < count; step++) {
        ulong index = (offset >> shift) + step;
        clk__words cell;
        if (is_local) {
            cell = sanitizer->region + tracked->cells + index * CLK__CELL_WORDS;
            is_set |= cell[CLK__VALUE] != 0;
        } else {
            long number = header->page_count ? clk__page_in(shadow, tracked->cells + index) : tracked->cells + index;
            if (number < 0) {
                clk__find(sanitizer, CLK__OutOfShadow, probe, object, 0, 0);
                return;
            }
            cell = shadow + header->cells + (number * CLK__CELL_WORDS << header->orders_global);
        }
        if (flags & CLK__MAY_RACE && kind != CLK__PEEK) {
            uint hash = kind == CLK__WRITE ? clk__hash(value + (step << shift), 1 << shift) : 0;
            uint kept_kind = kind == CLK__ATOMIC_STORE ? CLK__ATOMIC : kind;
            clk__look_for_race(sanitizer, probe, object, index << shift, cell, is_local, kept_kind, hash);
        }
        /* Any value but zero shows that the cell is set, and an even one has no stamp. */
        if (is_local && sets && !cell[CLK__VALUE])
            atomic_cmpxchg(cell + CLK__VALUE, 0, 2);
    }
    if (!is_set)
        clk__find(sanitizer, CLK__UnsetRead, probe, object, offset, 0);
}

/* An asynchronous copy is a party of its own. The group shares out its elements. */
#define CLK__DEFINE_COPY(name, space) \
    CLK__APART void name( \
        __private clk__sanitizer *sanitizer, space const uchar *start, uint read, uint source, ulong from, \
        uint write, uint target, ulong to, uint bytes, ulong count, ulong from_stride, ulong to_stride \
    ) { \
        uint member = sanitizer->member; \
        sanitizer->member = sanitizer->group_size; \
        for (ulong element = sanitizer->position; element < count; element += sanitizer->group_size) { \
            ulong offset = from + element * from_stride * bytes; \
            for (uint at = 0; at < bytes; at++) \
                CLK__SCRATCH[at] = start[offset + at]; \
            clk__access(sanitizer, read, source, offset, bytes, CLK__READ, CLK__SCRATCH); \
            clk__access(sanitizer, write, target, to + element * to_stride * bytes, bytes, CLK__WRITE, CLK__SCRATCH); \
        } \
        sanitizer->member = member; \
    }
CLK__DEFINE_COPY(clk__copy_from_global, __global)
CLK__DEFINE_COPY(clk__copy_from_local, __local)

/* Follows the probe of the store. */
CLK__APART void clk__note_fold(
    __private clk__sanitizer *sanitizer, uint probe, uint object, ulong offset, ulong bytes, ulong stride
) {
    if (stride % 2 == 0 || stride == 1 || !sanitizer->last_cell)
        return;
    __global const clk__object *tracked = sanitizer->objects + object;
    sanitizer->fold_cell = sanitizer->last_cell;
    /* Only the cells of `__local` memory are sure to lie side by side. */
    sanitizer->fold_count = tracked->flags & CLK__IS_LOCAL ? bytes >> tracked->shift : 1;
    sanitizer->fold_access = *sanitizer->last_cell;
    sanitizer->fold_probe = probe;
    sanitizer->fold_object = object;
    sanitizer->fold_offset = offset;
    sanitizer->fold_stride = stride;
}

/* Once the group has ended: any access after a later barrier would have replaced the one that the cell kept. */
CLK__APART void clk__test_fold(__private clk__sanitizer *sanitizer) {
    if (!sanitizer->fold_cell || !sanitizer->epoch[0] || !sanitizer->epoch[1])
        return;
    for (uint back = 0; back < sanitizer->fold_count; back++)
        if ((*(sanitizer->fold_cell - back * CLK__CELL_WORDS) ^ sanitizer->fold_access) >> sanitizer->stamp_shift)
            return;
    clk__find(
        sanitizer, CLK__LostPartialResult, sanitizer->fold_probe, sanitizer->fold_object, sanitizer->fold_offset,
        sanitizer->fold_stride
    );
}

/* By their bits, which a compiler may not take to be finite. */
CLK__APART void clk__test_floats(
    __private clk__sanitizer *sanitizer, uint probe, uint object, ulong offset, __private const uchar *value, uint size, uint count
) {
    for (uint at = 0; at < size * count; at += size) {
        ulong bits = 0;
        for (uint byte = 0; byte < size; byte++)
#ifdef __ENDIAN_LITTLE__
            bits |= (ulong)value[at + size - 1 - byte] << (56 - 8 * byte);
#else
            bits |= (ulong)value[at + byte] << (56 - 8 * byte);
#endif
        ulong infinity = ~0UL << (64 - (size == 2 ? 5 : size == 4 ? 8 : 11));
        if (bits << 1 >= infinity)
            clk__find(sanitizer, CLK__NotFinite, probe, object, offset + at, bits << 1 != infinity);
    }
}

#define CLK__TEST_FLOATS(probe, object, offset, value, size, count) \
    if (sanitizer->objects[object].flags & CLK__MUST_BE_FINITE) \
        clk__test_floats(sanitizer, probe, object, offset, value, size, count);

CLK__ALWAYS void clk__test_subscript(__private clk__sanitizer *sanitizer, uint probe, long index, long length) {
    if ((ulong)index >= (ulong)length)
        clk__find(sanitizer, CLK__Overrun, probe, 0, index, length);
}

CLK__ALWAYS void clk__test_signed_factor(__private clk__sanitizer *sanitizer, uint probe, int factor) {
    if (((uint)factor + (1u << 23)) >> 24)
        clk__find(sanitizer, CLK__WideFactor, probe, 0, factor, 1);
}

CLK__ALWAYS void clk__test_unsigned_factor(__private clk__sanitizer *sanitizer, uint probe, uint factor) {
    if (factor >> 24)
        clk__find(sanitizer, CLK__WideFactor, probe, 0, factor, 0);
}

CLK__ALWAYS void clk__test_sampler(__private clk__sanitizer *sanitizer, uint probe, uint image, uint undefined) {
    if (undefined)
        clk__find(sanitizer, CLK__UnsuitableSampler, probe, image, undefined, 0);
}

CLK__ALWAYS void clk__test_index(__private clk__sanitizer *sanitizer, uint probe, uint object, ulong offset, uint has_wrapped) {
    if (has_wrapped)
        clk__find(sanitizer, CLK__WrappedIndex, probe, object, offset, 0);
}

/* A `uint` just below 2^32 stands for a small negative number, as in `i + (uint)-1`. */
CLK__ALWAYS ulong clk__widen(long value) {
    return (ulong)value - (value >> 24 == 0xff ? 1UL << 32 : 0);
}

/* Whether `exact` fits neither an `int` nor a type of 32 bits. With run-time constants, the type may turn out wider. */
#define CLK__WRAPS(type, exact) clk__wraps(sizeof(type), (type)-1 < 0, exact)
CLK__ALWAYS uint clk__wraps(uint size, int is_signed, ulong exact) {
    /* An optimiser that knew this to be zero would test a product with an instruction that Oclgrind lacks. */
    ulong zero = (ulong)(get_work_dim() > 3) << 32;
    return (size == 4) & (exact + zero + 0x80000000u >= (is_signed ? 0x100000000UL : 0x180000000UL));
}
