//! Types and their layouts, which may depend on run-time constants.

use super::Lowerer;
use crate::ir::*;
use crate::model::Scalar;
use crate::typed::{self, Derivation, Kind, Length, Varies};
use std::rc::Rc;

impl Lowerer<'_> {
    pub(super) fn value_type(&mut self, ty: &typed::Type) -> Type {
        match &ty.kind {
            Kind::Void => Type::Void,
            Kind::Bool => Scalar::Uchar.into(),
            Kind::Scalar(scalar) | Kind::Enum(_, scalar) | Kind::Atomic(scalar) => (*scalar).into(),
            Kind::Vector(scalar, lanes) => Type::Number(*scalar, *lanes),
            Kind::Pointer(pointee) => Type::Pointer { space: pointee.space(), to_const: pointee.is_read_only() },
            Kind::Array(element, length) => Type::Array(Rc::new(self.value_type(element)), self.length(length)),
            Kind::Record(id) => {
                self.record(*id);
                Type::Record(*id)
            }
            Kind::Image(image) => Type::Image(*image),
            Kind::Sampler => Type::Sampler,
            Kind::Event => Type::Event,
            Kind::Unknown | Kind::Opaque(_) | Kind::Pipe(..) | Kind::Function(_) => Type::Foreign,
        }
    }

    /// Notes a hazard if a variable cannot have this type in safe code.
    pub(super) fn vet_type(&mut self, ty: &typed::Type, token: usize) {
        let data = ty.pointee().unwrap_or(ty).innermost();
        let holds_unknown = matches!(data.kind, Kind::Record(_)) && !ty.is_pointer() && self.unit.contents(data).opaque;
        if holds_unknown || matches!(data.kind, Kind::Unknown | Kind::Opaque(_) | Kind::Pipe(..)) {
            self.hazard("uses a type that cannot be checked", token);
        }
    }

    fn length(&mut self, length: &Length) -> Size {
        let fixed = Size::Fixed(length.value.unwrap_or(0));
        let Some(written) = length.written.filter(|_| length.varies != Varies::No) else { return fixed };
        if let Some(&known) = self.lengths.get(&written) {
            return known;
        }
        let Some(expr) = self.unit.lengths.get(&written) else { return fixed };
        let size = self.formula(written.start, |lowerer| {
            let value = lowerer.value(expr);
            lowerer.convert(value, &Type::LONG)
        });
        self.lengths.insert(written, size);
        size
    }

    /// The size that a constant `long` stands for.
    fn formula(&mut self, token: usize, lower: impl FnOnce(&mut Self) -> Expr) -> Size {
        let value = self.constantly(token, lower);
        match (value.integer().and_then(|bytes| u64::try_from(bytes).ok()), &*value.node) {
            (Some(bytes), _) => Size::Fixed(bytes),
            (_, Node::Formula(id)) => Size::Formula(*id),
            _ => Size::Formula(self.module.formulas.push(value)),
        }
    }

    fn combine(&mut self, op: BinaryOp, left: Size, right: Size) -> Size {
        self.formula(0, |lowerer| lowerer.binary(op, Expr::size(left), Expr::size(right)))
    }

    fn rounded_up(&mut self, size: Size, align: u64) -> Size {
        let raised = self.combine(BinaryOp::Add, size, Size::Fixed(align - 1));
        let mask = Expr::literal(Scalar::Long, -i128::from(align));
        self.formula(0, |lowerer| lowerer.binary(BinaryOp::BitAnd, Expr::size(raised), mask))
    }

    fn larger(&mut self, a: Size, b: Size) -> Size {
        self.formula(0, |lowerer| {
            let is_less = lowerer.binary(BinaryOp::Less, Expr::size(a), Expr::size(b));
            lowerer.select(is_less, Expr::size(b), Expr::size(a))
        })
    }

    /// `void`, and whatever else has no size, counts as one byte.
    pub(super) fn size_of(&mut self, ty: &typed::Type) -> Size {
        match &ty.kind {
            Kind::Array(element, length) => {
                let (element, length) = (self.size_of(element), self.length(length));
                self.combine(BinaryOp::Multiply, length, element)
            }
            Kind::Record(id) => self.record(*id).size,
            _ => Size::Fixed(self.unit.layout(ty).map_or(1, |layout| layout.size)),
        }
    }

    /// The size by which a fault counts the elements of an object of this type.
    pub(super) fn element_bytes(&self, ty: &typed::Type) -> u64 {
        self.unit.layout(ty.innermost()).map_or(1, |layout| layout.size.max(1))
    }

    pub(super) fn record(&mut self, id: RecordId) -> &Record {
        if !self.module.records.contains_key(&id) {
            let record = self.lay_out(&self.unit.records[id]);
            self.module.records.insert(id, record);
        }
        &self.module.records[&id]
    }

    fn lay_out(&mut self, source: &typed::Record) -> Record {
        let align = source.layout.map_or(1, |layout| layout.align);
        let (mut members, mut end) = (Vec::new(), Size::Fixed(0));
        for member in &source.members {
            let size = self.size_of(&member.ty);
            let offset = if source.is_union { Size::Fixed(0) } else { self.rounded_up(end, member.align) };
            end = if source.is_union { self.larger(end, size) } else { self.combine(BinaryOp::Add, offset, size) };
            members.push(Member { ty: self.value_type(&member.ty), offset, size });
        }
        Record { is_union: source.is_union, members, size: self.rounded_up(end, align), align }
    }

    /// The value of a `sizeof`, an `offsetof` or an enumerator, as a `long`.
    pub(super) fn derive(&mut self, derivation: &Derivation, token: usize) -> Expr {
        match derivation {
            Derivation::SizeOf(ty) => Expr::size(self.size_of(ty)),
            Derivation::After(origin, distance) => {
                let size = match self.lengths.get(&origin.extent) {
                    Some(&known) => known,
                    None => self.formula(token, |lowerer| {
                        let value = lowerer.value(origin);
                        lowerer.convert(value, &Type::LONG)
                    }),
                };
                self.lengths.insert(origin.extent, size);
                self.binary(BinaryOp::Add, Expr::size(size), Expr::literal(Scalar::Long, *distance))
            }
            Derivation::OffsetOf(members, elements) => {
                let mut total = Size::Fixed(0);
                for &(record, position) in members {
                    let offset = self.record(record).members[position].offset;
                    total = self.combine(BinaryOp::Add, total, offset);
                }
                for (element, index) in elements {
                    let size = self.size_of(element);
                    let bytes = self.combine(BinaryOp::Multiply, size, Size::Fixed(*index as u64));
                    total = self.combine(BinaryOp::Add, total, bytes);
                }
                Expr::size(total)
            }
        }
    }
}
