//! The file's items: kernels, helpers and declarations.

use super::{STATE, Writer, image_width, prelude};
use crate::analysis::Analysis;
use crate::analysis::barriers::is_barrier;
use crate::syntax::Extent;
use crate::typed::{Expr, ExprKind, Function, FunctionId, Kind, Node, Stmt, StmtKind, TopLevel};
use rustc_hash::FxHashSet;

impl Writer<'_> {
    /// Writes `kernels` and their `helpers`, and every declaration, in source order.
    pub(super) fn file(&mut self, analysis: &Analysis, kernels: &[FunctionId], helpers: &FxHashSet<FunctionId>) {
        let kernels: FxHashSet<FunctionId> = kernels.iter().copied().collect();
        let mut position = 0;
        for item in &self.unit.items {
            let (TopLevel::Declaration(Stmt { extent, .. }) | TopLevel::Definition(_, extent)) = item;
            self.copy(position, extent.start);
            position = extent.end;
            match item {
                TopLevel::Declaration(statement) => match &statement.kind {
                    StmtKind::Declaration(declaration) if !declaration.prototypes.is_empty() => {
                        for &id in declaration.prototypes.iter().filter(|id| helpers.contains(id)) {
                            self.helper_header(id, false);
                            self.push(";");
                        }
                    }
                    _ => self.statement(statement),
                },
                TopLevel::Definition(id, extent) => {
                    if helpers.contains(id) {
                        self.helper_header(*id, true);
                        self.body(*id, "");
                    }
                    if kernels.contains(id) {
                        let opening = self.kernel_header(&self.unit.functions[*id], analysis.summaries[*id].votes);
                        self.body(*id, &opening);
                    } else if !helpers.contains(id) {
                        self.keep_lasting_pragmas(*extent);
                    }
                }
            }
        }
    }

    /// Pragmas that enable extensions or pack structs hold beyond the function that they stand in.
    fn keep_lasting_pragmas(&mut self, extent: Extent) {
        for token in extent.indices() {
            let text = &self.unit.tokens[token].text;
            if text.starts_with('#') && (text.contains("EXTENSION") || text.contains("pack")) {
                self.copy(token, token + 1);
            }
        }
    }

    /// Helpers get names of their own, as their pointer parameters no longer tell overloads apart.
    pub(super) fn helper_name(&self, id: FunctionId) -> String {
        format!("clk__{id}_{}", self.unit.functions[id].name)
    }

    fn helper_header(&mut self, id: FunctionId, with_names: bool) {
        let signature = &self.unit.functions[id].signature;
        let (linkage, result) = (prelude::linkage(self.unit.version), self.value_type(&signature.result));
        self.push(&format!("{linkage} {result} {}(__private clk__state *{STATE}", self.helper_name(id)));
        for parameter in &signature.parameters {
            self.push(",");
            if parameter.ty.is_pointer() || !with_names {
                let ty = self.value_type(&parameter.ty);
                self.push(&ty);
                parameter.name.filter(|_| with_names).into_iter().for_each(|name| self.copy(name, name + 1));
            } else {
                self.copy(parameter.extent.start, parameter.extent.end);
            }
            if parameter.ty.is_image_over_buffer() {
                let name = parameter.name.map(|name| image_width(&self.unit.tokens[name].text));
                self.push(&format!(", unsigned long {}", name.unwrap_or_default()));
            }
        }
        self.push(")");
    }

    /// Writes the header with its added parameters, and returns the code that opens the body.
    fn kernel_header(&mut self, kernel: &Function, votes: bool) -> String {
        let Some(header) = kernel.definition.as_ref().map(|definition| definition.header) else { return String::new() };
        let parameters = &kernel.signature.parameters;
        let open =
            (kernel.token..header.end).find(|&token| &*self.unit.tokens[token].text == "(").unwrap_or(header.end);
        let close = self.end_of_part(open + 1, &[]);
        let (mut position, mut added, mut opening) = (header.start, String::new(), String::new());
        for (number, parameter) in parameters.iter().enumerate() {
            if let (Kind::Image(_), Some(token)) = (&parameter.ty.kind, parameter.name) {
                added += &format!("ulong {}, ", image_width(&self.unit.tokens[token].text));
            }
            let (Some(pointee), Some(token)) = (parameter.ty.pointee(), parameter.name) else { continue };
            self.copy(position, token);
            self.push(&format!("clk__base{number}"));
            position = token + 1;
            let name = &self.unit.tokens[token].text;
            let (ty, object) = (self.pointer_type(pointee.space()), self.object(name, pointee));
            let mut pointer =
                format!("{ty}_to(({}char *)clk__base{number}, clk__size{number}, {object})", pointee.space().prefix());
            if self.unit.steps_out_of_alignment(pointee) {
                pointer = format!("{ty}_doubt({pointer})");
            }
            added += &format!("ulong clk__size{number}, ");
            opening += &format!("{ty} {name} = {pointer};\n");
        }
        self.copy(position, if parameters.is_empty() { open + 1 } else { close });
        let comma = if parameters.is_empty() { "" } else { "," };
        self.push(&format!("{comma} {added}uint clk__launch, __global clk__record *clk__fault"));
        self.copy(close, header.end);
        let by_call = u8::from(self.is_one_small_loop(kernel));
        let (ballot, address) = if votes { ("__local int clk__ballot;\n", "&clk__ballot") } else { ("", "0") };
        format!(
            "{ballot}clk__state clk__own = {{ clk__fault, {address}, clk__launch, 0, {by_call} }};\n__private clk__state *{STATE} = &clk__own;\n{opening}"
        )
    }

    /// Whether a kernel gains from unrolling and has registers to spare, as a sparse product does.
    fn is_one_small_loop(&self, kernel: &Function) -> bool {
        const FEW_ACCESSES: usize = 8;
        let Some((_, body)) = kernel.code().filter(|_| kernel.calls().is_empty()) else { return false };
        let (mut loops, mut accesses, mut barriers) = (0, 0, 0);
        Node::Stmt(body).walk(&mut |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Loop(_), .. }) => loops += 1,
            Node::Expr(Expr { kind: ExprKind::Index(..) | ExprKind::Deref(_), .. }) => accesses += 1,
            _ => barriers += usize::from(is_barrier(self.summaries, node)),
        });
        loops == 1 && accesses <= FEW_ACCESSES && barriers == 0
    }

    fn body(&mut self, id: FunctionId, opening: &str) {
        let function = &self.unit.functions[id];
        let (Some(definition), Some((_, body))) = (&function.definition, function.code()) else { return };
        self.pointer_uses.clone_from(&definition.notes.pointer_uses);
        self.pointer_uses.sort_unstable();
        self.result = function.signature.result.clone();
        self.anchors_jumps = self.summaries[id].synchronises;
        let inside = Extent { start: body.extent.start + 1, end: body.extent.end - 1 };
        // Pragmas such as `FP_CONTRACT` must stay first in their block.
        let is_leading_pragma = |&token: &usize| {
            let text = &self.unit.tokens[token].text;
            text.starts_with('#') && (text.contains("OPENCL") || text.contains("STDC") || text.contains(" fp "))
        };
        let start = inside.start + inside.indices().take_while(is_leading_pragma).count();
        let code = self.capture(|writer| writer.splice_within(Node::Stmt(body), Extent { start, ..inside }));
        // Falling off the end would return an indeterminate pointer.
        let closing = self.give_up();
        self.push("{");
        self.copy(inside.start, start);
        self.out.push_str(opening);
        std::mem::take(&mut self.temporaries).iter().for_each(|temporary| self.push(temporary));
        self.out.push_str(&code);
        if self.ends_in_a_join(body) {
            self.push(super::anchors::ANCHOR);
        }
        self.push(&format!("{closing} }}"));
        self.pointer_uses.clear();
    }

    /// A statement that leaves the function.
    pub(super) fn give_up(&mut self) -> String {
        if self.result.is_void() {
            "return;".to_owned()
        } else {
            format!("return {};", self.zero(&self.result.clone()))
        }
    }

    /// The first token from `start` that is one of `ends` or closes a bracket opened before it.
    pub(super) fn end_of_part(&self, start: usize, ends: &[&str]) -> usize {
        let mut depth = 0;
        let ends_here = |&token: &usize| {
            let text = &*self.unit.tokens[token].text;
            depth += i32::from(matches!(text, "(" | "[" | "{")) - i32::from(matches!(text, ")" | "]" | "}"));
            depth < 0 || (depth == 0 && ends.contains(&text))
        };
        (start..self.unit.tokens.len()).find(ends_here).unwrap_or(self.unit.tokens.len())
    }
}
