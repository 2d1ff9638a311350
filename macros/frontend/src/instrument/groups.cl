/* Past a barrier that a group may skip, PoCL sends every work-item out by the edge that the first
   one took, which drops the others' checks. So their paths must meet before they leave: at an
   anchor, which no optimiser removes or merges. There PoCL 7 also has a stale global id. */
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(__SPIR__)
#define clk__anchor __asm__ volatile("")
INLINE size_t clk__global_id(uint axis) {
    return get_group_id(axis) * get_local_size(axis) + get_local_id(axis) + get_global_offset(axis);
}
#else
#define clk__anchor
#define clk__global_id get_global_id
#endif
