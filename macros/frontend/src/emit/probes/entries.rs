//! How a sanitized kernel starts and ends, and the memory that its work-items share.

use crate::analysis::Root;
use crate::emit::Emitter;
use crate::emit::faults::Subject;
use crate::emit::pointers::{Origin, space_of};
use crate::ir::*;
use crate::model::AddressSpace;
use crate::sanitize::{Footprint, Ordering, Survey};
use cl_kernels_description::sanitized::{Action, Home, Shared};
use cl_kernels_description::{AddedParameter, Id, ParameterId, SafeKernel};
use std::fmt::Write;

const BARRIER: &str = "barrier(CLK_GLOBAL_MEM_FENCE);";

impl<'a> Emitter<'a> {
    /// Adds to a kernel's `parameters` and to the `start` of its body, and returns its `statements` with an ending.
    pub(in crate::emit) fn probe_entry(
        &mut self,
        id: FunctionId,
        kernel: &mut SafeKernel,
        parameters: &mut Vec<String>,
        start: &mut String,
        mut statements: String,
    ) -> String {
        let Some(survey) = self.survey() else { return statements };
        let (module, ordering) = (self.module, Ordering::of(self.module, id));
        kernel.added.push(AddedParameter::Shadow);
        parameters.push("__global uint *shadow".to_owned());
        *start += "clk__sanitizer own_sanitizer = {{0}};\n__private clk__sanitizer *sanitizer = &own_sanitizer;\n";
        *start += "clk__start(sanitizer, shadow);\n";
        if ordering.has_sub_group_barrier {
            *start += "sanitizer->member = get_sub_group_id();\n";
        }
        let (mut shared, has_local) = self.shared_memory(id, survey, &ordering);
        for (position, parameter) in module.functions[id].parameters.iter().enumerate() {
            let (own, variable) = (parameter.variable, &module.variables[parameter.variable]);
            if variable.ty == Type::Sampler {
                let (object, home) = (
                    self.object_id(Subject::Argument(own), &variable.name, 1, None),
                    Home::Argument(ParameterId::at(position)),
                );
                shared.push(Shared { object, home, granule: 1, first_write: None, is_ordered_by_atomics: false });
                let _ = writeln!(start, "uint note{own} = sanitizer->objects[{object}].sampler;");
            } else if self.has_note(own) {
                let _ = writeln!(start, "uint note{own} = 0;");
            }
        }
        let is_fold = |stmt: &Stmt| matches!(stmt, Stmt::Store { access, .. } if survey.folds.contains_key(access));
        let has_fold = |id| any(module.functions[id].body.as_deref().unwrap_or_default(), &is_fold);
        if self.analysis.summaries[id].synchronises_group && module.reached_from(&[id]).into_iter().any(has_fold) {
            let _ = writeln!(statements, "{BARRIER}\nclk__test_fold(sanitizer);");
        }
        if has_local {
            let _ =
                writeln!(start, "clk__lease_region(sanitizer);\n{BARRIER}\nclk__clear_region(sanitizer);\n{BARRIER}");
            statements += "clk__leave_region(sanitizer);\n";
        }
        self.probes().kernels.insert(id, (shared, ordering.orders_global));
        statements
    }

    /// What a kernel touches that is not private, and whether any of it is `__local`.
    fn shared_memory(&mut self, kernel: FunctionId, survey: &Survey, ordering: &Ordering) -> (Vec<Shared>, bool) {
        let (module, stored) = (self.module, self.analysis.summaries[kernel].stored_roots());
        let parameters = module.functions[kernel].parameters.iter().enumerate().map(|(position, parameter)| {
            let space = space_of(&module.variables[parameter.variable].ty);
            // The host knows how a buffer is aligned.
            let align = parameter
                .pointee
                .filter(|_| space == AddressSpace::Local)
                .map_or(LARGEST_ALIGN, |pointee| pointee.align);
            (
                Root::Parameter(position),
                Subject::Argument(parameter.variable),
                Home::Argument(ParameterId::at(position)),
                space,
                align,
            )
        });
        let variables = module.objects.entries().filter_map(|(id, object)| {
            let home = match object.space {
                AddressSpace::Local if module.functions[kernel].objects.contains(&id) => Home::Local,
                AddressSpace::Global => Home::Global,
                _ => return None,
            };
            Some((Root::Object(id), Subject::Object(id), home, object.space, self.plan.layout.object_align[id]))
        });
        let (mut shared, mut has_local) = (Vec::new(), false);
        for (root, subject, home, space, align) in parameters.chain(variables).collect::<Vec<_>>() {
            let Some(Footprint { granule, first_write }) = survey.footprints[kernel].of(root, stored.contains(&root))
            else {
                continue;
            };
            if let Root::Object(id) = root {
                self.object_of(Origin::Object(id));
            }
            let Some(&object) = self.faults.object_ids.get(&subject) else { continue };
            let first_write = first_write.map(|id| self.probe(module.accesses[id].span, Action::Write, ""));
            let is_ordered_by_atomics = ordering.hands_over(space);
            shared.push(Shared { object, home, granule: granule.min(align), first_write, is_ordered_by_atomics });
            has_local |= space == AddressSpace::Local;
        }
        (shared, has_local)
    }
}
