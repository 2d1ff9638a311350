//! Expressions that name memory: members, components, indexing, `*` and `&`.

use super::Checker;
use super::expressions::{Typed, unknown};
use crate::model::AddressSpace;
use crate::typed::{Expr, ExprKind, Kind, RecordId, Type};
use crate::typos::did_you_mean;
use lang_c::ast::{MemberExpression, MemberOperator};

/// Whether `expr` names an object, rather than being just a value.
fn is_place(expr: &Expr) -> bool {
    let root = expr.root();
    root.ty.is_unknown()
        || matches!(
            root.kind,
            ExprKind::Variable(_)
                | ExprKind::Deref(_)
                | ExprKind::Index(..)
                | ExprKind::CompoundLiteral(_)
                | ExprKind::String(_)
        )
}

fn repeats_a_lane(place: &Expr) -> bool {
    let ExprKind::Swizzle { base, lanes, .. } = &place.kind else { return false };
    (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at])) || repeats_a_lane(base)
}

impl Checker<'_> {
    pub(super) fn member(&mut self, node: &MemberExpression) -> Typed {
        let token = self.token(&node.identifier);
        let name = self.name(token);
        let mut base = self.value(&node.expression);
        let is_arrow = node.operator.node == MemberOperator::Indirect;
        if is_arrow != base.ty.is_pointer() && !base.ty.is_unknown() {
            let (used, wanted) = if is_arrow { ("->", ".") } else { (".", "->") };
            let message = format!("`{used}` cannot be applied to {}", self.unit.describe_one(&base.ty));
            self.error(token, message, format!("write `{wanted}{name}`"));
            return unknown();
        }
        if is_arrow {
            let extent = base.extent;
            let (kind, ty) = self.dereference(base, token);
            base = Expr { kind, ty, extent };
        }
        match base.ty.kind {
            Kind::Record(record) => {
                let Some((_, ty)) = self.member_or_error(record, token) else {
                    return unknown();
                };
                let ty = ty.qualified(base.ty.qualifiers);
                (ExprKind::Member { base: Box::new(base), record, name }, ty)
            }
            Kind::Vector(scalar, width) => match components(&name, width) {
                Ok(lanes) => {
                    let ty = Type::with_lanes(scalar, lanes.len() as u8).qualified(base.ty.qualifiers);
                    (ExprKind::Swizzle { base: Box::new(base), name, lanes }, ty)
                }
                Err(help) => {
                    self.error(token, format!("{} has no component `.{name}`", self.unit.describe_one(&base.ty)), help);
                    unknown()
                }
            },
            Kind::Unknown | Kind::Opaque(_) => {
                (ExprKind::Swizzle { base: Box::new(base), name, lanes: Vec::new() }, Type::unknown())
            }
            _ => {
                let message = format!("{} has no member `{name}`", self.unit.describe_one(&base.ty));
                self.error(token, message, "only structs, unions and vectors have members");
                unknown()
            }
        }
    }

    /// The way to the member that `token` names, and its type.
    pub(super) fn member_or_error(&mut self, record: RecordId, token: usize) -> Option<(Vec<(RecordId, usize)>, Type)> {
        let found = self.unit.member_path(record, self.word(token)).and_then(|path| {
            let &(holder, position) = path.last()?;
            Some((path, self.unit.records[holder].members[position].ty.clone()))
        });
        let ty = Kind::Record(record).into();
        if self.unit.records[record].layout.is_none() {
            self.require_size(&ty, token);
        } else if found.is_none() {
            let names = || self.unit.records[record].members.iter().filter_map(|member| member.name.as_deref());
            let help = did_you_mean(self.word(token), names())
                .unwrap_or_else(|| format!("its members are: {}", names().take(12).collect::<Vec<_>>().join(", ")));
            self.error(token, format!("`{}` has no member `{}`", self.unit.describe(&ty), self.word(token)), help);
        }
        found
    }

    pub(super) fn index(&mut self, mut base: Expr, mut index: Expr, token: usize) -> Typed {
        if index.ty.is_pointer() && base.ty.integer().is_some() {
            std::mem::swap(&mut base, &mut index);
        }
        if index.ty.integer().is_none() && !index.ty.is_unknown() {
            let message = format!("an index must be an integer, not `{}`", self.unit.describe(&index.ty));
            self.error(index.extent.start, message, "convert it, as in `(int)x`");
        }
        let ty = match &base.ty.kind {
            &Kind::Vector(scalar, _) => {
                let ty = Type::from(scalar).qualified(base.ty.qualifiers);
                return (ExprKind::Lane(Box::new(base), Box::new(index)), ty);
            }
            Kind::Pointer(pointee) => Type::clone(pointee),
            Kind::Unknown => Type::unknown(),
            _ => {
                let message = format!("{} cannot be indexed", self.unit.describe_one(&base.ty));
                self.error(token, message, "only arrays and pointers can; images are read with `read_image*`");
                return unknown();
            }
        };
        if !ty.is_array() && !ty.is_void() {
            self.require_size(&ty, token);
        }
        (ExprKind::Index(Box::new(base), Box::new(index)), ty)
    }

    pub(super) fn dereference(&mut self, pointer: Expr, token: usize) -> Typed {
        let ty = pointer.ty.pointee().cloned().unwrap_or_else(Type::unknown);
        if !pointer.ty.is_pointer() && !pointer.ty.is_unknown() {
            let message = format!("`*` needs a pointer, not `{}`", self.unit.describe(&pointer.ty));
            self.error(token, message, "remove the `*`");
        }
        (ExprKind::Deref(Box::new(pointer)), ty)
    }

    pub(super) fn address_of(&mut self, place: Expr, token: usize) -> Typed {
        if place.ty.is_unknown() {
            return (ExprKind::AddressOf(Box::new(place)), Type::unknown());
        }
        if matches!(place.kind, ExprKind::Swizzle { .. } | ExprKind::Lane(..)) {
            self.error(
                token,
                "a vector's component has no address",
                "copy it to a variable, or cast the vector's address",
            );
        } else if !is_place(&place) || matches!(place.ty.kind, Kind::Image(_) | Kind::Sampler) {
            self.error(token, "this value has no address", "store it in a variable first");
        }
        self.note_addressed(&place);
        let ty = Type::pointer_to(place.ty.clone().placed(AddressSpace::Private));
        (ExprKind::AddressOf(Box::new(place)), ty)
    }

    fn note_addressed(&mut self, place: &Expr) {
        if let Some(id) = place.root().variable() {
            self.unit.variables[id].addressed = true;
        }
    }

    pub(super) fn decay(&mut self, expr: Expr) -> Expr {
        if matches!(expr.kind, ExprKind::Deref(_) | ExprKind::Index(..)) && self.unevaluated == 0 {
            self.require_fp16(&expr.ty.clone(), expr.extent.start);
        }
        let Kind::Array(element, _) = &expr.ty.kind else { return expr };
        let ty = Type::pointer_to(Type::clone(element).placed(AddressSpace::Private));
        self.note_addressed(&expr);
        Expr { extent: expr.extent, kind: ExprKind::Decay(Box::new(expr)), ty }
    }

    /// Reports a `target` that cannot be assigned.
    pub(super) fn require_writable(&mut self, target: &Expr) {
        self.require_fp16(&target.ty, target.extent.start);
        let shown = || {
            let text = self.unit.text(target.extent);
            if text.len() <= 40 { format!("`{text}`") } else { "this".to_owned() }
        };
        let (message, help) = match &target.ty.kind {
            Kind::Unknown => return,
            Kind::Array(..) => {
                (format!("cannot assign to {}, which is an array", shown()), "copy its elements in a loop")
            }
            _ if !is_place(target) || matches!(target.ty.kind, Kind::Image(_) | Kind::Sampler | Kind::Void) => (
                format!("cannot assign to {}", shown()),
                "assign to a variable, element or member; to compare, use `==`",
            ),
            _ if target.ty.space() == AddressSpace::Constant => (
                format!("cannot assign to {}, which is in `constant` memory", shown()),
                "use `__global` memory for what changes",
            ),
            Kind::Record(id) if self.unit.records[*id].contents.constant && !target.ty.qualifiers.is_const => (
                format!("cannot assign to {}, which has a `const` member", shown()),
                "assign the other members one by one",
            ),
            Kind::Atomic(_) => {
                (format!("cannot assign to {}, which is atomic", shown()), "use `atomic_store` or `atomic_init`")
            }
            _ if target.ty.qualifiers.is_const => {
                (format!("cannot assign to {}, which is `const`", shown()), "remove `const` from its declaration")
            }
            _ if repeats_a_lane(target) => {
                (format!("cannot assign to {}, which names a component twice", shown()), "name each component once")
            }
            _ => return,
        };
        self.error(target.extent.start, message, help);
    }
}

