//! The code that safe launches run, and how a program is put together from it.
//!
//! A check that only some launches need is written inside a macro, its *switch*, which keeps or
//! drops its text. A *form* of a kernel is its code with some of the switches on. A launch may run
//! any form that has on at least the switches that its [`Proof`] leaves on.

use crate::proof::{Proof, StepId};
use crate::{ConstantId, Id, Number, Object, ObjectId, ParameterId, Site, SiteId, Table};
use borsh::{BorshDeserialize, BorshSerialize};
use std::collections::HashSet;
use std::fmt::Write;

crate::ids! {
    /// A piece of [`SafeCode`].
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct PieceId;
    /// A check, numbered within its file.
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct CheckId;
}

/// The code of all the safe kernels of one branch.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct SafeCode {
    /// Types, variables and functions in OpenCL C. Kernels share them.
    pub pieces: Table<PieceId, String>,
    /// The accesses that can fault.
    pub sites: Table<SiteId, Site>,
    /// What they can refer to. The first stands for a null pointer.
    pub objects: Table<ObjectId, Object>,
}

/// One kernel's safe launch.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct SafeKernel {
    /// Its name in the program.
    pub entry: String,
    /// The pieces that make up its program, in order. The first redefines built-ins, so added code goes after it.
    /// Kernels that share a program-scope variable have the same pieces and no switches, and must run from one built program.
    pub pieces: Vec<PieceId>,
    /// The steps that decide the switches.
    pub proof: Proof,
    /// Every switch in its pieces.
    pub switches: Vec<Switch>,
    /// Whether it can fault even with every switch off.
    pub always_guards: bool,
    /// The checks of accesses in its pieces. Every form makes those that have no switch.
    pub guards: Vec<(CheckId, SiteId)>,
    /// What every form takes after the user's parameters.
    pub added: Vec<AddedParameter>,
    /// What a form that can fault takes after those.
    pub added_for_guards: Vec<AddedParameter>,
    /// The bytes of `__local` memory that it needs beyond the user's own.
    pub added_local_bytes: u64,
}

/// A check that a launch can do without if its claims hold.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Switch {
    /// The check.
    pub check: CheckId,
    /// Whether it guards an access. The others make arithmetic defined, or end a loop after a fault.
    pub can_fault: bool,
    /// The steps that must all be true to turn it off, or `None` if this kernel always needs it.
    pub claims: Option<Vec<StepId>>,
}

/// A parameter that a safe kernel takes after the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum AddedParameter {
    /// A `ulong`: the bytes of a buffer or `__local` argument, or an image's width in pixels.
    Size(ParameterId),
    /// A `uint` of the host's choosing, which names the launch in a fault record.
    Launch,
    /// A `__global` pointer to a zeroed [`FaultRecord`](crate::FaultRecord), which the first fault fills in.
    Record,
    /// A `__global` pointer to the sanitizer's shadow memory.
    Shadow,
}

/// Which of a kernel's [`SafeKernel::switches`] are on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Switches(Vec<u64>);

impl Switches {
    /// Those that every launch needs.
    pub fn fewest(kernel: &SafeKernel) -> Self {
        let mut switches = Self(vec![0; kernel.switches.len().div_ceil(64)]);
        kernel.switches.iter().enumerate().for_each(|(index, switch)| switches.set(index, switch.claims.is_none()));
        switches
    }

    /// Those with which any launch is safe.
    pub fn all(kernel: &SafeKernel) -> Self {
        let mut switches = Self::fewest(kernel);
        (0..kernel.switches.len()).for_each(|index| switches.set(index, true));
        switches
    }

    /// Whether every switch that is on in `other` is on here.
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, theirs)| theirs & !own == 0)
    }

    /// How many are on.
    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Whether the switch at this position is on.
    pub fn is_on(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, is_on: bool) {
        let word = &mut self.0[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(is_on) << (index % 64);
    }
}

macro_rules! dialect {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What the code must suit in a device and its driver. Each field is a macro there: `CLK__` and its name in capitals.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Dialect {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Dialect {
            /// With every field set.
            pub const ALL: Self = Self { $($name: true),* };

            fn fields(self) -> impl Iterator<Item = (&'static str, bool)> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }
        }
    };
}

dialect! {
    /// No barrier may stand under a condition. A group that would skip one walks to it, doing nothing on the way.
    unconditional_barriers,
    /// A branch costs more than a few selects do, as on a GPU.
    avoids_branches,
    /// The driver must vectorise nothing.
    disables_vectoriser,
    /// No test may be seen to be of an id alone.
    hides_ids,
    /// Where an idle work-item is going must be hidden from the optimiser.
    hides_goals,
    /// A loop must have only one way in.
    single_entry_loops,
    /// In a kernel with barriers, a loop must have a way out, even if it is endless.
    keeps_loop_exits,
    /// That holds for a kernel with no barrier too.
    keeps_all_loop_exits,
    /// A function that may stay out of line must not be `static`.
    exports_helpers,
    /// A load must be kept from being made again after a barrier.
    pins_loads,
    /// No `switch` may be seen to cover every value.
    hides_selectors,
    /// A function with a barrier must be inlined.
    inlines_barriers,
    /// Branches must not join at a barrier.
    separates_joins,
    /// The global id must be worked out from the group and local ids.
    computes_global_ids,
    /// The axis of an id or a size must stay a constant.
    fixes_axes,
    /// No loop may be seen to make a known number of rounds.
    hides_conditions,
    /// A counter that may move away from its limit must not be seen to start near it.
    hides_limits,
    /// An atomic must not seem to have one address for work-items that may be in different rounds of a loop.
    separates_atomics,
}

impl SafeKernel {
    /// Whether this form has a guard, and so takes [`Self::added_for_guards`].
    pub fn can_fault(&self, on: &Switches) -> bool {
        self.always_guards
            || self.switches.iter().enumerate().any(|(index, switch)| switch.can_fault && on.is_on(index))
    }

    /// The accesses that this form tests.
    pub fn guarded_sites(&self, on: &Switches) -> impl Iterator<Item = SiteId> {
        let off = self.switches.iter().enumerate().filter(|&(index, _)| !on.is_on(index));
        let off: HashSet<CheckId> = off.map(|(_, switch)| switch.check).collect();
        self.guards.iter().filter(move |(check, _)| !off.contains(check)).map(|&(_, site)| site)
    }

    /// The program of one form. `constants` has a value for each of the file's run-time constants.
    pub fn source(&self, code: &SafeCode, on: &Switches, constants: &[Number], dialect: Dialect) -> String {
        let mut text = String::new();
        for (name, is_set) in dialect.fields().chain([("can_fault", self.can_fault(on))]) {
            let _ = writeln!(text, "#define CLK__{} {}", name.to_ascii_uppercase(), u8::from(is_set));
        }
        for (index, value) in constants.iter().enumerate() {
            let _ = writeln!(text, "#define {} {value}", ConstantId::at(index).macro_name());
        }
        for (index, switch) in self.switches.iter().enumerate() {
            let kept = if on.is_on(index) { " code" } else { "" };
            let _ = writeln!(text, "#define {}(code){kept}", switch.check.macro_name());
        }
        text.extend(self.pieces.iter().map(|&piece| code.pieces[piece].as_str()));
        text
    }
}

impl ConstantId {
    /// What safe code calls the constant. The user's name for it could clash with one of ours.
    pub fn macro_name(self) -> String {
        format!("CLK__CONSTANT{self}")
    }
}

impl CheckId {
    /// The name of its switch.
    pub fn macro_name(self) -> String {
        format!("CHECK{self}")
    }
}
