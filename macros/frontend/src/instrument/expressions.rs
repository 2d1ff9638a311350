//! Expressions, with every pointer value turned into an object and an offset.

use super::constants::type_varies;
use super::{STATE, Writer, image_width};
use crate::model::{AddressSpace, Scalar};
use crate::typed::{BinaryOp, Expr, ExprKind, Kind, Node, SamplerFlags, Type, Unit, Varies};

/// Whether a pointer converted between these types may be misaligned.
pub(super) fn raises_alignment(unit: &Unit, from: &Type, to: &Type) -> bool {
    from.pointee()
        .zip(to.pointee())
        .is_some_and(|(from, to)| unit.align(to) > unit.align(from) || unit.steps_out_of_alignment(to))
}

impl Writer<'_> {
    /// An expression's text, in brackets.
    pub(super) fn value(&mut self, expr: &Expr) -> String {
        format!("({})", self.capture(|writer| writer.expression(expr)).trim_end())
    }

    pub(super) fn expression(&mut self, expr: &Expr) {
        match self.rewritten(expr) {
            Some(text) => self.push(&text),
            None => self.splice(Node::Expr(expr)),
        }
    }

    /// The replacement for a node, as one primary or postfix expression.
    fn rewritten(&mut self, expr: &Expr) -> Option<String> {
        Some(match &expr.kind {
            ExprKind::Variable(id) if expr.ty.is_pointer() => format!("({})", self.unit.variables[*id].name),
            ExprKind::DriverConstant(_) if expr.ty.is_pointer() => self.zero(&expr.ty),
            ExprKind::Deref(_) | ExprKind::Index(..) | ExprKind::Member { .. } => self.read(expr),
            // The tokens of `p->x` do not fit the value that `p` points to.
            ExprKind::Swizzle { base, name, .. } if matches!(base.kind, ExprKind::Deref(_)) => {
                format!("({}.{name})", self.value(base))
            }
            ExprKind::Lane(vector, index) => format!("({}[{}])", self.value(vector), self.lane(vector, index, false)),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self.address(place),
            ExprKind::Step { target, op, prefix } => self.step(target, *op, *prefix)?,
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value)?,
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right)?,
            ExprKind::Convert(operand) => self.conversion(expr, operand)?,
            ExprKind::MakeSampler(Some(flags)) if !flags.handles_edges => clamping_sampler(*flags),
            ExprKind::Call(id, arguments) => {
                let passed = |argument: &Expr| match self.passed_width(argument) {
                    Some(width) => format!(", {}, {width}", self.value(argument)),
                    None => format!(", {}", self.value(argument)),
                };
                let arguments: String = arguments.iter().map(passed).collect();
                format!("({}({STATE}{arguments}))", self.helper_name(*id))
            }
            ExprKind::Builtin { name, effect, arguments } => self.builtin(expr, name, *effect, arguments)?,
            _ => return None,
        })
    }

    /// The width of `image`, if it is one whose width is passed along with it.
    pub(super) fn passed_width(&self, image: &Expr) -> Option<String> {
        let id = image.variable().filter(|_| image.ty.is_image_over_buffer())?;
        Some(image_width(&self.unit.variables[id].name))
    }

    /// A type's size. Only the driver's own answer is trusted for a struct.
    pub(super) fn size_of(&self, ty: &Type) -> String {
        match self.unit.layout(ty) {
            Some(layout) if ty.innermost().lanes().is_some() && self.unit.contents(ty).varies == Varies::No => {
                layout.size.to_string()
            }
            _ if ty.is_void() => "1".to_owned(),
            _ => format!("sizeof({})", self.spell(ty)),
        }
    }

    /// An index as a `long`.
    pub(super) fn index(&mut self, index: &Expr) -> String {
        let text = self.value(index);
        if index.ty.scalar().is_some_and(|scalar| scalar.size() < 8) {
            format!("(long){text}")
        } else {
            format!("clk__narrow({text})")
        }
    }

    /// `pointer` moved by `count` elements.
    pub(super) fn moved(&mut self, pointer: &str, ty: &Type, op: BinaryOp, count: &str) -> String {
        let size = ty.pointee().map(|pointee| self.size_of(pointee)).unwrap_or_default();
        let sign = if op == BinaryOp::Subtract { "-" } else { "" };
        format!("{}_add({pointer}, {sign}(unsigned long){count} * {size})", self.value_type(ty))
    }

    fn step(&mut self, target: &Expr, op: BinaryOp, prefix: bool) -> Option<String> {
        if !target.ty.is_pointer() {
            let symbol = op.symbol().repeat(2);
            return self.write(target, None, |place, _| {
                if prefix { format!("{symbol}{place}") } else { format!("{place}{symbol}") }
            });
        }
        let name = self.value(target);
        let stepped = format!("({name} = {})", self.moved(&name, &target.ty, op, "1"));
        Some(if prefix { stepped } else { self.moved(&stepped, &target.ty, op, "-1") })
    }

    fn assignment(&mut self, op: Option<BinaryOp>, target: &Expr, value: &Expr) -> Option<String> {
        match op {
            Some(op) if target.ty.is_pointer() => {
                let (name, count) = (self.value(target), self.index(value));
                Some(format!("({name} = {})", self.moved(&name, &target.ty, op, &count)))
            }
            Some(BinaryOp::Multiply) if target.variable().is_some() => {
                let unsigned = wrapping_type(&target.ty, &value.ty)?;
                Some(format!("({} *= ({unsigned}){})", self.value(target), self.value(value)))
            }
            Some(op) if self.may_divide_by_zero(op, target, value) => {
                let nonzero = self.nonzero(value);
                let action = |place: &str, value: &str| format!("{place} {}= {}", op.symbol(), nonzero(value));
                let checked = self.write(target, Some((value, &value.ty)), action);
                Some(checked.unwrap_or_else(|| format!("({})", action(&self.value(target), &self.value(value)))))
            }
            _ => {
                let held = if op.is_none() || value.ty.is_unknown() { &target.ty } else { &value.ty };
                self.write(target, Some((value, held)), |place, value| {
                    format!("{place} {}= {value}", op.map_or("", BinaryOp::symbol))
                })
            }
        }
    }

    fn binary(&mut self, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr) -> Option<String> {
        Some(match (left.ty.pointee(), right.ty.pointee()) {
            (None, None) if op == BinaryOp::Multiply && self.unit.constant(expr).is_none() => {
                let (unsigned, ty) = (wrapping_type(&left.ty, &right.ty)?, self.type_of(expr));
                let widen = if type_varies(expr) { format!("(unsigned long)({ty})") } else { format!("({unsigned})") };
                let convert = if type_varies(expr) { format!("({ty})") } else { String::new() };
                format!("(({ty})({widen}{} * {convert}{}))", self.value(left), self.value(right))
            }
            (None, None) if self.may_divide_by_zero(op, left, right) => {
                let nonzero = self.nonzero(right);
                format!("({} {} {})", self.value(left), op.symbol(), nonzero(&self.value(right)))
            }
            (None, None) => return None,
            (Some(_), None) | (None, Some(_)) => {
                let (pointer, count) = if left.ty.is_pointer() { (left, right) } else { (right, left) };
                let (text, count) = (self.value(pointer), self.index(count));
                self.moved(&text, &pointer.ty, op, &count)
            }
            (Some(_), Some(_))
                if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
                    || (op.compares() && (self.unit.is_null(left) || self.unit.is_null(right))) =>
            {
                let (ty, symbol) = (self.value_type(&left.ty), op.symbol());
                match (self.unit.is_null(left), self.unit.is_null(right)) {
                    (_, true) => format!("({} {symbol} 0)", self.is_not_null(left)),
                    (true, _) => format!("(0 {symbol} {})", self.is_not_null(right)),
                    _ => format!("({ty}_address({}) {symbol} {ty}_address({}))", self.value(left), self.value(right)),
                }
            }
            (Some(pointee), Some(_)) => {
                let distance = format!("(long)({}.clk__offset - {}.clk__offset)", self.value(left), self.value(right));
                match op {
                    BinaryOp::Subtract => format!("((ptrdiff_t)({distance} / (long){}))", self.size_of(pointee)),
                    _ => format!("({distance} {} 0)", op.symbol()),
                }
            }
        })
    }

    /// OpenCL lets such a division give any value, but a compiler that sees a failed read's zero
    /// reach one may take the failure for impossible.
    fn may_divide_by_zero(&self, op: BinaryOp, left: &Expr, right: &Expr) -> bool {
        let holds_integers = |operand: &Expr| operand.ty.lanes().is_some_and(|(scalar, _)| !scalar.is_float());
        matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && holds_integers(left)
            && holds_integers(right)
            && self.unit.constant(right).is_none()
    }

    /// Turns the text of a divisor into one that is 1 wherever it was 0.
    fn nonzero(&mut self, divisor: &Expr) -> impl Fn(&str) -> String + use<> {
        let ty = self.type_of(divisor);
        let held = self.temporary(&ty);
        move |divisor| format!("(({ty})(({held} = {divisor}, {held} == ({ty})(0) ? ({ty})(1) : {held})))")
    }

    /// Zero is a valid address in some memories, so only a buffer is judged by its base.
    fn is_not_null(&mut self, pointer: &Expr) -> String {
        let space = pointer.ty.pointee().map(Type::space);
        let member = if matches!(space, Some(AddressSpace::Global | AddressSpace::Constant)) {
            "clk__base"
        } else {
            "clk__object"
        };
        format!("({}.{member} != 0)", self.value(pointer))
    }

    fn conversion(&mut self, expr: &Expr, operand: &Expr) -> Option<String> {
        let to = &expr.ty;
        Some(match (operand.ty.pointee(), to.pointee()) {
            (_, Some(_)) if self.unit.is_null(operand) => self.zero(to),
            (Some(from), Some(pointee)) => {
                let (mut text, ty) = (self.value(operand), self.value_type(to));
                if from.space() != pointee.space() {
                    text = format!("{}_generic({text})", self.value_type(&operand.ty));
                }
                if raises_alignment(self.unit, &operand.ty, to) { format!("{ty}_doubt({text})") } else { text }
            }
            (Some(_), None) => match to.kind {
                Kind::Bool => self.is_not_null(operand),
                Kind::Void => format!("((void){})", self.value(operand)),
                _ => format!(
                    "(({}){}_address({}))",
                    self.value_type(to),
                    self.value_type(&operand.ty),
                    self.value(operand)
                ),
            },
            // After a cast to a vector, a bracket of ours would start a vector literal.
            _ if to.is_vector() => format!("(({})({}))", self.value_type(to), self.value(operand)),
            _ => return None,
        })
    }
}

/// The type in which a signed product wraps. A compiler that assumes it cannot overflow could
/// decide that an index is never negative, and drop the check.
fn wrapping_type(left: &Type, right: &Type) -> Option<&'static str> {
    match left.integer()?.common(right.integer()?) {
        Scalar::Int => Some("unsigned int"),
        Scalar::Long if !left.is_device_sized() && !right.is_device_sized() => Some("unsigned long"),
        _ => None,
    }
}

/// The same sampler, but defined outside the image too.
fn clamping_sampler(flags: SamplerFlags) -> String {
    let normalized = if flags.normalized { "TRUE" } else { "FALSE" };
    let filter = if flags.linear { "LINEAR" } else { "NEAREST" };
    format!("(CLK_NORMALIZED_COORDS_{normalized} | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_{filter})")
}
