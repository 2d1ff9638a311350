//! The operations that C leaves undefined for some operands, in forms that are defined for all.

use super::Emitter;
use super::expressions::integer_literal;
use super::types::number_name;
use crate::ir::*;
use crate::model::Scalar;
use crate::typed::integer_range;

fn unsigned(scalar: Scalar) -> Scalar {
    Scalar::integer_of(scalar.size(), true)
}

impl Emitter<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, check: Option<CheckId>) -> String {
        use BinaryOp::*;
        let (a, b, symbol, ty) = (self.expr(left), self.expr(right), op.symbol(), &left.ty);
        let plain = || format!("({a} {symbol} {b})");
        let Some((scalar, lanes)) = ty.integer_lanes().filter(|_| right.ty != Type::Foreign) else { return plain() };
        let is_chosen = matches!(ty, Type::Chosen(_));
        let (may_overflow, is_narrow) = (is_chosen || !scalar.is_unsigned(), lanes == 1 && scalar.size() < 4);
        let needed = |emitter: &Self, code: &str| check.map_or(code.to_owned(), |check| emitter.checked(check, code));
        let text = match (op, lanes) {
            // An optimiser makes a `switch` out of such tests.
            (Equal | NotEqual, 1) if left.is_constant != right.is_constant && !self.in_constant => {
                let (selector, case) = if right.is_constant { (&a, &b) } else { (&b, &a) };
                format!("(CLK__HIDDEN({selector}) {symbol} {case})")
            }
            (_, 1) if op.compares() && self.frame.hides_limits && !left.is_constant && !right.is_constant => {
                format!("({a} {symbol} CLK__LIMIT({b}))")
            }
            _ if op.compares() || op.is_logical() || check.is_some_and(|check| self.is_off(check)) => plain(),
            // A compiler evaluates a constant itself, and refuses one that is undefined.
            (_, 2..) if self.in_constant => plain(),
            (Add | Subtract | Multiply, 1) if may_overflow || is_narrow => {
                let wide = if is_chosen || scalar.size() == 8 { "(ulong)" } else { "(uint)" };
                let text = format!("({}{a} {symbol} {b})", needed(self, wide));
                return self.typed(ty, &text);
            }
            (Add | Subtract | Multiply, _) if may_overflow => {
                let (own, wrapping) = (number_name(scalar, lanes), number_name(unsigned(scalar), lanes));
                format!("as_{own}(as_{wrapping}({a}) {symbol} as_{wrapping}({b}))")
            }
            (Divide | Remainder, _) if is_safe_divisor(right) => plain(),
            (Divide | Remainder, 1) => {
                let name = self.type_name(ty);
                let negates = if may_overflow { format!("({name})-1 < 0 && {b} == -1") } else { "0".to_owned() };
                // The divisor depends on nothing else, so that a loop can keep its reciprocal.
                // A sum turns 0 and -1 into 1: rusticl crashes on a `?:` that tests a widened `char`.
                let divisor = format!("({} {b})", needed(self, &format!("({b} == 0) + 2 * ({negates}) +")));
                let negation = format!("{negates} ? ({name})-(ulong){a} :");
                let negation = if op == Divide && may_overflow { needed(self, &negation) } else { String::new() };
                format!("({negation} {a} {symbol} {divisor})")
            }
            (Divide | Remainder, _) => format!("{}({a}, {b})", self.vector_division(op, scalar, lanes)),
            _ => plain(),
        };
        if is_narrow && !op.compares() { self.typed(ty, &text) } else { text }
    }

    fn vector_division(&mut self, op: BinaryOp, scalar: Scalar, lanes: u8) -> String {
        let (ty, wrapping) = (number_name(scalar, lanes), number_name(unsigned(scalar), lanes));
        let what = if op == BinaryOp::Divide { "divide" } else { "remainder" };
        self.define(format!("clk__{what}_{ty}"), |_, name| {
            let negates = if scalar.is_unsigned() { format!("({ty})0") } else { format!("b == ({ty})-1") };
            let result = match op {
                BinaryOp::Divide => {
                    format!("as_{ty}((as_{wrapping}(a / b) ^ as_{wrapping}(negates)) - as_{wrapping}(negates))")
                }
                _ => "a % b".to_owned(),
            };
            // By masks: rusticl crashes on a `?:` between vectors of bytes.
            format!(
                "CLK__INLINE {ty} {name}({ty} a, {ty} b) {{\n\
                 {ty} negates = {negates}, bad = negates | as_{ty}(b == ({ty})0);\n\
                 b = (b & ~bad) | (bad & ({ty})1);\n\
                 return {result};\n}}\n"
            )
        })
    }

    /// A float as the nearest integer that `to` has, or zero for NaN.
    pub(super) fn saturated(&mut self, operand: &Expr, to: &Type, rounding: &'static str) -> String {
        let text = self.expr(operand);
        let (Some((from, lanes)), Some((scalar, _))) = (operand.ty.lanes(), to.lanes()) else { return text };
        let (ty, (least, greatest)) = (number_name(scalar, lanes), integer_range(scalar));
        // Powers of two, which every float holds exactly.
        let (low, high) = (format!("{least}.0f"), format!("{}.0f", greatest + 1));
        let [least, greatest] = [least, greatest].map(|limit| integer_literal(scalar, limit));
        let scalar_form = |x: &str| {
            format!("(({ty})({x} >= {high} ? {greatest} : {x} > {low} ? ({ty}){x} : {x} <= {low} ? {least} : 0))")
        };
        if self.in_constant {
            return scalar_form(&text);
        }
        let name = format!("clk__{ty}_from_{}{rounding}", number_name(from, lanes));
        let name = self.define(name, |emitter, name| {
            let source = emitter.type_name(&operand.ty);
            let rounded = match rounding {
                "_rte" => "rint(x)",
                "_rtp" => "ceil(x)",
                "_rtn" => "floor(x)",
                _ => "x",
            };
            let result = match lanes {
                1 => {
                    let fits = if scalar.is_unsigned() {
                        format!("x >= 0 && x < {high}")
                    } else {
                        format!("fabs(x) < {high}")
                    };
                    format!("__builtin_expect({fits}, 1) ? ({ty})x : {}", scalar_form("x"))
                }
                _ => format!(
                    "convert_{ty}(select(({source})0, x, x > {low} & x < {high})) \
                     | (convert_{ty}(x >= {high}) & ({ty}){greatest}) | (convert_{ty}(x <= {low}) & ({ty}){least})"
                ),
            };
            // NVIDIA's `_sat` is one instruction, which gives zero for NaN only from 32 bits to as many or fewer.
            // Other drivers write theirs with a plain cast, which is undefined there.
            let is_wide = scalar.size() == 8 || from != Scalar::Float;
            let number = if is_wide { format!("x == x ? x : ({source})0") } else { "x".to_owned() };
            let native = format!("convert_{ty}_sat{rounding}({number})");
            format!(
                "CLK__INLINE {ty} {name}({source} x) {{\n\
                 #ifdef __NV_CL_C_VERSION\nreturn {native};\n#else\nx = {rounded};\nreturn {result};\n#endif\n}}\n"
            )
        });
        format!("{name}({text})")
    }
}
