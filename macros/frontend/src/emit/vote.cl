/* Whether `yes` holds for any work-item of the group, all of which must call this. */
CLK__INLINE int clk__any(__private clk__state *state, int yes) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0)
        *state->ballot = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (yes)
        atomic_or(state->ballot, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *state->ballot;
}
