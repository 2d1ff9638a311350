/* What runs after a sanitized launch, and puts its finding in the fault record. */

/* As `FaultRecord`. */
typedef struct {
    uint is_filled, launch, site, object;
    long at[2];
    ulong extent[3], work_item[3];
} clk__record;

/* One work-item for each word of an output's marks. */
__kernel void tally(__global uint *shadow, uint object) {
    __global const clk__object *output = CLK__OBJECTS(shadow) + object;
    __global uint *tally = shadow + output->marks;
    ulong first = (ulong)get_global_id(0) * 32;
    if (first >= output->elements)
        return;
    uint bits = tally[CLK__TALLY_WORDS + first / 32], lowest_unset = 31 - clz(~bits & (bits + 1));
    if (bits)
        atomic_add(tally + CLK__WRITTEN, popcount(bits));
    if (~bits && first + lowest_unset < output->elements)
        atomic_max(tally + CLK__FIRST_UNWRITTEN, ~(uint)(first + lowest_unset));
}

void global_id(__global const clk__header *header, ulong number, __global ulong *id) {
    id[0] = header->offset[0] + number % header->size[0];
    id[1] = header->offset[1] + number / header->size[0] % header->size[1];
    id[2] = header->offset[2] + number / header->size[0] / header->size[1];
}

void name_other_access(__global uint *shadow, volatile __global clk__finding *race, __global clk__record *record) {
    __global const clk__header *header = CLK__HEADER(shadow);
    uint witness = shadow[race->witness], member = CLK__MEMBER(witness), width = race->shape[0], height = race->shape[1];
    ulong number = race->other;
    if (width)
        number += (member / width / height * header->size[1] + member / width % height) * header->size[0] + member % width;
    global_id(header, number, record->extent);
    record->object = CLK__OBJECTS(shadow)[race->object].name;
    record->at[1] = CLK__OBJECTS(shadow)[race->object].alias << 32 | witness >> CLK__MEMBER_BITS;
}

/* An output of which nothing was written is taken to be one that the launch had no use for. */
void find_unwritten(__global uint *shadow) {
    volatile __global clk__finding *finding = CLK__FINDING(shadow, CLK__Unwritten);
    for (uint object = 0; object < CLK__HEADER(shadow)->object_count; object++) {
        __global const clk__object *output = CLK__OBJECTS(shadow) + object;
        __global uint *tally = shadow + output->marks;
        if (output->flags & CLK__IS_OUTPUT && !tally[CLK__IS_INPUT] && tally[CLK__WRITTEN] && tally[CLK__FIRST_UNWRITTEN]) {
            finding->is_claimed = 1;
            finding->probe = output->first_write;
            finding->object = object;
            finding->at[0] = ~tally[CLK__FIRST_UNWRITTEN] * output->element_bytes;
            return;
        }
    }
}

/* One work-item. A fault that a guard found, or an earlier launch's, stays. */
__kernel void conclude(__global uint *shadow, uint launch, __global clk__record *record) {
    find_unwritten(shadow);
    uint kind = 0;
    while (kind < CLK__KINDS && !CLK__FINDING(shadow, kind)->is_claimed)
        kind++;
    if (kind == CLK__KINDS || record->is_filled)
        return;
    volatile __global clk__finding *finding = CLK__FINDING(shadow, kind);
    __global const clk__object *object = CLK__OBJECTS(shadow) + finding->object;
    record->is_filled = 1 | (kind + 1) << CLK__KIND_SHIFT;
    record->launch = launch;
    record->site = finding->probe;
    record->object = finding->object;
    record->at[0] = finding->at[0];
    record->at[1] = finding->at[1];
    global_id(CLK__HEADER(shadow), finding->work_item, record->work_item);
    if (kind == CLK__Race)
        name_other_access(shadow, finding, record);
    if (kind == CLK__Unwritten) {
        record->extent[0] = shadow[object->marks + CLK__WRITTEN];
        record->extent[1] = object->elements;
    }
    if (object->width && kind >= CLK__Race) {
        ulong pixel = finding->at[0] >> object->shift, row = pixel / object->width;
        record->is_filled |= CLK__IN_IMAGE;
        record->at[0] = row % object->height << 32 | pixel % object->width;
        record->at[1] = row / object->height << 32 | (uint)record->at[1];
    }
}
