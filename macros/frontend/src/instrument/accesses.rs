//! Reads, writes and addresses of places.
//!
//! Pointers and indices go into temporaries, once. The access keeps its written shape over those,
//! so that packed members and unions mean to the compiler what they did, and it happens only if
//! the bytes that it covers lie inside the object.

use super::{STATE, Writer};
use crate::builtins::Effect;
use crate::model::{AddressSpace, Scalar};
use crate::typed::{BinaryOp, Expr, ExprKind, Kind, Node, Type, VariableId, Varies};

/// What a place is part of.
enum Anchor {
    Variable(VariableId),
    /// A temporary that holds a pointer to this type.
    Pointer(String, Type),
    /// A value, whose members need no check.
    Value(String),
}

struct Place {
    anchor: Anchor,
    /// Assignments to temporaries, each followed by a comma.
    setup: String,
    /// The access. It has no side effects unless the anchor is a value.
    path: String,
    /// Its distance from the anchor in bytes.
    offset: String,
    needs_check: bool,
    in_packed_record: bool,
}

/// Whether skipping `value` after a failed check changes nothing else.
pub(super) fn is_pure(value: &Expr) -> bool {
    !Node::Expr(value).any(&|node| match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Assign(..) | ExprKind::Step { .. } | ExprKind::Call(..) => true,
            ExprKind::Builtin { effect, .. } => {
                !matches!(effect, Effect::Pure | Effect::WorkItem(_) | Effect::Load(_) | Effect::ReadImage)
            }
            _ => false,
        },
        Node::Stmt(_) => true,
    })
}

/// An address that is used only once its check has passed.
pub(super) fn raw(pointer: &str, spelled_type: &str) -> String {
    format!("({spelled_type})({pointer}.clk__base + {pointer}.clk__offset)")
}

