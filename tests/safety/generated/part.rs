//! The templates that kernels are put together from.

/// A block of a kernel, with a buffer of its own, so that no other block hides how much of it is needed.
#[derive(Clone, Copy)]
pub struct Part {
    pub name: &'static str,
    /// Goes before the kernel.
    pub helpers: &'static str,
    /// If it mentions `tile$k`, the kernel declares that as 64 `__local` integers.
    pub body: &'static str,
    pub effect: Effect,
}

/// What a part means for the rest of its kernel.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    /// Pairs of work-items return, so only barriers at which pairs talk may follow.
    ReturnBeforeBarrier,
    /// Any work-items may return, so no barrier may follow.
    DivergentReturn,
    Barrier,
    /// A barrier that CPU drivers can miscompile: one that a group may skip, in a helper, or beside a loop.
    RiskyBarrier,
    /// The file is built with `-cl-fast-relaxed-math`.
    FastMath,
}

impl Part {
    pub const fn new(name: &'static str, body: &'static str) -> Self {
        Self { name, helpers: "", body, effect: Effect::None }
    }

    pub const fn after(self, helpers: &'static str) -> Self {
        Self { helpers, ..self }
    }

    pub const fn with(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}
