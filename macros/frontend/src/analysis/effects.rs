//! What each function does, with the functions that it calls.

use super::pointers::{Pointers, Root, Roots, is_plain_pointer};
use super::{barriers, hazards};
use crate::builtins::{Effect, Query};
use crate::model::{AddressSpace, Feature, PixelUses};
use crate::typed::{Expr, ExprKind, Function, Kind, Node, Stmt, StmtKind, Type, Unit};

#[derive(Clone, Default)]
pub(crate) struct Summary {
    pub(super) written: Roots,
    pub(super) returned: Roots,
    /// What is stored in memory as a pointer to mutable data, and as one to `const` data.
    stored: [Roots; 2],
    /// For each parameter.
    pub pixel_uses: Vec<PixelUses>,
    /// One more than the highest dimension that is asked for by a constant.
    dimensions: u8,
    any_dimension: bool,
    /// It could tell how a launch is grouped, how large it is or where it starts.
    pub observes_launch: bool,
    /// It has a barrier, or something else that a whole group must reach.
    pub synchronises: bool,
    /// A whole group may go past one of those.
    pub(super) may_skip_barrier: bool,
    /// It uses pointers, indices or images.
    pub(super) accesses_memory: bool,
    /// Its checked form makes the work-items of a group agree on some condition.
    pub votes: bool,
    /// A use of a variable that keeps its value between launches. Each built program has its own.
    pub(super) lasting_variable: Option<usize>,
    pub needs: Vec<(Feature, usize)>,
    pub(super) private_bytes: u64,
    /// Why it cannot be checked, completing "this kernel …", and where.
    pub uncheckable: Option<(String, usize)>,
}

impl Summary {
    pub fn writes_parameter(&self, position: usize) -> bool {
        let root = Root::Parameter(position);
        let through_memory = |to_const| {
            self.written.contains(&Root::Stored { to_const }) && self.stored[usize::from(to_const)].contains(&root)
        };
        self.written.contains(&root) || through_memory(false) || through_memory(true)
    }

    /// How many dimensions a launch needs: `Some(0)` if none is read, `None` if it is computed.
    pub fn dimensions(&self) -> Option<u8> {
        (!self.any_dimension).then_some(self.dimensions)
    }
}

pub(super) fn summarise(unit: &Unit) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); unit.functions.len()];
    for &id in &unit.callees_first {
        summaries[id] = summarise_one(unit, &summaries, &unit.functions[id]);
    }
    summaries
}

fn may_be_written(ty: &Type) -> bool {
    ty.pointee().is_some_and(|pointee| !pointee.is_read_only())
}

fn summarise_one(unit: &Unit, summaries: &[Summary], function: &Function) -> Summary {
    let declared = &function.signature.parameters;
    let mut summary = Summary { pixel_uses: vec![PixelUses::default(); declared.len()], ..Summary::default() };
    if let Some(definition) = &function.definition {
        summary.needs.clone_from(&definition.notes.needs);
        summary.uncheckable.clone_from(&definition.notes.uncheckable);
    }
    let Some((parameters, body)) = function.code() else {
        let all = || declared.iter().enumerate().filter(|(_, parameter)| parameter.ty.is_pointer());
        summary.written =
            all().filter(|(_, parameter)| may_be_written(&parameter.ty)).map(|(at, _)| Root::Parameter(at)).collect();
        summary.returned = all().map(|(position, _)| Root::Parameter(position)).collect();
        (summary.any_dimension, summary.observes_launch) = (true, true);
        let what = match function.definition {
            Some(_) => "is in a file whose function bodies are not checked".to_owned(),
            None => format!("calls `{}`, which has no body", function.name),
        };
        summary.uncheckable = Some((what, function.token));
        return summary;
    };
    let mut reader = Reader { unit, summaries, pointers: Pointers::solve(unit, summaries, parameters, body), summary };
    for &id in parameters {
        reader.summary.observes_launch |= unit.variables[id].ty.pointee().is_some_and(is_local);
        if unit.variables[id].ty.is_pointer() && !is_plain_pointer(unit, id) {
            reader.store(reader.pointers.of_variable(id), &unit.variables[id].ty);
        }
    }
    Node::Stmt(body).walk(&mut |node| match node {
        Node::Expr(expr) => reader.expression(expr),
        Node::Stmt(stmt) => reader.statement(stmt),
    });
    let Reader { pointers, mut summary, .. } = reader;
    summary.may_skip_barrier = summary.synchronises && barriers::may_skip_one(summaries, body);
    let own = hazards::find(unit, function, &pointers, &mut summary, summaries);
    let inherited = || function.calls().iter().find_map(|call| summaries[call.0].uncheckable.clone());
    summary.uncheckable = summary.uncheckable.take().or(own).or_else(inherited);
    // Callers have no use for these, and a long chain of calls would pile them up.
    summary.written.retain(|root| !matches!(root, Root::Variable(_)));
    summary
}

