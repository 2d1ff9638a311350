/* Built-ins and keywords that some drivers must not see as they are. These come before all other code. */

/* rusticl drops an exit of a loop whose rounds it can count. This mixes in a zero that it cannot know. */
#if CLK__HIDES_CONDITIONS
#define if(condition) if (!(condition) == (get_work_dim() > 3))
#define switch(value) switch ((value) + (get_work_dim() > 3))
#endif

/* PoCL 7 goes wrong if the optimiser merges calls for different axes into one whose axis varies. */
#if CLK__FIXES_AXES
#define CLK__UNMERGED(call) ({ size_t clk__value; __attribute__((nomerge)) clk__value = call; clk__value; })
#define get_num_groups(axis) CLK__UNMERGED(get_num_groups(axis))
#define get_global_size(axis) CLK__UNMERGED(get_global_size(axis))
#define get_local_size(axis) CLK__UNMERGED(get_local_size(axis))
#define get_global_id(axis) CLK__UNMERGED(get_global_id(axis))
#define get_group_id(axis) CLK__UNMERGED(get_group_id(axis))
#define get_local_id(axis) CLK__UNMERGED(get_local_id(axis))
#endif

/* Its global id can be stale, unlike these values. */
#if CLK__COMPUTES_GLOBAL_IDS
#undef get_global_id
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis) + get_global_offset(axis))
#endif

/* Intel's compiler turns a test of an id into the limits of its loop over the group, and can let in work-items that
   fail the test. A zero that seems to vary hides the id. */
#if CLK__HIDES_IDS
#ifndef get_global_id
#define get_global_id(axis) (get_global_id(axis) + (get_work_dim() > 3) * get_global_id(1))
#endif
#define get_local_id(axis) (get_local_id(axis) + (get_work_dim() > 3) * get_local_id(1))
#endif

