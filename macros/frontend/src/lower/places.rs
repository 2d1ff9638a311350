//! What can be read and written: finding it, testing it, and then using it.

use super::Lowerer;
use super::variables::Binding;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use crate::token::Span;
use crate::typed::{self, ExprKind, Kind};
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Location {
    pub address: Address,
    pub space: AddressSpace,
    /// What its address must be a multiple of, going by the types on the way to it.
    pub align: u64,
    pub is_volatile: bool,
}

pub(super) enum Place {
    Variable(VariableId),
    Memory(Location),
    /// No place at all, which can only be read.
    Value(Expr),
    /// Part of a vector, with the vector's type.
    Part(Box<Place>, typed::Type, Lanes),
}

#[derive(Clone)]
pub(super) enum Lanes {
    Fixed(Vec<u8>),
    /// With the vector's name.
    Chosen(Expr, Rc<str>),
}

/// A place whose access has been tested.
pub(super) enum Slot {
    Variable(VariableId),
    Memory {
        access: AccessId,
        ty: Type,
        is_bool: bool,
    },
    Value(Expr),
    Swizzle(Box<Slot>, Vec<u8>, u8),
    /// One lane of a copy of the vector.
    Lane {
        vector: Box<Slot>,
        copy: VariableId,
        access: AccessId,
    },
}

