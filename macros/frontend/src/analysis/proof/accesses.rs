//! The claims that accesses and built-ins leave.

use super::steps::{Claim, Operation, Step};
use super::symbols::Symbol;
use super::values::{Pointer, Value, pack};
use super::{Outcome, Prover, Unprovable};
use crate::builtins::{Effect, Query};
use crate::model::{ImageShape, Scalar};
use crate::typed::{BinaryOp, Expr, ExprKind, Kind, Type, Varies};

impl Prover<'_> {
    pub(super) fn size_of(&mut self, ty: &Type) -> Outcome<Symbol> {
        if let Some(size) = self.unit.fixed_size(ty).or(ty.is_void().then_some(1)) {
            return Ok(self.symbols.constant(size.into()));
        }
        let count = match &ty.kind {
            // Proofs run only on 64-bit devices.
            Kind::Scalar(Scalar::Long | Scalar::Ulong) if self.unit.contents(ty).device_type.is_some() => {
                return Ok(self.symbols.constant(8));
            }
            // Only ever counted against an array of its own kind.
            Kind::Event | Kind::Bool => return Ok(self.symbols.constant(self.unit.align(ty).into())),
            Kind::Array(_, length) if length.varies == Varies::No => {
                self.symbols.constant(length.value.ok_or(Unprovable)?.into())
            }
            Kind::Array(_, length) => match self
                .value(length.written.and_then(|written| self.unit.lengths.get(&written)).ok_or(Unprovable)?)?
            {
                Value::Integer(count) => count,
                _ => return Err(Unprovable),
            },
            _ => return Err(Unprovable),
        };
        let Kind::Array(element, _) = &ty.kind else { return Err(Unprovable) };
        let element = self.size_of(element)?;
        Ok(self.symbols.apply(Operation::Multiply, count, element))
    }

    pub(super) fn claim_in_bounds(&mut self, start: Symbol, end: Symbol, size: Symbol) {
        if !self.state.is_unreachable {
            let [start, end, size] = [start, end, size].map(|symbol| self.symbols.interval(symbol, self.state.facts));
            self.symbols.steps.claim(Claim::InBounds(start, end, size));
        }
    }

    fn claim_bytes(&mut self, at: Pointer, bytes: Symbol) {
        let end = self.symbols.apply(Operation::Add, at.offset, bytes);
        self.claim_in_bounds(at.offset, end, at.size);
    }

    fn claim_aligned(&mut self, at: Pointer, align: u64) -> Outcome<()> {
        if align > at.align {
            return Err(Unprovable);
        }
        self.symbols.claim_multiple(at.offset, align.into())
    }

    /// Where a place is; `None` for part of a value.
    pub(super) fn locate(&mut self, place: &Expr) -> Outcome<Option<Pointer>> {
        let (pointer, index) = match &place.kind {
            ExprKind::Variable(_) | ExprKind::String(_) => {
                let (size, offset) = (self.size_of(&place.ty)?, self.symbols.constant(0));
                return Ok(Some(Pointer { size, align: self.unit.align(&place.ty), offset }));
            }
            ExprKind::Member { base, offset, .. } => {
                self.unit.fixed_size(&base.ty).ok_or(Unprovable)?;
                let Some(whole) = self.locate(base)? else { return Ok(None) };
                return Ok(Some(Pointer {
                    offset: self.symbols.with_constant(Operation::Add, whole.offset, (*offset).into()),
                    ..whole
                }));
            }
            ExprKind::Deref(pointer) => (pointer, None),
            ExprKind::Index(pointer, index) => (pointer, Some(index)),
            _ => return self.value(place).map(|_| None),
        };
        let mut value = self.value(pointer)?;
        if let Some(index) = index {
            let count = self.value(index)?;
            value = self.moved(BinaryOp::Add, (value, &pointer.ty), (count, &index.ty))?;
        }
        let Value::Pointer(at) = value else { return Err(Unprovable) };
        if !matches!(pointer.kind, ExprKind::Decay(_)) {
            self.claim_aligned(at, self.unit.align(&place.ty))?;
        }
        Ok(Some(at))
    }

    pub(super) fn access(&mut self, place: &Expr) -> Outcome<()> {
        match &place.kind {
            ExprKind::Lane(vector, index) => {
                self.value(vector)?;
                let (lane, scalar) = (self.value(index)?, index.ty.integer().ok_or(Unprovable)?);
                let (lane, count) =
                    (self.integer(lane, scalar), self.symbols.constant(vector.ty.lanes().ok_or(Unprovable)?.1.into()));
                self.claim_index(lane, count);
            }
            // A member of a variable is always there.
            ExprKind::Member { base, .. } if base.variable().is_some() => {}
            _ => {
                if let Some(at) = self.locate(place)? {
                    let bytes = self.size_of(&place.ty)?;
                    self.claim_bytes(at, bytes);
                }
            }
        }
        Ok(())
    }

    fn claim_index(&mut self, index: Symbol, count: Symbol) {
        let end = self.symbols.with_constant(Operation::Add, index, 1);
        self.claim_in_bounds(index, end, count);
    }

    /// Claims `count` elements at a pointer argument, from element `first`.
    fn claim_elements(
        &mut self,
        (value, argument): (&Value, &Expr),
        first: Symbol,
        count: Symbol,
        align: u8,
    ) -> Outcome<()> {
        let (&Value::Pointer(mut at), Some(pointee)) = (value, argument.ty.pointee()) else { return Err(Unprovable) };
        let size = self.size_of(pointee)?;
        let [skipped, bytes] = [first, count].map(|elements| self.symbols.apply(Operation::Multiply, elements, size));
        at.offset = self.symbols.apply(Operation::Add, at.offset, skipped);
        self.claim_in_bounds(bytes, bytes, at.size);
        self.claim_bytes(at, bytes);
        self.claim_aligned(at, self.unit.align(pointee) * u64::from(align))
    }

    pub(super) fn builtin(&mut self, result: &Type, name: &str, effect: Effect, arguments: &[Expr]) -> Outcome<Value> {
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Outcome<Vec<Value>>>()?;
        let pair = |position: usize| (&values[position], &arguments[position]);
        let integer = |prover: &mut Self, position: usize| {
            let scalar = arguments[position].ty.integer().ok_or(Unprovable)?;
            Ok(prover.integer(values[position].clone(), scalar))
        };
        let (zero, one) = (self.symbols.constant(0), self.symbols.constant(1));
        match effect {
            Effect::WorkItem(query) => return Ok(self.work_item(query, values.first())),
            // PoCL 3 aborts for want of this function, which the checked program does without.
            Effect::Pure if name == "get_image_width" && arguments[0].ty.is_image_over_buffer() => {
                return Err(Unprovable);
            }
            Effect::Pure => return Ok(self.pure(result, name, &values, arguments).unwrap_or(Value::Unknown)),
            Effect::OutPointer | Effect::Atomic { .. } => {
                for position in (0..arguments.len()).filter(|&position| arguments[position].ty.is_pointer()) {
                    self.claim_elements(pair(position), zero, one, 1)?;
                }
            }
            Effect::Load(transfer) | Effect::Store(transfer) => {
                let offset = integer(self, arguments.len() - 2)?;
                let first = self.symbols.with_constant(Operation::Multiply, offset, transfer.stride.into());
                let count = self.symbols.constant(transfer.count.into());
                self.claim_elements(pair(arguments.len() - 1), first, count, transfer.align)?;
            }
            Effect::AsyncCopy if arguments.len() == 4 => {
                let count = integer(self, 2)?;
                (0..2).try_for_each(|position| self.claim_elements(pair(position), zero, count, 1))?;
            }
            Effect::WaitEvents => {
                let count = integer(self, 0)?;
                self.claim_elements(pair(1), zero, count, 1)?;
            }
            Effect::ReadImage | Effect::WriteImage => {
                let is_sampled = effect == Effect::ReadImage && arguments.len() == 3;
                if !is_sampled || values[1] != (Value::Sampler { handles_edges: true }) {
                    self.claim_pixel(pair(0), pair(1 + usize::from(is_sampled)))?;
                }
            }
            Effect::AsyncCopy | Effect::Prefetch => return Err(Unprovable),
            Effect::Ordering | Effect::Barrier | Effect::GroupValue | Effect::Printf | Effect::Unknown => {}
        }
        Ok(Value::Unknown)
    }

    fn claim_pixel(&mut self, image: (&Value, &Expr), coordinates: (&Value, &Expr)) -> Outcome<()> {
        let (&Value::Image(position), Some(shape)) = (image.0, shape_of(image.1)) else { return Err(Unprovable) };
        let Some((Scalar::Int, _)) = coordinates.1.ty.lanes() else { return Err(Unprovable) };
        let lanes = self.lanes(coordinates.0.clone(), (Scalar::Int, shape.coordinate_lanes()));
        for (axis, lane) in lanes.into_iter().take(shape.axes().into()).enumerate() {
            let size = self.symbols.exact(Step::ImageSize(position, axis));
            self.claim_index(lane, size);
        }
        Ok(())
    }

    fn work_item(&mut self, query: Query, dimension: Option<&Value>) -> Value {
        let Some(&Value::Integer(dimension)) = dimension else { return Value::Unknown };
        let Some(dimension @ 0..3) = self.symbols.as_constant(dimension) else { return Value::Unknown };
        let step = Step::WorkItem(query, dimension as usize);
        Value::Integer(if matches!(query, Query::GlobalSize | Query::GlobalOffset) {
            self.symbols.exact(step)
        } else {
            self.symbols.stable(step)
        })
    }

    fn pure(&mut self, result: &Type, name: &str, values: &[Value], arguments: &[Expr]) -> Option<Value> {
        let shape = result.lanes().filter(|(scalar, _)| !scalar.is_float())?;
        if let Some(&Value::Image(position)) = values.first() {
            let image = shape_of(&arguments[0])?;
            let mut size = |axis| self.symbols.exact(Step::ImageSize(position, axis));
            return match (name, image) {
                ("get_image_width", _) => Some(Value::Integer(size(0))),
                ("get_image_height", ImageShape::Image2d | ImageShape::Image2dArray | ImageShape::Image3d) => {
                    Some(Value::Integer(size(1)))
                }
                ("get_image_depth", ImageShape::Image3d) => Some(Value::Integer(size(2))),
                ("get_image_dim", ImageShape::Image2d | ImageShape::Image2dArray) => {
                    Some(Value::Lanes(vec![size(0), size(1)]))
                }
                _ => None,
            };
        }
        let operations: &[Operation] = match name {
            "min" => &[Operation::Min],
            "max" => &[Operation::Max],
            "clamp" => &[Operation::Max, Operation::Min],
            "mul24" => &[Operation::Multiply],
            "mad24" => &[Operation::Multiply, Operation::Add],
            _ => return None,
        };
        let mut operands = values.iter().zip(arguments).map(|(value, argument)| {
            let value = self.convert(value.clone(), &argument.ty, result);
            self.lanes(value, shape)
        });
        let (mut lanes, rest): (Vec<Symbol>, Vec<Vec<Symbol>>) = (operands.next()?, operands.collect());
        let narrow = if shape.0.is_unsigned() { (0, (1 << 24) - 1) } else { (-1 << 23, (1 << 23) - 1) };
        for (index, lane) in lanes.iter_mut().enumerate() {
            for (operation, operand) in operations.iter().zip(&rest) {
                let mut pair = [*lane, operand[index]];
                if *operation == Operation::Multiply {
                    pair = pair.map(|factor| self.symbols.fit(factor, narrow));
                }
                let exact = self.symbols.apply(*operation, pair[0], pair[1]);
                *lane = self.symbols.fit(exact, crate::typed::integer_range(shape.0));
            }
            // With crossed limits the result is undefined: some drivers give one, some the other.
            if name == "clamp" {
                let other = self.symbols.apply(Operation::Max, *lane, rest[0][index]);
                *lane = self.symbols.apply(Operation::Union, *lane, other);
            }
        }
        Some(pack(lanes))
    }
}

fn shape_of(image: &Expr) -> Option<ImageShape> {
    match image.ty.kind {
        Kind::Image(image) => image.shape,
        _ => None,
    }
}
