//! Random kernels with and without a race, judged by comparing every pair of accesses on the host.

mod kernel;

use cl_kernels::{Buffer, Error, FaultDetails, Global, Local, Program, Queue, Result};
use fastrand::Rng;
use kernel::{FIRST_LINE, Kind, Step, WORDS};
use std::collections::BTreeMap;

pub use kernel::Kernel;

const STEPS: usize = 10;

/// One work-item's access to one byte.
#[derive(Clone, Copy)]
struct Touch {
    work_item: usize,
    line: usize,
    /// How many barriers with the memory's fence came before it.
    epoch: usize,
    /// What it writes, or 256 for a read and 257 for an atomic.
    effect: usize,
}

impl Kernel {
    /// An even seed gives a kernel with no race. An odd one gives one that is a single edit away from such a kernel.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (groups, group_size) = (rng.usize(1..4), rng.choice([2, 4, 6, 16, 32]).unwrap());
        let mut kernel = Self { groups, group_size, rounds: rng.usize(1..4), steps: Vec::new() };
        while kernel.steps.len() < STEPS {
            kernel.steps.push(Step::random(&mut rng));
            if kernel.has_race() {
                kernel.steps.pop();
            }
        }
        let edits = std::iter::repeat_with(|| {
            let (mut edited, position) = (kernel.clone(), rng.usize(..STEPS));
            edited.steps[position] = Step::random(&mut rng);
            edited
        });
        edits.take_while(|_| seed % 2 == 1).find(Self::has_race).unwrap_or(kernel)
    }

    /// By the group that has the memory, if it is `__local`, and by the byte.
    fn touches(&self) -> BTreeMap<(Option<usize>, usize), Vec<Touch>> {
        let (mut touches, mut epochs) = (BTreeMap::<_, Vec<Touch>>::new(), [0, 0]);
        for (round, (step, line)) in
            (0..self.rounds).flat_map(|round| self.steps.iter().zip(FIRST_LINE..).map(move |step| (round, step)))
        {
            let access = match *step {
                Step::Access(access) => access,
                Step::Barrier { local, global } => {
                    epochs = [epochs[0] + usize::from(global), epochs[1] + usize::from(local)];
                    continue;
                }
            };
            for work_item in 0..self.groups * self.group_size {
                let (group, epoch) = (work_item / self.group_size, epochs[usize::from(access.is_local)]);
                let ids = [work_item, work_item % self.group_size, group, round];
                let effect = match access.kind {
                    Kind::Write(value) => value.at(ids) % 256,
                    Kind::Read => 256,
                    Kind::Atomic => 257,
                };
                let start = access.index.at(ids) * access.width % (4 * WORDS);
                for byte in (start..start + access.width).filter(|_| access.condition.at(ids) % access.period == 0) {
                    let touch = Touch { work_item, line, epoch, effect };
                    touches.entry((access.is_local.then_some(group), byte)).or_default().push(touch);
                }
            }
        }
        touches
    }

    /// Whether a race passes `test`, which is given the array, the element and both accesses.
    fn any_race(&self, test: impl Fn(&str, usize, [Touch; 2]) -> bool) -> bool {
        let races = |a: &Touch, b: &Touch| {
            let is_ordered = a.work_item / self.group_size == b.work_item / self.group_size && a.epoch != b.epoch;
            a.work_item != b.work_item && a.effect != b.effect && !is_ordered
        };
        self.touches().iter().any(|((group, byte), touches)| {
            let array = if group.is_some() { "tile" } else { "memory" };
            touches.iter().any(|a| touches.iter().any(|b| races(a, b) && test(array, byte / 4, [*a, *b])))
        })
    }

    pub fn has_race(&self) -> bool {
        self.any_race(|_, _, _| true)
    }

    /// Whether these very work-items race at these lines, on this element.
    fn has_this_race(&self, report: &FaultDetails) -> bool {
        let Some(other) = report.races_with.as_deref() else { return false };
        let is = |touch: Touch, access: &FaultDetails| {
            (touch.work_item as u64, touch.line as u32, touch.effect != 256)
                == (access.work_item[0], access.line, access.is_write)
        };
        self.any_race(|array, element, [a, b]| {
            (Some(array), element as i64) == (report.argument.as_deref(), report.index[0])
                && is(a, report)
                && is(b, other)
        })
    }

    /// With `is_as_written`, it has no checks, and needs none to stay in bounds.
    pub fn run(&self, queue: &Queue, is_as_written: bool) -> Result<()> {
        let (program, count) = (Program::compile(&self.to_string(), &[])?, self.groups * self.group_size);
        let (mut memory, mut sums) =
            (Buffer::<u32>::zeroed(queue, WORDS)?, Buffer::<cl_kernels::Uint4>::zeroed(queue, count)?);
        let kernel = program.kernel(queue, "k")?.arg("memory", &mut memory).arg("sums", &mut sums);
        let grid = Global::new([count])?.local(Local::new([self.group_size])?);
        // SAFETY: every index is wrapped into its array, and none depends on memory.
        if is_as_written { unsafe { kernel.launch_unchecked(grid) } } else { kernel.launch(grid) }?;
        queue.finish()
    }

    /// The sanitizer's report, if it has one; or else what is wrong with its verdict.
    pub fn judge(&self, queue: &Queue) -> Result<Option<String>, String> {
        match self.run(queue, false) {
            Ok(()) if self.has_race() => Err("its race was missed".to_owned()),
            Ok(()) => Ok(None),
            Err(Error::Fault { message, details, .. }) if self.has_this_race(&details) => Ok(Some(message)),
            Err(error) => Err(format!("this is no race of it: {error}")),
        }
    }
}
