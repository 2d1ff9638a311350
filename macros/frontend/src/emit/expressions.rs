//! Expressions. Each is printed so that it can stand beside any operator.

use super::types::number_name;
use super::{Emitter, name};
use crate::ir::*;
use crate::model::{ImageShape, Scalar};
use cl_kernels_description::Number;
use cl_kernels_description::proof::Query;

pub(super) fn integer_literal(scalar: Scalar, value: i128) -> String {
    let suffix = match scalar {
        Scalar::Int => "",
        Scalar::Uint => "u",
        Scalar::Long => "L",
        Scalar::Ulong => "UL",
        narrow => return format!("(({}){value})", narrow.name()),
    };
    match value {
        0.. => format!("{value}{suffix}"),
        // The magnitude of the least value does not fit its type.
        _ if value == crate::typed::integer_range(scalar).0 => format!("({}{suffix} - 1)", value + 1),
        _ => format!("({value}{suffix})"),
    }
}

/// `.s012` and the like.
pub(super) fn lanes_suffix(lanes: &[u8]) -> String {
    let digits = lanes.iter().filter_map(|&lane| char::from_digit(lane.into(), 16));
    if lanes.is_empty() { String::new() } else { ".s".chars().chain(digits).collect() }
}

fn string_literal(bytes: &[u8]) -> String {
    let escaped = bytes.strip_suffix(&[0]).unwrap_or(bytes).iter().map(|&byte| match byte {
        // `?` could start a trigraph.
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn query_name(query: Query) -> &'static str {
    match query {
        Query::GlobalId => "get_global_id",
        Query::LocalId => "get_local_id",
        Query::GroupId => "get_group_id",
        Query::GlobalSize => "get_global_size",
        Query::LocalSize => "get_local_size",
        Query::GroupCount => "get_num_groups",
        Query::GlobalOffset => "get_global_offset",
    }
}

impl Emitter<'_> {
    pub(super) fn constant(&mut self, expr: &Expr) -> String {
        let outer = std::mem::replace(&mut self.in_constant, true);
        let text = self.expr(expr);
        self.in_constant = outer;
        text
    }

    pub(super) fn variable(&self, id: VariableId) -> String {
        name('v', id, &self.module.variables[id].name)
    }

    /// `text` as a scalar of type `ty`. C would widen a narrow one, and drivers differ on `size_t`.
    pub(super) fn typed(&mut self, ty: &Type, text: &str) -> String {
        match ty {
            Type::Number(_, 1) | Type::Chosen(_) => format!("(({}){text})", self.type_name(ty)),
            _ => text.to_owned(),
        }
    }

    pub(super) fn zero(&mut self, ty: &Type) -> String {
        match ty {
            Type::Number(..) | Type::Chosen(_) | Type::Event => format!("(({})0)", self.type_name(ty)),
            Type::Record(_) | Type::Pointer { .. } => format!("(({}){})", self.type_name(ty), self.zeros(ty)),
            _ => "0".to_owned(),
        }
    }

    pub(super) fn list(&mut self, values: &[Expr]) -> String {
        values.iter().map(|value| self.expr(value)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        let ty = &expr.ty;
        match &*expr.node {
            &Node::Variable(id) => self.variable(id),
            &Node::Integer(value) => match *ty {
                Type::Number(scalar, 1) => integer_literal(scalar, value),
                _ => self.typed(ty, &integer_literal(Scalar::Long, value)),
            },
            &Node::Float(value) => match ty {
                Type::Number(Scalar::Double, _) => Number::from(value).to_string(),
                Type::Number(Scalar::Float, _) => Number::from(value as f32).to_string(),
                _ => self.typed(ty, &Number::from(value as f32).to_string()),
            },
            Node::Zero => self.zero(ty),
            Node::Named(name) => self.typed(ty, name),
            Node::Text(bytes) => string_literal(bytes),
            &Node::Sampler(flags) => self.sampler(flags),
            Node::Constant(id) => id.macro_name(),
            &Node::Formula(id) => {
                let name = self.formula(id);
                self.typed(ty, &name)
            }
            &Node::WorkItem(query, axis) => format!("((ulong){}({axis}))", query_name(query)),
            Node::Unary(op, operand) => {
                let symbol = match op {
                    UnaryOp::Plus => '+',
                    UnaryOp::Minus => '-',
                    UnaryOp::Not => '!',
                    UnaryOp::Complement => '~',
                };
                format!("({symbol}{})", self.expr(operand))
            }
            Node::Binary(op, left, right, check) => self.binary(*op, left, right, *check),
            Node::Convert(operand) => match (self.expr(operand), ty) {
                (text, &Type::Number(scalar, lanes @ 2..)) if operand.ty != Type::Foreign => {
                    format!("convert_{}({text})", number_name(scalar, lanes))
                }
                (text, _) => format!("(({}){text})", self.type_name(ty)),
            },
            Node::ToInteger(operand, rounding) => self.saturated(operand, ty, rounding),
            Node::Index(operand, check) => {
                format!("{}((long){})", self.checked(*check, "clk__index"), self.expr(operand))
            }
            Node::Vector(parts) => format!("(({})({}))", self.type_name(ty), self.list(parts)),
            Node::Swizzle(vector, lanes) => self.expr(vector) + &lanes_suffix(lanes),
            Node::Member(whole, member) => format!("{}.{member}", self.expr(whole)),
            Node::Select(condition, then, otherwise) => {
                let text = format!("({} ? {} : {})", self.expr(condition), self.expr(then), self.expr(otherwise));
                if matches!(ty, Type::Number(scalar, _) if scalar.size() < 4) { self.typed(ty, &text) } else { text }
            }
            Node::Builtin(name, arguments) => {
                let text = match (&**name, arguments.first().and_then(Expr::variable)) {
                    ("get_image_width", Some(image)) => self.image_size(image, 0),
                    _ => format!("{name}({})", self.list(arguments)),
                };
                if ty.is_float() { text } else { self.typed(ty, &text) }
            }
            // Only `printf` is given a pointer as a value.
            Node::Pointer(_) => format!("((__global void *)(size_t){})", self.bits(expr)),
            Node::Offset(pointer) => format!("((long){})", self.offset(&address_of(pointer))),
            Node::Bits(pointer) => self.bits(pointer),
            Node::IsNull(pointer) => self.is_null(pointer),
            Node::SamePointer(left, right) => format!("({} == {})", self.bits(left), self.bits(right)),
        }
    }

    /// Reading outside the image is defined with every sampler of ours.
    fn sampler(&mut self, flags: SamplerFlags) -> String {
        let addressing = flags.addressing.unwrap_or("CLAMP_TO_EDGE");
        let normalized = if flags.normalized { "TRUE" } else { "FALSE" };
        let filter = if flags.linear { "LINEAR" } else { "NEAREST" };
        self.define(format!("clk__sampler_{addressing}_{normalized}_{filter}"), |_, name| {
            let flags = format!("CLK_ADDRESS_{addressing} | CLK_NORMALIZED_COORDS_{normalized} | CLK_FILTER_{filter}");
            format!("__constant sampler_t {name} = {flags};\n")
        })
    }

    /// The size of an image, which is a parameter, along an axis.
    pub(super) fn image_size(&mut self, image: VariableId, axis: u8) -> String {
        match self.module.variables[image].ty.image_shape() {
            // PoCL 3.1 aborts if it is asked for the width of such an image.
            Some(ImageShape::Image1dBuffer) => self.size_of(self.origin(Base::Variable(image))),
            shape => format!("{}({})", shape.unwrap_or(ImageShape::Image2d).size_function(axis), self.variable(image)),
        }
    }
}

pub(super) fn address_of(pointer: &Expr) -> Address {
    pointer.address().cloned().unwrap_or(Address::of(Base::Null))
}
