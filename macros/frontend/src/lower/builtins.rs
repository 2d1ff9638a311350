//! Built-ins that touch memory or synchronise, with an access for each pointer that they take.

use super::Lowerer;
use super::places::Location;
use crate::builtins::{Effect, Transfer};
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use crate::typed::{self, ExprKind, Kind};
use cl_kernels_description::proof::Query;
use std::rc::Rc;

impl Lowerer<'_> {
    pub(super) fn builtin(
        &mut self,
        whole: &typed::Expr,
        name: &Rc<str>,
        effect: Effect,
        arguments: &[typed::Expr],
    ) -> Expr {
        #[cfg(feature = "sanitize")]
        self.note_atomic_target(effect, arguments);
        let mut values = if effect == Effect::Printf { self.printed(arguments) } else { self.operands(arguments) };
        #[cfg(feature = "sanitize")]
        self.assert_factors(whole, name, &values);
        let ty = self.value_type(&whole.ty);
        if matches!(&**name, "barrier" | "work_group_barrier" | "sub_group_barrier") {
            self.make_fences_constant(&mut values);
        }
        match effect {
            Effect::Pure => return self.pure(name, ty, values),
            Effect::WorkItem(query) => return self.work_item(query, values.swap_remove(0)),
            // Only a hint, so it is dropped.
            Effect::Prefetch => return Expr::zero(&Type::Void),
            Effect::Unknown => self.vet_unknown(name, &values, whole.extent.start),
            Effect::Printf => {}
            // A driver may index memory with the ids.
            Effect::GroupValue if &**name == "work_group_broadcast" => {
                for (axis, id) in (0..).zip(values.iter_mut().skip(1)) {
                    let size = Expr::new(Type::ULONG, Node::WorkItem(Query::LocalSize, axis));
                    let (given, last) = (
                        self.convert(id.clone(), &Type::ULONG),
                        self.operate(BinaryOp::Subtract, size, Expr::literal(Scalar::Int, 1)),
                    );
                    *id = self.pure(&"min".into(), Type::ULONG, vec![given, last]);
                }
            }
            _ => values = values.into_iter().map(|value| self.with_fixed_type(value)).collect(),
        }
        let mut call = BuiltinCall {
            name: Rc::clone(name),
            span: self.name_span(whole, name),
            effect,
            result: None,
            arguments: values.iter().cloned().map(Argument::Value).collect(),
            accesses: Vec::new(),
        };
        match effect {
            Effect::OutPointer => self.one_element_each(&mut call, arguments, &values, true),
            Effect::Atomic { writes } => self.one_element_each(&mut call, arguments, &values, writes),
            Effect::Load(transfer) => self.transfer(&mut call, arguments, &values, transfer, false),
            Effect::Store(transfer) => self.transfer(&mut call, arguments, &values, transfer, true),
            Effect::ReadImage | Effect::WriteImage => self.pixel(&mut call, &values),
            Effect::AsyncCopy => self.counted(&mut call, arguments, &values, 2),
            Effect::WaitEvents => self.counted(&mut call, arguments, &values, 0),
            _ => {}
        }
        self.effects += usize::from(!matches!(
            effect,
            Effect::Load(_) | Effect::ReadImage | Effect::Dimensions | Effect::LinearId | Effect::SubGroupShape
        ));
        call.result = (ty != Type::Void).then(|| self.temporary(ty.clone()));
        let result = call.result.map_or(Expr::zero(&ty), |result| self.read(result));
        self.block.push(Stmt::Builtin(Box::new(call)));
        result
    }

    /// A barrier's flags and scope must be the same for the whole group. So the strongest stand in for any that vary.
    fn make_fences_constant(&mut self, values: &mut [Expr]) {
        let named = |name: &str, ty| Expr::new(ty, Node::Named(name.into()));
        if let Some(flags) = values.first_mut().filter(|flags| !flags.is_constant) {
            const IMAGES: &str = "CLK_IMAGE_MEM_FENCE";
            let images = self.unit.tokens.iter().any(|token| *token.text == *IMAGES).then_some(IMAGES);
            *flags = named("CLK_LOCAL_MEM_FENCE", Scalar::Uint.into());
            for name in ["CLK_GLOBAL_MEM_FENCE"].into_iter().chain(images) {
                *flags = self.binary(BinaryOp::BitOr, flags.clone(), named(name, Scalar::Uint.into()));
            }
        }
        if let Some(scope) = values.get_mut(1).filter(|scope| !scope.is_constant) {
            *scope = named("memory_scope_device", scope.ty.clone());
        }
    }

    pub(super) fn name_span(&self, call: &typed::Expr, name: &str) -> crate::token::Span {
        let token =
            call.extent.indices().find(|&token| self.unit.tokens.get(token).is_some_and(|token| *token.text == *name));
        self.unit.span(token.unwrap_or(call.extent.start))
    }

    /// A vendor's function is taken as harmless if it is given only numbers and its name suggests no more.
    fn vet_unknown(&mut self, name: &str, values: &[Expr], token: usize) {
        let takes_numbers = values.iter().all(|value| value.ty.lanes().is_some() || value.ty == Type::Foreign);
        let may_do_more = name.starts_with('_')
            || ["enqueue", "pipe", "image", "load", "store", "atom"].iter().any(|part| name.contains(part));
        if !takes_numbers || may_do_more {
            self.hazard(format!("calls `{name}`, whose effects are not known"), token);
        }
    }

    /// Strings stay literals. Any other pointer is only printed.
    fn printed(&mut self, arguments: &[typed::Expr]) -> Vec<Expr> {
        let text = |argument: &typed::Expr| match &argument.kind {
            ExprKind::DriverConstant(name)
                if matches!(&**name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") =>
            {
                Some(self.unit.functions[self.function].name.as_bytes().to_vec())
            }
            _ => argument.string(),
        };
        let texts: Vec<Option<Vec<u8>>> = arguments.iter().map(text).collect();
        let others = arguments.iter().zip(&texts).filter(|(_, text)| text.is_none()).map(|(argument, _)| argument);
        let mut values = self.operands(others).into_iter();
        let merged = texts
            .into_iter()
            .filter_map(|text| text.map(|text| Expr::new(Type::Foreign, Node::Text(text))).or_else(|| values.next()));
        merged.collect()
    }

    /// Passes the argument at `position` as an access of `bytes` at `address`.
    fn pass(&mut self, call: &mut BuiltinCall, position: usize, pointee: &typed::Type, part: Part) {
        let Part { address, bytes, align, writes } = part;
        let location = Location { address, space: pointee.space(), align, is_volatile: false };
        let ty = self.value_type(pointee);
        let access = self.guard_memory(location, ty, bytes, call.span, writes);
        let name = match pointee.kind {
            Kind::Atomic(_) if call.name.starts_with("atomic_flag") => "atomic_flag".to_owned(),
            _ => self.unit.describe(&pointee.kind.clone().into()),
        };
        call.accesses.push(access);
        call.arguments[position] = Argument::Pointer(access, name);
    }

    fn one_element_each(&mut self, call: &mut BuiltinCall, arguments: &[typed::Expr], values: &[Expr], writes: bool) {
        for (position, argument) in arguments.iter().enumerate() {
            let Some(pointee) = argument.ty.pointee() else { continue };
            let (address, bytes) = (self.address_in(&values[position]), Expr::size(self.size_of(pointee)));
            self.pass(call, position, pointee, Part { address, bytes, align: self.unit.align(pointee), writes });
        }
    }

    fn transfer(
        &mut self,
        call: &mut BuiltinCall,
        arguments: &[typed::Expr],
        values: &[Expr],
        transfer: Transfer,
        writes: bool,
    ) {
        let ([.., offset, pointer], Some(pointee)) = (values, arguments.last().and_then(|last| last.ty.pointee()))
        else {
            return;
        };
        // The offset is a `size_t`, but one that was an `int` is better known as that.
        let offset = match &*offset.node {
            Node::Convert(narrow) if narrow.ty.integer_lanes().is_some() => narrow.clone(),
            _ => offset.clone(),
        };
        let row = Kind::Array(Rc::new(pointee.clone()), typed::Length::fixed(Some(transfer.stride.into())));
        let (mut address, element) = (self.address_in(pointer), self.unit.align(pointee));
        self.advance(&mut address, offset, &row.into(), 1);
        let bytes = Expr::size(Size::Fixed(element * u64::from(transfer.count)));
        call.arguments[values.len() - 2] = Argument::Value(Expr::zero(&Type::ULONG));
        self.pass(
            call,
            values.len() - 1,
            pointee,
            Part { address, bytes, align: element * u64::from(transfer.align), writes },
        );
    }

    /// A copy or a wait, whose count of elements is the argument at `count`.
    fn counted(&mut self, call: &mut BuiltinCall, arguments: &[typed::Expr], values: &[Expr], count: usize) {
        let given = self.simple(values[count].clone());
        call.arguments[count] = Argument::Count(given.clone());
        for (position, argument) in arguments.iter().enumerate() {
            let Some(pointee) = argument.ty.pointee() else { continue };
            let stride = values.get(3).filter(|_| values.len() == 5 && pointee.space() == AddressSpace::Global);
            let elements = self.spanned(given.clone(), stride.cloned());
            let size = Expr::size(self.size_of(pointee));
            let size = self.convert(size, &Type::ULONG);
            let bytes = self.binary(BinaryOp::Multiply, elements, size);
            let bytes = self.simple(bytes);
            let align = if pointee.lanes().is_some() { self.unit.align(pointee) } else { 1 };
            self.pass(
                call,
                position,
                pointee,
                Part { address: self.address_in(&values[position]), bytes, align, writes: position == 0 },
            );
        }
    }

    /// The elements from the first to the last of `count`. Too many to count become too many to fit.
    fn spanned(&mut self, count: Expr, stride: Option<Expr>) -> Expr {
        let number = |value| Expr::literal(Scalar::Ulong, value);
        let at_most =
            |lowerer: &mut Self, value, limit| lowerer.pure(&"min".into(), Type::ULONG, vec![value, number(limit)]);
        let count = self.convert(count, &Type::ULONG);
        let Some(stride) = stride else { return at_most(self, count, INDEX_LIMIT) };
        let last = self.binary(BinaryOp::Subtract, count.clone(), number(1));
        let distance = self.pure(&"mad_sat".into(), Type::ULONG, vec![last, stride, number(1)]);
        let (is_empty, distance) =
            (self.binary(BinaryOp::Equal, count, number(0)), at_most(self, distance, INDEX_LIMIT));
        self.select(is_empty, number(0), distance)
    }
}

struct Part {
    address: Address,
    bytes: Expr,
    align: u64,
    writes: bool,
}
