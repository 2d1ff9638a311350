//! What can order the accesses of a kernel's work-items.

use super::body;
use crate::builtins::{CollectiveKind, Effect};
use crate::ir::*;
use crate::model::AddressSpace;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(crate) struct Ordering {
    /// Something other than a barrier with only a local fence brings its work-items together.
    pub orders_global: bool,
    pub has_sub_group_barrier: bool,
    /// It has a fence, or an atomic that includes one.
    has_fence: bool,
    /// The spaces of the atomics whose results it uses.
    observed: FxHashSet<AddressSpace>,
}

impl Ordering {
    pub fn of(module: &Module, kernel: FunctionId) -> Self {
        let (mut ordering, mut results, mut read) = (Self::default(), Vec::new(), FxHashSet::default());
        for id in module.reached_from(&[kernel]) {
            walk(body(&module.functions[id]), &mut |stmt| {
                stmt.each_expr(module, &mut |expr| expr.walk(&mut |part| read.extend(part.variable())));
                let Stmt::Builtin(call) = stmt else { return };
                ordering.note(call);
                if matches!(call.effect, Effect::Atomic { .. }) {
                    results.extend(call.result.zip(call.accesses.first().and_then(|&id| module.accesses[id].memory())));
                }
            });
        }
        let used = results.into_iter().filter(|(result, _)| read.contains(result));
        Self { observed: used.map(|(_, memory)| memory.space).collect(), ..ordering }
    }

    fn note(&mut self, call: &BuiltinCall) {
        self.has_fence |= match call.effect {
            Effect::Ordering => true,
            Effect::Atomic { .. } => includes_fence(call),
            _ => false,
        };
        let Some(collective) = call.collective() else { return };
        let is_barrier = collective.kind == CollectiveKind::Barrier;
        self.has_sub_group_barrier |= collective.is_sub_group && is_barrier;
        self.orders_global |= match collective.is_sub_group {
            true => is_barrier,
            false => !is_barrier || !call.values().next().is_some_and(|flags| is_named(flags, "CLK_LOCAL_MEM_FENCE")),
        };
    }

    /// Whether a lock or a flag may hand memory in this space from one work-item to another.
    pub fn hands_over(&self, space: AddressSpace) -> bool {
        self.has_fence && self.observed.iter().any(|&own| space != AddressSpace::Local || own != AddressSpace::Global)
    }
}

fn is_named(value: &Expr, name: &str) -> bool {
    matches!(&*value.unconverted().node, Node::Named(own) if **own == *name)
}

/// Those of OpenCL C 2.0 do, unless they are relaxed.
fn includes_fence(call: &BuiltinCall) -> bool {
    let is_new = |word| matches!(word, "fetch" | "load" | "store" | "exchange" | "flag");
    let is_order = |value: &&Expr| !matches!(&*value.unconverted().node, Node::Named(name) if name.contains("scope"));
    // A compare-and-exchange has a second order, for failure, after the one that counts.
    let order =
        call.values().filter(is_order).collect::<Vec<_>>().into_iter().nth_back(call.name.contains("compare").into());
    call.name.split('_').any(is_new) && !order.is_some_and(|order| is_named(order, "memory_order_relaxed"))
}
