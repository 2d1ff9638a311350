//! Calls of helpers and of built-ins with an effect.
//!
//! With `may_idle`, an idle work-item makes the call too, for its barriers, and passes zeros.

use super::Emitter;
use super::accesses::read_once;
use super::pointers::space_of;
use crate::builtins::Effect;
use crate::ir::*;
use crate::model::ImageShape;

impl<'a> Emitter<'a> {
    /// `is_active` is the test that the work-item is not idle, if it may be.
    fn argument(&mut self, value: &Expr, is_active: Option<&str>) -> String {
        let text = self.expr(value);
        if is_active.is_none() || value.is_constant || value.ty.lanes().is_none() {
            return text;
        }
        let text = format!("({})", self.or_zero(is_active.map(str::to_owned), text, &value.ty));
        self.typed(&value.ty, &text)
    }

    pub(super) fn call(&mut self, result: Option<VariableId>, id: FunctionId, arguments: &[Expr], may_idle: bool) {
        let mut texts = Vec::from_iter(self.uses_state[id].then(|| "state".to_owned()));
        if self.analysis.summaries[id].synchronises {
            texts.push(if may_idle { "skip" } else { "0" }.to_owned());
        }
        for (parameter, value) in self.module.functions[id].parameters.iter().zip(arguments) {
            match (&self.module.variables[parameter.variable].ty, value.variable()) {
                (ty @ Type::Pointer { .. }, _) => {
                    let [start, size, object, offset] = self.parts_of(value, space_of(ty));
                    texts.extend([start, size, object, if may_idle { format!("skip ? 0 : {offset}") } else { offset }]);
                }
                (Type::Image(image), Some(variable)) => {
                    let origin = self.origin(Base::Variable(variable));
                    texts.extend([self.variable(variable), self.object_of(origin)]);
                    texts.extend((image.shape == Some(ImageShape::Image1dBuffer)).then(|| self.size_of(origin)));
                }
                _ => texts.push(self.argument(value, may_idle.then_some("!skip"))),
            }
        }
        #[cfg(feature = "sanitize")]
        texts.extend(self.probe_arguments(id, arguments, may_idle));
        let text = format!("{}({})", self.helper_name(id), texts.join(", "));
        match result {
            Some(result) => self.assign_text(result, &text),
            None => self.line(format_args!("{text};")),
        }
    }

    /// Whether an address may differ from one time to the next.
    fn may_vary(&self, address: &Address) -> bool {
        matches!(address.base, Base::Variable(id) if !self.frame.unmoved.contains(&id))
            || address.terms.iter().any(|term| term.index.reads(&|id| !self.frame.unmoved.contains(&id)))
    }

    pub(super) fn builtin(&mut self, call: &'a BuiltinCall, may_idle: bool) {
        // After its meeting, all of a group are idle or none. Intel's vectoriser crashes unless it can see that.
        let is_group_copy = self.frame.may_part && matches!(call.effect, Effect::AsyncCopy | Effect::WaitEvents);
        let is_active = may_idle.then_some(if is_group_copy { "state->is_attended" } else { "!skip" });
        let verdicts = call.accesses.iter().filter_map(|&id| self.verdict(id));
        let conditions: Vec<String> = is_active.map(str::to_owned).into_iter().chain(verdicts).collect();
        let condition = (!conditions.is_empty()).then(|| conditions.join(" && "));
        // What a whole group must call cannot be skipped, so it is called for no elements.
        let (emptied, skipped) = if call.collective().is_some() { (condition, None) } else { (None, condition) };
        let arguments = call.arguments.iter().map(|argument| match (argument, &emptied) {
            (Argument::Value(value), _) => self.argument(value, is_active),
            // Each copy was waited for where it was made.
            (Argument::Count(_), _) if call.effect == Effect::WaitEvents => "0".to_owned(),
            (Argument::Count(count), _) => {
                let text = self.expr(count);
                self.or_zero(emptied.clone(), text, &count.ty)
            }
            (Argument::Pointer(id, pointee), _) => {
                let Some(memory) = self.module.accesses[*id].memory() else { return "0".to_owned() };
                let size = self.module.fixed_size(&memory.ty).filter(|_| memory.ty.lanes().is_some());
                let addend = if call.collective().is_some() { "" } else { read_once(memory) };
                let mut pointer = self.pointer_to(*id, memory, pointee, size) + addend;
                if matches!(call.effect, Effect::Atomic { .. }) && self.may_vary(&memory.address) {
                    pointer += " CLK__APART";
                }
                let start = self.start_of(self.origin(memory.address.base), memory.space, pointee);
                emptied.as_ref().map_or(pointer.clone(), |condition| format!("{condition} ? {pointer} : {start}"))
            }
        });
        let mut arguments: Vec<String> = arguments.collect();
        for (position, argument) in arguments.iter_mut().enumerate() {
            if let Some(contribution) = self.contribution(call, position) {
                *argument = contribution;
            }
        }
        let count =
            (call.effect == Effect::AsyncCopy).then(|| std::mem::replace(&mut arguments[2], "count".to_owned()));
        let text = format!("{}({})", call.name, arguments.join(", "));
        self.mark_line(call.span);
        if let Some(count) = count {
            // A fault or a mistake could lose an event or use it twice, so the kernel only ever sees null ones.
            return self.line(format_args!(
                "{{ CLK__COPY_COUNT count = {count}; event_t copied = {text}; wait_group_events(1, &copied); }}"
            ));
        }
        match (call.result, skipped) {
            (Some(result), skipped) => {
                let text = self.or_zero(skipped, text, &self.module.variables[result].ty);
                self.assign_text(result, &text);
            }
            (None, Some(condition)) => self.line(format_args!("if ({condition}) {text};")),
            (None, None) => self.line(format_args!("{text};")),
        }
    }
}
