//! A proof holds only where the checks would find nothing, and holds for everyday kernels.

use crate::harness::{Form, Launch, Loaded};
use cl_kernels::Error;
use cl_kernels_frontend::Job;
use fastrand::Rng;

fn load(source: &str) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.cl"), source).unwrap();
    Loaded::new(&Job::new(folder.path(), "test.cl"))
}

fn launch(len: usize, [a, b]: [i32; 2], global: [usize; 3], local: [usize; 3]) -> Launch {
    let data = (0..len as i32).flat_map(|value| (value * 7 % 11 - 2).to_ne_bytes()).collect();
    Launch { arguments: vec![data, a.to_ne_bytes().to_vec(), b.to_ne_bytes().to_vec()], global, local: Some(local) }
}

/// A body, and the fewest elements that it needs for `a` = 6, `b` = 3 and 8 x 4 work-items.
const EVERYDAY: [(&str, usize); 13] = [
    ("if (x < a && y == 0) data[x] = 1;", 6),
    ("if (x >= a || y >= b) return; data[y * a + x] = 1;", 18),
    ("int at = mad24(y, a, x); bool inside = x < a && y < b; if (inside) data[at]++;", 18),
    ("for (size_t i = get_global_id(0); i < a * b; i += get_global_size(0)) out += data[i];", 18),
    ("for (int k = -2; k <= 2; k++) out += data[clamp(x + k, 0, a - 1)];", 6),
    ("if (x > 0 && x < a - 1) out = data[x - 1] + data[x + 1];", 6),
    ("for (int t = 0; t < a; t += 4) if (y < b && t + x % 4 < a) out += data[y * a + t + x % 4];", 18),
    ("out = data[((global uchar *)data)[x] >> 4];", 16),
    ("int at = 0; for (int j = 0; j < b; j++) for (int i = 0; i < a; i++) out += data[at++];", 18),
    ("global int *p = data; for (int j = 0; j < b; j++, p += 2) for (int i = 0; i < a; i++) out += *p++;", 22),
    ("int i = 0; for (; i < a; i++) out += data[i]; if (b) out += data[i + b];", 10),
    ("int at = 0, left = a; while (left--) out += data[at++]; out += data[at];", 7),
    (
        "local int sums[4]; int me = get_local_id(0); sums[me] = data[x];
         for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {
             barrier(CLK_LOCAL_MEM_FENCE);
             if (me < s) sums[me] += sums[me + s];
         }",
        8,
    ),
];

fn kernel(number: usize, body: &str) -> String {
    format!(
        "kernel void k{number}(global int *data, int a, int b) {{\n\
         int x = get_global_id(0), y = get_global_id(1), out = 0;\n{body}\nif (out == 12345) data[0] = 0;\n}}\n"
    )
}

#[test]
fn everyday_kernels_are_proved_exactly_when_they_fit() {
    let source: String = EVERYDAY.iter().enumerate().map(|(number, (body, _))| kernel(number, body)).collect();
    let (loaded, queue) = (load(&source), crate::queue());
    for (number, (body, needed)) in EVERYDAY.into_iter().enumerate() {
        // SAFETY: this form runs nothing unproved.
        let run = |len| unsafe { loaded.run(&queue, number, &launch(len, [6, 3], [8, 4, 1], [4, 1, 1]), Form::Proved) };
        assert!(run(needed).is_ok(), "not proved: {body}");
        let refusal = run(needed - 1).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(refusal.contains("the proof does not hold"), "wrongly proved: {body}: {refusal}");
    }
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return rng
            .choice(["x", "x", "y", "a", "b", "v", "v", "u", "i", "1", "3", "(int)get_local_id(0)"])
            .unwrap()
            .to_owned();
    }
    let [p, q] = [(); 2].map(|()| {
        let depth = rng.u32(..depth);
        expression(rng, depth)
    });
    match rng.u32(..13) {
        0..=2 => format!("({p} + {q})"),
        3 | 4 => format!("({p} - {q})"),
        5 => format!("({p} * {})", rng.choice(["2", "b", "-1"]).unwrap()),
        6 => format!("({p} {} 3)", rng.choice(["/", "%", "&", ">>"]).unwrap()),
        7 => format!("{}((int){p}, (int){q})", rng.choice(["min", "max"]).unwrap()),
        8 => format!("({}){p}", rng.choice(["uchar", "char", "uint", "int"]).unwrap()),
        9 => format!("({} ? {p} : {q})", condition(rng)),
        10 => format!("data[{p}]"),
        11 => format!("limited({p}, {q})"),
        _ => p,
    }
}