impl Writer<'_> {
    fn locate(&mut self, expr: &Expr) -> Place {
        let start = |anchor, path| Place {
            anchor,
            setup: String::new(),
            path,
            offset: "0".to_owned(),
            needs_check: false,
            in_packed_record: false,
        };
        let (pointer, index) = match &expr.kind {
            ExprKind::Variable(id) => return start(Anchor::Variable(*id), self.unit.variables[*id].name.to_string()),
            ExprKind::Member { base, record, name, .. } => {
                let mut place = self.locate(base);
                place.path += &format!(".{name}");
                place.offset += &format!(" + __builtin_offsetof({}, {name})", self.record_name(*record));
                place.in_packed_record |= self.unit.records[*record].contents.packed;
                return place;
            }
            ExprKind::Deref(pointer) => (pointer, None),
            ExprKind::Index(pointer, index) => (pointer, Some(&**index)),
            _ => {
                let value = self.value(expr);
                return start(Anchor::Value(value.clone()), value);
            }
        };
        if let ExprKind::Decay(array) = &pointer.kind
            && !matches!(array.kind, ExprKind::String(_))
        {
            let place = self.locate(array);
            return self.element(place, &array.ty, index);
        }
        let mut text = self.value(pointer);
        if let Some(index) = index {
            let count = self.index(index);
            text = self.moved(&text, &pointer.ty, BinaryOp::Add, &count);
        }
        let ty = self.value_type(&pointer.ty);
        let temporary = self.temporary(&ty);
        let path = format!("(*{})", raw(&temporary, &self.spell(&Type::pointer_to(expr.ty.clone()))));
        Place {
            setup: format!("{temporary} = {text}, "),
            needs_check: true,
            ..start(Anchor::Pointer(temporary, expr.ty.clone()), path)
        }
    }

    fn element(&mut self, mut place: Place, array: &Type, index: Option<&Expr>) -> Place {
        let length = match &array.kind {
            Kind::Array(_, length) if length.varies == Varies::No => length.value.unwrap_or(0),
            _ => 0,
        };
        let fixed = index.map_or(Some(0), |index| self.unit.fixed_integer(index));
        let position = match (fixed, index) {
            (Some(fixed), _) if (0..length.into()).contains(&fixed) => fixed.to_string(),
            (_, index) => {
                let (temporary, value) =
                    (self.temporary("long"), index.map_or("0".to_owned(), |index| self.index(index)));
                place.setup += &format!("{temporary} = {value}, ");
                place.needs_check = true;
                temporary
            }
        };
        place.offset += &format!(" + (unsigned long){position} * sizeof({}[0])", place.path);
        place.path += &format!("[{position}]");
        place
    }

    /// The call that checks an access to `place`, of type `ty`.
    fn check(&mut self, place: &Place, access: &Expr, writes: bool) -> String {
        let align = if let Anchor::Pointer(_, pointee) = &place.anchor { self.unit.align(pointee) } else { 1 };
        let site = self.site(self.place_token(access), writes, Some(align));
        let bytes =
            if access.ty.lanes().is_some() { self.size_of(&access.ty) } else { format!("sizeof({})", place.path) };
        let offset = &place.offset;
        match &place.anchor {
            Anchor::Variable(id) => {
                let variable = &self.unit.variables[*id];
                let object = self.object(&variable.name, &variable.ty);
                format!("clk__within({STATE}, {site}, {object}, {offset}, {bytes}, sizeof({}), 0, 1)", variable.name)
            }
            Anchor::Pointer(temporary, pointee) => {
                let (ty, align) = (self.pointer_type(pointee.space()), self.unit.align(pointee));
                format!("{ty}_check({STATE}, {site}, {temporary}, {offset}, {bytes}, {align})")
            }
            Anchor::Value(_) => unreachable!("indexing a temporary value is a hazard"),
        }
    }

    /// Where an access starts, past any brackets around it.
    pub(super) fn place_token(&self, access: &Expr) -> usize {
        access.extent.indices().find(|&token| &*self.unit.tokens[token].text != "(").unwrap_or(access.extent.start)
    }

    /// `action` if `test` passes, else zero, with exactly the type `ty`.
    pub(super) fn guarded(&mut self, setup: &str, test: &str, action: &str, ty: &Type) -> String {
        let chosen = format!("({setup}{test} ? ({action}) : {})", self.zero(ty));
        // `?:` promotes small integers, which would pick other overloads.
        let cast = if ty.scalar().is_some_and(|scalar| scalar < Scalar::Int) {
            format!("({})", self.value_type(ty))
        } else {
            String::new()
        };
        format!("({cast}{chosen})")
    }

    pub(super) fn read(&mut self, expr: &Expr) -> String {
        let place = self.locate(expr);
        let value = if matches!(expr.ty.kind, Kind::Bool) { self.boolean(&place, expr) } else { place.path.clone() };
        if !place.needs_check {
            return format!("({value})");
        }
        let test = self.check(&place, expr, false);
        self.guarded(&place.setup, &test, &value, &expr.ty)
    }

    /// Reads a `bool` as a byte. A stray index within its struct can leave it neither 0 nor 1,
    /// and a compiler that rules that out could drop the check on an index made from it.
    fn boolean(&mut self, place: &Place, expr: &Expr) -> String {
        if let Anchor::Value(value) = &place.anchor {
            let whole = self.value_type(&expr.root().ty);
            let both = format!("union {{ {whole} clk__whole; unsigned char clk__bytes[sizeof({whole})]; }}");
            return format!("(bool)({both}){{{value}}}.clk__bytes[{}]", place.offset);
        }
        let byte = Type { qualifiers: expr.ty.qualifiers, ..Scalar::Uchar.into() }.placed(AddressSpace::Private);
        format!("(bool)*({})&{}", self.spell(&Type::pointer_to(byte)), place.path)
    }

    /// Rewrites a change to `target`, unless it is a plain variable. `value` comes with the type
    /// that can hold it, and `action` is given the place and the value.
    pub(super) fn write(
        &mut self,
        target: &Expr,
        value: Option<(&Expr, &Type)>,
        action: impl Fn(&str, &str) -> String,
    ) -> Option<String> {
        if target.variable().is_some() {
            return None;
        }
        let (mut place, whole, components) = self.locate_components(target);
        let mut test = place.needs_check.then(|| self.check(&place, whole, true));
        let value = match (value, &mut test) {
            (None, _) => String::new(),
            (Some((value, ty)), Some(test)) if !is_pure(value) => {
                self.check_now(&mut place.setup, test);
                self.evaluate_operands(&mut place.setup, value, ty)
            }
            (Some((value, _)), _) => self.value(value),
        };
        let action = action(&(place.path + &components), &value);
        Some(match test {
            Some(test) => self.guarded(&place.setup, &test, &action, &target.ty),
            None => format!("(({}{action}))", place.setup),
        })
    }

    /// Moves `test` into `setup`, so that a fault is reported before any in what follows.
    pub(super) fn check_now(&mut self, setup: &mut String, test: &mut String) {
        let passed = self.temporary("int");
        *setup += &format!("{passed} = {test}, ");
        *test = passed;
    }

    /// Evaluates `value` in `setup`, and returns the temporary that holds it.
    pub(super) fn evaluate_now(&mut self, setup: &mut String, value: &Expr, ty: &Type) -> String {
        let ty =
            if ty.same_as(&value.ty) && !value.ty.is_unknown() { self.type_of(value) } else { self.value_type(ty) };
        let temporary = self.temporary(&ty);
        *setup += &format!("{temporary} = {}, ", self.value(value));
        temporary
    }

    /// The same, but a product keeps its last step, which a driver may fuse with a `+=`.
    fn evaluate_operands(&mut self, setup: &mut String, value: &Expr, ty: &Type) -> String {
        match &value.kind {
            ExprKind::Binary(BinaryOp::Multiply, left, right)
                if value.ty.lanes().is_some_and(|(scalar, _)| scalar.is_float()) =>
            {
                let [left, right] = [left, right].map(|factor| self.evaluate_now(setup, factor, &factor.ty));
                format!("{left} * {right}")
            }
            _ => self.evaluate_now(setup, value, ty),
        }
    }

    /// Locates the vector whose components `target` picks, and returns that and the suffix too.
    fn locate_components<'e>(&mut self, target: &'e Expr) -> (Place, &'e Expr, String) {
        let (ExprKind::Swizzle { base, .. } | ExprKind::Lane(base, _)) = &target.kind else {
            return (self.locate(target), target, String::new());
        };
        let (mut place, whole, mut components) = self.locate_components(base);
        match &target.kind {
            ExprKind::Lane(vector, index) => {
                let (temporary, lane) = (self.temporary("int"), self.lane(vector, index, true));
                place.setup += &format!("{temporary} = {lane}, ");
                components += &format!("[{temporary}]");
            }
            ExprKind::Swizzle { name, .. } => components += &format!(".{name}"),
            _ => {}
        }
        (place, whole, components)
    }

    /// An index into a vector, which becomes zero if it is out of range.
    pub(super) fn lane(&mut self, vector: &Expr, index: &Expr, writes: bool) -> String {
        let lanes = vector.ty.lanes().map_or(1, |(_, lanes)| lanes);
        let site = self.site(self.place_token(vector), writes, Some(1));
        let name = vector.root().variable().map_or("vector", |id| &self.unit.variables[id].name);
        let object = self.object(name, &Scalar::Char.into());
        format!("clk__lane({STATE}, {site}, {object}, {}, {lanes})", self.index(index))
    }

    pub(super) fn address(&mut self, expr: &Expr) -> String {
        let ty = self.pointer_type(expr.ty.space());
        let whole = |text: &str, space: AddressSpace, object: usize| {
            format!("{ty}_to(({}char *)&{text}, sizeof({text}), {object})", space.prefix())
        };
        if matches!(expr.kind, ExprKind::String(_)) {
            let object = self.object("a string literal", &expr.ty);
            return whole(&self.value(expr), AddressSpace::Constant, object);
        }
        let place = self.locate(expr);
        let anchor = match &place.anchor {
            Anchor::Variable(id) => {
                let variable = &self.unit.variables[*id];
                whole(&variable.name, variable.ty.space(), self.object(&variable.name, &variable.ty))
            }
            Anchor::Pointer(temporary, _) => temporary.clone(),
            Anchor::Value(_) => unreachable!("pointing into a temporary value is a hazard"),
        };
        let mut pointer = if place.offset == "0" { anchor } else { format!("{ty}_add({anchor}, {})", place.offset) };
        if place.in_packed_record || self.unit.steps_out_of_alignment(expr.ty.innermost()) {
            pointer = format!("{ty}_doubt({pointer})");
        }
        format!("(({}{pointer}))", place.setup)
    }
}
