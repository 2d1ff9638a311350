//! Casts, and the conversions that assignments and calls make.

use super::Checker;
use super::expressions::{Typed, unknown};
use crate::model::AddressSpace;
use crate::typed::{BinaryOp, Expr, ExprKind, Kind, SamplerFlags, Type};

/// Wraps an implicit conversion around `value`.
pub(super) fn converted(value: Expr, ty: Type) -> Expr {
    Expr { extent: value.extent, kind: ExprKind::Convert(Box::new(value)), ty }
}

/// Whether a pointer into `from` may be used as one into `to`.
fn space_fits(from: AddressSpace, to: AddressSpace) -> bool {
    from == to || (to == AddressSpace::Generic && from != AddressSpace::Constant)
}

impl Checker<'_> {
    /// `value` as a condition.
    pub(super) fn truth(&mut self, value: Expr) -> Expr {
        match value.ty.kind {
            Kind::Pointer(_) => return converted(value, Kind::Bool.into()),
            Kind::Vector(..) => {
                let message = format!("{} cannot be a condition", self.unit.describe_one(&value.ty));
                self.error(value.extent.start, message, "use `any(..)` or `all(..)`");
            }
            Kind::Void | Kind::Record(_) | Kind::Image(_) | Kind::Sampler => {
                let message = format!("{} cannot be a condition", self.unit.describe_one(&value.ty));
                self.error(value.extent.start, message, "compare a number");
            }
            _ => {}
        }
        value
    }

    /// `value` as assignment converts it to `ty`.
    pub(super) fn assign_to(&mut self, value: Expr, ty: &Type) -> Expr {
        self.check_long_long_conversion(&value, ty);
        let fits = match (&ty.kind, &value.ty.kind) {
            (Kind::Scalar(_), Kind::Scalar(_)) | (Kind::Unknown, _) => true,
            (Kind::Sampler, Kind::Sampler) => true,
            (Kind::Sampler, _) if value.ty.integer().is_some() || value.ty.is_unknown() => {
                return Expr {
                    kind: ExprKind::MakeSampler(sampler_flags(&value)),
                    ty: Kind::Sampler.into(),
                    extent: value.extent,
                };
            }
            (Kind::Pointer(to), Kind::Pointer(from)) => {
                if !space_fits(from.space(), to.space()) && !self.unit.is_null(&value) {
                    self.space_mismatch(&value, from.space(), to);
                }
                return converted(value, ty.unqualified());
            }
            // Old drivers allow these with a warning.
            (Kind::Pointer(_), _) if value.ty.integer().is_some() || value.ty.is_unknown() => {
                return converted(value, ty.unqualified());
            }
            (_, Kind::Pointer(_)) if ty.integer().is_some() => return converted(value, ty.unqualified()),
            (Kind::Event | Kind::Opaque(_), _) if self.unit.is_null(&value) => true,
            (Kind::Atomic(_), _) | (_, Kind::Atomic(_)) => true,
            _ if ty.lanes().is_some() && value.ty.scalar().is_some() => true,
            _ => ty.same_as(&value.ty),
        };
        if !fits {
            let (to, from) = (self.unit.describe(ty), self.unit.describe(&value.ty));
            let help = conversion_help(&value.ty, ty)
                .unwrap_or_else(|| format!("{} is needed here", self.unit.describe_one(ty)));
            self.error(value.extent.start, format!("expected `{to}`, found `{from}`"), help);
        }
        value
    }

    fn space_mismatch(&mut self, value: &Expr, from: AddressSpace, to: &Type) {
        let plain = self.unit.describe(to);
        let help = if from == AddressSpace::Generic && to.space() != AddressSpace::Constant {
            format!("cast it, or use `to_{}(..)`", to.space().name())
        } else {
            format!("make the other type `{}{plain} *`: no cast changes an address space", from.prefix())
        };
        self.error(
            value.extent.start,
            format!("a pointer into `{}` memory cannot become one into `{}` memory", from.name(), to.space().name()),
            help,
        );
    }

    /// An explicit cast.
    pub(super) fn convert(&mut self, value: Expr, ty: Type) -> Typed {
        self.check_long_long_conversion(&value, &ty);
        let fits = match (&ty.kind, &value.ty.kind) {
            (Kind::Void | Kind::Unknown, _) | (_, Kind::Unknown | Kind::Atomic(_)) => true,
            (Kind::Pointer(to), Kind::Pointer(from)) => {
                if !space_fits(from.space(), to.space())
                    && !space_fits(to.space(), from.space())
                    && !self.unit.is_null(&value)
                {
                    self.space_mismatch(&value, from.space(), to);
                }
                true
            }
            (Kind::Sampler, _) if value.ty.integer().is_some() => {
                return (ExprKind::MakeSampler(sampler_flags(&value)), ty);
            }
            (Kind::Pointer(_) | Kind::Event | Kind::Opaque(_), _) if value.ty.integer().is_some() => true,
            (_, Kind::Pointer(_)) => ty.integer().is_some(),
            (Kind::Record(id), _) if self.unit.records[*id].is_union => true,
            _ => (ty.lanes().is_some() && value.ty.scalar().is_some()) || ty.same_as(&value.ty),
        };
        if !fits {
            let (to, from) = (self.unit.describe(&ty), self.unit.describe(&value.ty));
            let help = conversion_help(&value.ty, &ty)
                .unwrap_or_else(|| "casts convert between numbers, or between pointers".to_owned());
            self.error(value.extent.start, format!("cannot cast `{from}` to `{to}`"), help);
            return unknown();
        }
        (ExprKind::Convert(Box::new(value)), ty)
    }

    /// Brings two operands, of which one at least is a pointer, to one pointer type.
    pub(super) fn common_pointer(&mut self, left: Expr, right: Expr) -> (Expr, Expr) {
        let right_wins = match (left.ty.pointee(), right.ty.pointee()) {
            (Some(a), Some(b)) => {
                self.unit.is_null(&left)
                    || (!self.unit.is_null(&right)
                        && if a.space() == b.space() { b.is_void() } else { b.space() == AddressSpace::Generic })
            }
            (pointee, _) => pointee.is_none(),
        };
        let ty = if right_wins { right.ty.unqualified() } else { left.ty.unqualified() };
        (self.assign_to(left, &ty), self.assign_to(right, &ty))
    }
}

