//! The rest of the language, used as C defines it.

use super::part::{Effect, Part};

pub const PARTS: &[Part] = &[
    Part::new("bits", "int v = as_int($bits); hash += v; $use"),
    Part::new(
        "narrow-types",
        "$(char ~ uchar ~ short ~ ushort) narrow = $bits; bool flag = $bits & 6;
        narrow $(+= ~ -= ~ ^= ~ *= ~ >>=) $atom; $(narrow++; ~ --narrow; ~ flag = !flag; ~ flag += 2; ~)
        int v = narrow + flag; hash += v; $use",
    ),
    Part::new(
        "vectors",
        "uint4 lanes = (uint4)($bits, $bits, (uint2)(u, x)) * (uint4)(3, 5, 7, 9);
        $(lanes.xz = lanes.wy; ~ lanes = lanes.wzyx / (lanes | 1); ~ lanes = lanes > 99u ? lanes : lanes << 3;
        ~ lanes.hi += convert_uint2(as_uchar4(lanes.x).odd); ~ lanes = shuffle(lanes, lanes); ~ lanes[x & 3] = 4;)
        int v = as_int(lanes.$(x ~ y ~ z ~ w)); hash += lanes.x ^ lanes.y ^ lanes.z ^ lanes.w; $use",
    ),
    Part::new(
        "exact-floats",
        "float real = $atom * 0.25f;
        int v = $((int)real ~ convert_int_rte(real) ~ (int)floor(-real) ~ convert_int_sat(real * 1e9f) ~ (uchar)real);
        hash += v; $use",
    ),
    Part::new(
        "vector-memory",
        "$either(hash += $(vload4($atom, $b).w ~ vload3(x, $b + $digit).z ~ vload2(0, $b + $small).y
            ~ (($space int4 *)$b)[x].$(x ~ w) ~ vload8(me, ($space uchar *)$b + 1).s7);
        ~ $(vstore4((int4)(-1), $atom, $b); ~ vstore3((int3)(-1), x, $b + $digit); ~ ((global int4 *)$b)[x].yz = -1;
            ~ ((global int2 *)$b)[$small] = -1; ~ vstore8((uchar8)(255), me, (global uchar *)$b + 1);))",
    ),
    Part::new(
        "atomics",
        "$either($touch($b[me]) ~ $(atomic_inc($b + $small); ~ atomic_add(&$b[$loaded & 31], x);
            ~ atomic_max($b + x % $positive, $small); ~ atomic_cmpxchg($b + $atom, 0, 5); ~ atomic_xchg($b + n, 5);))",
    ),
    Part::new(
        "switch",
        "int at = $digit;
        for (int i = 0; i < $count; i++) {
            switch ($(i ~ x + i ~ $loaded) % 5) {
                case 0: at += 2;
                case 1: at++; $(break; ~ continue; ~)
                default: $touch($b[at]) break;
                case 3: at = $small;
            }
            $(~ $touch($b[at + i]))
        }",
    ),
    Part::new(
        "goto",
        "int at = $atom;
        $(if (at $above n) goto end$k; $touch($b[at]) at = 0; end$k: $touch($b[at $nudge])
        ~ again$k: $touch($b[at]) at += $positive; if (at $below n && ++fuel < 40) goto again$k;
        ~ for (int i = 0; i < n; i++) for (int j = 0; j < 3; j++) { if (i + j == m) goto out$k; at++; }
            at = 1; out$k: $touch($b[at]))",
    ),
    Part::new(
        "do-while",
        "int i = $(0 ~ me);
        do { $(~ if (i == 2) continue; ~ if ($condition) break;) $touch($b[i $nudge]) }
        while ($(++i ~ i++) $below $count);",
    ),
    Part::new(
        "chosen-pointer",
        "$space int *first = $b + $digit, *second = $b + $atom, *both[2] = {first, second};
        $($touch(($condition ? first : second)[x]) ~ $touch(both[$(x ~ n ~ $loaded) & 1][me])
        ~ for (int i = 0; i < $count; i++) { $space int *kept = first; first = second + 1; second = kept; }
            $touch(*first)
        ~ global const int *either = $condition ? in : $b; $either(hash += either[x & 63]; ~ hash += either == in;)
        ~ if ($condition) first = 0; if (first) $touch(first[x]))",
    ),
    Part::new(
        "stored-pointer",
        "int own[4] = {3, 1, 2, 0};
        Cursor$k cursor = { $b + $digit, own }, copy;
        $space int *both[2] = {$b, $b + $atom}, *plain = $b;
        $(advance$k(&cursor, $atom); ~ copy = cursor; copy.at += x; cursor = copy; ~ cursor.at = both[x & 1];
        ~ for (int i = 0; i < $count; i++) advance$k(&cursor, 1); ~ cursor.at = pick$k(both, $(x ~ n) & 1);
        ~ $space int **to = &plain; *to += me; cursor.at = plain;)
        $expect(cursor.order[1] == 1)
        $touch(cursor.at[cursor.order[$(x & 3 ~ $digit)]])",
    )
    .after(
        "typedef struct { $space int *at; int *order; } Cursor$k;
void advance$k(Cursor$k *cursor, int by) { cursor->at += by; }
$space int *pick$k($space int **from, int which) { return from[which]; }",
    ),
    Part::new(
        "packed-struct",
        "$space Packed$k *records = ($space Packed$k *)$b;
        if (x $below n) $touch_any(records[x].$(value ~ tag ~ last))
        hash += sizeof(Packed$k);",
    )
    .after(
        "$(#pragma pack(push, $(1 ~ 2 ~ 4))
typedef struct { char tag; int value; short last; } Packed$k;
#pragma pack(pop)
~ typedef struct __attribute__((packed)) { char tag; long value; char last; } Packed$k;
~ typedef struct { char tag; int value __attribute__((aligned(16))); char last; } Packed$k;)",
    ),
    Part::new(
        "string",
        r#"int v = sizeof(text$k);
        for (int i = 0; i < $(sizeof(text$k) ~ 4 ~ 6); i++) hash = hash * 31 + text$k[i];
        $touch($b[v]) $touch($b[text$k[x % sizeof(text$k)] & 31])"#,
    )
    .after(r#"constant char text$k[] = "$(\u00e9x ~ a\0b ~ \x41\101\n ~ \U0001F600 ~ é\\ ~ \1234)" $(~ "\t\"");"#),
    Part::new(
        "barrier",
        "tile$k[flat] = x * 3 + y;
        barrier(CLK_LOCAL_MEM_FENCE);
        int v = tile$k[flat ^ 1];
        $expect(v == (x ^ 1) * 3 + y) $use",
    )
    .with(Effect::Barrier),
    Part::new(
        "skipped-barrier",
        "int ran = 0, wanted = $(group < n / 8 ~ p > 2 ~ (group & 1) ~ group != m % 3 ~ in[group] > 9);
        $(if (wanted) ~ if (!wanted) ran = 0; else ~ for (int once = 0; once < wanted; once++)) {
            tile$k[flat] = x;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me $(== 0 ~ < 2 ~ & 1)) { $touch($b[x]) hash += 5; }
            ran = tile$k[flat ^ 1] + 1;
        }
        $expect(ran == wanted * ((x ^ 1) + 1))
        if (x $below n) $touch($b[x + 1])",
    )
    .with(Effect::RiskyBarrier),
    Part::new(
        "tile-edge",
        "int width = get_local_size(0), other = 0;
        if ($(x < (n & 63) / width * width ~ x / width == (m & 3) ~ in[x - me] > 9)) {
            for (int i = 0; i < $(1 ~ 2 ~ (n & 3) + 1); i++) {
                tile$k[flat] = x;
                barrier(CLK_LOCAL_MEM_FENCE);
                other = tile$k[flat ^ 1];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            $touch($b[x])
        } else {
            tile$k[flat] = -x;
            barrier(CLK_LOCAL_MEM_FENCE);
            other = -tile$k[flat ^ 1];
            if (x $below n) $touch($b[x + 1])
        }
        $expect(other == (x ^ 1))",
    )
    .with(Effect::RiskyBarrier),
    Part::new(
        "barrier-after-return",
        "if ($(group * 4 >= n ~ m == 7 ~ group == step)) return;
        tile$k[flat] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        int odd = 0;
        if (me & 1) { odd = tile$k[flat - 1] + 1; $touch($b[$small]) }
        $expect(odd == (me & 1) * x)",
    )
    .with(Effect::RiskyBarrier),
    Part::new(
        "local-helper",
        "tile$k[flat] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        int v = peek$k(tile$k, flat ^ 1, n) $(~ + peek$k(tile$k, flat, m) - x);
        $expect(v == (x ^ 1))
        $use",
    )
    .after(
        "$(~ __attribute__((noinline))) int peek$k(local int *tile, int at, int rounds) {
    int seen = tile[at];
    for (int i = 0; i < (rounds & 7); i++) { seen = max(seen, tile[at] - i); $(~ barrier(CLK_LOCAL_MEM_FENCE);) }
    return seen;
}",
    )
    .with(Effect::RiskyBarrier),
    Part::new(
        "reused-tile",
        "int v = $(share$k ~ relay$k)(tile$k, flat, x), later = $(share$k ~ relay$k)(tile$k, flat, 5000);
        $expect(v == x - me && later == 5000)
        $touch($b[$(v + me ~ (v + me) & 63)])",
    )
    .after(
        "$(~ __attribute__((noinline))) int share$k(local int *tile, int flat, int value) {
    tile[flat] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    int first = $(tile[0] ~ tile[0] ~ vload2(0, tile).x);
    barrier(CLK_LOCAL_MEM_FENCE);
    return first;
}
$(~ __attribute__((noinline))) int relay$k(local int *tile, int flat, int value) {
    return share$k(tile, flat, value + 1) - 1;
}",
    )
    .with(Effect::RiskyBarrier),
    Part::new(
        "shared-loop",
        "int sum = 0, taken = 0, own = $(me < 2 ~ me > 1 ~ me & 1 ~ x < n), all = $(1 ~ 1 ~ n > 3 ~ in[1] > 2);
        int rounds = $(n ~ m ~ (n & 3) + 2 ~ 40), either = $(0 ~ 0 ~ own);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (all || either) {
            $(for (int i = 0; i < rounds; i++) sum |= own << (in[i & 63] & 7);
            ~ int i = 0; again$k: if (i < rounds) { sum |= own << (in[i++ & 63] & 7); goto again$k; }
            ~ sum = spread$k(in, own, rounds);)
            if ($(sum > 0 ~ own && rounds > 0)) { taken = 1; $touch($b[x $nudge]) }
        }
        $expect(taken == ((all || either) && own && rounds > 0))",
    )
    .after(
        "int spread$k(global const int *in, int own, int rounds) {
    int sum = 0;
    while (rounds > 0) sum |= own << (in[--rounds & 63] & 7);
    return sum;
}",
    )
    .with(Effect::RiskyBarrier),
    Part::new(
        "barrier-loop",
        "int sum = 0, rounds = $(n & 3 ~ 2 ~ group % 3 ~ in[1] & 3), taken = 0;
        for (int i = 0; i < $(rounds ~ rounds ~ 9); i++) {
            if (i == rounds) break;
            tile$k[flat] = x + i;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += tile$k[flat ^ 1] - i;
            if (me $below i) $touch($b[x + i])
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (me > 1) { taken = 1; $touch($b[me]) }
        $expect(sum == rounds * (x ^ 1) && taken == (me > 1))",
    )
    .with(Effect::RiskyBarrier),
    Part::new("own-flow", "int turn = n; $own_flow $own_flow"),
    Part::new(
        "group-flow",
        "int turn = 0; tile$k[flat] = 0; $(~ for (int i = 0; i < (n & 3); i++)) { $group_flow $group_flow }",
    )
    .after(
        "$(~ __attribute__((noinline))) int trade$k(local int *tile, int flat, int value) {
    tile[flat] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = tile[flat ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}",
    )
    .with(Effect::RiskyBarrier),
    Part::new(
        "reduction",
        "int size = get_local_size(0) * get_local_size(1);
        tile$k[flat] = flat;
        for (int apart = size / 2; apart > 0; apart >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (flat < apart) tile$k[flat] += tile$k[flat + apart];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        $expect(tile$k[0] == size * (size - 1) / 2)
        if (flat == 0) $touch($b[group $nudge])",
    )
    .with(Effect::RiskyBarrier),
];