fn condition(rng: &mut Rng) -> String {
    let comparison = |rng: &mut Rng| {
        let (left, op) = (
            rng.choice(["x", "v", "u", "i", "x + v", "x - 1"]).unwrap(),
            rng.choice(["<", "<", "<=", ">", ">=", "==", "!="]).unwrap(),
        );
        format!("{left} {op} {}", rng.choice(["a", "b", "0", "2", "y", "a - 1"]).unwrap())
    };
    match rng.u32(..5) {
        0 => format!("{} && {}", comparison(rng), comparison(rng)),
        1 => format!("!({} || {})", comparison(rng), comparison(rng)),
        _ => comparison(rng),
    }
}

fn statement(rng: &mut Rng, depth: u32, in_loop: bool) -> String {
    match rng.u32(..if depth == 0 { 5 } else { 9 }) {
        0 | 1 => format!("out += data[{}];", expression(rng, 2)),
        2 => format!(
            "{} {} {};",
            rng.choice(["v", "u"]).unwrap(),
            rng.choice(["=", "=", "+=", "-="]).unwrap(),
            expression(rng, 1)
        ),
        3 if in_loop => format!("if ({}) {};", condition(rng), rng.choice(["break", "continue"]).unwrap()),
        3 | 4 => format!("if ({}) return;", condition(rng)),
        5 => format!(
            "if ({}) {{ {} }} else {{ {} }}",
            condition(rng),
            statement(rng, depth - 1, in_loop),
            statement(rng, depth - 1, in_loop)
        ),
        6 => format!(
            "switch (b) {{ case 1: {} case 2: {} break; default: ; }}",
            statement(rng, 0, false),
            statement(rng, 0, false)
        ),
        _ => {
            let head = rng.choice([
                "int i = 0; i < a; i++",
                "int i = x; i <= b; i += 2",
                "int i = a; i > 0; i >>= 1",
                "int i = b; i >= 0; i--",
            ]);
            format!(
                "for ({}) {{ {} {} }}",
                head.unwrap(),
                statement(rng, depth - 1, true),
                statement(rng, depth - 1, true)
            )
        }
    }
}

/// `CL_KERNELS_TEST_SEED` tries other kernels.
#[test]
fn a_proved_launch_never_faults() {
    const KERNELS: usize = 30;
    let mut rng = Rng::with_seed(std::env::var("CL_KERNELS_TEST_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let bodies: Vec<String> = (0..KERNELS)
        .map(|_| {
            let statements = [2, 2].map(|depth| statement(&mut rng, depth, false)).join("\n");
            format!("int v = x, i = 1; uint u = y;\n{statements}\nout += data[{}];", expression(&mut rng, 1))
        })
        .collect();
    let kernels: String = bodies.iter().enumerate().map(|(number, body)| kernel(number, body)).collect();
    let loaded = load(&format!(
        "int limited(int value, int limit) {{ if (value > limit) return limit; return value; }}\n{kernels}"
    ));
    let (queue, mut proved, mut faulted) = (crate::queue(), 0, 0);
    for (number, body) in bodies.iter().enumerate() {
        // The tightest buffer that the checks accept is where a wrong proof would show.
        for scalars in [(); 2].map(|()| [rng.i32(-1..9), rng.i32(-1..5)]) {
            let launch = |len| launch(len, scalars, [4, 2, 1], [2, 1, 1]);
            // SAFETY: this form checks everything.
            let run = |len| unsafe { loaded.run(&queue, number, &launch(len), Form::Checked) };
            let lengths: Vec<usize> = (1..=300).collect();
            let too_short = lengths.partition_point(|&len| matches!(run(len), Err(Error::Fault { .. })));
            if too_short > 0 {
                faulted += 1;
                assert!(
                    !loaded.is_proved(number, &launch(too_short)),
                    "proved with {too_short} elements and {scalars:?}:\n{body}"
                );
            }
            proved += usize::from(too_short < 300 && loaded.is_proved(number, &launch(300)));
        }
    }
    assert!(proved > KERNELS / 3 && faulted > KERNELS, "{proved} proved, {faulted} faulted");
}
