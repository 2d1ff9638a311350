//! Accesses, and the integers that small private objects and constant tables hold.

use super::Prover;
use super::claims::Obligation;
use super::flow::Holder;
use super::sums::{Range, SumId};
use super::values::{self, Cells, Pointer, Value};
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use cl_kernels_description::ParameterId;
use cl_kernels_description::proof::Input;
use std::rc::Rc;

/// The most numbers that are followed in a private object or an argument, and in a constant table.
const MOST_CELLS: usize = 64;
const MOST_CONSTANTS: usize = 1024;

/// An integer or a vector of them within an object: its offset, element type, lane count and initial value.
type Leaf<'a> = (u64, Scalar, u8, Option<&'a Expr>);

impl<'a> Prover<'a> {
    pub(super) fn size(&mut self, size: Size) -> SumId {
        self.exact_value(&Expr::size(size))
    }

    pub(super) fn pointer(&mut self, address: &Address) -> Option<Pointer> {
        let mut offset = self.bounds.sums.number(address.constant.into());
        for term in &address.terms {
            let index = self.exact_value(&term.index);
            offset = self.bounds.sums.wrapping_plus(offset, term.scale.into(), index, Scalar::Long);
        }
        match address.base {
            Base::Object(id) => {
                let (size, align) = (self.size(self.module.objects[id].size), self.setting.layout.object_align[id]);
                Some(Pointer {
                    object: Some(values::Target::Object(id)),
                    size,
                    align: self.bounds.sums.number(align.into()),
                    offset,
                })
            }
            Base::Variable(id) => {
                let Value::Pointer(start) = self.variable(id) else { return None };
                Some(Pointer { offset: self.bounds.sums.wrapping_plus(start.offset, 1, offset, Scalar::Long), ..start })
            }
            Base::Null | Base::Unknown => None,
        }
    }

    pub(super) fn guard(&mut self, id: AccessId) {
        let (access, one) = (&self.module.accesses[id], self.bounds.sums.number(1));
        match &access.target {
            Target::Memory(memory) => {
                let (place, bytes) = (self.pointer(&memory.address), self.exact_value(&memory.bytes));
                self.places.insert(id, place);
                self.oblige(
                    access.bounds,
                    place.map_or(Obligation::Never, |at| Obligation::Inside {
                        offset: at.offset,
                        bytes,
                        size: at.size,
                    }),
                );
                if !self.setting.layout.is_aligned[id] {
                    let aligned = |at: Pointer| Obligation::Multiples([at.align, at.offset], memory.align);
                    self.oblige(memory.alignment, place.map_or(Obligation::Never, aligned));
                }
            }
            Target::Lane { vector, index, .. } => {
                let lanes = self.module.variables[*vector].ty.lanes().map_or(1, |(_, lanes)| lanes);
                let (offset, size) = (self.exact_value(index), self.bounds.sums.number(lanes.into()));
                self.oblige(access.bounds, Obligation::Inside { offset, bytes: one, size });
            }
            Target::Pixel { image, coordinates } => {
                for (axis, coordinate) in (0..).zip(coordinates) {
                    let offset = self.exact_value(coordinate);
                    let obligation = match self.variable(*image) {
                        Value::Image(parameter) => {
                            Obligation::Inside { offset, bytes: one, size: self.image_size(parameter, axis) }
                        }
                        _ => Obligation::Never,
                    };
                    self.oblige(access.bounds, obligation);
                }
            }
        }
    }