fn conversion_help(from: &Type, to: &Type) -> Option<String> {
    if let (Kind::Image(_), Kind::Image(_)) = (&from.kind, &to.kind) {
        return Some("give both the same image type and access qualifier".to_owned());
    }
    let ((_, given), (scalar, lanes)) = (from.lanes()?, to.lanes()?);
    Some(match given.cmp(&lanes) {
        std::cmp::Ordering::Equal => format!("write `convert_{}{lanes}(..)`", scalar.name()),
        std::cmp::Ordering::Greater => "pick components, as in `.x` or `.xy`".to_owned(),
        std::cmp::Ordering::Less => format!("add components, as in `({}{lanes})(v, ..)`", scalar.name()),
    })
}

/// Reads `CLK_.. | CLK_..`. Drivers differ on the values, so nothing else can be understood.
fn sampler_flags(value: &Expr) -> Option<SamplerFlags> {
    let (mut names, mut pending) = (Vec::new(), vec![value]);
    while let Some(part) = pending.pop() {
        match &part.kind {
            ExprKind::Binary(BinaryOp::BitOr, left, right) => pending.extend([&**left, &**right]),
            ExprKind::DriverConstant(name) => names.push(name.strip_prefix("CLK_")?),
            _ => return None,
        }
    }
    let having = |prefix: &str| names.iter().filter(|name| name.starts_with(prefix)).count();
    let groups = [having("ADDRESS_"), having("FILTER_"), having("NORMALIZED_")];
    let normalized = names.contains(&"NORMALIZED_COORDS_TRUE");
    let repeats = names.iter().any(|name| name.ends_with("REPEAT"));
    let is_defined = groups.iter().all(|&count| count <= 1)
        && groups.iter().sum::<usize>() == names.len()
        && (normalized || !repeats);
    is_defined.then_some(SamplerFlags {
        addressing: ["CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"]
            .into_iter()
            .find(|mode| names.iter().any(|name| name.strip_prefix("ADDRESS_") == Some(mode))),
        normalized,
        linear: names.contains(&"FILTER_LINEAR"),
    })
}
