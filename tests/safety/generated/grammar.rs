//! Turns a template into OpenCL C, with a random choice at each `$`.
//!
//! | Written | Becomes |
//! |---|---|
//! | `$(a ~ b ~ c)` | one of the three |
//! | `$name` | one of the choices of that rule in [`RULES`] |
//! | `$k`, `$b`, `$space` | the part's number, its own buffer, and that buffer's qualifiers |
//! | `$touch(place)` | a statement that reads or writes an `int` of that buffer |
//! | `$touch_any(place)` | the same for any integer type, with no need for its address |
//! | `$either(read ~ write)` | the one that suits the buffer |
//! | `$expect(condition)` | a statement that tells the host if the condition is false |

use fastrand::Rng;

/// What a part does to its buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    /// Every store writes the same bits, so their order cannot show.
    Store,
    Atomic,
    /// Work-items overwrite each other's values.
    Race,
}

/// Beyond this depth a rule takes its first choice, which must not lead back to it.
const MAX_DEPTH: usize = 7;

const RULES: &[(&str, &str)] = &[
    ("digit", "0 ~ 1 ~ 1 ~ 2 ~ 3 ~ 4 ~ 5 ~ 7 ~ 8"),
    ("positive", "1 ~ 2 ~ 3 ~ 4 ~ 7 ~ step"),
    ("nudge", " ~ ~ ~ + 1 ~ + 1 ~ + 2 ~ - 1"),
    ("below", "< ~ < ~ <="),
    ("above", "> ~ >="),
    ("compare", "< ~ <= ~ > ~ >= ~ == ~ !="),
    ("integer", "int ~ int ~ int ~ uint ~ uint ~ long ~ ulong ~ size_t ~ short ~ ushort ~ char ~ uchar"),
    // Never negative and never large, so it can count a loop's rounds.
    ("count", "n ~ n ~ m ~ shape.height ~ (n + 1) ~ min(n, m) ~ (x & 7) ~ 6"),
    // Ends a loop that could otherwise run for long, but only after an 8-bit counter has wrapped.
    ("fuel", "if (++fuel > 300) break;"),
    // These are `int`s with no undefined behaviour, as long as the arguments are tame.
    ("argument", "n ~ m ~ p ~ p ~ q ~ shape.width ~ shape.offset ~ origin.x ~ origin.y"),
    ("atom", "x ~ x ~ x ~ y ~ me ~ group ~ $argument ~ $argument ~ $argument ~ $digit"),
    (
        "small",
        "$atom ~ $atom ~ $atom ~ ($small + $atom) ~ (y * $argument + x) ~ ($small * $positive) ~ ($atom * $atom)
         ~ ($small + $(8 ~ n ~ p) - $(me ~ y ~ q ~ 1)) ~ min($small, $small) ~ max($small, $atom - $atom)
         ~ ($small / $positive) ~ ($small % $positive) ~ ($small & $(3 ~ 15 ~ 0x35 ~ n)) ~ ($small >> $(1 ~ 2))
         ~ ($small $(| ~ ^) $atom) ~ ($atom << $(1 ~ 3)) ~ ($condition ? $small : $small) ~ (int)abs($atom - $atom)
         ~ mad24(y, $argument, $atom) ~ (int)($(uchar ~ short ~ ushort))$small",
    ),
    ("loaded", "in[x & 63] ~ in[$digit] ~ in[(x + y + $digit) % 64]"),
    (
        "condition",
        "x < n ~ $atom $compare $atom ~ $small $compare $atom ~ ($integer)$atom $compare ($integer)$atom
         ~ ($condition && $condition) ~ ($condition || $condition) ~ !($condition) ~ (x & 1) ~ $loaded > 9",
    ),
    // Any 32 bits, reached with no undefined behaviour.
    (
        "bits",
        "(uint)$loaded ~ hash ~ u ~ (uint)$small ~ ($bits * 2654435761u) ~ ($bits + $bits) ~ ($bits - $bits)
         ~ ($bits ^ $bits >> 15) ~ rotate($bits, $bits) ~ ($bits << $atom) ~ mul_hi($bits, 0x9e3779b9u)
         ~ ($bits / ($bits | 1)) ~ popcount($bits) ~ clz($bits) ~ add_sat($bits, $bits)
         ~ (uint)((ulong)w * $bits >> 7)",
    ),
    // A compiler knows that these are not negative, and concludes the same of their sums and products.
    ("natural", "(x & 0xffff) ~ ($loaded & 0xffff) ~ (p & 0x7fffffff) ~ (int)(hash >> 1) ~ (me & 31) + 1"),
    ("huge", "1103515245 ~ 0x7fffffff ~ 2147483600 ~ 0x40000000 ~ 16777619 ~ 65537"),
    ("extreme", "INT_MIN ~ INT_MAX ~ -1 ~ p ~ q ~ $loaded ~ (x & 1 ? INT_MIN : INT_MAX) ~ (INT_MAX - me)"),
    ("zero", "0 ~ (x < $count ? n : 0) ~ (x & 1) ~ $loaded ~ (n - n) ~ q ~ (me - 1) ~ (x > 3 ? 0 : -1)"),
    (
        "real",
        "f ~ (x * 1e9f) ~ -3e9f ~ 2147483648.0f ~ NAN ~ INFINITY ~ (f * $loaded) ~ (1.0f / (x & 3))
         ~ as_float($bits) ~ (x - 4.5f) ~ (x < n ? 1.0f : 1e20f)",
    ),
    // An `int` that C may leave undefined.
    (
        "wild",
        "$extreme ~ $small ~ (int)$bits ~ ($natural * $huge + 12345) ~ ($natural + $huge) ~ ($wild $(+ ~ - ~ *) $wild)
         ~ (- $wild) ~ ($wild $(/ ~ %) $zero) ~ (int)$real ~ ($wild << $atom) ~ ($condition ? $wild : $wild)",
    ),
    // Lets the `int` called `v` reach an index, a loop's limit or a condition. Nearly all stay in bounds.
    (
        "use",
        "$touch($b[v & 63]) ~ $touch($b[(uint)v % 50]) ~ $touch($b[(uint)v >> 26])
         ~ $touch($b[(v & 0x7fffffff) $(/ 33554432 ~ >> 25 ~ % 61)]) ~ $touch($b[(v & 0x7fffffff) / 33554432])
         ~ if (v >= 0 && v $below 64) $touch($b[v]) ~ if ((uint)v $below n) $touch($b[v])
         ~ if (v > 0) $touch($b[v % 64]) ~ $touch($b[clamp(v, 0, 63)]) ~ $touch($b[min(max(v, 0), n)])
         ~ { int at = v; if (at < 0) at = 0; if (at > 40) at = 40; $touch($b[at]) }
         ~ $touch($b[v % 32 + 31]) ~ $touch($b[(uchar)v]) ~ $touch($b[abs(v) % 64])
         ~ for (int r = 0; r < (v & 7); r++) $touch($b[r])
         ~ for (int r = max(v, 0); r < 9; r++) $touch($b[r])
         ~ if (x < n) $touch($b[x + (v > 0)]) ~ if (v $compare $atom) $touch($b[x]) else $touch($b[me + 1])
         ~ switch (v & 3) { case 0: $touch($b[1]) case 1: $touch($b[x]) break; case 2: break; default: $touch($b[n]) }
         ~ { int slots[8] = {0}; slots[v & 7] = 9; $touch($b[slots[x & 7]]) }
         ~ $(if (v < 64) $touch($b[v]) ~ $touch($b[v]) ~ $touch($b[v % 64]) ~ if (x < n) $touch($b[x]))",
    ),
    // The same, with more undefined behaviour on the way.
    (
        "abuse",
        "$use ~ $use ~ $use ~ $use ~ v = $(1000 ~ INT_MIN ~ $wild) $(/ ~ %) v; $use ~ v $(+= ~ *= ~ -=) $wild; $use
         ~ if (v + $positive > v) { $use } ~ for (int r = v; r <= v + 2; r++) { $fuel $touch($b[r & 31]) }
         ~ v = $(min(v, n) ~ (int)sqrt((float)v) ~ (int)abs(v) ~ rotate(v, 3)); $use",
    ),
    // Statements of any shape with no barrier. `items` is never 7, so no work-item enters the endless loops.
    (
        "own_flow",
        "hash += $atom; ~ $touch($b[x $nudge]) ~ $touch($b[hash & 31]) ~ hash ^= $loaded; ~ $touch($b[$atom])
         ~ if ($own_test) { $own_flow } ~ if ($own_test) { $own_flow } else { $own_flow }
         ~ if ($own_test) { $own_flow } else { $own_flow }
         ~ for ($integer j = 0; j < $((x & 3) ~ (m & 3) ~ 2); j++) { $(~ if ($own_test) $(break ~ continue);) $own_flow }
         ~ $(if (items == 7) for (;;) ~ while (flat > items) ~ if (items == 7) for (int j = 0; j < 8; j--)
            ~ for (uchar j = 0; j < (items == 7) * 256; j++)) { $(~ $own_flow) }
         ~ switch ($(hash ~ x ~ n) & 3) { case 0: $own_flow $(break; ~) case 1: $own_flow }
         ~ { int order[4] = {3, 1, 2, 0}, marks[$(4 ~ 9 ~ 32)] = {0}; marks[me & 3] = 9; $own_flow
            $expect(order[x & 3] == (0x213 >> x % 4 * 4 & 15) && marks[x & 3] == 9) }",
    ),
    ("own_test", "x < n ~ me & 1 ~ hash & 4 ~ $loaded > 9 ~ flat == 0 ~ $group_test"),
    ("group_test", "n > 20 ~ m & 1 ~ group & 1 ~ in[group] > 9 ~ turn & 1"),
    // Statements of any shape that the whole group runs. `turn` counts the times that it shared the tile.
    (
        "group_flow",
        "$own_flow barrier(CLK_GLOBAL_MEM_FENCE); ~ $own_flow barrier(CLK_LOCAL_MEM_FENCE); $own_flow
         ~ tile$k[flat] = x + ++turn; barrier(CLK_LOCAL_MEM_FENCE); $expect(tile$k[flat ^ 1] == (x ^ 1) + turn)
            $own_flow barrier(CLK_LOCAL_MEM_FENCE);
         ~ { int got = trade$k(tile$k, flat, x + ++turn); $expect(got == (x ^ 1) + turn) }
         ~ if ($group_test) { $group_flow } else { $(~ $own_flow ~ $group_flow) }
         ~ for (int i = 0; i < $(2 ~ (m & 3) ~ (in[group] & 3)); i++) {
            $group_flow $(~ ~ if ($group_test) $(break ~ continue); $group_flow) }
         ~ switch ($(group ~ m ~ turn) & 3) { case 0: $own_flow $(break; ~) case 1: $group_flow break; default: $group_flow }",
    ),
];

