//! Rewrites kernels so that every memory access is checked. `docs/safety.md` has the argument.
//!
//! Tokens are copied as they are, but for the nodes that involve pointers, indices or loops.

mod accesses;
mod anchors;
mod builtins;
mod constants;
mod expressions;
mod functions;
mod prelude;
mod statements;

use crate::analysis::{Analysis, Plan, Summary};
use crate::builtins::Effect;
use crate::description::{Object, Site, SiteKind};
use crate::model::{AddressSpace, CheckedSource, Feature, Scalar};
use crate::sources::Sources;
use crate::syntax::Extent;
use crate::token::TokenKind;
use crate::typed::{Expr, ExprKind, FunctionId, Kind, Node, RecordId, Type, Unit, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// The work-item's state, in every rewritten function.
const STATE: &str = "clk__s";

/// The checked program for `kernels`, which must all be free of hazards.
pub(crate) fn instrument(sources: &Sources, unit: &Unit, analysis: &Analysis, kernels: &[FunctionId]) -> CheckedSource {
    let mut helpers = FxHashSet::default();
    let mut pending = kernels.to_vec();
    while let Some(caller) = pending.pop() {
        pending
            .extend(unit.functions[caller].calls().iter().map(|call| call.0).filter(|&callee| helpers.insert(callee)));
    }
    // With a tag, an anonymous member would be no member at all.
    let members = unit.records.iter().flat_map(|record| &record.members).filter(|member| member.name.is_none());
    let anonymous: FxHashSet<RecordId> =
        members.filter_map(|member| if let Kind::Record(id) = member.ty.kind { Some(id) } else { None }).collect();
    let untagged =
        unit.records.iter().enumerate().filter(|(id, record)| record.tag.is_none() && !anonymous.contains(id));
    let brace_after = |keyword| (keyword..unit.tokens.len()).find(|&token| &*unit.tokens[token].text == "{");
    let mut writer = Writer {
        sources,
        unit,
        plan: &analysis.plan,
        summaries: &analysis.summaries,
        has_barriers: kernels.iter().any(|&kernel| analysis.summaries[kernel].synchronises),
        anchors_jumps: false,
        out: String::new(),
        checked: CheckedSource {
            objects: vec![Object { name: "NULL".to_owned(), element_bytes: 1, bytes: None }],
            ..CheckedSource::default()
        },
        object_numbers: FxHashMap::default(),
        spaces: BTreeSet::new(),
        untagged: untagged.filter_map(|(id, record)| Some((brace_after(record.token)?, id))).collect(),
        cast_alignment: helpers.iter().chain(kernels).map(|&id| cast_alignment(unit, id)).max().unwrap_or(1),
        pointer_uses: Vec::new(),
        temporaries: Vec::new(),
        result: Kind::Void.into(),
    };
    writer.file(analysis, kernels, &helpers);
    CheckedSource { text: prelude::text(unit, &writer.spaces) + &writer.out, ..writer.checked }
}

/// The parameter that goes with an `image1d_buffer_t`, whose width PoCL 3 aborts rather than tell.
fn image_width(image: &str) -> String {
    format!("clk__width_{image}")
}

/// The largest alignment that a function's casts ask for beyond what they were given.
fn cast_alignment(unit: &Unit, function: FunctionId) -> u64 {
    let mut largest = 1;
    if let Some((_, body)) = unit.functions[function].code() {
        Node::Stmt(body).walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Convert(operand), ty, .. })
                if expressions::raises_alignment(unit, &operand.ty, ty) =>
            {
                largest = largest.max(ty.pointee().map_or(1, |pointee| unit.align(pointee)));
            }
            Node::Expr(Expr {
                kind: ExprKind::Builtin { effect: Effect::Load(transfer) | Effect::Store(transfer), .. },
                ..
            }) => {
                largest = largest.max(u64::from(transfer.align) * 2);
            }
            _ => {}
        });
    }
    largest.min(128)
}

struct Writer<'a> {
    sources: &'a Sources,
    unit: &'a Unit,
    plan: &'a Plan,
    summaries: &'a [Summary],
    /// Whether any of the kernels has a barrier.
    has_barriers: bool,
    out: String,
    checked: CheckedSource,
    object_numbers: FxHashMap<(String, u64), usize>,
    /// Those whose pointer types are used.
    spaces: BTreeSet<AddressSpace>,
    /// The records that need a tag of ours to be named, by the token of their opening brace.
    untagged: FxHashMap<usize, RecordId>,
    /// Variables get this alignment, so that a cast which works by luck as written still works.
    cast_alignment: u64,
    /// Of the function being written, by token.
    pointer_uses: Vec<(usize, VariableId)>,
    /// Its temporaries' declarations.
    temporaries: Vec<String>,
    /// Whether it has a barrier, so that its jumps need anchors.
    anchors_jumps: bool,
    /// Its result type.
    result: Type,
}