    /// The integers of a value of type `ty` that starts at `offset`. `None` if there are more than `room`.
    fn leaves(
        &self,
        ty: &Type,
        initial: Option<&'a Initial>,
        offset: u64,
        room: &mut usize,
        found: &mut Vec<Leaf<'a>>,
    ) -> Option<()> {
        let part = |position: u64| if let Some(Initial::Parts(parts)) = initial { parts.get(&position) } else { None };
        match ty {
            &Type::Number(scalar, lanes) if !scalar.is_float() => {
                *room = room.checked_sub(lanes.into())?;
                found.push((
                    offset,
                    scalar,
                    lanes,
                    if let Some(Initial::Value(value)) = initial { Some(value) } else { None },
                ));
            }
            Type::Array(element, length) if !element.innermost().is_float() => {
                let stride = self.module.fixed_size(element)?;
                for position in 0..length.fixed()? {
                    *room = room.checked_sub(usize::from(element.lanes().is_none()))?;
                    self.leaves(element, part(position), offset + position * stride, room, found)?;
                }
            }
            Type::Record(id) if !self.module.records[id].is_union => {
                for (position, member) in (0..).zip(&self.module.records[id].members) {
                    self.leaves(&member.ty, part(position), offset + member.offset.fixed()?, room, found)?;
                }
            }
            _ => {}
        }
        Some(())
    }