/// The lanes that `.name` picks from a vector of `width`, or advice.
fn components(name: &str, width: u8) -> Result<Vec<u8>, String> {
    let half = width.next_power_of_two() / 2;
    let from = |letters: &str, name: &str| {
        name.chars().map(|letter| letters.find(letter).map(|lane| lane as u8)).collect::<Option<Vec<u8>>>()
    };
    let lanes = match name {
        "lo" => return Ok((0..half).collect()),
        "hi" => return Ok((half..half * 2).collect()),
        "even" => return Ok((0..half).map(|lane| lane * 2).collect()),
        "odd" => return Ok((0..half).map(|lane| lane * 2 + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']) {
            Some(digits) => from("0123456789abcdef", &digits.to_ascii_lowercase()),
            None => from("xyzw", name).or_else(|| from("rgba", name)),
        },
    };
    match lanes {
        Some(lanes) if lanes.iter().all(|&lane| lane < width) => {
            let is_a_width = matches!(lanes.len(), 1 | 2 | 3 | 4 | 8 | 16);
            is_a_width.then_some(lanes).ok_or_else(|| "pick 1, 2, 3, 4, 8 or 16 components".to_owned())
        }
        _ => Err(format!(
            "its components are `.{}` or `.s0` to `.s{:x}`",
            &"xyzw"[..usize::from(width.min(4))],
            width - 1
        )),
    }
}
