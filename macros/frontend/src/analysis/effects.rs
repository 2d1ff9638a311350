//! What each function does, with the functions that it calls.

use super::pointers::{Pointers, Root, Roots};
use super::{ObjectUse, hazards};
use crate::builtins::Effect;
use crate::ir::*;
use crate::model::{AddressSpace, Feature, PixelUses};
use crate::token::Span;
use cl_kernels_description::Table;
use cl_kernels_description::proof::Query;

#[derive(Clone, Default)]
pub(crate) struct Summary {
    pub(super) written: Roots,
    pub(super) returned: Roots,
    /// What is stored in memory as a pointer to mutable data, and as one to `const` data.
    stored: [Roots; 2],
    /// It loads a pointer from memory other than a table.
    pub loads_pointers: bool,
    /// For each parameter.
    pub pixel_uses: Vec<PixelUses>,
    /// One more than the highest axis that is asked for by a constant.
    dimensions: u8,
    any_dimension: bool,
    /// It could tell how a launch is grouped, how large it is or where it starts.
    pub observes_launch: bool,
    /// It has a barrier, or something else that a whole group or sub-group must reach.
    pub synchronises: bool,
    /// Not all of those are for sub-groups.
    pub synchronises_group: bool,
    /// A use of a variable that keeps its value between launches. Each built program has its own.
    pub lasting_variable: Option<Span>,
    pub needs: Vec<(Feature, Span)>,
    /// The private variables and parameters whose size is fixed, along its deepest chain of calls.
    pub(super) private_bytes: u64,
    pub hazard: Option<Hazard>,
}

impl Summary {
    /// Also what it writes through pointers that have been in memory.
    fn all_written(&self) -> Roots {
        let mut written = self.written.clone();
        // A pointer can be loaded as one kind, stored as the other, and loaded again.
        for to_const in [false, true, false] {
            if written.contains(&Root::Stored { to_const }) {
                written.extend(&self.stored[usize::from(to_const)]);
            }
        }
        written
    }

    pub fn writes_parameter(&self, position: usize) -> bool {
        self.all_written().contains(&Root::Parameter(position))
    }

    /// Whether it writes through a pointer of this kind that it has loaded.
    pub fn writes_stored(&self, to_const: bool) -> bool {
        self.all_written().contains(&Root::Stored { to_const })
    }

    /// What the pointers that it stores in memory can point into.
    pub fn stored_roots(&self) -> Roots {
        self.stored.iter().flatten().copied().collect()
    }

    /// How many dimensions a launch needs: `Some(0)` if none is read, `None` if it is computed.
    pub fn dimensions(&self) -> Option<u8> {
        (!self.any_dimension).then_some(self.dimensions)
    }
}

pub(super) fn summarise(
    module: &Module,
    objects: &Table<ObjectId, ObjectUse>,
) -> (Table<FunctionId, Summary>, Table<VariableId, Roots>) {
    let mut summaries = module.functions.map(|_| Summary::default());
    let mut variables = module.variables.map(|_| Roots::new());
    for &id in &module.callees_first {
        let pointers =
            Pointers { module, summaries: &summaries, objects, variables: &mut variables, tables: Default::default() };
        summaries[id] = summarise_one(pointers, &module.functions[id]);
    }
    (summaries, variables)
}

fn may_be_written(ty: &Type) -> bool {
    matches!(ty, Type::Pointer { to_const: false, .. })
}

fn summarise_one(mut pointers: Pointers<'_>, function: &Function) -> Summary {
    let module = pointers.module;
    let types = || function.parameters.iter().map(|parameter| &module.variables[parameter.variable].ty);
    let mut summary = Summary {
        pixel_uses: vec![PixelUses::default(); function.parameters.len()],
        needs: function.needs.clone(),
        hazard: function.hazard.clone(),
        ..Summary::default()
    };
    let Some(body) = &function.body else {
        let having = |test: fn(&Type) -> bool| {
            types().enumerate().filter(|(_, ty)| test(ty)).map(|(at, _)| Root::Parameter(at)).collect()
        };
        (summary.written, summary.returned) = (having(may_be_written), having(Type::is_pointer));
        (summary.any_dimension, summary.observes_launch) = (true, true);
        return summary;
    };
    summary.observes_launch = types().any(|ty| matches!(ty, Type::Pointer { space: AddressSpace::Local, .. }))
        || function.objects.iter().any(|&id| module.objects[id].space == AddressSpace::Local);
    for &(query, axis) in &function.queries {
        summary.observes_launch |= query != Query::GlobalId;
        summary.any_dimension |= axis.is_none();
        summary.dimensions = summary.dimensions.max(axis.filter(|&axis| axis < 3).map_or(0, |axis| axis + 1));
    }
    pointers.solve(function, body);
    summary.returned = function.result.map(|result| pointers.variables[result].clone()).unwrap_or_default();
    let mut reader = Reader { pointers, summary, function };
    walk(body, &mut |stmt| reader.statement(stmt));
    let Reader { pointers, mut summary, .. } = reader;
    let own = hazards::find(function, &pointers, &mut summary);
    let inherited = || function.callees.iter().find_map(|&callee| pointers.summaries[callee].hazard.clone());
    summary.hazard = summary.hazard.take().or(own).or_else(inherited);
    // Callers have no use for these, and a long chain of calls would pile them up.
    summary.written.retain(|root| !matches!(root, Root::Object(_)));
    summary
}