fn is_local(ty: &Type) -> bool {
    ty.space() == AddressSpace::Local
}

/// Whether a built-in must be reached by a whole group.
pub(super) fn is_collective(name: &str, effect: Effect) -> bool {
    match effect {
        Effect::Barrier | Effect::GroupValue | Effect::AsyncCopy | Effect::WaitEvents => true,
        Effect::Unknown => name.contains("group") || name.contains("barrier"),
        _ => false,
    }
}

struct Reader<'a> {
    unit: &'a Unit,
    summaries: &'a [Summary],
    pointers: Pointers<'a>,
    summary: Summary,
}

impl Reader<'_> {
    fn store(&mut self, roots: Roots, ty: &Type) {
        self.summary.stored[usize::from(!may_be_written(ty))].extend(roots);
    }

    fn store_pointers<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        for value in values.into_iter().filter(|value| value.ty.is_pointer()) {
            self.store(self.pointers.of(value), &value.ty);
        }
    }

    fn write_through(&mut self, pointer: Option<&Expr>) {
        self.summary.written.extend(pointer.map(|pointer| self.pointers.of(pointer)).unwrap_or_default());
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Return(Some(value)) if value.ty.is_pointer() => {
                self.summary.returned.extend(self.pointers.of(value))
            }
            StmtKind::Declaration(declaration) => {
                for declared in &declaration.variables {
                    self.summary.observes_launch |= is_local(&self.unit.variables[declared.variable].ty);
                    self.summary.accesses_memory |= self.unit.variables[declared.variable].ty.is_array();
                    if !is_plain_pointer(self.unit, declared.variable) {
                        self.store_pointers(declared.values());
                    }
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, expr: &Expr) {
        self.summary.accesses_memory |=
            matches!(expr.ty.kind, Kind::Pointer(_) | Kind::Image(_)) || matches!(expr.kind, ExprKind::Lane(..));
        if let Some(target) = expr.target() {
            self.summary.written.extend(self.pointers.of_place(target));
        }
        match &expr.kind {
            ExprKind::Assign(None, target, value)
                if !target.variable().is_some_and(|id| is_plain_pointer(self.unit, id)) =>
            {
                self.store_pointers([&**value]);
            }
            ExprKind::Variable(_) if expr.ty.space() == AddressSpace::Global && !expr.ty.is_read_only() => {
                self.summary.lasting_variable.get_or_insert(expr.extent.start);
            }
            ExprKind::CompoundLiteral(values) => self.store_pointers(values),
            ExprKind::Statements(block) if expr.ty.is_pointer() => Node::Stmt(block).each_child(&mut |child| {
                if let Node::Stmt(Stmt { kind: StmtKind::Expr(value), .. }) = child {
                    self.store_pointers([value]);
                }
            }),
            // An integer can come back as a pointer of either kind.
            ExprKind::Convert(operand)
                if operand.ty.is_pointer() && matches!(expr.ty.kind, Kind::Scalar(_) | Kind::Unknown) =>
            {
                let roots = self.pointers.of(operand);
                self.summary.stored.iter_mut().for_each(|stored| stored.extend(&roots));
            }
            ExprKind::Opaque(mentioned) => {
                for &id in mentioned.iter().filter(|&&id| may_be_written(&self.unit.variables[id].ty)) {
                    self.summary.written.extend(self.pointers.of_variable(id));
                }
                self.summary.written.insert(Root::Stored { to_const: false });
                (self.summary.any_dimension, self.summary.observes_launch) = (true, true);
            }
            ExprKind::Call(id, arguments) => self.call(&self.summaries[*id], arguments),
            ExprKind::Builtin { name, effect, arguments } => self.builtin(name, *effect, arguments),
            _ => {}
        }
    }

    fn call(&mut self, callee: &Summary, arguments: &[Expr]) {
        let summary = &mut self.summary;
        summary.written.extend(self.pointers.at_call(&callee.written, arguments));
        for (own, theirs) in summary.stored.iter_mut().zip(&callee.stored) {
            own.extend(self.pointers.at_call(theirs, arguments));
        }
        summary.dimensions = summary.dimensions.max(callee.dimensions);
        summary.any_dimension |= callee.any_dimension;
        summary.observes_launch |= callee.observes_launch;
        summary.synchronises |= callee.synchronises;
        summary.accesses_memory |= callee.accesses_memory;
        summary.lasting_variable = summary.lasting_variable.or(callee.lasting_variable);
        for need in &callee.needs {
            if summary.needs.iter().all(|known| known.0 != need.0) {
                summary.needs.push(*need);
            }
        }
        for (argument, uses) in arguments.iter().zip(&callee.pixel_uses) {
            self.use_pixels(argument, *uses);
        }
    }

    fn use_pixels(&mut self, image: &Expr, added: PixelUses) {
        if !matches!(image.ty.kind, Kind::Image(_)) {
            return;
        }
        for root in self.pointers.of(image) {
            if let Root::Parameter(position) = root {
                self.summary.pixel_uses[position].include(added);
            }
        }
    }

    fn builtin(&mut self, name: &str, effect: Effect, arguments: &[Expr]) {
        if is_collective(name, effect) {
            (self.summary.synchronises, self.summary.observes_launch) = (true, true);
        }
        match effect {
            Effect::WorkItem(query) => {
                self.summary.observes_launch |= !matches!(query, Query::GlobalId | Query::Dimensions);
                match arguments.first().and_then(|dimension| self.unit.fixed_integer(dimension)) {
                    Some(dimension @ 0..3) => {
                        self.summary.dimensions = self.summary.dimensions.max(dimension as u8 + 1)
                    }
                    Some(_) => {}
                    None => self.summary.any_dimension = true,
                }
            }
            Effect::OutPointer | Effect::Store(_) => self.write_through(arguments.last()),
            Effect::AsyncCopy => self.write_through(arguments.first()),
            Effect::Atomic { writes: true } => {
                arguments
                    .iter()
                    .filter(|argument| argument.ty.is_pointer())
                    .for_each(|pointer| self.write_through(Some(pointer)));
            }
            Effect::ReadImage | Effect::WriteImage => {
                let unsigned = name.ends_with("ui");
                let signed = name.ends_with('i') && !unsigned;
                self.use_pixels(&arguments[0], PixelUses { float: !signed && !unsigned, signed, unsigned });
            }
            Effect::Unknown => {
                arguments
                    .iter()
                    .filter(|argument| may_be_written(&argument.ty))
                    .for_each(|pointer| self.write_through(Some(pointer)));
                self.store_pointers(arguments);
                self.summary.written.insert(Root::Stored { to_const: false });
                self.summary.observes_launch = true;
                self.summary.any_dimension |= name.starts_with("get_");
            }
            _ => {}
        }
    }
}
