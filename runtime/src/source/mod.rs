//! Programs whose text exists only at run time.

mod argument;
mod element;
mod kernel;
mod signature;

pub use argument::Argument;
pub use kernel::Kernel;

use crate::error::{Error, Result, invalid};
use crate::launch::Kernels;
use crate::queue::Queue;
use cl_kernels_description::{KernelId, Table};
use cl_kernels_frontend::{Diagnostic, Job};
use signature::Signature;
use std::fmt;
use std::sync::Arc;

/// What diagnostics and faults call the text.
const NAME: &str = "<source>";

/// OpenCL C that was checked at run time, as the attribute checks files at build time.
///
/// It belongs to no device: the first launch of a kernel on each builds it there. Threads may share it.
/// Dropping it frees all that was built, and launches that are under way still finish.
///
/// ```no_run
/// # use cl_kernels::{Buffer, Device, Program, Queue, global};
/// # let queue = Queue::new(&Device::best()?)?;
/// let text = "kernel void scale(global float *x, float a) { x[get_global_id(0)] *= a + N; }";
/// let program = Program::compile(text, &["-DN=4"])?;
/// let mut x = Buffer::filled(&queue, 1024, 1.0f32)?;
/// program.kernel(&queue, "scale")?.arg("x", &mut x).arg("a", 2.0f32).launch(global![1024])?;
/// assert_eq!(x.to_vec()?, [6.0; 1024]);
/// # Ok::<(), cl_kernels::Error>(())
/// ```
pub struct Program {
    kernels: Arc<Kernels>,
    signatures: Table<KernelId, Signature>,
    warnings: Vec<String>,
}

impl Program {
    /// Checks `text`, with the `flags` that the attribute takes, one to a string. It calls no driver.
    ///
    /// `#include` reads files. Relative paths, there and after `-I`, start at the current directory.
    ///
    /// # Errors
    ///
    /// [`Error::Build`] with every error in the text or the flags, or if the text has no kernel.
    pub fn compile(text: &str, flags: &[&str]) -> Result<Self> {
        let flags = flags.iter().map(|&flag| flag.to_owned()).collect();
        let compiled = cl_kernels_frontend::compile(&Job { text: Some(text.to_owned()), flags, ..Job::new("", NAME) });
        let (errors, warnings): (Vec<_>, Vec<_>) = compiled.diagnostics.into_iter().partition(Diagnostic::is_error);
        let [errors, warnings] =
            [errors, warnings].map(|diagnostics| Vec::from_iter(diagnostics.into_iter().map(|one| one.text)));
        let refusal = |message| Err(Error::Build { message, log: String::new() });
        let model = compiled.program;
        if !errors.is_empty() {
            return refusal(errors.join("\n\n"));
        }
        if model.kernels.is_empty() {
            return refusal(format!(
                "{NAME} defines no `__kernel` function\n\
                 help: if the kernels are behind an `#if`, select them with the flag `-DNAME`"
            ));
        }
        let signatures = model.kernels.iter().map(|kernel| Signature::new(kernel, &model.types)).collect();
        Ok(Self { kernels: Arc::new(Kernels::new(model.description)), signatures, warnings })
    }

    /// Starts a launch of the kernel with this name in C. It calls no driver.
    ///
    /// # Errors
    ///
    /// If there is no such kernel. The error lists those that there are.
    pub fn kernel<'a>(&'a self, queue: &'a Queue, name: &str) -> Result<Kernel<'a>> {
        let (id, signature) = self.find(name)?;
        Ok(Kernel::new(queue, &self.kernels, id, signature))
    }

    /// The names in C of its kernels.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.signatures.iter().map(|signature| signature.name.as_str())
    }

    /// Tells whether the kernel with this name has a safe [`launch`](Kernel::launch). It needs no device.
    ///
    /// # Errors
    ///
    /// If there is no such kernel, or it cannot be checked; the error then says why and where.
    pub fn check_safe(&self, name: &str) -> Result<()> {
        self.find(name)?.1.check_safe()
    }

    /// The warnings that the attribute would give for the same text. Nothing else shows them.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn find(&self, name: &str) -> Result<(KernelId, &Signature)> {
        match self.signatures.entries().find(|(_, signature)| signature.name == name) {
            Some(found) => Ok(found),
            None => invalid!("the program has no kernel `{}`, only {}", name.escape_debug(), list(self.kernel_names())),
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("kernels", &Vec::from_iter(self.kernel_names())).finish_non_exhaustive()
    }
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
