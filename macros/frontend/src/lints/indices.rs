//! Constant indices outside their arrays.

use super::{Linter, base_variable};
use crate::Lint;
use crate::typed::{Expr, ExprKind, Kind, Length, Varies};

impl Linter<'_> {
    pub(super) fn check_index(&mut self, expr: &Expr) {
        let ExprKind::Index(pointer, index) = &expr.kind else { return };
        let ExprKind::Decay(array) = &pointer.kind else { return };
        let Kind::Array(_, Length { value: Some(length), varies: Varies::No, .. }) = array.ty.kind else { return };
        // A last member of one element, or none, is the old way to write one of any length.
        let is_open_ended = length <= 1 && matches!(array.kind, ExprKind::Member { .. });
        let outside = self.unit.fixed_integer(index).filter(|at| !is_open_ended && !(0..length.into()).contains(at));
        if let Some(at) = outside.filter(|_| base_variable(array).is_none_or(|id| self.overrun.insert(id))) {
            let (name, plural) = (self.unit.text(array.extent), if length == 1 { "" } else { "s" });
            self.warn(
                Lint::IndexOutOfRange,
                index.extent.start,
                format!("index {at} is outside `{name}`, which has {length} element{plural}"),
                "indices count from 0: lower this one, or make the array longer",
            );
        }
    }
}
