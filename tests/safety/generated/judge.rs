//! Chooses the launches of a kernel, and compares its forms with each other.

use super::arguments::{Arguments, ROOMY};
use super::canaries::{Launcher, Outcome};
use super::kernel::Kernel;
use super::report::Report;
use crate::harness::{Form, Loaded};
use cl_kernels::Queue;
use cl_kernels_frontend::description::Switches;
use cl_kernels_frontend::{Job, compile};
use fastrand::Rng;

/// How much is tried with each kernel.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Tame and wild sets take turns.
    pub argument_sets: usize,
    /// Each set of switches is a build by the driver.
    pub safe_forms: usize,
    /// Whether to search for the edge of a buffer that no proof depends on, which takes a dozen launches.
    pub finds_edges: bool,
}

impl Effort {
    pub const FULL: Self = Self { argument_sets: 8, safe_forms: 2, finds_edges: true };
}

pub const NO_SAFE_LAUNCH: &str = "no safe launch";

pub fn judge(queue: &Queue, kernel: &Kernel, effort: Effort, announce: &dyn Fn(Form, &Arguments)) -> Report {
    let mut report = Report::default();
    report.add("kernels", 1);
    report.add("kernels free of undefined behaviour", kernel.is_defined.into());
    let Some(loaded) = load(kernel, &mut report) else { return report };
    let launcher = Launcher { queue, kernel, loaded: &loaded, report: &mut report, announce };
    Judge { launcher, effort, forms: Vec::new() }.run(&mut Rng::with_seed(!kernel.seed));
    report.add("kernels with compared output", (report.count("compared with checked") > 0).into());
    report
}

fn load(kernel: &Kernel, report: &mut Report) -> Option<Loaded> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("generated.cl"), &kernel.source).unwrap();
    let job = Job { flags: kernel.flags.clone(), ..Job::new(folder.path(), "generated.cl") };
    let compiled = compile(&job);
    if compiled.has_errors() {
        report.fail("does not compile", compiled.diagnostics.iter().map(|error| &*error.text).collect());
        return None;
    }
    if let Some(reason) = &compiled.program.kernels[0].unsafe_because {
        report.fail(NO_SAFE_LAUNCH, format!("it {} ({})", reason.what, reason.location));
        return None;
    }
    Some(Loaded::new(&job))
}

struct Judge<'a> {
    launcher: Launcher<'a>,
    effort: Effort,
    /// Those that safe launches have needed so far.
    forms: Vec<Switches>,
}

