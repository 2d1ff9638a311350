//! Valid code that some driver gets wrong as it is written, so each part states what it expects.

use super::part::{Effect, Part};

pub const PARTS: &[Part] = &[
    Part::new(
        "receding-loop",
        "$(uint ~ size_t ~ ushort) start = $count, i = start; int rounds = 0;
        $(for (; i $(<= start ~ < start + 1 ~ <= start + 2); $(i-- ~ i += -1)) { rounds++; $touch($b[i $nudge]) }
        ~ do { rounds++; $touch($b[i]) } while (start >= --i);
        ~ for (;; i--) { if (i > start) break; rounds++; $touch($b[start - i]) }
        ~ for (; i <= start && in[i & 63] != 0x12345678; i--) { rounds++; $touch($b[i]) })
        $expect(rounds == start + 1)",
    ),
    Part::new(
        "jump-into-loop",
        "int turn = 0, at = 0; tile$k[flat] = 0;
        for (int i = 0; i < $(1 ~ (n & 3) ~ (in[group] & 3)); i++) {
            int j = 0;
            if ($own_test) goto in$k;
            for (; j < $((x & 3) ~ (m & 3) ~ 2); j++) { $own_flow in$k: at += j; $own_flow }
            $group_flow
        }
        $touch($b[at])",
    )
    .after(
        "int trade$k(local int *tile, int flat, int value) {
    tile[flat] = value; barrier(CLK_LOCAL_MEM_FENCE);
    value = tile[flat ^ 1]; barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}",
    )
    .with(Effect::Barrier),
];