struct Reader<'a> {
    pointers: Pointers<'a>,
    function: &'a Function,
    summary: Summary,
}

impl Reader<'_> {
    fn store(&mut self, value: &Expr) {
        if value.ty.is_pointer() {
            self.summary.stored[usize::from(!may_be_written(&value.ty))].extend(self.pointers.of(value));
        }
    }

    fn note_lasting(&mut self, base: Base) {
        if let Base::Object(id) = base
            && let object = &self.pointers.module.objects[id]
            && object.space == AddressSpace::Global
            && !object.is_const
        {
            self.summary.lasting_variable.get_or_insert(object.span);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        let module = self.pointers.module;
        stmt.each_expr(module, &mut |expr| {
            expr.walk(&mut |part| match &*part.node {
                // An integer can come back as a pointer of either kind.
                Node::Bits(pointer) => {
                    self.summary.stored.iter_mut().for_each(|stored| stored.extend(self.pointers.of(pointer)))
                }
                Node::Pointer(address) => self.note_lasting(address.base),
                _ => {}
            });
        });
        match stmt {
            Stmt::Guard(id) => {
                let access = &module.accesses[*id];
                access.memory().into_iter().for_each(|memory| self.note_lasting(memory.address.base));
                if access.writes && !access.initialises {
                    self.summary.written.extend(self.pointers.of_access(*id));
                }
            }
            Stmt::Store { access, value, .. } if self.pointers.table(*access).is_none() => self.store(value),
            Stmt::Load { result, access } if self.pointers.table(*access).is_none() => {
                self.summary.loads_pointers |= module.variables[*result].ty.is_pointer();
            }
            Stmt::Assign { variable, value, .. } if module.variables[*variable].ty == Type::Foreign => {
                self.store(value)
            }
            Stmt::Opaque(pointers) => {
                self.write_anything(pointers.iter());
                self.summary.any_dimension = true;
            }
            Stmt::Call { function, arguments, .. } => self.call(&self.pointers.summaries[*function], arguments),
            Stmt::Builtin(call) => self.builtin(call),
            _ => {}
        }
    }

    fn write_anything<'e>(&mut self, values: impl Iterator<Item = &'e Expr>) {
        for pointer in values.filter(|value| may_be_written(&value.ty)) {
            self.summary.written.extend(self.pointers.of(pointer));
        }
        self.summary.written.insert(Root::Stored { to_const: false });
        self.summary.observes_launch = true;
    }

    fn call(&mut self, callee: &Summary, arguments: &[Expr]) {
        let summary = &mut self.summary;
        summary.written.extend(self.pointers.at_call(&callee.written, arguments));
        for (own, theirs) in summary.stored.iter_mut().zip(&callee.stored) {
            own.extend(self.pointers.at_call(theirs, arguments));
        }
        summary.dimensions = summary.dimensions.max(callee.dimensions);
        summary.loads_pointers |= callee.loads_pointers;
        summary.any_dimension |= callee.any_dimension;
        summary.observes_launch |= callee.observes_launch;
        summary.synchronises |= callee.synchronises;
        summary.synchronises_group |= callee.synchronises_group;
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
        let is_it = |parameter: &Parameter| Some(parameter.variable) == image.variable();
        if let Some(position) = self.function.parameters.iter().position(is_it) {
            self.summary.pixel_uses[position].include(added);
        }
    }

    fn builtin(&mut self, call: &BuiltinCall) {
        if let Some(collective) = call.collective() {
            self.summary.synchronises_group |= !collective.is_sub_group;
            (self.summary.synchronises, self.summary.observes_launch) = (true, true);
        }
        match call.effect {
            Effect::Dimensions => self.summary.any_dimension = true,
            Effect::LinearId | Effect::SubGroupShape => {
                (self.summary.any_dimension, self.summary.observes_launch) = (true, true)
            }
            Effect::ReadImage | Effect::WriteImage => {
                let unsigned = call.name.ends_with("ui");
                let signed = call.name.ends_with('i') && !unsigned;
                let uses = PixelUses { float: !signed && !unsigned, signed, unsigned };
                call.values().take(1).for_each(|image| self.use_pixels(image, uses));
            }
            Effect::Unknown => {
                self.write_anything(call.values());
                call.values().for_each(|value| self.store(value));
                self.summary.any_dimension |= call.name.starts_with("get_");
            }
            _ => {}
        }
    }
}
