//! Writes random types, a kernel that measures them, and the Rust that does the same.

use fastrand::Rng;

const SCALARS: [&str; 10] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
const HEADER: &str = "// Written by tests/attribute/layout/generator.rs.\n";
/// Keeps sizes small, since each level multiplies them.
const DEEPEST_NESTING: u32 = 2;

pub struct Cases {
    pub kernel: String,
    pub rust: String,
}

pub fn cases(seed: u64, count: usize) -> Cases {
    let mut rng = Rng::with_seed(seed);
    let mut types = "typedef enum { SMALL_A, SMALL_B } Small;\n".to_owned();
    let mut nestable = vec![("Small".to_owned(), 0)];
    let (mut measures, mut rust) = (String::new(), String::new());
    for index in 0..count {
        let name = format!("T{index}");
        let is_union = one_in(5, &mut rng);
        let mut depth = 1;
        let (mut members, mut fields) = (String::new(), String::new());
        measures += &format!("    SIZE({name})");
        for field in 0..rng.u32(1..=6) {
            let ty = if one_in(4, &mut rng) {
                let (ty, its_depth) = pick(&nestable, &mut rng);
                depth = depth.max(its_depth + 1);
                ty
            } else {
                built_in(&mut rng)
            };
            members += &format!(" {ty} f{field}{}{};", lengths(&mut rng), attributes(12, &mut rng));
            if !is_union {
                measures += &format!(" OFFSET({name}, f{field})");
                fields += &format!(" f{field}");
            }
        }
        let keyword = if is_union { "union" } else { "struct" };
        types += &format!("typedef {keyword}{} {{{members} }} {name};\n", attributes(4, &mut rng));
        measures += "\n";
        rust += &format!("    {name} {{{fields} }}\n");
        if depth <= DEEPEST_NESTING {
            nestable.push((name, depth));
        }
    }
    Cases {
        kernel: format!(
            "{HEADER}{types}
#define SIZE(T) *next++ = sizeof(T);
#define OFFSET(T, field) *next++ = (__global char *)&((__global T *)out)->field - (__global char *)out;

__kernel void measure(__global uint *out)
{{
    __global uint *next = out;
{measures}}}
"
        ),
        rust: format!("{HEADER}measure! {{\n{rust}}}\n"),
    }
}

fn built_in(rng: &mut Rng) -> String {
    let lanes = pick(&["", "", "", "", "", "", "2", "3", "4", "8", "16"], rng);
    format!("{}{lanes}", pick(&SCALARS, rng))
}

fn lengths(rng: &mut Rng) -> String {
    let count = pick(&[0, 0, 0, 0, 1, 1, 2], rng);
    (0..count).map(|_| format!("[{}]", pick(&[1, 2, 3, 5, 33], rng))).collect()
}

/// `packed` and `aligned`, each with one chance in `odds`.
fn attributes(odds: u32, rng: &mut Rng) -> String {
    let mut attributes = String::new();
    if one_in(odds, rng) {
        attributes += " __attribute__((packed))";
    }
    if one_in(odds, rng) {
        attributes += &format!(" __attribute__((aligned({})))", 1 << rng.u32(0..8));
    }
    attributes
}

fn one_in(odds: u32, rng: &mut Rng) -> bool {
    rng.u32(0..odds) == 0
}

/// Draws a `u32`, so that the cases do not depend on the host's word size.
fn pick<T: Clone>(items: &[T], rng: &mut Rng) -> T {
    items[rng.u32(0..items.len() as u32) as usize].clone()
}
