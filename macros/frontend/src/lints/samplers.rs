//! Reads of images with a sampler for which OpenCL does not define them.

use super::Linter;
use crate::Lint;
use crate::builtins::Effect;
use crate::typed::{Expr, ExprKind, SamplerFlags};

impl Linter<'_> {
    pub(super) fn check_sampler(&mut self, expr: &Expr) {
        let ExprKind::Builtin { name, effect: Effect::ReadImage, arguments } = &expr.kind else { return };
        let [_, sampler, coordinates] = &arguments[..] else { return };
        let (flags, start) = match sampler.kind {
            ExprKind::MakeSampler(flags) => (flags, sampler.extent.start),
            ExprKind::Variable(id) => (self.unit.variables[id].sampler, self.unit.variables[id].token),
            _ => return,
        };
        let has_integer_coordinates = coordinates.ty.lanes().is_some_and(|(scalar, _)| !scalar.is_float());
        let (what, help) = match flags {
            Some(SamplerFlags { linear: true, .. }) if name.ends_with('i') => (
                "filters linearly, which is undefined for integer pixels",
                "use `CLK_FILTER_NEAREST`, or `read_imagef`",
            ),
            Some(SamplerFlags { linear: true, .. }) if has_integer_coordinates => (
                "filters linearly, which is undefined for integer coordinates",
                "use `CLK_FILTER_NEAREST`, or float coordinates",
            ),
            Some(SamplerFlags { normalized: true, .. }) if has_integer_coordinates => (
                "is normalized, which is undefined for integer coordinates",
                "use `CLK_NORMALIZED_COORDS_FALSE`, or float coordinates",
            ),
            None if self.repeats_in_pixels(start) => (
                "repeats, which is undefined unless it is normalized",
                "use `CLK_NORMALIZED_COORDS_TRUE`, or `CLK_ADDRESS_CLAMP_TO_EDGE`",
            ),
            _ => return,
        };
        self.warn(Lint::UnsuitableSampler, sampler.extent.start, format!("this sampler {what}"), help);
    }

    /// Such flags make no valid sampler, so they are read from the tokens at `start`.
    fn repeats_in_pixels(&self, start: usize) -> bool {
        let words =
            self.unit.tokens[start..].iter().map(|token| &*token.text).take_while(|word| !matches!(*word, ";" | ","));
        words.clone().any(|word| word.starts_with("CLK_ADDRESS_") && word.ends_with("REPEAT"))
            && words.clone().all(|word| word != "CLK_NORMALIZED_COORDS_TRUE")
    }
}
