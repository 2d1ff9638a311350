//! The fast copy of a loop, and the test that lets a work-item into it.

use super::Emitter;
use super::expressions::integer_literal;
use super::guards::index_type;
use super::pointers::Origin;
use crate::ir::*;
use crate::model::Scalar;
use crate::plan::{FastLoop, Stays};
use cl_kernels_description::IndexType;
use rustc_hash::FxHashSet;

/// A copy that can fault goes on to its end all the same, so it is kept to this many rounds.
const MOST_ROUNDS: u32 = 1 << 16;

/// The copy that is being printed.
pub(super) struct Copy<'a> {
    id: BranchId,
    pub fast: &'a FastLoop,
    /// The labels in it, which get other names than the loop's own.
    pub labels: FxHashSet<LabelId>,
}

impl<'a> Emitter<'a> {
    /// Prints what comes before a loop that has a fast copy. It goes on to the loop unless the copy has done the work.
    pub(super) fn fast_copy(&mut self, looped: &'a Loop, fast: &'a FastLoop) {
        let (id, module, body) = (looped.id, self.module, &looped.body[fast.test + 1..]);
        let checks = fast.guarded.iter().flat_map(|&access| module.accesses[access].checks());
        let is_needed: String = checks.map(|check| self.checked(check, "+1 ")).collect();
        self.line(format_args!("#if 0 {is_needed}\n{{"));
        self.block(&looped.body[..fast.test]);
        fast.early_loads.iter().for_each(|&(result, access)| self.load(result, access));
        self.test_before(looped, fast);
        self.line(format_args!("if (fits) {{"));
        let restore = if fast.clamped.is_empty() { String::new() } else { self.save(&fast.restored) };

        let mut labels = FxHashSet::default();
        walk(body, &mut |stmt| labels.extend(if let Stmt::Label(label) = stmt { Some(*label) } else { None }));
        self.frame.copy = Some(Copy { id, fast, labels });
        self.open_loop(looped, "int lap = 0; lap <= last; lap++");
        self.in_loop(looped, |emitter| emitter.nested(body));
        let leave = self.jump(looped.exit);
        self.frame.copy = None;
        self.line(format_args!("}}\n{leave}\nrepeat{id}:;{restore}\n}}\n}}\n#endif"));
    }

    /// Leaves the number of the last round in `last`, and the verdict in `fits`.
    fn test_before(&mut self, looped: &Loop, fast: &FastLoop) {
        let (distance, step) = (self.expr(&fast.distance), self.expr(&fast.step));
        self.line(format_args!("int last, fits = clk__count({distance}, {step}, &last);\nuint stray = 0;"));
        self.require(&fast.conditions, "last + 1u", |_, code| code.to_owned());
        if self.stop_of(looped).is_some() {
            let limit = if fast.runs_on { format!(" & (last < {MOST_ROUNDS})") } else { String::new() };
            self.line(format_args!("{}", self.checked(looped.stop, &format!("fits &= !CLK__FAULTED{limit};"))));
        }
        for (&id, offset) in &fast.ranges {
            let (access, first, step) = (&self.module.accesses[id], self.expr(&offset.first), self.expr(&offset.step));
            self.line(format_args!("long first{id} = {first}, step{id} = {step};"));
            for check in access.checks() {
                self.require(&offset.conditions, "last", |emitter, code| emitter.checked(check, code));
            }
            self.require_of(id, &format!("clk__stays(first{id}, step{id}, last, 0, room{id})"), &format!("first{id}"));
            access.memory().into_iter().for_each(|memory| {
                let code = format!("fits &= (step{id} & {}) == 0;", memory.align - 1);
                self.line(format_args!("{}", self.checked(memory.alignment, &code)));
            });
        }
        for (&id, split) in &fast.clamped {
            let access = &self.module.accesses[id];
            let Some(memory) = access.memory() else { continue };
            let (base, scale) = split
                .as_ref()
                .map_or(("0".to_owned(), 1), |(base, term)| (self.expr(base), memory.address.terms[*term].scale));
            self.line(format_args!("ulong base{id} = {base};"));
            self.require_of(id, &format!("(base{id} < room{id}) & (base{id} / {scale} >> 31 == 0)"), "0");
            self.line(format_args!("uint most{id} = clk__most((room{id} - 1 - base{id} % {scale}) / {scale});"));
            if let Some(reach) = fast.neighbours.get(&id).map(|neighbour| neighbour.reach) {
                let code = format!("fits &= most{id} >= {reach}; most{id} -= {reach};");
                self.line(format_args!("{}", self.checked(access.bounds, &code)));
            }
        }
    }

    fn require(&mut self, conditions: &[Stays], last: &str, wrap: impl Fn(&Self, &str) -> String) {
        for Stays { first, step, low, count, .. } in conditions {
            let (first, step, low) = (self.expr(first), self.expr(step), integer_literal(Scalar::Long, *low));
            let code = wrap(self, &format!("fits &= clk__stays({first}, {step}, {last}, {low}, {count}UL);"));
            self.line(format_args!("{code}"));
        }
    }

