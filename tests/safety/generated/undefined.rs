//! What C leaves undefined or unspecified, or what a front end may read otherwise than the driver does.
//!
//! An expectation is left out half the time, since one more use of a value changes what an optimiser does with it.

use super::part::{Effect, Part};

pub const PARTS: &[Part] = &[
    Part::new("mixed", "int v = $wild; $abuse hash += v;"),
    Part::new(
        "overflow",
        "int start = $natural, by = $huge, v = start;
        $(v = v * by + 12345; $(~ $expect(v == as_int((uint)start * by + 12345)))
        ~ v += by; $(~ $expect(v == as_int((uint)start + by)))
        ~ v *= by; ~ v = v - INT_MIN; ~ v = -(v | INT_MIN); ~ v |= INT_MAX - 1; v++; ++v; ~ v = INT_MIN + (v & 1); v--;
        ~ v <<= $(31 ~ 28 ~ 33 ~ p); ~ for (int i = 0; i < $count; i++) v = v * 33 + by;
        ~ v = (ushort)(v | 0xf000) * (ushort)(by | 0xf000);)
        $abuse",
    ),
    Part::new(
        "masked-overflow",
        "int v = $($natural * $huge + $(12345 ~ 1) ~ $natural + $huge ~ $natural * $natural * 65537) & INT_MAX;
        $($touch($b[v $(/ 33554432 ~ % 64 ~ >> 25)]) ~ if (v $below 64) $touch($b[v]) ~ $touch($b[min(v, n)]))",
    ),
    Part::new(
        "long-overflow",
        "long wide = $((long)$natural ~ w ~ (w & LONG_MAX));
        $(wide = wide * 6364136223846793005L + 1; ~ wide += LONG_MAX; ~ wide = -wide - 2; ~ wide *= wide; wide--;)
        $($touch($b[(wide & LONG_MAX) $(>> 57 ~ / 0x200000000000000L)]) ~ if (wide >= 0 && wide < 64) $touch($b[wide])
        ~ int v = wide >> 32; $abuse)",
    ),
    Part::new(
        "vector-overflow",
        "$(int4 lanes = (int4)($natural, $natural, x, p) ~ long4 lanes = (long4)($natural, w, LONG_MAX, x));
        $(lanes = lanes * $huge + 1; ~ lanes += INT_MAX; ~ lanes = -lanes; ~ lanes++; ~ lanes.xy *= lanes.zw;
        ~ lanes.x *= $huge; ~ lanes <<= 30;)
        int v = lanes.$(x ~ x ~ y ~ z); $abuse",
    ),
    Part::new(
        "builtin-overflow",
        "int v = $(mad24($natural, $huge, $extreme) ~ mul24($natural, $(0x7fffff ~ $huge)) ~ abs($extreme)
            ~ mad_hi($extreme, $huge, INT_MAX) ~ abs_diff($extreme, $extreme) ~ mul24((int2)($natural), (int2)($huge)).y
            ~ abs((int2)($extreme, x)).x ~ mad24($natural, 0x7fffff, INT_MAX));
        $abuse",
    ),
    Part::new(
        "zero-divisor",
        "$(int top = $(1000 ~ x ~ $extreme), by = $zero, v = top / by;
            $(~ $expect(by != 0 || v == top)) $abuse
        ~ int v = $small; v $(/= ~ %=) $zero; $abuse
        ~ int at = x < n ? x : 0, by = x < n ? step : 0; hash += 1000 / by; $touch($b[at])
        ~ if (x % $(0 ~ (2 - 2) ~ 0u) == 0) $touch($b[x])
        ~ int v = ((int2)(x, 9) $(/ ~ %) (int2)($zero, $zero)).x; $abuse
        ~ int v = ((char4)(x) / (char4)($zero)).z; $abuse
        ~ int v = $(w ~ (ulong)w ~ u) $(/ ~ %) $zero; $abuse)",
    ),
    Part::new(
        "quotient-overflow",
        "int by = $(-1 ~ q ~ (x & 1) - 2 ~ $loaded), v = $(INT_MIN ~ (INT_MIN + (x & 2)) ~ p) $(/ ~ %) by;
        hash += $(LONG_MIN ~ w) $(/ ~ %) by; $abuse",
    ),
    Part::new(
        "float-to-int",
        "float real = $real;
        $(int v = $((int)real ~ real ~ convert_int(real)); $(~ $expect(!(real > 3e9f) || v == INT_MAX))
        ~ int v = ($integer)real;
        ~ int v = $(convert_int_rtp(real) ~ convert_uchar(real) ~ convert_int2((float2)(real)).y);
        ~ int v = x; v $(+= ~ *=) real;)
        $abuse",
    ),
    Part::new(
        "unset-scalar",
        "$(int v; if (x < n) v = $loaded; $(~ $expect(x < n || v == 0)) $abuse
        ~ int v; for (int i = 0; i < 4; i++) v = min(v, in[i]); hash += v; $touch($b[x & 63])
        ~ int v; switch (x & 3) { case 0: v = 1; break; case 1: v = n; } $abuse
        ~ for (int i = 0; i < 3; i++) { int v; if (i == (x & 3)) v = 70; $use }
        ~ int v; set$k(&v, x < n); $abuse
        ~ bool flag; if (x < n) flag = x & 1; int v = flag; $touch($b[flag]) $use
        ~ $space int *at; if (x < n) at = $b; if (x < $(n ~ n ~ m)) $touch(at[x]))",
    )
    .after("void set$k(int *to, int is_wanted) { if (is_wanted) *to = 3; }"),
    Part::new(
        "unset-float",
        "float real; if (x < n) real = $loaded;
        float result = $(sqrt(real) ~ fabs(real) ~ fmin(real, 4.0f) ~ floor(real));
        if (x < n) { $touch($b[x]) hash += result > 2; }",
    ),
    Part::new(
        "unset-aggregate",
        "$(int cells[8]; cells[x & 7] = 5; int v = cells[$(n & 7 ~ 3)]; $(~ $expect(v == 0 || v == 5))
        ~ Shape own; own.width = n; Shape copy = own; int v = copy.$(height ~ stride);
        ~ int4 lanes; lanes.x = x; int v = $(lanes.z ~ max(lanes, 1).w ~ any(lanes < 0));
        ~ union { char low; int whole; } both $(~ = {1}); both.low = x; int v = both.whole;)
        $abuse",
    ),
    Part::new(
        "padding",
        "$(Padded$k padded $(~ = {1, 2} ~ = make$k(x)); padded.tag = x; int v = ((int *)&padded)[0] >> 8;
        ~ int3 three = (int3)(x, y, n); $(~ three += 1;) int v = $(((int *)&three)[3] ~ as_int4(three).w ~ three.hi.y);)
        $abuse",
    )
    .after(
        "typedef struct { char tag; int value; } Padded$k;
Padded$k make$k(int value) { Padded$k made; made.tag = 1; made.value = value; return made; }",
    ),
    Part::new(
        "unset-local",
        "$(~ if (flat & 1) tile$k[flat] = 3;)
        barrier(CLK_LOCAL_MEM_FENCE);
        int v = tile$k[$(flat ~ 63 - flat ~ 0)];
        $(~ $expect(v == 0 || v == 3)) $abuse",
    )
    .with(Effect::Barrier),
    Part::new("missing-return", "int v = find$k($(x ~ x - n ~ $loaded), n); $abuse").after(
        "int find$k(int at, int len) {
    $(if (at >= 0 && at < len) return at; ~ for (int i = 0; i < len; i++) if (i == at) return i;
    ~ switch (at) { case 0: return 1; case 1: return len; })
}",
    ),
    Part::new(
        "long-long",
        "ulong key = $(x & 15 ~ u ~ hash);
        $($touch($b[(key * 0x9E3779B97F4A7C15ULL) >> 58]) ~ $touch($b[(key - 1ULL) / 0x400000000000000ULL])
        ~ $touch($b[(key + 0xFFFFFFFFFFFFFFF0ull) >> 59]) ~ $touch($b[sizeof(1LL) * me]) $(~ $expect(sizeof(1LL) == 8))
        ~ $(unsigned long long ~ long long) wide = key; wide <<= 62; int v = wide >> 60; $use)",
    ),
    Part::new(
        "unsequenced",
        "int at = $(me ~ n ~ 3), cells[4] = {0};
        $(int v = at++ + at++; $use ~ at = at++ + 1; $touch($b[at]) ~ cells[at++ & 3] = at; int v = cells[x & 3]; $use
        ~ int v = next$k(&at) * 8 - next$k(&at); $use ~ $touch(($b + at++)[at--]) ~ at += next$k(&at); $touch($b[at])
        ~ cells[next$k(&at) & 3] $(= ~ +=) next$k(&at); int v = cells[1]; $use ~ $touch($b[min(at++, at++) + at]))",
    )
    .after("int next$k(int *state) { return *state += 3; }"),
    Part::new(
        "struct-order",
        "int at = $(n ~ me) + 1; Pair$k ones = {-1, -1}, own[2] = {{-1, -1}, {-1, -1}};
        $space Pair$k *pairs = ($space Pair$k *)$b;
        $either(own[$(at-- ~ ++at) & 1] = pairs[at]; hash += own[0].first;
        ~ pairs[at] = $(own[--at & 1] ~ (at -= 1, ones) ~ own[at++ & 1]);)",
    )
    .after("typedef struct { int first, second; } Pair$k;"),
    Part::new(
        "type-punning",
        "int v = $digit, cells[2] = {1, 2};
        $(*(float *)&v = $real; ~ ((short *)&v)[x & 1] = $wild; ~ ((uchar *)&v)[3] = 0x80;
        ~ union { float real; int whole; short halves[2]; } both; both.whole = 1; both.$(real ~ halves[1]) = $loaded;
            v = both.whole;
        ~ v = overwrite$k(cells, (float *)cells); ~ ((ushort *)cells)[me & 3] = 999; v = cells[0];)
        $use",
    )
    .after("int overwrite$k(int *whole, float *real) { *whole = 1; *real = 2.0f; return *whole; }"),
    Part::new(
        "misaligned",
        "$space char *bytes = ($space char *)$b + $(x * 4 ~ 8 * me ~ p ~ 16 ~ x * 16 + (n & 4));
        $($touch(*($space int *)bytes) ~ $touch_any(*($space long *)bytes) ~ $touch_any((($space int4 *)bytes)->y)
        ~ $either(hash += (*($space int4 *)bytes).x; ~ *(global int4 *)bytes = -1;))",
    ),
    Part::new(
        "misaligned-gather",
        "$space char *bytes = ($space char *)$b + $((n & 7) ~ me ~ 16 * me ~ 4); int v = 0;
        for (int i = 0; i < (m & 7); i++) v += $((($space int *)bytes)[in[i]] ~ (($space int4 *)bytes)[in[i]].y);
        hash += v;",
    ),
    Part::new(
        "wandering-pointer",
        "long far = $(1000000 ~ p ~ w ~ 0x4000000000000000L ~ -$huge); $space int *at = $b + far;
        $($touch(at[x - far]) ~ at -= far; $touch(at[me]) ~ if (at >= $b && at < $b + n) $touch(*at)
        ~ at = $b - 1; for (int i = 1; i <= n; i++) $touch(at[i]) ~ int v = at - $b; $use
        ~ $touch($b[(far << 62) + x]))",
    ),
    Part::new(
        "null",
        "$space int *at = $(x < 60 ~ n > 2 ~ $condition) ? $b : 0, *some[3] = {$b, at};
        $($touch(at[x]) ~ $touch(*at) if (!at) $touch($b[70]) ~ $touch(some[$(x & 1 ~ n % 3 ~ step)][me])
        ~ at += me; if (at) $touch(*at))",
    ),
    Part::new(
        "member-overrun",
        "Row$k row = {{1, 2}, 3, {4}}; int grid[2][2] = {{1, 2}, {3, 4}};
        $(row.cells[$(2 ~ x % 3 ~ step)] = $small; int v = row.len; ~ int v = row.cells[x & 3];
        ~ grid[0][x & 3] = 77; int v = grid[1][0]; ~ int v = 0; for (int i = 0; i <= 2; i++) v += row.cells[i];
        ~ int v = 1; $touch((($space Row$k *)$b)[y].cells[me]))
        $use",
    )
    .after("typedef struct { int cells[2]; int len; int rest[2]; } Row$k;"),
    Part::new(
        "vector-lane",
        "$(int4 lanes = (int4)(1, 2, x, n) ~ int3 lanes = (int3)(1, x, n));
        int lane = $(x % 3 ~ step - 1 ~ n & 3 ~ y ~ q);
        $(~ lanes[lane] = $small; ~ lanes[lane]++;) int v = lanes[$(lane ~ 1)]; $use",
    ),
    Part::new(
        "restrict",
        "int cells[2] = {0};
        int v = alias$k(cells, cells + $(0 ~ (x & 1) ~ (n & 1)), $huge); $use",
    )
    .after(
        "int alias$k(int *restrict first, int *restrict second, int value) {
    *first = 1;
    *second = value;
    return *first;
}",
    ),
    Part::new(
        "crossed-clamp",
        "int v = $(clamp(x, n, m) ~ clamp($wild, 9, 2) ~ clamp(x, 0, n - 30) ~ clamp((int2)(x), (int2)(n), (int2)(3)).x
            ~ clamp((float)x, 20.0f, (float)m) ~ clamp((uint)x, u, 5u));
        $($use ~ $touch($b[v + 30]))",
    ),
    Part::new("malformed-pragma", "if (x < 50) $touch_any((($space Record$k *)$b)[x].value)").after(
        "#pragma $(pack(1); ~ pack(3) ~ pack 1 ~ pack(1, 2) ~ pack(push 1) ~ pack(32) ~ pack(1) extra ~ pack(pop))
typedef struct { char tag; int value; } Record$k;
#pragma pack()",
    ),
    Part::new(
        "fast-math",
        "float real = $real $(* f ~ / (x & 1) ~ - INFINITY);
        int v = $(real ~ clamp(real, 0.0f, 63.0f) ~ real < 64 && real >= 0 ? real : 0
            ~ isnan(real) ? 1 : 70 ~ real > f);
        $($abuse ~ if (real >= 0 && real < 64) $touch($b[(int)real]) ~ if (real < 1 && x < n) $touch($b[x]))",
    )
    .with(Effect::FastMath),
    Part::new(
        "forged-pointer",
        "union { $space int *at; global const int *source; ulong bits; int halves[2]; } pun, kept;
        kept.source = in;
        pun.at = $b;
        $(pun.bits += $wild; ~ pun.halves[0] = $wild; ~ pun.halves[1] $(^= ~ +=) $digit << 10; ~ pun = kept;
        ~ pun.bits = w; ~ if ($condition) pun.bits = 0;)
        $touch(pun.at[$digit])",
    ),
];
