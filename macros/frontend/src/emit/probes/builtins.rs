//! Probes at built-ins: those that touch memory, those that order it, and the assertions.

use crate::builtins::{CollectiveKind, Effect};
use crate::emit::Emitter;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use crate::sanitize::Assertion;
use cl_kernels_description::sanitized::Action;

const BOTH_FENCES: &str = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

impl<'a> Emitter<'a> {
    pub(super) fn probe_builtin(&mut self, call: &'a BuiltinCall) {
        let values: Vec<&Expr> = call.values().collect();
        match (call.effect, &values[..]) {
            (Effect::Assertion(assertion), _) => return self.assertion(call, assertion),
            (Effect::ReadImage, [image, sampler, coordinates]) => {
                return self.test_sampler(call, image, sampler, coordinates);
            }
            _ if call.collective().is_some() => return,
            _ => {}
        }
        let Some(place) = call.accesses.first().and_then(|&access| self.shared_place(access)) else { return };
        self.if_tracked(&place, |emitter| match (call.effect, &values[..]) {
            (Effect::Load(_) | Effect::ReadImage, _) => emitter.note_access(&place, Action::Read, "READ", "0"),
            (Effect::Atomic { writes: false }, _) => emitter.note_access(&place, Action::Read, "PEEK", "0"),
            (Effect::Atomic { .. }, _) => {
                let is_store = |word| matches!(word, "xchg" | "exchange" | "store" | "init" | "clear");
                let only_stores = call.name.split('_').any(is_store) && !call.name.contains("compare");
                emitter.note_access(&place, Action::Atomic, if only_stores { "ATOMIC_STORE" } else { "ATOMIC" }, "0");
            }
            (Effect::WriteImage, [.., colour]) => {
                let (ty, text) = (Type::Number(Scalar::Float, 4), emitter.expr(colour));
                let way = if colour.ty.is_float() { "convert" } else { "as" };
                let bytes = emitter.set_scratch(&ty, &[], &format!("{way}_float4({text})"));
                emitter.note_access(&place, Action::Write, "WRITE", &bytes);
                if colour.ty.is_float() && !colour.is_constant {
                    emitter.test_floats(&place, &bytes, &[(0, Scalar::Float, 4)]);
                }
            }
            _ => {
                // The same call on private memory shows what it will write.
                let arguments = call.arguments.iter().map(|argument| match argument {
                    Argument::Value(value) | Argument::Count(value) => emitter.expr(value),
                    Argument::Pointer(_, pointee) => format!("(__private {pointee} *)CLK__SCRATCH"),
                });
                let arguments = arguments.collect::<Vec<_>>().join(", ");
                emitter.line(format_args!("{}({arguments});", call.name));
                emitter.note_access(&place, Action::Write, "WRITE", "CLK__SCRATCH");
                if let Some(memory) = emitter.module.accesses[place.access].memory()
                    && let (Some((scalar, lanes)), Some(bytes)) = (memory.ty.lanes(), memory.bytes.integer())
                    && scalar.is_float()
                    && !values.iter().all(|value| value.is_constant)
                {
                    let count = if lanes > 1 { lanes.into() } else { bytes as u64 / scalar.size() };
                    emitter.test_floats(&place, "CLK__SCRATCH", &[(0, scalar, count)]);
                }
            }
        });
    }

    fn assertion(&mut self, call: &BuiltinCall, assertion: Assertion) {
        let action = if self.probes().written.contains(&call.span) { Action::Write } else { Action::Read };
        let (probe, values) = (self.probe(call.span, action, &call.name), Vec::from_iter(call.values().cloned()));
        let test = match (assertion, &values[0].ty) {
            (Assertion::Subscript, _) => "subscript",
            (Assertion::Factor, Type::Number(Scalar::Uint, _)) => "unsigned_factor",
            (Assertion::Factor, _) => "signed_factor",
        };
        let values = self.list(&values);
        self.line(format_args!("clk__test_{test}(sanitizer, {probe}, {values});"));
    }

    fn test_sampler(&mut self, call: &BuiltinCall, image: &Expr, sampler: &Expr, coordinates: &Expr) {
        let undefined = match (coordinates.ty.is_float(), call.name.ends_with('i')) {
            (false, _) => "CLK__LINEAR | CLK__NORMALIZED",
            (_, true) => "CLK__LINEAR",
            _ => return,
        };
        let (Some(flags), Some(image)) = (self.note(sampler), image.variable()) else { return };
        let (probe, object) =
            (self.probe(call.span, Action::Read, &call.name), self.object_of(self.origin(Base::Variable(image))));
        self.line(format_args!("clk__test_sampler(sanitizer, {probe}, {object}, {flags} & ({undefined}));"));
    }

    /// Follows a call that a whole group makes.
    pub(super) fn probe_collective(&mut self, call: &'a BuiltinCall, may_idle: bool) {
        let Some(collective) = call.collective().filter(|collective| !collective.is_sub_group) else { return };
        // A work-item that has returned from a helper is idle, and still passes the barrier with the others.
        let is_reached = match (self.frame.may_part, may_idle) {
            (true, _) => "state->is_attended",
            (_, true) => "!skip",
            _ => "1",
        };
        let fences = match (call.effect, call.values().next()) {
            (Effect::AsyncCopy, _) => return self.probe_copy(call, may_idle),
            (Effect::WaitEvents, _) => {
                // The group shares the work of a copy's probe.
                self.line(format_args!("barrier({BOTH_FENCES});"));
                BOTH_FENCES.to_owned()
            }
            (_, Some(flags))
                if collective.kind == CollectiveKind::Barrier && (flags.is_constant || !self.frame.may_part) =>
            {
                self.expr(flags)
            }
            _ => BOTH_FENCES.to_owned(),
        };
        self.line(format_args!("clk__pass_barrier(sanitizer, {is_reached} ? {fences} : 0);"));
    }

    fn probe_copy(&mut self, call: &'a BuiltinCall, may_idle: bool) {
        let (&[to, from], values) = (&call.accesses[..], Vec::from_iter(call.values())) else { return };
        let (Some(target), Some(source), Some(memory)) =
            (self.shared_place(to), self.shared_place(from), self.module.accesses[from].memory())
        else {
            return;
        };
        let verdicts = [to, from].into_iter().filter_map(|id| self.verdict(id));
        let conditions: Vec<String> = verdicts.chain([if may_idle { "!skip" } else { "1" }.to_owned()]).collect();
        let (start, size) = (
            self.start_of(self.origin(memory.address.base), memory.space, "uchar"),
            self.module.fixed_size(&memory.ty),
        );
        let (count, stride) =
            (self.expr(values[0]), if let [_, stride, _] = values[..] { self.expr(stride) } else { "1".to_owned() });
        let (space, strides) = match memory.space {
            AddressSpace::Local => ("local", format!("1, {stride}")),
            _ => ("global", format!("{stride}, 1")),
        };
        let [read, write] = [Action::Read, Action::Write].map(|action| self.probe(call.span, action, ""));
        self.line(format_args!(
            "if ({}) clk__copy_from_{space}(sanitizer, {start}, {read}, {}, {}, {write}, {}, {}, {}, {count}, {strides});",
            conditions.join(" && "),
            source.object,
            source.offset,
            target.object,
            target.offset,
            size.unwrap_or(0),
        ));
    }
}
