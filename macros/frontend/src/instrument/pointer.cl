/* A pointer as its object and an offset, so that no stray address is ever formed.
   `doubt` is all ones once a cast may have misaligned it. */
typedef struct {
    SPACE char *clk__base;
    ulong clk__offset, size;
    uint clk__object, doubt;
} POINTER;

INLINE POINTER POINTER_to(SPACE char *base, ulong size, uint object) {
    POINTER p = { base, 0, size, object, 0 };
    return p;
}

INLINE POINTER POINTER_add(POINTER p, ulong bytes) {
    p.clk__offset += bytes;
    return p;
}

INLINE POINTER POINTER_doubt(POINTER p) {
    p.doubt = ~0u;
    return p;
}

INLINE size_t POINTER_address(POINTER p) {
    return (size_t)p.clk__base + (size_t)p.clk__offset;
}

/* Checks `bytes` at `member` bytes past `p`, which must itself be aligned. */
INLINE int POINTER_check(__private clk__state *s, uint site, POINTER p, ulong member, ulong bytes, uint align) {
    uint misalignment = p.doubt ? (uint)POINTER_address(p) & (align - 1) : 0;
    return clk__within(s, site, p.clk__object, p.clk__offset + member, bytes, p.size, misalignment, align);
}