impl Writer<'_> {
    fn push(&mut self, text: &str) {
        self.out.push_str(text);
        self.out.push(if text.ends_with([';', '{', '}']) { '\n' } else { ' ' });
    }

    /// What `write` writes, which is kept out of the output.
    fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.out.len();
        write(self);
        self.out.split_off(start)
    }

    fn copy(&mut self, start: usize, end: usize) {
        for index in start..end {
            let token = &self.unit.tokens[index];
            match token.kind {
                TokenKind::Directive => self.out.extend(["\n", &token.text, "\n"]),
                TokenKind::Identifier => self.copy_word(index),
                _ => {
                    if &*token.text == "{"
                        && let Some(id) = self.untagged.get(&index)
                    {
                        self.push(&format!("clk__tag{id}"));
                    }
                    self.push(&token.text);
                }
            }
        }
    }

    fn copy_word(&mut self, index: usize) {
        let word = &*self.unit.tokens[index].text;
        // A pointer that is copied rather than rewritten is inside `sizeof`, where only its type counts.
        if let Ok(found) = self.pointer_uses.binary_search_by_key(&index, |entry| entry.0) {
            let ty = self.unit.variables[self.pointer_uses[found].1].ty.unqualified();
            let stand_in = format!("(*({})0)", self.spell(&Type::pointer_to(ty)));
            return self.push(&stand_in);
        }
        self.push(word);
    }

    /// Writes a node's tokens, with its children rewritten.
    fn splice(&mut self, node: Node<'_>) {
        self.splice_within(node, node.extent());
    }

    fn splice_within(&mut self, node: Node<'_>, extent: Extent) {
        let mut position = extent.start;
        node.each_child(&mut |child| {
            self.copy(position, child.extent().start);
            match child {
                Node::Expr(expr) => self.expression(expr),
                Node::Stmt(stmt) => self.statement(stmt),
            }
            position = child.extent().end;
        });
        self.copy(position, extent.end);
    }

    fn record_name(&self, id: RecordId) -> String {
        let record = &self.unit.records[id];
        let keyword = if record.is_union { "union" } else { "struct" };
        record.tag.as_ref().map_or_else(|| format!("{keyword} clk__tag{id}"), |tag| format!("{keyword} {tag}"))
    }

    /// A type as the source has it.
    fn spell(&self, ty: &Type) -> String {
        self.unit.spell(ty, String::new(), &|id| self.record_name(id))
    }

    /// The type that holds a value of `ty` in the checked program.
    fn value_type(&mut self, ty: &Type) -> String {
        match &ty.kind {
            Kind::Pointer(pointee) => self.pointer_type(pointee.space()),
            // On a device without fp64, `0.5` is a `float` and `double` is an error.
            Kind::Scalar(Scalar::Double) if self.unit.needs.iter().all(|need| need.0 != Feature::Fp64) => {
                "__typeof__(0.0)".to_owned()
            }
            _ if ty.is_device_sized() => self.spell(&ty.unqualified()),
            plain => self.spell(&plain.clone().into()),
        }
    }

    fn pointer_type(&mut self, space: AddressSpace) -> String {
        self.spaces.insert(space);
        prelude::pointer_type(space)
    }

    /// What a failed read of this type gives.
    fn zero(&mut self, ty: &Type) -> String {
        let name = self.value_type(ty);
        match ty.kind {
            Kind::Pointer(_) => format!("{name}_to(0, 0, 0)"),
            Kind::Record(_) => format!("({name}){{}}"),
            _ => format!("({name})(0)"),
        }
    }

    /// A new variable at the top of the function. Each has one use, so none is clobbered.
    fn temporary(&mut self, type_name: &str) -> String {
        let name = format!("clk__t{}", self.temporaries.len());
        self.temporaries.push(format!("{type_name} {name};"));
        name
    }

    fn site(&mut self, token: usize, writes: bool, align: Option<u64>) -> usize {
        let kind = align.map_or(SiteKind::Pixel, |align| SiteKind::Memory { bytes: None, align });
        let site = Site { kind, writes, location: self.sources.location(self.unit.span(token)) };
        if self.checked.sites.last() != Some(&site) {
            self.checked.sites.push(site);
        }
        self.checked.sites.len() - 1
    }

    /// The number by which a fault record names an object of elements of `element`.
    fn object(&mut self, name: &str, element: &Type) -> usize {
        let element_size = match element.innermost() {
            pointer if pointer.is_pointer() => prelude::POINTER_SIZE,
            element => self.unit.layout(element).map_or(1, |layout| layout.size.max(1)),
        };
        *self.object_numbers.entry((name.to_owned(), element_size)).or_insert_with(|| {
            self.checked.objects.push(Object { name: name.to_owned(), element_bytes: element_size, bytes: None });
            self.checked.objects.len() - 1
        })
    }
}
