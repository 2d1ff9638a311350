//! Barriers and group functions in a kernel whose groups may part.
//!
//! Every work-item walks to each of them, idle or not, as in [`super::barriers`]. There the group *meets*:
//! one that is idle while the rest are not has faulted, unless it is [`Excused`].

use super::Emitter;
use super::expressions::integer_literal;
use crate::builtins::{Collective, CollectiveKind, Identity};
use crate::ir::*;
use crate::model::Scalar;
use cl_kernels_description::{Site, SiteKind};

pub(super) const BALLOT_BYTES: u64 = 16;

/// Which idle work-items may miss a meeting. `meetings.cl` knows them by number.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Excused {
    None = 0,
    Returned = 1,
    All = 2,
}

/// Who has been shown to be together.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    is_sub_group: bool,
    excused: Excused,
}

/// What an idle work-item passes first, if it can take part without changing the others' results.
fn identity(call: &BuiltinCall, kind: CollectiveKind) -> Option<Identity> {
    let identity = match kind {
        CollectiveKind::Combines(identity) => identity,
        CollectiveKind::Exchanges => Identity::Zero,
        CollectiveKind::Broadcast if call.values().skip(1).all(|source| source.is_constant) => Identity::Zero,
        _ => return None,
    };
    call.values()
        .all(|value| value.is_constant || matches!(value.ty, Type::Number(..) | Type::Foreign))
        .then_some(identity)
}

/// `identity` as text. `ty` spells a type that only the driver knows, such as that of a shuffle's result.
fn foreign_identity(identity: Identity, ty: &str) -> String {
    let (is_float, is_signed) = (format!("({ty})0.5f != 0"), format!("({ty})-1 < 0"));
    let most_signed = format!("({ty})(LONG_MAX >> (64 - 8 * sizeof({ty})))");
    match identity {
        Identity::Zero => "0".to_owned(),
        Identity::One => "1".to_owned(),
        Identity::Least => format!("{is_float} ? ({ty})-INFINITY : {is_signed} ? -{most_signed} - 1 : 0"),
        Identity::Greatest => format!("{is_float} ? ({ty})INFINITY : {is_signed} ? {most_signed} : ({ty})-1"),
    }
}

fn number_identity(identity: Identity, scalar: Scalar) -> String {
    let magnitude = 8 * scalar.size() - u64::from(!scalar.is_unsigned());
    match (identity, scalar.is_float()) {
        (Identity::Zero, _) => "0".to_owned(),
        (Identity::One, _) => "1".to_owned(),
        (Identity::Least, true) => "-INFINITY".to_owned(),
        (Identity::Greatest, true) => "INFINITY".to_owned(),
        (Identity::Least, _) => integer_literal(scalar, if scalar.is_unsigned() { 0 } else { -1 << magnitude }),
        (Identity::Greatest, _) => integer_literal(scalar, (1 << magnitude) - 1),
    }
}

impl<'a> Emitter<'a> {
    /// Makes the definitions of `meetings.cl` available.
    fn use_meetings(&mut self) {
        self.define("clk__meet".to_owned(), |_, _| include_str!("meetings.cl").to_owned());
    }

    /// Prints the meeting, if the call needs one, and then the call.
    pub(super) fn meet(&mut self, call: &'a BuiltinCall, Collective { is_sub_group, kind }: Collective) {
        self.use_meetings();
        let excused = match (kind, identity(call, kind)) {
            (CollectiveKind::Exchanges, Some(_)) => Excused::All,
            (CollectiveKind::Barrier, _) | (_, Some(_)) => Excused::Returned,
            _ => Excused::None,
        };
        // No work-item can miss this call unless it missed the last meeting, which has already faulted.
        let is_settled = self.frame.last_meeting.is_some_and(|last| {
            last.excused <= excused && (is_sub_group || !last.is_sub_group && kind == CollectiveKind::Barrier)
        });
        if is_settled {
            return self.builtin(call, true);
        }
        self.frame.last_meeting = Some(Meeting { is_sub_group, excused });
        let location = self.sources.location(call.span);
        let site = self.faults.sites.push(Site { location, writes: false, kind: SiteKind::Barrier { is_sub_group } });
        let rest = format!("{}, CLK__KEY({site}, 0)", excused as u8);
        match (is_sub_group, &call.arguments[..]) {
            (true, _) => self.line(format_args!("CLK__MEET_SUB_GROUP({rest})")),
            // The user's own barrier serves the meeting too.
            (_, [Argument::Value(flags)]) if kind == CollectiveKind::Barrier && flags.is_constant => {
                let flags = self.expr(flags);
                return self
                    .line(format_args!("CLK__MEET_GROUP({}({flags} | CLK_LOCAL_MEM_FENCE), {rest})", call.name));
            }
            _ => self.line(format_args!("CLK__MEET_GROUP(barrier(CLK_LOCAL_MEM_FENCE), {rest})")),
        }
        self.builtin(call, true);
    }

    /// An argument of a call that combines values, as an idle work-item passes it too, if a plain zero will not do.
    pub(super) fn contribution(&mut self, call: &BuiltinCall, position: usize) -> Option<String> {
        let identity = identity(call, call.collective()?.kind).filter(|_| self.frame.may_part)?;
        let value = call.values().nth(position)?;
        let identity = match position {
            0 => identity,
            _ if value.ty == Type::Foreign && !value.is_constant => Identity::Zero,
            _ => return None,
        };
        let own = self.expr(value);
        let (idle, ty) = if value.ty == Type::Foreign {
            let ty = format!("__typeof__({own})");
            (foreign_identity(identity, &ty), ty)
        } else {
            (number_identity(identity, value.ty.lanes()?.0), self.type_name(&value.ty))
        };
        Some(format!("({ty})(skip ? ({ty})({idle}) : {own})"))
    }

    /// Whether `yes` holds for any work-item that must go through `block` together with this one.
    pub(super) fn any_in_step(&mut self, block: &[Stmt], yes: &str) -> String {
        self.use_meetings();
        let needs_group = any(block, &|stmt| match stmt {
            Stmt::Builtin(call) => call.collective().is_some_and(|collective| !collective.is_sub_group),
            Stmt::Call { function, .. } => self.analysis.summaries[*function].synchronises_group,
            _ => false,
        });
        format!("clk__any_in_{}(state, {yes})", if needs_group { "group" } else { "sub_group" })
    }

    /// Whether the last meeting of a loop's body shows if another round is needed, which saves a barrier.
    /// It does if every work-item that is to finish the round attends it.
    pub(super) fn last_meeting_decides(&self, body: &[Stmt]) -> bool {
        let Some(last) = body.iter().rposition(|stmt| self.synchronises(stmt)) else { return false };
        let is_barrier = |call: &BuiltinCall| call.collective().is_some_and(|collective| !collective.is_sub_group);
        let is_jumped_to = |label: &LabelId| any(&body[..last], &|stmt| stmt.targets().contains(label));
        matches!(&body[last], Stmt::Builtin(call) if is_barrier(call))
            && !self.module.has_irregular_label(body)
            && !any(&body[last..], &|stmt| matches!(stmt, Stmt::Label(label) if is_jumped_to(label)))
    }
}
