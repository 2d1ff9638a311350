//! Ordinary mistakes that once let a safe launch crash or leave its buffers, and what each gives now.

mod drivers;
mod hangs;
mod loops;
mod signatures;
mod values;

use crate::harness::{Form, Launch, Loaded};
use cl_kernels_frontend::Job;
use cl_kernels_frontend::description::{Dialect, KernelId, Switches};

const CANARY: u8 = 0xa5;
const MARGIN: usize = 8192;

/// Only `item < n` has an element in a buffer of `N`.
pub(crate) const ITEMS: i32 = 96;
pub(crate) const N: i32 = 48;

pub(crate) fn load(source: &str, flags: &[&str]) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.cl"), source).unwrap();
    let flags = flags.iter().map(|&flag| flag.to_owned()).collect();
    Loaded::new(&Job { flags, ..Job::new(folder.path(), "test.cl") })
}

/// A kernel over `ITEMS` work-items in groups of 16, where `input[i]` is `i + 4` and `output` starts as zeros.
pub(crate) struct Case(pub Loaded);

impl Case {
    pub fn new(helpers: &str, body: &str) -> Self {
        let signature = "kernel void test(global const int *input, global int *output, int n)";
        Self(load(&format!("{helpers}\n{signature} {{\nint item = get_global_id(0);\n{body}\n}}\n"), &[]))
    }

    /// What an `output` of `len` elements holds afterwards, or `None` after a fault. That must be the same with
    /// every check on, and the memory around the buffers must be untouched.
    #[track_caller]
    pub fn output(&self, len: i32) -> Option<Vec<i32>> {
        let [safe, checked] = [Form::Safe, Form::Checked].map(|form| self.outcome(form, len, N).ok());
        assert_eq!(safe, checked);
        safe
    }

    /// The same in one form and for any `n`, with a fault's message.
    #[track_caller]
    pub fn outcome(&self, form: Form, len: i32, n: i32) -> Result<Vec<i32>, String> {
        assert_ne!(form, Form::Unchecked);
        let input = (0..N).flat_map(|index| (index + 4).to_ne_bytes()).collect();
        let arguments = vec![input, vec![0; 4 * len as usize], n.to_ne_bytes().to_vec()];
        let launch = Launch { arguments, global: [ITEMS as usize, 1, 1], local: Some([16, 1, 1]) };
        let (queue, margin) = (crate::queue(), [CANARY; MARGIN]);
        // SAFETY: the form is not the unchecked one.
        let (fault, buffers) = unsafe { self.0.run_between(&queue, 0, &launch, form, &margin) }.unwrap();
        assert!(buffers[0] == [&margin, &launch.arguments[0][..], &margin].concat(), "{form:?} wrote the input");
        assert!(buffers[1].starts_with(&margin) && buffers[1].ends_with(&margin), "{form:?} left the output");
        match fault {
            Some(fault) => Err(fault.to_string()),
            None => Ok(bytemuck::pod_collect_to_vec(&buffers[1][MARGIN..][..4 * len as usize])),
        }
    }
}

pub(crate) fn each(len: i32, element: impl Fn(i32) -> i32) -> Option<Vec<i32>> {
    Some((0..len).map(element).collect())
}

/// Ones at these places, and zeros elsewhere.
fn ones(len: i32, places: impl Iterator<Item = i32> + Clone) -> Option<Vec<i32>> {
    each(len, |index| places.clone().any(|place| place == index).into())
}

/// A line that sets `IS_LISTED` to whether the name of one of the device's extensions ends in `suffix`.
/// Oclgrind defines the macros of some that it lacks.
pub fn listed(suffix: &str) -> String {
    let is_listed = crate::queue().device().extensions().any(|name| name.ends_with(suffix));
    format!("#define IS_LISTED {}", u8::from(is_listed))
}

/// The code of a file's first kernel, with every switch on.
pub fn safe_code(source: &str) -> String {
    let description = load(source, &[]).program.description;
    let branch = &description.branches[0];
    let safe = branch.kernels[KernelId(0)].as_ref().unwrap().safe.as_ref().unwrap();
    safe.source(&branch.code, &Switches::all(safe), &description.constants.map(|each| each.default), Dialect::default())
}
