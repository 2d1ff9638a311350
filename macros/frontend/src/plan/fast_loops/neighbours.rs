//! Clamped accesses such as `a[i]` and `a[i + 1]`, for which one clamp of `i` will do.
//!
//! Each is still clamped in full, so a wrong guess here costs only time. They are just written alike, which lets the
//! driver's optimiser share the work.

use crate::ir::*;
use crate::model::Scalar;
use std::collections::BTreeMap;

/// Where `i` is in bounds but its farthest neighbour is not, the slow loop runs. So neighbours must be close.
const FARTHEST: i128 = 3;

/// An access at `index + distance`, among others up to `index + reach`.
pub(crate) struct Neighbour {
    pub index: Expr,
    pub distance: i128,
    pub reach: i128,
}

/// `clamped` has the position of each access's changing term, if it has just one.
pub(super) fn find(
    module: &Module,
    clamped: &BTreeMap<AccessId, Option<(Expr, usize)>>,
) -> BTreeMap<AccessId, Neighbour> {
    let indexed = clamped.iter().filter_map(|(&id, split)| {
        let address = &module.accesses[id].memory()?.address;
        let index = address.terms[split.as_ref()?.1].unlimited();
        matches!(index.ty, Type::Number(Scalar::Int, 1)).then(|| (id, address.base, without_distance(index)))
    });
    let indexed = Vec::from_iter(indexed);
    let neighbours = indexed.iter().filter_map(|&(id, base, (index, distance))| {
        let alike = indexed.iter().filter(|(_, own_base, (own, _))| *own_base == base && are_alike(own, index));
        let distances = alike.map(|&(_, _, (_, distance))| distance);
        let (nearest, reach) = (distances.clone().min()?, distances.max()?);
        (nearest == 0 && reach > 0).then(|| (id, Neighbour { index: index.clone(), distance, reach }))
    });
    neighbours.collect()
}

fn without_distance(index: &Expr) -> (&Expr, i128) {
    match &*index.node {
        Node::Binary(BinaryOp::Add, rest, added, _) => match added.integer() {
            Some(distance @ 1..=FARTHEST) => (rest, distance),
            _ => (index, 0),
        },
        _ => (index, 0),
    }
}

fn are_alike(one: &Expr, other: &Expr) -> bool {
    match (&*one.node, &*other.node) {
        (Node::Integer(one), Node::Integer(other)) => one == other,
        (Node::Variable(one), Node::Variable(other)) => one == other,
        (Node::Convert(one), Node::Convert(other)) => are_alike(one, other),
        (Node::Binary(op, left, right, _), Node::Binary(other_op, other_left, other_right, _)) => {
            op == other_op && are_alike(left, other_left) && are_alike(right, other_right)
        }
        _ => false,
    }
}