    /// Requires that `inside` holds of an access, and that it is aligned at `offset`.
    fn require_of(&mut self, id: AccessId, inside: &str, offset: &str) {
        let access = &self.module.accesses[id];
        let Some(memory) = access.memory() else { return };
        let (size, bytes) = (self.size_of(self.origin(memory.address.base)), self.expr(&memory.bytes));
        self.line(format_args!("ulong room{id} = clk__room({size}, {bytes});"));
        self.line(format_args!("{}", self.checked(access.bounds, &format!("fits &= {inside};"))));
        if !self.is_off(memory.alignment) {
            let code = format!("fits &= {};", self.is_aligned(memory, offset));
            self.line(format_args!("{}", self.checked(memory.alignment, &code)));
        }
    }

    /// Copies variables, and returns the statements that set them back.
    fn save(&mut self, variables: &[VariableId]) -> String {
        let mut restore = String::new();
        for &id in variables {
            let mut names = vec![self.variable(id)];
            if self.module.variables[id].ty.is_pointer() && self.origin(Base::Variable(id)) == Origin::Variable(id) {
                names.extend(["base", "size", "object"].map(|part| format!("{part}_v{id}")));
            }
            for name in names {
                self.line(format_args!("__typeof__({name}) saved_{name} = {name};"));
                restore += &format!(" {name} = saved_{name};");
            }
        }
        restore
    }

    /// `jump`, which leaves the copy, unless an access has been clamped.
    pub(super) fn leave_copy(&self, copy: &Copy<'_>, jump: String) -> String {
        if copy.fast.clamped.is_empty() { jump } else { format!("{{ if (stray) goto repeat{}; {jump} }}", copy.id) }
    }

    /// Stands for the guard of an access that the copy has no need to skip. Returns whether `id` is one.
    pub(super) fn guard_in_copy(&mut self, id: AccessId) -> bool {
        let access = &self.module.accesses[id];
        let Some((memory, copy)) = access.memory().zip(self.frame.copy.as_ref()).filter(|_| self.is_covered(id)) else {
            return false;
        };
        let (split, repeat) = (copy.fast.clamped.get(&id), format!("repeat{}", copy.id));
        let (neighbour, clamps) = (copy.fast.neighbours.get(&id), copy.fast.clamped.len());
        let offset = self.offset(&memory.address);
        self.line(format_args!("ulong at{id} = {offset};"));
        let Some(split) = split else {
            self.line(format_args!(
                "{}",
                self.checked(access.bounds, &format!("at{id} = first{id} + lap * step{id};"))
            ));
            return true;
        };
        let (index, scale, is_int) = match split.as_ref().map(|(_, term)| &memory.address.terms[*term]) {
            Some(term) => {
                let index = neighbour.map_or(term.unlimited(), |neighbour| &neighbour.index);
                (self.expr(index), term.scale, index_type(index) == IndexType::Int)
            }
            None => (format!("at{id}"), 1, false),
        };
        // The sum of an `int` and a number below 2^31 cannot wrap from outside the object into it.
        let high = if is_int { String::new() } else { format!("CLK__EXPECT_ZERO(sum >> 32, {repeat}) ") };
        // A proof that the access is aligned says nothing of where it is clamped to.
        let mask = if scale.cast_unsigned() % memory.align == 0 { -1 } else { -memory.align.cast_signed() };
        let distance = neighbour.map_or(0, |neighbour| neighbour.distance);
        let clamp = format!(
            "{{ ulong sum = base{id} / {scale} + (ulong){index}; uint index = sum; {high}\
             CLK__EXPECT_AT_MOST(index, most{id}, {clamps}, {repeat}) \
             at{id} = (base{id} % {scale} + ((ulong)index + {distance}) * {scale}) & {mask}L; }}"
        );
        let expect_aligned = format!("CLK__EXPECT_ZERO(at{id} & {}, {repeat})", memory.align - 1);
        // This comes last, since the clamp builds on a base that may be misaligned.
        let align = format!("at{id} &= -{}L;", memory.align);
        let steps = [(memory.alignment, expect_aligned), (access.bounds, clamp), (memory.alignment, align)];
        self.line(format_args!("{}", steps.map(|(check, code)| self.checked(check, &code)).join(" ")));
        true
    }

    pub(super) fn is_loaded_early(&self, id: AccessId) -> bool {
        self.frame.copy.as_ref().is_some_and(|copy| copy.fast.early_loads.iter().any(|&(_, access)| access == id))
    }

    pub(super) fn is_covered(&self, id: AccessId) -> bool {
        self.frame
            .copy
            .as_ref()
            .is_some_and(|copy| copy.fast.ranges.contains_key(&id) || copy.fast.clamped.contains_key(&id))
    }
}