impl Judge<'_> {
    fn run(&mut self, rng: &mut Rng) {
        let kernel = self.launcher.kernel;
        for set in 0..self.effort.argument_sets {
            // The first set decides which form is built, and only a launch with no fault has output to compare.
            let fitting = (set == 0).then(|| self.fitting_arguments(rng)).flatten();
            let roomy = fitting.unwrap_or_else(|| Arguments::new(rng, kernel, set % 2 == 0));
            let Some(fits) = self.compare_forms(&roomy) else { return };
            let mut tight = roomy.clone();
            for part in 0..kernel.parts.len() {
                tight.lens[part] = match self.smallest_proved(&roomy, part) {
                    // No proof depends on this buffer, so the edge that matters is that of its guards.
                    1 if fits && set < 2 && self.effort.finds_edges => {
                        bisect(|len| self.fits(&roomy.with_len(part, len)))
                    }
                    1 => [64, ROOMY][rng.usize(..2)],
                    len => len,
                };
            }
            self.compare_forms(&tight);
            // Half the kernels leave their second form for the first wild arguments.
            if set > 0 || rng.bool() {
                let mut parts = Vec::from_iter((0..kernel.parts.len()).filter(|&part| tight.lens[part] > 1));
                rng.shuffle(&mut parts);
                for part in parts {
                    self.compare_forms(&tight.with_len(part, tight.lens[part] - 1));
                }
            }
        }
    }

    fn fitting_arguments(&mut self, rng: &mut Rng) -> Option<Arguments> {
        let kernel = self.launcher.kernel;
        (0..self.effort.argument_sets).map(|_| Arguments::new(rng, kernel, true)).find(|arguments| self.fits(arguments))
    }

    fn needed(&self, arguments: &Arguments) -> Switches {
        self.launcher.loaded.needed(0, &self.launcher.describe(arguments))
    }

    /// The fewest elements with which a part needs no more checks than with many.
    fn smallest_proved(&self, roomy: &Arguments, part: usize) -> usize {
        let fewest = self.needed(roomy);
        bisect(|len| fewest.covers(&self.needed(&roomy.with_len(part, len))))
    }

    fn launch_safely(&mut self, arguments: &Arguments, form: Form) -> Outcome {
        assert_ne!(form, Form::Unchecked);
        // SAFETY: the other forms take any arguments.
        unsafe { self.launcher.launch(arguments, form) }
    }

    fn fits(&mut self, arguments: &Arguments) -> bool {
        matches!(self.launch_safely(arguments, Form::Checked), Outcome::Finished(_))
    }

    /// Whether the launch has no fault, or `None` if it cannot be made.
    fn compare_forms(&mut self, arguments: &Arguments) -> Option<bool> {
        let checked = self.launch_safely(arguments, Form::Checked);
        if self.launcher.loaded.is_proved(0, &self.launcher.describe(arguments)) {
            self.launcher.report.add("proved", 1);
            if let Outcome::Faulted(fault) = &checked {
                self.launcher.report.fail("false proof", format!("{fault}; {arguments}"));
            }
        }
        let needed = self.needed(arguments);
        if !self.forms.contains(&needed) && self.forms.len() < self.effort.safe_forms {
            self.forms.push(needed.clone());
        }
        if self.forms.contains(&needed) {
            let safe = self.launch_safely(arguments, Form::Safe);
            self.compare(arguments, &safe, "checked", &checked);
            if matches!((&safe, &checked), (Outcome::Finished(_), Outcome::Finished(_))) && self.is_defined(arguments) {
                // SAFETY: the kernel is defined while it stays in bounds, and the checked form has shown that it does.
                let unchecked = unsafe { self.launcher.launch(arguments, Form::Unchecked) };
                self.compare(arguments, &safe, "unchecked", &unchecked);
            }
        }
        match checked {
            Outcome::Failed => None,
            outcome => Some(matches!(outcome, Outcome::Finished(_))),
        }
    }

    /// Whether the source as written is a reference. In a tight buffer, a pointer may be stepped past the end.
    fn is_defined(&self, arguments: &Arguments) -> bool {
        let Launcher { kernel, queue, .. } = self.launcher;
        // These drivers miscompile such a kernel as written, so its own expectations must do.
        let is_miscompiled = kernel.has_risky_barrier
            && matches!(queue.device().platform(), "Portable Computing Language" | "Intel(R) OpenCL" | "rusticl");
        kernel.is_defined && arguments.is_tame && arguments.lens.iter().all(|&len| len == ROOMY) && !is_miscompiled
    }

    fn compare(&mut self, arguments: &Arguments, safe: &Outcome, other_name: &str, other: &Outcome) {
        let Launcher { kernel, report, .. } = &mut self.launcher;
        if !kernel.is_repeatable() {
            return;
        }
        let difference = match (safe, other) {
            (Outcome::Failed, _) | (_, Outcome::Failed) => return,
            (Outcome::Faulted(_), Outcome::Faulted(_)) => None,
            (Outcome::Faulted(fault), _) => Some(format!("only the safe launch faults: {fault}")),
            (_, Outcome::Faulted(fault)) => Some(format!("the safe launch misses a fault: {fault}")),
            (Outcome::Finished(ours), Outcome::Finished(theirs)) => {
                report.add(&format!("compared with {other_name}"), 1);
                // A race shows only in the parts' own buffers.
                let buffers = if kernel.races() { 1 } else { ours.len() };
                first_difference(kernel, &ours[..buffers], theirs)
            }
        };
        if let Some(difference) = difference {
            report.fail(&format!("differs from {other_name}"), format!("{difference}; {arguments}"));
        }
    }
}

fn first_difference(kernel: &Kernel, ours: &[Vec<u8>], theirs: &[Vec<u8>]) -> Option<String> {
    let buffer = ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs)?;
    let [ours, theirs] = [ours, theirs].map(|all| bytemuck::pod_collect_to_vec::<u8, i32>(&all[buffer]));
    let at = ours.iter().zip(&theirs).position(|(ours, theirs)| ours != theirs)?;
    let items: usize = kernel.global.iter().product();
    let place = match buffer {
        0 => format!("the result of part {} for item {}", (at / items).saturating_sub(1) / 2, at % items),
        1 => format!("in[{at}]"),
        _ => format!("b{}[{at}]", buffer - 2),
    };
    Some(format!("{place} is {}, not {}", ours[at], theirs[at]))
}

/// The smallest length up to `ROOMY` that is enough.
fn bisect(mut is_enough: impl FnMut(usize) -> bool) -> usize {
    let (mut too_few, mut enough) = (0, ROOMY);
    while enough - too_few > 1 {
        let middle = usize::midpoint(too_few, enough);
        *(if is_enough(middle) { &mut enough } else { &mut too_few }) = middle;
    }
    enough
}
