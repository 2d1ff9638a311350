//! Barriers that only part of a group reaches. C leaves these undefined, so each states what it expects.

use super::part::{Effect, Part};

pub const PARTS: &[Part] = &[
    Part::new(
        "return-before-barrier",
        "if ($((x | 1) >= n ~ (me & 2) ~ in[x / 2] > 9 ~ y == 1 ~ (x / 2 + y) % 3 == 0)) return;
        int sum = 0, rounds = $(1 ~ n & 3 ~ 2 ~ in[1] & 3);
        for (int i = 0; i < rounds; i++) {
            tile$k[flat] = x + i;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += tile$k[flat ^ 1] - i;
            $(~ if (me $below i) $touch($b[x + i]) ~ for (int j = 0; j < me; j++) $touch($b[j]))
            barrier(CLK_LOCAL_MEM_FENCE);
            $(~ ~ if (me / 2 == i) return;)
        }
        $expect(sum == rounds * (x ^ 1))
        $touch($b[x $nudge])",
    )
    .with(Effect::ReturnBeforeBarrier),
    Part::new(
        "helper-returns-before-barrier",
        "int stays = $((x | 1) < n ~ me & 2 ~ in[x / 2] > 9), v = swap$k(tile$k, flat, x, stays);
        $expect(v == (stays ? x ^ 1 : 40))
        $(~ barrier(CLK_LOCAL_MEM_FENCE);) $use",
    )
    .after(
        "int swap$k(local int *tile, int flat, int value, int stays) {
    $(volatile ~) int kept[2] = {0, 1};
    if (!stays) return 40;
    tile[flat] = value;
    $(~ for (int i = 0; i < 2; i++)) barrier(CLK_LOCAL_MEM_FENCE);
    return tile[flat ^ kept[stays != 0]];
}",
    )
    .with(Effect::Barrier),
    Part::new(
        "parted-group",
        "int v = $small;
        $(if ($condition) barrier(CLK_GLOBAL_MEM_FENCE);
        ~ if ($condition) { barrier(CLK_GLOBAL_MEM_FENCE); v = 3; } else barrier(CLK_LOCAL_MEM_FENCE);
        ~ for (int i = $atom; i < $count; i += $positive) { $fuel barrier(CLK_GLOBAL_MEM_FENCE); $touch($b[i]) }
        ~ for (int i = 0; i < $count; i++) { if ($condition) $(break ~ continue); barrier(CLK_GLOBAL_MEM_FENCE); }
        ~ switch ($atom & 3) { case 0: barrier(CLK_GLOBAL_MEM_FENCE); case 1: v++; }
        ~ back$k: barrier(CLK_GLOBAL_MEM_FENCE); if (++fuel < $count) goto back$k;
        ~ if ($condition) goto in$k; if (n) { v = 1; in$k: barrier(CLK_GLOBAL_MEM_FENCE); }
        ~ v = waited$k($condition); $touch($b[v - 50]))
        $use",
    )
    .after("int waited$k(int waits) { if (waits) barrier(CLK_GLOBAL_MEM_FENCE); return 50; }")
    .with(Effect::Barrier),
    Part::new(
        "misused-event",
        "event_t copied[2];
        copied[0] = async_work_group_copy(tile$k, in + $(0 ~ n ~ get_group_id(0)), $(1 ~ 4 ~ m & 7), 0);
        $(~ $touch($b[x $nudge]))
        $(~ wait_group_events($(1 ~ 2), copied); ~ for (int i = 0; i < (n & 3); i++) wait_group_events(1, copied);)
        barrier(CLK_LOCAL_MEM_FENCE);
        int v = tile$k[0]; $use",
    )
    .with(Effect::Barrier),
    Part::new("sub-groups", "int v = among$k($(n & 3 ~ 2 ~ 0)); $expect(v == 7) $use")
        .after(
            "int among$k(int rounds) {
    int result = 7;
#if defined(cl_intel_subgroups) || defined(cl_khr_subgroups)
    uint id = get_sub_group_id(), lane = get_sub_group_local_id(), size = get_sub_group_size();
    $(if (id & 1) return 7; ~ if (lane > 1) return 7; size = min(size, 2u); ~)
    for (int i = $(0 ~ id); i < rounds; i++)
        result += $(sub_group_reduce_add(1u) - size ~ sub_group_reduce_max(-3 - (int)lane) + 3
            ~ sub_group_reduce_min(sub_group_broadcast(lane + 5, 0)) - 5
            ~ sub_group_broadcast(lane + 5, 0) - 5 ~ !sub_group_all(lane < size));
#endif
    return result;
}",
        )
        .with(Effect::Barrier),
];
