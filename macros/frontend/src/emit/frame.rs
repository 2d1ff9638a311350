//! What the printing of one function needs to know about it.

use super::Emitter;
use super::fast_loops::Copy;
use super::hubs::Spoke;
use super::meetings::Meeting;
use crate::analysis::Root;
use crate::ir::*;
use crate::plan::Stop;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::fmt::{Arguments, Write};

#[derive(Default)]
pub(super) struct Frame<'a> {
    pub text: String,
    /// It is a kernel as the driver launches it.
    pub is_entry: bool,
    /// On a GPU, it has a second report for the work-items that do not jump to its end.
    pub reports_twice: bool,
    /// How many braces are open.
    pub depth: usize,
    /// How a loop that is made with jumps ends after a fault.
    pub stop: Option<Stop>,
    pub read: FxHashSet<VariableId>,
    /// A kernel's pointers that stay at the start of their buffers.
    pub unmoved: FxHashSet<VariableId>,
    /// The objects that can be used after a jump past their declaration, or through a stored pointer.
    pub hoisted: FxHashSet<ObjectId>,
    /// The parameters whose size the text has mentioned.
    pub sized: BTreeSet<usize>,
    /// For each variable of a type that only the driver knows, an expression of that type.
    pub foreign: FxHashMap<VariableId, String>,
    /// The labels that the text has jumped to.
    pub targeted: FxHashSet<LabelId>,
    /// Where barriers are unconditional: the labels that the run being printed can jump straight to.
    pub run: Option<FxHashSet<LabelId>>,
    /// The number of the label that ends the run being printed.
    pub past: Option<usize>,
    /// The innermost loop that is being printed may test a counter that moves away from its limit.
    pub hides_limits: bool,
    /// The fast copy of a loop that is being printed.
    pub copy: Option<Copy<'a>>,
    /// The irregular labels of the runs since the last barrier. A jump back to one skips none.
    pub behind: Vec<LabelId>,
    /// The hub that leads to each place, and its number there.
    pub spokes: FxHashMap<Spoke, (usize, u32)>,
    /// The label that ends the function.
    pub end: Option<LabelId>,
    /// The body that is being printed is for groups that may part.
    pub may_part: bool,
    /// The last meeting, if no work-item can have gone idle or resumed since.
    pub last_meeting: Option<Meeting>,
    /// How many labels of its own the text has.
    pub marks: usize,
}

impl<'a> Emitter<'a> {
    pub(super) fn line(&mut self, text: Arguments<'_>) {
        let _ = writeln!(self.frame.text, "{text}");
    }

    /// What `write` prints, which is kept out of the function's text.
    pub(super) fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.frame.text);
        write(self);
        std::mem::replace(&mut self.frame.text, outer)
    }

    pub(super) fn start_frame(&mut self, id: FunctionId, is_entry: bool) {
        let function = &self.module.functions[id];
        let (module, body) = (self.module, function.body.as_deref().unwrap_or_default());
        let mut frame = Frame {
            stop: self.plan.layout.jump_stops.get(&id).copied(),
            end: Some(function.end),
            is_entry,
            hoisted: self.jumped_over(function, body),
            ..Frame::default()
        };
        frame.hoisted.extend(function.objects.iter().filter(|id| self.known.private.contains(id)));
        frame.unmoved.extend(function.parameters.iter().filter(|_| is_entry).map(|parameter| parameter.variable));
        let has_foreign = function.variables.iter().any(|&id| module.variables[id].ty == Type::Foreign);
        walk(body, &mut |stmt| {
            stmt.assigned(module).iter().for_each(|id| _ = frame.unmoved.remove(id));
            if has_foreign {
                stmt.each_expr(module, &mut |expr| expr.walk(&mut |part| frame.read.extend(part.variable())));
            }
        });
        self.frame = frame;
    }

    fn jumped_over(&self, function: &Function, body: &[Stmt]) -> FxHashSet<ObjectId> {
        let module = self.module;
        if function.objects.is_empty() {
            return FxHashSet::default();
        }
        if module.has_irregular_label(body) {
            return function.objects.iter().copied().collect();
        }
        // Each label that is still to come, with how many objects were declared before the first jump to it.
        let mut jumps: FxHashMap<LabelId, usize> = FxHashMap::default();
        let (mut declared, mut skipped, mut used) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        walk(body, &mut |stmt| {
            let mut mention = |base: Base| match base {
                Base::Object(id) => used.extend(skipped.get(&id)),
                Base::Variable(id) => {
                    let roots = self.analysis.roots[id].iter();
                    used.extend(
                        roots.filter_map(|root| if let Root::Object(id) = root { skipped.get(id) } else { None }),
                    );
                }
                _ => {}
            };
            stmt.each_expr(module, &mut |expr| {
                expr.walk(&mut |part| part.address().into_iter().for_each(|address| mention(address.base)))
            });
            match stmt {
                Stmt::Guard(id) => {
                    module.accesses[*id].memory().into_iter().for_each(|memory| mention(memory.address.base))
                }
                Stmt::Declare(id) => declared.push(*id),
                Stmt::Label(label) => skipped.extend(&declared[jumps.remove(label).unwrap_or(declared.len())..]),
                _ => stmt.targets().into_iter().for_each(|label| _ = jumps.entry(label).or_insert(declared.len())),
            }
        });
        used
    }
}