impl Location {
    /// The part of it at a multiple of `step` bytes, which has this alignment itself.
    fn narrow(&mut self, step: u64, align: u64) {
        self.align = self.align.min(align).min(1 << step.trailing_zeros().min(32));
    }
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, expr: &typed::Expr) -> Place {
        match &expr.kind {
            ExprKind::Variable(id) => match self.binding(*id, expr.extent.start) {
                Binding::Variable(id) => Place::Variable(id),
                Binding::Object(id) => Place::Memory(self.whole_object(id, &expr.ty)),
            },
            ExprKind::String(_) | ExprKind::CompoundLiteral(_) => self.literal_object(expr),
            ExprKind::Deref(pointer) => Place::Memory(self.pointed_to(expr, pointer, None)),
            ExprKind::Index(pointer, index) => Place::Memory(self.pointed_to(expr, pointer, Some(index))),
            ExprKind::Member { base, record, name } => {
                let mut location = self.in_memory(base);
                for (record, position) in self.unit.member_path(*record, name).unwrap_or_default() {
                    location = self.member(location, record, position);
                }
                Place::Memory(Location { is_volatile: expr.ty.qualifiers.is_volatile, ..location })
            }
            ExprKind::Swizzle { base, name, lanes } if lanes.is_empty() => {
                let whole = self.value(base);
                Place::Value(self.make(Type::Foreign, Node::Member(whole, Rc::clone(name))))
            }
            ExprKind::Swizzle { base, lanes, .. } => match self.place(base) {
                Place::Part(vector, ty, Lanes::Fixed(outer)) => {
                    let lanes = lanes.iter().map(|&lane| outer.get(usize::from(lane)).copied());
                    match lanes.collect() {
                        Some(lanes) => Place::Part(vector, ty, Lanes::Fixed(lanes)),
                        None => {
                            Place::Value(self.unknown("has an expression that cannot be checked", expr.extent.start))
                        }
                    }
                }
                vector => Place::Part(Box::new(vector), base.ty.clone(), Lanes::Fixed(lanes.clone())),
            },
            ExprKind::Lane(base, index) => {
                let vector = self.place(base);
                let (position, before) = (self.block.len(), self.assigned.len());
                let index = self.value(index);
                let vector = self.protect_place(vector, position, before);
                let name =
                    base.root().variable().map_or("vector".into(), |id| Rc::clone(&self.unit.variables[id].name));
                Place::Part(Box::new(vector), base.ty.clone(), Lanes::Chosen(index, name))
            }
            _ => Place::Value(self.value(expr)),
        }
    }

    pub(super) fn whole_object(&self, id: ObjectId, ty: &typed::Type) -> Location {
        let (space, align) = (self.module.objects[id].space, self.unit.align(ty));
        Location { address: Address::of(Base::Object(id)), space, align, is_volatile: ty.qualifiers.is_volatile }
    }

    pub(super) fn member(&mut self, mut location: Location, record: RecordId, position: usize) -> Location {
        let (member, offset) =
            (&self.unit.records[record].members[position], self.record(record).members[position].offset);
        self.add_multiple(&mut location.address, Expr::literal(Scalar::Int, 1), offset, member.align, 1);
        location.narrow(offset.fixed().unwrap_or(member.align), self.unit.align(&member.ty));
        location
    }

    pub(super) fn element(&mut self, mut location: Location, index: Expr, element: &typed::Type) -> Location {
        self.advance(&mut location.address, index, element, 1);
        location.narrow(self.unit.layout(element).map_or(1, |layout| layout.size), self.unit.align(element));
        location
    }

    fn pointed_to(&mut self, whole: &typed::Expr, pointer: &typed::Expr, index: Option<&typed::Expr>) -> Location {
        if self.unit.layout(whole.ty.innermost()).is_none() && !whole.ty.is_void() {
            self.hazard("accesses memory of an unknown type", whole.extent.start);
        }
        // An array in a packed struct is less aligned than a pointer to its elements would be.
        let location = if let ExprKind::Decay(array) = &pointer.kind {
            self.in_memory(array)
        } else {
            let value = self.value(pointer);
            Location {
                address: self.address_in(&value),
                space: whole.ty.space(),
                align: self.unit.align(&whole.ty),
                is_volatile: false,
            }
        };
        let (position, before) = (self.block.len(), self.assigned.len());
        let index = index.map_or(Expr::zero(&Type::INT), |index| self.value(index));
        #[cfg(feature = "sanitize")]
        self.assert_subscript(whole, pointer, &index);
        let location = self.protect_location(location, position, before);
        Location { is_volatile: whole.ty.qualifiers.is_volatile, ..self.element(location, index, &whole.ty) }
    }

    /// Where a struct or an array is. One that is just a value is put somewhere first.
    fn in_memory(&mut self, expr: &typed::Expr) -> Location {
        let span = self.span(expr);
        let value = match self.place(expr) {
            Place::Memory(location) => return location,
            place => {
                let slot = self.guard(place, &expr.ty, span, false);
                self.load(&slot)
            }
        };
        let location = self.temporary_object(&expr.ty, span);
        self.store_at(&location, &expr.ty, span, value);
        location
    }

    pub(super) fn address_of(&mut self, place: &typed::Expr) -> Address {
        #[cfg(feature = "sanitize")]
        self.note_address_only(place);
        self.in_memory(place).address
    }

    /// `place` as it was at `position` in the block, when there had been `before` assignments.
    pub(super) fn protect_place(&mut self, place: Place, position: usize, before: usize) -> Place {
        match place {
            Place::Memory(location) => Place::Memory(self.protect_location(location, position, before)),
            Place::Value(value) => Place::Value(self.protect(value, position, before)),
            Place::Part(vector, ty, lanes) => {
                Place::Part(Box::new(self.protect_place(*vector, position, before)), ty, lanes)
            }
            Place::Variable(_) => place,
        }
    }

    fn protect_location(&mut self, location: Location, position: usize, before: usize) -> Location {
        if self.assigned.len() == before {
            return location;
        }
        let pointer =
            Expr::new(Type::Pointer { space: location.space, to_const: false }, Node::Pointer(location.address));
        let pointer = self.protect(pointer, position, before);
        Location { address: self.address_in(&pointer), ..location }
    }

    pub(super) fn add_access(&mut self, span: Span, writes: bool, target: Target) -> AccessId {
        let bounds = self.check(CheckKind::Guard);
        let id = self.module.accesses.push(Access { span, writes, initialises: false, target, bounds });
        self.block.push(Stmt::Guard(id));
        id
    }

    /// Tests `bytes` at `location`.
    pub(super) fn guard_memory(
        &mut self,
        location: Location,
        ty: Type,
        bytes: Expr,
        span: Span,
        writes: bool,
    ) -> AccessId {
        let Location { address, space, align, is_volatile } = location;
        let (bytes, alignment) = (self.convert(bytes, &Type::ULONG), self.check(CheckKind::Guard));
        self.add_access(
            span,
            writes,
            Target::Memory(Memory { address, space, ty, bytes, align, alignment, is_volatile }),
        )
    }

    pub(super) fn guard(&mut self, place: Place, ty: &typed::Type, span: Span, writes: bool) -> Slot {
        match place {
            Place::Variable(id) => Slot::Variable(id),
            Place::Value(value) => Slot::Value(value),
            Place::Memory(_) if ty.is_void() || ty.is_array() => Slot::Value(Expr::zero(&Type::Void)),
            Place::Memory(mut location) => {
                location.is_volatile |= matches!(ty.kind, Kind::Atomic(_));
                let (bytes, lowered) = (Expr::size(self.size_of(ty)), self.value_type(ty));
                let access = self.guard_memory(location, lowered.clone(), bytes, span, writes);
                Slot::Memory { access, ty: lowered, is_bool: matches!(ty.kind, Kind::Bool) }
            }
            Place::Part(vector, whole, lanes) => {
                let (vector, count) =
                    (Box::new(self.guard(*vector, &whole, span, writes)), whole.lanes().map_or(1, |shape| shape.1));
                match lanes {
                    Lanes::Fixed(lanes) => Slot::Swizzle(vector, lanes, count),
                    Lanes::Chosen(index, name) => match index.integer().and_then(|lane| u8::try_from(lane).ok()) {
                        Some(lane) if lane < count => Slot::Swizzle(vector, vec![lane], count),
                        _ => {
                            let (ty, index) = (self.value_type(&whole), self.convert(index, &Type::LONG));
                            let (copy, index) = (self.temporary(ty), self.hold(index));
                            Slot::Lane {
                                vector,
                                copy,
                                access: self.add_access(span, writes, Target::Lane { vector: copy, name, index }),
                            }
                        }
                    },
                }
            }
        }
    }

    pub(super) fn load(&mut self, slot: &Slot) -> Expr {
        match slot {
            Slot::Variable(id) => self.read(*id),
            Slot::Value(value) => value.clone(),
            Slot::Memory { access, ty, is_bool } => {
                let result = self.temporary(ty.clone());
                self.block.push(Stmt::Load { result, access: *access });
                // Memory can hold any byte where a `bool` should be.
                let value = self.read(result);
                let value = if *is_bool { self.truth(value) } else { value };
                self.convert(value, ty)
            }
            Slot::Swizzle(vector, lanes, _) => {
                let vector = self.load(vector);
                self.swizzle(vector, lanes)
            }
            Slot::Lane { vector, copy, access } => {
                let vector = self.load(vector);
                let result = self.temporary(vector.ty.lanes().map_or(Scalar::Int, |(element, _)| element).into());
                self.assign(*copy, vector);
                self.block.push(Stmt::Load { result, access: *access });
                self.read(result)
            }
        }
    }

    /// Stores `value`, and returns it in a form that the store has not changed.
    pub(super) fn store(&mut self, slot: &Slot, value: Expr) -> Expr {
        match slot {
            Slot::Variable(id) => {
                self.assign(*id, value);
                self.read(*id)
            }
            Slot::Swizzle(vector, lanes, count) => {
                let value = if matches!(**vector, Slot::Memory { .. }) { value } else { self.hold(value) };
                let kept: Vec<u8> = (0..lanes.len() as u8).filter(|&at| lanes[usize::from(at)] < *count).collect();
                let part = if kept.len() < lanes.len() { self.swizzle(value.clone(), &kept) } else { value.clone() };
                let lanes: Vec<u8> = lanes.iter().copied().filter(|lane| lane < count).collect();
                match **vector {
                    _ if lanes.is_empty() => {}
                    Slot::Variable(id) => self.assign_lanes(id, lanes, part),
                    Slot::Memory { access, .. } => self.store_through(access, lanes, part),
                    _ => {
                        let whole = self.load(vector);
                        let copy = self.temporary(whole.ty.clone());
                        self.assign(copy, whole);
                        self.assign_lanes(copy, lanes, part);
                        self.store(vector, self.read(copy));
                    }
                }
                value
            }
            Slot::Memory { access, .. } => {
                self.store_through(*access, Vec::new(), value.clone());
                value
            }
            Slot::Lane { vector, copy, access } => {
                let (value, whole) = (self.hold(value), self.load(vector));
                self.assign(*copy, whole);
                self.store_through(*access, Vec::new(), value.clone());
                self.store(vector, self.read(*copy));
                value
            }
            Slot::Value(_) => {
                let span = self.current().span;
                self.current().hazard.get_or_insert(Hazard::new("assigns to something that cannot be checked", span));
                value
            }
        }
    }

    fn store_through(&mut self, access: AccessId, lanes: Vec<u8>, value: Expr) {
        self.effects += 1;
        self.block.push(Stmt::Store { access, lanes, value });
    }

    pub(super) fn store_at(&mut self, location: &Location, ty: &typed::Type, span: Span, value: Expr) {
        let slot = self.guard(Place::Memory(location.clone()), ty, span, true);
        if let Slot::Memory { access, .. } = slot {
            self.module.accesses[access].initialises = true;
            self.block.push(Stmt::Store { access, lanes: Vec::new(), value });
        }
    }
}
