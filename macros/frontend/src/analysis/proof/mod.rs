//! Arguments that the runtime evaluates to show that a launch stays in bounds.
//!
//! The kernel is run once on symbols, with helpers inlined. Each access leaves a claim about
//! intervals that only a launch's sizes and arguments can settle. If all hold, no check can fail.

mod accesses;
mod arithmetic;
mod flow;
mod steps;
mod symbols;
mod values;

use super::Summary;
use crate::model::AddressSpace;
use crate::typed::{FunctionId, Kind, Unit};
use flow::{Exits, State};
use steps::Step;
use symbols::Symbols;
use values::{Pointer, Value};

/// Nodes visited for one kernel. Past it, the kernel simply keeps its checks.
const BUDGET: usize = 20_000;
const MAX_DEPTH: usize = 400;

/// The runtime aligns every buffer to this, or skips the proof.
const BUFFER_ALIGN: u64 = 128;

/// Something on the way cannot be proved, whatever the launch.
struct Unprovable;

type Outcome<T> = Result<T, Unprovable>;

struct Prover<'a> {
    unit: &'a Unit,
    summaries: &'a [Summary],
    constants_used: &'a [usize],
    symbols: Symbols,
    state: State,
    exits: Exits,
    work: usize,
    depth: usize,
}

/// The encoded argument for `kernel`, which must be free of hazards.
pub(crate) fn build(
    unit: &Unit,
    summaries: &[Summary],
    kernel: FunctionId,
    constants_used: &[usize],
) -> Option<String> {
    // Launches would go to two programs, each with its own copy of the variable.
    if summaries[kernel].lasting_variable.is_some() {
        return None;
    }
    let mut prover = Prover {
        unit,
        summaries,
        constants_used,
        symbols: Symbols::default(),
        state: State::default(),
        exits: Exits::default(),
        work: 0,
        depth: 0,
    };
    let parameters = unit.functions[kernel].signature.parameters.iter().enumerate();
    let arguments = parameters.map(|(position, parameter)| match (&parameter.ty.kind, parameter.ty.integer()) {
        (Kind::Pointer(pointee), _) => Value::Pointer(Pointer {
            size: prover.symbols.exact(Step::Bytes(position)),
            align: if pointee.space() == AddressSpace::Local { unit.align(pointee) } else { BUFFER_ALIGN },
            offset: prover.symbols.constant(0),
        }),
        (Kind::Image(_), _) => Value::Image(position),
        (Kind::Sampler, _) => Value::Sampler { handles_edges: true },
        (_, Some(scalar)) => Value::Integer(prover.symbols.exact(Step::Argument(position, scalar))),
        _ => Value::Unknown,
    });
    let arguments = arguments.collect();
    prover.run(kernel, arguments).ok()?;
    let mark = if summaries[kernel].may_skip_barrier { "B 0 0;" } else { "" };
    Some(prover.symbols.steps.encode()? + mark)
}

impl Prover<'_> {
    /// Runs `inside` one level deeper, within the limits.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.work += 1;
        if self.work + self.symbols.work > BUDGET || self.depth > MAX_DEPTH {
            return Err(Unprovable);
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }
}
