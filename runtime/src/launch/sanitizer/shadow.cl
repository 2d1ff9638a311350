/* The start of a launch's shadow memory, which `layout.rs` fills in. Positions count words from that start. */

/* One for each object of the file. It is all zeros unless the launch tracks the object. */
typedef struct {
    ulong flags, bytes;
    /* It has a cell for every `1 << shift` bytes. `cells` is a position in a region, or else a cell's number. */
    ulong shift, cells;
    /* What a race in it is said to be on: an argument that is written, and any other with the same memory. */
    ulong name, alias;
    /* For an output: a tally, and then a bit for each element that has been written. */
    ulong marks, element_bytes, elements, first_write;
    ulong width, height;
    ulong sampler;
} clk__object;

typedef struct {
    ulong size[3], offset[3];
    /* Whether barriers count for global memory. Each of its cells is then a pair: one for groups, one for their members. */
    ulong orders_global;
    ulong findings;
    /* A running group leases a region, which has the cells of its `__local` memory. */
    ulong leases, regions, region_count, region_words;
    /* With pages, only some of the cells of global memory exist, and `keys` says which. */
    ulong cells, keys, page_count;
    ulong object_count;
} clk__header;

/* The first of its kind. Work-items are numbered along the whole grid, row by row. */
typedef struct {
    uint is_claimed, probe, object, work_item;
    long at[2];
    /* For a race: where the other access is noted, and the first work-item and the shape of its party. */
    ulong witness;
    uint other, shape[2], unused[3];
} clk__finding;

/* The tally of an output. The first unwritten element is kept inverted, so that zero means none. */
#define CLK__WRITTEN 0
#define CLK__FIRST_UNWRITTEN 1
/* What it held before the launch was used, so it is no output after all. */
#define CLK__IS_INPUT 2

/* A witness is a probe, and below that the position of a work-item in its group. */
#define CLK__MEMBER(witness) ((witness) & ((1u << CLK__MEMBER_BITS) - 1))

#define CLK__HEADER(shadow) ((__global const clk__header *)(shadow))
#define CLK__OBJECTS(shadow) ((__global const clk__object *)(CLK__HEADER(shadow) + 1))
#define CLK__FINDING(shadow, kind) ((volatile __global clk__finding *)((shadow) + CLK__HEADER(shadow)->findings) + (kind))
