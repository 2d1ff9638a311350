//! Kernels as the driver launches them: the added parameters, the start of a work-item and its report.

use super::Emitter;
use super::faults::Subject;
use super::meetings::BALLOT_BYTES;
use super::objects::aligned_type;
use super::pointers::Origin;
use crate::ir::*;
use crate::model::{AddressSpace, ImageShape};
use crate::plan::ProgramPlan;
use cl_kernels_description::{AddedParameter, FaultRecord, Id, ParameterId, SafeKernel};
use std::fmt::Write;

const VOTE_BYTES: u64 = 4;

impl Emitter<'_> {
    /// Its `pieces` hold only the kernel itself.
    pub(super) fn entry(&mut self, id: FunctionId, program: &ProgramPlan) -> SafeKernel {
        let added_local_bytes = match self.analysis.agreement.may_part(id) {
            true => BALLOT_BYTES,
            false if self.module.reached_from(&[id]).into_iter().any(|id| self.votes(id)) => VOTE_BYTES,
            false => 0,
        };
        let mut kernel = SafeKernel {
            entry: super::name('k', id, &self.module.functions[id].name),
            pieces: Vec::new(),
            proof: program.proof.clone(),
            switches: program.switches.clone(),
            always_guards: program.always_guards,
            guards: Vec::new(),
            added: Vec::new(),
            added_for_guards: Vec::new(),
            added_local_bytes,
        };
        let piece = self.piece(|emitter| emitter.entry_text(id, &mut kernel));
        kernel.pieces.push(piece);
        let checks = self.module.reached_from(&[id]).into_iter().flat_map(|id| &self.module.functions[id].checks);
        kernel.guards.extend(checks.filter_map(|check| Some((*check, *self.faults.check_sites.get(check)?))));
        kernel
    }

    /// Whether a kernel has a barrier, if only the one that follows the clearing of its `__local` memory.
    pub(super) fn has_barrier(&self, id: FunctionId) -> bool {
        self.analysis.summaries[id].synchronises || !self.local_memory(&self.module.functions[id]).is_empty()
    }

    /// A kernel's `__local` variables and arguments, each with the alignment that its start and size share.
    fn local_memory(&self, function: &Function) -> Vec<(Origin, u64)> {
        let shared = |align: u64, element_bytes: u64| align.min(1 << element_bytes.trailing_zeros());
        let variables = function.objects.iter().filter_map(|&id| {
            let object = &self.module.objects[id];
            (object.space == AddressSpace::Local)
                .then(|| (Origin::Object(id), shared(object.align, object.element_bytes)))
        });
        let arguments = function.parameters.iter().enumerate().filter_map(|(position, parameter)| {
            let is_local = matches!(
                self.module.variables[parameter.variable].ty,
                Type::Pointer { space: AddressSpace::Local, .. }
            );
            let pointee = parameter.pointee.filter(|_| is_local)?;
            Some((Origin::Parameter(position), shared(pointee.align, pointee.element_bytes)))
        });
        variables.chain(arguments).collect()
    }

    fn votes(&self, id: FunctionId) -> bool {
        let body = self.module.functions[id].body.as_deref().unwrap_or_default();
        self.has_stop(id, |stop| stop.is_voted)
            || any(body, &|stmt| matches!(stmt, Stmt::If(branch) if self.analysis.agreement.votes_on(branch.id)))
    }

    fn entry_text(&mut self, id: FunctionId, kernel: &mut SafeKernel) -> String {
        let function = &self.module.functions[id];
        self.start_frame(id, true);
        let (mut parameters, mut start) = (Vec::new(), String::new());
        for (position, parameter) in function.parameters.iter().enumerate() {
            let (variable, own) = (&self.module.variables[parameter.variable], self.variable(parameter.variable));
            parameters.push(match (&variable.ty, parameter.pointee) {
                (Type::Pointer { space, .. }, Some(pointee)) => {
                    let _ = writeln!(start, "ulong {own} = 0;");
                    let restrict = if pointee.is_restrict { "restrict " } else { "" };
                    format!("{}{} *{restrict}p{position}", space.prefix(), aligned_type(pointee.align))
                }
                (ty, _) => format!("{} {own}", self.type_name(ty)),
            });
            if matches!(variable.ty, Type::Pointer { .. } | Type::Image(_)) {
                let element_bytes = parameter.pointee.map_or(1, |pointee| pointee.element_bytes);
                let id = self.object_id(Subject::Argument(parameter.variable), &variable.name, element_bytes, None);
                let _ = writeln!(start, "const uint object_p{position} = {id};");
            }
        }
        let may_part = self.analysis.agreement.may_part(id);
        self.frame.reports_twice = self.can_report_twice(may_part);
        let (declarations, statements) = self.body(function, false, [!may_part, may_part]);
        #[cfg(feature = "sanitize")]
        let statements = self.probe_entry(id, kernel, &mut parameters, &mut start, statements);
        let clearing = self.capture(|emitter| emitter.clear_locals(function, may_part));
        let known = self.capture(|emitter| emitter.make_lasting_objects_known(id));
        let mut report = self.report(function, may_part);
        if self.frame.reports_twice && self.frame.targeted.contains(&function.end) {
            report += &format!("#if CLK__AVOIDS_BRANCHES\ngoto end;\nfinished:\n{report}#endif\n");
        }

        let (mut for_guards, mut unused) = (String::new(), String::new());
        for &position in &self.frame.sized {
            let (added, ty) = (
                AddedParameter::Size(ParameterId::at(position)),
                &self.module.variables[function.parameters[position].variable].ty,
            );
            if matches!(ty, Type::Image(_) | Type::Pointer { space: AddressSpace::Local, .. }) {
                kernel.added.push(added);
                parameters.push(format!("ulong size_p{position}"));
            } else {
                kernel.added_for_guards.push(added);
                let _ = write!(for_guards, "ulong size_p{position}, ");
                let _ = write!(unused, "const ulong size_p{position} = 0; ");
            }
        }
        kernel.added_for_guards.extend([AddedParameter::Launch, AddedParameter::Record]);
        let (comma, parameters) = (if parameters.is_empty() { "" } else { "," }, parameters.join(", "));
        let ballot = match kernel.added_local_bytes / 4 {
            0 => String::new(),
            count => format!("__local int ballot[{count}];\nstate->ballot = ballot;\n"),
        };
        let (attributes, name, opening) = (self.attributes(function, false), &kernel.entry, self.opening(function));
        let line = self.directive(function.span);
        format!(
            "{line}__kernel CLK__KERNEL_HINT{attributes} void {name}({parameters}\n\
             #if CLK__CAN_FAULT\n{comma} {for_guards}uint launch, __global clk__record *record\n#endif\n\
             ) {{\n{opening}CLK__NO_LIFETIMES(end)\n\
             clk__state own_state = {{0}};\n__private clk__state *state = &own_state;\n{ballot}\
             #if CLK__CAN_FAULT\nstate->record = record;\n#else\n{unused}\n#endif\n\
             {start}{declarations}{known}{clearing}{statements}\
             #if CLK__CAN_FAULT\n{report}#endif\nend:;\n}}\n"
        )
    }

    /// Whether those that run to a kernel's end can report apart from those that jump there: nothing else may follow.
    pub(super) fn can_report_twice(&self, may_part: bool) -> bool {
        #[cfg(feature = "sanitize")]
        if self.probes.is_some() {
            return false;
        }
        !may_part
    }

    fn clear_locals(&mut self, function: &Function, has_ballots: bool) {
        if has_ballots {
            self.clear_local("ballot", &BALLOT_BYTES.to_string(), 4);
        }
        for (origin, align) in self.local_memory(function) {
            let (start, size) = (self.start_of(origin, AddressSpace::Local, "char"), self.size_of(origin));
            self.clear_local(&start, &size, align);
        }
        if !self.frame.text.is_empty() {
            self.line(format_args!("barrier(CLK_LOCAL_MEM_FENCE);"));
        }
    }

    /// For each buffer, whether it is the object and is null, then `|`.
    fn null_arguments(&self, function: &Function) -> String {
        let is_buffer = |&&position: &&usize| {
            let ty = &self.module.variables[function.parameters[position].variable].ty;
            matches!(ty, Type::Pointer { space: AddressSpace::Global | AddressSpace::Constant, .. })
        };
        let buffers = self.frame.sized.iter().filter(is_buffer);
        buffers.map(|position| format!("(object == object_p{position}) & (p{position} == 0) | ")).collect()
    }

    /// Reports a work-item's fault, with the extent of an object whose size the description lacks.
    fn report(&mut self, function: &Function, may_part: bool) -> String {
        // A chain of `?:` can become a switch on three bits, which Oclgrind gets wrong.
        let mut extents = [String::new(), String::new(), String::new()];
        for (position, parameter) in function.parameters.iter().enumerate() {
            let shape = self.module.variables[parameter.variable].ty.image_shape();
            let sizes = match shape.map(ImageShape::axes) {
                Some(axes) => (0..axes).map(|axis| self.image_size(parameter.variable, axis)).collect(),
                None => Vec::from_iter(self.frame.sized.contains(&position).then(|| format!("size_p{position}"))),
            };
            for (extent, size) in extents.iter_mut().zip(sizes) {
                let _ = write!(extent, "(object == object_p{position} ? (ulong){size} : 0) | ");
            }
        }
        extents[0].insert_str(0, &format!("({}0) ? {}UL : ", self.null_arguments(function), FaultRecord::NULL_EXTENT));
        for (id, object) in self.module.objects.entries().filter(|(_, object)| object.size.fixed().is_none()) {
            if let Some(&known) = self.faults.object_ids.get(&Subject::Object(id)) {
                let _ = write!(extents[0], "(object == {known} ? (ulong){} : 0) | ", self.size(object.size));
            }
        }
        let [x, y, z] = extents;
        let report = |condition: &str, extents: &str| {
            format!(
                "if ({condition}) {{\nuint object = CLK__OBJECT(state->key);\nclk__report(state, launch, {extents});\n}}\n"
            )
        };
        let extents = format!("{x}0, {y}0, {z}0");
        if !may_part {
            return report("state->key", &extents);
        }
        // A fault can part a group, and then it is the one to report.
        report("state->key && !state->role", &extents)
            + "barrier(CLK_GLOBAL_MEM_FENCE);\n"
            + &report("state->role == CLK__ABSENTEE", "0, 0, 0")
    }
}
