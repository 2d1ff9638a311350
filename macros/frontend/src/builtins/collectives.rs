//! Functions that a whole group or sub-group must call, and how an idle work-item takes part in each.

use super::Effect;

#[derive(Clone, Copy)]
pub(crate) struct Collective {
    /// Only the sub-group must call it.
    pub is_sub_group: bool,
    pub kind: CollectiveKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CollectiveKind {
    /// It passes no values.
    Barrier,
    /// A reduction, scan or vote, whose result this first argument leaves unchanged for the others.
    Combines(Identity),
    /// A shuffle or ballot, which OpenCL lets any part of a sub-group call. The rest count as zeros.
    Exchanges,
    /// Every work-item must name the same source.
    Broadcast,
    /// An asynchronous copy, or a function whose result depends on who calls it.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Identity {
    Zero,
    One,
    Least,
    Greatest,
}

impl Collective {
    pub fn of(name: &str, effect: Effect) -> Option<Self> {
        let is_collective = match effect {
            Effect::Barrier | Effect::GroupValue | Effect::AsyncCopy | Effect::WaitEvents => true,
            Effect::Unknown => name.contains("group") || name.contains("barrier"),
            _ => false,
        };
        is_collective.then(|| Self { is_sub_group: name.contains("sub_group"), kind: kind(name) })
    }
}

fn kind(name: &str) -> CollectiveKind {
    let operation = name.split_once("_group_").map_or(name, |(_, operation)| operation);
    let combined = ["reduce_", "scan_inclusive_", "scan_exclusive_"].iter().find_map(|way| operation.strip_prefix(way));
    CollectiveKind::Combines(match (operation, combined) {
        ("barrier" | "sync", _) => return CollectiveKind::Barrier,
        ("broadcast", _) => return CollectiveKind::Broadcast,
        ("ballot" | "shuffle" | "shuffle_xor" | "shuffle_up" | "shuffle_down", _) => return CollectiveKind::Exchanges,
        ("any", _) | (_, Some("add" | "or" | "xor" | "logical_or" | "logical_xor")) => Identity::Zero,
        ("all", _) | (_, Some("mul" | "logical_and")) => Identity::One,
        (_, Some("max")) => Identity::Least,
        (_, Some("min")) => Identity::Greatest,
        _ => return CollectiveKind::Other,
    })
}