    /// The cells of a value of type `ty`. `lanes` gives those of one of its integers.
    fn cells(
        &mut self,
        ty: &Type,
        initial: Option<&'a Initial>,
        mut room: usize,
        lanes: impl Fn(&mut Self, Leaf<'a>) -> Vec<SumId>,
    ) -> Value {
        let (mut leaves, mut cells) = (Vec::new(), Cells::new());
        if self.leaves(ty, initial, 0, &mut room, &mut leaves).is_none() {
            return Value::Unknown;
        }
        for leaf @ (offset, scalar, ..) in leaves {
            cells
                .extend((0..).zip(lanes(self, leaf)).map(|(lane, sum)| (offset + lane * scalar.size(), (scalar, sum))));
        }
        Value::Cells(Rc::new(cells))
    }

    fn initial_cells(&mut self, id: ObjectId, room: usize) -> Value {
        let object = &self.module.objects[id];
        self.cells(&object.ty, Some(&object.initial), room, |prover, (_, scalar, lanes, value)| match value {
            Some(value) => {
                let value = prover.value(value);
                prover.lanes(value, (scalar, lanes))
            }
            None => vec![prover.bounds.sums.number(0); lanes.into()],
        })
    }

    /// A kernel's argument that is passed by value.
    pub(super) fn passed_value(&mut self, parameter: ParameterId, ty: &Type) -> Value {
        let cells = self.cells(ty, None, MOST_CELLS, |prover, (start, scalar, lanes, _)| {
            let input = |lane: u8| {
                let (offset, bytes) = ((start + u64::from(lane) * scalar.size()) as u32, scalar.size() as u8);
                let input = Input::Argument { parameter, offset, bytes, is_signed: !scalar.is_unsigned() };
                prover.bounds.sums.input(input, Range::Type(scalar).interval())
            };
            (0..lanes).map(input).collect()
        });
        match cells {
            Value::Cells(cells) if ty.integer_lanes().is_some() => {
                Value::Integers(cells.values().map(|cell| cell.1).collect())
            }
            other => other,
        }
    }

    fn is_followed(&self, id: ObjectId) -> bool {
        self.module.objects[id].space == AddressSpace::Private && !self.setting.analysis.objects[id].escapes
    }

    pub(super) fn declare(&mut self, id: ObjectId) {
        if self.is_followed(id) {
            let cells = self.initial_cells(id, MOST_CELLS);
            self.hold(Holder::Object(id), cells);
        }
    }

    /// The offset and size of an access, if they are constants with which it cannot fail.
    fn fixed_extent(&self, id: AccessId) -> Option<(u64, u64)> {
        let (place, memory, sums) = ((*self.places.get(&id)?)?, self.module.accesses[id].memory()?, &self.bounds.sums);
        let (offset, bytes) =
            (u64::try_from(sums.as_number(place.offset)?).ok()?, u64::try_from(memory.bytes.integer()?).ok()?);
        let is_aligned = offset % memory.align == 0 && sums.as_number(place.align)? >= memory.align.into();
        (i128::from(offset) + i128::from(bytes) <= sums.as_number(place.size)? && is_aligned).then_some((offset, bytes))
    }

    fn contents(&mut self, id: AccessId) -> Option<(ObjectId, Rc<Cells>)> {
        let values::Target::Object(object) = (*self.places.get(&id)?)?.object? else { return None };
        if self.module.objects[object].space == AddressSpace::Constant && !self.constant_objects.contains_key(&object) {
            let cells = self.initial_cells(object, MOST_CONSTANTS);
            self.constant_objects.insert(object, cells);
        }
        match self.constant_objects.get(&object).cloned().unwrap_or_else(|| self.held(Holder::Object(object))) {
            Value::Cells(cells) => Some((object, cells)),
            _ => None,
        }
    }

    pub(super) fn load(&mut self, id: AccessId) -> Value {
        let Some((memory, (object, cells))) = self.module.accesses[id].memory().zip(self.contents(id)) else {
            return Value::Unknown;
        };
        let cell = |offset: u64, scalar| cells.get(&offset).filter(|cell| cell.0 == scalar).map(|cell| cell.1);
        let lanes = match (self.fixed_extent(id), memory.ty.integer_lanes()) {
            (Some((start, bytes)), None) if matches!(memory.ty, Type::Record(_)) => {
                let inside =
                    cells.range(start..start + bytes).filter(|(offset, cell)| *offset + cell.0.size() <= start + bytes);
                return Value::Cells(Rc::new(inside.map(|(offset, cell)| (offset - start, *cell)).collect()));
            }
            (Some((start, _)), Some((scalar, count))) => {
                (0..count.into()).map(|lane| cell(start + lane * scalar.size(), scalar)).collect()
            }
            // Any element of a table, or the zero of a failed read. Being aligned, it starts where an element does.
            (None, Some((scalar, count)))
                if self.module.fixed_size(&memory.ty) == Some(memory.align)
                    && self.setting.layout.object_align[object] >= memory.align =>
            {
                let Some(size) = self.module.objects[object].size.fixed() else { return Value::Unknown };
                let lane = |lane: u64| {
                    let offsets = (0..size / memory.align).map(|element| element * memory.align + lane * scalar.size());
                    let mut cases = offsets.map(|offset| cell(offset, scalar)).collect::<Option<Vec<SumId>>>()?;
                    cases.push(self.bounds.sums.number(0));
                    cases.sort_unstable();
                    cases.dedup();
                    Some(self.choice(&cases.into_iter().map(|case| (case, &[][..])).collect::<Vec<_>>()))
                };
                (0..count.into()).map(lane).collect::<Option<Vec<SumId>>>()
            }
            _ => None,
        };
        lanes.map_or(Value::Unknown, Value::Integers)
    }

    pub(super) fn store(&mut self, id: AccessId, value: Value) {
        let access = &self.module.accesses[id];
        let (memory, object) = match (&access.target, access.object()) {
            (Target::Lane { vector, .. }, _) => return self.set(*vector, Value::Unknown),
            (Target::Memory(memory), Some(object)) if self.is_followed(object) => (memory, object),
            _ => return,
        };
        let Some((start, bytes)) = self.fixed_extent(id) else {
            return self.hold(Holder::Object(object), Value::Unknown);
        };
        let mut cells = if let Value::Cells(cells) = self.held(Holder::Object(object)) {
            Cells::clone(&cells)
        } else {
            Cells::new()
        };
        cells.retain(|&offset, cell| offset + cell.0.size() <= start || offset >= start + bytes);
        match (value, memory.ty.integer_lanes()) {
            _ if cells.len() >= MOST_CELLS => {}
            (Value::Integers(lanes), Some((scalar, _))) => {
                cells.extend((0..).zip(lanes).map(|(lane, sum)| (start + lane * scalar.size(), (scalar, sum))));
            }
            (Value::Cells(stored), _) => cells.extend(stored.iter().map(|(offset, cell)| (start + offset, *cell))),
            _ => {}
        }
        self.hold(Holder::Object(object), Value::Cells(Rc::new(cells)));
    }
}
