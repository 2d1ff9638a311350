//! The shapes that a bounds prover reasons about, near their edges. With tame arguments, C defines them all.

use super::part::{Effect, Part};

pub const PARTS: &[Part] = &[
    Part::new("index", "$touch($b[$small $nudge]) if ($condition) $touch($b[$small])"),
    Part::new(
        "guard",
        "$integer at = $(x ~ get_global_id(0) ~ $small ~ x - $atom); $integer limit = $argument;
        $(if (at $below limit) $touch($b[at $nudge])
        ~ if (at $above 0 && at $below limit) $touch($b[at $nudge])
        ~ if (!(at < 1 || at $above limit)) $touch($b[at - 1])
        ~ if (limit $above at $nudge && at >= 0) $touch($b[limit - at])
        ~ if (at $compare limit) $touch($b[x]) else $touch($b[me + $digit])
        ~ if (at - $digit $below limit) $touch($b[at])
        ~ bool inside = at >= 0 & at $below limit; $(~ at++; ~ limit--;) if (inside) $touch($b[at])
        ~ if (at == limit || at != at % 4) $touch($b[at & 31]) else $touch($b[at + 3])
        ~ if ((uint)at $below (uint)limit) $touch($b[at * $positive]))",
    ),
    Part::new(
        "related-guard",
        "int low = $small, high = $small;
        $(if (low $below high) $touch($b[high - low $nudge])
        ~ if (low + high $below n) $touch($b[low + high])
        ~ if (low $below high && high $below n && low >= 0) $touch($b[low $nudge])
        ~ if (x * $positive + y $below high) { $(~ high += 2;) $touch($b[high - x]) }
        ~ if (low < n) { if ($condition) low += $atom; $touch($b[low]) }
        ~ if (low < n && (low += $positive) > 2) $touch($b[low])
        ~ if (x < n * m) $touch($b[x / max(n, 1) * $argument + x % max(n, 1)]))",
    ),
    Part::new(
        "early-return",
        "if ($(x $above $argument ~ get_global_id(0) $above n ~ x >= n || y >= m ~ x + 1 > u)) return;
        $touch($b[$(x ~ y * n + x ~ mad24(y, shape.stride, x + shape.offset)) $nudge])",
    )
    .with(Effect::DivergentReturn),
    Part::new(
        "rising-loop",
        "for ($integer i = $(0 ~ 0 ~ 1 ~ me); i $below $count; $(i++ ~ ++i ~ i += $positive)) {
            $(~ ~ if ($condition) continue; ~ if (i == $atom) break; ~ if (i & 1) i++;)
            $touch($b[$(i ~ i + $atom ~ i * $argument + x ~ x * n + i ~ n - i ~ i / 2) $nudge])
        }",
    ),
    Part::new(
        "id-stride",
        "barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = $(0 ~ 0 ~ 1 ~ x); i $below $count; i++)
            $touch($b[i * $(x ~ x ~ me ~ (x + 1) ~ (n - x) ~ y) $(~ + $atom)])",
    )
    .with(Effect::Barrier),
    Part::new(
        "neighbours",
        "for (int i = 0; i < $count; i++) {
            int at = in[(i + x) & 63] $(~ ~ - 1 ~ - $digit ~ * $positive ~ + x);
            $(~ if (at >= 0)) $touch($b[at]) $(~ ~ at++;) $(~ ~ if (at $below $argument)) $touch($b[at + $(1 ~ 1 ~ 2 ~ 3)])
        }",
    ),
    Part::new(
        "falling-loop",
        "$integer i = $count;
        $(for (; i $above 1; i--) $touch($b[i - 1]) ~ while (i--) $touch($b[i $nudge])
        ~ while (i-- > 0) $touch($b[i]) ~ for (; i > 0; i $(>>= 1 ~ /= 2)) $touch($b[i + me])
        ~ for (i--; i $above 0; i -= $positive) { $fuel $touch($b[i]) }
        ~ do { $fuel $touch($b[i]) } while (--i > 0);)
        $(~ $touch($b[(i + 1) & 127]))",
    ),
    Part::new(
        "open-loop",
        "$integer i = $(0 ~ $atom);
        $(for (; i != $count $(* 2 ~ + 64); i += $(1 ~ 1 ~ 2)) { $fuel $touch($b[i]) }
        ~ for (; i $below $argument; i += $(step ~ q ~ get_global_size(0))) { $fuel $touch($b[i $nudge]) }
        ~ for (uchar c = $(0 ~ 250); c $below n + $(240 ~ 250); c += $positive) { $fuel $touch($b[c]) }
        ~ for (i = 1; i $below n; i $(*= 2 ~ <<= 1)) $touch($b[2 * i - 1])
        ~ int end = n; for (; i < end; i++) { $fuel if (i == m) end += 3; $touch($b[i]) }
        ~ for (;;) { $fuel if (i $above n) break; $touch($b[i++]) }
        ~ while (i < n && in[i & 63] != 5) { $fuel i += $positive; })
        $(~ $touch($b[i]))",
    ),
    Part::new(
        "window",
        "int radius = $(1 ~ 2 ~ step), width = $(n ~ shape.width), centre = $(x ~ x + origin.x);
        $(for (int d = -radius; d <= radius; d++) {
            int at = centre + d;
            $($touch($b[clamp(at, 0, width $(- 1 ~ - 1 ~))])
            ~ $touch($b[min(max(at, 0), width - 1) + y * width])
            ~ $touch($b[at < 0 ? $(0 ~ -at ~ at + width) : at $above width ? width - 1 : at])
            ~ if (at < 0 || at $above width) continue; $touch($b[at])
            ~ $touch($b[(at + width) % max(width, 1)]))
        }
        ~ for (int at = max(centre - radius, $(0 ~ 0 ~ 0 ~ -1)); at $below min(centre + radius, width); at++) {
            $fuel $touch($b[at])
        })",
    ),
    Part::new(
        "stepped-index",
        "$(int ~ uint ~ long ~ uchar) at = $atom;
        for (int row = 0; row $below $count; row++) {
            for (int column = $(0 ~ 0 ~ row); column < $(m ~ 3 ~ row); column++) {
                $($touch($b[at++]) ~ $touch($b[++at]) ~ $touch($b[at]) at += $positive;
                ~ if ($condition) at++; $touch($b[at]) ~ $touch($b[at + column]))
            }
            $(~ at += $(shape.stride ~ 2); ~ at -= $(1 ~ 2); ~ at = row; ~ if (row & 1) continue; at++;)
        }
        $(~ $touch($b[at]))",
    ),
    Part::new(
        "stepped-pointer",
        "$space int *at = $b + $atom;
        $(for (int row = 0; row < $count; row++, at += $(shape.stride ~ 1))
            for (int column = 0; column $below 3; column++) $($touch(at[column]) ~ $touch(*at++))
        ~ $space int *end = at + $count; while (at $(< ~ <= ~ !=) end) { $fuel $touch(*at) at++; }
        ~ at += n; for (int left = n; left $above 0; left--) $($touch(*--at) ~ { $touch(*at) at--; })
        ~ $space int *other = &at[$count]; $touch($b[other - at]) $touch(other[-1 $nudge]))",
    ),
    Part::new(
        "byte-pointer",
        "$space uchar *bytes = ($space uchar *)$b;
        int at = mad24(y, shape.stride $(* 4 ~ * 4 ~ * 4 ~), mad24(x, (int)sizeof(int), shape.offset * 4));
        if (x $below shape.width && y < shape.height)
            $($touch(*($space int *)(bytes + at)) ~ $touch_any(bytes[at + $digit])
            ~ $touch_any((($space short *)(bytes + at))[$digit]) ~ $touch_any((($space long *)bytes)[x]))",
    ),
    Part::new(
        "offset-table",
        "$(~ const) int near[4] = {$(-1 ~ 0), 0, $digit, $atom}; int2 pairs[2] = {(int2)(0, 1), (int2)($digit, 2)};
        for (int i = 0; i < $(4 ~ 4 ~ 4 ~ 3 ~ (n & 3) + 2); i++)
            $($touch($b[x + 1 + near[i]]) ~ $touch($b[x + 2 + far$k[i]]) ~ $touch($b[far$k[near[i] & 3] + p + 2])
            ~ $touch($b[pairs[i & 1].x * n + pairs[i / 2].y]))
        int moved[2] = {1, 2}; $(moved[x & 1] = $small; ~ int *alias = moved; alias[1] += n; ~) $touch($b[moved[1]])",
    )
    .after("constant int far$k[4] = {$(-2 ~ -2 ~ -2 ~ -3), $digit, 0, $(9 ~ 31)};"),
    Part::new(
        "members",
        "Shape own = shape; int2 at = origin + (int2)(x, y);
        $(~ own.width += $digit; ~ at = at.yx; ~ at.x++; ~ widen$k(&own); ~ at = min(at, (int2)(n)); ~ at.lo *= 2;)
        if (at.x $below $(own ~ shape).width && at.y < own.height && at.x >= 0)
            $touch($b[at.y * own.$(stride ~ width) + at.x + own.offset])",
    )
    .after("void widen$k(Shape *shape) { shape->width += 2; shape->offset++; }"),
    Part::new(
        "helper",
        "int at = $atom;
        $($touch(row$k($b, y, $argument)[x]) ~ $touch(*row$k(row$k($b, 1, at), me, 2))
        ~ $touch($b[limit$k($small, n)]) $touch($b[limit$k(x, m) + 1])
        ~ if (at < n) { advance$k(&at); $touch($b[at]) }
        ~ for (int i = 0; i < n; advance$k(&i)) $touch($b[i]))",
    )
    .after(
        "$space int *row$k($space int *base, int row, int stride) { return base + row * stride $nudge; }
int limit$k(int at, int len) { if (at < 0) return 0; if (at $above len) return len - 1; return at; }
void advance$k(int *at) { *at += $(1 ~ 2 ~ 5); }",
    ),
    Part::new(
        "gather",
        "int at = $loaded;
        $touch($b[x $nudge])
        $($touch($b[at]) ~ if (at >= 0 && at $below n) $touch($b[at]) ~ $touch($b[in[at & 63] + 2])
        ~ for (int i = at; i < in[(x + 1) & 63]; i++) { $fuel $touch($b[i $nudge]) }
        ~ for (int i = 0; i $below (at & 15); i++) $touch($b[at + i * $positive]))",
    ),
    Part::new(
        "loaded-range",
        "$integer from = $loaded & 15, to = ($loaded & 31) + 1; int stride = $(1 ~ $positive ~ ($loaded & 3));
        $(int ~ uint ~ long ~ size_t) at = $(0 ~ me ~ ($loaded & 7)); $space int *next = $b + at;
        $(for ($(int ~ uint ~ long ~ short) i = from; $(i $below to ~ to > i ~ i != from + 9 ~ i < (in[me & 63] & 31)); i++)
        ~ for (int i = from; i $below to; i += $positive) ~ for ($integer i = to; i > from; i--)
        ~ for (int i = 20; i $above (int)from; i -= 3)) {
            $(~ ~ if (i == $atom) break; ~ if ($condition) continue; ~ if (i & 1) at++;)
            $($touch($b[i $nudge]) ~ $touch($b[i * stride + at]) ~ $touch($b[(uchar)(i + 250)])
            ~ $touch($b[i * shape.stride + origin.x]) ~ $touch(*next++) ~ $touch(next[i]) next += stride;
            ~ $touch($b[at++]) ~ $touch($b[40 - i]) ~ $touch($b[in[i & 63] & 63]) ~ $touch(next[in[i & 63] + 2])
            ~ $touch(*($space int *)(($space char *)$b + i * $(4 ~ 4 ~ 2 * stride)))
            ~ $touch(*($space int *)(($space char *)next + (in[i & 63] & $(28 ~ 28 ~ 30))))
            ~ for (int j = 0; j < 2; j++) $touch($b[(i << 1) + j]))
        }
        $(~ $touch($b[at]))",
    ),
    Part::new(
        "skipped-step",
        "int at = $atom;
        for (int row = 0; row < $count; row++) {
            $touch($b[at])
            if ($(x >= m ~ $condition)) $(break ~ continue);
            $(for (int i = 0; i < $(me ~ $count); i++) at++; ~ at = mad24(2, shape.stride, at);)
        }",
    ),
    Part::new(
        "clamped-float",
        "float place = $(x * 0.75f ~ $loaded - 4.5f ~ (x & 1 ? -3.0f : 70.5f)), end = n $(- 1.0f ~ - 1 ~ + 2.0f ~);
        place = $(fmin(fmax(place, 0.0f), end) ~ fmax(fmin(place, end), $(0.0f ~ 0.5f ~ -1.0f))
        ~ clamp(place, 0.0f, $(31.5f ~ (float)m)) ~ fmin(place, end) ~ fmax(fmin(place, fmax(end, place)), 0.0f));
        $touch($b[$((int)place ~ (int)ceil(place) ~ (int)floor(place) + 1 ~ convert_int_rte(place))])",
    ),
    Part::new(
        "small-array",
        "int cells[$(8 ~ 9 ~ 25 ~ 32)] = {0}, grid[3][4] = {{1, 2}, {3}};
        for (int i = 0; i $below min(n, 8); i++) cells[i $(~ ~ + 1)] = i + grid[i % 3][$(i & 3 ~ y & 3 ~ 2)];
        int v = cells[$(x & 7 ~ me % 8 ~ min(m, 8) ~ step)]; $use",
    ),
];
