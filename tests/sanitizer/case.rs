//! A kernel with a mistake that can be switched off.

use cl_kernels::{Buffer, Error, FaultDetails, Global, Local, Program, Result};

/// The elements of `out` and `in`.
pub const LEN: usize = 256;

/// The body of a kernel with `out`, which starts as zeros, `in`, which counts from one, and the ids `g` and `l`.
/// `wrong` is true for the mistake and false for its twin. So is `WRONG`, which is a constant and takes a second build.
pub struct Case {
    text: String,
    flags: Vec<&'static str>,
    global: [usize; 3],
    local: [usize; 3],
}

/// It runs as two groups of four. The body starts on line 2.
pub fn case(body: &str) -> Case {
    let start = "kernel void k(global int *out, global const int *in, int wrong) { int g = get_global_id(0), l = get_local_id(0);";
    Case { text: format!("{start}\n{body}\n}}"), flags: Vec::new(), global: [8, 1, 1], local: [4, 1, 1] }
}

impl Case {
    /// Puts definitions before the kernel, on its first line.
    pub fn after(self, definitions: &str) -> Self {
        Self { text: format!("{} {}", definitions.replace('\n', " "), self.text), ..self }
    }

    pub fn sized(self, global: usize, local: usize) -> Self {
        self.on_grid([global, 1, 1], [local, 1, 1])
    }

    pub fn on_grid(self, global: [usize; 3], local: [usize; 3]) -> Self {
        Self { global, local, ..self }
    }

    pub fn flag(mut self, flag: &'static str) -> Self {
        self.flags.push(flag);
        self
    }

    fn compile(&self, wrong: bool) -> Program {
        let flags = [&self.flags[..], &[if wrong { "-DWRONG=1" } else { "-DWRONG=0" }]].concat();
        Program::compile(&self.text, &flags).unwrap()
    }

    fn run(&self, program: &Program, wrong: bool) -> Result<Vec<i32>> {
        let queue = crate::queue();
        let (mut out, input) =
            (Buffer::zeroed(&queue, LEN)?, Buffer::from_slice(&queue, &Vec::from_iter(1..=LEN as i32))?);
        let kernel = program.kernel(&queue, "k")?.arg("out", &mut out).arg("in", &input).arg("wrong", i32::from(wrong));
        // A finding is returned by the read, as any fault is.
        match (self.global, self.local) {
            ([global, 1, 1], [local, ..]) => kernel.launch(Global::new([global])?.local(Local::new([local])?)).unwrap(),
            (global, local) => kernel.launch(Global::new(global)?.local(Local::new(local)?)).unwrap(),
        }
        out.to_vec()
    }

    /// A kernel that has no mistake. Returns `out`.
    #[track_caller]
    pub fn is_clean(&self) -> Vec<i32> {
        self.run(&self.compile(false), false).unwrap()
    }

    /// The report must have each of `parts`, and the twin must have none.
    #[track_caller]
    pub fn reports(&self, parts: &[&str]) -> FaultDetails {
        let program = self.compile(true);
        let outcome = self.run(&program, true).map(drop);
        let Err(Error::Fault { message, details, .. }) = outcome else { panic!("no fault, but {outcome:?}") };
        for part in parts {
            assert!(message.contains(part), "no {part:?} in: {message}");
        }
        let twin = if self.text.contains("WRONG") { self.compile(false) } else { program };
        self.run(&twin, false).unwrap();
        *details
    }
}

pub fn has_extension(name: &str) -> bool {
    let extensions = cl_kernels::Device::best().unwrap().to_opencl3().extensions().unwrap();
    extensions.split_whitespace().any(|extension| extension == name)
}
