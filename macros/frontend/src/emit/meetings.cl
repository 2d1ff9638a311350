/* Each poll of the group writes its number into one of two pairs of ballots, so none is ever cleared,
   and one barrier is enough: a pair is written again only after all have read it. */
CLK__INLINE void clk__cast(__private clk__state *state, int is_present, int is_absent) {
    uint number = ++state->number;
    if (is_present)
        state->ballot[number % 2 * 2] = number;
    if (is_absent)
        state->ballot[number % 2 * 2 + 1] = number;
}

CLK__INLINE int clk__was_cast(__private clk__state *state, uint ballot) {
    return (uint)state->ballot[state->number % 2 * 2 + ballot] == state->number;
}

CLK__INLINE int clk__any_in_group(__private clk__state *state, int yes) {
    clk__cast(state, yes, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    return clk__was_cast(state, 0);
}

/* PoCL makes sub-group functions out of the whole group's barriers. */
#if CLK__UNCONDITIONAL_BARRIERS
#define clk__any_in_sub_group clk__any_in_group
#else
#define clk__any_in_sub_group(state, yes) sub_group_any(yes)
#endif

/* A work-item that has faulted counts as both, which ends the work of all that meet it. */
#define CLK__IS_PRESENT ((skip == 0) | (state->key != 0))
#define CLK__IS_ABSENT(excused) ((skip != 0) & (excused <= (skip != CLK__RETURNED)) | (state->key != 0))

/* Returns the new `skip`. If some came to the meeting and some did not, none does anything more. */
CLK__INLINE uint clk__meet(
    __private clk__state *state, uint skip, int any_present, int any_absent, int is_absent, clk__key key
) {
    state->is_attended = (any_present != 0) & !any_absent;
    if (__builtin_expect(!any_present | !any_absent, 1))
        return skip;
    if (!state->key)
        state->role = is_absent ? CLK__ABSENTEE : CLK__BYSTANDER;
    state->has_parted = 1;
    clk__test(state, 0, key, 0);
    return CLK__NOWHERE;
}

#define CLK__MEET_GROUP(wait, excused, key) \
    clk__cast(state, CLK__IS_PRESENT, CLK__IS_ABSENT(excused)); \
    wait; \
    skip = clk__meet(state, skip, clk__was_cast(state, 0), clk__was_cast(state, 1), CLK__IS_ABSENT(excused), key);

#define CLK__MEET_SUB_GROUP(excused, key) { \
    int any_present = sub_group_any(CLK__IS_PRESENT), any_absent = sub_group_any(CLK__IS_ABSENT(excused)); \
    skip = clk__meet(state, skip, any_present, any_absent, CLK__IS_ABSENT(excused), key); \
}