/// Expands the templates of one part of a kernel.
pub struct Expander<'a> {
    pub rng: &'a mut Rng,
    pub part: usize,
    pub mode: Mode,
}

impl Expander<'_> {
    pub fn expand(&mut self, template: &str) -> String {
        self.text(template, 0)
    }

    fn text(&mut self, mut template: &str, depth: usize) -> String {
        let mut text = String::new();
        while let Some((before, after)) = template.split_once('$') {
            let name_len = after.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(after.len());
            let (name, mut rest) = after.split_at(name_len);
            let mut inside = "";
            if matches!(name, "" | "touch" | "touch_any" | "either" | "expect") {
                let end = outside_brackets(rest).find(|&(_, c)| c == ')').expect("a closing bracket").0;
                (inside, rest) = (&rest[1..end], &rest[end + 1..]);
            }
            text += before;
            text += &self.hole(name, inside, depth);
            template = rest;
        }
        text + template
    }

    fn hole(&mut self, name: &str, inside: &str, depth: usize) -> String {
        let is_read = self.mode == Mode::Read;
        match name {
            "k" => self.part.to_string(),
            "b" => format!("b{}", self.part),
            "space" => if is_read { "global const" } else { "global" }.to_owned(),
            "either" => self.text(choices(inside)[usize::from(!is_read)], depth),
            "expect" => format!("results[item] |= !({}) << {};", self.text(inside, depth), self.part),
            "touch" | "touch_any" => {
                let place = self.text(inside, depth);
                match self.mode {
                    // Canaries are larger than the data, so `largest` keeps one that was read.
                    Mode::Read => {
                        format!("{{ int got = {place}; hash = hash * 31 + got; largest = max(largest, got); }}")
                    }
                    Mode::Atomic if name == "touch" => format!("atomic_or(&{place}, 1 << (x & 15));"),
                    Mode::Store | Mode::Atomic => format!("{place} = -1;"),
                    Mode::Race => format!("{place} ^= x;"),
                }
            }
            "" => self.choose(inside, depth),
            _ => self.choose(RULES.iter().find(|rule| rule.0 == name).expect(name).1, depth + 1),
        }
    }

    fn choose(&mut self, list: &str, depth: usize) -> String {
        let choices = choices(list);
        let choice = if depth > MAX_DEPTH { 0 } else { self.rng.usize(..choices.len()) };
        self.text(choices[choice], depth)
    }
}

/// The characters after which no round bracket is open.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut open = 0;
    text.char_indices().filter(move |&(_, c)| {
        open += i32::from(c == '(') - i32::from(c == ')');
        open == 0
    })
}

fn choices(list: &str) -> Vec<&str> {
    let ends = outside_brackets(list).filter(|&(_, c)| c == '~').map(|(at, _)| at).chain([list.len()]);
    ends.scan(0, |start, end| Some(list[std::mem::replace(start, end + 1)..end].trim())).collect()
}
